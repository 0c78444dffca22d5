/* The emitter: decides what each record becomes. */
#include <inttypes.h>

#include "analysis/gap.h"
#include "base/find.h"
#include "base/note.h"
#include "base/set.h"
#include "format/chrome/arrows.h"
#include "format/chrome/chrome.h"
#include "format/chrome/dialect.h"
#include "format/chrome/inputs.h"
#include "format/chrome/overlays.h"
#include "format/chrome/slices.h"
#include "format/one-clock.h"
#include "format/stream/upgrade.h"
#include "function/filter.h"
#include "record/meta.h"
#include "trace/apart.h"
#include "trace/chart.h"
#include "trace/timeline.h"

struct emitter {
	struct prof_sink sink;
	struct prof_chrome_writer writer;
	struct prof_chrome_ties ties;
	struct prof_chrome_slices slices;
	struct prof_charts charts;
	struct prof_chrome_overlays overlays;
	struct prof_chrome_arrows arrows;
	struct prof_upgrade upgrade;
	const struct prof_thread *span_thread; /* the last that had a span */

	struct prof_map process_names; /* as last written, by the pid's id */
	struct prof_set trailer_keys, trailer_attrs;
	struct prof_buf trailer, part, key, scratch;
	bool has_own_profile;  /* this input's CPU profile is written as it came */
	bool has_own_systrace; /* likewise */
	uint64_t unshown_texts;
};

static void put_counters(struct emitter *emitter, const struct prof_record *rec,
			 const struct prof_thread *thread)
{
	for (uint32_t i = 0; i < rec->value_count; i++)
		if (rec->values[i].metric != emitter->slices.cpu_time || !prof_is_span(rec))
			prof_chrome_put_counter(&emitter->overlays, &emitter->writer, rec,
						&rec->values[i], thread);
}

static void put_event(struct emitter *emitter, const struct prof_record *rec,
		      const struct prof_thread *thread, char phase)
{
	struct prof_chrome_stamp stamp = { .thread = thread,
					   .ts = rec->has_time ? &rec->time : NULL,
					   .phase = phase };
	prof_chrome_write_record(&emitter->writer, rec, &stamp);
}

static int put_span(struct emitter *emitter, const struct prof_record *rec,
		    enum prof_chrome_form form, struct prof_error *err)
{
	if ((rec->thread != emitter->span_thread || !rec->thread) &&
	    prof_charts_make_way(&emitter->charts, rec->thread, err) < 0)
		return -1;
	emitter->span_thread = rec->thread;
	if (form == PROF_CHROME_AS_GIVEN)
		form = prof_chrome_slices_form(&emitter->slices, rec);
	const struct prof_thread *thread = prof_chrome_use_thread(
		&emitter->writer, rec->thread, prof_chrome_track_of(rec, form), &rec->time);
	if (!thread)
		return prof_fail_memory(err);
	put_counters(emitter, rec, thread);
	return prof_chrome_slices_put(&emitter->slices, rec, form, thread, err);
}

static bool is_in_span(struct emitter *emitter, const struct prof_thread *thread)
{
	const struct prof_track *begun = prof_spans_track(&emitter->slices.begun, thread);
	const struct prof_track *complete = prof_spans_track(&emitter->slices.complete, thread);
	return (begun && begun->depth) || (complete && complete->depth);
}

