/* Sums the samples that have equal stacks. Zeroed is empty. Rows are numbered as they appear. */
#ifndef PROF_ANALYSIS_STACKS_H
#define PROF_ANALYSIS_STACKS_H
#include "analysis/sums.h"
#include "base/map.h"
#include "base/set.h"
#include "record/record.h"

struct prof_stack {
	uint32_t tag;
	uint32_t depth;
	const uint32_t *frames; /* root first; indexes into prof_stacks.frames */
};

struct prof_stacks {
	bool by_name; /* set this first to ignore sites: the frames are then bare */
	struct prof_sums sums;
	/* The distinct frames, in the order in which they appeared. */
	const struct prof_frame **frames;
	uint32_t frame_count;

	struct prof_set keys;
	struct prof_map children;
	size_t frame_capacity, by_id_capacity, key_capacity;
	uint32_t *by_id, *key;
	const struct prof_frame **unpacked;
	size_t unpacked_capacity;
};

/* Adds rec's values to the row for its stack and the tag, which keeps apart what the caller wants
 * apart (threads, labels). Returns the row, or -1. It uses a call's memo. */
int64_t prof_stacks_add(struct prof_stacks *stacks, const struct prof_record *rec, uint32_t tag,
			struct prof_error *err);
void prof_stacks_free(struct prof_stacks *stacks);

static inline uint32_t prof_stacks_count(const struct prof_stacks *stacks)
{
	return stacks->keys.count;
}

static inline struct prof_stack prof_stacks_get(const struct prof_stacks *stacks, uint32_t row)
{
	struct prof_text key = stacks->keys.keys[row];
	const uint32_t *words = (const uint32_t *)(const void *)key.data;
	return (struct prof_stack){ words[0], (uint32_t)(key.len / sizeof *words) - 1, words + 1 };
}

/* Whatever their tags. */
static inline bool prof_stack_equal(struct prof_stack a, struct prof_stack b)
{
	return a.depth == b.depth && memcmp(a.frames, b.frames, a.depth * sizeof *a.frames) == 0;
}

/* A row's stack as a record holds it, valid until the next call. NULL if memory ran out. */
const struct prof_frame **prof_stacks_frames(struct prof_stacks *stacks, uint32_t row,
					     uint32_t *depth);

/* The rows by content, for free(): frame by frame from the root in prof_frame_compare's order, a
 * stack before those that extend it, equal stacks by tag. NULL if memory ran out. */
uint32_t *prof_stacks_sorted(const struct prof_stacks *stacks);
#endif
