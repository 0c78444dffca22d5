/* The functions of one ELF file that share a name: static ones, from different source files. */
#ifndef PROF_SYMBOL_ELF_HOMES_H
#define PROF_SYMBOL_ELF_HOMES_H
#include "base/map.h"
#include "symbol/symbols.h"

/* A symbol's tag is the number of its source file times this, plus less. */
#define PROF_ELF_FILE_TAG 16

/* Zeroed is empty. */
struct prof_elf_homes {
	const char **files;
	size_t file_count, file_capacity;
	struct prof_map serials; /* by a symbol's start */
};

/* The part of a tag for the file's symbols. The name may be NULL, and must outlive the homes. */
uint32_t prof_elf_homes_add_file(struct prof_elf_homes *homes, const char *name);
/* For symbols that are indexed. */
void prof_elf_homes_find(struct prof_elf_homes *homes, const struct prof_symbols *symbols);
/* NULL if the symbol is not local to one. */
const char *prof_elf_homes_file(const struct prof_elf_homes *homes,
				const struct prof_symbol *symbol);
void prof_elf_homes_free(struct prof_elf_homes *homes);

/* The place of its file among those with a function of its name, from 1; 0 if there is no other. */
static inline int32_t prof_elf_homes_serial(const struct prof_elf_homes *homes,
					    const struct prof_symbol *symbol)
{
	return (int32_t)prof_map_get(&homes->serials, symbol->start);
}
#endif
