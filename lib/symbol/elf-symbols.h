/* The functions in ELF symbol tables. Their names stay in the file, so keep it open. */
#ifndef PROF_SYMBOL_ELF_SYMBOLS_H
#define PROF_SYMBOL_ELF_SYMBOLS_H
#include "symbol/elf-file.h"
#include "symbol/elf-homes.h"

/* Adds those of the section ".symtab" or ".dynsym". False if the file has no such section. */
bool prof_elf_symbols_add(struct prof_symbols *symbols, struct prof_elf_homes *homes,
			  const struct prof_elf *file, const char *table);
/* Keeps one name for each address, gives labels a size, and indexes the table. */
void prof_elf_symbols_index(struct prof_symbols *symbols);
/* Searches ".symtab" for a symbol of any kind. */
bool prof_elf_symbol_value(const struct prof_elf *file, const char *name, uint64_t *value);
#endif
