/* A piece of code that was mapped into memory, and where its names come from. */
#ifndef PROF_SYMBOL_MODULE_H
#define PROF_SYMBOL_MODULE_H
#include "base/map.h"
#include "symbol/binary.h"
#include "symbol/listing.h"

#define PROF_KERNEL "[kernel.kallsyms]"

/* The first two are addressed by offset, and the others by run-time address. */
enum prof_module_kind {
	PROF_MODULE_FILE,
	PROF_MODULE_DRIVER, /* a kernel module */
	PROF_MODULE_KERNEL,
	PROF_MODULE_JIT,      /* its path is that of the map */
	PROF_MODULE_FUNCTION, /* its path is the name of its only function: BPF, say */
	PROF_MODULE_NONE,
};

/* What a profile says about a module. It has no padding, so that it can be compared as bytes. */
struct prof_module_key {
	uint64_t kind;
	const struct prof_name *path, *build_id; /* or NULL */
	uint64_t inode, generation;		 /* of a file, or 0 */
	/* Where a driver or the kernel was loaded. The kernel's start is the anchor's address. */
	uint64_t start, limit;
	const struct prof_name *anchor;
};

struct prof_module {
	struct prof_module_key key;
	/* Until it is loaded, the owner may supply a build id that became known later, or vouch
	 * for whatever file is at the path. */
	const struct prof_name *build_id;
	bool trusted;
	bool is_relative; /* its link-time addresses count from where its file starts in memory */

	bool loaded, announced;
	const char *why_missing; /* or NULL */
	struct prof_binary *binary;
	struct prof_listing own_listing;    /* a JIT map, or perf's copy of kallsyms */
	struct prof_listing system_listing; /* kallsyms as it is now */
	bool sought_system;
	const struct prof_listing *listing; /* the one in use, or NULL */
	uint32_t tag;			    /* of its rows in the listing */
	uint64_t shift; /* from a recorded address to one in the listing, or in vmlinux */

	struct prof_map known[4];  /* the symbolizer's, by kind of lookup */
	struct prof_map functions; /* the same by symbol, where no sites are wanted */
};

/* For a module of which only the path is known. */
enum prof_module_kind prof_module_kind_of(struct prof_text path);
/* Finds its names, if that has not been tried. A driver may take them from `kernel`, or NULL. */
void prof_module_load(struct prof_module *module, struct prof_module *kernel);
void prof_module_release(struct prof_module *module);

static inline bool prof_module_has_offsets(const struct prof_module *module)
{
	return module->key.kind <= PROF_MODULE_DRIVER;
}

/* These need it loaded. The first turns a recorded address into the kind that its binary or
 * listing has, which the second takes. */
bool prof_module_address(const struct prof_module *module, uint64_t recorded, uint64_t *address);
const char *prof_module_function(struct prof_module *module, uint64_t address);
#endif
