/* What the emitter gathers, and the steps from there to the file: calls.c makes functions and
 * calls of the records, events.c turns their sums into the file's columns, balance.c fits a call
 * graph's inclusive costs to the way readers add them up, and write.c prints. */
#ifndef PROF_FORMAT_CALLGRIND_PROFILE_H
#define PROF_FORMAT_CALLGRIND_PROFILE_H
#include "base/map.h"
#include "base/output.h"
#include "base/set.h"
#include "record/record.h"

/* KCachegrind refuses more. */
#define PROF_CALLGRIND_EVENT_LIMIT 200
#define PROF_CALLGRIND_ROOT 0
#define PROF_CALLGRIND_SELF ((1u << 29) - 1) /* and the limit of functions */

/* A metric, or a thread's share of the first. Its sums are kept in up to four slots of each line,
 * so that none is negative or has a point. */
struct prof_callgrind_tally {
	const struct prof_metric *metric;
	const struct prof_thread *thread;
	struct prof_callgrind_slots {
		uint32_t wholes, billionths; /* from 1; 0 until one is needed */
	} plus, minus;
};

/* What a record adds to one slot. */
struct prof_callgrind_part {
	uint32_t slot;
	uint64_t amount;
};

struct prof_callgrind_column {
	const struct prof_metric *metric;
	const struct prof_thread *thread; /* if the column is one thread's */
	struct prof_callgrind_slots slots;
	int64_t total;
};

struct prof_callgrind_function {
	const struct prof_name *name;
	uint64_t level; /* of recursion, from 1; the root has 0 */
	const struct prof_name *file, *module;
	uint64_t entry_address; /* where calls to it lead */
	int32_t entry_line;
};

/* One cost line: self cost, or a call. There may be one for each instruction, so it is small. */
struct prof_callgrind_line {
	uint64_t address;
	int32_t number;
	uint32_t file; /* in `files`, from 1; or 0 for its function's */
	uint32_t function, callee : 29;
	uint32_t in_graph : 1;	   /* it came from an arc or a graph sample */
	uint32_t is_made_up : 1;   /* a call that never happened */
	uint32_t is_recursive : 1; /* a call to a running function; balance.c also uses levels */
	int64_t calls;
};

/* Zeroed is empty. */
struct prof_callgrind_profile {
	const struct prof_name *command;
	bool has_graph, has_calls, has_addresses;

	struct prof_set function_keys, files; /* a file's key is the pointer to its name */
	struct prof_callgrind_function *functions;
	struct prof_callgrind_line *lines;
	int64_t *costs; /* `width` for each line: first slots, and in the end columns */
	uint32_t width;
	size_t function_capacity, line_count, line_capacity, cost_capacity;

	struct prof_callgrind_tally tallies[PROF_CALLGRIND_EVENT_LIMIT]; /* metrics, then threads */
	uint32_t tally_count, metric_count;
	struct prof_map tally_numbers;
	struct prof_callgrind_part *parts; /* of the record at hand */
	size_t part_count, part_capacity;

	struct prof_callgrind_column columns[PROF_CALLGRIND_EVENT_LIMIT];
	uint32_t metric_columns; /* the rest are the threads' */
};

/* The number of the function that has this one's name and level; it is added if need
 * be. -1 if memory ran out. */
int64_t prof_callgrind_add_function(struct prof_callgrind_profile *profile,
				    struct prof_callgrind_function function);
/* The number of a new line without cost. -1 if memory ran out. */
int64_t prof_callgrind_add_line(struct prof_callgrind_profile *profile,
				struct prof_callgrind_line line);
/* Gives every line one more slot. False if memory ran out. */
bool prof_callgrind_widen(struct prof_callgrind_profile *profile);
void prof_callgrind_profile_free(struct prof_callgrind_profile *profile);

static inline int64_t *prof_callgrind_costs(const struct prof_callgrind_profile *profile,
					    size_t line)
{
	return profile->costs + line * profile->width;
}

int prof_callgrind_balance(struct prof_callgrind_profile *profile, struct prof_error *err);
int prof_callgrind_write(const struct prof_callgrind_profile *profile, struct prof_output *out,
			 struct prof_error *err);
#endif
