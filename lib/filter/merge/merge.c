#include "filter/merge/merge.h"

#include "analysis/cost.h"
#include "analysis/stacks.h"
#include "filter/merge/base-units.h"
#include "filter/merge/metas.h"
#include "format/dialect.h"
#include "function/filter.h"

/* It has no `next`, because the ends of its inputs mean nothing to what it feeds. */
struct merge {
	struct prof_sink sink;
	const struct prof_merge_options *options;
	struct prof_sink *out;
	struct prof_functions functions;
	struct prof_stacks stacks;
	struct prof_groups groups;
	struct prof_merged_metas metas;

	const struct prof_metric *time, *calls, *default_metric;
	bool input_has_default;
	struct presence {
		bool *in_row; /* a zero is not the same as no value */
		size_t capacity;
	} * by_metric;
	int64_t *arc_calls; /* by row; -1 once any of them was unknown */
	size_t metric_capacity, arc_capacity;

	/* For the output. */
	uint32_t *columns;
	struct prof_value *values;
};

PROF_OPTION_PARSER(prof_option_ratio)
{
	struct prof_ratio *ratio = option->target;
	struct prof_text rest = prof_text_of(text);
	struct prof_num times, over = prof_num_of(1);
	if (prof_num_parse(prof_text_cut(&rest, '/'), 9, &times) >= PROF_PARSE_RANGE ||
	    prof_num_parse(rest.data ? rest : PROF_TEXT("1"), 9, &over) >= PROF_PARSE_RANGE ||
	    times.billionths || over.billionths || over.whole <= 0)
		return prof_fail(err, "'%s' is not a factor such as 0.5, -1 or 1/3", text);
	*ratio = (struct prof_ratio){ times.whole, over.whole };
	return 0;
}

static int compare_metrics(const struct prof_metric *a, const struct prof_metric *b)
{
	return prof_text_compare(a->column, b->column);
}

/* "The first input's default" would depend on their order. So it is the time of spans if there are
 * any, and otherwise the first by name of the inputs' defaults. */
static void choose_default(struct merge *self, const struct prof_metric *metric)
{
	bool is_candidate = !self->input_has_default || metric == self->time;
	self->input_has_default = true;
	if (is_candidate && self->default_metric != self->time &&
	    (!self->default_metric || metric == self->time ||
	     compare_metrics(metric, self->default_metric) < 0))
		self->default_metric = metric;
}

static bool mark_present(struct merge *self, size_t row, const struct prof_metric *metric)
{
	if (!PROF_GROW(self->by_metric, self->metric_capacity, (size_t)metric->id + 1))
		return false;
	struct presence *presence = &self->by_metric[metric->id];
	return PROF_GROW(presence->in_row, presence->capacity, row + 1) &&
	       (presence->in_row[row] = true);
}

static int count_calls(struct merge *self, size_t row, const struct prof_record *rec,
		       struct prof_error *err)
{
	if (rec->call) {
		const struct prof_value one = { self->calls, prof_num_of(1) };
		return mark_present(self, row, self->calls)
			       ? prof_sums_add(&self->stacks.sums, row, &one, 1, err)
			       : prof_fail_memory(err);
	}
	if (rec->kind != PROF_ARC)
		return 0;
	if (!PROF_GROW(self->arc_calls, self->arc_capacity, row + 1))
		return prof_fail_memory(err);
	int64_t *calls = &self->arc_calls[row];
	if (*calls < 0 || rec->calls < 0)
		*calls = -1;
	else if (__builtin_add_overflow(*calls, rec->calls, calls))
		return prof_fail_overflow(err);
	return 0;
}

static bool still_applies(const struct prof_record *meta, const struct prof_keep *keep)
{
	return !meta->thread || keep->thread ||
	       (keep->process && !prof_meta_describes_thread(meta));
}

