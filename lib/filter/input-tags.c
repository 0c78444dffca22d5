#include "filter/input-tags.h"

#include "record/meta.h"
#include "record/replay.h"

struct tags {
	struct prof_sink sink;
	struct prof_inputs *inputs;
	bool spares_first;
	const struct prof_name *fixed; /* a fork's tag */
	struct prof_buf attrs;
};

static const struct prof_name *tag_of(const struct tags *self, const struct prof_known_input *input,
				      const struct prof_record *rec)
{
	if (!input || (self->spares_first && !input->index && !rec->input))
		return NULL;
	return input->name;
}

static int put_tagged(struct prof_sink *sink, const struct prof_record *rec,
		      const struct prof_name *tag, struct prof_error *err)
{
	if (rec->input == tag)
		return prof_sink_put(sink->next, rec, err);
	struct prof_record tagged = *rec;
	tagged.input = tag;
	return prof_sink_put(sink->next, &tagged, err);
}

/* The meta goes on with the name that the input got. One that renames it carries the name before.
 */
static int put_input_meta(struct tags *self, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_attr attr;
	bool is_part = prof_attrs_find(rec->attrs, "part", &attr);
	const struct prof_name *before = NULL;
	bool tells_more = is_part || prof_attrs_find(rec->attrs, "rank", &attr);
	if (tells_more)
		before = tag_of(
			self,
			prof_inputs_see(self->inputs, &(struct prof_record){ .kind = PROF_META,
									     .input = rec->input }),
			rec);
	const struct prof_known_input *input = prof_inputs_see(self->inputs, rec);
	struct prof_record named = *rec;
	if (!is_part) {
		self->attrs.len = 0;
		prof_attrs_add_text(&self->attrs, PROF_TEXT("name"), input->name->text);
		while (prof_attrs_next(&named.attrs, &attr))
			if (!prof_text_is(attr.key, "name"))
				prof_attrs_append(&self->attrs, attr.whole);
		named.attrs = prof_buf_text(&self->attrs);
	}
	return put_tagged(&self->sink, &named, tells_more ? before : tag_of(self, input, rec), err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct tags *self = (struct tags *)sink;
	if (rec->kind == PROF_META && prof_meta_is(rec, "input"))
		return put_input_meta(self, rec, err);
	return put_tagged(sink, rec, tag_of(self, prof_inputs_see(self->inputs, rec), rec), err);
}

static int put_in_fork(struct prof_sink *sink, const struct prof_record *rec,
		       struct prof_error *err)
{
	return put_tagged(sink, rec, ((struct tags *)sink)->fixed, err);
}

/* Only within an input: the blocks of a stream may hold any. */
static struct prof_sink *make_fork(struct prof_sink *sink)
{
	struct tags *self = (struct tags *)sink;
	if (!self->inputs->current)
		return prof_replay_new(sink);
	const struct prof_record sample = { .kind = PROF_SAMPLE };
	const struct prof_name *tag = tag_of(self, prof_inputs_see(self->inputs, &sample), &sample);
	struct tags *fork = prof_filter_new(
		sizeof *fork,
		&(struct prof_sink){ .allows = PROF_ALLOW_ANY_FRAMES, .put = put_in_fork },
		prof_sink_fork(sink->next));
	if (!fork)
		return NULL;
	prof_filter_keep_verbatim(&fork->sink);
	fork->fixed = tag;
	return &fork->sink;
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	(void)err;
	prof_inputs_end_input(((struct tags *)sink)->inputs);
	return 0;
}

static void release(struct prof_sink *sink)
{
	prof_buf_free(&((struct tags *)sink)->attrs);
}

static const struct prof_sink methods = {
	.put = put, .end_input = end_input, .release = release, .fork = make_fork
};

struct prof_sink *prof_input_tags_before(struct prof_inputs *inputs, struct prof_sink *next)
{
	struct tags *self = prof_sink_new(sizeof *self, &methods);
	if (!self)
		return NULL;
	self->sink.next = next;
	self->sink.wants = next->wants;
	self->sink.allows = next->allows & PROF_ALLOW_ANY_FRAMES;
	self->inputs = inputs;
	return &self->sink;
}

void prof_input_tags_free(struct prof_sink *tags)
{
	if (tags)
		tags->next = NULL;
	prof_sink_destroy(tags);
}

struct prof_sink *prof_later_input_tags_new(struct prof_inputs *inputs, struct prof_sink *next)
{
	struct tags *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	prof_filter_keep_verbatim(&self->sink);
	self->sink.wants |= PROF_WANT_INPUTS;
	self->inputs = inputs;
	self->spares_first = true;
	return &self->sink;
}
