/* An ordered list of things to do to a function's name. Zeroed is empty. One thread at a time. */
#ifndef PROF_FILTER_RENAME_STEPS_H
#define PROF_FILTER_RENAME_STEPS_H
#include "base/pattern.h"
#include "record/frame.h"

struct prof_rename_steps {
	struct prof_rename_step *items;
	size_t count, capacity;
	const struct prof_name *hidden;	   /* what a hide rule renames to; NULL if there is none */
	const struct prof_name *bare_call; /* "operator()" if the steps simplify, or else NULL */
	struct prof_buf texts[2];
};

/* Each of these adds to the struct prof_rename_steps that is its target. */
PROF_OPTION_PARSER(prof_option_substitution); /* s/RE/TEXT/FLAGS */
PROF_OPTION_PARSER(prof_option_demangle);
PROF_OPTION_PARSER(prof_option_simplify);

/* In the replacement, $1 and \1 stand for a group. The label is what to call the step should it
 * never match. */
int prof_rename_steps_replace(struct prof_rename_steps *steps, struct prof_text pattern,
			      struct prof_text replacement, const char *label,
			      struct prof_error *err);
int prof_rename_steps_hide(struct prof_rename_steps *steps, struct prof_text pattern,
			   const char *label, struct prof_error *err);

struct prof_renamed {
	const struct prof_name *name;
	bool replaced; /* by the user's own text, so the linkage name no longer fits */
	bool is_group; /* more than demangled, so other functions may now have this name too */
};

int prof_rename_steps_apply(struct prof_rename_steps *steps, const struct prof_name *name,
			    struct prof_renamed *result, struct prof_error *err);
/* Warns of the user's patterns that never matched. */
void prof_rename_steps_report(const struct prof_rename_steps *steps);
void prof_rename_steps_free(struct prof_rename_steps *steps);
#endif
