/* Self cost by function and by instruction, in every metric. Feed it from behind prof_cost_of_all.
 * Inlined code belongs to the function that holds it. It keeps no frames. Zeroed is empty. */
#ifndef PROF_ANALYSIS_SPOTS_H
#define PROF_ANALYSIS_SPOTS_H
#include "analysis/sums.h"
#include "base/map.h"
#include "record/record.h"

/* The attr with the text of a sample's instruction. */
#define PROF_ATTR_INSTRUCTION "asm"
/* The attr with its place in the function, from 1, where addresses do not give the order. */
#define PROF_ATTR_ROW "row"

/* An instruction; or, with neither address nor text, the rest of its function. */
struct prof_spot {
	const struct prof_name *module;
	uint64_t address;
	uint32_t text; /* its index in prof_spots.texts + 1, or 0 */
	uint32_t row;
	uint32_t function;
	uint32_t next : 31;	/* of its function: an index + 1, or 0 */
	uint32_t is_offset : 1; /* as PROF_FRAME_OFFSET */
};

struct prof_spots_function {
	const struct prof_name *name; /* NULL for cost without a stack */
	const struct prof_name *linkage_name;
	uint32_t first; /* spot: an index + 1 */

	uint32_t last, first_unhashed;
	uint64_t highest_address;
};

struct prof_spots {
	/* Both in the order in which they appeared. */
	struct prof_spots_function *functions;
	struct prof_spot *spots;
	uint32_t function_count, count;
	struct prof_text *texts;
	/* By spot, and once finished by function, and in one row for all. They have the same
	 * columns: the metrics that were declared or used. */
	struct prof_sums by_spot, by_function, totals;

	struct prof_map by_hash, function_by_name, build_id_by_module;
	size_t capacity, function_capacity, text_count, text_capacity;
	const struct prof_name **build_ids;
	size_t build_id_count, build_id_capacity;
	struct prof_arena text_memory;
	struct prof_buf scratch;
};

/* Takes samples and metas, and ignores the rest. */
int prof_spots_add(struct prof_spots *spots, const struct prof_record *rec, struct prof_error *err);
int prof_spots_finish(struct prof_spots *spots, struct prof_error *err);
void prof_spots_free(struct prof_spots *spots);

/* data is NULL if it has none. */
static inline struct prof_text prof_spots_text(const struct prof_spots *spots,
					       const struct prof_spot *spot)
{
	return spot->text ? spots->texts[spot->text - 1] : (struct prof_text){ NULL, 0 };
}

/* Hexadecimal; empty if the input gave none. NULL data if it gave more than one. */
struct prof_text prof_spots_build_id(const struct prof_spots *spots,
				     const struct prof_name *module);

/* For a sink that adds to spots. It keeps only the frames of spans, which are never lent. */
#define PROF_SPOTS_WANT (PROF_WANT_SITES | PROF_WANT_ATTRS)
#define PROF_SPOTS_ALLOW PROF_ALLOW_LENT_FRAMES
#endif
