#include "trace/picture.h"

#include <math.h>

#include "record/escape.h"

#define WIDE_CELLS 2

/* A track's state. */
struct brush {
	uint64_t turn;
	const struct prof_strip *strip; /* or NULL */
	double cells_per_nanosecond;
	struct prof_num since;
};

/* The cells from `first` up to `end` are to show a stack. */
struct stroke {
	uint32_t first, end, faintness;
};

static uint64_t key_of(const struct prof_thread *thread, const struct prof_metric *metric)
{
	return prof_map_pair(thread ? thread->identity->id + 1 : 0, metric ? metric->id + 1 : 0);
}

struct prof_strip *prof_picture_find(const struct prof_picture *picture,
				     const struct prof_thread *thread,
				     const struct prof_metric *metric)
{
	uint64_t number = prof_map_get(&picture->by_key, key_of(thread, metric));
	return number ? &picture->strips[number - 1] : NULL;
}

struct prof_strip *prof_picture_cover(struct prof_picture *picture, const struct prof_strip *like)
{
	struct prof_strip *strip = prof_picture_find(picture, like->thread, like->metric);
	if (strip) {
		strip->thread = like->thread;
		strip->start = PROF_MIN(strip->start, like->start);
		strip->end = PROF_MAX(strip->end, like->end);
		strip->count += like->count;
		return strip;
	}
	if (!PROF_GROW(picture->strips, picture->capacity, picture->count + 1) ||
	    !prof_map_put(&picture->by_key, key_of(like->thread, like->metric), picture->count + 1))
		return NULL;
	picture->strips[picture->count] = *like;
	return &picture->strips[picture->count++];
}

int prof_picture_prime(struct prof_picture *picture, struct prof_error *err)
{
	size_t count = 0;
	for (size_t i = 0; i < picture->count; i++)
		count += picture->strips[i].count;
	uint32_t *cells = picture->cells = prof_alloc(count + 1, sizeof *cells);
	if (!cells)
		return prof_fail_memory(err);
	for (size_t i = 0; i < picture->count; cells += picture->strips[i++].count)
		picture->strips[i].cells = cells;
	return 0;
}

void prof_picture_free(struct prof_picture *picture)
{
	free(picture->strips);
	free(picture->cells);
	prof_map_free(&picture->by_key);
	*picture = (struct prof_picture){ .stacks = picture->stacks };
}

/* A double cannot hold a date in nanoseconds, so this subtracts first. */
static inline double since_start(const struct prof_strip *strip, struct prof_num time)
{
	int64_t whole;
	if (__builtin_sub_overflow(time.whole, strip->start, &whole))
		return (double)time.whole - (double)strip->start;
	return (double)whole + (double)time.billionths * 1e-9;
}

/* How many cells have their middle before that place. */
static inline uint32_t middles_before(const struct prof_strip *strip, double place)
{
	return place < 0.5 ? 0 : place >= strip->count ? strip->count : (uint32_t)(place + 0.5);
}

/* For what lasts between two places, which count cells. False if it changes none. */
static inline bool plan(const struct prof_strip *strip, double from, double to, bool is_faint,
			struct stroke *stroke)
{
	*stroke = (struct stroke){ middles_before(strip, from), middles_before(strip, to), 0 };
	if (stroke->first < stroke->end && !is_faint)
		return true;
	if ((from < 0 && to <= 0) || from >= strip->count)
		return false;
	uint32_t cell = (uint32_t)fmin(fmax((from + to) / 2, 0), strip->count - 1);
	*stroke = (struct stroke){ cell, cell + 1, PROF_FAINT };
	return !strip->cells[cell];
}

static void paint(const struct prof_strip *strip, struct stroke stroke, uint32_t node)
{
	for (uint32_t i = stroke.first; node && node != PROF_NO_CALL_NODE && i < stroke.end; i++)
		strip->cells[i] = 2 * node + stroke.faintness;
}

static uint32_t copy_stack(struct prof_stack_tree *to, struct prof_stack_tree *from, uint32_t node)
{
	prof_call_tree_spell(&from->calls, node);
	uint32_t copy = 0;
	for (size_t i = 0; i < from->calls.depth; i++)
		copy = prof_stack_tree_push(to, copy, from->by_id[from->calls.frames[i]]);
	return copy;
}

void prof_picture_add(struct prof_picture *picture, const struct prof_picture *from)
{
	for (size_t i = 0; i < from->count; i++) {
		const struct prof_strip *part = &from->strips[i];
		const struct prof_strip *strip =
			prof_picture_find(picture, part->thread, part->metric);
		if (!strip)
			continue;
		double start =
			since_start(strip, prof_num_of(part->start)) / prof_strip_cell_width(strip);
		double step = prof_strip_cell_width(part) / prof_strip_cell_width(strip);
		for (uint32_t first = 0, end = 0; first < part->count; first = end) {
			uint32_t cell = part->cells[first];
			while (++end < part->count && part->cells[end] == cell &&
			       !(cell & PROF_FAINT))
				continue;
			struct stroke stroke;
			if (cell && plan(strip, start + first * step, start + end * step,
					 cell & PROF_FAINT, &stroke))
				paint(strip, stroke,
				      copy_stack(picture->stacks, from->stacks, cell / 2));
		}
	}
}

