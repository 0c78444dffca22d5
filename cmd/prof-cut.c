#include "filter/cut/cut.h"
#include "run/run.h"

static struct prof_cut_options cut;
static struct prof_num length = { .whole = -1 };
static bool literal;

static PROF_OPTION_PARSER(parse_slowest)
{
	if (prof_option_count(option, text, err) < 0)
		return -1;
	return cut.slowest ? 0 : prof_fail(err, "give at least 1");
}

static const struct prof_option options[] = {
	{ 0, "start", "TIME", prof_option_moment, &cut.start,
	  "where to start: 4s on the input's clock, +4s from its beginning" },
	{ 0, "end", "TIME", prof_option_moment, &cut.end, "where to end" },
	{ 0, "for", "DURATION", prof_option_duration, &length, "end so long after the start" },
	{ 0, "during", "RE", prof_option_patterns, &cut.during,
	  "keep the times when a span of this name is open" },
	{ 0, "slowest", "N", parse_slowest, &cut.slowest,
	  "go only by the N longest of those spans" },
	{ 0, "follow", NULL, prof_option_flag, &cut.follow,
	  "also keep the work that was launched in the window" },
	{ 0, "flow", "RE", prof_option_patterns, &cut.links.flows,
	  "follow only the flows of this name" },
	{ 0, "key", "KEY", prof_option_string, &cut.links.key,
	  "follow the spans that share this attr, in place of flows" },
	{ 'F', "fixed-strings", NULL, prof_option_flag, &literal, "patterns are literal text" },
	{ 0 },
};

static int check(struct prof_run *run, struct prof_error *err)
{
	if (length.whole >= 0) {
		if (cut.end.given)
			return prof_fail(err, "give --end or --for, not both");
		cut.end = (struct prof_moment){ true, cut.start.relative || !cut.start.given,
						cut.start.time };
		if (!prof_num_add(&cut.end.time, length))
			return prof_fail(err, "the end does not fit in 64 bits");
	}
	if (!cut.start.given && !cut.end.given && !cut.during.count)
		return prof_fail(err, "give --start, --end, --for or --during");
	if (cut.start.given && cut.end.given && cut.start.relative == cut.end.relative &&
	    !prof_num_less(cut.start.time, cut.end.time))
		return prof_fail(err, "the end must come after the start");
	if (cut.slowest && !cut.during.count)
		return prof_fail(err, "--slowest needs --during");
	if (!cut.follow && (cut.links.key || cut.links.flows.count))
		return prof_fail(err, "--flow and --key need --follow");
	/* Several inputs may be moved to one clock. */
	if (run->path_count <= 1 && !prof_cut_needs_all(&cut)) {
		run->request.start = cut.start;
		run->request.end = cut.end;
		/* Its patterns would not see the spans before such a start, and might seem unused.
		 */
		run->request.start.given &= !(cut.start.relative && cut.during.count);
	}
	unsigned flags = literal ? PROF_PATTERN_LITERAL : 0;
	return prof_patterns_compile(&cut.during, flags, err) < 0
		       ? -1
		       : prof_link_options_check(&cut.links, flags, err);
}

static const struct prof_command command = {
	.name = "prof-cut",
	.summary = "keep a window of time",
	.product = PROF_WRITES_STREAM,
	.options = options,
	.check = check,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_cut_new(&cut, run.to->emit(run.out)));
}
