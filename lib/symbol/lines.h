/* Files, lines and inlined calls from DWARF. A compilation unit is read when first needed. */
#ifndef PROF_SYMBOL_LINES_H
#define PROF_SYMBOL_LINES_H
#include <elfutils/libdw.h>

#include "record/frame.h"

struct prof_lines;

/* NULL if memory ran out. */
struct prof_lines *prof_lines_new(Dwarf *dwarf);
/* Accepts NULL. */
void prof_lines_free(struct prof_lines *lines);
/* The calls in progress at a link-time address, innermost first, in frames that are not interned
 * and last until the next call. A name is as stored, or NULL. Returns how many there are. */
size_t prof_lines_find(struct prof_lines *lines, uint64_t address, struct prof_frame **frames);
#endif
