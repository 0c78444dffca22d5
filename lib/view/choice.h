/* The part of the input that the user has chosen to see: as a pipeline to print, and as the same
 * filters to run. */
#ifndef PROF_VIEW_CHOICE_H
#define PROF_VIEW_CHOICE_H
#include "filter/cut/cut.h"
#include "filter/select/select.h"
#include "filter/select/stack-rules.h"

#define PROF_MOST_STEPS 16

/* A plain value. Zeroed is everything. */
struct prof_choice {
	const struct prof_name *metric, *threads; /* or NULL */
	bool has_window;
	int64_t start, end; /* nanoseconds from the beginning */
	/* Each works on what the one before has left. */
	struct prof_choice_step {
		enum prof_rule rule;
		const struct prof_name *pattern;
	} steps[PROF_MOST_STEPS];
	size_t step_count;
	bool estimates; /* the input is a call graph */
};

/* The options of a choice's filters. */
struct prof_sieve {
	const struct prof_choice *choice;
	struct prof_cut_options cut;
	struct prof_selection selection;
	struct prof_stack_rules rules[PROF_MOST_STEPS];
};

/* Free it even after a failure. */
int prof_sieve_init(struct prof_sieve *sieve, const struct prof_choice *choice,
		    struct prof_error *err);
/* Puts the filters before the sink. */
struct prof_sink *prof_sieve_filter(void *sieve, struct prof_sink *next);
/* Tells a decoder what the filters will drop. */
void prof_sieve_request(struct prof_sieve *sieve, struct prof_request *request);
void prof_sieve_free(struct prof_sieve *sieve);

/* A shell pipeline that is being spelled. Zero it, and set the first if it has one. */
struct prof_pipeline_text {
	const char *operands; /* for the first command, with a blank before them */
	struct prof_buf text;
};

/* Starts a further command, to which options can be added. */
void prof_pipeline_add(struct prof_pipeline_text *pipeline, const char *program);
void prof_pipeline_option(struct prof_pipeline_text *pipeline, const char *name,
			  struct prof_text argument);
/* The whole line. */
struct prof_text prof_pipeline_end(struct prof_pipeline_text *pipeline);
void prof_choice_put_filters(const struct prof_choice *choice, struct prof_pipeline_text *to);
/* For people. */
void prof_choice_describe(const struct prof_choice *choice, struct prof_buf *to);
const char *prof_rule_name(enum prof_rule rule);

/* Appends a pattern that matches just this text. */
void prof_put_exact_pattern(struct prof_buf *to, struct prof_text text);
/* "5.0021s", with the digits that show a difference of `step` nanoseconds. */
void prof_put_moment(struct prof_buf *to, double time, double step, const char *before_unit);
/* With all the digits that it needs. */
void prof_put_exact_moment(struct prof_buf *to, int64_t time, const char *before_unit);
#endif
