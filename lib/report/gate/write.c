/* The gate's verdict as a table or as JUnit XML. */
#include <math.h>

#include "base/note.h"
#include "base/quote.h"
#include "report/amount.h"
#include "report/gate/gate.h"
#include "report/label.h"
#include "report/shorten.h"

#define MOST_CALLERS_NAMED 3
#define CALLER_WIDTH 20

static const char *const outcome_names[PROF_OUTCOME_COUNT] = { "pass", "undecided", "regression" };

static const struct prof_column columns[] = {
	{ .name = "verdict", .type = PROF_COLUMN_TEXT },
	{ .name = "check", .type = PROF_COLUMN_TEXT },
	{ .name = "base", .type = PROF_COLUMN_AMOUNT },
	{ .name = "new", .type = PROF_COLUMN_AMOUNT },
	{ .name = "change", .type = PROF_COLUMN_PERCENT, .is_change = true },
	{ .name = "adjusted", .type = PROF_COLUMN_PERCENT, .is_change = true, .is_minor = true },
	{ .name = "noise", .type = PROF_COLUMN_PERCENT, .is_minor = true },
	{ .name = "limit", .type = PROF_COLUMN_TEXT, .is_minor = true },
	{ .name = "name", .type = PROF_COLUMN_TEXT },
	{ .name = "cause", .type = PROF_COLUMN_TEXT, .only_for_programs = true },
};

/* To nine significant digits or a whole number, whichever is finer: the rest is rounding error. */
static struct prof_num amount_of(double value)
{
	char text[PROF_NUMBER_ROOM];
	struct prof_num amount = { 0 };
	snprintf(text, sizeof text, fabs(value) < 1e9 ? "%.9g" : "%.0f", value);
	prof_num_parse(prof_text_of(text), 0, &amount);
	return amount;
}

static struct prof_text name_of(const struct prof_check *check)
{
	return check->name ? prof_name_label(check->name) : PROF_TEXT("(whole program)");
}

static const char *kind_of(const struct prof_check *check)
{
	if (check->ceiling)
		return check->measure == PROF_SELF ? "max-self" : "max-total";
	return check->measure == PROF_SELF ? "self" : "total";
}

static struct prof_text limit_of(const struct prof_check *check)
{
	if (check->ceiling)
		return check->ceiling->text->text;
	char text[PROF_NUMBER_ROOM];
	snprintf(text, sizeof text, "%g%%", 100 * check->fail_over);
	return prof_name(prof_text_of(text))->text;
}

static size_t count_of(const struct prof_verdict *verdict, enum prof_outcome outcome)
{
	size_t count = 0;
	for (size_t i = 0; i < verdict->count; i++)
		count += verdict->checks[i].outcome == outcome;
	return count;
}

/* Those that only repeat another do not count. */
static size_t count_findings(const struct prof_verdict *verdict, enum prof_outcome outcome,
			     bool only_functions)
{
	size_t count = 0;
	for (const struct prof_check *check = verdict->checks;
	     check < verdict->checks + verdict->count; check++)
		count += check->outcome == outcome && !check->cause &&
			 (check->name || !only_functions);
	return count;
}

static void put_runs(const struct prof_gate_report *report, struct prof_buf *to)
{
	const struct prof_runs *runs = report->runs;
	prof_put_metric_prefix(to, report->metric);
	if (runs->base_count)
		prof_buf_printf(to, "%zu base and ", runs->base_count);
	prof_buf_printf(to, "%zu new run%s", runs->new_count, runs->new_count == 1 ? "" : "s");
	if (report->verdict->is_exact)
		prof_buf_puts(to, ", exact counts");
	if (runs->is_normalized)
		prof_buf_puts(to, ", normalized");
	if (runs->idle)
		prof_buf_puts(to, ", without idle time");
}

