#include "format/callgrind/emit.h"

#include "analysis/cost.h"
#include "format/callgrind/profile.h"
#include "record/meta.h"

struct writer {
	struct prof_sink sink;
	struct prof_output *out;
	struct prof_metric_choice choice;
	bool per_thread;
	struct prof_map thread_numbers;
	const struct prof_metric *declared; /* the first, for an input without costs */
	const struct prof_frame *no_stack;
	struct prof_callgrind_profile profile;
};

/* -1 if memory ran out. */
static int64_t number_thread(struct writer *writer, const struct prof_thread *thread)
{
	struct prof_callgrind_profile *profile = &writer->profile;
	thread = thread ? prof_thread_without_lane(thread) : NULL;
	uint64_t key = thread ? thread->identity->id : UINT64_MAX;
	uint64_t number = prof_map_get(&writer->thread_numbers, key);
	if (!number) {
		number = profile->thread_count + 1;
		if (!PROF_GROW(profile->threads, profile->thread_capacity, number) ||
		    !prof_map_put(&writer->thread_numbers, key, number))
			return -1;
		profile->thread_count = number;
	}
	profile->threads[number - 1].thread = thread;
	return (int64_t)number - 1;
}

static void read_meta(struct writer *writer, const struct prof_record *rec)
{
	if (!writer->declared && prof_meta_is(rec, "metric"))
		writer->declared = prof_meta_metric(rec);
	/* A thread that never ran gets its column too. */
	if (writer->per_thread && rec->thread && prof_meta_is(rec, "thread"))
		number_thread(writer, rec->thread);
	if (!writer->profile.command && prof_meta_is(rec, "process")) {
		struct prof_buf scratch = { 0 };
		writer->profile.command =
			prof_name_or_null(prof_attrs_text(rec->attrs, "name", &scratch));
		prof_buf_free(&scratch);
	}
}

static int put_cost(struct writer *writer, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_callgrind_profile *profile = &writer->profile;
	enum prof_callgrind_kind kind = rec->kind == PROF_ARC ? PROF_CALLGRIND_ARC
					: rec->graph	      ? PROF_CALLGRIND_GRAPH_SAMPLE
							      : PROF_CALLGRIND_STACK;
	profile->has_graph |= kind != PROF_CALLGRIND_STACK;
	int64_t thread = writer->per_thread ? number_thread(writer, rec->thread) : 0;
	if (thread < 0)
		return prof_fail_memory(err);
	uint32_t tag = (uint32_t)thread * PROF_CALLGRIND_KINDS + kind;
	int64_t row = prof_stacks_add(&profile->stacks, rec, tag, err);
	if (row < 0)
		return -1;
	int64_t calls = rec->kind == PROF_ARC ? rec->calls : rec->call ? 1 : -1;
	if (calls < 0)
		return 0;
	profile->has_calls = true;
	if (!PROF_GROW(profile->calls, profile->call_capacity, row + 1))
		return prof_fail_memory(err);
	if (__builtin_add_overflow(profile->calls[row], calls, &profile->calls[row]))
		return prof_fail_overflow(err);
	return 0;
}

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct writer *writer = (struct writer *)self;
	if (rec->kind == PROF_META) {
		read_meta(writer, rec);
		return 0;
	}
	if (rec->depth)
		return put_cost(writer, rec, err);
	struct prof_record named = *rec;
	named.stack = &writer->no_stack;
	named.depth = 1;
	return put_cost(writer, &named, err);
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	struct writer *writer = (struct writer *)self;
	struct prof_callgrind_profile *profile = &writer->profile;
	/* The format needs an event. */
	const struct prof_metric *fallback = writer->choice.metric ? writer->choice.metric
					     : writer->declared	   ? writer->declared
								   : prof_metric_samples();
	if (!profile->stacks.sums.column_count &&
	    prof_sums_column(&profile->stacks.sums, fallback) < 0)
		return prof_fail_memory(err);
	if (prof_callgrind_choose_events(profile, err) < 0 ||
	    prof_callgrind_make_calls(profile, err) < 0 ||
	    (profile->has_graph && prof_callgrind_balance(profile, err) < 0))
		return -1;
	return prof_callgrind_write(profile, writer->out, err);
}

static void release(struct prof_sink *self)
{
	struct writer *writer = (struct writer *)self;
	struct prof_callgrind_profile *profile = &writer->profile;
	prof_map_free(&writer->thread_numbers);
	prof_stacks_free(&profile->stacks);
	prof_set_free(&profile->function_keys);
	free(profile->calls);
	free(profile->threads);
	free(profile->stack_costs);
	free(profile->functions);
	free(profile->lines);
	free(profile->line_costs);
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
	writer->no_stack = prof_frame_named(PROF_TEXT(PROF_NO_STACK));
	return options->metric ? prof_cost_of_one(&writer->choice, &writer->sink)
			       : prof_cost_of_all(&writer->sink);
}
