/* The emitter: decides what each record becomes. */
#include "format/perfetto/emit.h"

#include "analysis/gap.h"
#include "analysis/spans.h"
#include "base/find.h"
#include "base/note.h"
#include "format/one-clock.h"
#include "format/perfetto/emit-sched.h"
#include "format/stream/upgrade.h"
#include "function/filter.h"
#include "record/inputs.h"
#include "trace/apart.h"
#include "trace/binding.h"
#include "trace/chart.h"

struct emitter {
	struct prof_sink sink;
	struct prof_spans spans;
	struct prof_charts charts;
	struct prof_upgrade upgrade;
	struct prof_inputs inputs;
	struct prof_pftrace_sched sched;
	const struct prof_record *sample; /* that is being drawn, or NULL */
	struct prof_buf scratch;
	struct prof_pftrace_events events;
};

/* For a flow's mark that waited for the span that has just opened. */
static int put_bound(void *context, struct prof_track *track, const struct prof_record *mark,
		     const struct prof_flow *flow, struct prof_error *err)
{
	(void)mark;
	struct prof_pftrace_events *events = &((struct emitter *)context)->events;
	const struct prof_pftrace_row *row = prof_pftrace_row(&events->tracks, track->thread);
	if (!row)
		return prof_fail_memory(err);
	prof_pftrace_put_arrow(events, row, row->latest, flow);
	return 0;
}

static void release_binding(void *context, struct prof_track *track)
{
	(void)context;
	prof_binding_free(track->state);
}

static int open_span(void *context, struct prof_track *track, const struct prof_record *enter,
		     struct prof_error *err)
{
	struct emitter *emitter = context;
	struct prof_pftrace_row *row = prof_pftrace_row(&emitter->events.tracks, track->thread);
	if (!row)
		return prof_fail_memory(err);
	prof_pftrace_put_enter(&emitter->events, row, enter);
	return prof_binding_open(track->state, track, put_bound, emitter, err);
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	(void)repaired;
	struct emitter *emitter = context;
	struct prof_pftrace_row *row = prof_pftrace_row(&emitter->events.tracks, track->thread);
	if (!row)
		return prof_fail_memory(err);
	prof_pftrace_put_leave(&emitter->events, row, leave);
	return 0;
}

/* Each chart has a side track, whether or not the thread has spans. */
static const struct prof_thread *place_chart(void *context, const struct prof_thread *thread,
					     bool is_beside_spans, struct prof_num time)
{
	(void)is_beside_spans;
	(void)time;
	struct emitter *emitter = context;
	const struct prof_record *sample = emitter->sample;
	return sample ? prof_pftrace_chart(&emitter->events.tracks, sample->thread,
					   sample->values[0].metric)
		      : thread;
}

static void draw_chart(void *context, const struct prof_record *edge, unsigned manner)
{
	(void)manner;
	struct prof_pftrace_events *events = &((struct emitter *)context)->events;
	struct prof_pftrace_row *row = prof_pftrace_row(&events->tracks, edge->thread);
	if (row)
		(edge->kind == PROF_ENTER ? prof_pftrace_put_enter
					  : prof_pftrace_put_leave)(events, row, edge);
}

static int put_mark(struct emitter *emitter, const struct prof_record *mark, struct prof_error *err)
{
	struct prof_flow flow;
	if (!prof_pftrace_put_mark(&emitter->events, mark))
		return prof_fail_memory(err);
	if (!prof_find_word(mark->attrs, "=next") || !prof_flow_of(mark, &flow) || !flow.binds_next)
		return 0;
	struct prof_track *track = prof_spans_track(&emitter->spans, mark->thread);
	return track ? prof_binding_mark(track->state, track, mark, &flow, put_bound, emitter, err)
		     : prof_fail_memory(err);
}

