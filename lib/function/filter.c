#include "function/filter.h"

#include "record/queue.h"

struct by_function {
	struct prof_sink sink;
	struct prof_functions *functions, own;
	struct prof_store store;
	struct prof_queue in_doubt;
	bool holds_all; /* since a record waits that must keep its place */
	bool writes_labels, has_labels;
	const struct prof_frame **stack;
	size_t capacity;

	/* What each frame of this input becomes, by its id, and the ids that are set. */
	const struct prof_frame **known;
	uint32_t *known_ids;
	size_t known_capacity, id_count, id_capacity;
};

/* Not every writer of call graphs parts a function's own file from that of its inlined code. */
static const struct prof_name *function_of(struct by_function *self, const struct prof_record *rec,
					   const struct prof_frame *frame)
{
	struct prof_site_home site = prof_site_home_of(frame);
	if ((rec->graph || rec->kind == PROF_ARC) && !frame->home && !frame->start_line &&
	    !(frame->flags & PROF_FRAME_DECLARED)) {
		site.file = NULL;
		site.module = frame->flags & PROF_FRAME_INLINED ? NULL : site.module;
	}
	return prof_functions_find(self->functions, frame->name, &site);
}

/* NULL while it is in doubt. */
static const struct prof_frame *in_its_function(struct by_function *self,
						const struct prof_record *rec,
						const struct prof_frame *frame)
{
	const struct prof_name *function = function_of(self, rec, frame);
	if (!function)
		return NULL;
	if (self->has_labels && function->label)
		function = function->label;
	bool wants_sites = self->sink.wants & PROF_WANT_SITES;
	const struct prof_frame *found = wants_sites ? frame : &function->bare;
	if (wants_sites && frame->name != function) {
		struct prof_frame renamed = prof_frame_draft(frame);
		renamed.name = function;
		found = prof_frame(&renamed);
	}
	if (frame->id && PROF_GROW(self->known, self->known_capacity, (size_t)frame->id + 1) &&
	    PROF_GROW(self->known_ids, self->id_capacity, self->id_count + 1)) {
		self->known[frame->id] = found;
		self->known_ids[self->id_count++] = frame->id;
	}
	return found;
}

static inline const struct prof_frame *known_as(const struct by_function *self,
						const struct prof_frame *frame)
{
	return frame->id < self->known_capacity ? self->known[frame->id] : NULL;
}

/* Compares addresses, so that the frame it becomes need not be fetched. */
static inline bool keeps_name(const struct by_function *self, const struct prof_frame *frame)
{
	const struct prof_frame *known = known_as(self, frame);
	return known == frame || known == &frame->name->bare;
}

/* Fills self->stack from level `i` on. Returns the first level whose frame is new, or `depth`. */
static inline uint32_t copy_known(const struct by_function *self,
				  const struct prof_frame *const *from, size_t i, size_t depth)
{
	const struct prof_frame **to = self->stack, *const *known = self->known;
	size_t capacity = self->known_capacity;
	while (i < depth && from[i]->id < capacity && (to[i] = known[from[i]->id]))
		i++;
	return (uint32_t)i;
}

PROF_OUT_OF_LINE static int put_renamed(struct by_function *self, const struct prof_record *rec,
					struct prof_error *err)
{
	if (!PROF_GROW(self->stack, self->capacity, rec->depth))
		return prof_fail_memory(err);
	bool waits = self->holds_all;
	uint32_t depth = rec->kind <= PROF_LEAVE ? rec->depth : 0;
	for (uint32_t i = 0; (i = copy_known(self, rec->stack, i, depth)) < depth; i++)
		waits |= !(self->stack[i] = in_its_function(self, rec, rec->stack[i]));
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
	/* Spans are too many to copy where their names will do. */
	bool is_ready =
		rec->kind > PROF_LEAVE || (rec->depth == 1 && keeps_name(self, *rec->stack));
	return is_ready && !self->holds_all ? prof_sink_put(sink->next, rec, err)
					    : put_renamed(self, rec, err);
}

/* A label is known only at the end, but none is needed until a frame has a site. */
static int put_to_label(struct prof_sink *sink, const struct prof_record *rec,
			struct prof_error *err)
{
	struct by_function *self = (struct by_function *)sink;
	for (uint32_t i = 0; !self->holds_all && rec->kind <= PROF_LEAVE && i < rec->depth; i++)
		self->holds_all = prof_frame_has_site(rec->stack[i]);
	return self->holds_all ? put_renamed(self, rec, err) : prof_sink_put(sink->next, rec, err);
}

static void forget_frames(struct by_function *self)
{
	while (self->id_count)
		self->known[self->known_ids[--self->id_count]] = NULL;
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct by_function *self = (struct by_function *)sink;
	prof_functions_settle(self->functions);
	if (self->writes_labels && self->holds_all) {
		prof_functions_label(self->functions);
		forget_frames(self);
		self->has_labels = true;
		sink->put = put;
	}
	self->holds_all = false;
	if (prof_memory_check(err) < 0 ||
	    prof_queue_drain(&self->store, &self->in_doubt, sink, err) < 0)
		return -1;
	prof_store_free(&self->store);
	prof_functions_begin_input(self->functions);
	forget_frames(self);
	self->has_labels = false;
	sink->put = self->writes_labels ? put_to_label : put;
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
	prof_store_free(&self->store);
	free(self->stack);
	free(self->known);
	free(self->known_ids);
}

/* A decoder parts threads only where no two of its functions share a name. */
static struct prof_sink *fork_by_thread(struct prof_sink *sink)
{
	const struct by_function *self = (struct by_function *)sink;
	bool is_plain = !self->holds_all && !self->functions->shared.count &&
			!self->functions->in_doubt.count;
	return is_plain ? sink->next->fork(sink->next) : NULL;
}

struct prof_sink *prof_by_function(struct prof_functions *shared, struct prof_sink *next)
{
	static const struct prof_sink methods = { .allows = PROF_ALLOW_LENT_FRAMES |
							    PROF_ALLOW_ONLY_LEAVES |
							    PROF_ALLOW_THREADS_APART |
							    PROF_ALLOW_BARE_OTHERS,
						  .wants = PROF_WANT_HOMES,
						  .put = put,
						  .end_input = end_input,
						  .finish = finish,
						  .release = release,
						  .fork = fork_by_thread };
	struct by_function *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->functions = shared ? shared : &self->own;
	if (!(self->sink.wants & PROF_WANT_SITES))
		self->sink.allows |= PROF_ALLOW_LENT_FRAMES; /* only their functions go on */
	return &self->sink;
}

struct prof_sink *prof_by_label(struct prof_sink *next)
{
	struct prof_sink *sink = prof_by_function(NULL, next);
	if (sink) {
		((struct by_function *)sink)->writes_labels = true;
		prof_filter_keep_verbatim(sink);
		sink->allows &= sink->next->allows;
		sink->put = put_to_label;
	}
	return sink;
}
