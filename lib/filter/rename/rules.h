/* The rules file of prof-rename(1). */
#ifndef PROF_FILTER_RENAME_RULES_H
#define PROF_FILTER_RENAME_RULES_H
#include "filter/rename/steps.h"

/* Adds the file's rules to the steps. An error names the file and line. */
int prof_rename_rules_load(struct prof_rename_steps *steps, const char *path,
			   struct prof_error *err);
#endif
