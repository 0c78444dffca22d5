/* Turns a model's percentages into samples whose sum is exactly its totals. */
#include <float.h>
#include <math.h>

#include "analysis/spots.h"
#include "format/lnt/read.h"
#include "format/perf-event.h"
#include "record/anonymous.h"
#include "record/meta.h"

/* A counter with a total, while that total or one function's part of it is being divided. */
struct column {
	const struct prof_metric *metric; /* NULL for a counter without a total */
	uint32_t rank;			  /* 0 for the default metric */
	struct prof_num whole, rest;
	struct prof_num *largest;
};

struct amount {
	const struct column *column;
	struct prof_num value;
};

struct converter {
	const struct prof_lnt_model *model;
	const struct prof_lnt_target *target;
	bool is_absolute;
	uint64_t without_whole, overdrawn;

	struct column *columns; /* by counter */
	size_t column_count;
	const struct prof_metric *default_metric;
	struct prof_num *function_amounts, *row_amounts; /* by share */
	size_t row_amount_capacity;
	struct prof_lnt_code code;

	struct amount *amounts; /* of the next sample */
	struct prof_value *values;
	size_t amount_count, amount_capacity, value_capacity;
	struct prof_buf attrs;
};

static int preference(const struct prof_metric *metric)
{
	if (prof_perf_event_on_any_core(metric->name) != metric->name)
		return -1; /* it is only a part of another */
	return prof_text_starts(metric->name->text, "cycles")
		       ? 2
		       : prof_text_is(metric->unit->text, "ns");
}

/* V2 has its counters by name, so that is the order; but what stands for time comes first. */
static int compare_counters(const void *a, const void *b)
{
	const struct prof_metric *x = (*(struct column *const *)a)->metric;
	const struct prof_metric *y = (*(struct column *const *)b)->metric;
	int order = preference(y) - preference(x);
	return order ? order : prof_text_compare(x->name->text, y->name->text);
}

static int declare_metrics(struct converter *c, struct prof_error *err)
{
	struct column **order = prof_alloc(c->column_count, sizeof *order);
	if (!order)
		return prof_fail_memory(err);
	uint32_t count = 0;
	for (size_t i = 0; i < c->column_count; i++) {
		if (!c->model->counters[i].has_total)
			continue;
		struct prof_text name = c->model->counters[i].name->text;
		c->columns[i].metric = prof_metric(
			name, prof_perf_event_is_time(name) ? PROF_TEXT("ns") : PROF_TEXT("count"));
		order[count++] = &c->columns[i];
	}
	qsort(order, count, sizeof *order, compare_counters);
	c->default_metric = count ? order[0]->metric : prof_metric_samples();
	int result = 0;
	for (uint32_t i = 0; i < count && result == 0; i++) {
		order[i]->rank = i;
		result = prof_put_meta_metric(c->target->sink, order[i]->metric, err);
	}
	free(order);
	return result;
}

static struct column *column_of(struct converter *c, uint32_t counter)
{
	return counter < c->column_count && c->columns[counter].metric ? &c->columns[counter]
								       : NULL;
}

/* Most percentages were made from whole numbers. If one gives this percentage, it is the answer. */
static bool percent_of(const struct converter *c, struct prof_num whole, double percent,
		       struct prof_num *part)
{
	if (percent == 100) {
		*part = whole;
		return true;
	}
	double base = prof_num_to_double(whole), exact = base * percent / 100;
	double nearest = rint(exact);
	bool is_whole = c->model->single_precision
				? (float)(100 * nearest / base) == (float)percent
				: fabs(nearest - exact) <= fabs(exact) * 4 * DBL_EPSILON;
	return prof_num_from_double(is_whole ? nearest : exact, part);
}

/* Takes each share out of its column's rest. */
static int divide(struct converter *c, const struct prof_lnt_shares *shares,
		  struct prof_num *amounts, struct prof_error *err)
{
	for (size_t i = 0; i < shares->count; i++) {
		struct prof_lnt_share share = shares->items[i];
		struct column *column = column_of(c, share.counter);
		amounts[i] = prof_num_of(0);
		if (!column || prof_num_is_zero(column->whole)) {
			c->without_whole += share.percent != 0;
			continue;
		}
		bool fits = c->is_absolute
				    ? prof_num_from_double(share.percent, &amounts[i])
				    : percent_of(c, column->whole, share.percent, &amounts[i]);
		if (!fits || !prof_num_subtract(&column->rest, amounts[i]))
			return prof_fail_overflow(err);
		if (!column->largest || prof_num_less(*column->largest, amounts[i]))
			column->largest = &amounts[i];
	}
	return 0;
}

