#include "format/chrome/trace.h"

#include "base/hash.h"
#include "base/note.h"
#include "format/chrome/cpu-profile.h"
#include "record/meta.h"
#include "trace/lanes.h"

/* The spools that are filled while the main one is held get an eighth of its budget each. */
#define SECOND_SPOOL_SHIFT 3

/* The keys of the tracks that are no thread's. */
static const char front_key, profile_key, async_key;

void prof_chrome_trace_init(struct prof_chrome_trace *trace, const char *file,
			    struct prof_sink *sink)
{
	*trace = (struct prof_chrome_trace){
		.file = file,
		.outlet = { .sink = sink, .reading.metric = prof_chrome_cpu_time() },
		.tally = PROF_CHROME_NO_TALLY,
		.async_edges.budget_shift = SECOND_SPOOL_SHIFT,
	};
}

struct prof_chrome_thread *prof_chrome_trace_thread(struct prof_chrome_trace *trace,
						    const struct prof_thread *thread)
{
	uint64_t number = prof_map_get(&trace->by_identity, thread->identity->id);
	if (!number) {
		number = trace->thread_count + 1;
		if (!PROF_GROW(trace->threads, trace->thread_capacity, number) ||
		    !prof_map_put(&trace->by_identity, thread->identity->id, number))
			return NULL;
		trace->threads[trace->thread_count++] = (struct prof_chrome_thread){
			.named = thread,
			.lane_count = 1,
			.last_time = prof_num_of(INT64_MIN),
		};
	}
	return &trace->threads[number - 1];
}

/* The interval's track. An async edge gets times that sort it by operation and name, and only then
 * by its own time, so that a stack is enough to pair it. Those of headers keep the order of the
 * file, since all have one id and one name, and equal times would mix them up. */
static const void *prepare(enum prof_chrome_route route, const struct prof_thread *thread,
			   struct prof_interval *interval)
{
	if (route == PROF_CHROME_TO_THREAD)
		return thread;
	if (route == PROF_CHROME_TO_FRONT || route == PROF_CHROME_TO_PROFILE)
		return route == PROF_CHROME_TO_FRONT ? &front_key : &profile_key;
	struct prof_text name = interval->frame->name->text;
	uint64_t hash = interval->detail.group ^ prof_hash(name.data, name.len);
	struct prof_num time = interval->times.start, key = prof_num_of((int64_t)(hash >> 1));
	interval->times = (struct prof_times){ key, prof_chrome_mirror_time(time) };
	if (route == PROF_CHROME_TO_HEADER) {
		interval->flags |= PROF_INTERVAL_FIRM | PROF_INTERVAL_END_READING;
		interval->readings.end = time;
		interval->times.end = key;
	}
	return &async_key;
}

int prof_chrome_batch_add(void *batch, enum prof_chrome_route route,
			  const struct prof_thread *thread, struct prof_interval *interval,
			  struct prof_error *err)
{
	struct prof_chrome_batch *batches = batch;
	if (route != PROF_CHROME_TO_THREAD) {
		const void *key = prepare(route, thread, interval);
		prof_batch_add(key == &async_key ? &batches->async_edges : &batches->events, key,
			       interval);
		return 0;
	}
	prof_batch_add(&batches->events, thread, interval);
	if (interval->kind != PROF_INTERVAL_BEGIN && interval->kind != PROF_INTERVAL_END)
		return 0;
	size_t track = batches->events.recent;
	if (!PROF_GROW(batches->nestings, batches->nesting_capacity, track + 1))
		return prof_fail_memory(err);
	prof_chrome_nesting_add(&batches->nestings[track], interval->kind == PROF_INTERVAL_BEGIN,
				interval->frame);
	return 0;
}

void prof_chrome_batch_clear(struct prof_chrome_batch *batch)
{
	prof_batch_clear(&batch->events);
	prof_batch_clear(&batch->async_edges);
	for (size_t i = 0; i < batch->nesting_capacity; i++) {
		free(batch->nestings[i].frames);
		batch->nestings[i] = (struct prof_chrome_nesting){ 0 };
	}
}

void prof_chrome_batch_free(struct prof_chrome_batch *batch)
{
	prof_chrome_batch_clear(batch);
	prof_batch_free(&batch->events);
	prof_batch_free(&batch->async_edges);
	free(batch->nestings);
}

int prof_chrome_trace_take(struct prof_chrome_trace *trace, struct prof_chrome_batch *batch,
			   struct prof_error *err)
{
	for (size_t i = 0; i < PROF_MIN(batch->events.track_count, batch->nesting_capacity); i++) {
		if (!batch->events.tracks[i].edges.count)
			continue;
		struct prof_chrome_thread *known =
			prof_chrome_trace_thread(trace, batch->events.tracks[i].key);
		if (!known)
			return prof_fail_memory(err);
		prof_chrome_nesting_join(&known->nesting, &batch->nestings[i]);
	}
	if (prof_spool_flush(&trace->events, err) < 0 ||
	    prof_spool_take(&trace->events, &batch->events, err) < 0)
		return -1;
	return prof_spool_take(&trace->async_edges, &batch->async_edges, err);
}

