/* Where decoded records go. */
#include "analysis/estimate.h"
#include "filter/calls.h"
#include "filter/cut/cut.h"
#include "filter/flatten.h"
#include "filter/link/link.h"
#include "filter/merge/merge.h"
#include "filter/offcpu.h"
#include "filter/rename/rename.h"
#include "filter/select/min-duration.h"
#include "filter/select/select.h"
#include "filter/select/trim.h"
#include "filter/shift.h"
#include "filter/symbolize.h"
#include "filter/wait/wait.h"
#include "format/callgrind/emit.h"
#include "format/lnt/lnt.h"
#include "format/otf2/rewrite.h"
#include "format/stream/stream.h"
#include "fuzz.h"
#include "report/annotate/annotate.h"
#include "report/busy.h"
#include "report/dot.h"
#include "report/flame/flame.h"
#include "report/stat.h"
#include "report/topcall/topcall.h"

static const struct prof_topcall_options rankings[] = {
	{ .format = PROF_TABLE_TEXT, .latency = true },
	{ .format = PROF_TABLE_JSON, .grouping.by = PROF_BY_LINE },
	{ .format = PROF_TABLE_CSV, .imbalance = true, .sort = PROF_SORT_TOTAL },
	{ .format = PROF_TABLE_TSV, .tree = true, .most_rows = 50 },
	/* Long, so that no range of times makes more intervals than a run has time for. */
	{ .format = PROF_TABLE_YAML, .every = { (int64_t)1 << 52, 0 } },
};

enum {
	FLAME,
	CHART,
	DOT,
	STAT,
	BUSY,
	ANNOTATE,
	LNT_V1,
	LNT_YAML,
	CALLGRIND_BY_THREAD,
	OTF2,
	MERGE,
	FLATTEN,
	CALLS,
	OFFCPU,
	LINK,
	WAIT,
	CRITICAL,
	CUT,
	CUT_FOLLOWING,
	SHIFT,
	SHIFT_CAUSAL,
	FILTER,
	ESTIMATE,
	RENAME,
	SYMBOLIZE,
	OTHER_COUNT
};

static struct prof_stack_rules rules = { .fold_recursion = true, .max_depth = 5 };
static struct prof_selection selection;
static struct prof_busy_options busy = { .by = PROF_BUSY_BY_PROCESS };
static struct prof_rename_steps steps;
static struct prof_otf2_archive archive;
static struct prof_otf2_destination destination = { .directory = "written" };

static void set_pattern(struct prof_patterns *patterns, const char *source,
			PROF_OPTION_PARSER((*parse)))
{
	struct prof_error err;
	if (parse(&(struct prof_option){ .name = "pattern", .target = patterns }, source, &err) ||
	    prof_patterns_compile(patterns, 0, &err))
		abort();
}

void fuzz_sinks_prepare(void)
{
	struct prof_error err;
	set_pattern(&rules.patterns[PROF_RULE_FOCUS], "[a-r]", prof_option_patterns);
	set_pattern(&rules.patterns[PROF_RULE_HIDE], "^[e-g]", prof_option_patterns);
	set_pattern(&selection.dropped_attrs, "cat", prof_option_keyed_patterns);
	if (!(busy.overlap = prof_pattern_new(PROF_TEXT("[a-f]"), 0, &err)) ||
	    prof_option_simplify(&(struct prof_option){ .target = &steps }, NULL, &err) < 0)
		abort();
}

static struct prof_sink *report_new(uint64_t choice, struct prof_output *out)
{
	static struct prof_flame_options flame = PROF_FLAME_DEFAULTS;
	static const struct prof_dot_options dot = PROF_DOT_DEFAULTS;
	static const struct prof_annotate_options annotate = { .most_functions = 10, .context = 3 };
	static struct prof_metric_choice metric;
	metric = (struct prof_metric_choice){ 0 };
	flame.chart = choice == CHART;
	switch (choice) {
	case DOT:
		return prof_cost_of_one(&metric, prof_dot_new(&dot, &metric, out));
	case STAT:
		return prof_stat_new(PROF_STAT_JSON, out);
	case BUSY:
		return prof_busy_report_new(&busy, out);
	case ANNOTATE:
		return prof_annotate_new(&annotate, out);
	default:
		return prof_cost_of_one(&metric, prof_flame_new(&flame, &metric, out));
	}
}

