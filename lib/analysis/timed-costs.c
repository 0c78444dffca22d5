#include "analysis/timed-costs.h"

#include "analysis/cost.h"
#include "analysis/spans.h"
#include "base/short-numbers.h"

/* A call's first number has its total in the lowest two bits, and its node above this one. */
#define IS_TIME 4
#define NODE_SHIFT 3

/* Starts an entry with its time. NULL if memory ran out. */
static inline char *begin_entry(struct prof_timed_list *list, struct prof_num time, size_t numbers)
{
	char *to = prof_buf_reserve(&list->tape.tail, (numbers + 1) * PROF_SHORT_ROOM);
	if (to)
		to = prof_short_put(to, time, list->written);
	list->written = time.whole;
	return to;
}

static inline int end_entry(struct prof_timed_costs *costs, struct prof_timed_list *list,
			    const char *end, struct prof_error *err)
{
	struct prof_buf *tail = &list->tape.tail;
	size_t len = (size_t)(end - tail->data) - tail->len;
	tail->len += len;
	list->count++;
	return prof_tape_wrote(&costs->store, &list->tape, len, err);
}

/* Fills in the nodes of the spans that have opened since the thread's last call, or only marks them
 * if `graph` is NULL. Returns how many others there are. */
static inline uint32_t note_new_spans(struct prof_graph *graph, const struct prof_record *rec,
				      uint32_t *notes)
{
	uint32_t kept = rec->depth;
	for (; kept && !notes[kept - 1]; kept--)
		notes[kept - 1] = graph ? 1 + prof_graph_node(graph, rec->stack[kept - 1]) : 1;
	return kept;
}

static bool is_outermost(const struct prof_record *rec, const uint32_t *notes)
{
	for (uint32_t level = rec->depth - 1; level--;)
		if (notes[level] == notes[rec->depth - 1] &&
		    (!rec->call->has_gaps ||
		     prof_call_has_counter(rec->call, level, rec->values[0].metric)))
			return false;
	return true;
}

static enum prof_timed_total total_in_group(const struct prof_graph *graph,
					    const struct prof_record *rec)
{
	return !prof_num_compare(graph->group_total, rec->values[0].amount) ? PROF_TIMED_SELF
	       : prof_num_is_zero(graph->group_total)			    ? PROF_TIMED_NOTHING
									    : PROF_TIMED_ALL;
}

static int add_call(struct prof_timed_costs *costs, const struct prof_record *rec,
		    struct prof_error *err)
{
	const struct prof_call *call = rec->call;
	struct prof_graph *graph = &costs->graph;
	/* The graph has the address of the whole for its own notes. */
	uint32_t *notes = prof_call_memo(call, &costs->samples);
	if (!notes ||
	    !PROF_GROW(costs->threads, costs->thread_capacity, (size_t)call->track->index + 1))
		return prof_fail_memory(err);
	bool is_by_site = !rec->group && !prof_grouping_is_by_name(&graph->grouping);
	uint32_t kept = note_new_spans(is_by_site ? graph : NULL, rec, notes);
	bool has_total = is_by_site ? is_outermost(rec, notes) : call->outermost;
	enum prof_timed_total total = rec->group  ? total_in_group(graph, rec)
				      : has_total ? PROF_TIMED_ALL
						  : PROF_TIMED_NOTHING;
	bool is_time = costs->is_time;
	struct prof_num length = *call->end;
	prof_num_subtract(&length, rec->time);

	struct prof_timed_list *list = &costs->threads[call->track->index];
	char *to = begin_entry(list, rec->time, 5);
	if (!to)
		return prof_fail_memory(err);
	to = prof_short_put(to, length, 0);
	to = prof_wire_format_varint(to, (uint64_t)graph->leaf << NODE_SHIFT |
						 (is_time ? IS_TIME : 0) | total);
	to = prof_wire_format_varint(prof_wire_format_varint(to, rec->depth), kept);
	if (!is_time)
		to = prof_short_put(to, rec->values[0].amount, 0);
	return end_entry(costs, list, to, err);
}

