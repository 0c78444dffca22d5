/* Tells source code from the other files that a profile might name, such as keys and settings. */
#ifndef PROF_REPORT_ANNOTATE_SOURCE_KINDS_H
#define PROF_REPORT_ANNOTATE_SOURCE_KINDS_H
#include "base/text.h"

/* The path must be free of links. */
bool prof_is_source_code(struct prof_text path, struct prof_text first_line);
#endif
