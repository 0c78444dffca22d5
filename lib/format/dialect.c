#include "format/dialect.h"

bool prof_is_verbatim(const struct prof_record *rec)
{
	for (const struct prof_dialect *const *row = prof_dialects; *row; row++)
		if ((*row)->is_verbatim && (*row)->is_verbatim(rec))
			return true;
	return false;
}

bool prof_meta_describes_thread(const struct prof_record *meta)
{
	for (const struct prof_dialect *const *row = prof_dialects; *row; row++)
		if ((*row)->describes_process && (*row)->describes_process(meta))
			return false;
	return meta->thread && meta->thread->tid->text.len && !prof_meta_is(meta, "process");
}

bool prof_meta_describes_file(const struct prof_record *meta, struct prof_text key)
{
	for (const struct prof_dialect *const *row = prof_dialects; *row; row++)
		if ((*row)->describes_file && (*row)->describes_file(meta, key))
			return true;
	return false;
}

bool prof_forget_times(struct prof_record *rec, struct prof_buf *attrs)
{
	for (const struct prof_dialect *const *row = prof_dialects; *row; row++)
		if ((*row)->forget_times && !(*row)->forget_times(rec, attrs))
			return false;
	return true;
}

int prof_put_upgraded(struct prof_sink *sink, const struct prof_record *meta,
		      struct prof_error *err)
{
	struct prof_buf attrs = { 0 };
	const char *name = NULL;
	for (const struct prof_dialect *const *row = prof_dialects; *row && !name; row++)
		name = (*row)->upgrade ? (*row)->upgrade(meta, &attrs) : NULL;
	struct prof_record upgraded = *meta;
	const struct prof_frame *frame = name ? prof_frame_named(prof_text_of(name)) : NULL;
	if (name) {
		upgraded.depth = 1;
		upgraded.stack = &frame;
		upgraded.attrs = prof_buf_text(&attrs);
	}
	int result = prof_sink_put(sink, &upgraded, err);
	prof_buf_free(&attrs);
	return result;
}

struct prof_hints prof_hints_of(const struct prof_record *rec)
{
	struct prof_hints hints = { 0 };
	for (const struct prof_dialect *const *row = prof_dialects; *row && !hints.bits; row++)
		if ((*row)->hints)
			hints = (*row)->hints(rec);
	return hints;
}

struct prof_mark_sense prof_sense_of(const struct prof_record *mark)
{
	struct prof_mark_sense sense = { 0 };
	if (!mark->attrs.len || !mark->depth)
		return sense;
	for (const struct prof_dialect *const *row = prof_dialects; *row && !sense.kind; row++)
		if ((*row)->sense)
			sense = (*row)->sense(mark);
	return sense;
}
