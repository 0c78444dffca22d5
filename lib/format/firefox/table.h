/* A table of either format: columns by name, or a `schema` and rows of `data`. What a table refers
 * to may come anywhere in the file, so its columns wait on tapes. */
#ifndef PROF_FORMAT_FIREFOX_TABLE_H
#define PROF_FORMAT_FIREFOX_TABLE_H
#include "base/json.h"
#include "base/tape.h"

/* A cell is a number of millionths, which makes nanoseconds of a time; or one of these. */
#define FX_ONE 1000000
#define FX_NULL INT64_MIN
#define FX_OBJECT (INT64_MIN + 1)
#define FX_TOO_LARGE (INT64_MIN + 2)

enum prof_fx_key {
	FX_TIME,
	FX_TIME_DELTA,
	FX_STACK,
	FX_WEIGHT,
	FX_CPU,
	FX_END_TIME,
	FX_PHASE,
	FX_DATA,
	FX_NAME,
	FX_PREFIX,
	FX_PREFIX_OFFSET,
	FX_FRAME,
	FX_FUNC,
	FX_LOCATION,
	FX_ADDRESS,
	FX_INLINE_DEPTH,
	FX_LINE,
	FX_COLUMN,
	FX_LIB,
	FX_RESOURCE,
	FX_FILE,
	FX_SOURCE,
	FX_KEYS,
};

struct prof_fx_column {
	struct prof_tape tape;
	uint64_t count, taken;
	int64_t *cells; /* once loaded */
};

/* Zeroed is empty. */
struct prof_fx_table {
	uint64_t offset, length;
	const struct prof_name *weight_type;
	struct prof_fx_column *columns;
	size_t column_count, capacity;
	uint8_t by_key[FX_KEYS]; /* from 1 */
};

/* Objects in cells are kept only if asked. */
int prof_fx_table_read(struct prof_fx_table *table, struct prof_json *json,
		       struct prof_store *store, bool keeps_objects, struct prof_error *err);
void prof_fx_table_free(struct prof_fx_table *table);

/* Either take the rows in turn: this sets the cells from `first` to `last`, and gives the text of
 * an object among them. */
int prof_fx_table_take(struct prof_fx_table *table, struct prof_store *store,
		       enum prof_fx_key first, enum prof_fx_key last, int64_t cells[FX_KEYS],
		       struct prof_buf *object, struct prof_error *err);
/* Or load them all, as whole numbers, */
int prof_fx_table_load(struct prof_fx_table *table, struct prof_store *store,
		       struct prof_error *err);

/* and then ask for any. -1 for a row, column or value that is not there. */
static inline int64_t prof_fx_cell(const struct prof_fx_table *table, enum prof_fx_key key,
				   int64_t row)
{
	const struct prof_fx_column *column =
		table->by_key[key] ? &table->columns[table->by_key[key] - 1] : NULL;
	return column && (uint64_t)row < column->count ? column->cells[row] : -1;
}

static inline int64_t prof_fx_whole(int64_t cell)
{
	return cell < 0 ? -1 : cell / FX_ONE;
}
#endif
