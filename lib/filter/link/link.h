/* As filter/calls.h, but a span that has a cause stands under the stack of that. */
#ifndef PROF_FILTER_LINK_LINK_H
#define PROF_FILTER_LINK_LINK_H
#include "filter/link/causes.h"

/* The options must outlive the sink. */
struct prof_sink *prof_link_new(struct prof_link_options *options, struct prof_sink *next);
#endif
