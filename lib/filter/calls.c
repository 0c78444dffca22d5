#include "filter/calls.h"

#include "analysis/cost.h"
#include "record/attrs.h"

#define TOTAL "total:="
#define DEPTH ";depth:="

struct calls {
	struct prof_sink sink;
	struct prof_buf attrs, key;
};

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct calls *self = (struct calls *)sink;
	if (!rec->call)
		return prof_sink_put(sink->next, rec, err);
	self->attrs.len = 0;
	char *to =
		prof_buf_reserve(&self->attrs, sizeof TOTAL DEPTH + (size_t)2 * PROF_NUMBER_ROOM);
	if (!to)
		return prof_fail_memory(err);
	to = prof_format_num(stpcpy(to, TOTAL), rec->call->totals[0]);
	to = prof_format_uint(stpcpy(to, DEPTH), rec->depth);
	self->attrs.len = (size_t)(to - self->attrs.data);
	for (uint32_t i = 1; i < rec->value_count; i++) {
		self->key.len = 0;
		prof_buf_puts(&self->key, "total.");
		prof_buf_put_text(&self->key, rec->values[i].metric->name->text);
		prof_attrs_add_num(&self->attrs, prof_buf_text(&self->key), rec->call->totals[i]);
	}
	prof_attrs_append(&self->attrs, rec->attrs);

	struct prof_record sample = *rec;
	sample.attrs = prof_buf_text(&self->attrs);
	sample.call = NULL;
	return prof_sink_put(sink->next, &sample, err);
}

static void release(struct prof_sink *sink)
{
	struct calls *self = (struct calls *)sink;
	prof_buf_free(&self->attrs);
	prof_buf_free(&self->key);
}

struct prof_sink *prof_call_attrs_new(struct prof_sink *next)
{
	const struct prof_sink methods = { .put = put, .release = release };
	return prof_filter_new(sizeof(struct calls), &methods, next);
}

struct prof_sink *prof_calls_new(struct prof_sink *next)
{
	return prof_cost_of_all(prof_call_attrs_new(next));
}
