#include "trace/pairs.h"

#include "analysis/spans.h"
#include "record/attrs.h"

int prof_pairs_begin(struct prof_pairs *pairs, const struct prof_interval *begin,
		     struct prof_error *err)
{
	if (pairs->depth == PROF_MAX_DEPTH)
		return prof_fail(err, "spans nest deeper than the limit of %d", PROF_MAX_DEPTH);
	if (!PROF_GROW(pairs->open, pairs->capacity, (size_t)pairs->depth + 1))
		return prof_fail_memory(err);
	struct prof_begin *open = &pairs->open[pairs->depth++];
	open->time = begin->times.start;
	open->frame = begin->frame;
	open->flags = begin->flags & PROF_INTERVAL_START_READING;
	if (open->flags)
		open->reading = begin->readings.start;
	open->thread = begin->thread;
	open->attrs_start = pairs->attrs.len;
	if (begin->attrs.len)
		prof_buf_put_text(&pairs->attrs, begin->attrs);
	return 0;
}

static void add_if_other(struct prof_buf *attrs, const char *key, const struct prof_name *at_begin,
			 const struct prof_name *at_end)
{
	if (at_begin != at_end)
		prof_attrs_add_text(attrs, prof_text_of(key), at_end->text);
}

/* An end is taken to repeat the name and thread of its begin, and maybe an attr. This says the
 * rest. */
static void make_own_attrs(struct prof_pairs *pairs, const struct prof_interval *span,
			   const struct prof_interval *end)
{
	struct prof_buf *own = &pairs->own_attrs;
	struct prof_text at_begin = PROF_TEXT(""), at_end = PROF_TEXT(""), rest = end->attrs;
	if (pairs->repeated_attr) {
		at_begin = pairs->repeated_attr(span->attrs);
		at_end = pairs->repeated_attr(end->attrs);
	}
	bool is_repeated = prof_text_equal(at_begin, at_end);
	if (is_repeated && rest.len == at_end.len)
		rest.len = 0;
	struct prof_attr attr;
	while (rest.len && prof_attrs_next(&rest, &attr)) {
		if (is_repeated && attr.whole.data == at_end.data)
			continue;
		prof_attrs_append(own, PROF_TEXT("end."));
		prof_buf_put_text(own, attr.whole);
	}
	if (at_begin.len && !at_end.len && prof_attrs_next(&at_begin, &attr)) {
		prof_attrs_append(own, PROF_TEXT("end."));
		prof_buf_put_text(own, attr.key);
		prof_buf_puts(own, ":=null");
	}
	if (end->frame)
		add_if_other(own, "end.name", span->frame->name, end->frame->name);
	if (span->thread && end->thread) {
		add_if_other(own, "end.pid", span->thread->pid, end->thread->pid);
		add_if_other(own, "end.tid", span->thread->tid, end->thread->tid);
	}
}

/* The begin's attrs, which lie last in the buffer, and then the end's own. */
static void join_attrs(struct prof_pairs *pairs, const struct prof_begin *open,
		       const struct prof_interval *end, struct prof_interval *span)
{
	struct prof_buf *attrs = &pairs->attrs, *own = &pairs->own_attrs;
	size_t begin_len = attrs->len - open->attrs_start;
	span->attrs =
		(struct prof_text){ prof_buf_text(attrs).data + open->attrs_start, begin_len };
	own->len = 0;
	if (end)
		make_own_attrs(pairs, span, end);
	if (own->len) {
		prof_buf_put(attrs, ";", begin_len > 0);
		prof_buf_put_text(attrs, prof_buf_text(own));
		span->attrs = (struct prof_text){ prof_buf_text(attrs).data + open->attrs_start,
						  attrs->len - open->attrs_start };
		span->end_attrs_len = span->attrs.len - begin_len;
	}
	attrs->len = open->attrs_start;
}

