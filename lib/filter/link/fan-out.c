#include "filter/link/fan-out.h"

#include "base/pipeline.h"
#include "filter/link/speller.h"
#include "record/replay.h"

/* About the bytes of text that a turn becomes, so that it stays in the cache. */
#define TURN_SIZE ((size_t)256 << 10)
#define LINE_SIZE 64
#define FRAME_SIZE 48

/* It has no `next`: the ends of inputs go the way of the records. */
struct fan_out {
	struct prof_sink sink;
	struct prof_sink *out, *target;
	size_t size; /* of the turn that is being taken */

	int (*make)(void *context, struct prof_error *err);
	void *context;
	int more; /* what that last returned */
	struct turn {
		struct prof_sink *replay, *fork; /* the first, if there is one, feeds the second */
	} turns[PROF_MAX_SLOTS];
};

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct fan_out *self = (struct fan_out *)sink;
	self->size += LINE_SIZE + (size_t)rec->depth * FRAME_SIZE + rec->attrs.len;
	return prof_sink_put(self->target, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	return prof_sink_end_input(((struct fan_out *)sink)->target, err);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	return prof_sink_finish(((struct fan_out *)sink)->out, err);
}

static void release(struct prof_sink *sink)
{
	struct fan_out *self = (struct fan_out *)sink;
	for (size_t i = 0; i < PROF_MAX_SLOTS; i++) {
		prof_sink_destroy(self->turns[i].replay);
		prof_sink_destroy(self->turns[i].fork);
	}
	prof_sink_destroy(self->out);
}

struct prof_sink *prof_fan_out_new(struct prof_sink *next)
{
	const struct prof_sink methods = {
		.put = put, .end_input = end_input, .finish = finish, .release = release
	};
	struct fan_out *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->out = self->target = next;
	self->sink.next = NULL;
	return &self->sink;
}

static struct prof_sink *fork_of(struct prof_sink *out)
{
	bool writes_text = out->fork && !out->next && out->allows & PROF_ALLOW_SPELLED_STACKS;
	return writes_text ? prof_speller_new(prof_sink_fork(out)) : prof_sink_fork(out);
}

static int take_turn(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct fan_out *self = context;
	if (!self->more)
		return 0;
	const struct turn *turn = &self->turns[task->slot];
	self->target = turn->replay ? turn->replay : turn->fork;
	for (self->size = 0; self->size < TURN_SIZE && self->more > 0;)
		self->more = self->make(self->context, err);
	return self->more < 0 ? -1 : 1;
}

static int write_turn(void *context, const struct prof_task *task, struct prof_error *err)
{
	return prof_sink_finish(((struct fan_out *)context)->turns[task->slot].replay, err);
}

static int commit_turn(void *context, const struct prof_task *task, struct prof_error *err)
{
	return prof_sink_finish(((struct fan_out *)context)->turns[task->slot].fork, err);
}

int prof_fan_out_run(struct prof_sink *fan_out, int (*make)(void *context, struct prof_error *err),
		     void *context, struct prof_error *err)
{
	struct fan_out *self = (struct fan_out *)fan_out;
	unsigned slots = prof_pipeline_slots();
	for (struct turn *turn = self->turns; turn < self->turns + slots; turn++)
		if (!(turn->fork = fork_of(self->out)) ||
		    (self->out->fork && !(turn->replay = prof_replay_new(turn->fork))))
			return prof_fail_memory(err);
	self->make = make;
	self->context = context;
	self->more = 1;
	const struct prof_pipeline pipeline = { self, take_turn, write_turn, commit_turn };
	int result = prof_pipeline_run(&pipeline, err);
	self->target = self->out;
	return result;
}