static int put_meta(struct merge *self, const struct prof_record *rec, struct prof_error *err)
{
	const struct prof_keep *keep = &self->options->keep;
	const struct prof_known_input *input =
		keep->input ? prof_inputs_see(&self->groups.inputs, rec) : NULL;
	if (!still_applies(rec, keep) || prof_meta_is(rec, "input"))
		return 0;
	struct prof_record meta = *rec;
	meta.input = input && rec->thread ? input->name : NULL;
	return prof_merged_metas_add(&self->metas, &meta, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct merge *self = (struct merge *)sink;
	if (rec->kind == PROF_META)
		return put_meta(self, rec, err);
	if (rec->value_count && !rec->no_default)
		choose_default(self, rec->values[0].metric);
	uint32_t group = prof_groups_find(&self->groups, rec);
	if (group == PROF_SET_NONE)
		return prof_fail_memory(err);
	int64_t row = prof_stacks_add(&self->stacks, rec, group, err);
	if (row < 0)
		return -1;
	for (uint32_t i = 0; i < rec->value_count; i++)
		if (!mark_present(self, (size_t)row, rec->values[i].metric))
			return prof_fail_memory(err);
	return count_calls(self, (size_t)row, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	(void)err;
	struct merge *self = (struct merge *)sink;
	self->input_has_default = false;
	prof_inputs_end_input(&self->groups.inputs);
	prof_merged_metas_end_input(&self->metas);
	return 0;
}

static int compare_columns(const void *left, const void *right, void *context)
{
	const struct merge *self = context;
	const struct prof_metric *a = self->stacks.sums.columns[*(const uint32_t *)left].metric;
	const struct prof_metric *b = self->stacks.sums.columns[*(const uint32_t *)right].metric;
	int order = (b == self->default_metric) - (a == self->default_metric);
	return order ? order : compare_metrics(a, b);
}

static int compare_groups_of_rows(const void *left, const void *right, void *context)
{
	const struct merge *self = context;
	return prof_groups_compare(&self->groups,
				   prof_stacks_tag(&self->stacks, *(const uint32_t *)left),
				   prof_stacks_tag(&self->stacks, *(const uint32_t *)right));
}

/* Groups are numbered as they appeared, so equal stacks are not yet in an order of content. */
static void sort_equal_stacks(struct merge *self, uint32_t *rows, uint32_t count)
{
	for (uint32_t first = 0, end; first < count && self->groups.keys.count > 1; first = end) {
		prof_stacks_prefetch(&self->stacks, rows + first, count - first);
		end = first + 1;
		while (end < count && prof_stacks_alike(&self->stacks, rows[first], rows[end]))
			end++;
		qsort_r(rows + first, end - first, sizeof *rows, compare_groups_of_rows, self);
	}
}

static int fill_values(struct merge *self, uint32_t row, struct prof_record *rec,
		       struct prof_error *err)
{
	const struct prof_sums *sums = &self->stacks.sums;
	struct prof_ratio scale = self->options->scale;
	struct prof_num calls = prof_num_of(rec->kind == PROF_ARC ? self->arc_calls[row] : 0);
	bool fits = true;
	for (uint32_t i = 0; i < sums->column_count; i++) {
		const struct prof_metric *metric = sums->columns[self->columns[i]].metric;
		const struct presence *presence = &self->by_metric[metric->id];
		if (row >= presence->capacity || !presence->in_row[row])
			continue;
		struct prof_value *value = &self->values[rec->value_count++];
		*value = (struct prof_value){ metric, prof_sums_get(sums, row, self->columns[i]) };
		if (scale.times != scale.over)
			fits &= prof_num_scale(&value->amount, scale.times, scale.over);
	}
	if (calls.whole > 0)
		fits &= prof_num_scale(&calls, scale.times, scale.over);
	rec->calls = PROF_MAX(prof_num_round(calls), -1);
	rec->values = self->values;
	rec->no_default = self->values[0].metric != self->default_metric;
	return fits ? 0 : prof_fail_overflow(err);
}

static int put_row(struct merge *self, uint32_t row, struct prof_error *err)
{
	struct prof_record rec = self->groups.records[prof_stacks_tag(&self->stacks, row)];
	if (prof_stacks_lend(&self->stacks, row, &rec, err) < 0)
		return -1;
	return fill_values(self, row, &rec, err) ? -1 : prof_sink_put(self->out, &rec, err);
}

static int put_rows(struct merge *self, struct prof_error *err)
{
	uint32_t count = prof_stacks_count(&self->stacks), width = self->stacks.sums.column_count;
	if (!count)
		return 0;
	self->columns = prof_alloc(width, sizeof *self->columns);
	self->values = prof_alloc(width, sizeof *self->values);
	uint32_t *rows = self->columns && self->values ? prof_stacks_sorted(&self->stacks) : NULL;
	if (!rows)
		return prof_fail_memory(err);
	for (uint32_t i = 0; i < width; i++)
		self->columns[i] = i;
	qsort_r(self->columns, width, sizeof *self->columns, compare_columns, self);
	prof_groups_finish(&self->groups);
	sort_equal_stacks(self, rows, count);
	for (uint32_t i = 0; i < self->stacks.frame_count; i++)
		self->stacks.frames[i] =
			prof_functions_spell(&self->functions, self->stacks.frames[i]);
	int result = 0;
	for (uint32_t i = 0; i < count && !result; i++) {
		prof_stacks_prefetch(&self->stacks, rows + i, count - i);
		result = put_row(self, rows[i], err);
	}
	free(rows);
	return result;
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	struct merge *self = (struct merge *)sink;
	if (prof_merged_metas_put(&self->metas, self->out, err) || put_rows(self, err) ||
	    prof_sink_end_input(self->out, err))
		return -1;
	return prof_sink_finish(self->out, err);
}

static void release(struct prof_sink *sink)
{
	struct merge *self = (struct merge *)sink;
	prof_sink_destroy(self->out);
	prof_stacks_free(&self->stacks);
	prof_functions_free(&self->functions);
	prof_groups_free(&self->groups);
	prof_merged_metas_free(&self->metas);
	for (size_t i = 0; i < self->metric_capacity; i++)
		free(self->by_metric[i].in_row);
	free(self->by_metric);
	free(self->arc_calls);
	free(self->columns);
	free(self->values);
}

struct prof_sink *prof_merge_new(const struct prof_merge_options *options, struct prof_sink *next)
{
	const struct prof_sink methods = {
		.put = put, .end_input = end_input, .finish = finish, .release = release
	};
	struct merge *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->sink.next = NULL;
	self->sink.wants &= (options->no_sites ? 0 : PROF_WANT_SITES) | PROF_WANT_ATTRS |
			    (prof_keeps_attrs(&options->keep) ? PROF_WANT_EVENT_ATTRS : 0);
	self->sink.wants |= options->keep.input ? PROF_WANT_INPUTS : 0;
	self->options = options;
	self->out = next;
	self->stacks.by_name = options->no_sites;
	self->groups.keep = &options->keep;
	self->time = prof_metric_time();
	self->calls = prof_metric(PROF_TEXT("calls"), PROF_TEXT("count"));
	struct prof_sink *first = prof_base_units_new(prof_cost_of_all(&self->sink));
	return options->no_sites ? first : prof_by_function(&self->functions, first);
}
