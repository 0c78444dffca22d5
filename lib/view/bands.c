#include "view/bands.h"

#include <float.h>
#include <math.h>

#include "format/index/walk.h"
#include "format/stream/stream.h"
#include "record/meta.h"

static int compare_bands(const void *left, const void *right)
{
	const struct prof_band *a = left, *b = right;
	int order = prof_thread_compare(a->thread, b->thread);
	return order ? order
		     : prof_text_compare(a->metric ? a->metric->column : PROF_TEXT(""),
					 b->metric ? b->metric->column : PROF_TEXT(""));
}

static int list_bands(struct prof_bands *bands, const struct prof_index_part *whole,
		      struct prof_error *err)
{
	int64_t end = INT64_MIN;
	bands->origin = INT64_MAX;
	for (size_t i = 0; i < whole->range_count; i++)
		bands->origin = PROF_MIN(bands->origin, whole->ranges[i].first);
	if (!(bands->items = prof_alloc(whole->picture.count + 1, sizeof *bands->items)))
		return prof_fail_memory(err);
	for (; bands->count < whole->picture.count; bands->count++) {
		const struct prof_strip *strip = &whole->picture.strips[bands->count];
		bands->items[bands->count] =
			(struct prof_band){ .thread = strip->thread, .metric = strip->metric };
		end = PROF_MAX(end, strip->end);
	}
	qsort(bands->items, bands->count, sizeof *bands->items, compare_bands);
	/* No more than a double holds exactly, which is a hundred days. */
	bands->length = (int64_t)PROF_MIN(PROF_MAX((prof_wide)end - bands->origin, 1), 1LL << 53);
	return 0;
}

int prof_bands_open(struct prof_bands *bands, const char *path, struct prof_error *err)
{
	struct prof_input in;
	struct prof_index_walk walk = { 0 };
	bands->path = path;
	int result = prof_input_open(&in, path, err);
	if (result == 0)
		result =
			prof_index_open(&walk, &in, &(struct prof_request){ .cell_width = 1 }, err);
	if (result > 0)
		result = list_bands(bands, walk.nodes->parts, err);
	prof_index_close(&walk);
	prof_input_close(&in);
	return result;
}

static int is_in_picture(void *picture, const struct prof_thread *thread, struct prof_error *err)
{
	(void)err;
	const struct prof_picture *self = picture;
	for (size_t i = 0; i < self->count; i++) {
		const struct prof_thread *shown = self->strips[i].thread;
		if (shown && thread ? shown->identity == thread->identity : shown == thread)
			return 1;
	}
	return 0;
}

static struct prof_moment moment_of(const struct prof_bands *bands, int64_t time)
{
	return (struct prof_moment){ .given = true,
				     .time.whole = (int64_t)PROF_MIN(
					     (prof_wide)bands->origin + time, INT64_MAX) };
}

/* Reads the records that the picture needs, and with `sketches` paints the overview of the rest. */
static int read_for(const struct prof_bands *bands, struct prof_picture *picture, double cell_width,
		    bool sketches, struct prof_sink *sink, struct prof_error *err)
{
	const struct prof_request request = {
		.format = &prof_stream_format,
		.start = { .given = true, .time.whole = picture->strips->start },
		.end = { .given = true, .time.whole = picture->strips->end },
		.wants_thread = is_in_picture,
		.context = picture,
		.cell_width = cell_width,
	};
	struct prof_input in;
	struct prof_index_walk walk = { 0 };
	int result =
		prof_input_open(&in, bands->path, err) < 0 || !prof_decode(&in, &request, sink, err)
			? -1
			: 0;
	if (result == 0 && sketches && (result = prof_index_open(&walk, &in, &request, err)) > 0)
		result = prof_index_sketch(&walk, picture, err);
	prof_index_close(&walk);
	prof_input_close(&in);
	return result;
}

static int add_strip(const struct prof_bands *bands, struct prof_picture *picture,
		     const struct prof_band *band, int64_t start, int64_t end, uint32_t columns,
		     struct prof_error *err)
{
	struct prof_strip strip = { band->thread,
				    band->metric,
				    moment_of(bands, start).time.whole,
				    moment_of(bands, end).time.whole,
				    columns,
				    .cells = NULL };
	strip.start = PROF_MIN(strip.start, strip.end - 1);
	return prof_picture_cover(picture, &strip) ? 0 : prof_fail_memory(err);
}

struct painting {
	struct prof_sink sink;
	struct prof_bands *bands;
	struct prof_painter painter;
};

static int put_painted(struct prof_sink *sink, const struct prof_record *rec,
		       struct prof_error *err)
{
	struct painting *self = (struct painting *)sink;
	if (rec->kind == PROF_META && rec->thread && prof_meta_is(rec, "process"))
		prof_map_put(&self->bands->process_names, rec->thread->pid->id,
			     (uintptr_t)prof_name(
				     prof_attrs_text(rec->attrs, "name", &self->painter.scratch)));
	return prof_painter_put(&self->painter, rec, err);
}

static int end_painted(struct prof_sink *sink, struct prof_error *err)
{
	return prof_spans_end_input(&((struct painting *)sink)->painter.spans, err);
}

