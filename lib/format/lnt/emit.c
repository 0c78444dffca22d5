/* Makes LNT's model of any profile: its self cost by function and instruction. */
#include "analysis/cost.h"
#include "base/note.h"
#include "format/lnt/lnt.h"
#include "format/lnt/write.h"
#include "function/filter.h"
#include "record/meta.h"
#include "symbol/assembly.h"

struct emitter {
	struct prof_sink sink;
	struct prof_lnt_options options;
	struct prof_output *out;
	struct prof_spots spots;
	struct prof_assembly assembly;
	struct prof_lnt_model model;
	/* The spots' column for each of the model's counters, and their function for each of its.
	 */
	uint32_t *columns, *functions;
	struct prof_buf spelled;
	uint64_t respelled, reordered;
};

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct emitter *e = (struct emitter *)sink;
	if (prof_meta_is(rec, PROF_LNT_FORMAT_META))
		e->model.disassembly_format =
			prof_name_or_null(prof_attrs_text(rec->attrs, "format", &e->spelled));
	return prof_spots_add(&e->spots, rec, err);
}

/* The length of the character at the start of text, or 0 if LNT could not read it. */
static size_t readable_length(const struct emitter *e, struct prof_text text)
{
	if (text.data[0] == '\n' && e->options.encoding == PROF_LNT_V2)
		return 0;
	return (uint8_t)text.data[0] < 0x80 ? 1 : prof_utf8_length(text);
}

static bool is_one_ascii_line(struct prof_text text)
{
	uint8_t all = 0;
	for (size_t i = 0; i < text.len; i++)
		all |= (uint8_t)text.data[i];
	return all < 0x80 && !memchr(text.data, '\n', text.len);
}

/* The text, with \xHH for the bytes that LNT could not read. Valid until the next call. */
static struct prof_text spell(struct emitter *e, struct prof_text text)
{
	if (is_one_ascii_line(text))
		return text;
	e->spelled.len = 0;
	for (size_t at = 0; at < text.len;) {
		size_t len =
			readable_length(e, prof_text_between(text.data + at, text.data + text.len));
		if (len)
			prof_buf_put(&e->spelled, text.data + at, len);
		else
			prof_buf_printf(&e->spelled, "\\x%02x", (uint8_t)text.data[at]);
		at += PROF_MAX(len, 1);
	}
	e->respelled += e->spelled.len != text.len;
	return prof_buf_text(&e->spelled);
}

static int fail_negative(const struct prof_name *where, struct prof_error *err)
{
	return prof_fail(err, "an LNT profile cannot hold the negative cost of '%.*s'",
			 PROF_QUOTE(where->text));
}

static int add_share(struct prof_lnt_shares *shares, uint32_t counter, struct prof_num part,
		     struct prof_num whole, const struct prof_name *function,
		     struct prof_error *err)
{
	if (prof_num_is_zero(part))
		return 0;
	if (part.whole < 0 || prof_num_is_zero(whole))
		return fail_negative(function, err);
	return prof_lnt_add_share(shares, counter,
				  100 * prof_num_to_double(part) / prof_num_to_double(whole), err);
}

static int compare_addresses(const void *a, const void *b)
{
	const struct prof_assembly_row *x = a, *y = b;
	/* Amounts lie in the order of their rows, which makes this stable. */
	return x->address != y->address ? PROF_ORDER(x->address, y->address)
					: PROF_ORDER(x->amounts, y->amounts);
}

/* V2 stores the steps between addresses, and has no negative ones. */
static void sort_by_address(struct emitter *e)
{
	struct prof_assembly_row *rows = e->assembly.rows;
	for (size_t i = 1; i < e->assembly.row_count; i++) {
		if (rows[i].address < rows[i - 1].address) {
			e->reordered += rows[i].place != 0;
			qsort(rows, e->assembly.row_count, sizeof *rows, compare_addresses);
			return;
		}
	}
}

static int add_code(void *source, size_t index, struct prof_lnt_code *code, struct prof_error *err)
{
	struct emitter *e = source;
	uint32_t function = e->functions[index];
	if (prof_assembly_load(&e->assembly, function, err) < 0)
		return -1;
	if (e->options.encoding == PROF_LNT_V2)
		sort_by_address(e);
	for (size_t i = 0; i < e->assembly.row_count; i++) {
		const struct prof_assembly_row *row = &e->assembly.rows[i];
		for (uint32_t counter = 0; counter < e->model.counter_count; counter++) {
			uint32_t column = e->columns[counter];
			if (add_share(&code->shares, counter, row->amounts[column],
				      prof_sums_get(&e->spots.by_function, function, column),
				      e->spots.functions[function].name, err) < 0)
				return -1;
		}
		struct prof_text text = row->text.data ? spell(e, row->text) : PROF_TEXT("");
		if (text.data == e->spelled.data)
			text = prof_arena_copy(&code->texts, text);
		if (prof_lnt_add_row(code, row->address, text, err) < 0)
			return -1;
	}
	return 0;
}

struct named_column {
	const struct prof_name *name;
	uint32_t column;
};

