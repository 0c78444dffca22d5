/* A dict from (FILE, LINE, NAME) to (PRIMITIVE CALLS, CALLS, SELF, TOTAL, CALLERS), in seconds.
 * CALLERS maps such keys to (CALLS, PRIMITIVE CALLS, SELF, TOTAL), or to the calls alone. */
#include <math.h>

#include "analysis/arc-totals.h"
#include "base/map.h"
#include "base/note.h"
#include "format/pstats/marshal.h"
#include "format/pstats/pstats.h"
#include "record/anonymous.h"
#include "record/meta.h"

/* The caller of what was called from a frame that began before the profiler did. */
#define TOP_LEVEL "(top level)"
/* So that sums of very many still fit. */
#define MOST 0x1p62

typedef struct prof_marshal_value value_type;

struct function {
	const struct prof_frame *frame;
	bool is_listed; /* and not only a caller */
	int64_t self, total, calls;
	prof_wide calls_in, cost_in; /* from known callers */
	prof_wide firm, loose;	     /* the costs of its own calls: see fit_to_totals */
	prof_wide loose_seen, loose_given;
};

struct reader {
	struct function *functions;
	struct prof_arc *arcs;
	int64_t *arc_calls;
	uint32_t count, arc_count;
	size_t capacity, arc_capacity, arc_call_capacity;
	struct prof_map by_frame;
	bool has_only_counts;
};

static bool probe(const struct prof_input *in)
{
	struct prof_text rest = prof_input_window(in);
	if (!prof_text_skip(&rest, "{") && !prof_text_skip(&rest, "\xfb"))
		return false;
	return prof_text_is(rest, "0") || prof_text_starts(rest, ")\3") ||
	       prof_text_starts(rest, "\xa9\3") || prof_text_starts(rest, "(\3") ||
	       prof_text_starts(rest, "\xa8\3");
}

static bool is_tuple(const value_type *value, uint32_t count)
{
	return value->kind == PROF_MARSHAL_TUPLE && value->count == count;
}

static bool read_scaled(const value_type *value, double factor, int64_t *number)
{
	if (value->kind != PROF_MARSHAL_NUMBER || !(fabs(value->number * factor) < MOST))
		return false;
	*number = llround(value->number * factor);
	return true;
}

/* Its index, or -1 if the key is malformed or memory ran out. */
static int64_t find_function(struct reader *r, const value_type *key)
{
	int64_t line;
	if (!is_tuple(key, 3) || key->items[0].kind != PROF_MARSHAL_STRING ||
	    !read_scaled(&key->items[1], 1, &line) || key->items[2].kind != PROF_MARSHAL_STRING)
		return -1;
	struct prof_frame draft = { .name = key->items[2].string };
	const struct prof_name *file = key->items[0].string;
	if (file->text.len && !prof_text_is(file->text, "~")) {
		draft.file = file;
		draft.line = draft.start_line = line > 0 && line <= INT32_MAX ? (int32_t)line : 0;
		draft.flags = draft.line ? 0 : PROF_FRAME_DECLARED;
	}
	if (!draft.name->text.len)
		draft.name = prof_name_anonymous(draft.file, draft.line);
	const struct prof_frame *frame = prof_frame(&draft);
	if (!PROF_GROW(r->functions, r->capacity, r->count + 1))
		return -1;
	uint64_t number = prof_map_get(&r->by_frame, frame->id);
	if (number)
		return (int64_t)number - 1;
	if (!prof_map_put(&r->by_frame, frame->id, r->count + 1))
		return -1;
	r->functions[r->count].frame = frame;
	return r->count++;
}

static bool read_arc(struct reader *r, uint32_t callee, const value_type *key,
		     const value_type *row)
{
	int64_t caller = find_function(r, key), calls, cost = 0;
	struct function *called = &r->functions[callee];
	if (caller < 0 || !read_scaled(is_tuple(row, 4) ? row->items : row, 1, &calls) ||
	    calls < 0 || (is_tuple(row, 4) && !read_scaled(&row->items[3], PROF_BILLION, &cost)) ||
	    !PROF_GROW(r->arcs, r->arc_capacity, r->arc_count + 1) ||
	    !PROF_GROW(r->arc_calls, r->arc_call_capacity, r->arc_count + 1))
		return false;
	if (!is_tuple(row, 4)) {
		r->has_only_counts = true;
		cost = (int64_t)((prof_wide)called->total * calls /
				 PROF_MAX(PROF_MAX(called->calls, calls), 1));
	}
	called->calls_in += calls;
	called->cost_in += cost;
	r->arc_calls[r->arc_count] = calls;
	r->arcs[r->arc_count++] =
		(struct prof_arc){ (uint32_t)caller, callee, .cost = prof_num_of(cost) };
	return true;
}

static bool read_function(struct reader *r, const value_type *key, const value_type *row)
{
	int64_t index = find_function(r, key);
	if (index < 0 || !is_tuple(row, 5) || row->items[4].kind != PROF_MARSHAL_DICT)
		return false;
	struct function *function = &r->functions[index];
	int64_t calls, self, total;
	if (!read_scaled(&row->items[1], 1, &calls) ||
	    !read_scaled(&row->items[2], PROF_BILLION, &self) ||
	    !read_scaled(&row->items[3], PROF_BILLION, &total) ||
	    __builtin_add_overflow(function->calls, calls, &function->calls) ||
	    __builtin_add_overflow(function->self, self, &function->self) ||
	    __builtin_add_overflow(function->total, total, &function->total))
		return false;
	function->is_listed = true;
	const value_type *callers = &row->items[4];
	for (uint32_t i = 0; i < callers->count; i += 2)
		if (!read_arc(r, (uint32_t)index, &callers->items[i], &callers->items[i + 1]))
			return false;
	return true;
}

