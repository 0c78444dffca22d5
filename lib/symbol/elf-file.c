#include "symbol/elf-file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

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
	*file = (struct prof_elf){ 0 };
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