uint32_t prof_pairs_find(const struct prof_pairs *pairs, const struct prof_frame *frame)
{
	for (uint32_t depth = pairs->depth; depth && pairs->depth - depth < PROF_SEARCHED_DEPTH;
	     depth--)
		if (pairs->open[depth - 1].frame == frame)
			return depth;
	return 0;
}

void prof_pairs_raise(struct prof_pairs *pairs, uint32_t depth)
{
	if (depth == pairs->depth)
		return;
	struct prof_begin *open = &pairs->open[depth - 1], raised = *open;
	struct prof_buf *attrs = &pairs->attrs, *moved = &pairs->own_attrs;
	size_t len = open[1].attrs_start - raised.attrs_start;
	for (; depth < pairs->depth; depth++, open++) {
		open[0] = open[1];
		open->attrs_start -= len;
	}
	*open = raised;
	open->attrs_start = attrs->len - len;
	if (!len)
		return;
	char *start = attrs->data + raised.attrs_start;
	moved->len = 0;
	prof_buf_put(moved, start, len);
	memmove(start, start + len, open->attrs_start - raised.attrs_start);
	memcpy(attrs->data + open->attrs_start, prof_buf_text(moved).data, moved->len);
}

void prof_pairs_stray(struct prof_pairs *pairs, const struct prof_interval *end,
		      struct prof_interval *stray)
{
	/* Under its own name it might close a span that was given whole. */
	struct prof_begin none = { .attrs_start = pairs->attrs.len };
	*stray = *end;
	stray->frame = prof_frame_named(PROF_TEXT(PROF_UNMATCHED_END));
	join_attrs(pairs, &none, end, stray);
}

void prof_pairs_end(struct prof_pairs *pairs, const struct prof_interval *end,
		    struct prof_interval *span)
{
	const struct prof_begin *open = &pairs->open[--pairs->depth];
	span->kind = PROF_INTERVAL_SPAN;
	span->flags = open->flags | PROF_INTERVAL_CHILD_FIRST;
	span->times.start = open->time;
	span->times.end = end ? end->times.start : prof_num_of(INT64_MAX);
	span->frame = open->frame;
	span->readings.start = open->reading;
	span->thread = open->thread;
	span->group = span->end_attrs_len = 0;
	if (!end) {
		span->flags |= PROF_INTERVAL_UNCLOSED;
	} else if (end->flags & PROF_INTERVAL_START_READING) {
		span->flags |= PROF_INTERVAL_END_READING;
		span->readings.end = end->readings.start;
	}
	span->attrs = PROF_TEXT("");
	if (pairs->attrs.len || (end && (end->attrs.len || end->thread != open->thread ||
					 (end->frame && end->frame != open->frame))))
		join_attrs(pairs, open, end, span);
}

int prof_pairs_put(struct prof_pairs *pairs, struct prof_outlet *outlet,
		   const struct prof_thread *thread, const struct prof_interval *interval,
		   struct prof_error *err)
{
	if (interval->kind == PROF_INTERVAL_END) {
		struct prof_interval span;
		if (!pairs->depth) {
			prof_pairs_stray(pairs, interval, &span);
			return prof_outlet_put(outlet, thread, &span, err);
		}
		if (interval->frame && interval->frame != pairs->open[pairs->depth - 1].frame)
			for (uint32_t depth = prof_pairs_find(pairs, interval->frame);
			     depth && depth < pairs->depth;)
				prof_pairs_end(pairs, NULL, &span);
		prof_pairs_end(pairs, interval, &span);
		return prof_outlet_put_leave(outlet, thread, &span, err);
	}
	if (interval->kind == PROF_INTERVAL_BEGIN && prof_pairs_begin(pairs, interval, err) < 0)
		return -1;
	return prof_outlet_put(outlet, thread, interval, err);
}

void prof_pairs_free(struct prof_pairs *pairs)
{
	free(pairs->open);
	prof_buf_free(&pairs->attrs);
	prof_buf_free(&pairs->own_attrs);
	*pairs = (struct prof_pairs){ 0 };
}
