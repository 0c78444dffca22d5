#include "symbol/elf-file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/guard.h"
#include "base/memory.h"

#define PACKED_BY_ZSTD 2
#define LARGEST_SECTION ((uint64_t)16 << 30)

/* Closes fd, since a recording can name more files than a process may keep open. */
static bool adopt(struct prof_elf *file, const char *path, int fd)
{
	*file = (struct prof_elf){ 0 };
	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);
	file->elf = dwelf_elf_begin(fd);
	file->path = strdup(path);
	bool usable = file->elf && file->path && gelf_getehdr(file->elf, &file->header);
	if (usable)
		elf_cntl(file->elf, ELF_C_FDREAD);
	close(fd);
	if (!usable) {
		prof_elf_close(file);
		return false;
	}
	const void *id;
	ssize_t len = dwelf_elf_gnu_build_id(file->elf, &id);
	if (len > 0)
		file->build_id = prof_build_id_of(id, len);
	return true;
}

bool prof_elf_open(struct prof_elf *file, const char *path)
{
	/* The path comes from a profile, and merely opening a device or a FIFO has effects. */
	struct stat status;
	bool regular = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
	/* If it is also the output, that is refused when it is committed. */
	prof_guard_input(path, -1, &(struct prof_error){ 0 });
	return adopt(file, path, regular ? open(path, O_RDONLY | O_CLOEXEC) : -1);
}

bool prof_elf_open_memory(struct prof_elf *file, const char *name, struct prof_text bytes)
{
	/* elfutils unpacks only what it can read from a descriptor. */
	int fd = bytes.len ? memfd_create("elf", MFD_CLOEXEC) : -1;
	if (fd >= 0 && pwrite(fd, bytes.data, bytes.len, 0) != (ssize_t)bytes.len) {
		close(fd);
		fd = -1;
	}
	return adopt(file, name, fd);
}

void prof_elf_close(struct prof_elf *file)
{
	elf_end(file->elf);
	free(file->path);
	for (size_t i = 0; i < file->unpacked_count; i++)
		free(file->unpacked[i]);
	free(file->unpacked);
	*file = (struct prof_elf){ 0 };
}

static bool unpack_section(struct prof_elf *file, Elf_Scn *section, GElf_Shdr *header)
{
	GElf_Chdr packing;
	if (!gelf_getchdr(section, &packing))
		return false;
	if (packing.ch_type != PACKED_BY_ZSTD)
		return packing.ch_type == ELFCOMPRESS_ZLIB;
	/* Versions of libdw differ in which of the two they read. */
	Elf_Data *views[] = { elf_rawdata(section, NULL), elf_getdata(section, NULL) };
	size_t skipped = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT), size = packing.ch_size;
	if (!views[0] || !views[1] || views[0]->d_size < skipped ||
	    packing.ch_size > LARGEST_SECTION ||
	    !PROF_GROW(file->unpacked, file->unpacked_capacity, file->unpacked_count + 1))
		return false;
	void *content = file->unpacked[file->unpacked_count++] = malloc(size + 1);
	if (!content || ZSTD_decompress(content, size, (const char *)views[0]->d_buf + skipped,
					views[0]->d_size - skipped) != size)
		return false;
	for (size_t i = 0; i < PROF_COUNT_OF(views); i++) {
		views[i]->d_buf = content;
		views[i]->d_size = size;
		views[i]->d_type = ELF_T_BYTE;
	}
	header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	header->sh_size = size;
	return gelf_update_shdr(section, header);
}

bool prof_elf_unpack_sections(struct prof_elf *file)
{
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED &&
		    header.sh_type == SHT_PROGBITS && !unpack_section(file, section, &header))
			return false;
	return true;
}

Elf_Scn *prof_elf_section(const struct prof_elf *file, const char *name, GElf_Shdr *header)
{
	size_t names;
	if (!file->elf || elf_getshdrstrndx(file->elf, &names) < 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
			continue;
		const char *its_name = elf_strptr(file->elf, names, header->sh_name);
		/* Packed DWARF was once called .zdebug_*. */
		if (its_name && strncmp(its_name, ".zdebug", 7) == 0 &&
		    !strcmp(its_name + 2, name + 1))
			return section;
		if (its_name && strcmp(its_name, name) == 0)
			return section;
	}
	return NULL;
}

struct prof_text prof_elf_bytes(Elf_Scn *section)
{
	const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
	return data && data->d_buf ? (struct prof_text){ data->d_buf, data->d_size }
				   : PROF_TEXT("");
}
