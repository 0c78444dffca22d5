#include "symbol/symbols.h"

void prof_symbols_add(struct prof_symbols *symbols, uint64_t start, uint64_t size, const char *name,
		      uint32_t tag)
{
	size_t row = symbols->count;
	if (row == UINT32_MAX || !PROF_GROW(symbols->rows, symbols->capacity, row + 1))
		return;
	symbols->rows[symbols->count++] = (struct prof_symbol){ start, size, name, tag, row };
}

static int compare_rows(const void *left, const void *right)
{
	const struct prof_symbol *a = left, *b = right;
	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (a->link > b->link) - (a->link < b->link);
}

void prof_symbols_sort(struct prof_symbols *symbols)
{
	for (size_t i = 1; i < symbols->count; i++) {
		if (symbols->rows[i].start < symbols->rows[i - 1].start) {
			qsort(symbols->rows, symbols->count, sizeof *symbols->rows, compare_rows);
			return;
		}
	}
}

/* Goes outwards from a row to the first that holds the address. Rows count from 1; 0 is none. */
static size_t holder(const struct prof_symbols *symbols, size_t row, uint64_t address)
{
	while (row && !prof_symbol_holds(&symbols->rows[row - 1], address))
		row = symbols->rows[row - 1].link;
	return row;
}

void prof_symbols_index(struct prof_symbols *symbols)
{
	prof_symbols_sort(symbols);
	for (size_t i = 0; i < symbols->count; i++)
		symbols->rows[i].link = holder(symbols, i, symbols->rows[i].start);
}

const struct prof_symbol *prof_symbols_find(const struct prof_symbols *symbols, uint64_t address)
{
	if (!symbols->count || address < symbols->rows[0].start)
		return NULL;
	size_t last = 0; /* that starts at or before it; found without a branch to mispredict */
	for (size_t count = symbols->count; count > 1; count -= count / 2)
		last += (symbols->rows[last + count / 2].start <= address) * (count / 2);
	size_t row = holder(symbols, last + 1, address);
	return row ? &symbols->rows[row - 1] : NULL;
}

void prof_symbols_free(struct prof_symbols *symbols)
{
	free(symbols->rows);
	prof_arena_free(&symbols->names);
	*symbols = (struct prof_symbols){ 0 };
}
