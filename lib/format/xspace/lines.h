/* Which lines of a plane are work, and which only show that work again. The format does not say:
 * it is told by the names that XLA gives them. */
#ifndef PROF_FORMAT_XSPACE_LINES_H
#define PROF_FORMAT_XSPACE_LINES_H
#include "format/xspace/plane.h"

bool prof_xplane_is_device(const struct prof_xplane *plane);
/* Gives each line its role and its thread. */
void prof_xplane_assign_lines(struct prof_xplane *plane, struct prof_text pid);
#endif