static int put_mark(struct emitter *emitter, const struct prof_record *rec,
		    enum prof_chrome_form form, struct prof_error *err)
{
	bool is_from_chrome = prof_chrome_phase_of(rec->attrs);
	if (!rec->has_time && !is_from_chrome) {
		emitter->writer.axis.untimed++;
		return 0;
	}
	/* A flow goes back from an extra lane, as its span does. */
	bool is_flow = prof_chrome_is_flow_phase(prof_chrome_phase_of(rec->attrs));
	bool is_on_lane =
		is_flow && rec->thread && prof_thread_without_lane(rec->thread) != rec->thread;
	const struct prof_thread *thread =
		prof_chrome_use_thread(&emitter->writer, rec->thread,
				       is_on_lane	? PROF_CHROME_FIRST_LANE
				       : is_from_chrome ? PROF_CHROME_NO_TRACK
							: PROF_CHROME_OWN_LANE,
				       rec->has_time ? &rec->time : NULL);
	if (!thread)
		return prof_fail_memory(err);
	if (is_flow && !is_in_span(emitter, rec->thread))
		prof_chrome_arrows_anchor(&emitter->arrows, &emitter->writer, rec, thread);
	if (is_from_chrome || !rec->value_count)
		put_event(emitter, rec, thread, form == PROF_CHROME_PAIR ? 'i' : '\0');
	if (is_from_chrome) {
		emitter->has_own_profile |=
			rec->depth && prof_chrome_is_profile_name(rec->stack[0]->name->text);
		return 0;
	}
	put_counters(emitter, rec, thread);
	if (!rec->value_count)
		prof_chrome_arrows_draw(&emitter->arrows, &emitter->writer,
					prof_upgrade_mark(&emitter->upgrade, rec), thread);
	return 0;
}

static const struct prof_thread *place_chart(void *context, const struct prof_thread *thread,
					     bool is_beside_spans, struct prof_num time)
{
	return prof_chrome_use_thread(
		&((struct emitter *)context)->writer, thread,
		is_beside_spans ? PROF_CHROME_BESIDE_SPANS : PROF_CHROME_OWN_LANE, &time);
}

static void draw_chart(void *context, const struct prof_record *edge, unsigned manner)
{
	struct emitter *emitter = context;
	struct prof_record event = *edge;
	/* speedscope swaps an E with a B of the same time, name and args. */
	if (manner & PROF_CHART_REOPENS && !event.attrs.len)
		event.attrs = PROF_TEXT(PROF_CHROME_END_PREFIX "args:={}");
	if (manner & PROF_CHART_REPEATS) {
		emitter->scratch.len = 0;
		prof_buf_puts(&emitter->scratch, "cat=" PROF_CHROME_OUR_SAMPLES);
		prof_attrs_append(&emitter->scratch, event.attrs);
		event.attrs = prof_buf_text(&emitter->scratch);
	}
	prof_chrome_write_record(
		&emitter->writer, &event,
		&(struct prof_chrome_stamp){ .thread = edge->thread, .ts = &edge->time });
}

static int put_sample(struct emitter *emitter, const struct prof_record *rec,
		      struct prof_error *err)
{
	if (prof_is_gap(rec))
		return 0;
	if (!rec->has_time || rec->kind == PROF_ARC) {
		emitter->writer.axis.untimed++;
		return 0;
	}
	if (emitter->has_own_profile && prof_text_starts(rec->attrs, PROF_CHROME_EMBEDDED))
		return 0;
	return prof_charts_add(&emitter->charts, rec, err);
}

/* True if the process has not had this name until now. */
static bool rename_process(struct emitter *emitter, const struct prof_thread *thread,
			   const struct prof_name *name)
{
	uint64_t value = (uint64_t)name->id + 1;
	return prof_map_get(&emitter->process_names, thread->pid->id) != value &&
	       prof_map_put(&emitter->process_names, thread->pid->id, value);
}

static bool add_new(struct prof_set *set, struct prof_text text)
{
	uint32_t count = set->count;
	return prof_set_add(set, text.data, text.len) == count;
}

/* The object can have each member once, so a later value goes under a name like "metadata #2". */
static void keep_repeated(struct emitter *emitter, struct prof_attr attr)
{
	struct prof_buf *key = &emitter->key;
	emitter->unshown_texts += prof_text_is(attr.key, PROF_CHROME_SYSTRACE_KEY);
	uint64_t number = PROF_MAX(emitter->writer.ended_inputs + 1, 2);
	do {
		key->len = 0;
		prof_buf_put_text(key, attr.key);
		prof_buf_printf(key, " #%" PRIu64, number++);
	} while (prof_set_find(&emitter->trailer_keys, prof_buf_string(key), key->len) !=
		 PROF_SET_NONE);
	attr.key = prof_buf_text(key);
	add_new(&emitter->trailer_keys, attr.key);
	prof_chrome_put_member(&emitter->writer.members, &emitter->trailer, &attr);
}