static int add_amount(struct converter *c, const struct column *column, struct prof_num value,
		      struct prof_error *err)
{
	if (prof_num_is_zero(value))
		return 0;
	if (!PROF_GROW(c->amounts, c->amount_capacity, c->amount_count + 1))
		return prof_fail_memory(err);
	c->amounts[c->amount_count++] = (struct amount){ column, value };
	return 0;
}

/* Ends a division among so many parts. A rest that only the rounding of percentages explains goes
 * to the largest part; any other is added to the next sample. */
static int settle(struct converter *c, struct column *column, size_t parts, struct prof_error *err)
{
	double rest = prof_num_to_double(column->rest);
	/* A V1 file may have been made from a V2 one, and its parts can exceed the whole by that.
	 */
	double precision = c->model->single_precision || rest < 0 ? FLT_EPSILON : 8 * DBL_EPSILON;
	double slack = fabs(prof_num_to_double(column->whole)) * precision + (double)parts * 1e-9;
	int result = 0;
	if (column->largest && fabs(rest) <= slack) {
		if (!prof_num_add(column->largest, column->rest))
			result = prof_fail_overflow(err);
	} else {
		c->overdrawn += rest < 0;
		result = add_amount(c, column, column->rest, err);
	}
	column->whole = column->rest = prof_num_of(0);
	column->largest = NULL;
	return result;
}

static int compare_amounts(const void *a, const void *b)
{
	const struct amount *x = a, *y = b;
	return PROF_ORDER(x->column->rank, y->column->rank);
}

/* Puts the amounts that were added, with the default metric first even if it is 0. */
static int put_sample(struct converter *c, const struct prof_frame *frame, struct prof_text attrs,
		      struct prof_error *err)
{
	if (!PROF_GROW(c->values, c->value_capacity, c->amount_count + 1))
		return prof_fail_memory(err);
	if (c->amount_count > 1)
		qsort(c->amounts, c->amount_count, sizeof *c->amounts, compare_amounts);
	uint32_t last = 0;
	c->values[0] = (struct prof_value){ .metric = c->default_metric };
	for (size_t i = 0; i < c->amount_count; i++) {
		const struct prof_metric *metric = c->amounts[i].column->metric;
		if (metric != c->values[last].metric)
			c->values[++last] = (struct prof_value){ .metric = metric };
		if (!prof_num_add(&c->values[last].amount, c->amounts[i].value))
			return prof_fail_overflow(err);
	}
	c->amount_count = 0;
	struct prof_record rec = {
		.kind = PROF_SAMPLE,
		.thread = c->target->thread,
		.depth = frame != NULL,
		.stack = &frame,
		.values = c->values,
		.value_count = last + 1,
		.attrs = attrs,
	};
	return prof_sink_put(c->target->sink, &rec, err);
}

static bool addresses_rise(const struct prof_lnt_code *code)
{
	for (size_t i = 1; i < code->count; i++)
		if (code->rows[i].address <= code->rows[i - 1].address)
			return false;
	return true;
}

static int put_rows(struct converter *c, const struct prof_name *name, struct prof_error *err)
{
	unsigned wants = c->target->sink->wants;
	bool needs_numbers = wants & PROF_WANT_ATTRS && !addresses_rise(&c->code);
	struct prof_frame site = { .name = name };
	for (size_t i = 0; i < c->code.count; i++) {
		const struct prof_lnt_row *row = &c->code.rows[i];
		for (size_t s = row->shares.first; s < row->shares.end; s++)
			if (add_amount(c, column_of(c, c->code.shares.items[s].counter),
				       c->row_amounts[s], err) < 0)
				return -1;
		const struct prof_frame *frame = &name->bare;
		site.address = row->address;
		if (wants & PROF_WANT_SITES && row->address)
			frame = c->target->sink->allows & PROF_ALLOW_LENT_FRAMES
					? &site
					: prof_frame(&site);
		c->attrs.len = 0;
		if (wants & PROF_WANT_ATTRS)
			prof_attrs_add_text(&c->attrs, PROF_TEXT(PROF_ATTR_INSTRUCTION), row->text);
		if (needs_numbers)
			prof_attrs_add_uint(&c->attrs, PROF_TEXT(PROF_ATTR_ROW), i + 1);
		if (put_sample(c, frame, prof_buf_text(&c->attrs), err) < 0)
			return -1;
	}
	return 0;
}