/* Puts a meta or a mark without a time, and heeds the name that it gives. */
static int put_front(void *context, const struct prof_interval *interval, struct prof_error *err)
{
	struct prof_chrome_trace *trace = context;
	const struct prof_thread *thread = interval->detail.thread;
	if (!thread)
		return prof_outlet_put(&trace->outlet, NULL, interval, err);
	struct prof_chrome_thread *known = prof_chrome_trace_thread(trace, thread);
	if (!known)
		return prof_fail_memory(err);
	trace->is_window |=
		trace->is_whole && prof_text_starts(interval->attrs, "ph=M;cat=__metadata;");
	const struct prof_name *name = prof_chrome_given_name(interval->attrs, "thread_name");
	if (name)
		known->named = prof_thread(thread->pid->text, thread->tid->text, name->text);
	if (prof_outlet_put(&trace->outlet, known->named, interval, err) < 0)
		return -1;
	name = prof_chrome_given_name(interval->attrs, "process_name");
	return name ? prof_put_meta_text(trace->outlet.sink, "process", known->named, "name",
					 name->text, err)
		    : 0;
}

static int put_in_file_order(struct prof_chrome_trace *trace, const struct prof_thread *thread,
			     const struct prof_interval *interval, struct prof_error *err)
{
	struct prof_chrome_thread *known = prof_chrome_trace_thread(trace, thread);
	if (!known)
		return prof_fail_memory(err);
	bool is_span = interval->kind == PROF_INTERVAL_SPAN;
	trace->spans_out_of_order +=
		is_span && prof_num_less(interval->times.start, known->last_time);
	if (interval->kind != PROF_INTERVAL_POINT)
		known->last_time = interval->times.end;
	struct prof_outlet *outlet = &trace->outlet;
	if (!is_span)
		return prof_chrome_pairs_put(&known->pairs, outlet, known->named, interval, err);
	if (prof_outlet_put(outlet, known->named, interval, err) < 0)
		return -1;
	return prof_outlet_put_leave(outlet, known->named, interval, err);
}

int prof_chrome_trace_add(void *context, enum prof_chrome_route route,
			  const struct prof_thread *thread, struct prof_interval *interval,
			  struct prof_error *err)
{
	struct prof_chrome_trace *trace = context;
	if (trace->in_file_order && route == PROF_CHROME_TO_THREAD)
		return put_in_file_order(trace, thread, interval, err);
	if (trace->in_file_order && route == PROF_CHROME_TO_FRONT)
		return put_front(trace, interval, err);
	const void *key = prepare(route, thread, interval);
	return prof_spool_add(key == &async_key ? &trace->async_edges : &trace->events, key,
			      interval, err);
}

/* The replay of the threads' tracks. */
struct replay {
	struct prof_chrome_trace *trace;
	const struct prof_thread *thread;
	struct prof_chrome_pairs pairs;
	struct prof_lanes lanes;
};

static int put_edge(void *context, const struct prof_interval *interval, struct prof_error *err)
{
	struct replay *replay = context;
	return prof_chrome_pairs_put(&replay->pairs, &replay->trace->outlet, replay->thread,
				     interval, err);
}

/* Where B and E meet X, or cross each other, a begin's place depends on its end. So they become
 * spans first. */
static int replay_paired(struct replay *replay, const struct prof_spool_track *track,
			 bool names_nest, struct prof_error *err)
{
	struct prof_spool spans = { .budget_shift = SECOND_SPOOL_SHIFT };
	int result = prof_chrome_pair_edges(replay->trace, track, names_nest, &spans, err);
	if (result == 0) {
		struct prof_spool_track *paired = spans.held.tracks;
		paired->spans = (struct prof_arrival){ 0 }; /* each span now says how it came */
		result = prof_lanes_replay(&replay->lanes, &spans, paired, replay->thread, 0, err);
	}
	prof_spool_free(&spans);
	return result;
}

static int replay_thread(struct replay *replay, const struct prof_spool_track *track,
			 struct prof_error *err)
{
	struct prof_chrome_trace *trace = replay->trace;
	struct prof_chrome_thread *known = prof_chrome_trace_thread(trace, track->key);
	if (!known)
		return prof_fail_memory(err);
	replay->thread = known->named;
	bool names_nest = !known->nesting.is_broken && !track->edges.backwards;
	int result;
	bool needs_ends = trace->is_window && known->nesting.count > known->nesting.early;
	if (names_nest && !needs_ends && !(track->kinds & 1u << PROF_INTERVAL_SPAN)) {
		result = prof_spool_read(&trace->events, track, put_edge, replay, err);
		trace->unclosed += replay->pairs.depth;
		replay->pairs.depth = replay->pairs.attrs.len = 0;
		return result;
	}
	result = track->edges.count ? replay_paired(replay, track, names_nest, err)
				    : prof_lanes_replay(&replay->lanes, &trace->events, track,
							replay->thread, 0, err);
	known->lane_count = replay->lanes.count;
	return result;
}

