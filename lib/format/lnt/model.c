#include "format/lnt/model.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

/* In one list. Packed, a few kilobytes can hold billions. */
#define MAX_ENTRIES (1 << 24)

int prof_lnt_counter(struct prof_lnt_model *model, struct prof_text name, struct prof_error *err)
{
	const struct prof_name *interned = prof_name(name);
	uint64_t place = prof_map_get(&model->counter_by_name, interned->id);
	if (place)
		return (int)place - 1;
	if (!PROF_GROW(model->counters, model->counter_capacity, model->counter_count + 1) ||
	    !prof_map_put(&model->counter_by_name, interned->id, model->counter_count + 1))
		return prof_fail_memory(err);
	model->counters[model->counter_count].name = interned;
	return (int)model->counter_count++;
}

int prof_lnt_add_share(struct prof_lnt_shares *shares, uint32_t counter, double percent,
		       struct prof_error *err)
{
	if (!isfinite(percent))
		return prof_fail(err, "a counter's value is not a finite number");
	if (shares->count == MAX_ENTRIES)
		return prof_fail(err, "more than %d percentages", MAX_ENTRIES);
	if (!PROF_GROW(shares->items, shares->capacity, shares->count + 1))
		return prof_fail_memory(err);
	shares->items[shares->count++] = (struct prof_lnt_share){ counter, percent };
	return 0;
}

int prof_lnt_add_function(struct prof_lnt_model *model, struct prof_text name,
			  struct prof_error *err)
{
	size_t count = model->function_count;
	if (!PROF_GROW(model->functions, model->function_capacity, count + 1))
		return prof_fail_memory(err);
	size_t first = count ? model->functions[count - 1].shares.end : 0;
	model->functions[model->function_count++] =
		(struct prof_lnt_function){ prof_name(name), { first, model->shares.count } };
	return 0;
}

int prof_lnt_add_row(struct prof_lnt_code *code, uint64_t address, struct prof_text text,
		     struct prof_error *err)
{
	if (code->count == MAX_ENTRIES)
		return prof_fail(err, "more than %d rows", MAX_ENTRIES);
	if (!PROF_GROW(code->rows, code->capacity, code->count + 1))
		return prof_fail_memory(err);
	size_t first = code->count ? code->rows[code->count - 1].shares.end : 0;
	code->rows[code->count++] =
		(struct prof_lnt_row){ address, text, { first, code->shares.count } };
	return 0;
}

int prof_lnt_load_code(const struct prof_lnt_model *model, size_t function,
		       struct prof_lnt_code *code, struct prof_error *err)
{
	code->count = code->shares.count = 0;
	prof_arena_free(&code->texts);
	return model->add_code(model->source, function, code, err);
}

struct prof_text prof_lnt_disassembly_format(const struct prof_lnt_model *model)
{
	return model->disassembly_format ? model->disassembly_format->text : PROF_TEXT("raw");
}

void prof_lnt_code_free(struct prof_lnt_code *code)
{
	free(code->rows);
	free(code->shares.items);
	prof_arena_free(&code->texts);
}

void prof_lnt_model_free(struct prof_lnt_model *model)
{
	free(model->counters);
	free(model->functions);
	free(model->shares.items);
	prof_map_free(&model->counter_by_name);
}

int prof_lnt_error_within(struct prof_error *err, const char *format, ...)
{
	struct prof_error inner = *err;
	char place[256];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(place, sizeof place, format, arguments);
	va_end(arguments);
	if (inner.file[0]) /* it concerns another file, such as the output */
		return -1;
	if (inner.place == PROF_PLACE_BYTE)
		prof_error_set(err, PROF_PLACE_NONE, 0, "%s, byte %" PRIu64 ": %s", place,
			       inner.position, inner.cause);
	else
		prof_error_set(err, PROF_PLACE_NONE, 0, "%s: %s", place, inner.cause);
	return -1;
}

int prof_lnt_error_in_row(struct prof_error *err, const struct prof_lnt_function *function,
			  size_t row)
{
	return prof_lnt_error_within(err, "function '%.*s', row %zu",
				     PROF_QUOTE(function->name->text), row);
}
