/* Adds the value of an attr to the name of a span, a mark or a sample's last frame. */
#ifndef PROF_FILTER_RENAME_FROM_ATTR_H
#define PROF_FILTER_RENAME_FROM_ATTR_H
#include "record/sink.h"

/* With a NULL key, this is `next` itself. */
struct prof_sink *prof_from_attr_new(const char *key, struct prof_sink *next);
#endif
