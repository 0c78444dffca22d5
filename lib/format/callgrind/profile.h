/* What the emitter gathers, and the steps from there to the file: events.c chooses the columns,
 * calls.c makes functions and calls of the stacks, balance.c fits a call graph's inclusive costs
 * to the way readers add them up, and write.c prints. */
#ifndef PROF_FORMAT_CALLGRIND_PROFILE_H
#define PROF_FORMAT_CALLGRIND_PROFILE_H
#include "analysis/stacks.h"
#include "base/output.h"

/* KCachegrind refuses more. */
#define PROF_CALLGRIND_EVENT_LIMIT 200
#define PROF_CALLGRIND_ROOT 0
#define PROF_CALLGRIND_SELF UINT32_MAX

/* A stack's tag is its thread's number times PROF_CALLGRIND_KINDS, plus one of these. */
enum prof_callgrind_kind {
	PROF_CALLGRIND_STACK,
	PROF_CALLGRIND_GRAPH_SAMPLE,
	PROF_CALLGRIND_ARC,
	PROF_CALLGRIND_KINDS,
};

struct prof_callgrind_column {
	const struct prof_metric *metric;
	const struct prof_thread *thread; /* if the column is one thread's */
	uint32_t source;		  /* in the stacks' sums */
	int sign;			  /* of the amounts that it takes */
	int64_t total;
};

struct prof_callgrind_function {
	const struct prof_name *name, *file, *module;
	uint64_t level;			/* of recursion, from 1 */
	const struct prof_frame *entry; /* where calls to it lead, or NULL */
	int32_t start_line;
};

/* One cost line: self cost, or a call. */
struct prof_callgrind_line {
	const struct prof_frame *site; /* or NULL */
	uint32_t function, callee;
	int64_t calls;
	bool in_graph;	 /* it came from an arc or a graph sample */
	bool is_made_up; /* a call that never happened */
};

/* Zeroed is empty. */
struct prof_callgrind_profile {
	const struct prof_name *command;
	struct prof_stacks stacks;
	int64_t *calls; /* by stack, of its last frame */
	size_t call_capacity;
	bool has_graph, has_calls;
	struct prof_callgrind_thread {
		const struct prof_thread *thread; /* NULL for records without one */
		uint32_t column;
	} * threads; /* none unless they get columns */
	size_t thread_count, thread_capacity;

	/* The metrics' columns come first. The threads' divide column 0. */
	struct prof_callgrind_column columns[PROF_CALLGRIND_EVENT_LIMIT];
	uint32_t column_count, metric_columns;
	int64_t *stack_costs; /* metric_columns for each stack */

	struct prof_set function_keys;
	struct prof_callgrind_function *functions;
	struct prof_callgrind_line *lines;
	int64_t *line_costs; /* column_count for each line */
	size_t function_capacity, line_count, line_capacity, cost_capacity;
};

int prof_callgrind_choose_events(struct prof_callgrind_profile *profile, struct prof_error *err);
int prof_callgrind_make_calls(struct prof_callgrind_profile *profile, struct prof_error *err);
int prof_callgrind_balance(struct prof_callgrind_profile *profile, struct prof_error *err);
int prof_callgrind_write(const struct prof_callgrind_profile *profile, struct prof_output *out,
			 struct prof_error *err);

/* The number of the function that has this one's name, file, module and level; it is added if need
 * be. -1 if memory ran out. */
int64_t prof_callgrind_add_function(struct prof_callgrind_profile *profile,
				    struct prof_callgrind_function function);
/* The number of a new line without cost. -1 if memory ran out. */
int64_t prof_callgrind_add_line(struct prof_callgrind_profile *profile,
				struct prof_callgrind_line line);

static inline int64_t *prof_callgrind_costs(const struct prof_callgrind_profile *profile,
					    size_t line)
{
	return profile->line_costs + line * profile->column_count;
}

static inline enum prof_callgrind_kind prof_callgrind_kind_of(struct prof_stack stack)
{
	return (enum prof_callgrind_kind)(stack.tag % PROF_CALLGRIND_KINDS);
}

/* The column of the stack's thread, or 0 if it has none. */
static inline uint32_t prof_callgrind_thread_column(const struct prof_callgrind_profile *profile,
						    struct prof_stack stack)
{
	return profile->threads ? profile->threads[stack.tag / PROF_CALLGRIND_KINDS].column : 0;
}
#endif