static void keep_for_trailer(struct emitter *emitter, struct prof_text attrs)
{
	for (struct prof_attr attr; prof_attrs_next(&attrs, &attr);) {
		struct prof_text key = prof_unescape(attr.key, &emitter->scratch);
		bool is_samples = prof_text_is(key, PROF_CHROME_SAMPLES);
		if (!add_new(&emitter->trailer_attrs, attr.whole))
			continue;
		if (add_new(&emitter->trailer_keys, key) && !prof_text_is(key, "traceEvents")) {
			prof_chrome_put_member(&emitter->writer.members, &emitter->trailer, &attr);
			emitter->has_own_profile |= is_samples;
		} else {
			keep_repeated(emitter, attr);
		}
	}
}

static int put_meta(struct emitter *emitter, const struct prof_record *rec, struct prof_error *err)
{
	prof_chrome_note_input(&emitter->part, rec, !emitter->writer.ended_inputs);
	if (prof_meta_is(rec, "format"))
		emitter->writer.numbering.is_from_chrome = prof_text_is(
			prof_attrs_text(rec->attrs, "name", &emitter->scratch), "chrome");
	if (prof_meta_is(rec, PROF_CHROME_TRACE_META))
		keep_for_trailer(emitter, rec->attrs);
	/* Viewers read one such text, so a later one is written as the records that it gave. */
	struct prof_text key = PROF_TEXT(PROF_CHROME_SYSTRACE_KEY);
	if (prof_meta_is(rec, PROF_CHROME_SYSTRACE_META) &&
	    prof_set_find(&emitter->trailer_keys, key.data, key.len) == PROF_SET_NONE) {
		keep_for_trailer(emitter, rec->attrs);
		emitter->has_own_systrace = true;
	}
	bool is_event = prof_meta_is(rec, PROF_CHROME_EVENT_META);
	if (!is_event && !prof_meta_is(rec, "process"))
		return 0;
	const struct prof_thread *thread = prof_chrome_describe_thread(
		&emitter->writer, rec->thread, prof_chrome_given_name(rec->attrs, "thread_name"));
	if (!thread)
		return prof_fail_memory(err);
	const struct prof_name *name =
		is_event
			? prof_chrome_given_name(rec->attrs, "process_name")
			: prof_name_or_null(prof_attrs_text(rec->attrs, "name", &emitter->scratch));
	bool is_renamed = name && rename_process(emitter, thread, name);
	if (is_event)
		put_event(emitter, rec, thread, '\0');
	else if (is_renamed)
		prof_chrome_write_name(&emitter->writer, "process_name", thread, name->text);
	return 0;
}

static int put_in_form(void *context, const struct prof_record *rec, enum prof_chrome_form form,
		       struct prof_error *err)
{
	struct emitter *emitter = context;
	int result;
	struct prof_chrome_writer *writer = &emitter->writer;
	/* A Chrome trace that comes first keeps its times. */
	writer->axis.is_fixed = writer->numbering.is_from_chrome && !writer->ended_inputs;
	prof_axis_see(&writer->axis, rec);
	if (prof_is_span(rec))
		result = put_span(emitter, rec, form, err);
	else if (rec->kind == PROF_MARK)
		result = put_mark(emitter, rec, form, err);
	else if (rec->kind == PROF_META)
		result = put_meta(emitter, rec, err);
	else
		result = put_sample(emitter, rec, err);
	/* A place that is given up between two leaves could turn equal spans inside out. */
	return result < 0 ? -1
			  : prof_chrome_queue_drain(&writer->queue, rec->kind != PROF_LEAVE, err);
}

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct emitter *emitter = (struct emitter *)self;
	if (emitter->has_own_systrace && rec->kind != PROF_META &&
	    prof_find_word(rec->attrs, PROF_CHROME_FROM_SYSTRACE))
		return 0;
	if (rec->kind == PROF_MARK || emitter->arrows.bound_id)
		rec = prof_chrome_arrows_screen(&emitter->arrows, rec);
	if (!rec)
		return 0;
	/* The trace had no E for it. */
	if (rec->kind == PROF_LEAVE && rec->attrs.len && prof_chrome_phase_of(rec->attrs) != 'X' &&
	    prof_find_word(rec->attrs, PROF_CHROME_END_PREFIX PROF_UNCLOSED))
		return 0;
	return prof_chrome_ties_put(&emitter->ties, rec, err);
}