double prof_sample_width(const struct prof_value *value)
{
	return fmax(prof_num_to_double(value->amount), 0) *
	       (double)prof_metric_nanoseconds(value->metric);
}

static PROF_OUT_OF_LINE void dip(const struct prof_painter *painter, struct prof_track *track)
{
	struct brush *brush = track->state;
	brush->turn = painter->turn;
	brush->strip = prof_picture_find(painter->picture, track->thread, NULL);
	brush->cells_per_nanosecond = brush->strip ? 1 / prof_strip_cell_width(brush->strip) : 0;
	memset(track->memo, 0, track->depth * sizeof *track->memo);
}

/* Paints the time up to an enter or leave. The span of an enter was not open then. */
static inline int pass(void *context, struct prof_track *track, const struct prof_record *span,
		       struct prof_error *err)
{
	(void)err;
	struct prof_painter *painter = context;
	struct brush *brush = track->state;
	painter->latest = track;
	if (brush->turn != painter->turn)
		dip(painter, track);
	const struct prof_strip *strip = brush->strip;
	bool is_enter = span->kind == PROF_ENTER;
	struct stroke stroke;
	if (strip && track->depth > is_enter &&
	    plan(strip, since_start(strip, brush->since) * brush->cells_per_nanosecond,
		 since_start(strip, span->time) * brush->cells_per_nanosecond, false, &stroke)) {
		track->depth -= is_enter;
		paint(strip, stroke, prof_stack_tree_of_track(painter->picture->stacks, track));
		track->depth += is_enter;
	}
	brush->since = span->time;
	return 0;
}

static int pass_leave(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	(void)repaired;
	pass(context, track, leave, err);
	const struct brush *brush = track->state;
	const struct prof_strip *strip = brush->strip;
	if (!strip || !strip->seams)
		return 0;
	double from = since_start(strip, track->spans[track->depth - 1].start) *
		      brush->cells_per_nanosecond;
	double to = since_start(strip, leave->time) * brush->cells_per_nanosecond;
	uint32_t cell = middles_before(strip, to);
	if (to - from >= WIDE_CELLS && cell < strip->count &&
	    (!strip->seams[cell] || track->depth < strip->seams[cell]))
		strip->seams[cell] = track->depth;
	return 0;
}

static uint32_t stack_of_sample(struct prof_painter *painter, const struct prof_record *rec)
{
	struct prof_stack_tree *stacks = painter->picture->stacks;
	uint32_t node = 0;
	for (uint32_t i = 0; i < rec->depth; i++)
		node = prof_stack_tree_push(stacks, node, &rec->stack[i]->name->bare);
	for (struct prof_text rest = rec->spelled_stack; rest.len;)
		node = prof_stack_tree_push(stacks, node,
					    prof_frame_named(prof_unescape(
						    prof_text_cut(&rest, ';'), &painter->scratch)));
	return node ? node
		    : prof_stack_tree_push(stacks, 0, prof_frame_named(PROF_TEXT(PROF_NO_STACK)));
}

/* One without a width takes the whole of its cell. */
static void paint_sample(struct prof_painter *painter, const struct prof_record *rec)
{
	const struct prof_strip *strip =
		prof_picture_find(painter->picture, rec->thread, rec->values[0].metric);
	if (!strip)
		return;
	double from = since_start(strip, rec->time) / prof_strip_cell_width(strip);
	double width = prof_sample_width(rec->values) / prof_strip_cell_width(strip);
	struct stroke stroke;
	if (!plan(strip, from, from + width, false, &stroke))
		return;
	stroke.faintness &= width > 0;
	paint(strip, stroke, stack_of_sample(painter, rec));
}

void prof_painter_choose(struct prof_painter *painter, struct prof_picture *picture)
{
	painter->picture = picture;
	painter->turn++;
	painter->latest = NULL;
	painter->spans.handler = (struct prof_span_handler){ .context = painter,
							     .state_size = sizeof(struct brush),
							     .open = pass,
							     .close = pass_leave };
}

int prof_painter_put(struct prof_painter *painter, const struct prof_record *rec,
		     struct prof_error *err)
{
	if (rec->kind == PROF_SAMPLE && rec->has_time)
		paint_sample(painter, rec);
	return prof_spans_put(&painter->spans, rec, err);
}

bool prof_painter_misses(const struct prof_painter *painter, const struct prof_thread *thread,
			 struct prof_num start, struct prof_num end)
{
	const struct prof_track *track = painter->latest;
	if (!track || track->thread != thread || prof_num_less(start, track->last_span_time))
		return false;
	const struct brush *brush = track->state;
	struct stroke stroke = { 0 };
	return brush->strip &&
	       (!plan(brush->strip, since_start(brush->strip, start) * brush->cells_per_nanosecond,
		      since_start(brush->strip, end) * brush->cells_per_nanosecond, false,
		      &stroke) ||
		(stroke.faintness && track->depth));
}

void prof_painter_free(struct prof_painter *painter)
{
	prof_spans_free(&painter->spans);
	prof_buf_free(&painter->scratch);
}
