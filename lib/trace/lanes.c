#include "trace/lanes.h"

#include "record/meta.h"
#include "trace/flow.h"

/* A span looks for its parent on this many lanes, and for an empty lane on as many more, so that
 * thousands of overlapping spans do not take quadratic time. */
#define SEARCHED_LANES 32
/* Groups are found by a hash. One that is displaced merely takes another lane. */
#define GROUP_SLOTS 65536

struct prof_lane {
	const struct prof_thread *thread;
	struct open_span {
		struct prof_interval span;
		struct prof_num given_end; /* before any clipping */
		size_t attrs_start;	   /* in `attrs` */
		size_t attrs_floor;	   /* how much of `attrs` the spans around it need */
	} * open;			   /* outermost first */
	size_t capacity;
	/* The spans from `entered` on have equal times, and their enters are still to be put. */
	uint32_t depth, entered;
	struct prof_buf attrs;
};

static inline const struct prof_interval *with_attrs(const struct prof_lane *lane,
						     struct open_span *open)
{
	open->span.attrs.data = prof_buf_text(&lane->attrs).data + open->attrs_start;
	return &open->span;
}

static struct prof_interval *innermost(const struct prof_lane *lane)
{
	return lane->depth ? &lane->open[lane->depth - 1].span : NULL;
}

static void reverse_ties(struct prof_lane *lane)
{
	struct open_span *outermost = &lane->open[lane->entered];
	size_t attrs_floor = outermost->attrs_floor;
	for (struct open_span *low = outermost, *high = &lane->open[lane->depth - 1]; low <= high;
	     low++, high--) {
		struct open_span inner = *low;
		*low = *high;
		*high = inner;
		low->attrs_floor = high->attrs_floor = lane->attrs.len;
	}
	outermost->attrs_floor = attrs_floor;
}

/* Puts the enters that were held back in case a span with the same times followed. */
static int enter_newest(struct prof_lanes *lanes, struct prof_error *err)
{
	struct prof_lane *lane = lanes->newest;
	if (!lane)
		return 0;
	lanes->newest = NULL;
	if (lane->depth - lane->entered > 1 &&
	    (lanes->children_first || innermost(lane)->flags & PROF_INTERVAL_CHILD_FIRST))
		reverse_ties(lane);
	for (; lane->entered < lane->depth; lane->entered++)
		if (prof_outlet_put(lanes->outlet, lane->thread,
				    with_attrs(lane, &lane->open[lane->entered]), err) < 0)
			return -1;
	return 0;
}

/* True if a is after b by more than rounding explains. */
static bool is_well_after(const struct prof_lanes *lanes, struct prof_num a, struct prof_num b)
{
	if (!prof_num_less(b, a))
		return false;
	int64_t slack = lanes->rounding ? prof_clip_limit(lanes->rounding, b) : 0;
	return prof_num_add(&b, prof_num_of(slack)) && prof_num_less(b, a);
}

/* The attrs let a writer give the span its end back. */
static int leave_clipped(struct prof_lanes *lanes, struct prof_lane *lane, struct open_span *open,
			 struct prof_error *err)
{
	struct prof_interval span = *with_attrs(lane, open);
	struct prof_num cut = open->given_end;
	if (!prof_num_subtract(&cut, span.times.end) || !prof_num_add(&lanes->clipped_time, cut))
		return prof_fail_overflow(err);
	lanes->clipped_spans++;
	lanes->attrs.len = 0;
	prof_buf_put_text(&lanes->attrs, span.attrs);
	prof_attrs_add_num(&lanes->attrs, PROF_TEXT(PROF_CLIPPED_FROM), open->given_end);
	if (is_well_after(lanes, open->given_end, span.times.end))
		prof_attrs_add_num(&lanes->attrs, PROF_TEXT(PROF_CLIPPED_TO), span.times.end);
	span.attrs = prof_buf_text(&lanes->attrs);
	return prof_outlet_put_leave(lanes->outlet, lane->thread, &span, err);
}

static int leave_innermost(struct prof_lanes *lanes, struct prof_lane *lane, struct prof_error *err)
{
	struct open_span *open = &lane->open[lane->entered = --lane->depth];
	lane->attrs.len = open->attrs_floor;
	if (open->span.flags & PROF_INTERVAL_UNCLOSED)
		return 0;
	if (prof_num_less(open->span.times.end, open->given_end))
		return leave_clipped(lanes, lane, open, err);
	return prof_outlet_put_leave(lanes->outlet, lane->thread, with_attrs(lane, open), err);
}

/* For a span that is still open when `next` starts: true if it is to end there. Where either could
 * be clipped, so that `next` might as well be its child, no call is made up. */
static bool gives_way(const struct prof_lanes *lanes, const struct open_span *open,
		      const struct prof_interval *next)
{
	struct prof_num end = open->span.times.end;
	if (!prof_num_less(end, next->times.end) && !(open->span.flags & PROF_INTERVAL_LEAF))
		return false;
	if (next->flags & PROF_INTERVAL_FIRM || open->span.flags & PROF_INTERVAL_FIRM)
		return next->flags & PROF_INTERVAL_FIRM;
	if (is_well_after(lanes, end, next->times.start))
		return false;
	return open->span.flags & PROF_INTERVAL_LEAF ||
	       prof_num_less(open->given_end, next->times.end) ||
	       is_well_after(lanes, next->times.end, end);
}

