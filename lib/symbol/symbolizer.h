/* Turns addresses into frames, each distinct one once. One thread only. */
#ifndef PROF_SYMBOL_SYMBOLIZER_H
#define PROF_SYMBOL_SYMBOLIZER_H
#include "record/sink.h"
#include "symbol/demangle.h"
#include "symbol/module.h"

enum prof_lookup {
	PROF_LOOKUP_CALLER = 1, /* a return address */
	PROF_LOOKUP_LINKED = 2, /* a link-time address, in a module that has offsets */
};

/* Set the first group, and zero the rest. */
struct prof_symbolizer {
	unsigned wants;	     /* of the sink: how much of a site to give */
	bool lines;	     /* files, lines and inlined frames */
	bool may_lack_lines; /* nobody asked for them, so their lack is no warning */
	enum prof_demangle_style style;

	bool found_lines;	    /* the owner also sets it if the input has some */
	struct prof_module *kernel; /* the latest that was asked for */
	struct prof_set module_keys;
	struct prof_module **modules;
	size_t module_capacity;
	struct prof_map announced; /* from a path's id to its module's number, from 1 */

	const struct prof_frame **frames;
	size_t frame_count, frame_capacity;
	const struct prof_name **demangled;
	size_t demangled_capacity;
};

/* What is at an address. It fits a map's value, which is never 0 since the depth is not. */
union prof_found {
	struct {
		uint32_t first; /* in the symbolizer's `frames`, where they stand root first */
		uint16_t depth; /* 0 only if memory ran out */
		bool resolved;
		bool is_trap_entry; /* the next frame out holds no return address */
	};
	uint64_t packed;
};

/* The same module for the same key. NULL if memory ran out. */
struct prof_module *prof_symbolizer_module(struct prof_symbolizer *symbolizer,
					   const struct prof_module_key *key);
/* Loads the module and puts its `mapping` meta. Do so before a record that has its frames,
 * whenever it is not `announced`: two builds of one path take turns. */
int prof_symbolizer_announce(struct prof_symbolizer *symbolizer, struct prof_module *module,
			     struct prof_sink *sink, struct prof_error *err);
/* Warns of the modules that were needed and not found, grouped by reason, and with --lines of
 * those that have none. */
int prof_symbolizer_report(const struct prof_symbolizer *symbolizer, const char *file,
			   struct prof_sink *sink, struct prof_error *err);
/* The same for a caller that sought nothing but lines. */
int prof_symbolizer_report_lines(const struct prof_symbolizer *symbolizer, struct prof_sink *sink,
				 struct prof_error *err);
void prof_symbolizer_release(struct prof_symbolizer *symbolizer);

union prof_found prof_symbolizer_resolve(struct prof_symbolizer *symbolizer,
					 struct prof_module *module, uint64_t address,
					 unsigned lookup);

/* For a link-time address, which may be relative. */
union prof_found prof_symbolizer_find_linked(struct prof_symbolizer *symbolizer,
					     struct prof_module *module, uint64_t address,
					     unsigned lookup);

/* An unresolved frame is named after its module, and keeps the address as given. */
static inline union prof_found prof_symbolizer_find(struct prof_symbolizer *symbolizer,
						    struct prof_module *module, uint64_t address,
						    unsigned lookup)
{
	union prof_found found = { .packed = prof_map_get(&module->known[lookup], address) };
	return found.packed ? found : prof_symbolizer_resolve(symbolizer, module, address, lookup);
}
#endif
