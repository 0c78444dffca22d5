/* The colours of flame graphs and call graphs, as 0xRRGGBB. All are light enough for dark text. */
#ifndef PROF_REPORT_COLOUR_H
#define PROF_REPORT_COLOUR_H
#include <stdint.h>

#define PROF_COLOUR_NEUTRAL 0xe8e5e0u

/* `share` of the way from one to the other, from 0 to 1. */
uint32_t prof_colour_between(uint32_t from, uint32_t to, double share);
/* Blue at -1, neutral at 0 and red at 1. */
uint32_t prof_colour_of_change(double change);
/* The same for a frame's cost. A change that is a tiny part of the whole stays faint, for it may be
 * one sample. */
uint32_t prof_colour_of_costs(double base, double now, double whole);
#endif