/* Leaves the lane's spans that are over when `next` starts. */
static int leave_before(struct prof_lanes *lanes, struct prof_lane *lane,
			const struct prof_interval *next, struct prof_error *err)
{
	while (lane->depth) {
		struct open_span *open = &lane->open[lane->depth - 1];
		if (prof_num_less(next->times.start, open->span.times.end)) {
			if (!gives_way(lanes, open, next))
				break;
			open->span.times.end = next->times.start;
		}
		if (leave_innermost(lanes, lane, err) < 0)
			return -1;
	}
	return 0;
}

static bool holds(const struct prof_lanes *lanes, const struct prof_interval *parent,
		  const struct prof_interval *span)
{
	return parent && parent->group == span->group && !(parent->flags & PROF_INTERVAL_LEAF) &&
	       (!is_well_after(lanes, span->times.end, parent->times.end) ||
		parent->flags & PROF_INTERVAL_FIRM);
}

static struct prof_lane *add_lane(struct prof_lanes *lanes)
{
	if (!PROF_GROW(lanes->lanes, lanes->capacity, (size_t)lanes->count + 1))
		return NULL;
	struct prof_lane *lane = &lanes->lanes[lanes->count];
	lane->thread = prof_thread_lane(lanes->thread, lanes->first_number + lanes->count++);
	return lane;
}

/* The lanes that a span looks at: the first ones, then some of the rest in turn. */
static struct prof_lane *nth_searched(struct prof_lanes *lanes, uint32_t n)
{
	if (n < SEARCHED_LANES)
		return &lanes->lanes[n];
	lanes->rover = (lanes->rover + 1) % (lanes->count - SEARCHED_LANES);
	return &lanes->lanes[SEARCHED_LANES + lanes->rover];
}

/* Sets *chosen to the lane of the span's parent, or else to an empty lane, or to NULL. */
static int choose_lane(struct prof_lanes *lanes, const struct prof_interval *span,
		       struct prof_lane **chosen, struct prof_error *err)
{
	struct prof_lane *parent = NULL, *empty = NULL;
	for (uint32_t n = 0; n < PROF_MIN(lanes->count, 2 * SEARCHED_LANES); n++) {
		if (n >= SEARCHED_LANES && (parent || empty))
			break;
		struct prof_lane *lane = nth_searched(lanes, n);
		if (leave_before(lanes, lane, span, err) < 0)
			return -1;
		if (!lane->depth && !empty)
			empty = lane;
		else if (holds(lanes, innermost(lane), span) &&
			 (!parent ||
			  prof_times_before(&innermost(parent)->times, &innermost(lane)->times)))
			parent = lane;
	}
	*chosen = parent ? parent : empty;
	return 0;
}

/* The lane on which the span can nest in its group, or NULL. */
static int find_group(struct prof_lanes *lanes, const struct prof_interval *span,
		      struct prof_lane **chosen, struct prof_error *err)
{
	if (!lanes->by_group && !(lanes->by_group = prof_alloc(GROUP_SLOTS, sizeof(uint32_t))))
		return prof_fail_memory(err);
	uint32_t index = lanes->by_group[span->group % GROUP_SLOTS];
	if (index >= lanes->count)
		return 0;
	if (leave_before(lanes, &lanes->lanes[index], span, err) < 0)
		return -1;
	if (holds(lanes, innermost(&lanes->lanes[index]), span))
		*chosen = &lanes->lanes[index];
	return 0;
}

static int push(struct prof_lanes *lanes, struct prof_lane *lane, const struct prof_interval *span,
		struct prof_error *err)
{
	if (lane->depth == PROF_MAX_DEPTH)
		return prof_fail(err, "spans nest deeper than the limit of %d", PROF_MAX_DEPTH);
	if (!PROF_GROW(lane->open, lane->capacity, (size_t)lane->depth + 1))
		return prof_fail_memory(err);
	const struct prof_interval *parent = innermost(lane);
	struct open_span *open = &lane->open[lane->depth];
	open->span = *span;
	open->given_end = span->times.end;
	open->attrs_start = open->attrs_floor = lane->attrs.len;
	if (parent && prof_num_less(parent->times.end, span->times.end)) {
		open->span.times.end = parent->times.end;
		open->span.flags |= parent->flags & PROF_INTERVAL_FIRM;
	}
	if (span->attrs.len) {
		prof_buf_put_text(&lane->attrs, span->attrs);
		if (lane->attrs.len == open->attrs_start)
			return prof_fail_memory(err);
	}
	lane->depth++;
	lanes->newest = lane;
	return 0;
}

/* Times that only clipping has made equal are no tie. */
static bool ties_with_newest(const struct prof_lanes *lanes, const struct prof_interval *span)
{
	if (!lanes->newest)
		return false;
	const struct open_span *newest = &lanes->newest->open[lanes->newest->depth - 1];
	const struct prof_times given = { newest->span.times.start, newest->given_end };
	return !memcmp(&given, &span->times, sizeof given) &&
	       !((newest->span.flags | span->flags) & PROF_INTERVAL_LEAF) &&
	       prof_num_less(span->times.start, span->times.end) &&
	       newest->span.group == span->group;
}

