/* Any later record may have an earlier time, or be a span that --during names. So where a window
 * depends on those, what can still fall inside it is queued, and cut when all has been read:
 *
 *   cut -> causes, or clip to the bounds so far -> [slowest] -> gather -> queue
 *   queue -> [fan-out] -> [slowest] -> clip to the windows -> gather */
#include "filter/cut/cut.h"

#include "analysis/time-range.h"
#include "base/note.h"
#include "base/pool.h"
#include "base/unit.h"
#include "filter/carry.h"
#include "filter/cut/slowest.h"
#include "filter/link/fan-out.h"
#include "filter/link/refusal.h"
#include "format/one-clock.h"
#include "record/queue.h"

struct cut {
	struct prof_sink sink;
	struct prof_cut_options *options;
	struct prof_sink *gather, *out;
	struct prof_time_range range;
	bool queueing, kept_any;

	struct prof_window bounds;
	struct prof_window *windows; /* of --during */
	size_t window_count, window_capacity;
	struct prof_slowest slowest;
	struct prof_causes causes;
	uint64_t span_count;

	/* One thread takes from the queue while another clips, so they share no cache line. */
	char gap[2 * PROF_CACHE_LINE];
	struct prof_store store;
	struct prof_queue queue;
	struct prof_sink *fan_out;
};

/* It has no `next`: what ends and finishes the output depends on whether records are queued. */
struct gather {
	struct prof_sink sink;
	struct cut *cut;
};

PROF_OPTION_PARSER(prof_option_moment)
{
	struct prof_moment *moment = option->target;
	struct prof_text rest = prof_text_of(text);
	*moment = (struct prof_moment){ .given = true, .relative = prof_text_skip(&rest, "+") };
	bool negative = !moment->relative && prof_text_skip(&rest, "-");
	struct prof_num size;
	if (!prof_parse_quantity(rest, PROF_TIME, &size) || size.whole < 0)
		return prof_fail(
			err, "'%s' is not a time such as 1.5s, or +20ms from the beginning", text);
	(negative ? prof_num_subtract : prof_num_add)(&moment->time, size);
	return 0;
}

static int find_bounds(void *context, struct prof_num time, struct prof_window *window,
		       struct prof_error *err)
{
	(void)err;
	*window = ((struct cut *)context)->bounds;
	return prof_num_less(time, window->end) && prof_num_less(window->start, window->end);
}

static int find_during(void *context, struct prof_num time, struct prof_window *window,
		       struct prof_error *err)
{
	(void)err;
	const struct cut *self = context;
	size_t low = 0, high = self->window_count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (prof_num_less(time, self->windows[middle].end))
			high = middle;
		else
			low = middle + 1;
	}
	if (low < self->window_count)
		*window = self->windows[low];
	return low < self->window_count;
}

static int find_window(void *context, struct prof_num time, struct prof_window *window,
		       struct prof_error *err)
{
	const struct cut *self = context;
	return (self->options->during.count ? find_during : find_bounds)(context, time, window,
									 err);
}

static int add_window(struct cut *self, struct prof_num start, struct prof_num end,
		      struct prof_error *err)
{
	if (!PROF_GROW(self->windows, self->window_capacity, self->window_count + 1))
		return prof_fail_memory(err);
	self->windows[self->window_count++] = (struct prof_window){ .start = start, .end = end };
	return 0;
}

static int see_leave(struct cut *self, const struct prof_record *leave, struct prof_error *err)
{
	int found = prof_patterns_match_name(&self->options->during, leave->stack[0]->name, err);
	if (found <= 0)
		return found;
	struct prof_num start = leave->time;
	if (!leave->has_duration || !prof_num_subtract(&start, leave->duration))
		return prof_fail_overflow(err);
	return add_window(self, start, leave->time, err);
}

static int add_slowest(struct cut *self, struct prof_error *err)
{
	struct prof_slowest *slowest = &self->slowest;
	if (prof_slowest_choose(slowest, self->options->slowest, self->bounds.start,
				self->bounds.end, err))
		return -1;
	for (size_t i = 0; i < slowest->count; i++)
		if (add_window(self, slowest->chosen[i].start, slowest->chosen[i].end, err))
			return -1;
	if (slowest->count < self->options->slowest)
		prof_note("--slowest %ju found only %zu to choose from",
			  (uintmax_t)self->options->slowest, slowest->count);
	return 0;
}

