#include "filter/offcpu.h"

#include <inttypes.h>

#include "analysis/spans.h"
#include "base/note.h"
#include "record/meta.h"
#include "trace/absences.h"

#define REMEDY                                                                                \
	"record with perf record -e context-switches -c 1 --switch-events --call-graph dwarf" \
	", and give any perf script --show-switch-events"
#define NO_RETURN \
	"a thread left the processor and is not seen to get one back; that time is left out"

struct offcpu {
	struct prof_sink sink;
	struct prof_spans spans;
	struct prof_absences absences;
	const struct prof_metric *metric;
	struct prof_buf attrs;

	bool has_switches, has_time;
	bool has_samples, has_marks; /* that tell of a thread's leaving */
	bool input_has_records, input_has_switches, has_input_without;
	uint64_t unsampled; /* absences with no stack */
	prof_wide ended_billionths;
};

static void spell_attrs(struct prof_buf *attrs, const struct prof_absence *absence,
			const struct prof_sched *end)
{
	attrs->len = 0;
	prof_buf_puts(attrs, absence->is_woken			    ? "state=runnable"
			     : absence->why == PROF_SCHED_BLOCKED   ? "state=blocked"
			     : absence->why == PROF_SCHED_PREEMPTED ? "state=preempted"
								    : "state=unknown");
	if (absence->state.len && !absence->is_woken) {
		prof_buf_puts(attrs, ";sleep=");
		prof_buf_put_text(attrs, prof_buf_text(&absence->state));
	}
	if (end && end->by.len) {
		prof_buf_puts(attrs, ";for=");
		prof_buf_put_text(attrs, end->by);
	}
	if (!end || end->kind == PROF_SCHED_UNKNOWN)
		prof_buf_puts(attrs, ";unended:=true");
}

static int put_stretch(void *context, struct prof_absence *absence, struct prof_num end,
		       const struct prof_sched *event, struct prof_error *err)
{
	struct offcpu *self = context;
	struct prof_value value = { self->metric, end };
	if (!prof_num_subtract(&value.amount, absence->since))
		return prof_fail_overflow(err);
	self->has_time |=
		(event && event->kind != PROF_SCHED_UNKNOWN) || !prof_num_is_zero(value.amount);
	if (prof_num_is_zero(value.amount))
		return 0;
	self->ended_billionths += event ? prof_num_to_wide(value.amount) : 0;
	self->unsampled += !absence->is_woken && !absence->depth && !absence->metric;
	self->has_samples |= absence->metric != NULL;
	spell_attrs(&self->attrs, absence, event);
	const struct prof_record sample = {
		.kind = PROF_SAMPLE,
		.has_time = true,
		.time = absence->since,
		.thread = absence->thread,
		.input = absence->input,
		.depth = absence->depth,
		.stack = absence->stack,
		.value_count = 1,
		.values = &value,
		.attrs = prof_buf_text(&self->attrs),
	};
	return prof_sink_put(self->sink.next, &sample, err);
}

static int put_event(struct offcpu *self, const struct prof_record *rec,
		     const struct prof_sched *event, struct prof_error *err)
{
	self->input_has_switches |= event->kind != PROF_SCHED_WOKEN;
	if (rec->kind != PROF_MARK || !prof_sched_leaves(event->kind))
		return prof_absences_put(&self->absences, rec, event, err);
	self->has_marks = true;
	struct prof_record placed = *rec;
	placed.depth = 0;
	if (self->spans.track_count) {
		const struct prof_track *track = prof_spans_track(&self->spans, rec->thread);
		if (!track)
			return prof_fail_memory(err);
		placed.stack = track->stack;
		placed.depth = track->input == rec->input ? track->depth : 0;
	}
	return prof_absences_put(&self->absences, &placed, event, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct offcpu *self = (struct offcpu *)sink;
	if (rec->kind == PROF_META)
		return prof_meta_is(rec, "metric") || prof_meta_is(rec, "period")
			       ? 0
			       : prof_sink_put(sink->next, rec, err);
	self->input_has_records = true;
	if (prof_absences_pass_time(&self->absences, rec, err) < 0 ||
	    prof_spans_put(&self->spans, rec, err) < 0)
		return -1;
	struct prof_sched event;
	return prof_sched_of(rec, &event) ? put_event(self, rec, &event, err) : 0;
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct offcpu *self = (struct offcpu *)sink;
	self->has_switches |= self->input_has_switches;
	self->has_input_without |= self->input_has_records && !self->input_has_switches;
	self->input_has_records = self->input_has_switches = false;
	return prof_absences_end_input(&self->absences, err) < 0
		       ? -1
		       : prof_spans_end_input(&self->spans, err);
}

/* The samples of some threads' sched_switch show a return only where one of them follows another.
 * With marks, a missing return is only a loss in an otherwise sound recording. */
static bool shows_returns(const struct offcpu *self)
{
	return self->has_time && self->absences.lost_billionths <=
					 self->ended_billionths / (self->has_marks ? 1 : 10);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	struct offcpu *self = (struct offcpu *)sink;
	if (end_input(sink, err) < 0)
		return -1;
	if (!self->has_switches)
		return prof_fail(err, "the input has no context switches; " REMEDY
				      "; in ftrace or Perfetto, enable sched/sched_switch");
	if (!shows_returns(self))
		return prof_fail(
			err, "the input does not show when threads get a processor back; " REMEDY);
	if (self->has_input_without)
		prof_note("an input has no context switches");
	/* Processors start and stop recording one by one, so a sound recording may miss a few. */
	if (self->absences.lost_billionths > self->ended_billionths / 100)
		prof_warn(self->absences.lost, NO_RETURN);
	else if (self->absences.lost)
		prof_note(NO_RETURN ", at most 1%% of the total");
	if (self->has_samples && self->unsampled)
		prof_note("%" PRIu64
			  " switches have no sample, and so no stack: perf was starting, "
			  "or lacked -c 1",
			  self->unsampled);
	return 0;
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	(void)context, (void)track, (void)leave, (void)repaired, (void)err;
	return 0;
}

static void release(struct prof_sink *sink)
{
	struct offcpu *self = (struct offcpu *)sink;
	prof_spans_free(&self->spans);
	prof_absences_free(&self->absences);
	prof_buf_free(&self->attrs);
}

struct prof_sink *prof_offcpu_new(struct prof_sink *next)
{
	const struct prof_sink methods = { .wants = PROF_WANT_ATTRS | PROF_WANT_EVENT_ATTRS,
					   .put = put,
					   .end_input = end_input,
					   .finish = finish,
					   .release = release };
	struct offcpu *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->metric = prof_metric(PROF_TEXT("off-cpu"), PROF_TEXT("ns"));
	self->spans.handler.close = close_span;
	self->absences = (struct prof_absences){ .context = self, .visit = put_stretch };
	return &self->sink;
}
