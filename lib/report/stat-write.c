#include "report/stat.h"

#include "base/quote.h"
#include "base/unit.h"

static bool is_default(const struct prof_stat *stat, const struct prof_metric *metric)
{
	return stat->default_metric && stat->default_metric->name == metric->name;
}

static double share(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

static void start_line(struct prof_buf *to, const char *label)
{
	prof_buf_printf(to, "%s%-12s", to->len ? "\n" : "", label);
}

static void put_count(struct prof_buf *to, uint64_t count)
{
	prof_buf_put_quantity(to, prof_num_of((int64_t)count), PROF_TEXT("count"));
}

static void write_time(const struct prof_time_range *time, struct prof_buf *to)
{
	struct prof_num length = time->last;
	if (prof_num_subtract(&length, time->first)) {
		prof_buf_put_quantity(to, length, PROF_TEXT("ns"));
		prof_buf_puts(to, ", ");
	}
	prof_buf_puts(to, "from ");
	prof_buf_put_num(to, time->first);
	prof_buf_puts(to, "ns to ");
	prof_buf_put_num(to, time->last);
	prof_buf_puts(to, "ns");
}

static void write_counts(const struct prof_stat *stat, struct prof_buf *to)
{
	start_line(to, "records");
	const char *separator = "";
	for (unsigned kind = 0; kind < PROF_ERROR; kind++) {
		if (!stat->records[kind])
			continue;
		prof_buf_puts(to, separator);
		put_count(to, stat->records[kind]);
		prof_buf_printf(to, " %s", prof_kind_names[kind]);
		separator = ", ";
	}
	prof_buf_puts(to, *separator ? "" : "none");
	if (stat->threads) {
		start_line(to, "threads");
		put_count(to, stat->threads);
		prof_buf_puts(to, " in ");
		put_count(to, stat->processes);
		prof_buf_puts(to, stat->processes == 1 ? " process" : " processes");
		if (stat->lanes) {
			prof_buf_puts(to, ", with ");
			put_count(to, stat->lanes);
			prof_buf_puts(to, stat->lanes == 1 ? " extra lane" : " extra lanes");
		}
	}
	start_line(to, "functions");
	put_count(to, stat->functions);
	if (stat->stacks) {
		start_line(to, "depth");
		prof_buf_printf(to, "%u at most, %.1f on average", stat->max_depth,
				share(stat->depths, stat->stacks));
	}
	start_line(to, "unresolved");
	prof_buf_printf(to, "%.1f%% of frames (",
			100 * share(stat->unresolved_frames, stat->frames));
	put_count(to, stat->unresolved_frames);
	prof_buf_puts(to, " of ");
	put_count(to, stat->frames);
	prof_buf_putc(to, ')');
}

static void write_nesting(const struct prof_stat *stat, struct prof_buf *to)
{
	if (stat->clipped_spans.whole) {
		start_line(to, "clipped");
		prof_buf_put_quantity(to, stat->clipped_spans, PROF_TEXT("count"));
		prof_buf_puts(to, stat->clipped_spans.whole == 1 ? " span, by " : " spans, by ");
		prof_buf_put_quantity(to, stat->clipped_time, PROF_TEXT("ns"));
	}
	if (stat->unmatched_ends) {
		start_line(to, "unmatched");
		put_count(to, stat->unmatched_ends);
		prof_buf_puts(to, stat->unmatched_ends == 1 ? " end" : " ends");
	}
}

static void write_keys(const struct prof_attr_keys *keys,
		       void (*quote)(struct prof_buf *, struct prof_text), struct prof_buf *to)
{
	struct prof_text sorted[PROF_MOST_KEYS];
	for (size_t i = 0, count = prof_attr_keys_sort(keys, sorted); i < count; i++) {
		prof_buf_puts(to, i ? ", " : "");
		quote(to, sorted[i]);
	}
}

static void write_messages(const struct prof_messages *messages, struct prof_buf *to)
{
	if (!messages->count)
		return;
	start_line(to, "messages");
	put_count(to, messages->count);
	if (!messages->early)
		return;
	prof_buf_puts(to, ", of which ");
	put_count(to, messages->early);
	prof_buf_puts(to, " arrived before being sent (see prof-shift --causal)");
}

static void write_text(const struct prof_stat *stat, struct prof_buf *to)
{
	start_line(to, "format");
	for (uint32_t i = 0; i < stat->formats.count; i++) {
		prof_buf_puts(to, i ? ", " : "");
		prof_quote_plain(to, stat->formats.keys[i]);
	}
	for (uint32_t i = 0; i < stat->totals.column_count; i++) {
		const struct prof_metric *metric = stat->totals.columns[i].metric;
		start_line(to, i ? "" : "metrics");
		prof_quote_plain(to, metric->name->text);
		prof_buf_puts(to, ": ");
		prof_buf_put_quantity(to, prof_sums_get(&stat->totals, 0, i), metric->unit->text);
		prof_buf_puts(to, is_default(stat, metric) ? " (default)" : "");
	}
	if (stat->time.known) {
		start_line(to, "time");
		write_time(&stat->time, to);
	}
	write_counts(stat, to);
	write_nesting(stat, to);
	write_messages(&stat->messages, to);
	if (stat->keys.keys.count) {
		start_line(to, "attrs");
		write_keys(&stat->keys, prof_quote_plain, to);
		prof_buf_puts(to, stat->keys.has_more ? ", ..." : "");
	}
	for (uint32_t i = 0; i < stat->unread.count; i++) {
		start_line(to, i ? "" : "unread");
		prof_quote_plain(to, stat->unread.keys[i]);
		prof_buf_puts(to, ": ");
		prof_buf_put_quantity(to, stat->unread_counts[i], PROF_TEXT("count"));
	}
	start_line(to, "repairs");
	prof_buf_puts(to, stat->repair_count ? "" : "none");
	for (size_t i = 0; i < stat->repair_count; i++) {
		const struct prof_note *note = &stat->repairs[i].note;
		if (i)
			start_line(to, "");
		prof_quote_plain(to, prof_text_of(note->text));
		if (note->count > 1)
			prof_buf_printf(to, " (%ju times)", (uintmax_t)note->count);
	}
	prof_buf_putc(to, '\n');
}

static void write_json_metrics(const struct prof_stat *stat, struct prof_buf *to)
{
	prof_buf_puts(to, "  \"metrics\": [");
	for (uint32_t i = 0; i < stat->totals.column_count; i++) {
		const struct prof_metric *metric = stat->totals.columns[i].metric;
		prof_buf_printf(to, "%s\n    {\"name\": ", i ? "," : "");
		prof_quote_json(to, metric->name->text);
		prof_buf_puts(to, ", \"unit\": ");
		prof_quote_json(to, metric->unit->text);
		prof_buf_puts(to, ", \"total\": ");
		prof_buf_put_num(to, prof_sums_get(&stat->totals, 0, i));
		prof_buf_printf(to, ", \"default\": %s}",
				is_default(stat, metric) ? "true" : "false");
	}
	prof_buf_puts(to, stat->totals.column_count ? "\n  ],\n" : "],\n");
}

static void write_json_unread(const struct prof_stat *stat, struct prof_buf *to)
{
	prof_buf_puts(to, "  \"unread\": [");
	for (uint32_t i = 0; i < stat->unread.count; i++) {
		prof_buf_printf(to, "%s\n    {\"kind\": ", i ? "," : "");
		prof_quote_json(to, stat->unread.keys[i]);
		prof_buf_puts(to, ", \"count\": ");
		prof_buf_put_num(to, stat->unread_counts[i]);
		prof_buf_putc(to, '}');
	}
	prof_buf_puts(to, stat->unread.count ? "\n  ],\n" : "],\n");
}

static void write_json_repairs(const struct prof_stat *stat, struct prof_buf *to)
{
	prof_buf_puts(to, "  \"repairs\": [");
	for (size_t i = 0; i < stat->repair_count; i++) {
		const struct prof_stat_repair *repair = &stat->repairs[i];
		prof_buf_printf(to, "%s\n    {\"kind\": ", i ? "," : "");
		prof_quote_json(to, repair->kind);
		prof_buf_printf(to, ", \"count\": %ju, \"text\": ", (uintmax_t)repair->note.count);
		prof_quote_json(to, prof_text_of(repair->note.text));
		prof_buf_putc(to, '}');
	}
	prof_buf_puts(to, stat->repair_count ? "\n  ]\n" : "]\n");
}

static void write_json(const struct prof_stat *stat, struct prof_buf *to)
{
	prof_buf_puts(to, "{\n  \"formats\": [");
	for (uint32_t i = 0; i < stat->formats.count; i++) {
		prof_buf_puts(to, i ? ", " : "");
		prof_quote_json(to, stat->formats.keys[i]);
	}
	prof_buf_puts(to, "],\n");
	write_json_metrics(stat, to);
	prof_buf_puts(to, stat->time.known ? "  \"time\": {\"start\": " : "  \"time\": null");
	if (stat->time.known) {
		prof_buf_put_num(to, stat->time.first);
		prof_buf_puts(to, ", \"end\": ");
		prof_buf_put_num(to, stat->time.last);
		prof_buf_putc(to, '}');
	}
	prof_buf_puts(to, ",\n  \"records\": {");
	for (unsigned kind = 0; kind < PROF_ERROR; kind++)
		prof_buf_printf(to, "%s\"%s\": %ju", kind ? ", " : "", prof_kind_names[kind],
				(uintmax_t)stat->records[kind]);
	prof_buf_printf(
		to, "},\n  \"processes\": %ju,\n  \"threads\": %ju,\n  \"functions\": %ju,\n",
		(uintmax_t)stat->processes, (uintmax_t)stat->threads, (uintmax_t)stat->functions);
	prof_buf_printf(to, "  \"depth\": {\"max\": %u, \"mean\": %.3f},\n", stat->max_depth,
			share(stat->depths, stat->stacks));
	prof_buf_printf(to, "  \"frames\": {\"all\": %ju, \"unresolved\": %ju, \"share\": %.6f},\n",
			(uintmax_t)stat->frames, (uintmax_t)stat->unresolved_frames,
			share(stat->unresolved_frames, stat->frames));
	prof_buf_printf(to, "  \"lanes\": %ju,\n  \"unmatched\": %ju,\n", (uintmax_t)stat->lanes,
			(uintmax_t)stat->unmatched_ends);
	prof_buf_printf(to, "  \"clipped\": {\"spans\": %ju, \"time\": ",
			(uintmax_t)stat->clipped_spans.whole);
	prof_buf_put_num(to, stat->clipped_time);
	prof_buf_puts(to, "},\n");
	prof_buf_puts(to, "  \"attrs\": {\"keys\": [");
	write_keys(&stat->keys, prof_quote_json, to);
	prof_buf_printf(to, "], \"more\": %s},\n", stat->keys.has_more ? "true" : "false");
	prof_buf_printf(to, "  \"messages\": {\"all\": %ju, \"early\": %ju},\n",
			(uintmax_t)stat->messages.count, (uintmax_t)stat->messages.early);
	write_json_unread(stat, to);
	write_json_repairs(stat, to);
	prof_buf_puts(to, "}\n");
}

void prof_stat_write(const struct prof_stat *stat, enum prof_stat_format format,
		     struct prof_buf *to)
{
	(format == PROF_STAT_JSON ? write_json : write_text)(stat, to);
}