static int add_sample(struct prof_timed_costs *costs, const struct prof_record *rec,
		      struct prof_error *err)
{
	struct prof_graph *graph = &costs->graph;
	if (costs->samples_last) {
		struct prof_record end = *rec;
		if (!prof_num_add(&end.time, rec->values[0].amount))
			return prof_fail_overflow(err);
		prof_time_range_add(&costs->ends, &end);
	}
	char *to = begin_entry(&costs->samples, rec->time, (size_t)rec->depth + 3);
	if (!to || !PROF_GROW(costs->stamps, costs->stamp_capacity, graph->node_count))
		return prof_fail_memory(err);
	to = prof_short_put(to, rec->values[0].amount, 0);
	to = prof_wire_format_varint(to, graph->leaf + 1);
	costs->stamps[graph->leaf] = ++costs->stamp;
	for (uint32_t i = 0; !rec->group && i + 1 < rec->depth; i++) {
		uint32_t node = prof_graph_node(graph, rec->stack[i]);
		if (costs->stamps[node] != costs->stamp)
			to = prof_wire_format_varint(to, node + 1);
		costs->stamps[node] = costs->stamp;
	}
	*to++ = 0;
	return end_entry(costs, &costs->samples, to, err);
}

/* Processor time is not among these: it need not be spent at a stretch, nor after it is sampled. */
static bool is_on_the_clock(const struct prof_metric *metric)
{
	static const char *const names[] = { "time:ns", "off-cpu:ns", "wait:ns", "critical:ns" };
	for (size_t i = 0; i < PROF_COUNT_OF(names); i++)
		if (prof_text_is(metric->column, names[i]))
			return true;
	return false;
}

int prof_timed_add(struct prof_timed_costs *costs, const struct prof_record *rec,
		   struct prof_error *err)
{
	if (prof_graph_add(&costs->graph, rec, err) < 0)
		return -1;
	if (!costs->metric) {
		costs->metric = rec->values[0].metric;
		costs->is_time = costs->metric == prof_metric_time();
		costs->samples_last = is_on_the_clock(costs->metric);
	}
	return rec->call ? add_call(costs, rec, err) : add_sample(costs, rec, err);
}

/* 1 with the entry's time, and *at behind that. At the end the list gives up its memory. */
static inline int open_entry(struct prof_timed_costs *costs, struct prof_timed_list *list,
			     struct prof_num *time, const char **at, struct prof_error *err)
{
	struct prof_tape *tape = &list->tape;
	if (!list->count) {
		prof_tape_free(tape);
		return 0;
	}
	if (tape->at == tape->head.len && prof_tape_advance(&costs->store, tape, err) < 0)
		return -1;
	*at = tape->head.data + tape->at;
	*time = prof_short_take(at, list->read);
	list->read = time->whole;
	list->count--;
	return 1;
}

int prof_timed_take_call(struct prof_timed_costs *costs, size_t thread,
			 struct prof_timed_call *call, struct prof_error *err)
{
	struct prof_timed_list *list = &costs->threads[thread];
	const char *at;
	int found = open_entry(costs, list, &call->start, &at, err);
	if (found <= 0)
		return found;
	call->length = prof_short_take(&at, 0);
	uint64_t head = prof_short_take_uint(&at);
	call->node = (uint32_t)(head >> NODE_SHIFT);
	call->is_time = head & IS_TIME;
	call->total = head % IS_TIME;
	call->depth = (uint32_t)prof_short_take_uint(&at);
	call->kept = (uint32_t)prof_short_take_uint(&at);
	if (!call->is_time)
		call->self = prof_short_take(&at, 0);
	list->tape.at = (size_t)(at - list->tape.head.data);
	return 1;
}

int prof_timed_take_sample(struct prof_timed_costs *costs, struct prof_timed_sample *sample,
			   struct prof_error *err)
{
	const char *at;
	int found = open_entry(costs, &costs->samples, &sample->time, &at, err);
	if (found <= 0)
		return found;
	if (!PROF_GROW(costs->nodes, costs->node_capacity, costs->graph.node_count))
		return prof_fail_memory(err);
	sample->amount = prof_short_take(&at, 0);
	sample->nodes = costs->nodes;
	sample->node_count = 0;
	for (uint64_t number; (number = prof_short_take_uint(&at));)
		costs->nodes[sample->node_count++] = (uint32_t)number - 1;
	costs->samples.tape.at = (size_t)(at - costs->samples.tape.head.data);
	return 1;
}

void prof_timed_free(struct prof_timed_costs *costs)
{
	prof_graph_free(&costs->graph);
	prof_tape_free(&costs->samples.tape);
	for (size_t i = 0; i < costs->thread_capacity; i++)
		prof_tape_free(&costs->threads[i].tape);
	prof_store_free(&costs->store);
	free(costs->threads);
	free(costs->stamps);
	free(costs->nodes);
}