static bool is_loose(const struct reader *r, const struct prof_arc_node *nodes,
		     const struct prof_arc *arc)
{
	return arc->cost.whole > 0 &&
	       (r->has_only_counts || nodes[arc->caller].cycle == nodes[arc->callee].cycle);
}

/* Reports take a function's total from its calls, but those that lead round a cycle overlap, and
 * those that were only counted are guesses. Such loose calls share what the true total leaves. */
static int fit_to_totals(struct reader *r, struct prof_error *err)
{
	if (!r->arc_count)
		return 0;
	struct prof_arc_node *nodes = prof_alloc(r->count, sizeof *nodes);
	if (!nodes)
		return prof_fail_memory(err);
	int result = prof_arc_totals(nodes, r->count, r->arcs, r->arc_count, err);
	struct prof_arc *end = r->arcs + (result < 0 ? 0 : r->arc_count);
	for (const struct prof_arc *arc = r->arcs; arc != end; arc++) {
		struct function *caller = &r->functions[arc->caller];
		if (arc->caller != arc->callee)
			*(is_loose(r, nodes, arc) ? &caller->loose : &caller->firm) +=
				arc->cost.whole;
	}
	for (struct prof_arc *arc = r->arcs; arc != end; arc++) {
		struct function *caller = &r->functions[arc->caller];
		prof_wide left =
			PROF_MAX((prof_wide)caller->total - caller->self - caller->firm, 0);
		if (arc->caller == arc->callee || !is_loose(r, nodes, arc) || !caller->is_listed ||
		    left > INT64_MAX || caller->loose > INT64_MAX)
			continue;
		caller->loose_seen += arc->cost.whole;
		prof_wide until = left * caller->loose_seen / caller->loose;
		arc->cost.whole = (int64_t)(until - caller->loose_given);
		caller->loose_given = until;
	}
	free(nodes);
	return result;
}

/* An arc, or without a caller a self cost. */
static int put_cost(struct prof_sink *sink, const struct prof_frame *caller,
		    const struct prof_frame *callee, int64_t calls, struct prof_value cost,
		    struct prof_error *err)
{
	const struct prof_frame *stack[] = { caller, callee };
	const struct prof_record rec = { .kind = caller ? PROF_ARC : PROF_SAMPLE,
					 .graph = !caller,
					 .stack = stack + !caller,
					 .depth = caller ? 2 : 1,
					 .values = &cost,
					 .value_count = 1,
					 .calls = calls };
	return prof_sink_put(sink, &rec, err);
}

static int put_graph(const struct reader *r, struct prof_sink *sink, struct prof_error *err)
{
	struct prof_value cost = { .metric = prof_metric_time() };
	const struct prof_frame *top = prof_frame_named(PROF_TEXT(TOP_LEVEL));
	if (prof_put_meta_metric(sink, cost.metric, err) < 0)
		return -1;
	for (uint32_t i = 0; i < r->count; i++) {
		const struct function *function = &r->functions[i];
		cost.amount.whole = function->self;
		if (put_cost(sink, NULL, function->frame, 0, cost, err) < 0)
			return -1;
		prof_wide unexplained = function->total - PROF_MAX(function->cost_in, 0);
		cost.amount.whole = (int64_t)PROF_MAX(unexplained, 0);
		if (function->calls > function->calls_in &&
		    put_cost(sink, top, function->frame,
			     (int64_t)(function->calls - function->calls_in), cost, err) < 0)
			return -1;
	}
	for (uint32_t i = 0; i < r->arc_count; i++) {
		const struct prof_arc *arc = &r->arcs[i];
		cost.amount = arc->cost;
		if (put_cost(sink, r->functions[arc->caller].frame, r->functions[arc->callee].frame,
			     r->arc_calls[i], cost, err) < 0)
			return -1;
	}
	return 0;
}

static int read_stats(struct reader *r, struct prof_marshal *marshal, struct prof_error *err)
{
	value_type stats;
	if (prof_marshal_read(marshal, &stats, err) < 0)
		return -1;
	if (marshal->at < marshal->file.len)
		return prof_fail_byte(
			err, marshal->at,
			"other data follows the profile; give each as a file of its own");
	if (stats.kind != PROF_MARSHAL_DICT)
		return prof_fail_byte(err, 0, "no dict: this is no pstats file");
	for (uint32_t i = 0; i < stats.count; i += 2)
		if (!read_function(r, &stats.items[i], &stats.items[i + 1]))
			return prof_fail_byte(err, 0,
					      "entry %u of the dict is no function's statistics",
					      i / 2 + 1);
	return fit_to_totals(r, err);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	if (prof_input_fill_all(in, err) < 0)
		return -1;
	struct prof_marshal marshal = { .file = prof_input_window(in) };
	struct reader r = { 0 };
	int result = read_stats(&r, &marshal, err);
	prof_marshal_free(&marshal);
	if (result == 0 && r.has_only_counts)
		prof_note("%s: has counts of calls without their times, so those are estimated",
			  in->name);
	if (result == 0)
		result = put_graph(&r, sink, err);
	free(r.functions);
	free(r.arcs);
	free(r.arc_calls);
	prof_map_free(&r.by_frame);
	in->at = in->end;
	return result;
}

const struct prof_format prof_pstats_format = {
	.name = "pstats",
	.probe = probe,
	.decode = decode,
	.file_names = "*.pstats",
	.what = "a Python profile",
};
