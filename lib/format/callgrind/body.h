/* Makes samples and arcs of the lines after the header. */
#ifndef PROF_FORMAT_CALLGRIND_BODY_H
#define PROF_FORMAT_CALLGRIND_BODY_H
#include "format/callgrind/header.h"
#include "format/callgrind/names.h"

/* Zero it, then set the first two and functions.are_functions. */
struct prof_callgrind_body {
	const struct prof_callgrind_header *header;
	struct prof_sink *sink;
	bool in_call;		    /* the next cost line is a call's */
	bool skip_call, skip_count; /* that call, or its count, is only there for other readers */
	bool is_recursive;	    /* its callee was running already */
	prof_wide total; /* of the first event's whole numbers, as the file spells them */

	struct prof_callgrind_names objects, files, functions;
	const struct prof_name *function, *callee, *function_file;
	struct prof_frame here, target; /* their names are set when they are put */
	bool has_callee, has_target_object, has_target_file, file_has_cost;
	uint64_t position[PROF_CALLGRIND_POSITIONS], target_position[PROF_CALLGRIND_POSITIONS];
	int64_t calls;

	/* Self cost that is not yet put: for a sink that only sums, the sum of a run of lines. */
	uint32_t pending;
	struct prof_callgrind_sum {
		struct prof_num amount;
		bool is_used;
	} sums[PROF_CALLGRIND_MAX_EVENTS];
	struct prof_value values[PROF_CALLGRIND_MAX_EVENTS];
};

static inline bool prof_callgrind_is_cost(char first)
{
	return first == '+' || first == '*' || first == '-' || (first >= '0' && first <= '9');
}

/* Reads cost lines from `at` for as long as they follow each other, counting all but the first in
 * *line. Each ends in LF. Returns where it stopped, or NULL. */
const char *prof_callgrind_read_costs(struct prof_callgrind_body *body, const char *at,
				      const char *end, uint64_t *line, struct prof_error *err);
/* Reads "KEY=VALUE", which CR or LF follows. */
int prof_callgrind_read_spec(struct prof_callgrind_body *body, struct prof_text line,
			     struct prof_error *err);
/* Puts the pending self cost. Call it before the header changes, and at the end. */
int prof_callgrind_flush(struct prof_callgrind_body *body, struct prof_error *err);
void prof_callgrind_body_free(struct prof_callgrind_body *body);
#endif
