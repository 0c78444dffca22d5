#include "format/firefox/table.h"

#include <stdlib.h>

#include "base/digits.h"
#include "base/json-fields.h"
#include "format/json-frame.h"

#define MAX_COLUMNS 64

static const struct {
	const char *name;
	enum prof_fx_key key;
} keys[] = {
	{ "time", FX_TIME },
	{ "startTime", FX_TIME },
	{ "timeDeltas", FX_TIME_DELTA },
	{ "stack", FX_STACK },
	{ "weight", FX_WEIGHT },
	{ "threadCPUDelta", FX_CPU },
	{ "endTime", FX_END_TIME },
	{ "phase", FX_PHASE },
	{ "data", FX_DATA },
	{ "name", FX_NAME },
	{ "prefix", FX_PREFIX },
	{ "prefixOffset", FX_PREFIX_OFFSET },
	{ "frame", FX_FRAME },
	{ "func", FX_FUNC },
	{ "location", FX_LOCATION },
	{ "address", FX_ADDRESS },
	{ "inlineDepth", FX_INLINE_DEPTH },
	{ "line", FX_LINE },
	{ "lineNumber", FX_LINE },
	{ "column", FX_COLUMN },
	{ "columnNumber", FX_COLUMN },
	{ "lib", FX_LIB },
	{ "resource", FX_RESOURCE },
	{ "fileName", FX_FILE },
	{ "filename", FX_FILE },
	{ "source", FX_SOURCE },
};

struct reader {
	struct prof_fx_table *table;
	struct prof_json *json;
	struct prof_store *store;
	bool keeps_objects;
	size_t column;
	uint64_t row;
	bool is_by_row; /* the next cell is in the next column, not the next row */
};

static enum prof_fx_key key_named(struct prof_text name)
{
	for (size_t i = 0; i < PROF_COUNT_OF(keys); i++)
		if (prof_text_is(name, keys[i].name))
			return keys[i].key;
	return FX_KEYS;
}

static int have_column(struct reader *r, size_t index, struct prof_error *err)
{
	if (index >= MAX_COLUMNS)
		return prof_json_fail(r->json, err, "a table has more than %d columns",
				      MAX_COLUMNS);
	if (!PROF_GROW(r->table->columns, r->table->capacity, index + 1))
		return prof_fail_memory(err);
	r->table->column_count = PROF_MAX(r->table->column_count, index + 1);
	return 0;
}

static inline int put_cell(struct reader *r, int64_t cell, struct prof_error *err)
{
	if (r->column >= r->table->column_count && have_column(r, r->column, err) < 0)
		return -1;
	struct prof_fx_column *column = &r->table->columns[r->column];
	for (; column->count < r->row; column->count++) /* earlier rows were short */
		if (prof_tape_write(r->store, &column->tape, &(int64_t){ FX_NULL }, sizeof cell,
				    err) < 0)
			return -1;
	column->count++;
	r->column += r->is_by_row;
	r->row += !r->is_by_row;
	return prof_tape_write(r->store, &column->tape, &cell, sizeof cell, err);
}

static inline int64_t cell_of(struct prof_num number)
{
	const int64_t most = INT64_MAX / FX_ONE - 1;
	return number.whole > most || number.whole < -most
		       ? FX_TOO_LARGE
		       : number.whole * FX_ONE + (number.billionths + 500) / 1000;
}

static int read_object(struct reader *r, struct prof_error *err)
{
	size_t index = r->column;
	struct prof_text text;
	if (put_cell(r, FX_OBJECT, err) < 0 || prof_json_raw_if_short(r->json, &text, err) < 0)
		return -1;
	struct prof_tape *tape = &r->table->columns[index].tape;
	size_t len = text.data ? text.len : 0;
	return prof_tape_write(r->store, tape, &len, sizeof len, err) < 0
		       ? -1
		       : prof_tape_write(r->store, tape, text.data, len, err);
}

/* Reads the plain numbers that a comma follows, which are most of a file, and then any one value.
 */
static int read_cells(void *context, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_json *json = r->json;
	struct prof_num number;
	for (const char *next; json->end - json->at > PROF_PADDING &&
			       (next = prof_padded_scan_num(json->at, &number)) && *next == ',';
	     json->at = next + 1)
		if (put_cell(r, cell_of(number), err) < 0)
			return -1;
	int type = prof_json_peek(json, err);
	if (type == PROF_JSON_OBJECT && r->keeps_objects)
		return read_object(r, err);
	if (type != PROF_JSON_NUMBER)
		return prof_json_skip(json, err) < 0 ? -1 : put_cell(r, FX_NULL, err);
	struct prof_text digits;
	if (prof_json_number(json, &digits, err) < 0)
		return -1;
	return put_cell(r,
			prof_num_parse(digits, 0, &number) < PROF_PARSE_RANGE ? cell_of(number)
									      : FX_TOO_LARGE,
			err);
}

