#include "trace/clock.h"

#define fail_out_of_range(err) prof_fail(err, "a moved time does not fit in 64 bits")

void prof_attrs_add_clock(struct prof_buf *attrs, struct prof_clock clock)
{
	prof_attrs_add_text(attrs, PROF_TEXT("name"), clock.name->text);
	prof_attrs_add_num(attrs, PROF_TEXT("base"), clock.base);
}

int prof_put_clock(struct prof_sink *sink, struct prof_clock clock, struct prof_error *err)
{
	struct prof_buf attrs = { 0 };
	prof_attrs_add_clock(&attrs, clock);
	int result = prof_put_meta(sink, PROF_CLOCK_META, NULL, prof_buf_text(&attrs), err);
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

struct one_clock {
	struct prof_sink sink;
	struct first_base {
		bool is_known;
		struct prof_num time;
	} * by_name;
	size_t name_capacity;

	/* Of the current input. */
	bool has_clock, has_times;
	struct prof_num offset;
};

/* Sets the offset, and gives the clock the base that its times then count from. */
static int adopt(struct one_clock *self, struct prof_clock *clock, struct prof_error *err)
{
	if (!PROF_GROW(self->by_name, self->name_capacity, (size_t)clock->name->id + 1))
		return prof_fail_memory(err);
	struct first_base *first = &self->by_name[clock->name->id];
	if (!first->is_known)
		*first = (struct first_base){ true, clock->base };
	struct prof_num offset = clock->base;
	if (!prof_num_subtract(&offset, first->time))
		return fail_out_of_range(err);
	if (self->has_times && !self->has_clock && !prof_num_is_zero(offset))
		return prof_fail(err, "the base time comes after the times that it moves; leave "
				      "out --file-order, or put the clock meta first");
	self->has_clock = true;
	self->offset = offset;
	clock->base = first->time;
	return 0;
}

/* Times since the epoch tell their clock themselves. */
static int see_first_time(struct one_clock *self, struct prof_num time, struct prof_error *err)
{
	struct prof_clock clock = prof_unix_clock(prof_num_of(0));
	if (!self->has_clock && prof_is_unix_time(time) &&
	    (adopt(self, &clock, err) < 0 ||
	     (!prof_num_is_zero(clock.base) && prof_put_clock(self->sink.next, clock, err) < 0)))
		return -1;
	self->has_times = true;
	return 0;
}

PROF_OUT_OF_LINE static int put_with_care(struct one_clock *self, const struct prof_record *rec,
					  struct prof_error *err)
{
	struct prof_clock clock;
	if (rec->kind == PROF_META && prof_clock_of(rec, &clock))
		return adopt(self, &clock, err) < 0 ? -1
						    : prof_put_clock(self->sink.next, clock, err);
	if (rec->has_time && !self->has_times && see_first_time(self, rec->time, err) < 0)
		return -1;
	return prof_num_is_zero(self->offset)
		       ? prof_sink_put(self->sink.next, rec, err)
		       : prof_put_moved(self->sink.next, rec, self->offset, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct one_clock *self = (struct one_clock *)sink;
	if (rec->kind == PROF_META || (rec->has_time && !self->has_times) ||
	    !prof_num_is_zero(self->offset))
		return put_with_care(self, rec, err);
	return prof_sink_put(sink->next, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	(void)err;
	struct one_clock *self = (struct one_clock *)sink;
	self->has_clock = self->has_times = false;
	self->offset = prof_num_of(0);
	return 0;
}

static void release(struct prof_sink *sink)
{
	free(((struct one_clock *)sink)->by_name);
}

struct prof_sink *prof_one_clock_new(struct prof_sink *next)
{
	const struct prof_sink methods = { .allows = PROF_ALLOW_ANY_FRAMES,
					   .put = put,
					   .end_input = end_input,
					   .release = release };
	struct prof_sink *sink = prof_filter_new(sizeof(struct one_clock), &methods, next);
	if (!sink)
		return NULL;
	prof_filter_keep_verbatim(sink);
	return sink;
}
