#include "function/filter.h"

#include "record/queue.h"

struct by_function {
	struct prof_sink sink;
	struct prof_functions *functions, own;
	struct prof_queue_store store;
	struct prof_queue in_doubt;
	bool holds_all; /* since a span waits, and spans must keep their order */
	const struct prof_frame **stack;
	size_t capacity;
};

/* NULL while it is in doubt. */
static const struct prof_frame *in_its_function(struct by_function *self,
						const struct prof_frame *frame)
{
	if (prof_functions_is_plain(self->functions, frame))
		return frame;
	const struct prof_name *function = prof_functions_find(self->functions, frame);
	if (!function || function == frame->name)
		return function ? frame : NULL;
	if (!(self->sink.wants & PROF_WANT_SITES))
		return &function->bare;
	struct prof_frame renamed = prof_frame_draft(frame);
	renamed.name = function;
	return prof_frame(&renamed);
}

PROF_OUT_OF_LINE static int put_renamed(struct by_function *self, const struct prof_record *rec,
					struct prof_error *err)
{
	if (!PROF_GROW(self->stack, self->capacity, rec->depth))
		return prof_fail_memory(err);
	bool waits = self->holds_all;
	for (uint32_t i = 0; i < rec->depth; i++) {
		self->stack[i] = rec->kind <= PROF_LEAVE ? in_its_function(self, rec->stack[i])
							 : rec->stack[i];
		waits |= !self->stack[i];
	}
	if (waits) {
		self->holds_all |= prof_is_span(rec);
		return prof_queue_add(&self->store, &self->in_doubt, rec, err);
	}
	struct prof_record renamed = *rec;
	renamed.stack = self->stack;
	return prof_sink_put(self->sink.next, &renamed, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct by_function *self = (struct by_function *)sink;
	if (self->holds_all)
		return put_renamed(self, rec, err);
	for (uint32_t i = rec->kind <= PROF_LEAVE ? rec->depth : 0; i--;)
		if (!prof_functions_is_plain(self->functions, rec->stack[i]))
			return put_renamed(self, rec, err);
	return prof_sink_put(sink->next, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct by_function *self = (struct by_function *)sink;
	prof_functions_settle(self->functions);
	self->holds_all = false;
	if (prof_memory_check(err) < 0 ||
	    prof_queue_drain(&self->store, &self->in_doubt, sink, err) < 0)
		return -1;
	prof_queue_store_free(&self->store);
	prof_functions_begin_input(self->functions);
	return 0;
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	if (end_input(sink, err) < 0)
		return -1;
	prof_functions_label(((struct by_function *)sink)->functions);
	return 0;
}

static void release(struct prof_sink *sink)
{
	struct by_function *self = (struct by_function *)sink;
	prof_functions_free(&self->own);
	prof_queue_free(&self->in_doubt);
	prof_queue_store_free(&self->store);
	free(self->stack);
}

/* A decoder branches only where no two of its functions share a name. */
static struct prof_sink *make_branch(struct prof_sink *sink)
{
	const struct by_function *self = (struct by_function *)sink;
	bool is_plain = !self->holds_all && !self->functions->shared.count &&
			!self->functions->in_doubt.count;
	return is_plain && sink->next->branch ? sink->next->branch(sink->next) : NULL;
}

struct prof_sink *prof_by_function(struct prof_functions *shared, struct prof_sink *next)
{
	static const struct prof_sink methods = { .wants = PROF_WANT_HOMES,
						  .put = put,
						  .end_input = end_input,
						  .finish = finish,
						  .release = release,
						  .branch = make_branch };
	struct by_function *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->sink.takes = next->takes & ~PROF_TAKES_SPELLED_STACKS;
	self->functions = shared ? shared : &self->own;
	return &self->sink;
}