static int replay_async(struct replay *replay, const struct prof_spool *spans,
			struct prof_error *err)
{
	replay->lanes.rounding = 0;
	for (size_t i = 0; i < spans->held.track_count; i++) {
		const struct prof_spool_track *track = &spans->held.tracks[i];
		struct prof_chrome_thread *known =
			prof_chrome_trace_thread(replay->trace, track->key);
		if (!known)
			return prof_fail_memory(err);
		if (prof_lanes_replay(&replay->lanes, spans, track, known->named, known->lane_count,
				      err) < 0)
			return -1;
	}
	return 0;
}

static int put_warnings(const struct prof_chrome_trace *trace, struct prof_error *err)
{
	const struct {
		uint64_t count;
		const char *text;
	} repairs[] = {
		{ trace->edges_out_of_order,
		  "a thread's time ran backwards, so its B and E events were put in time "
		  "order (--file-order keeps their order)" },
		{ trace->spans_out_of_order, "an X event starts before an earlier one ends, and "
					     "--file-order cannot nest it" },
		{ trace->tally.untimed_spans, "a B, E or X event without a time became a mark" },
		{ trace->tally.negative_spans,
		  "an X event with a negative dur, or one that is no number, became a mark" },
		{ trace->stray_ends, "an E event that names no open span closes none" },
	};
	for (size_t i = 0; i < PROF_COUNT_OF(repairs); i++)
		if (prof_put_warning(trace->outlet.sink, trace->file, "repaired", repairs[i].count,
				     err, "%s", repairs[i].text) < 0)
			return -1;
	return 0;
}

static bool has_lasting_spans(const struct prof_batch *held)
{
	for (size_t i = 0; i < held->track_count; i++)
		if (held->tracks[i].spans.count || held->tracks[i].edges.count)
			return true;
	return false;
}

static int replay_tracks(struct replay *replay, const struct prof_spool *async_spans,
			 struct prof_error *err)
{
	struct prof_chrome_trace *trace = replay->trace;
	struct prof_batch *held = &trace->events.held;
	const struct prof_spool_track *track = prof_batch_track(held, &front_key);
	if (!track)
		return prof_fail_memory(err);
	if (prof_spool_read(&trace->events, track, put_front, trace, err) < 0)
		return -1;
	/* The first metric is the default, which Hermes's spans of no length are not to be. */
	bool list_leads = !has_lasting_spans(held);
	if (list_leads && prof_chrome_put_sample_list(trace, err) < 0)
		return -1;
	for (size_t i = 0; i < trace->thread_count; i++)
		trace->unclosed += trace->threads[i].pairs.depth;
	const struct prof_spool_track *profiles = NULL;
	for (track = held->tracks; track < held->tracks + held->track_count; track++) {
		if (track->key == &profile_key)
			profiles = track;
		else if (track->key != &front_key && replay_thread(replay, track, err) < 0)
			return -1;
	}
	if (list_leads && !profiles && trace->tally.async_begins && !trace->in_file_order)
		prof_note("%s: its only spans are async pairs, which --async counts", trace->file);
	/* Samples come last, so that the spans' time is the default metric. */
	if (replay_async(replay, async_spans, err) < 0 ||
	    prof_lanes_put_clipped(&replay->lanes, err) < 0 ||
	    (profiles && prof_chrome_put_profiles(trace, profiles, err) < 0) ||
	    (!list_leads && prof_chrome_put_sample_list(trace, err) < 0))
		return -1;
	return put_warnings(trace, err);
}

int prof_chrome_trace_replay(struct prof_chrome_trace *trace, struct prof_error *err)
{
	struct prof_spool async_spans = { .budget_shift = SECOND_SPOOL_SHIFT };
	struct replay replay = {
		.trace = trace,
		.lanes = { .sink = trace->outlet.sink,
			   .counter = trace->outlet.reading.metric,
			   .rounding = trace->tally.rounding },
	};
	int result = -1;
	if (prof_chrome_pair_async(trace, &async_spans, err) == 0 &&
	    prof_spool_flush(&trace->events, err) == 0)
		result = replay_tracks(&replay, &async_spans, err);
	prof_spool_free(&async_spans);
	prof_lanes_free(&replay.lanes);
	prof_chrome_pairs_free(&replay.pairs);
	return result;
}

void prof_chrome_trace_free(struct prof_chrome_trace *trace)
{
	for (size_t i = 0; i < trace->thread_count; i++) {
		prof_chrome_pairs_free(&trace->threads[i].pairs);
		free(trace->threads[i].nesting.frames);
	}
	free(trace->threads);
	prof_buf_free(&trace->samples);
	prof_buf_free(&trace->stack_frames);
	prof_map_free(&trace->by_identity);
	prof_spool_free(&trace->events);
	prof_spool_free(&trace->async_edges);
}
