/* Makes records of intervals and puts them. One record serves them all, since clearing a new one
 * for each would cost more than the rest. */
#ifndef PROF_TRACE_OUTLET_H
#define PROF_TRACE_OUTLET_H
#include "record/sink.h"
#include "trace/interval.h"

struct prof_outlet {
	struct prof_sink *sink;
	struct prof_value reading;
	struct prof_record rec;
};

static inline int prof_outlet_send(struct prof_outlet *outlet, const struct prof_thread *thread,
				   const struct prof_interval *interval, struct prof_error *err)
{
	outlet->rec.has_time = !(interval->flags & PROF_INTERVAL_UNTIMED);
	outlet->rec.thread = thread;
	outlet->rec.depth = 1;
	outlet->rec.stack = &interval->frame;
	outlet->rec.values = &outlet->reading;
	outlet->rec.attrs.data = interval->attrs.data;
	return prof_sink_put(outlet->sink, &outlet->rec, err);
}

/* Puts the interval's record, which for a span is its enter. */
static inline int prof_outlet_put(struct prof_outlet *outlet, const struct prof_thread *thread,
				  const struct prof_interval *interval, struct prof_error *err)
{
	static const enum prof_kind kinds[] = {
		[PROF_INTERVAL_SPAN] = PROF_ENTER, [PROF_INTERVAL_BEGIN] = PROF_ENTER,
		[PROF_INTERVAL_END] = PROF_LEAVE,  [PROF_INTERVAL_POINT] = PROF_MARK,
		[PROF_INTERVAL_META] = PROF_META,
	};
	struct prof_record *rec = &outlet->rec;
	rec->kind = kinds[interval->kind];
	rec->time = interval->times.start;
	rec->has_duration = false;
	rec->attrs.len = interval->attrs.len;
	if (interval->kind == PROF_INTERVAL_SPAN)
		rec->attrs.len -= interval->end_attrs_len;
	rec->value_count = !!(interval->flags & PROF_INTERVAL_START_READING);
	if (rec->value_count)
		outlet->reading.amount = interval->readings.start;
	return prof_outlet_send(outlet, thread, interval, err);
}

static inline int prof_outlet_put_leave(struct prof_outlet *outlet,
					const struct prof_thread *thread,
					const struct prof_interval *span, struct prof_error *err)
{
	struct prof_record *rec = &outlet->rec;
	rec->kind = PROF_LEAVE;
	rec->time = rec->duration = span->times.end;
	rec->has_duration = prof_num_subtract(&rec->duration, span->times.start);
	rec->attrs.len = span->attrs.len;
	rec->value_count = !!(span->flags & PROF_INTERVAL_END_READING);
	if (rec->value_count)
		outlet->reading.amount = span->readings.end;
	return prof_outlet_send(outlet, thread, span, err);
}

/* For a sink behind an outlet: makes *copy, which was zeroed at first, the record with other attrs.
 * Copied whole, a record that was just made would be loaded as vectors, which stalls. */
static inline struct prof_record *
prof_outlet_copy(struct prof_record *copy, const struct prof_record *rec, struct prof_text attrs)
{
	copy->kind = rec->kind;
	copy->has_time = rec->has_time;
	copy->has_duration = rec->has_duration;
	copy->depth = 1;
	copy->value_count = rec->value_count;
	copy->stack = rec->stack;
	copy->values = rec->values;
	copy->time = (struct prof_num){ rec->time.whole, rec->time.billionths };
	copy->duration = (struct prof_num){ rec->duration.whole, rec->duration.billionths };
	copy->thread = rec->thread;
	copy->attrs = attrs;
	return copy;
}
#endif