static void summarize(const struct prof_gate_report *report, struct prof_buf *to)
{
	const struct prof_verdict *verdict = report->verdict;
	size_t count = count_of(verdict, verdict->outcome);
	if (verdict->outcome == PROF_PASS)
		prof_buf_printf(to, "PASS: %zu of %zu checks passed", count, verdict->count);
	else if (verdict->outcome == PROF_REGRESSION)
		prof_buf_printf(to, "REGRESSION: %zu of %zu checks failed", count, verdict->count);
	else if (verdict->lacks_spread)
		prof_buf_printf(to,
				"TOO LITTLE DATA: one run shows no spread; 2 runs a side is "
				"the least, and %zu usually do",
				verdict->runs_needed);
	else
		prof_buf_printf(to,
				"TOO LITTLE DATA: %zu of %zu checks undecided; about %zu runs a "
				"side would do",
				count, verdict->count, verdict->runs_needed);
	size_t findings = count_findings(verdict, verdict->outcome, true);
	if (verdict->outcome == PROF_REGRESSION &&
	    count_findings(verdict, PROF_REGRESSION, false) < count)
		prof_buf_printf(to, ", from %zu finding%s", findings, findings == 1 ? "" : "s");
	prof_buf_puts(to, " (");
	put_runs(report, to);
	prof_buf_putc(to, ')');
}

void prof_gate_note(const struct prof_gate_report *report)
{
	struct prof_buf text = { 0 };
	summarize(report, &text);
	prof_note("%s", prof_buf_string(&text));
	prof_buf_free(&text);
}

static void add_row(const struct prof_gate_report *report, const struct prof_check *check,
		    struct prof_table *table)
{
	const struct prof_verdict *verdict = report->verdict;
	struct prof_num none = { 0 }, base = amount_of(fabs(check->base));
	struct prof_num noise_base = check->ceiling ? amount_of(fabs(check->now)) : base;
	bool by_spread = !verdict->is_exact && !verdict->lacks_spread;
	prof_table_add_text(table, prof_text_of(outcome_names[check->outcome]), 0);
	prof_table_add_text(table, prof_text_of(kind_of(check)), 0);
	if (report->runs->base_count)
		prof_table_add_num(table, amount_of(check->base));
	else
		prof_table_add_none(table);
	prof_table_add_num(table, amount_of(check->now));
	prof_table_add_percent(table, amount_of(check->now - check->base), base);
	prof_table_add_percent(table, amount_of(check->change),
			       by_spread && !check->ceiling ? base : none);
	prof_table_add_percent(table, amount_of(check->margin), by_spread ? noise_base : none);
	prof_table_add_text(table, limit_of(check), 0);
	prof_table_add_text(table, name_of(check), check->cause != NULL);
	if (check->cause)
		prof_table_add_text(table, name_of(check->cause), 0);
	else
		prof_table_add_none(table);
}

/* "also slows a, b, c and 8 more", or nothing. */
static void put_callers(const struct prof_check *finding, struct prof_buf *to)
{
	struct prof_buf scratch = { 0 };
	size_t count = 0;
	for (const struct prof_check *check = finding; (check = check->next_effect);) {
		if (check->name == finding->name || ++count > MOST_CALLERS_NAMED)
			continue;
		prof_buf_puts(to, count > 1 ? ", " : "also slows ");
		prof_shorten(prof_label_of(name_of(check), &scratch).qualified, CALLER_WIDTH, to);
	}
	if (count > MOST_CALLERS_NAMED)
		prof_buf_printf(to, " and %zu more", count - MOST_CALLERS_NAMED);
	prof_buf_free(&scratch);
}

/* People get a finding with its callers under it: named in one line, or with --all as rows. */
static void add_finding(const struct prof_gate_report *report, const struct prof_check *finding,
			struct prof_table *table)
{
	add_row(report, finding, table);
	for (const struct prof_check *check = finding; report->all && (check = check->next_effect);)
		add_row(report, check, table);
	struct prof_buf callers = { 0 };
	put_callers(finding, &callers);
	if (callers.len && !report->all)
		prof_table_add_remark(table, prof_name(prof_buf_text(&callers))->text, 1);
	prof_buf_free(&callers);
}

