/* Self cost by function and by instruction, in every metric. Feed it from behind prof_cost_of_all.
 * Inlined code belongs to the function that holds it. Zeroed is empty. */
#ifndef PROF_ANALYSIS_SPOTS_H
#define PROF_ANALYSIS_SPOTS_H
#include "analysis/sums.h"
#include "base/map.h"
#include "base/set.h"
#include "record/record.h"

/* The attr with the text of a sample's instruction. */
#define PROF_ATTR_INSTRUCTION "asm"
/* The attr with its place in the function, from 1, where addresses do not give the order. */
#define PROF_ATTR_ROW "row"

/* An instruction; or, with neither address nor text, the rest of its function. */
struct prof_spot {
	const struct prof_name *module;
	uint64_t address;
	uint32_t is_offset; /* as PROF_FRAME_OFFSET */
	uint32_t function;
	uint32_t text; /* its number in prof_spots.texts + 1, or 0 */
	uint32_t row;
};

struct prof_spots_function {
	const struct prof_name *name; /* NULL for cost without a stack */
	const struct prof_name *linkage_name;
	/* Once finished, its spots. */
	const uint32_t *spots;
	uint32_t spot_count;
};

struct prof_spots {
	struct prof_spots_function *functions; /* in the order in which they appeared */
	uint32_t function_count;
	struct prof_set texts;
	/* By spot, and once finished by function, and in one row for all. They have the same
	 * columns: the metrics that were declared or used. */
	struct prof_sums by_spot, by_function, totals;

	struct prof_set keys;
	struct prof_map function_by_name, build_id_by_module;
	size_t function_capacity, build_id_capacity, build_id_count;
	const struct prof_name **build_ids;
	uint32_t *grouped;
	struct prof_buf scratch;
};

/* Takes samples and metas, and ignores the rest. */
int prof_spots_add(struct prof_spots *spots, const struct prof_record *rec, struct prof_error *err);
int prof_spots_finish(struct prof_spots *spots, struct prof_error *err);
void prof_spots_free(struct prof_spots *spots);

static inline const struct prof_spot *prof_spots_get(const struct prof_spots *spots, uint32_t spot)
{
	return (const void *)spots->keys.keys[spot].data;
}

/* Hexadecimal; empty if the input gave none. NULL data if it gave more than one. */
struct prof_text prof_spots_build_id(const struct prof_spots *spots,
				     const struct prof_name *module);
#endif