/* `data` is the rows of a Gecko table, and a column of processed markers. */
static int read_data(void *context, struct prof_error *err)
{
	struct reader *r = context;
	if (!r->row)
		r->is_by_row = !r->table->length && prof_json_peek(r->json, err) == PROF_JSON_ARRAY;
	if (!r->is_by_row)
		return read_cells(r, err);
	r->column = 0;
	int result = prof_json_each_element(r->json, read_cells, r, err);
	r->row++;
	return result;
}

static int read_schema_member(void *context, struct prof_text name, struct prof_error *err)
{
	struct reader *r = context;
	enum prof_fx_key key = key_named(name);
	int64_t index;
	if (prof_json_int(r->json, &index, err) < 0 || have_column(r, (size_t)index, err) < 0)
		return -1;
	if (key != FX_KEYS)
		r->table->by_key[key] = (uint8_t)(index + 1);
	return 0;
}

static int read_member(void *context, struct prof_text name, struct prof_error *err)
{
	struct reader *r = context;
	if (prof_text_is(name, "schema"))
		return prof_json_each_member(r->json, read_schema_member, r, err);
	if (prof_text_is(name, "weightType"))
		return prof_json_name(r->json, &r->table->weight_type, err);
	enum prof_fx_key key = key_named(name);
	if (key == FX_KEYS || prof_json_peek(r->json, err) != PROF_JSON_ARRAY)
		return prof_json_skip(r->json, err);
	if (r->is_by_row)
		return prof_json_fail(r->json, err, "a table has both rows and columns");
	r->column = r->table->column_count;
	r->row = 0;
	if (prof_json_each_element(r->json, key == FX_DATA ? read_data : read_cells, r, err) < 0)
		return -1;
	if (r->row && !r->is_by_row)
		r->table->by_key[key] = (uint8_t)(r->column + 1);
	r->table->length = PROF_MAX(r->table->length, r->row);
	return 0;
}

int prof_fx_table_read(struct prof_fx_table *table, struct prof_json *json,
		       struct prof_store *store, bool keeps_objects, struct prof_error *err)
{
	prof_fx_table_free(table);
	table->offset = prof_json_offset(json);
	if (prof_json_peek(json, err) != PROF_JSON_OBJECT)
		return prof_json_skip(json, err);
	struct reader r = {
		.table = table, .json = json, .store = store, .keeps_objects = keeps_objects
	};
	return prof_json_each_member(json, read_member, &r, err);
}

int prof_fx_table_take(struct prof_fx_table *table, struct prof_store *store,
		       enum prof_fx_key first, enum prof_fx_key last, int64_t cells[FX_KEYS],
		       struct prof_buf *object, struct prof_error *err)
{
	for (size_t key = first; key <= last; key++) {
		struct prof_fx_column *column =
			table->by_key[key] ? &table->columns[table->by_key[key] - 1] : NULL;
		cells[key] = FX_NULL;
		if (!column || column->taken == column->count)
			continue;
		column->taken++;
		if (prof_tape_read(store, &column->tape, &cells[key], sizeof *cells, err) < 0)
			return -1;
		if (cells[key] == FX_TOO_LARGE)
			return prof_fail(err, "a number in this table is too large");
		size_t len = 0;
		if (cells[key] != FX_OBJECT)
			continue;
		cells[key] = FX_NULL;
		object->len = 0;
		if (prof_tape_read(store, &column->tape, &len, sizeof len, err) < 0)
			return -1;
		if (!prof_buf_reserve(object, len))
			return prof_fail_memory(err);
		if (prof_tape_read(store, &column->tape, object->data, object->len = len, err) < 0)
			return -1;
	}
	return 0;
}

int prof_fx_table_load(struct prof_fx_table *table, struct prof_store *store,
		       struct prof_error *err)
{
	for (size_t i = 0; i < table->column_count; i++) {
		struct prof_fx_column *column = &table->columns[i];
		if (!column->cells &&
		    !(column->cells = prof_alloc(column->count + 1, sizeof(int64_t))))
			return prof_fail_memory(err);
		for (int64_t cell; column->taken < column->count; column->taken++) {
			if (prof_tape_read(store, &column->tape, &cell, sizeof cell, err) < 0)
				return -1;
			column->cells[column->taken] = prof_fx_whole(cell);
		}
		prof_tape_free(&column->tape);
	}
	return 0;
}

void prof_fx_table_free(struct prof_fx_table *table)
{
	for (size_t i = 0; i < table->column_count; i++) {
		prof_tape_free(&table->columns[i].tape);
		free(table->columns[i].cells);
	}
	free(table->columns);
	*table = (struct prof_fx_table){ 0 };
}
