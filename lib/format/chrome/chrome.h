/* Chrome trace-event JSON. */
#ifndef PROF_FORMAT_CHROME_CHROME_H
#define PROF_FORMAT_CHROME_CHROME_H
#include "format/format.h"

extern const struct prof_format prof_chrome_format;

struct prof_sink *prof_chrome_emitter_new(struct prof_output *out);
#endif
