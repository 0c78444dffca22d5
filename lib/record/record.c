#include "record/record.h"

const char prof_kind_names[PROF_KIND_COUNT][8] = {
	[PROF_SAMPLE] = "sample", [PROF_ARC] = "arc",	[PROF_ENTER] = "enter",
	[PROF_LEAVE] = "leave",	  [PROF_MARK] = "mark", [PROF_META] = "meta",
	[PROF_ERROR] = "error",
};
