#include "filter/cut/slowest.h"

#include "filter/edges.h"
#include "record/attrs.h"

#define BUDGET_SHIFT 2

struct pass {
	struct prof_sink sink;
	struct prof_slowest *slowest;
	struct prof_spans spans;
	uint64_t call_count;
	size_t next_chosen;
	struct prof_buf attrs;
};

/* A track's state: the call that is open on it. */
struct call {
	uint32_t depth; /* 0 if there is none */
	uint64_t number;
	const struct prof_slow_call *chosen; /* or NULL */
};

/* The rank goes before a leave's own attrs, as the rest must repeat those of the enter. */
static int put_ranked(struct pass *self, const struct call *call, const struct prof_record *rec,
		      struct prof_error *err)
{
	if (!call->chosen)
		return prof_sink_put(self->sink.next, rec, err);
	self->attrs.len = 0;
	struct prof_text rest = rec->attrs, own = rest;
	for (struct prof_attr attr; prof_attrs_next(&rest, &attr); own = rest) {
		if (rec->kind == PROF_LEAVE && prof_text_starts(attr.key, "end."))
			break;
		if (!prof_text_is(attr.key, "slowest"))
			prof_attrs_append(&self->attrs, attr.whole);
	}
	prof_attrs_add_uint(&self->attrs, PROF_TEXT("slowest"), call->chosen->rank);
	prof_attrs_append(&self->attrs, own);
	struct prof_record ranked = *rec;
	ranked.attrs = prof_buf_text(&self->attrs);
	return prof_sink_put(self->sink.next, &ranked, err);
}

static int open_span(void *context, struct prof_track *track, const struct prof_record *enter,
		     struct prof_error *err)
{
	struct pass *self = context;
	const struct prof_slowest *slowest = self->slowest;
	struct call *call = track->state;
	int begins = call->depth
			     ? 0
			     : prof_patterns_match_name(slowest->names, enter->stack[0]->name, err);
	if (begins < 0)
		return -1;
	if (begins) {
		*call = (struct call){ .depth = track->depth, .number = self->call_count++ };
		if (self->next_chosen < slowest->count &&
		    slowest->chosen[self->next_chosen].number == call->number)
			call->chosen = &slowest->chosen[self->next_chosen++];
	}
	return put_ranked(self, call, enter, err);
}

/* The key puts the longest first, and among equals the earliest. */
static int add_call(struct prof_slowest *slowest, struct prof_num start, struct prof_num end,
		    uint64_t number, struct prof_error *err)
{
	struct prof_sort_key key = { start, start };
	if (!prof_num_subtract(&key.major, end))
		return prof_fail_overflow(err);
	slowest->calls.budget_shift = BUDGET_SHIFT;
	return prof_sorter_add(&slowest->calls, slowest, &key,
			       (struct prof_text){ (const char *)&number, sizeof number }, err);
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	(void)repaired;
	struct pass *self = context;
	struct call *call = track->state, ended = *call;
	if (put_ranked(self, call, leave, err) < 0)
		return -1;
	if (call->depth != track->depth)
		return 0;
	*call = (struct call){ 0 };
	return self->slowest->has_chosen
		       ? 0
		       : add_call(self->slowest, track->spans[ended.depth - 1].start, leave->time,
				  ended.number, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct pass *self = (struct pass *)sink;
	struct prof_track *track;
	int is_point = prof_spans_sift(&self->spans, rec, &track, err);
	if (is_point <= 0)
		return is_point;
	const struct call *call = track->state;
	return rec->kind == PROF_SAMPLE && call->chosen &&
			       !prof_num_less(rec->time, call->chosen->start) &&
			       prof_num_less(rec->time, call->chosen->end)
		       ? put_ranked(self, call, rec, err)
		       : prof_sink_put(sink->next, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	return prof_spans_end_input(&((struct pass *)sink)->spans, err);
}

static void release(struct prof_sink *sink)
{
	struct pass *self = (struct pass *)sink;
	prof_spans_free(&self->spans);
	prof_buf_free(&self->attrs);
}

struct prof_sink *prof_slowest_new(struct prof_slowest *slowest, struct prof_sink *next)
{
	const struct prof_sink methods = { .put = put, .end_input = end_input, .release = release };
	struct pass *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->slowest = slowest;
	self->spans.handler = (struct prof_span_handler){ .context = self,
							  .state_size = sizeof(struct call),
							  .open = open_span,
							  .close = close_span };
	return &self->sink;
}

static int compare_numbers(const void *a, const void *b)
{
	return PROF_ORDER(((const struct prof_slow_call *)a)->number,
			  ((const struct prof_slow_call *)b)->number);
}

static int choose_if_within(struct prof_slowest *slowest, const struct prof_sort_entry *entry,
			    struct prof_num start, struct prof_num end, struct prof_error *err)
{
	struct prof_slow_call call = { entry->key.minor, entry->key.minor, 0, slowest->count + 1 };
	prof_num_subtract(&call.end, entry->key.major);
	memcpy(&call.number, entry->bytes.data, sizeof call.number);
	if (prof_num_less(call.start, start) || prof_num_less(end, call.end))
		return 0;
	if (!PROF_GROW(slowest->chosen, slowest->capacity, slowest->count + 1))
		return prof_fail_memory(err);
	slowest->chosen[slowest->count++] = call;
	return 0;
}

int prof_slowest_choose(struct prof_slowest *slowest, uint64_t count, struct prof_num start,
			struct prof_num end, struct prof_error *err)
{
	slowest->has_chosen = true;
	if (prof_sorter_flush(&slowest->calls, err) < 0)
		return -1;
	struct prof_sort_reader reader;
	const struct prof_sort_entry *entry;
	int result = prof_sort_open(&reader, &slowest->calls, slowest, err);
	while (result >= 0 && slowest->count < count &&
	       (result = prof_sort_next(&reader, &entry, err)) > 0)
		result = choose_if_within(slowest, entry, start, end, err);
	prof_sort_close(&reader);
	if (slowest->count)
		qsort(slowest->chosen, slowest->count, sizeof *slowest->chosen, compare_numbers);
	return result;
}

void prof_slowest_free(struct prof_slowest *slowest)
{
	prof_sorter_free(&slowest->calls);
	free(slowest->chosen);
}
