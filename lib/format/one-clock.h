/* One time axis for inputs that meet: see CLOCKS in prof-stream(5). */
#ifndef PROF_FORMAT_ONE_CLOCK_H
#define PROF_FORMAT_ONE_CLOCK_H
#include "trace/clock.h"

/* A filter that moves each input to the base of the first that has its clock, and says so in the
 * input's meta. So a first input stays as it is, and a second pass moves nothing. */
struct prof_sink *prof_one_clock_new(struct prof_sink *next);
#endif
