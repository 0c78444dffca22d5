/* Finds the clocks that the samples' lines misrepresent: one that was given another name, and one
 * recorded with --no-period, for which perf prints the frequency where the period belongs. */
#ifndef PROF_FORMAT_PERF_SCRIPT_CLOCKS_H
#define PROF_FORMAT_PERF_SCRIPT_CLOCKS_H
#include "base/input.h"
#include "format/perf-script/layout.h"

/* Adds them to a layout that was found in the input's window. It may read ahead. */
int prof_script_clocks_find(struct prof_input *in, struct prof_script_layout *layout,
			    struct prof_error *err);
/* Or NULL. */
const struct prof_script_clock *prof_script_clock_of(const struct prof_script_layout *layout,
						     const struct prof_name *event);
#endif
