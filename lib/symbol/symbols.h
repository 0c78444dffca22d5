/* A table of address ranges, which may nest. Zeroed is empty. Add them all, index, then find. */
#ifndef PROF_SYMBOL_SYMBOLS_H
#define PROF_SYMBOL_SYMBOLS_H
#include "base/memory.h"

struct prof_symbol {
	uint64_t start, size;
	const char *name; /* as stored, so perhaps mangled */
	uint32_t tag;	  /* for the table's owner */
	uint32_t link;	  /* the order of adding; once indexed, the row around this one, from 1 */
};

struct prof_symbols {
	struct prof_symbol *rows;
	size_t count, capacity;
	struct prof_arena names; /* for owners whose names have no other home */
};

void prof_symbols_add(struct prof_symbols *symbols, uint64_t start, uint64_t size, const char *name,
		      uint32_t tag);
/* By start, then in the order of adding. For owners that change or drop rows before indexing. */
void prof_symbols_sort(struct prof_symbols *symbols);
void prof_symbols_index(struct prof_symbols *symbols);
/* Of the rows that hold the address, the last in sorted order; or NULL. */
const struct prof_symbol *prof_symbols_find(const struct prof_symbols *symbols, uint64_t address);
void prof_symbols_free(struct prof_symbols *symbols);

static inline bool prof_symbol_holds(const struct prof_symbol *symbol, uint64_t address)
{
	return address - symbol->start < symbol->size;
}
#endif
