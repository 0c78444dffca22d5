#include "symbol/elf-homes.h"

uint32_t prof_elf_homes_add_file(struct prof_elf_homes *homes, const char *name)
{
	if (!name || !*name || homes->file_count + 1 >= UINT32_MAX / PROF_ELF_FILE_TAG ||
	    !PROF_GROW(homes->files, homes->file_capacity, homes->file_count + 1))
		return 0;
	homes->files[homes->file_count++] = name;
	return (uint32_t)homes->file_count * PROF_ELF_FILE_TAG;
}

const char *prof_elf_homes_file(const struct prof_elf_homes *homes,
				const struct prof_symbol *symbol)
{
	return symbol->tag < PROF_ELF_FILE_TAG ? NULL
					       : homes->files[symbol->tag / PROF_ELF_FILE_TAG - 1];
}

/* For a mangled name: static, also in a namespace, or in an unnamed namespace. */
static bool has_internal_linkage(const char *name)
{
	const char *at = name + strlen("_Z") + (name[2] == 'N');
	for (char *text; *at >= '1' && *at <= '9';) {
		size_t len = strtoul(at, &text, 10);
		at = text + strnlen(text, len);
	}
	return *at == 'L' || strstr(name, "_GLOBAL__N_");
}

/* What its namesakes share, or nothing if it can have none. Demangling drops the suffix of a clone,
 * and C++ has one definition for each name that other files can see. */
static struct prof_text stem_of(const char *name)
{
	if (strncmp(name, "_Z", 2) != 0)
		return prof_text_of(name);
	return (struct prof_text){ name, has_internal_linkage(name) ? strcspn(name, ".") : 0 };
}

static void number_namesakes(struct prof_elf_homes *homes, const struct prof_symbols *symbols,
			     const uint32_t *next, size_t first)
{
	struct prof_map by_file = { 0 };
	for (int is_second_pass = 0; is_second_pass < 2; is_second_pass++) {
		for (size_t link = first + 1; link; link = next[link - 1]) {
			const struct prof_symbol *symbol = &symbols->rows[link - 1];
			uint64_t file = symbol->tag / PROF_ELF_FILE_TAG,
				 serial = prof_map_get(&by_file, file);
			if (!serial)
				prof_map_put(&by_file, file, by_file.count + 1);
			else if (is_second_pass && by_file.count > 1)
				prof_map_put(&homes->serials, symbol->start, serial);
		}
	}
	prof_map_free(&by_file);
}

void prof_elf_homes_find(struct prof_elf_homes *homes, const struct prof_symbols *symbols)
{
	/* The rows with one stem are chained by address. Links count from 1. */
	uint32_t *next = homes->file_count ? prof_alloc(symbols->count + 1, sizeof *next) : NULL;
	struct prof_map firsts = { 0 }; /* by the hash of a stem */
	for (size_t row = symbols->count; next && row--;) {
		struct prof_text stem = stem_of(symbols->rows[row].name);
		if (!stem.len)
			continue;
		uint64_t hash = prof_hash(stem.data, stem.len);
		next[row] = (uint32_t)prof_map_get(&firsts, hash);
		prof_map_put(&firsts, hash, row + 1);
	}
	for (size_t i = 0; next && i < firsts.capacity; i++)
		if (firsts.slots[i].value && next[firsts.slots[i].value - 1])
			number_namesakes(homes, symbols, next, firsts.slots[i].value - 1);
	prof_map_free(&firsts);
	free(next);
}

void prof_elf_homes_free(struct prof_elf_homes *homes)
{
	free(homes->files);
	prof_map_free(&homes->serials);
}
