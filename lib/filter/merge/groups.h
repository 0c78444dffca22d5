/* What keeps equal stacks apart in a merge: the kind of record, labels, and what --keep names. */
#ifndef PROF_FILTER_MERGE_GROUPS_H
#define PROF_FILTER_MERGE_GROUPS_H
#include "base/option.h"
#include "base/set.h"
#include "record/attr-path.h"
#include "record/inputs.h"

struct prof_keep {
	bool thread, process, input, all_attrs;
	struct prof_text *attrs; /* their keys */
	size_t attr_count, attr_capacity;
};

PROF_OPTION_PARSER(prof_option_keep); /* struct prof_keep, from "thread,attr:KEY" */

static inline bool prof_keeps_attrs(const struct prof_keep *keep)
{
	return keep->all_attrs || keep->attr_count;
}

/* Zero it and set `keep`. */
struct prof_groups {
	const struct prof_keep *keep;
	struct prof_record *records; /* what each group's records have in common */
	struct prof_inputs inputs;   /* if they are kept; show it the metas and their ends */

	struct prof_set keys;
	const struct prof_known_input **input_of, *last_input;
	size_t capacity, input_capacity;
	struct prof_attr_search search;
	struct prof_buf key, attrs, scratch;
	struct prof_record last; /* the record that `last_group` was found for */
	uint32_t last_group;
};

/* The number of the record's group, or PROF_SET_NONE if memory ran out. */
uint32_t prof_groups_find(struct prof_groups *groups, const struct prof_record *rec);
/* Gives the groups' records their inputs, whose names are known only at the end. */
void prof_groups_finish(struct prof_groups *groups);
/* By content. */
int prof_groups_compare(const struct prof_groups *groups, uint32_t a, uint32_t b);
void prof_groups_free(struct prof_groups *groups);
#endif
