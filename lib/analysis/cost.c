#include "analysis/cost.h"

#include "analysis/counters.h"
#include "analysis/default-metric.h"
#include "analysis/metric-roles.h"
#include "record/meta.h"

struct cost {
	struct prof_sink sink;
	struct prof_metric_roles roles;
	struct prof_spans spans;
	struct cost *trunk; /* of a fork, which has its own copy of the choice */
	struct prof_metric_choice choice;
	struct prof_default_metric search;

	struct prof_record sample; /* the latest call */
	struct prof_call call;
	struct prof_value self_time;
	struct prof_num total_time;
	struct prof_value *values;
	struct prof_num *totals;
	size_t value_capacity, total_capacity;
	struct prof_buf attrs;
};

/* A track's state. */
struct thread {
	struct prof_counters counters;
	struct memo {
		const void *owner;
		uint32_t *numbers;
		size_t capacity;
	} * memos;
	size_t memo_count, memo_capacity;
};

uint32_t *prof_call_memo(const struct prof_call *call, const void *owner)
{
	struct thread *thread = call->track->state;
	size_t i = 0;
	while (i < thread->memo_count && thread->memos[i].owner != owner)
		i++;
	if (i == thread->memo_count) {
		if (!PROF_GROW(thread->memos, thread->memo_capacity, i + 1))
			return NULL;
		thread->memos[thread->memo_count++].owner = owner;
	}
	struct memo *memo = &thread->memos[i];
	return PROF_GROW(memo->numbers, memo->capacity, call->track->depth) ? memo->numbers : NULL;
}

struct prof_text prof_call_attrs(const struct prof_call *call, uint32_t level)
{
	return prof_track_attrs(call->track, level);
}

bool prof_call_has_counter(const struct prof_call *call, uint32_t level,
			   const struct prof_metric *counter)
{
	const struct prof_span *span = &call->track->spans[level];
	for (uint32_t i = 0; i < span->value_count; i++)
		if (call->track->values[span->first_value + i].metric->name == counter->name)
			return true;
	return false;
}

/* Copies the values that count to cost->values, in their common units; a call's totals follow
 * suit. Returns how many. */
static inline int select_values(struct cost *cost, const struct prof_value *values, uint32_t count,
				struct prof_num *totals, struct prof_error *err)
{
	int kept = 0;
	for (uint32_t i = 0; i < count && !(kept && cost->roles.choice); i++) {
		const struct prof_metric *metric = prof_metric_role(&cost->roles, values[i].metric);
		if (!metric)
			continue;
		struct prof_value total = { values[i].metric, totals ? totals[i] : prof_num_of(0) };
		cost->values[kept] = values[i];
		if (metric != total.metric &&
		    (prof_value_convert(&cost->values[kept], metric, err) < 0 ||
		     prof_value_convert(&total, metric, err) < 0))
			return -1;
		if (totals)
			totals[kept] = total.amount;
		kept++;
	}
	if (!kept)
		prof_metric_roles_leave_out(&cost->roles, values, count);
	cost->roles.input.has_chosen |= kept;
	return kept;
}

/* True if the values can go on as they are, though perhaps only the first. */
static inline bool are_settled(struct cost *cost, const struct prof_value *values, uint32_t count)
{
	for (uint32_t i = 0; i < (cost->roles.choice ? 1 : count); i++)
		if (prof_metric_role(&cost->roles, values[i].metric) != values[i].metric)
			return false;
	return true;
}

static int put_cost(struct cost *cost, const struct prof_record *rec, struct prof_error *err)
{
	if (!rec->value_count)
		return 0;
	if (rec->value_count > cost->roles.listed_count)
		for (uint32_t i = 0; i < rec->value_count; i++)
			prof_metric_roles_declare(&cost->roles, rec->values[i].metric);
	bool is_settled = are_settled(cost, rec->values, rec->value_count);
	cost->roles.input.has_chosen |= is_settled;
	if (is_settled && (rec->value_count == 1 || !cost->roles.choice))
		return prof_sink_put(cost->sink.next, rec, err);
	struct prof_record selected = *rec;
	selected.value_count = 1;
	if (!is_settled) {
		if (!PROF_GROW(cost->values, cost->value_capacity, rec->value_count))
			return prof_fail_memory(err);
		int kept = select_values(cost, rec->values, rec->value_count, NULL, err);
		if (kept <= 0)
			return kept;
		selected.values = cost->values;
		selected.value_count = (uint32_t)kept;
	}
	return prof_sink_put(cost->sink.next, &selected, err);
}

/* Then the readings on spans change nothing. */
static inline bool counts_time(const struct cost *cost)
{
	return cost->roles.choice && cost->roles.choice->metric == cost->self_time.metric;
}

static int open_span(void *context, struct prof_track *track, const struct prof_record *enter,
		     struct prof_error *err)
{
	struct thread *thread = track->state;
	for (size_t i = 0; i < thread->memo_count; i++)
		if (track->depth <= thread->memos[i].capacity)
			thread->memos[i].numbers[track->depth - 1] = 0;
	return enter->value_count && !counts_time(context)
		       ? prof_counters_open(&thread->counters, track, err)
		       : 0;
}