static int put_other(struct emitter *emitter, const struct prof_record *rec,
		     const struct prof_known_input *input, struct prof_error *err)
{
	struct prof_pftrace_events *events = &emitter->events;
	if (rec->kind == PROF_META) {
		if (prof_meta_is(rec, "process"))
			prof_pftrace_name_process(&events->tracks, rec->thread,
						  prof_name_or_null(prof_attrs_text(
							  rec->attrs, "name", &emitter->scratch)));
		return 0;
	}
	if (prof_is_gap(rec))
		return 0;
	if (!rec->has_time || rec->kind == PROF_ARC) {
		events->axis.untimed++;
		return 0;
	}
	int is_done = prof_pftrace_sched_add(&emitter->sched, rec, input ? input->index : 0, err);
	if (is_done)
		return PROF_MIN(is_done, 0);
	if (rec->kind == PROF_MARK)
		return put_mark(emitter, prof_upgrade_mark(&emitter->upgrade, rec), err);
	emitter->sample = rec;
	int result = prof_charts_add(&emitter->charts, rec, err);
	emitter->sample = NULL;
	return result;
}

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct emitter *emitter = (struct emitter *)self;
	const struct prof_known_input *input = prof_inputs_see(&emitter->inputs, rec);
	prof_axis_see(&emitter->events.axis, rec);
	if (prof_spans_put(&emitter->spans, rec, err) < 0 ||
	    (!prof_is_span(rec) && put_other(emitter, rec, input, err) < 0))
		return -1;
	return prof_output_drain(emitter->events.packets.out, err);
}

static int end_input(struct prof_sink *self, struct prof_error *err)
{
	struct emitter *emitter = (struct emitter *)self;
	prof_inputs_end_input(&emitter->inputs);
	prof_charts_end(&emitter->charts);
	return prof_axis_end_input(&emitter->events.axis, err) < 0
		       ? -1
		       : prof_spans_end_input(&emitter->spans, err);
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	struct emitter *emitter = (struct emitter *)self;
	struct prof_pftrace_events *events = &emitter->events;
	/* A file of no packets would be no trace. */
	if (!events->packets.sequence)
		prof_pftrace_aim(&events->packets, 0, 0);
	if (end_input(self, err) < 0 || prof_pftrace_sched_finish(&emitter->sched, err) < 0)
		return -1;
	prof_pftrace_tracks_finish(&events->tracks);
	int64_t base;
	if (prof_axis_base(&events->axis, &base) && base >= 0)
		prof_pftrace_put_date(&events->packets, (uint64_t)base);
	if (events->too_deep)
		prof_note("Perfetto will not show the slices that are more than 512 deep");
	return 0;
}

static void release(struct prof_sink *self)
{
	struct emitter *emitter = (struct emitter *)self;
	prof_spans_free(&emitter->spans);
	prof_charts_free(&emitter->charts);
	prof_upgrade_free(&emitter->upgrade);
	prof_inputs_free(&emitter->inputs);
	prof_pftrace_sched_free(&emitter->sched);
	prof_buf_free(&emitter->scratch);
	prof_pftrace_events_free(&emitter->events);
}

struct prof_sink *prof_perfetto_emitter_new(struct prof_output *out)
{
	static const struct prof_sink methods = {
		.wants = PROF_WANT_ATTRS | PROF_WANT_EVENT_ATTRS | PROF_WANT_NO_VERBATIM,
		.put = put,
		.end_input = end_input,
		.finish = finish,
		.release = release,
	};
	struct emitter *emitter = prof_sink_new(sizeof *emitter, &methods);
	if (!emitter)
		return NULL;
	prof_pftrace_events_init(&emitter->events, out);
	emitter->sched.events = &emitter->events;
	emitter->sched.sorter.budget_shift = 1;
	emitter->spans.handler =
		(struct prof_span_handler){ .context = emitter,
					    .state_size = sizeof(struct prof_binding),
					    .release = release_binding,
					    .open = open_span,
					    .close = close_span };
	emitter->charts.pen = (struct prof_chart_pen){ emitter, place_chart, draw_chart };
	return prof_by_label(
		prof_one_clock_new(prof_inputs_apart_new(PROF_APART_NAME_MOVED, &emitter->sink)));
}
