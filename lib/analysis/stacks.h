/* Sums the samples that have equal stacks. Zeroed is empty. Rows are numbered as they appear.
 *
 * A sample spells out its stack, which is found with one hash and kept whole. A span adds one frame
 * to its parent's, so a table that starts with a call keeps its stacks in a tree. */
#ifndef PROF_ANALYSIS_STACKS_H
#define PROF_ANALYSIS_STACKS_H
#include "analysis/call-tree.h"
#include "analysis/sums.h"
#include "base/set.h"
#include "record/record.h"

struct prof_stack {
	uint32_t tag;
	uint32_t depth;
	const uint32_t *frames; /* root first; indexes into prof_stacks.frames */
	uint32_t shared; /* so many of them, at least, are those of the stack that was got last */
};

struct prof_stacks {
	bool by_name; /* set this first to ignore sites: the frames are then bare */
	struct prof_sums sums;
	/* The distinct frames, in the order in which they appeared. */
	const struct prof_frame **frames;
	uint32_t frame_count;

	struct prof_set keys;	    /* of whole stacks: the tag, then the frames */
	struct prof_call_tree tree; /* a node's note is its first row, plus one */
	struct prof_tree_row {
		uint32_t node, tag;
	} * tree_rows;		      /* NULL if the stacks are whole */
	struct prof_map further_rows; /* by node and tag */
	uint32_t count;
	size_t row_capacity, frame_capacity, by_id_capacity, key_capacity;
	uint32_t *by_id, *key;
	const struct prof_frame **lent;
	size_t lent_depth, lent_capacity;
};

/* Adds rec's values to the row for its stack and the tag, which keeps apart what the caller wants
 * apart (threads, labels). Returns the row, or -1. */
int64_t prof_stacks_add(struct prof_stacks *stacks, const struct prof_record *rec, uint32_t tag,
			struct prof_error *err);
void prof_stacks_free(struct prof_stacks *stacks);

static inline uint32_t prof_stacks_count(const struct prof_stacks *stacks)
{
	return stacks->count;
}

/* Only for a table that did not start with a call. */
static inline struct prof_stack prof_stacks_whole(const struct prof_stacks *stacks, uint32_t row)
{
	struct prof_text key = stacks->keys.keys[row];
	const uint32_t *words = (const uint32_t *)(const void *)key.data;
	return (struct prof_stack){ words[0], (uint32_t)(key.len / sizeof *words) - 1, words + 1,
				    0 };
}

/* Its frames last until the next stack is got. */
static inline struct prof_stack prof_stacks_get(struct prof_stacks *stacks, uint32_t row)
{
	if (stacks->tree_rows) {
		struct prof_call_tree *tree = &stacks->tree;
		uint32_t shared = prof_call_tree_spell(tree, stacks->tree_rows[row].node);
		stacks->lent_depth = PROF_MIN(stacks->lent_depth, shared);
		return (struct prof_stack){ stacks->tree_rows[row].tag, (uint32_t)tree->depth,
					    tree->frames, shared };
	}
	return prof_stacks_whole(stacks, row);
}

static inline uint32_t prof_stacks_tag(const struct prof_stacks *stacks, uint32_t row)
{
	return stacks->tree_rows ? stacks->tree_rows[row].tag : prof_stacks_whole(stacks, row).tag;
}

/* True if the rows have the same frames, whatever their tags. */
bool prof_stacks_alike(const struct prof_stacks *stacks, uint32_t a, uint32_t b);
/* Gives the record a row's stack, until the next call. Returns how many frames, at least, are as
 * they were after the last one, or -1. */
int64_t prof_stacks_lend(struct prof_stacks *stacks, uint32_t row, struct prof_record *rec,
			 struct prof_error *err);

/* The rows by content, for free(): frame by frame from the root in prof_frame_compare's order, a
 * stack before those that extend it, equal stacks by tag. NULL if memory ran out. */
uint32_t *prof_stacks_sorted(const struct prof_stacks *stacks);
/* Sorted rows lie all over memory. Call this with those that are left, before getting each. */
void prof_stacks_prefetch(const struct prof_stacks *stacks, const uint32_t *rows, size_t count);
/* Visits each row, in the order in which their stacks are cheapest to get. */
int prof_stacks_each(const struct prof_stacks *stacks,
		     int (*visit)(void *context, uint32_t row, struct prof_error *err),
		     void *context, struct prof_error *err);
#endif
