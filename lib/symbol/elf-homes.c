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

void prof_elf_homes_find(struct prof_elf_homes *homes, const struct prof_symbols *symbols)
{
	struct prof_map latest = {
		0
	}; /* from the hash of a name to its last row so far, plus one */
	for (size_t i = 0; homes->file_count && i < symbols->count; i++) {
		const struct prof_symbol *symbol = &symbols->rows[i];
		uint64_t hash = prof_hash(symbol->name, strlen(symbol->name));
		uint64_t row = prof_map_get(&latest, hash);
		prof_map_put(&latest, hash, i + 1);
		const struct prof_symbol *before = row ? &symbols->rows[row - 1] : NULL;
		/* Two global ones are versions of one function. */
		if (!before || strcmp(before->name, symbol->name) != 0 ||
		    (before->tag < PROF_ELF_FILE_TAG && symbol->tag < PROF_ELF_FILE_TAG))
			continue;
		uint64_t serial = PROF_MAX(prof_map_get(&homes->serials, before->start), 1);
		prof_map_put(&homes->serials, before->start, serial);
		prof_map_put(&homes->serials, symbol->start, serial + 1);
	}
	prof_map_free(&latest);
}

void prof_elf_homes_free(struct prof_elf_homes *homes)
{
	free(homes->files);
	prof_map_free(&homes->serials);
}
