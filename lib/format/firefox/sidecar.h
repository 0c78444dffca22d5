/* The names that samply saves beside PROFILE.json, in PROFILE.syms.json. Zeroed is empty. */
#ifndef PROF_FORMAT_FIREFOX_SIDECAR_H
#define PROF_FORMAT_FIREFOX_SIDECAR_H
#include "format/firefox/profile.h"

/* A symbol, and then the functions at an address in it, innermost first. */
struct prof_fx_symbol {
	int64_t name, file, line; /* the first two index the strings; -1 is unknown */
	size_t inline_count;
};

struct prof_fx_sidecar {
	const struct prof_name **strings;
	struct prof_fx_symbol *symbols;
	struct prof_fx_sidecar_lib {
		const struct prof_name *debug_name, *debug_id;
		struct prof_map by_address,
			by_number; /* to a symbol's number, and to its place; from 1 */
	} * libs;
	size_t string_count, string_capacity, symbol_count, symbol_capacity, lib_count,
		lib_capacity;
};

/* It stays empty if there is no such file. */
int prof_fx_sidecar_read(struct prof_fx_sidecar *sidecar, const char *profile_path,
			 struct prof_error *err);
void prof_fx_sidecar_free(struct prof_fx_sidecar *sidecar);
/* These give NULL for what it lacks. */
const struct prof_fx_symbol *prof_fx_sidecar_find(const struct prof_fx_sidecar *sidecar,
						  const struct prof_fx_lib *lib, uint64_t address);

static inline const struct prof_name *prof_fx_sidecar_string(const struct prof_fx_sidecar *sidecar,
							     int64_t index)
{
	return (uint64_t)index < sidecar->string_count ? sidecar->strings[index] : NULL;
}
#endif
