/* For an input that made no links. */
#ifndef PROF_FILTER_LINK_REFUSAL_H
#define PROF_FILTER_LINK_REFUSAL_H
#include "filter/link/causes.h"

/* A sink for that input's records, with spans or with calls. It looks for an attr that would link
 * them, and its `finish` fails with what to try or to record. */
struct prof_sink *prof_link_refusal_new(const struct prof_causes *causes);
#endif
