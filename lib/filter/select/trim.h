/* Selects stacks and takes frames out of them. Without rules, it returns `next` itself. */
#ifndef PROF_FILTER_SELECT_TRIM_H
#define PROF_FILTER_SELECT_TRIM_H
#include "filter/select/stack-rules.h"
#include "record/sink.h"

/* For every kind of record. The rules must outlive the sink. */
struct prof_sink *prof_trim_new(struct prof_stack_rules *rules, struct prof_sink *next);
#endif
