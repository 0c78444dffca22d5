/* The Firefox Profiler's two formats: processed, which samply writes too, and Gecko. */
#ifndef PROF_FORMAT_FIREFOX_FIREFOX_H
#define PROF_FORMAT_FIREFOX_FIREFOX_H
#include "format/format.h"

extern const struct prof_format prof_firefox_format;
extern const struct prof_format prof_gecko_format;
#endif