static int place_span(struct prof_lanes *lanes, const struct prof_interval *span,
		      struct prof_error *err)
{
	if (ties_with_newest(lanes, span))
		return push(lanes, lanes->newest, span, err);
	struct prof_lane *lane = NULL;
	if (enter_newest(lanes, err) < 0 ||
	    (span->group && find_group(lanes, span, &lane, err) < 0))
		return -1;
	if (!lane && choose_lane(lanes, span, &lane, err) < 0)
		return -1;
	if (!lane && !(lane = add_lane(lanes)))
		return prof_fail_memory(err);
	if (span->group)
		lanes->by_group[span->group % GROUP_SLOTS] = (uint32_t)(lane - lanes->lanes);
	return push(lanes, lane, span, err);
}

/* A point at a span's very end lies inside it, but an end without a begin comes after. */
static bool is_over(const struct prof_interval *span, const struct prof_interval *next)
{
	return next->kind == PROF_INTERVAL_END ? !prof_num_less(next->times.start, span->times.end)
					       : prof_num_less(span->times.end, next->times.start);
}

static int leave_over(struct prof_lanes *lanes, struct prof_lane *lane,
		      const struct prof_interval *next, struct prof_error *err)
{
	while (lane->depth && is_over(innermost(lane), next))
		if (leave_innermost(lanes, lane, err) < 0)
			return -1;
	return 0;
}

static bool belongs_to_open_span(const struct prof_interval *point)
{
	struct prof_flow flow;
	const struct prof_record mark = { .kind = PROF_MARK, .attrs = point->attrs };
	return point->kind == PROF_INTERVAL_POINT &&
	       (point->flags & PROF_INTERVAL_IN_SPAN ||
		(prof_flow_of(&mark, &flow) && !flow.binds_next));
}

/* Of spans that overlap, as kernels do, a flow's mark belongs to the one that began last. */
static int find_bound_lane(struct prof_lanes *lanes, const struct prof_interval *mark,
			   struct prof_lane **chosen, struct prof_error *err)
{
	for (uint32_t n = 1; n < PROF_MIN(lanes->count, SEARCHED_LANES); n++) {
		struct prof_lane *lane = &lanes->lanes[n];
		if (leave_over(lanes, lane, mark, err) < 0)
			return -1;
		if (lane->depth &&
		    (!(*chosen)->depth ||
		     prof_times_before(&innermost(*chosen)->times, &innermost(lane)->times)))
			*chosen = lane;
	}
	return 0;
}

static int place(void *context, const struct prof_interval *interval, struct prof_error *err)
{
	struct prof_lanes *lanes = context;
	if (interval->kind == PROF_INTERVAL_SPAN)
		return place_span(lanes, interval, err);
	if (enter_newest(lanes, err) < 0)
		return -1;
	struct prof_lane *lane = lanes->lanes;
	if (leave_over(lanes, lane, interval, err) < 0 ||
	    (lanes->count > 1 && belongs_to_open_span(interval) &&
	     find_bound_lane(lanes, interval, &lane, err) < 0))
		return -1;
	return prof_outlet_put(lanes->outlet, lane->thread, interval, err);
}

int prof_lanes_put(struct prof_lanes *lanes, const struct prof_sorter *sorter,
		   const struct prof_thread *thread, uint32_t first_number, struct prof_error *err)
{
	lanes->thread = thread;
	lanes->first_number = first_number;
	lanes->count = lanes->rover = 0;
	if (!add_lane(lanes))
		return prof_fail_memory(err);
	if (prof_intervals_read(sorter, thread->identity, place, lanes, err) < 0 ||
	    enter_newest(lanes, err) < 0)
		return -1;
	for (uint32_t i = 0; i < lanes->count; i++)
		while (lanes->lanes[i].depth)
			if (leave_innermost(lanes, &lanes->lanes[i], err) < 0)
				return -1;
	return 0;
}

int prof_lanes_put_clipped(struct prof_lanes *lanes, struct prof_error *err)
{
	if (!lanes->clipped_spans)
		return 0;
	lanes->attrs.len = 0;
	prof_attrs_add_num(&lanes->attrs, PROF_TEXT("spans"),
			   prof_num_of((int64_t)lanes->clipped_spans));
	prof_attrs_add_num(&lanes->attrs, PROF_TEXT("time"), lanes->clipped_time);
	return prof_put_meta(lanes->outlet->sink, PROF_CLIPPED_META, NULL,
			     prof_buf_text(&lanes->attrs), err);
}

void prof_lanes_free(struct prof_lanes *lanes)
{
	for (size_t i = 0; i < lanes->capacity; i++) {
		free(lanes->lanes[i].open);
		prof_buf_free(&lanes->lanes[i].attrs);
	}
	free(lanes->lanes);
	free(lanes->by_group);
	prof_buf_free(&lanes->attrs);
}