int prof_bands_paint(struct prof_bands *bands, struct prof_band *const *shown, size_t count,
		     int64_t start, int64_t end, uint32_t columns, struct prof_error *err)
{
	struct prof_picture *picture = &bands->picture;
	prof_picture_free(picture);
	prof_stack_tree_free(&bands->stacks);
	bands->stacks = (struct prof_stack_tree){ 0 };
	picture->stacks = &bands->stacks;
	for (size_t i = 0; i < count; i++)
		if (add_strip(bands, picture, shown[i], start, end, columns, err) < 0)
			return -1;
	if (!count || prof_picture_prime(picture, err) < 0)
		return count ? -1 : 0;
	free(bands->seams);
	if (!(bands->seams = prof_alloc(count * columns, sizeof *bands->seams)))
		return prof_fail_memory(err);
	for (size_t i = 0; i < count; i++)
		picture->strips[i].seams = bands->seams + i * columns;
	struct painting painting = { .sink = { .allows = PROF_ALLOW_SPELLED_STACKS,
					       .put = put_painted,
					       .end_input = end_painted },
				     .bands = bands };
	prof_painter_choose(&painting.painter, picture);
	int result = read_for(bands, picture, prof_strip_cell_width(picture->strips), true,
			      &painting.sink, err);
	prof_painter_free(&painting.painter);
	return result;
}

void prof_bands_free(struct prof_bands *bands)
{
	free(bands->items);
	free(bands->seams);
	prof_map_free(&bands->process_names);
	prof_picture_free(&bands->picture);
	prof_stack_tree_free(&bands->stacks);
	*bands = (struct prof_bands){ 0 };
}

struct inspection {
	struct prof_sink sink;
	struct prof_spans spans;
	struct prof_picture picture; /* only to say which band it is */
	struct prof_num origin;
	const struct prof_name *name;
	uint32_t level;
	double time, reach;
	struct prof_event *event;
};

/* True if the event is nearer than any before, and has been noted but for its attrs. */
static bool consider(struct inspection *self, const struct prof_frame *frame, struct prof_num start,
		     struct prof_num length)
{
	prof_num_subtract(&start, self->origin);
	double after = self->time - prof_num_to_double(start);
	double distance = fmax(fmax(-after, after - prof_num_to_double(length)), 0);
	if (frame->name != self->name || distance > self->reach)
		return false;
	self->reach = distance;
	self->event->frame = frame;
	self->event->start = start;
	self->event->length = length;
	self->event->attrs.len = 0;
	return true;
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	(void)repaired, (void)err;
	struct inspection *self = context;
	if (track->depth != self->level + 1 ||
	    !prof_picture_find(&self->picture, track->thread, NULL))
		return 0;
	struct prof_num length = leave->time;
	prof_num_subtract(&length, track->spans[self->level].start);
	/* A leave repeats the attrs of its enter. */
	if (consider(self, track->stack[self->level], track->spans[self->level].start, length))
		prof_buf_put_text(&self->event->attrs,
				  leave->attrs.len ? leave->attrs
						   : prof_track_attrs(track, self->level));
	return 0;
}

static int put_inspected(struct prof_sink *sink, const struct prof_record *rec,
			 struct prof_error *err)
{
	struct inspection *self = (struct inspection *)sink;
	struct prof_num length = { 0 };
	if (rec->kind == PROF_SAMPLE && rec->has_time && rec->depth > self->level &&
	    prof_picture_find(&self->picture, rec->thread, rec->values[0].metric) &&
	    prof_num_from_double(prof_sample_width(rec->values), &length) &&
	    consider(self, rec->stack[self->level], rec->time, length)) {
		self->event->value = rec->values[0];
		prof_buf_put_text(&self->event->attrs, rec->attrs);
	}
	return prof_spans_put(&self->spans, rec, err);
}

static int end_inspected(struct prof_sink *sink, struct prof_error *err)
{
	return prof_spans_end_input(&((struct inspection *)sink)->spans, err);
}

/* The digests hold the ends of the spans that are open in the one block that is read. */
int prof_bands_inspect(const struct prof_bands *bands, const struct prof_band *band,
		       const struct prof_name *name, uint32_t level, double time, double reach,
		       struct prof_event *event, struct prof_error *err)
{
	struct inspection self = {
		.sink = { .wants = PROF_WANT_ALL,
			  .put = put_inspected,
			  .end_input = end_inspected },
		.spans.handler = { .context = &self, .keep_attrs = true, .close = close_span },
		.origin = prof_num_of(bands->origin),
		.name = name,
		.level = level,
		.time = time,
		.reach = reach,
		.event = event,
	};
	event->frame = NULL;
	event->value.metric = NULL;
	int result =
		add_strip(bands, &self.picture, band, (int64_t)time, (int64_t)time + 1, 1, err);
	if (result == 0)
		result = read_for(bands, &self.picture, DBL_MIN, false, &self.sink, err);
	prof_picture_free(&self.picture);
	prof_spans_free(&self.spans);
	return result;
}