static int write_table(const struct prof_gate_report *report, struct prof_output *out,
		       struct prof_error *err)
{
	const struct prof_verdict *verdict = report->verdict;
	struct prof_buf heading = { 0 };
	summarize(report, &heading);
	const struct prof_table_figure figures[] = {
		{ "regressions", prof_num_of((int64_t)count_of(verdict, PROF_REGRESSION)) },
		{ "undecided", prof_num_of((int64_t)count_of(verdict, PROF_UNDECIDED)) },
		{ "runs_needed", prof_num_of((int64_t)verdict->runs_needed) },
	};
	struct prof_table table = { .columns = columns,
				    .column_count = PROF_COUNT_OF(columns),
				    .metric = report->metric,
				    .heading = prof_buf_string(&heading),
				    .figures = figures,
				    .figure_count = PROF_COUNT_OF(figures) -
						    !count_of(verdict, PROF_UNDECIDED) };
	enum prof_outcome least = verdict->lacks_spread ? PROF_REGRESSION : PROF_UNDECIDED;
	for (size_t i = 0; i < verdict->count; i++) {
		const struct prof_check *check = &verdict->checks[i];
		if (!prof_table_is_for_people(report->format))
			add_row(report, check, &table);
		else if (!check->cause && (report->all || !check->name || check->outcome >= least))
			add_finding(report, check, &table);
	}
	int result = prof_table_write(&table, (enum prof_table_format)report->format, out, err);
	prof_table_free(&table);
	prof_buf_free(&heading);
	return result;
}

static void describe(const struct prof_gate_report *report, const struct prof_check *check,
		     struct prof_buf *to)
{
	if (report->runs->base_count)
		prof_put_comparison(to, amount_of(check->base), amount_of(check->now),
				    report->metric);
	else
		prof_put_amount(to, amount_of(check->now), report->metric);
	prof_buf_puts(to, ", limit ");
	prof_buf_put_text(to, limit_of(check));
	if (check->margin) {
		prof_buf_puts(to, ", noise ");
		prof_put_amount(to, amount_of(fabs(check->margin)), report->metric);
	}
	if (check->outcome == PROF_UNDECIDED)
		prof_buf_printf(to, "; about %zu runs a side would do",
				report->verdict->runs_needed);
}

static int write_junit(const struct prof_gate_report *report, struct prof_output *out,
		       struct prof_error *err)
{
	static const char *const elements[PROF_OUTCOME_COUNT] = { NULL, "error", "failure" };
	const struct prof_verdict *verdict = report->verdict;
	struct prof_buf *to = &out->buf, text = { 0 };
	prof_buf_printf(
		to,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		"<testsuite name=\"prof-gate\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
		verdict->count, count_findings(verdict, PROF_REGRESSION, false),
		count_findings(verdict, PROF_UNDECIDED, false));
	int result = 0;
	for (size_t i = 0; !result && i < verdict->count; i++) {
		const struct prof_check *check = &verdict->checks[i];
		prof_buf_printf(to, "<testcase classname=\"prof-gate.%s\" name=\"", kind_of(check));
		prof_quote_xml(to, name_of(check));
		prof_buf_puts(to, "\">");
		if (check->cause) {
			prof_buf_puts(to, "<skipped message=\"follows from ");
			prof_quote_xml(to, name_of(check->cause));
			prof_buf_puts(to, "\"/>");
		} else if (check->outcome != PROF_PASS) {
			prof_buf_printf(to, "<%s type=\"%s\" message=\"", elements[check->outcome],
					outcome_names[check->outcome]);
			text.len = 0;
			describe(report, check, &text);
			prof_quote_xml(to, prof_buf_text(&text));
			prof_buf_puts(to, "\"/>");
		}
		prof_buf_puts(to, "</testcase>\n");
		result = prof_output_drain(out, err);
	}
	prof_buf_puts(to, "</testsuite>\n</testsuites>\n");
	prof_buf_free(&text);
	return result;
}

int prof_gate_write(const struct prof_gate_report *report, struct prof_output *out,
		    struct prof_error *err)
{
	return (report->format < PROF_TABLE_FORMAT_COUNT ? write_table : write_junit)(report, out,
										      err);
}
