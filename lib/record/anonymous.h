#ifndef PROF_RECORD_ANONYMOUS_H
#define PROF_RECORD_ANONYMOUS_H
#include "record/frame.h"

/* What a function without a name is called: "(anonymous FILE:LINE)", less what is unknown. */
const struct prof_name *prof_name_anonymous(const struct prof_name *file, int32_t line);
#endif
