/* The heap profiles that jemalloc, gperftools and Go write as text. */
#ifndef PROF_FORMAT_HEAP_TEXT_HEAP_TEXT_H
#define PROF_FORMAT_HEAP_TEXT_HEAP_TEXT_H
#include "format/format.h"

extern const struct prof_format prof_heap_text_format;
#endif
