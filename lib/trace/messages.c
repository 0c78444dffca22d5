/* Marks are sorted by two hashes of their id, and then by role. */
#include "trace/messages.h"

#include "trace/flow.h"

#define BUDGET_SHIFT 2
#define ROLE_MASK 3

struct pairing {
	struct prof_messages *messages;
	prof_message_visit *visit;
	void *context;

	/* Of the flow in hand. */
	bool has_start;
	struct prof_endpoint start, *steps;
	size_t step_count, step_capacity;
};

int prof_messages_add(struct prof_messages *messages, const struct prof_record *rec,
		      uint32_t process, struct prof_error *err)
{
	struct prof_flow flow;
	if (!rec->has_time || !prof_flow_of(rec, &flow))
		return 0;
	size_t half = flow.id.len / 2;
	uint64_t check = prof_hash(flow.id.data + half, flow.id.len - half) & ~(uint64_t)ROLE_MASK;
	const struct prof_sort_key key = { prof_num_of(
						   (int64_t)prof_hash(flow.id.data, flow.id.len)),
					   prof_num_of((int64_t)(check | flow.role)) };
	const struct prof_endpoint mark = { rec->time, process };
	messages->marks.budget_shift = BUDGET_SHIFT;
	return prof_sorter_add(&messages->marks, messages, &key,
			       (struct prof_text){ (const char *)&mark, sizeof mark }, err);
}

static int pair(struct pairing *pairing, struct prof_endpoint send, struct prof_endpoint receive,
		struct prof_error *err)
{
	pairing->messages->count++;
	pairing->messages->early += prof_num_less(receive.time, send.time);
	return pairing->visit ? pairing->visit(pairing->context, send, receive, err) : 0;
}

static int take_mark(struct pairing *pairing, struct prof_endpoint mark, int64_t role,
		     struct prof_error *err)
{
	if (role == PROF_FLOW_START) {
		pairing->start = pairing->has_start ? pairing->start : mark;
		pairing->has_start = true;
		return 0;
	}
	if (pairing->has_start && pair(pairing, pairing->start, mark, err) < 0)
		return -1;
	if (role == PROF_FLOW_STEP) {
		if (!PROF_GROW(pairing->steps, pairing->step_capacity, pairing->step_count + 1))
			return prof_fail_memory(err);
		pairing->steps[pairing->step_count++] = mark;
		return 0;
	}
	while (pairing->step_count)
		if (pair(pairing, pairing->steps[--pairing->step_count], mark, err) < 0)
			return -1;
	return 0;
}

static int pair_all(struct pairing *pairing, struct prof_sort_reader *reader,
		    struct prof_error *err)
{
	struct prof_sort_key last = { 0 };
	const struct prof_sort_entry *entry;
	int more;
	while ((more = prof_sort_next(reader, &entry, err)) > 0) {
		if (entry->key.major.whole != last.major.whole ||
		    (entry->key.minor.whole ^ last.minor.whole) & ~(int64_t)ROLE_MASK) {
			pairing->has_start = false;
			pairing->step_count = 0;
		}
		last = entry->key;
		struct prof_endpoint mark;
		memcpy(&mark, entry->bytes.data, sizeof mark);
		if (take_mark(pairing, mark, last.minor.whole & ROLE_MASK, err) < 0)
			return -1;
	}
	return more;
}

int prof_messages_pair(struct prof_messages *messages, prof_message_visit *visit, void *context,
		       struct prof_error *err)
{
	if (prof_sorter_flush(&messages->marks, err) < 0)
		return -1;
	struct pairing pairing = { .messages = messages, .visit = visit, .context = context };
	struct prof_sort_reader reader;
	int result = prof_sort_open(&reader, &messages->marks, messages, err);
	if (result == 0)
		result = pair_all(&pairing, &reader, err);
	prof_sort_close(&reader);
	free(pairing.steps);
	return result;
}

void prof_messages_free(struct prof_messages *messages)
{
	prof_sorter_free(&messages->marks);
}
