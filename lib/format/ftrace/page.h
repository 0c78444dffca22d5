/* The HTML page that systrace writes: a viewer, and blocks of data. */
#ifndef PROF_FORMAT_FTRACE_PAGE_H
#define PROF_FORMAT_FTRACE_PAGE_H
#include "format/ftrace/text.h"

bool prof_is_systrace_page(struct prof_text start);
/* Reads its ftrace text, and the names of threads from its list of processes. The names of
 * processes, as struct prof_name, go into the map by pid. */
int prof_systrace_read_page(struct prof_ftrace *ftrace, struct prof_input *in,
			    struct prof_map *processes, struct prof_sink *sink,
			    struct prof_error *err);
#endif