/* True if a window launched the linked span, itself or by way of others. Some tracers put a launch
 * at the very end of its span, and so of that span's window. */
static bool is_launched(struct cut *self, const struct prof_link *link)
{
	struct prof_num time = link->cause.time, before = time;
	if (link->cause.is_past_start)
		prof_num_subtract(&before, (struct prof_num){ 0, 1 });
	struct prof_window window;
	return (link->via && link->via->notes[0]) ||
	       (find_window(self, before, &window, NULL) && !prof_num_less(time, window.start));
}

static int note_relay(void *context, struct prof_relay *relay, struct prof_error *err)
{
	(void)err;
	relay->notes[0] = is_launched(context, &relay->link);
	return 0;
}

static int is_followed(void *context, struct prof_error *err)
{
	struct cut *self = context;
	struct prof_links *links = &self->causes.links;
	if (links->next.place.opened != self->span_count++ || !links->has_next)
		return 0;
	bool is_kept = is_launched(self, &links->next);
	return prof_links_advance(links, err) < 0 ? -1 : is_kept;
}

static int settle_links(struct cut *self, struct prof_error *err)
{
	int has_links = prof_causes_pair(&self->causes, err);
	if (has_links)
		return has_links < 0
			       ? -1
			       : prof_links_settle(&self->causes.links, note_relay, self, err);
	struct prof_sink *refusal = prof_link_refusal_new(&self->causes);
	if (!refusal)
		return prof_fail_memory(err);
	if (prof_queue_drain(&self->store, &self->queue, refusal, err) == 0)
		prof_sink_finish(refusal, err);
	prof_sink_destroy(refusal);
	return -1;
}

static int compare_starts(const void *a, const void *b)
{
	return prof_num_compare(((const struct prof_window *)a)->start,
				((const struct prof_window *)b)->start);
}

/* Sorts the windows, joins those that touch, and trims them to the bounds. */
static void settle_windows(struct cut *self)
{
	if (!self->window_count)
		return;
	qsort(self->windows, self->window_count, sizeof *self->windows, compare_starts);
	size_t count = 0;
	for (size_t i = 0; i < self->window_count; i++) {
		struct prof_window window = self->windows[i];
		window.sink = self->bounds.sink;
		if (prof_num_less(window.start, self->bounds.start))
			window.start = self->bounds.start;
		if (prof_num_less(self->bounds.end, window.end))
			window.end = self->bounds.end;
		if (!prof_num_less(window.start, window.end))
			continue;
		if (!count || prof_num_less(self->windows[count - 1].end, window.start))
			self->windows[count++] = window;
		else if (prof_num_less(self->windows[count - 1].end, window.end))
			self->windows[count - 1].end = window.end;
	}
	self->window_count = count;
}

static int gather_put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct cut *self = ((struct gather *)sink)->cut;
	if (!self->queueing) {
		self->kept_any |= rec->kind != PROF_META;
		return prof_sink_put(self->out, rec, err);
	}
	if (rec->kind == PROF_LEAVE && self->options->during.count && !self->options->slowest &&
	    see_leave(self, rec, err))
		return -1;
	return prof_queue_add(&self->store, &self->queue, rec, err);
}

static int gather_end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct cut *self = ((struct gather *)sink)->cut;
	return self->queueing ? prof_queue_end_input(&self->store, &self->queue, err)
			      : prof_sink_end_input(self->out, err);
}

static struct prof_sink *gather_new(struct cut *cut)
{
	const struct prof_sink methods = { .put = gather_put, .end_input = gather_end_input };
	struct gather *gather = prof_sink_new(sizeof *gather, &methods);
	if (!gather)
		return NULL;
	gather->cut = cut;
	return &gather->sink;
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct cut *self = (struct cut *)sink;
	bool may_move = !self->range.known || prof_num_less(rec->time, self->range.first);
	prof_time_range_add(&self->range, rec);
	if (may_move && !prof_cut_needs_all(self->options))
		self->bounds.end =
			prof_moment_time(self->options->end, self->range.first, PROF_LATEST);
	return !rec->has_time && prof_clip_check(rec, err) ? -1
							   : prof_sink_put(sink->next, rec, err);
}

