/* Symbols that are listed as text: the kernel's kallsyms, and the maps that JIT compilers write
 * for perf. Lines that make no sense are skipped. Zeroed is empty. */
#ifndef PROF_SYMBOL_LISTING_H
#define PROF_SYMBOL_LISTING_H
#include "base/set.h"
#include "symbol/symbols.h"

struct prof_listing {
	/* In kallsyms, a row's tag is its kernel module's number in `modules` plus 1, or 0. */
	struct prof_symbols symbols;
	struct prof_set modules;
};

/* False if the file gives no symbol. */
bool prof_listing_read_kallsyms(struct prof_listing *listing, const char *path);
bool prof_listing_read_jit_map(struct prof_listing *listing, const char *path);
void prof_listing_free(struct prof_listing *listing);

/* The function at an address, if it has this tag; or NULL. */
const char *prof_listing_function(const struct prof_listing *listing, uint32_t tag,
				  uint64_t address);
/* These search slowly, and give 0 if there is none. */
uint64_t prof_listing_address_of(const struct prof_listing *listing, const char *name);
uint64_t prof_listing_lowest_address(const struct prof_listing *listing, uint32_t tag);
#endif
