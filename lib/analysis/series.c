#include "analysis/series.h"

#include "base/short-numbers.h"

int prof_series_start(struct prof_series *series, uint32_t node_count, struct prof_error *err)
{
	series->sorter.budget_shift = 2;
	series->cells = prof_alloc(node_count, sizeof *series->cells);
	series->places = prof_alloc(node_count, sizeof *series->places);
	return series->cells && series->places ? 0 : prof_fail_memory(err);
}

/* As one entry. */
static int store(struct prof_series *series, uint64_t index, const struct prof_series_cell *cells,
		 size_t count, struct prof_error *err)
{
	char *start = prof_buf_reserve(&series->packed, count * 4 * PROF_SHORT_ROOM), *to = start;
	if (!start)
		return prof_fail_memory(err);
	for (const struct prof_series_cell *cell = cells; cell < cells + count; cell++) {
		to = prof_wire_format_varint(to, cell->node);
		to = prof_wire_format_varint(to, (uint64_t)cell->calls);
		to = prof_short_put(prof_short_put(to, cell->self, 0), cell->total,
				    cell->self.whole);
	}
	series->count = PROF_MAX(series->count, index + 1);
	struct prof_sort_key key = prof_sort_key_of(index);
	return prof_sorter_add(&series->sorter, series, &key, prof_text_between(start, to), err);
}

static int load(struct prof_series *series, struct prof_text entry, struct prof_error *err)
{
	for (const char *at = entry.data; at < entry.data + entry.len;) {
		struct prof_series_cell cell = { .node = (uint32_t)prof_short_take_uint(&at) };
		cell.calls = (int64_t)prof_short_take_uint(&at);
		cell.self = prof_short_take(&at, 0);
		cell.total = prof_short_take(&at, cell.self.whole);
		if (prof_series_add(series, &cell, err) < 0)
			return -1;
	}
	return 0;
}

static void clear(struct prof_series *series)
{
	while (series->cell_count)
		series->places[series->cells[--series->cell_count].node] = 0;
}

int prof_series_put_aside(struct prof_series *series, struct prof_error *err)
{
	if (!series->cell_count)
		return 0;
	int result = store(series, series->index, series->cells, series->cell_count, err);
	clear(series);
	return result;
}

int prof_series_add_to(struct prof_series *series, uint64_t index,
		       const struct prof_series_cell *cell, struct prof_error *err)
{
	return index == series->index ? prof_series_add(series, cell, err)
				      : store(series, index, cell, 1, err);
}

int prof_series_each(struct prof_series *series,
		     int (*visit)(void *context, uint64_t index,
				  const struct prof_series_cell *cells, size_t count,
				  struct prof_error *err),
		     void *context, struct prof_error *err)
{
	if (prof_series_put_aside(series, err) < 0 || prof_sorter_flush(&series->sorter, err) < 0)
		return -1;
	struct prof_sort_reader reader;
	const struct prof_sort_entry *entry;
	int more = prof_sort_open(&reader, &series->sorter, series, err) < 0
			   ? -1
			   : prof_sort_next(&reader, &entry, err);
	while (more > 0) {
		uint64_t index = prof_sort_key_number(&entry->key);
		more = load(series, entry->bytes, err) < 0 ? -1
							   : prof_sort_next(&reader, &entry, err);
		if (more < 0 || (more && prof_sort_key_number(&entry->key) == index))
			continue;
		if (visit(context, index, series->cells, series->cell_count, err) < 0)
			more = -1;
		clear(series);
	}
	prof_sort_close(&reader);
	return more;
}

void prof_series_free(struct prof_series *series)
{
	free(series->cells);
	free(series->places);
	prof_sorter_free(&series->sorter);
	prof_buf_free(&series->packed);
}
