/* Pairs the scheduler's events (trace/sched.h) into the times that each thread was off the
 * processors. An absence is one stretch, or two if the thread is seen to be woken. */
#ifndef PROF_TRACE_ABSENCES_H
#define PROF_TRACE_ABSENCES_H
#include "base/map.h"
#include "trace/sched.h"

struct prof_absence {
	const struct prof_thread *thread;
	const struct prof_name *input;
	enum prof_sched_kind why; /* one for which prof_sched_leaves holds */
	bool is_woken;
	struct prof_num left, since; /* when it began, and its present stretch */
	struct prof_num note;	     /* the visitor's own; at first the same as `left` */
	struct prof_buf state;	     /* as prof_sched_of gave it */

	const struct prof_metric *metric; /* of the sample that gave the stack, or NULL */
	const struct prof_frame **stack;
	uint32_t depth;

	unsigned witnesses; /* the sorts of record that have told of it; none once it is over */
	size_t stack_capacity;
};

/* Zeroed but for the first two. */
struct prof_absences {
	void *context;
	/* Called as a stretch ends: by an event, or with NULL by the last time of its input. */
	int (*visit)(void *context, struct prof_absence *absence, struct prof_num end,
		     const struct prof_sched *event, struct prof_error *err);

	/* Absences that were followed by another with no return between, and how long at most. */
	uint64_t lost;
	prof_wide lost_billionths;

	struct prof_absence *items;
	size_t count, capacity;
	struct prof_map by_thread;
	struct prof_absences_input {
		const struct prof_name *name;
		struct prof_num last_time;
		bool has_samples; /* of switches */
	} * inputs, *input;
	size_t input_capacity;
	struct prof_map by_input;
};

int prof_absences_change_input(struct prof_absences *self, const struct prof_record *rec,
			       struct prof_error *err);

/* To be shown every record. */
static inline int prof_absences_pass_time(struct prof_absences *self, const struct prof_record *rec,
					  struct prof_error *err)
{
	if (!rec->has_time || rec->kind == PROF_META)
		return 0;
	if ((!self->input || self->input->name != rec->input) &&
	    prof_absences_change_input(self, rec, err) < 0)
		return -1;
	if (prof_num_less(self->input->last_time, rec->time))
		self->input->last_time = rec->time;
	return 0;
}

/* Then takes it if it is an event. The record's stack is kept as that of the thread, so give a mark
 * the right one. */
int prof_absences_put(struct prof_absences *self, const struct prof_record *rec,
		      const struct prof_sched *event, struct prof_error *err);
/* The absence that the record's thread is in, or NULL. Valid until the next event. */
struct prof_absence *prof_absences_find(const struct prof_absences *self,
					const struct prof_record *rec);
/* Ends those that are left. */
int prof_absences_end_input(struct prof_absences *self, struct prof_error *err);
void prof_absences_free(struct prof_absences *self);
#endif