static int pass_one(void *context, struct prof_error *err)
{
	struct cut *self = context;
	if (prof_queue_is_empty(&self->queue))
		return 0;
	return prof_queue_pass_one(&self->store, &self->queue, self->fan_out, err) ? -1 : 1;
}

static int cut_queue(struct cut *self, struct prof_error *err)
{
	const struct prof_cut_options *options = self->options;
	self->queueing = false;
	self->bounds.start = prof_moment_time(options->start, self->range.first, PROF_EARLIEST);
	self->bounds.end = prof_moment_time(options->end, self->range.first, PROF_LATEST);
	self->bounds.sink = self->gather;
	if (options->slowest && add_slowest(self, err))
		return -1;
	settle_windows(self);
	if (options->follow && settle_links(self, err))
		return -1;
	struct prof_windows windows = { self, find_window };
	struct prof_sink *clip = prof_carrying_clip_new(windows, gather_new(self));
	if (clip && options->follow)
		prof_clip_keep_whole(clip->next, is_followed);
	if (options->slowest)
		clip = prof_slowest_new(&self->slowest, clip);
	if (prof_cut_needs_all(options))
		clip = self->fan_out = prof_fan_out_new(clip);
	int result = !clip	     ? prof_fail_memory(err)
		     : self->fan_out ? prof_fan_out_run(clip, pass_one, self, err)
				     : prof_queue_drain(&self->store, &self->queue, clip, err);
	prof_sink_destroy(clip);
	return result;
}

static void warn_of_nothing(const struct prof_time_range *range)
{
	struct prof_buf text = { 0 };
	prof_buf_put_num(&text, range->first);
	prof_buf_puts(&text, "ns to ");
	prof_buf_put_num(&text, range->last);
	prof_warn(1, "nothing lies in the window; the input runs from %sns",
		  prof_buf_string(&text));
	prof_buf_free(&text);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	struct cut *self = (struct cut *)sink;
	if (self->queueing && cut_queue(self, err))
		return -1;
	prof_patterns_report(&self->options->during);
	if (self->range.known && !self->kept_any && !self->options->during.count)
		warn_of_nothing(&self->range);
	return prof_sink_finish(self->out, err);
}

static void release(struct prof_sink *sink)
{
	struct cut *self = (struct cut *)sink;
	prof_sink_destroy(self->out);
	prof_queue_free(&self->queue);
	prof_store_free(&self->store);
	free(self->windows);
	prof_slowest_free(&self->slowest);
	prof_causes_free(&self->causes);
}

struct prof_sink *prof_cut_new(struct prof_cut_options *options, struct prof_sink *next)
{
	const struct prof_sink methods = { .wants = options->follow ? PROF_CAUSES_WANTS : 0,
					   /* Their text would not outlast a turn of the fan-out. */
					   .allows = prof_cut_needs_all(options)
							     ? 0
							     : PROF_ALLOW_SPELLED_STACKS,
					   .put = put,
					   .finish = finish,
					   .release = release };
	struct cut *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->options = options;
	self->out = next;
	self->slowest.names = &options->during;
	self->causes.options = &options->links;
	self->queueing = options->start.relative || options->end.relative ||
			 options->during.count || options->follow;
	struct prof_sink *survey = self->gather = gather_new(self);
	if (options->slowest)
		survey = prof_slowest_new(&self->slowest, survey);
	self->bounds = (struct prof_window){ PROF_EARLIEST, PROF_LATEST, survey };
	if (!options->start.relative && !prof_cut_needs_all(options))
		self->bounds.start =
			prof_moment_time(options->start, self->range.first, PROF_EARLIEST);
	const struct prof_windows bounds = { self, find_bounds };
	self->sink.next = options->follow ? prof_causes_new(&self->causes, survey)
					  : prof_carrying_clip_new(bounds, survey);
	if (self->sink.next)
		return prof_one_clock_new(&self->sink);
	prof_sink_destroy(&self->sink);
	return NULL;
}
