/* One ELF file, mapped into memory. Zeroed is closed. */
#ifndef PROF_SYMBOL_ELF_FILE_H
#define PROF_SYMBOL_ELF_FILE_H
#include <gelf.h>

#include "symbol/build-id.h"

struct prof_elf {
	Elf *elf;
	GElf_Ehdr header;
	struct prof_build_id build_id;
	char *path;
	void **unpacked; /* the content of sections */
	size_t unpacked_count, unpacked_capacity;
};

/* Both unpack gzip, bzip2 and xz. False if it is not a regular, readable ELF file. */
bool prof_elf_open(struct prof_elf *file, const char *path);
bool prof_elf_open_memory(struct prof_elf *file, const char *name, struct prof_text bytes);
void prof_elf_close(struct prof_elf *file);

/* Unpacks the sections that zstd packed, which elfutils before 0.189 passes over in silence. False
 * if one is damaged, or packed in a way that we do not know. */
bool prof_elf_unpack_sections(struct prof_elf *file);
/* The section of this name, if the file is open and holds its content; or NULL. */
Elf_Scn *prof_elf_section(const struct prof_elf *file, const char *name, GElf_Shdr *header);
/* Empty for NULL. */
struct prof_text prof_elf_bytes(Elf_Scn *section);
#endif
