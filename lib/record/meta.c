#include "record/meta.h"

#include <stdarg.h>

#include "base/note.h"

bool prof_meta_is(const struct prof_record *rec, const char *name)
{
	return rec->kind == PROF_META && rec->depth &&
	       prof_text_is(rec->stack[0]->name->text, name);
}

int prof_put_meta(struct prof_sink *sink, const char *name, const struct prof_thread *thread,
		  struct prof_text attrs, struct prof_error *err)
{
	const struct prof_frame *frame = prof_frame_named(prof_text_of(name));
	struct prof_record rec = {
		.kind = PROF_META,
		.thread = thread,
		.depth = 1,
		.stack = &frame,
		.attrs = attrs,
	};
	return prof_sink_put(sink, &rec, err);
}

static int put_and_free(struct prof_sink *sink, const char *name, const struct prof_thread *thread,
			struct prof_buf *attrs, struct prof_error *err)
{
	int result = prof_put_meta(sink, name, thread, prof_buf_text(attrs), err);
	prof_buf_free(attrs);
	return result;
}

int prof_put_meta_text(struct prof_sink *sink, const char *name, const struct prof_thread *thread,
		       const char *key, struct prof_text text, struct prof_error *err)
{
	struct prof_buf attrs = { 0 };
	prof_attrs_add_text(&attrs, prof_text_of(key), text);
	return put_and_free(sink, name, thread, &attrs, err);
}

static void add_metric(struct prof_buf *attrs, const struct prof_metric *metric)
{
	prof_attrs_add_text(attrs, PROF_TEXT("name"), metric->name->text);
	prof_attrs_add_text(attrs, PROF_TEXT("unit"), metric->unit->text);
}

int prof_put_meta_metric(struct prof_sink *sink, const struct prof_metric *metric,
			 struct prof_error *err)
{
	struct prof_buf attrs = { 0 };
	add_metric(&attrs, metric);
	return put_and_free(sink, "metric", NULL, &attrs, err);
}

int prof_put_meta_period(struct prof_sink *sink, struct prof_value period, struct prof_error *err)
{
	struct prof_buf attrs = { 0 };
	prof_attrs_add_num(&attrs, PROF_TEXT("value"), period.amount);
	add_metric(&attrs, period.metric);
	return put_and_free(sink, "period", NULL, &attrs, err);
}

int prof_put_unread(struct prof_sink *sink, const char *kind, uint64_t count,
		    struct prof_error *err)
{
	if (!count)
		return 0;
	struct prof_buf attrs = { 0 };
	prof_attrs_add_text(&attrs, PROF_TEXT("kind"), prof_text_of(kind));
	prof_attrs_add_uint(&attrs, PROF_TEXT("count"), count);
	return put_and_free(sink, "unread", NULL, &attrs, err);
}

const struct prof_metric *prof_meta_metric(const struct prof_record *rec)
{
	struct prof_buf name = { 0 }, unit = { 0 };
	const struct prof_metric *metric = prof_metric(prof_attrs_text(rec->attrs, "name", &name),
						       prof_attrs_text(rec->attrs, "unit", &unit));
	prof_buf_free(&name);
	prof_buf_free(&unit);
	return metric;
}

static void warn(struct prof_text kind, uint64_t count, struct prof_text file, const char *text)
{
	(prof_text_is(kind, "truncated") ? prof_warn_cut : prof_warn)(
		count, "%.*s%s%s", (int)file.len, file.len ? file.data : "", file.len ? ": " : "",
		text);
}

int prof_put_warning_with(struct prof_sink *sink, const char *file, const char *kind,
			  uint64_t count, const char *text, const char *more,
			  struct prof_error *err)
{
	if (!count)
		return 0;
	warn(prof_text_of(kind), count, prof_text_of(file), text);
	struct prof_buf attrs = { 0 };
	prof_attrs_add_text(&attrs, PROF_TEXT("kind"), prof_text_of(kind));
	prof_attrs_add_uint(&attrs, PROF_TEXT("count"), count);
	prof_attrs_add_text(&attrs, PROF_TEXT("file"), prof_text_of(file));
	prof_attrs_add_text(&attrs, PROF_TEXT("text"), prof_text_of(text));
	prof_attrs_append(&attrs, prof_text_of(more));
	return put_and_free(sink, "warning", NULL, &attrs, err);
}

int prof_put_warning(struct prof_sink *sink, const char *file, const char *kind, uint64_t count,
		     struct prof_error *err, const char *format, ...)
{
	char text[1024];
	va_list args;
	va_start(args, format);
	vsnprintf(text, sizeof text, format, args);
	va_end(args);
	return prof_put_warning_with(sink, file, kind, count, text, "", err);
}

void prof_meta_repeat_warning(const struct prof_record *rec, unsigned wants)
{
	struct prof_attr kind;
	if (!prof_attrs_find(rec->attrs, "kind", &kind))
		kind.value = PROF_TEXT("");
	if (wants & PROF_WANT_UNRESOLVED && prof_text_is(kind.value, "unresolved"))
		return;
	struct prof_buf scratch = { 0 }, text = { 0 };
	uint64_t count;
	if (!prof_attrs_uint(rec->attrs, "count", &count))
		count = 1;
	prof_buf_put_text(&text, prof_attrs_text(rec->attrs, "text", &scratch));
	warn(kind.value, count, prof_attrs_text(rec->attrs, "file", &scratch),
	     prof_buf_string(&text));
	prof_buf_free(&scratch);
	prof_buf_free(&text);
}
