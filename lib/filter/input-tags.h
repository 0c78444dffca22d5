/* Gives each record the name of its input, so that it stands alone among those of others. */
#ifndef PROF_FILTER_INPUT_TAGS_H
#define PROF_FILTER_INPUT_TAGS_H
#include "record/inputs.h"

/* Stands before a sink that stays the caller's, as do the inputs, whose path the caller may set
 * before each file. NULL if memory ran out. */
struct prof_sink *prof_input_tags_before(struct prof_inputs *inputs, struct prof_sink *next);
void prof_input_tags_free(struct prof_sink *tags);

/* A filter that leaves the first input's records as they are, since it may be the only one. */
struct prof_sink *prof_later_input_tags_new(struct prof_inputs *inputs, struct prof_sink *next);
#endif