/* Those of the enter, and the leave's own. */
PROF_OUT_OF_LINE static struct prof_text
attrs_of_call(struct cost *cost, const struct prof_track *track, struct prof_text rest)
{
	struct prof_text entered = prof_track_attrs(track, track->depth - 1);
	if (prof_text_equal(entered, rest))
		return entered;
	cost->attrs.len = 0;
	prof_attrs_append(&cost->attrs, entered);
	for (struct prof_attr attr; prof_attrs_next(&rest, &attr);)
		if (prof_text_starts(attr.key, "end."))
			prof_attrs_append(&cost->attrs, attr.whole);
	return prof_buf_text(&cost->attrs);
}

/* A span of the same name further out covers this one only if it has the counter too. */
static bool is_outermost_in(const struct prof_call *call, const struct prof_metric *counter)
{
	const struct prof_track *track = call->track;
	const struct prof_name *name = track->stack[track->depth - 1]->name;
	for (uint32_t depth = track->depth; (depth = track->spans[depth - 1].below_in_bucket);)
		if (track->stack[depth - 1]->name == name &&
		    prof_call_has_counter(call, depth - 1, counter))
			return false;
	return true;
}

/* For a call that has more than its time, or whose time does not count as it is. Returns the number
 * of its values. */
PROF_OUT_OF_LINE static int settle_call(struct cost *cost, struct prof_track *track,
					const struct prof_record *leave, struct prof_error *err)
{
	uint32_t count = 1 + track->spans[track->depth - 1].value_count;
	if (!PROF_GROW(cost->values, cost->value_capacity, count) ||
	    !PROF_GROW(cost->totals, cost->total_capacity, count))
		return prof_fail_memory(err);
	cost->values[0] = cost->self_time;
	cost->totals[0] = cost->total_time;
	struct thread *thread = track->state;
	if (prof_counters_close(&thread->counters, track, leave, cost->values + 1, cost->totals + 1,
				err) < 0)
		return -1;
	int kept = select_values(cost, cost->values, count, cost->totals, err);
	cost->sample.values = cost->values;
	cost->call.totals = cost->totals;
	cost->call.has_gaps =
		kept > 0 && cost->values[0].metric->name != cost->self_time.metric->name;
	if (cost->call.has_gaps && !cost->call.outermost)
		cost->call.outermost = is_outermost_in(&cost->call, cost->values[0].metric);
	return kept;
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	(void)repaired;
	struct cost *cost = context;
	struct prof_span *span = &track->spans[track->depth - 1];
	/* A span's note is the time of its children. */
	struct prof_num time = leave->time;
	if (!prof_num_subtract(&time, span->start) ||
	    (track->depth > 1 && !prof_num_add(&span[-1].note, time)))
		return prof_fail_overflow(err);
	cost->total_time = time;
	prof_num_subtract(&time, span->note);
	cost->self_time.amount = time;

	struct prof_record *sample = &cost->sample;
	cost->call = (struct prof_call){ &cost->total_time, span->outermost, false, track,
					 &leave->time };
	sample->values = &cost->self_time;
	int count = 1;
	bool has_readings = (span->value_count || leave->value_count) && !counts_time(cost);
	if ((has_readings || !are_settled(cost, &cost->self_time, 1)) &&
	    (count = settle_call(cost, track, leave, err)) <= 0)
		return count;
	cost->roles.input.has_chosen = true;
	sample->value_count = (uint32_t)count;
	sample->time = span->start;
	sample->thread = track->thread;
	sample->input = track->input;
	sample->stack = track->stack;
	sample->depth = track->depth;
	if (cost->spans.handler.keep_attrs)
		sample->attrs = attrs_of_call(cost, track, leave->attrs);
	return prof_sink_put(cost->sink.next, sample, err);
}

static void release_track(void *context, struct prof_track *track)
{
	(void)context;
	struct thread *thread = track->state;
	prof_counters_free(&thread->counters);
	for (size_t i = 0; i < thread->memo_count; i++)
		free(thread->memos[i].numbers);
	free(thread->memos);
}

PROF_OUT_OF_LINE static int put_other(struct cost *cost, const struct prof_record *rec,
				      struct prof_error *err)
{
	if (rec->kind == PROF_META) {
		prof_metric_roles_describe(&cost->roles, rec);
		return prof_sink_put(cost->sink.next, rec, err);
	}
	if (cost->spans.track_count && prof_spans_put(&cost->spans, rec, err) < 0)
		return -1;
	return put_cost(cost, rec, err);
}

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct cost *cost = (struct cost *)self;
	if (prof_is_span(rec) || rec->kind == PROF_MARK)
		return prof_spans_put(&cost->spans, rec, err);
	return put_other(cost, rec, err);
}

static int settle_default(struct cost *cost, const struct prof_metric *metric,
			  struct prof_error *err)
{
	cost->roles.choice->metric = metric;
	cost->sink.put = put;
	return prof_queue_drain(&cost->search.store, &cost->search.held, &cost->sink, err);
}

