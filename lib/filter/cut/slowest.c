#include "filter/cut/slowest.h"

#include "record/attrs.h"

#define BUDGET_SHIFT 2

/* Of one thread in one input. */
struct call {
	uint32_t depth; /* how many spans of those names are open */
	uint64_t number;
	struct prof_num start;
	const struct prof_slow_call *chosen; /* or NULL */
};

struct pass {
	struct prof_sink sink;
	struct prof_slowest *slowest;
	struct prof_map places; /* in `calls`, plus one */
	struct call *calls;
	size_t capacity;
	uint64_t call_count;
	size_t next_chosen, open_chosen;
	struct prof_buf attrs;
};

/* NULL if memory ran out. */
static struct call *call_of(struct pass *self, const struct prof_record *rec)
{
	uint64_t key = prof_map_pair(rec->thread ? rec->thread->identity->id + 1 : 0,
				     rec->input ? rec->input->id + 1 : 0);
	uint64_t place = prof_map_get(&self->places, key);
	if (!place && (!PROF_GROW(self->calls, self->capacity, place = self->places.count + 1) ||
		       !prof_map_put(&self->places, key, place)))
		return NULL;
	return &self->calls[place - 1];
}

/* The rank goes before a leave's own attrs, as the rest must repeat those of the enter. */
static int put_ranked(struct pass *self, const struct call *call, const struct prof_record *rec,
		      struct prof_error *err)
{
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

static void begin_call(struct pass *self, struct call *call, struct prof_num start)
{
	const struct prof_slowest *slowest = self->slowest;
	call->number = self->call_count++;
	call->start = start;
	if (self->next_chosen < slowest->count &&
	    slowest->chosen[self->next_chosen].number == call->number) {
		call->chosen = &slowest->chosen[self->next_chosen++];
		self->open_chosen++;
	}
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

static int end_call(struct pass *self, struct call *call, struct prof_num end,
		    struct prof_error *err)
{
	self->open_chosen -= call->chosen != NULL;
	call->chosen = NULL;
	return self->slowest->has_chosen
		       ? 0
		       : add_call(self->slowest, call->start, end, call->number, err);
}

static bool lies_in(const struct prof_record *rec, const struct prof_slow_call *chosen)
{
	return prof_is_span(rec) ||
	       (rec->kind == PROF_SAMPLE && !prof_num_less(rec->time, chosen->start) &&
		prof_num_less(rec->time, chosen->end));
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct pass *self = (struct pass *)sink;
	int is_named = prof_is_span(rec) ? prof_patterns_match_name(self->slowest->names,
								    rec->stack[0]->name, err)
					 : 0;
	if (is_named < 0)
		return -1;
	if (!is_named && !self->open_chosen)
		return prof_sink_put(sink->next, rec, err);
	struct call *call = call_of(self, rec);
	if (!call)
		return prof_fail_memory(err);
	if (is_named && rec->kind == PROF_ENTER && !call->depth++)
		begin_call(self, call, rec->time);
	if (call->chosen && lies_in(rec, call->chosen) ? put_ranked(self, call, rec, err)
						       : prof_sink_put(sink->next, rec, err))
		return -1;
	return is_named && rec->kind == PROF_LEAVE && !--call->depth
		       ? end_call(self, call, rec->time, err)
		       : 0;
}

static void release(struct prof_sink *sink)
{
	struct pass *self = (struct pass *)sink;
	prof_map_free(&self->places);
	free(self->calls);
	prof_buf_free(&self->attrs);
}

struct prof_sink *prof_slowest_new(struct prof_slowest *slowest, struct prof_sink *next)
{
	const struct prof_sink methods = { .put = put, .release = release };
	struct pass *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->slowest = slowest;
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
