#include "filter/rename/from-attr.h"

#include "base/note.h"
#include "record/attr-path.h"

struct from_attr {
	struct prof_sink sink;
	struct from_attr *original; /* of a fork */
	const char *key;
	bool was_found;
	struct prof_attr_search search;
	struct prof_buf name;
	const struct prof_frame **stack;
	size_t capacity;
};

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct from_attr *self = (struct from_attr *)sink;
	struct prof_text key = prof_text_of(self->key);
	/* A leave's own attrs do not count, since it must keep the name of its enter. */
	if (rec->kind == PROF_META || rec->kind == PROF_ARC || rec->graph || !rec->depth ||
	    (prof_is_span(rec) && prof_text_starts(key, "end.")) ||
	    !prof_attr_search(&self->search, rec->attrs, key) || !self->search.value.len)
		return prof_sink_put(sink->next, rec, err);
	if (!PROF_GROW(self->stack, self->capacity, rec->depth))
		return prof_fail_memory(err);
	self->was_found = true;
	memcpy(self->stack, rec->stack, rec->depth * sizeof *rec->stack);
	struct prof_frame last = prof_frame_draft(rec->stack[rec->depth - 1]);
	self->name.len = 0;
	prof_buf_put_text(&self->name, last.name->text);
	prof_buf_putc(&self->name, ' ');
	prof_buf_put_text(&self->name, self->search.value);
	last.name = prof_name(prof_buf_text(&self->name));
	last.linkage_name = NULL;
	self->stack[rec->depth - 1] = prof_frame(&last);
	struct prof_record renamed = *rec;
	renamed.stack = self->stack;
	return prof_sink_put(sink->next, &renamed, err);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	(void)err;
	const struct from_attr *self = (struct from_attr *)sink;
	if (!self->was_found)
		prof_note("no name got a value of '%s'; prof-stat lists the keys", self->key);
	return 0;
}

static void release(struct prof_sink *sink)
{
	struct from_attr *self = (struct from_attr *)sink;
	prof_attr_search_free(&self->search);
	prof_buf_free(&self->name);
	free(self->stack);
}

static int join(struct prof_sink *sink, struct prof_error *err)
{
	(void)err;
	const struct from_attr *fork = (struct from_attr *)sink;
	fork->original->was_found |= fork->was_found;
	return 0;
}

static struct prof_sink *make_fork(struct prof_sink *sink)
{
	struct from_attr *self = (struct from_attr *)sink;
	struct prof_sink *fork = prof_from_attr_new(self->key, prof_sink_fork(sink->next));
	if (!fork)
		return NULL;
	fork->finish = join;
	((struct from_attr *)fork)->original = self;
	return fork;
}

struct prof_sink *prof_from_attr_new(const char *key, struct prof_sink *next)
{
	if (!key)
		return next;
	const struct prof_sink methods = { .wants = PROF_WANT_ATTRS | PROF_WANT_EVENT_ATTRS,
					   .put = put,
					   .finish = finish,
					   .release = release,
					   .fork = make_fork };
	struct from_attr *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->key = key;
	return &self->sink;
}
