#include "trace/clock.h"

#define fail_out_of_range(err) prof_fail(err, "a moved time does not fit in 64 bits")

void prof_attrs_add_clock(struct prof_buf *attrs, struct prof_clock clock)
{
	prof_attrs_add_text(attrs, PROF_TEXT("name"), clock.name->text);
	prof_attrs_add_num(attrs, PROF_TEXT("base"), clock.base);
}

int prof_put_clock(struct prof_sink *sink, const struct prof_name *input, struct prof_clock clock,
		   struct prof_error *err)
{
	struct prof_buf attrs = { 0 };
	prof_attrs_add_clock(&attrs, clock);
	const struct prof_frame *name = prof_frame_named(PROF_TEXT(PROF_CLOCK_META));
	const struct prof_record meta = { .kind = PROF_META,
					  .input = input,
					  .depth = 1,
					  .stack = &name,
					  .attrs = prof_buf_text(&attrs) };
	int result = prof_sink_put(sink, &meta, err);
	prof_buf_free(&attrs);
	return result;
}

static bool find_time(struct prof_text attrs, const char *key, struct prof_attr *attr,
		      struct prof_num *time)
{
	return prof_attrs_find(attrs, key, attr) && attr->is_json &&
	       prof_num_parse(attr->value, 0, time) < PROF_PARSE_RANGE;
}

bool prof_clock_of(const struct prof_record *rec, struct prof_clock *clock)
{
	struct prof_attr attr;
	struct prof_num base;
	if (!prof_meta_is(rec, PROF_CLOCK_META) || !find_time(rec->attrs, "base", &attr, &base))
		return false;
	struct prof_buf scratch = { 0 };
	struct prof_text name = prof_attrs_text(rec->attrs, "name", &scratch);
	*clock = name.len ? (struct prof_clock){ prof_name(name), base } : prof_unix_clock(base);
	prof_buf_free(&scratch);
	return true;
}

int prof_put_moved(struct prof_sink *sink, const struct prof_record *rec, struct prof_num by,
		   struct prof_error *err)
{
	struct prof_record moved = *rec;
	if (rec->has_time && !prof_num_add(&moved.time, by))
		return fail_out_of_range(err);
	struct prof_attr attr;
	struct prof_num stop;
	if (rec->kind != PROF_MARK || !prof_text_holds(rec->attrs, "stop:=") ||
	    !find_time(rec->attrs, "stop", &attr, &stop))
		return prof_sink_put(sink, &moved, err);
	if (!prof_num_add(&stop, by))
		return fail_out_of_range(err);
	struct prof_buf attrs = { 0 };
	prof_buf_put_text(&attrs, prof_text_between(rec->attrs.data, attr.value.data));
	prof_buf_put_num(&attrs, stop);
	prof_buf_put_text(&attrs, prof_text_between(attr.value.data + attr.value.len,
						    rec->attrs.data + rec->attrs.len));
	moved.attrs = prof_buf_text(&attrs);
	int result = prof_sink_put(sink, &moved, err);
	prof_buf_free(&attrs);
	return result;
}
