#include "format/callgrind/emit.h"

#include "analysis/arc-totals.h"
#include "analysis/cost.h"
#include "analysis/stacks.h"
#include "base/note.h"
#include "format/callgrind/calls.h"
#include "format/callgrind/events.h"
#include "function/filter.h"
#include "record/meta.h"
#include "trace/apart.h"

/* A held stack's tag is its thread's number times KINDS, plus one of these. */
enum kind {
	STACK,
	GRAPH_SAMPLE,
	ARC,
	RECURSIVE_ARC,
	KINDS
};

struct thread {
	const struct prof_thread *thread; /* NULL for records without one */
	uint32_t number;
	double weight;
	struct prof_callgrind_tally *tally;
};

struct writer {
	struct prof_sink sink;
	struct prof_output *out;
	struct prof_metric_choice choice;
	bool per_thread;
	const struct prof_metric *declared; /* the first, for an input without costs */
	const struct prof_frame *no_stack;
	struct prof_callgrind_profile profile;
	struct prof_callgrind_calls calls;

	/* Spans are held, so that each stack is walked once, and with --per-thread everything is,
	 * until it is known which threads get a column. */
	struct prof_stacks held;
	int64_t *held_calls;	   /* plus one, so that 0 is unknown */
	struct prof_value *values; /* of one held stack */
	struct thread *threads;
	size_t held_capacity, thread_count, thread_capacity;
	struct prof_map thread_numbers;
};

/* NULL if memory ran out. */
static struct thread *find_thread(struct writer *writer, const struct prof_thread *thread)
{
	thread = thread ? prof_thread_without_lane(thread) : NULL;
	uint64_t key = thread ? thread->identity->id : UINT64_MAX;
	uint64_t count = prof_map_get(&writer->thread_numbers, key);
	if (!count) {
		count = writer->thread_count + 1;
		if (!PROF_GROW(writer->threads, writer->thread_capacity, count) ||
		    !prof_map_put(&writer->thread_numbers, key, count))
			return NULL;
		writer->threads[writer->thread_count++].number = (uint32_t)count - 1;
	}
	writer->threads[count - 1].thread = thread;
	return &writer->threads[count - 1];
}

static void read_meta(struct writer *writer, const struct prof_record *rec)
{
	if (!writer->declared && prof_meta_is(rec, "metric"))
		writer->declared = prof_meta_metric(rec);
	/* A thread that never ran gets its column too. */
	if (writer->per_thread && rec->thread && prof_meta_is(rec, "thread"))
		find_thread(writer, rec->thread);
	if (!writer->profile.command && prof_meta_is(rec, "process")) {
		struct prof_buf scratch = { 0 };
		writer->profile.command =
			prof_name_or_null(prof_attrs_text(rec->attrs, "name", &scratch));
		prof_buf_free(&scratch);
	}
}

static int hold(struct writer *writer, const struct prof_record *rec, struct prof_error *err)
{
	uint32_t tag = rec->graph ? GRAPH_SAMPLE : STACK;
	if (rec->kind == PROF_ARC)
		tag = prof_arc_is_recursive(rec) ? RECURSIVE_ARC : ARC;
	if (writer->per_thread) {
		struct thread *thread = find_thread(writer, rec->thread);
		if (!thread)
			return prof_fail_memory(err);
		for (uint32_t i = 0; i < rec->value_count && tag < ARC; i++)
			if (rec->values[i].metric == writer->profile.tallies[0].metric)
				thread->weight += prof_num_to_double(rec->values[i].amount);
		tag += thread->number * KINDS;
	}
	int64_t row = prof_stacks_add(&writer->held, rec, tag, err);
	if (row < 0)
		return -1;
	if (!PROF_GROW(writer->held_calls, writer->held_capacity, row + 1))
		return prof_fail_memory(err);
	int64_t *calls = &writer->held_calls[row];
	if (rec->calls >= 0 && __builtin_add_overflow(PROF_MAX(*calls, 1), rec->calls, calls))
		return prof_fail_overflow(err);
	return 0;
}

static int put(struct prof_sink *self, const struct prof_record *given, struct prof_error *err)
{
	struct writer *writer = (struct writer *)self;
	if (given->kind == PROF_META) {
		read_meta(writer, given);
		return 0;
	}
	struct prof_record rec = *given;
	if (rec.kind != PROF_ARC)
		rec.calls = rec.call ? 1 : -1;
	const struct prof_frame *only = rec.depth ? rec.stack[0] : writer->no_stack;
	if (rec.depth < 2) {
		only = only->id || rec.graph ? only : prof_frame(only);
		rec.stack = &only;
		rec.depth = 1;
	}
	if (prof_callgrind_spread(&writer->profile, rec.values, rec.value_count, NULL, err) < 0)
		return -1;
	return rec.call || writer->per_thread ? hold(writer, &rec, err)
					      : prof_callgrind_add(&writer->calls, &rec, 0, err);
}

static int by_identity(const void *a, const void *b)
{
	return prof_thread_compare(((const struct thread *)a)->thread,
				   ((const struct thread *)b)->thread);
}

static int by_weight(const void *a, const void *b)
{
	int order =
		PROF_ORDER(((const struct thread *)b)->weight, ((const struct thread *)a)->weight);
	return order ? order : by_identity(a, b);
}