static int compare_columns(const void *a, const void *b)
{
	return prof_text_compare(((const struct named_column *)a)->name->text,
				 ((const struct named_column *)b)->name->text);
}

static int add_counter(struct emitter *e, struct named_column named, struct prof_error *err)
{
	struct prof_num total = prof_sums_get(&e->spots.totals, 0, named.column);
	int index = prof_lnt_counter(&e->model, named.name->text, err);
	if (index < 0)
		return -1;
	if (total.whole < 0)
		return fail_negative(named.name, err);
	/* A metric may be declared in a unit that no sample is left in. */
	struct prof_lnt_counter *counter = &e->model.counters[index];
	if (!counter->has_total || !prof_num_is_zero(total)) {
		e->columns[index] = named.column;
		counter->total = total;
	}
	counter->has_total = true;
	return 0;
}

static int add_counters(struct emitter *e, struct prof_error *err)
{
	const struct prof_sums *totals = &e->spots.totals;
	struct named_column *order = prof_alloc(totals->column_count, sizeof *order);
	if (!order)
		return prof_fail_memory(err);
	for (uint32_t i = 0; i < totals->column_count; i++)
		order[i] = (struct named_column){
			prof_name(spell(e, totals->columns[i].metric->name->text)), i
		};
	qsort(order, totals->column_count, sizeof *order, compare_columns);
	int result = 0;
	for (uint32_t i = 0; i < totals->column_count && result == 0; i++)
		result = add_counter(e, order[i], err);
	free(order);
	return result;
}

static int add_function(struct emitter *e, uint32_t function, struct prof_error *err)
{
	const struct prof_name *name = e->spots.functions[function].name;
	if (!name)
		return 0; /* cost without a stack is in the totals alone */
	size_t first = e->model.shares.count;
	for (uint32_t counter = 0; counter < e->model.counter_count; counter++)
		if (add_share(&e->model.shares, counter,
			      prof_sums_get(&e->spots.by_function, function, e->columns[counter]),
			      e->model.counters[counter].total, name, err) < 0)
			return -1;
	bool is_kept = e->options.min_share <= 0;
	for (size_t i = first; i < e->model.shares.count; i++)
		is_kept |= e->model.shares.items[i].percent > 100 * e->options.min_share;
	if (!is_kept) {
		e->model.shares.count = first;
		return 0;
	}
	e->functions[e->model.function_count] = function;
	if (prof_assembly_want(&e->assembly, function, err) < 0)
		return -1;
	return prof_lnt_add_function(&e->model, spell(e, prof_name_label(name)), err);
}

static int make_model(struct emitter *e, struct prof_error *err)
{
	if (prof_spots_finish(&e->spots, err) < 0)
		return -1;
	e->columns = prof_alloc(e->spots.totals.column_count, sizeof *e->columns);
	e->functions = prof_alloc(e->spots.function_count, sizeof *e->functions);
	if (!e->columns || !e->functions)
		return prof_fail_memory(err);
	e->model.disassembly_format = prof_name(spell(e, prof_lnt_disassembly_format(&e->model)));
	if (add_counters(e, err) < 0)
		return -1;
	for (uint32_t i = 0; i < e->spots.function_count; i++)
		if (add_function(e, i, err) < 0)
			return -1;
	return prof_assembly_disassemble(&e->assembly, e->options.objdump, err);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	static int (*const writers[])(const struct prof_lnt_model *, struct prof_output *,
				      struct prof_error *) = {
		[PROF_LNT_V2] = prof_lnt_write_v2,
		[PROF_LNT_V1] = prof_lnt_write_v1,
		[PROF_LNT_YAML] = prof_lnt_write_yaml,
	};
	struct emitter *e = (struct emitter *)sink;
	if (make_model(e, err) < 0 || writers[e->options.encoding](&e->model, e->out, err) < 0)
		return -1;
	prof_warn(e->respelled, "bytes that LNT cannot read in a name or row are spelled \\xHH");
	prof_warn(e->reordered,
		  "V2 holds rows in the order of their addresses: a function was sorted");
	return 0;
}

static void release(struct prof_sink *sink)
{
	struct emitter *e = (struct emitter *)sink;
	prof_assembly_free(&e->assembly);
	prof_spots_free(&e->spots);
	prof_lnt_model_free(&e->model);
	prof_buf_free(&e->spelled);
	free(e->columns);
	free(e->functions);
}

struct prof_sink *prof_lnt_emitter_new(const struct prof_lnt_options *options,
				       struct prof_output *out)
{
	static const struct prof_sink methods = { .wants = PROF_SPOTS_WANT,
						  .allows =
							  PROF_SPOTS_ALLOW | PROF_ALLOW_ONLY_LEAVES,
						  .put = put,
						  .finish = finish,
						  .release = release };
	struct emitter *e = prof_sink_new(sizeof *e, &methods);
	if (!e)
		return NULL;
	e->options = *options;
	e->out = out;
	e->assembly.spots = &e->spots;
	e->model.add_code = add_code;
	e->model.source = e;
	return prof_by_function(NULL, prof_cost_of_all(&e->sink));
}
