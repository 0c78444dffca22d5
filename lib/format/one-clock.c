#include "format/one-clock.h"

#include "format/dialect.h"
#include "record/inputs.h"

struct input {
	bool has_clock, has_times;
	struct prof_num offset;
};

struct one_clock {
	struct prof_sink sink;
	struct first_base {
		bool is_known;
		struct prof_num time;
	} * by_name;
	struct prof_inputs inputs;
	struct input *by_index;
	size_t name_capacity, index_capacity;
	const struct prof_name *settled; /* the tag of the last record, if is_settled */
	bool is_settled;		 /* until a meta or another tag, records pass as they are */
};

/* Sets the offset, and gives the clock the base that its times then count from. */
static int adopt(struct one_clock *self, struct input *input, struct prof_clock *clock,
		 struct prof_error *err)
{
	if (!PROF_GROW(self->by_name, self->name_capacity, (size_t)clock->name->id + 1))
		return prof_fail_memory(err);
	struct first_base *first = &self->by_name[clock->name->id];
	if (!first->is_known)
		*first = (struct first_base){ true, clock->base };
	input->offset = clock->base;
	if (!prof_num_subtract(&input->offset, first->time))
		return prof_fail(err, "two base times are further apart than 64 bits can hold");
	if (input->has_times && !input->has_clock && !prof_num_is_zero(input->offset))
		return prof_fail(err, "the base time comes after the times that it moves; leave "
				      "out --file-order, or put the clock meta first");
	input->has_clock = true;
	clock->base = first->time;
	return 0;
}

/* Times since the epoch tell their clock themselves. */
static int see_first_time(struct one_clock *self, struct input *input,
			  const struct prof_record *rec, struct prof_error *err)
{
	struct prof_clock clock = prof_unix_clock(prof_num_of(0));
	if (!input->has_clock && prof_is_unix_time(rec->time) &&
	    (adopt(self, input, &clock, err) < 0 ||
	     (!prof_num_is_zero(clock.base) &&
	      prof_put_clock(self->sink.next, rec->input, clock, err) < 0)))
		return -1;
	input->has_times = true;
	return 0;
}

PROF_OUT_OF_LINE static int put_with_care(struct one_clock *self, const struct prof_record *rec,
					  struct prof_error *err)
{
	struct prof_sink *next = self->sink.next;
	const struct prof_known_input *known = prof_inputs_see(&self->inputs, rec);
	size_t index = known ? known->index : self->inputs.count; /* the next to begin */
	if (!PROF_GROW(self->by_index, self->index_capacity, index + 1))
		return prof_fail_memory(err);
	struct input *input = &self->by_index[index];
	self->is_settled = false;
	struct prof_clock clock;
	if (rec->kind == PROF_META && prof_clock_of(rec, &clock))
		return adopt(self, input, &clock, err) < 0
			       ? -1
			       : prof_put_clock(next, rec->input, clock, err);
	if (rec->has_time && !input->has_times && see_first_time(self, input, rec, err) < 0)
		return -1;
	if (!prof_num_is_zero(input->offset))
		return rec->kind >= PROF_MARK && prof_is_verbatim(rec)
			       ? 0
			       : prof_put_moved(next, rec, input->offset, err);
	self->is_settled = input->has_times;
	self->settled = rec->input;
	return prof_sink_put(next, rec, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct one_clock *self = (struct one_clock *)sink;
	if (self->is_settled && rec->input == self->settled && rec->kind != PROF_META)
		return prof_sink_put(sink->next, rec, err);
	return put_with_care(self, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct one_clock *self = (struct one_clock *)sink;
	/* An input of nothing but metas has not begun, and its clock must not pass to the next. */
	if (!PROF_GROW(self->by_index, self->index_capacity, self->inputs.count + 1))
		return prof_fail_memory(err);
	self->by_index[self->inputs.count] = (struct input){ 0 };
	prof_inputs_end_input(&self->inputs);
	self->is_settled = false;
	return 0;
}

static void release(struct prof_sink *sink)
{
	struct one_clock *self = (struct one_clock *)sink;
	prof_inputs_free(&self->inputs);
	free(self->by_name);
	free(self->by_index);
}

/* Threads can go apart within an input that stays as it is. */
static struct prof_sink *fork_by_thread(struct prof_sink *sink)
{
	return ((struct one_clock *)sink)->is_settled ? sink->next->fork(sink->next) : NULL;
}

struct prof_sink *prof_one_clock_new(struct prof_sink *next)
{
	const struct prof_sink methods = { .allows =
						   PROF_ALLOW_ANY_FRAMES | PROF_ALLOW_THREADS_APART,
					   .put = put,
					   .end_input = end_input,
					   .release = release,
					   .fork = fork_by_thread };
	struct prof_sink *sink = prof_filter_new(sizeof(struct one_clock), &methods, next);
	if (!sink)
		return NULL;
	prof_filter_keep_verbatim(sink);
	return sink;
}