static struct prof_sink *emitter_new(uint64_t choice, struct prof_output *out)
{
	static const struct prof_lnt_options v1 = { .encoding = PROF_LNT_V1 };
	static const struct prof_lnt_options yaml = { .encoding = PROF_LNT_YAML };
	static const struct prof_callgrind_options callgrind = { .per_thread = true };
	struct prof_error err;
	switch (choice) {
	case CALLGRIND_BY_THREAD:
		return prof_callgrind_writer_new(out, &callgrind);
	case OTF2:
		return prof_otf2_destination_open(&destination, &err) < 0
			       ? NULL
			       : prof_otf2_encoder_new(&archive, &destination);
	default:
		return prof_lnt_emitter_new(choice == LNT_V1 ? &v1 : &yaml, out);
	}
}

static struct prof_sink *filter_new(uint64_t choice, struct prof_output *out)
{
	static const struct prof_merge_options merge = { .scale = { 2, 3 } };
	static const struct prof_prefix_map no_paths;
	static struct prof_shift_options shift = { .to_zero = true, .by = { -7, 0 } };
	static struct prof_cut_options cut = { .start = { true, true, { 10, 0 } },
					       .end = { true, true, { 5000, 0 } } };
	struct prof_sink *next = prof_stream_writer_new(out);
	switch (choice) {
	case MERGE:
		return prof_merge_new(&merge, next);
	case FLATTEN:
		return prof_flatten_new((struct prof_cell_size){ { 100, 0 }, { 10, 0 } }, next);
	case CALLS:
		return prof_calls_new(next);
	case OFFCPU:
		return prof_offcpu_new(next);
	case WAIT:
		return prof_wait_new(next);
	case CRITICAL:
		return prof_critical_new(next);
	case LINK:
		return prof_link_new(&cut.links, next);
	case CUT:
	case CUT_FOLLOWING:
		cut.follow = choice == CUT_FOLLOWING;
		return prof_cut_new(&cut, next);
	case SHIFT:
	case SHIFT_CAUSAL:
		shift.causal = choice == SHIFT_CAUSAL;
		return prof_shift_new(&shift, next);
	case FILTER:
		next = prof_select_new(&selection, prof_min_duration_new(prof_num_of(50), next));
		return prof_trim_new(&rules, next);
	case ESTIMATE:
		return prof_estimate_new(next);
	case RENAME:
		return prof_rename_new(&steps, &no_paths, next);
	default:
		return prof_symbolize_new(true, next);
	}
}

/* The choice runs through the table's emitters, the rankings and the others, and round again. */
struct prof_sink *fuzz_sink_new(uint64_t choice, struct prof_output *out)
{
	size_t emitters = 0;
	for (const struct prof_format *const *format = prof_formats; *format; format++)
		emitters += (*format)->emit != NULL;
	choice %= emitters + PROF_COUNT_OF(rankings) + OTHER_COUNT;
	for (const struct prof_format *const *format = prof_formats; *format; format++)
		if ((*format)->emit && choice-- == 0)
			return (*format)->emit(out);
	if (choice < PROF_COUNT_OF(rankings))
		return prof_topcall_new(&rankings[choice], out);
	choice -= PROF_COUNT_OF(rankings);
	return (choice < LNT_V1	 ? report_new
		: choice < MERGE ? emitter_new
				 : filter_new)(choice, out);
}

void fuzz_sink_clear(void)
{
	prof_otf2_destination_close(&destination);
	prof_otf2_archive_close(&archive);
	archive = (struct prof_otf2_archive){ 0 };
}
