#include "filter/carry.h"

#include "filter/spelled.h"
#include "trace/absences.h"

/* An absence's note is the time up to which it has been carried. */
struct carry {
	struct prof_sink sink;
	struct prof_windows windows; /* zeroed if there are none */
	struct prof_absences absences;
	struct prof_stack_reader reader;
	struct prof_buf attrs;
};

/* A stack can stand only in a sample, so one of no cost repeats it. */
static int put_event(struct carry *self, const struct prof_absence *absence,
		     enum prof_sched_kind kind, struct prof_num time, struct prof_error *err)
{
	const struct prof_frame *name = prof_sched_frame(kind);
	const struct prof_value nothing = { absence->metric, prof_num_of(0) };
	bool is_sample = prof_sched_leaves(kind) && absence->metric;
	self->attrs.len = 0;
	prof_attrs_add_sched(&self->attrs,
			     &(struct prof_sched){ kind, .state = prof_buf_text(&absence->state) });
	const struct prof_record rec = {
		.kind = is_sample ? PROF_SAMPLE : PROF_MARK,
		.has_time = true,
		.time = time,
		.thread = absence->thread,
		.input = absence->input,
		.depth = is_sample ? absence->depth : 1,
		.stack = is_sample ? absence->stack : &name,
		.value_count = is_sample,
		.values = &nothing,
		.attrs = prof_buf_text(&self->attrs),
	};
	return prof_sink_put(self->sink.next, &rec, err);
}

static int leave_again(struct carry *self, const struct prof_absence *absence, struct prof_num time,
		       struct prof_error *err)
{
	if (put_event(self, absence, absence->why, time, err) < 0)
		return -1;
	return absence->is_woken ? put_event(self, absence, PROF_SCHED_WOKEN, time, err) : 0;
}

/* `is_marked` if an unknown event at `end` is to follow. */
static int carry_up_to(struct carry *self, struct prof_absence *absence, struct prof_num end,
		       bool is_marked, struct prof_error *err)
{
	struct prof_window window;
	while (self->windows.find && prof_num_less(absence->note, end)) {
		int found = self->windows.find(self->windows.context, absence->note, &window, err);
		if (found < 0)
			return -1;
		if (!found || !prof_num_less(window.start, end))
			break;
		if (prof_num_less(absence->left, window.start) &&
		    !prof_num_less(window.start, absence->note) &&
		    leave_again(self, absence, window.start, err) < 0)
			return -1;
		int order = prof_num_compare(window.end, end);
		if ((order < 0 || (order == 0 && !is_marked)) &&
		    put_event(self, absence, PROF_SCHED_UNKNOWN, window.end, err) < 0)
			return -1;
		absence->note = order < 0 ? window.end : end;
	}
	if (prof_num_less(absence->note, end))
		absence->note = end;
	return 0;
}

static int end_stretch(void *context, struct prof_absence *absence, struct prof_num end,
		       const struct prof_sched *event, struct prof_error *err)
{
	if (carry_up_to(context, absence, end, !event || event->kind == PROF_SCHED_UNKNOWN, err) <
	    0)
		return -1;
	return event ? 0 : put_event(context, absence, PROF_SCHED_UNKNOWN, end, err);
}

static int take_event(struct carry *self, const struct prof_record *rec,
		      const struct prof_sched *event, struct prof_error *err)
{
	struct prof_record placed = *rec;
	if (rec->kind == PROF_MARK || !self->windows.find)
		placed.depth = 0;
	else if (rec->spelled_stack.len && prof_spelled_read(&self->reader, &placed, err) < 0)
		return -1;
	return prof_absences_put(&self->absences, &placed, event, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct carry *self = (struct carry *)sink;
	struct prof_sched event;
	if (prof_absences_pass_time(&self->absences, rec, err) < 0)
		return -1;
	if (!prof_is_span(rec) && prof_sched_of(rec, &event) &&
	    take_event(self, rec, &event, err) < 0)
		return -1;
	if (self->absences.count && self->windows.find && rec->has_time && rec->kind != PROF_META) {
		/* Its spans are its stack, so it must leave again before a record moves them on. */
		struct prof_absence *absence = prof_absences_find(&self->absences, rec);
		if (absence && !absence->metric &&
		    carry_up_to(self, absence, rec->time, false, err) < 0)
			return -1;
	}
	return prof_sink_put(sink->next, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct carry *self = (struct carry *)sink;
	/* A span that is never left ends at its thread's last time, which must not move. */
	if (self->windows.find && sink->next->end_input(sink->next, err) < 0)
		return -1;
	return prof_absences_end_input(&self->absences, err);
}

static void release(struct prof_sink *sink)
{
	struct carry *self = (struct carry *)sink;
	prof_absences_free(&self->absences);
	prof_stack_reader_free(&self->reader);
	prof_buf_free(&self->attrs);
}

static struct prof_sink *carry_new(struct prof_windows windows, struct prof_sink *next)
{
	const struct prof_sink methods = { .allows = PROF_ALLOW_SPELLED_STACKS,
					   .put = put,
					   .end_input = end_input,
					   .release = release };
	struct carry *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	prof_filter_keep_verbatim(&self->sink);
	self->windows = windows;
	self->absences = (struct prof_absences){ .context = self, .visit = end_stretch };
	return &self->sink;
}

struct prof_sink *prof_carrying_clip_new(struct prof_windows windows, struct prof_sink *next)
{
	return carry_new(windows, prof_clip_new(windows, next));
}

struct prof_sink *prof_carry_to_end_new(struct prof_sink *next)
{
	return carry_new((struct prof_windows){ 0 }, next);
}