static int put_function(struct converter *c, size_t index, struct prof_error *err)
{
	if (prof_lnt_load_code(c->model, index, &c->code, err) < 0)
		return -1;
	if (!PROF_GROW(c->row_amounts, c->row_amount_capacity, c->code.shares.count))
		return prof_fail_memory(err);
	const struct prof_lnt_function *function = &c->model->functions[index];
	const struct prof_lnt_share *shares = c->model->shares.items;
	for (size_t s = function->shares.first; s < function->shares.end; s++) {
		struct column *column = column_of(c, shares[s].counter);
		if (column && !prof_num_add(&column->whole, c->function_amounts[s]))
			return prof_fail_overflow(err);
		if (column)
			column->rest = column->whole;
	}
	if (divide(c, &c->code.shares, c->row_amounts, err) < 0)
		return -1;
	for (size_t s = function->shares.first; s < function->shares.end; s++) {
		struct column *column = column_of(c, shares[s].counter);
		if (column && settle(c, column, c->code.count, err) < 0)
			return -1;
	}

	const struct prof_name *name =
		function->name->text.len ? function->name : prof_name_anonymous(NULL, 0);
	if ((c->amount_count || !c->code.count) &&
	    put_sample(c, &name->bare, PROF_TEXT(""), err) < 0)
		return -1;
	return put_rows(c, name, err);
}

/* Finds each function's amounts, and puts the cost that is in none. */
static int divide_totals(struct converter *c, struct prof_error *err)
{
	for (size_t i = 0; i < c->column_count; i++)
		c->columns[i].whole = c->columns[i].rest = c->model->counters[i].total;
	if (divide(c, &c->model->shares, c->function_amounts, err) < 0)
		return -1;
	for (size_t i = 0; i < c->column_count; i++)
		if (settle(c, &c->columns[i], c->model->function_count, err) < 0)
			return -1;
	return c->amount_count ? put_sample(c, NULL, PROF_TEXT(""), err) : 0;
}

static int choose_values(struct converter *c, struct prof_error *err)
{
	const struct prof_lnt_target *target = c->target;
	c->is_absolute = target->values == PROF_LNT_VALUES_ABSOLUTE;
	if (target->values != PROF_LNT_VALUES_AUTO)
		return 0;
	for (size_t i = 0; i < c->model->shares.count; i++)
		c->is_absolute |= c->model->shares.items[i].percent > 100 * (1 + 2 * FLT_EPSILON);
	return prof_put_warning(target->sink, target->file, "repaired", c->is_absolute, err,
				"a function has more than 100%%, so values are read as absolute; "
				"--lnt-values says which they are");
}

static int convert(struct converter *c, struct prof_error *err)
{
	struct prof_sink *sink = c->target->sink;
	struct prof_text format = prof_lnt_disassembly_format(c->model);
	if (declare_metrics(c, err) < 0)
		return -1;
	if (!prof_text_is(format, "raw") &&
	    prof_put_meta_text(sink, PROF_LNT_FORMAT_META, c->target->thread, "format", format,
			       err) < 0)
		return -1;
	if (choose_values(c, err) < 0 || divide_totals(c, err) < 0)
		return -1;
	for (size_t i = 0; i < c->model->function_count; i++)
		if (put_function(c, i, err) < 0)
			return -1;
	if (prof_put_warning(sink, c->target->file, "lost", c->without_whole, err,
			     "a share of a counter that its function or the totals lack is 0") < 0)
		return -1;
	return prof_put_warning(
		sink, c->target->file, "repaired", c->overdrawn, err,
		"shares add up to more than 100%%; a negative rest keeps the total");
}

int prof_lnt_put_records(const struct prof_lnt_model *model, const struct prof_lnt_target *target,
			 struct prof_error *err)
{
	struct converter c = {
		.model = model,
		.target = target,
		.column_count = model->counter_count,
		.columns = prof_alloc(model->counter_count, sizeof *c.columns),
		.function_amounts = prof_alloc(model->shares.count, sizeof *c.function_amounts),
	};
	int result = c.columns && c.function_amounts ? convert(&c, err) : prof_fail_memory(err);
	free(c.columns);
	free(c.function_amounts);
	free(c.row_amounts);
	free(c.amounts);
	free(c.values);
	prof_buf_free(&c.attrs);
	prof_lnt_code_free(&c.code);
	return result;
}
