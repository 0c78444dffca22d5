/* Where modules were loaded, as `mapping` metas tell it, and the way from an address at run time
 * to a frame's address and back. */
#ifndef PROF_RECORD_MAPPINGS_H
#define PROF_RECORD_MAPPINGS_H
#include "base/map.h"
#include "base/ranges.h"
#include "record/meta.h"

#define PROF_NO_MAPPING PROF_RANGES_NONE

struct prof_mapping {
	const struct prof_name *module, *build_id; /* or NULL */
	uint64_t start, limit, offset;
};

/* Appends the attrs of its meta. */
void prof_mapping_describe(const struct prof_mapping *mapping, struct prof_buf *attrs);
struct prof_mapping prof_mapping_of_meta(const struct prof_record *rec);
/* Reads a line of /proc/PID/maps. False if it is none. */
bool prof_mapping_parse_line(struct prof_text line, struct prof_mapping *mapping, bool *executable);

/* Zeroed is empty. Add all, then sort, then ask. */
struct prof_mappings {
	struct prof_mapping *rows;
	uint32_t count;

	size_t capacity;
	struct prof_ranges by_address, by_offset;
	struct prof_map by_module;
};

/* False if memory ran out. */
bool prof_mappings_add(struct prof_mappings *mappings, struct prof_mapping mapping);
/* Makes this row, not its module's first, take the addresses that lie in none of them. */
void prof_mappings_give_rest(struct prof_mappings *mappings, uint32_t row);
void prof_mappings_sort(struct prof_mappings *mappings);
void prof_mappings_free(struct prof_mappings *mappings);

/* Sets the frame's module and address from a run-time address in a row, or in PROF_NO_MAPPING. The
 * address becomes an offset in the module's file unless prof_mappings_locate could not undo that.
 */
void prof_mappings_place(const struct prof_mappings *mappings, uint32_t row, uint64_t address,
			 struct prof_frame *frame);
/* The row that the frame is in, with its run-time address; or PROF_NO_MAPPING, with its own. */
uint32_t prof_mappings_locate(const struct prof_mappings *mappings, const struct prof_frame *frame,
			      uint64_t *address);
/* That of the module's first row, or NULL. */
const struct prof_name *prof_mappings_build_id(const struct prof_mappings *mappings,
					       const struct prof_name *module);
#endif
