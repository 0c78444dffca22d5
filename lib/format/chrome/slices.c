#include "format/chrome/slices.h"

#include "analysis/lanes.h"
#include "base/note.h"

#define NO_PLACE (-1)

static const struct prof_num *cpu_time_of(const struct prof_chrome_slices *slices,
					  const struct prof_record *rec)
{
	for (uint32_t i = 0; i < rec->value_count; i++)
		if (rec->values[i].metric == slices->cpu_time)
			return &rec->values[i].amount;
	return NULL;
}

/* The record's time; for a leave that was clipped, and not moved since, that in its source. */
static struct prof_num unclipped_time(const struct prof_record *span)
{
	struct prof_attr attr;
	struct prof_num given;
	if (span->kind != PROF_LEAVE || !prof_text_holds(span->attrs, PROF_CLIPPED_FROM) ||
	    !prof_attrs_find(span->attrs, PROF_CLIPPED_FROM, &attr) ||
	    prof_num_parse(attr.value, 0, &given) != PROF_PARSE_PLAIN)
		return span->time;
	/* Its parent and the next span may each have taken some. */
	prof_wide most =
		2 * prof_num_to_wide(prof_num_of(prof_clip_limit(PROF_CHROME_TICK, given)));
	prof_wide clipped = prof_num_to_wide(given) - prof_num_to_wide(span->time);
	return clipped > 0 && clipped <= most ? given : span->time;
}

/* The place of the track's innermost span. If it has none, or that was given up, it gets one after
 * those of the spans around it that may prove to have the same times. */
static uint64_t place_of(struct prof_chrome_queue *queue, struct prof_track *track)
{
	struct prof_span *spans = track->spans, *innermost = &spans[track->depth - 1];
	uint32_t level = track->depth;
	while (level && !prof_chrome_queue_has(queue, (uint64_t)spans[level - 1].note.whole) &&
	       !prof_num_less(spans[level - 1].start, innermost->start))
		level--;
	for (; level < track->depth; level++)
		spans[level].note.whole = (int64_t)prof_chrome_queue_reserve(queue);
	return (uint64_t)innermost->note.whole;
}

static int open_complete(void *context, struct prof_track *track, const struct prof_record *enter,
			 struct prof_error *err)
{
	(void)enter;
	(void)err;
	struct prof_chrome_slices *slices = context;
	track->spans[track->depth - 1].note.whole = NO_PLACE;
	place_of(&slices->writer->queue, track);
	return 0;
}

static int close_complete(void *context, struct prof_track *track, const struct prof_record *leave,
			  bool repaired, struct prof_error *err)
{
	(void)repaired;
	struct prof_chrome_slices *slices = context;
	struct prof_chrome_writer *writer = slices->writer;
	struct prof_record enter = prof_track_enter(track, track->depth - 1);
	struct prof_num dur = unclipped_time(leave), tdur;
	struct prof_chrome_stamp stamp = {
		.thread = prof_chrome_use_thread(writer, track->thread, PROF_CHROME_FIRST_LANE,
						 &leave->time),
		.ts = &enter.time,
		.dur = &dur,
		.tts = cpu_time_of(slices, &enter),
	};
	const struct prof_num *end_reading = cpu_time_of(slices, leave);
	if (stamp.tts && end_reading) {
		tdur = *end_reading;
		stamp.tdur = &tdur;
	}
	if (!stamp.thread)
		return prof_fail_memory(err);
	if (!prof_num_subtract(&dur, enter.time) ||
	    (stamp.tdur && !prof_num_subtract(&tdur, *stamp.tts)))
		return prof_fail_overflow(err);
	size_t start = writer->queue.fillings.len;
	prof_chrome_write(writer, &writer->queue.fillings,
			  prof_chrome_render(&writer->members, &enter), &stamp);
	prof_chrome_queue_fill(&writer->queue, place_of(&writer->queue, track), start);
	return 0;
}

/* A leave closes the spans within its own, but an E closes only the innermost. */
static int close_begun(void *context, struct prof_track *track, const struct prof_record *leave,
		       bool repaired, struct prof_error *err)
{
	(void)track;
	(void)err;
	struct prof_chrome_slices *slices = context;
	if (repaired)
		prof_chrome_write_record(slices->writer, leave, &slices->stamp);
	return 0;
}

static void begin_input(struct prof_chrome_slices *slices)
{
	slices->begun.handler =
		(struct prof_span_handler){ .context = slices, .close = close_begun };
	slices->dropped = 0;
}

void prof_chrome_slices_init(struct prof_chrome_slices *slices, struct prof_chrome_writer *writer)
{
	slices->writer = writer;
	slices->edge = (struct prof_record){ .has_time = true, .depth = 1 };
	slices->cpu_time = prof_chrome_cpu_time();
	slices->complete.handler = (struct prof_span_handler){
		.context = slices,
		.keep_attrs = true,
		.open = open_complete,
		.close = close_complete,
	};
	begin_input(slices);
}

/* 1 if the B or E is to be written, 0 if it would close a span that is not its own, or -1. Time
 * that runs backwards is passed on as it is, so the pairing does not get to see it. */
static int pair(struct prof_chrome_slices *slices, const struct prof_record *span,
		struct prof_error *err)
{
	struct prof_record *edge = &slices->edge;
	edge->kind = span->kind;
	edge->thread = span->thread;
	edge->stack = span->stack;
	uint64_t unmatched = slices->begun.dropped;
	if (prof_spans_put(&slices->begun, edge, err) < 0)
		return -1;
	if (slices->begun.dropped == unmatched)
		return 1;
	const struct prof_track *track = prof_spans_track(&slices->begun, span->thread);
	slices->dropped += track && track->depth;
	return track && !track->depth;
}

int prof_chrome_slices_put(struct prof_chrome_slices *slices, const struct prof_record *span,
			   const struct prof_thread *thread, struct prof_error *err)
{
	if (prof_chrome_phase_of(span->attrs) == 'X')
		return prof_spans_put(&slices->complete, span, err);
	slices->time = unclipped_time(span);
	slices->stamp = (struct prof_chrome_stamp){ .thread = thread,
						    .ts = &slices->time,
						    .tts = cpu_time_of(slices, span) };
	int is_wanted =
		prof_chrome_track_of(span) == PROF_CHROME_OWN_LANE ? pair(slices, span, err) : 1;
	if (is_wanted > 0)
		prof_chrome_write_record(slices->writer, span, &slices->stamp);
	return PROF_MIN(is_wanted, 0);
}

int prof_chrome_slices_end_input(struct prof_chrome_slices *slices, struct prof_error *err)
{
	prof_warn(slices->dropped, "a leave that matches no open span was dropped");
	prof_warn(slices->begun.closed_by_parent, "a span was closed because one around it ended");
	/* A B that stays open takes up its track for good. */
	const struct prof_num never = prof_num_of(INT64_MAX);
	for (uint32_t i = 0; i < slices->begun.track_count; i++) {
		const struct prof_track *track = slices->begun.tracks[i];
		if (track->depth && !prof_chrome_use_thread(slices->writer, track->thread,
							    PROF_CHROME_OWN_LANE, &never))
			return prof_fail_memory(err);
	}
	prof_spans_free(&slices->begun);
	begin_input(slices);
	return prof_spans_end_input(&slices->complete, err);
}

void prof_chrome_slices_free(struct prof_chrome_slices *slices)
{
	prof_spans_free(&slices->complete);
	prof_spans_free(&slices->begun);
}
