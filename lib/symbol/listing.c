#include "symbol/listing.h"

#include <sys/stat.h>

#include "base/input.h"

/* In place of a tag, for rows that only show where the function before them ends. */
#define NOT_CODE UINT32_MAX
#define PAGE_BYTES 4096

static bool read_lines(struct prof_listing *listing, const char *path,
		       void (*add)(struct prof_listing *listing, struct prof_text line))
{
	struct stat status;
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return false;
	struct prof_input in;
	struct prof_error ignored;
	struct prof_text line;
	if (prof_input_open(&in, path, &ignored) == 0)
		while (prof_input_line(&in, &line, &ignored) > 0)
			add(listing, line);
	prof_input_close(&in);
	return listing->symbols.count;
}

static bool take_hex(struct prof_text *line, uint64_t *value)
{
	return line->data && prof_parse_hex(prof_text_cut(line, ' '), value);
}

static void add_row(struct prof_listing *listing, uint64_t start, uint64_t size,
		    struct prof_text name, uint32_t tag)
{
	struct prof_symbols *symbols = &listing->symbols;
	if (name.len)
		prof_symbols_add(symbols, start, size, prof_arena_copy(&symbols->names, name).data,
				 tag);
}

/* The end of the code and the padding before a function have symbols too. */
static bool is_function(char type, struct prof_text name)
{
	return (type == 't' || type == 'T' || type == 'w' || type == 'W') &&
	       !prof_text_is(name, "_etext") && !prof_text_is(name, "_einittext") &&
	       !prof_text_starts(name, "__pfx_") && !prof_text_starts(name, "__cfi_");
}

/* "ADDRESS TYPE NAME", then a tab and "[MODULE]". Without privileges all addresses are 0. */
static void add_kernel_symbol(struct prof_listing *listing, struct prof_text line)
{
	uint64_t start;
	if (!take_hex(&line, &start) || !start || line.len < 3 || line.data[2] == '$')
		return;
	char type = line.data[0];
	line = (struct prof_text){ line.data + 2, line.len - 2 };
	struct prof_text name = prof_text_cut(&line, '\t');
	uint32_t tag = line.len ? prof_set_add(&listing->modules, line.data, line.len) + 1 : 0;
	add_row(listing, start, PAGE_BYTES - start % PAGE_BYTES, name,
		is_function(type, name) ? tag : NOT_CODE);
}

bool prof_listing_read_kallsyms(struct prof_listing *listing, const char *path)
{
	struct prof_symbols *symbols = &listing->symbols;
	if (!read_lines(listing, path, add_kernel_symbol))
		return false;
	/* A symbol reaches to the next. Of several at one address the last is left, as in perf. */
	prof_symbols_sort(symbols);
	for (size_t i = 0; i + 1 < symbols->count; i++) {
		struct prof_symbol *row = &symbols->rows[i], *next = row + 1;
		uint64_t gap = next->start - row->start;
		if (next->tag == row->tag || next->tag == NOT_CODE || gap < row->size)
			row->size = gap;
	}
	prof_symbols_index(symbols);
	return true;
}

/* "START SIZE NAME" */
static void add_compiled_function(struct prof_listing *listing, struct prof_text line)
{
	uint64_t start, size;
	if (take_hex(&line, &start) && take_hex(&line, &size))
		add_row(listing, start, size, line, 0);
}

bool prof_listing_read_jit_map(struct prof_listing *listing, const char *path)
{
	bool found = read_lines(listing, path, add_compiled_function);
	prof_symbols_index(&listing->symbols);
	return found;
}

void prof_listing_free(struct prof_listing *listing)
{
	prof_symbols_free(&listing->symbols);
	prof_set_free(&listing->modules);
	*listing = (struct prof_listing){ 0 };
}

const char *prof_listing_function(const struct prof_listing *listing, uint32_t tag,
				  uint64_t address)
{
	const struct prof_symbol *symbol = prof_symbols_find(&listing->symbols, address);
	return symbol && symbol->tag == tag ? symbol->name : NULL;
}

uint64_t prof_listing_address_of(const struct prof_listing *listing, const char *name)
{
	for (size_t i = 0; i < listing->symbols.count; i++)
		if (strcmp(listing->symbols.rows[i].name, name) == 0)
			return listing->symbols.rows[i].start;
	return 0;
}

uint64_t prof_listing_lowest_address(const struct prof_listing *listing, uint32_t tag)
{
	for (size_t i = 0; i < listing->symbols.count; i++)
		if (listing->symbols.rows[i].tag == tag)
			return listing->symbols.rows[i].start;
	return 0;
}
