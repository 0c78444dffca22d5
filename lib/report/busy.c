#include "report/busy.h"

#include "analysis/busy.h"
#include "base/note.h"

struct report {
	struct prof_sink sink;
	struct prof_busy busy;
	enum prof_table_format format;
	struct prof_output *out;
};

static void add_row(struct prof_table *table, const struct prof_busy_row *row, bool has_pattern)
{
	prof_table_add_num(table, row->extent);
	prof_table_add_num(table, row->busy);
	prof_table_add_percent(table, row->busy, row->extent);
	prof_table_add_num(table, row->idle);
	if (has_pattern) {
		prof_table_add_num(table, row->matched);
		prof_table_add_num(table, row->overlap);
		prof_table_add_percent(table, row->overlap, row->matched);
	}
	for (int i = 0; !has_pattern && i < 3; i++)
		prof_table_add_none(table);
	prof_table_add_text(table, row->name->text, 0);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	const struct report *self = (struct report *)sink;
	const struct prof_busy *busy = &self->busy;
	bool is_plain = !busy->pattern;
	if (!is_plain && !busy->has_matches)
		prof_note("the pattern '%s' matches nothing", prof_pattern_source(busy->pattern));
	else if (!is_plain && busy->by == PROF_BY_THREAD && !busy->has_lanes)
		prof_note("nothing overlaps within one thread: give --by process or --by input");
	const struct prof_column columns[] = {
		{ .name = "extent", .type = PROF_COLUMN_AMOUNT },
		{ .name = "busy", .type = PROF_COLUMN_AMOUNT },
		{ .name = "busy%", .type = PROF_COLUMN_PERCENT, .only_for_people = true },
		{ .name = "idle", .type = PROF_COLUMN_AMOUNT },
		{ .name = "matched", .type = PROF_COLUMN_AMOUNT, .only_for_programs = is_plain },
		{ .name = "overlap", .type = PROF_COLUMN_AMOUNT, .only_for_programs = is_plain },
		{ .name = "overlap%",
		  .type = PROF_COLUMN_PERCENT,
		  .only_for_people = true,
		  .only_for_programs = is_plain },
		{ .name = "name", .type = PROF_COLUMN_TEXT },
	};
	struct prof_table table = {
		.columns = columns,
		.column_count = PROF_COUNT_OF(columns),
		.metric = prof_metric_time(),
	};
	for (size_t i = 0; i < busy->row_count; i++)
		add_row(&table, &busy->rows[i], !is_plain);
	int result = prof_table_write(&table, self->format, self->out, err);
	prof_table_free(&table);
	return result;
}

struct prof_sink *prof_busy_report_new(const struct prof_busy_options *options,
				       struct prof_output *out)
{
	struct report *self = prof_sink_new(sizeof *self, &(struct prof_sink){ .finish = finish });
	if (!self)
		return NULL;
	const enum prof_by groupings[] = {
		[PROF_BUSY_BY_THREAD] = PROF_BY_THREAD,
		[PROF_BUSY_BY_PROCESS] = PROF_BY_PROCESS,
		[PROF_BUSY_BY_INPUT] = PROF_BY_INPUT,
		[PROF_BUSY_BY_DEFAULT] = options->overlap ? PROF_BY_PROCESS : PROF_BY_THREAD,
	};
	self->busy =
		(struct prof_busy){ .by = groupings[options->by], .pattern = options->overlap };
	self->format = options->format;
	self->out = out;
	return prof_busy_new(&self->busy, &self->sink);
}