static int put_seeking_default(struct prof_sink *self, const struct prof_record *rec,
			       struct prof_error *err)
{
	struct cost *cost = (struct cost *)self;
	struct prof_default_metric *search = &cost->search;
	bool is_found = prof_default_metric_see(search, rec);
	if (!search->first)
		return put(self, rec, err);
	if (!is_found && !cost->roles.choice->keeps_first)
		return prof_queue_add(&search->store, &search->held, rec, err);
	return settle_default(cost, search->first, err) < 0 ? -1 : put(self, rec, err);
}

static int end_input(struct prof_sink *self, struct prof_error *err)
{
	struct cost *cost = (struct cost *)self;
	if (self->put == put_seeking_default && cost->search.first &&
	    settle_default(cost, prof_default_metric_settle(&cost->search), err) < 0)
		return -1;
	if (prof_spans_end_input(&cost->spans, err) < 0)
		return -1;
	return prof_metric_roles_end_input(&cost->roles, err);
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	if (end_input(self, err) < 0)
		return -1;
	return prof_metric_roles_finish(&((struct cost *)self)->roles, err);
}

static void release(struct prof_sink *self)
{
	struct cost *cost = (struct cost *)self;
	prof_metric_roles_free(&cost->roles);
	prof_default_metric_free(&cost->search);
	prof_spans_free(&cost->spans);
	free(cost->values);
	free(cost->totals);
	prof_buf_free(&cost->attrs);
}

static int join(struct prof_sink *self, struct prof_error *err)
{
	struct cost *fork = (struct cost *)self;
	if (prof_spans_end_input(&fork->spans, err) < 0)
		return -1;
	prof_metric_roles_join(&fork->trunk->roles, &fork->roles);
	return 0;
}

/* Only once the metric is known, since that depends on the order of the records. */
static struct prof_sink *fork_by_thread(struct prof_sink *self)
{
	struct cost *trunk = (struct cost *)self;
	const struct prof_metric_choice *choice = trunk->roles.choice;
	if (!choice || !choice->metric)
		return NULL;
	struct cost *fork = (struct cost *)prof_cost_of_all(self->next->fork(self->next));
	if (!fork)
		return NULL;
	fork->sink.finish = join;
	fork->trunk = trunk;
	fork->choice = *choice;
	fork->roles.choice = &fork->choice;
	return &fork->sink;
}

struct prof_sink *prof_cost_of_one(struct prof_metric_choice *choice, struct prof_sink *next)
{
	static const struct prof_sink methods = {
		.allows =
			PROF_ALLOW_LENT_FRAMES | PROF_ALLOW_ONLY_LEAVES | PROF_ALLOW_THREADS_APART,
		.put = put,
		.end_input = end_input,
		.finish = finish,
		.release = release,
		.fork = fork_by_thread,
	};
	struct cost *cost = prof_filter_new(sizeof *cost, &methods, next);
	if (!cost)
		return NULL;
	cost->roles.choice = choice;
	cost->sink.allows |= choice ? PROF_ALLOW_BARE_OTHERS : 0;
	if (choice && !choice->wanted && !choice->metric)
		cost->sink.put = put_seeking_default;
	cost->self_time.metric = prof_metric_time();
	cost->sample =
		(struct prof_record){ .kind = PROF_SAMPLE, .has_time = true, .call = &cost->call };
	cost->spans.handler = (struct prof_span_handler){
		.context = cost,
		.state_size = sizeof(struct thread),
		.keep_attrs = next->wants & PROF_WANT_EVENT_ATTRS,
		.shares_tracks = next->allows & PROF_ALLOW_THREADS_APART,
		.open = open_span,
		.close = close_span,
		.release = release_track,
	};
	return &cost->sink;
}

struct prof_sink *prof_cost_of_all(struct prof_sink *next)
{
	return prof_cost_of_one(NULL, next);
}

struct prof_spans *prof_cost_spans(struct prof_sink *cost)
{
	return &((struct cost *)cost)->spans;
}

bool prof_cost_ignores_readings(const struct prof_sink *chain)
{
	while (chain->next && chain->allows & PROF_ALLOW_THREADS_APART && chain->release != release)
		chain = chain->next;
	const struct cost *cost = (const struct cost *)chain;
	return chain->release == release && cost->roles.choice &&
	       (counts_time(cost) || (!cost->roles.choice->wanted && !cost->roles.choice->metric &&
				      !cost->search.first));
}

bool prof_cost_counts(const struct prof_sink *chain, const struct prof_value *values,
		      uint32_t count)
{
	if (!(chain->allows & PROF_ALLOW_BARE_OTHERS))
		return true;
	while (chain->release != release)
		chain = chain->next;
	const struct prof_metric_choice *choice = ((const struct cost *)chain)->roles.choice;
	for (uint32_t i = 0; i < count; i++)
		if (choice->metric
			    ? choice->metric->name == values[i].metric->name
			    : !choice->wanted || prof_metric_is(values[i].metric, choice->wanted))
			return true;
	return false;
}
