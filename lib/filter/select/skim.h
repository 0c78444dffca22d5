/* Saves filter/select/trim.h the reading of stacks whose text already answers --focus: a match of a
 * plain pattern must hold a certain word. */
#ifndef PROF_FILTER_SELECT_SKIM_H
#define PROF_FILTER_SELECT_SKIM_H
#include "filter/select/stack-rules.h"
#include "record/record.h"

struct prof_skim {
	struct prof_text words[4]; /* more searches cost what the reading does */
	size_t count;
	bool settles; /* a word in a name is a match, and no rule changes the stack */
};

enum prof_skimmed {
	PROF_SKIM_DROP,
	PROF_SKIM_KEEP, /* as it is */
	PROF_SKIM_READ,
};

/* Fills in a zeroed one. False if the rules cannot be answered so. */
bool prof_skim_init(struct prof_skim *skim, const struct prof_stack_rules *rules);
/* For a sample whose stack is spelled. */
enum prof_skimmed prof_skim(const struct prof_skim *skim, const struct prof_record *rec);
#endif