static int by_number(const void *a, const void *b)
{
	return PROF_ORDER(((const struct thread *)a)->number, ((const struct thread *)b)->number);
}

/* If there are too many, the cheapest threads share the last column. */
static int give_threads_columns(struct writer *writer, struct prof_error *err)
{
	struct thread *threads = writer->threads;
	size_t count = writer->thread_count,
	       room = prof_callgrind_room_for_threads(&writer->profile);
	if (!room)
		return prof_fail(err, "the metrics leave no room for the threads: choose one");
	size_t own = count <= room ? count : room - 1;
	qsort(threads, count, sizeof *threads, by_weight);
	qsort(threads, own, sizeof *threads, by_identity);
	for (size_t i = 0; i < count; i++) {
		if (i > own)
			threads[i].tally = threads[own].tally;
		else if (i == own)
			threads[i].tally =
				prof_callgrind_add_thread(&writer->profile, NULL, "other");
		else
			threads[i].tally = prof_callgrind_add_thread(&writer->profile,
								     threads[i].thread, "unknown");
	}
	qsort(threads, count, sizeof *threads, by_number);
	if (own < count)
		prof_warn(1, "callgrind holds %d events: %zu threads share thread_other",
			  PROF_CALLGRIND_EVENT_LIMIT, count - own);
	return prof_memory_check(err);
}

static int add_held(void *context, uint32_t row, struct prof_error *err)
{
	struct writer *writer = context;
	struct prof_value *values = writer->values;
	struct prof_stacks *held = &writer->held;
	uint32_t tag = prof_stacks_tag(held, row);
	struct prof_record rec = { .kind = tag % KINDS >= ARC ? PROF_ARC : PROF_SAMPLE,
				   .graph = tag % KINDS == GRAPH_SAMPLE,
				   .calls = writer->held_calls[row] - 1 };
	if (tag % KINDS == RECURSIVE_ARC)
		rec.attrs = PROF_TEXT(PROF_RECURSIVE_ARC);
	int64_t shared = prof_stacks_lend(held, row, &rec, err);
	if (shared < 0)
		return -1;
	for (uint32_t i = 0; i < held->sums.column_count; i++)
		values[i] = (struct prof_value){ held->sums.columns[i].metric,
						 prof_sums_get(&held->sums, row, i) };
	struct prof_callgrind_tally *tally =
		writer->threads ? writer->threads[tag / KINDS].tally : NULL;
	if (prof_callgrind_spread(&writer->profile, values, held->sums.column_count, tally, err) <
	    0)
		return -1;
	return prof_callgrind_add(&writer->calls, &rec, (size_t)shared, err);
}

static int add_all_held(struct writer *writer, struct prof_error *err)
{
	if (writer->threads && give_threads_columns(writer, err) < 0)
		return -1;
	writer->values = prof_alloc(writer->held.sums.column_count, sizeof *writer->values);
	return writer->values ? prof_stacks_each(&writer->held, add_held, writer, err)
			      : prof_fail_memory(err);
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	struct writer *writer = (struct writer *)self;
	struct prof_callgrind_profile *profile = &writer->profile;
	/* The format needs an event. */
	struct prof_value nothing = { .metric = writer->choice.metric ? writer->choice.metric
						: writer->declared    ? writer->declared
								      : prof_metric_samples() };
	if ((!profile->tally_count && prof_callgrind_spread(profile, &nothing, 1, NULL, err) < 0) ||
	    add_all_held(writer, err) < 0)
		return -1;
	prof_callgrind_leave(&writer->calls, 0);
	prof_stacks_free(&writer->held);
	prof_callgrind_calls_free(&writer->calls);
	if (prof_callgrind_make_columns(profile, err) < 0 ||
	    (profile->has_graph && prof_callgrind_balance(profile, err) < 0))
		return -1;
	return prof_callgrind_write(profile, writer->out, err);
}

static void release(struct prof_sink *self)
{
	struct writer *writer = (struct writer *)self;
	prof_callgrind_profile_free(&writer->profile);
	prof_callgrind_calls_free(&writer->calls);
	prof_stacks_free(&writer->held);
	prof_map_free(&writer->thread_numbers);
	free(writer->held_calls);
	free(writer->values);
	free(writer->threads);
}

struct prof_sink *prof_callgrind_writer_new(struct prof_output *out,
					    const struct prof_callgrind_options *options)
{
	static const struct prof_sink methods = {
		.wants = PROF_WANT_SITES,
		.put = put,
		.finish = finish,
		.release = release,
	};
	struct writer *writer = prof_sink_new(sizeof *writer, &methods);
	if (!writer)
		return NULL;
	writer->out = out;
	writer->choice.wanted = options->metric;
	writer->per_thread = options->per_thread;
	writer->sink.allows = options->per_thread ? 0 : PROF_ALLOW_LENT_FRAMES;
	writer->no_stack = prof_frame_named(PROF_TEXT(PROF_NO_STACK));
	writer->calls.profile = &writer->profile;
	struct prof_sink *sink = prof_by_function(
		NULL, prof_cost_of_one(options->metric ? &writer->choice : NULL, &writer->sink));
	return options->per_thread ? prof_inputs_apart_new(PROF_APART_UNNAMED, sink) : sink;
}