static int end_input(struct prof_sink *self, struct prof_error *err)
{
	struct emitter *emitter = (struct emitter *)self;
	if (prof_chrome_ties_end_input(&emitter->ties, err) < 0)
		return -1;
	emitter->arrows.bound_id = 0;
	if (prof_axis_end_input(&emitter->writer.axis, err) < 0)
		return -1;
	prof_charts_end(&emitter->charts);
	if (prof_chrome_slices_end_input(&emitter->slices, err) < 0)
		return -1;
	emitter->writer.ended_inputs++;
	emitter->has_own_profile = emitter->has_own_systrace = false;
	emitter->writer.numbering.is_from_chrome = false;
	return prof_chrome_queue_drain(&emitter->writer.queue, true, err);
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	struct emitter *emitter = (struct emitter *)self;
	if (end_input(self, err) < 0)
		return -1;
	struct prof_output *out = emitter->writer.queue.out;
	prof_chrome_queue_close(&emitter->writer.queue);
	prof_buf_put_text(&out->buf, prof_buf_text(&emitter->trailer));
	prof_buf_put_text(&out->buf, prof_buf_text(&emitter->part));
	int64_t base;
	if (prof_axis_base(&emitter->writer.axis, &base))
		prof_buf_printf(&out->buf, ",\"" PROF_CHROME_BASE_TIME "\":%" PRId64, base);
	prof_buf_puts(&out->buf, "}\n");
	prof_warn(emitter->unshown_texts, "viewers show only the first input's systemTraceEvents");
	return 0;
}

static void release(struct prof_sink *self)
{
	struct emitter *emitter = (struct emitter *)self;
	prof_chrome_writer_free(&emitter->writer);
	prof_chrome_ties_free(&emitter->ties);
	prof_chrome_slices_free(&emitter->slices);
	prof_charts_free(&emitter->charts);
	prof_chrome_overlays_free(&emitter->overlays);
	prof_chrome_arrows_free(&emitter->arrows);
	prof_upgrade_free(&emitter->upgrade);
	prof_map_free(&emitter->process_names);
	prof_set_free(&emitter->trailer_keys);
	prof_set_free(&emitter->trailer_attrs);
	prof_buf_free(&emitter->trailer);
	prof_buf_free(&emitter->part);
	prof_buf_free(&emitter->key);
	prof_buf_free(&emitter->scratch);
}

struct prof_sink *prof_chrome_emitter_new(struct prof_output *out)
{
	static const struct prof_sink methods = {
		.wants = PROF_WANT_ATTRS | PROF_WANT_EVENT_ATTRS,
		.put = put,
		.end_input = end_input,
		.finish = finish,
		.release = release,
	};
	struct emitter *emitter = prof_sink_new(sizeof *emitter, &methods);
	if (!emitter)
		return NULL;
	emitter->ties = (struct prof_chrome_ties){ .put = put_in_form, .context = emitter };
	emitter->charts.pen = (struct prof_chart_pen){ emitter, place_chart, draw_chart };
	prof_chrome_slices_init(&emitter->slices, &emitter->writer);
	prof_buf_puts(&out->buf, "{\"traceEvents\":");
	prof_chrome_queue_init(&emitter->writer.queue, out);
	return prof_by_label(
		prof_one_clock_new(prof_inputs_apart_new(PROF_APART_NAME_MOVED, &emitter->sink)));
}
