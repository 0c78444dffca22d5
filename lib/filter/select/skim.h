/* Saves filter/select/trim.h the reading of stacks whose text already answers --focus. A match of a
 * plain pattern must hold a certain word, and a sample that lacks it is passed on without its
 * stack. One that is sure to stay as it is is passed on still spelled. */
#ifndef PROF_FILTER_SELECT_SKIM_H
#define PROF_FILTER_SELECT_SKIM_H
#include "filter/select/verdicts.h"
#include "record/sink.h"

/* Where the rules allow no such shortcut, it returns `trim` itself. */
struct prof_sink *prof_skim_new(const struct prof_stack_rules *rules, struct prof_sink *trim);
#endif
