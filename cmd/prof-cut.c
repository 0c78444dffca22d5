#include "filter/cut.h"
#include "run/run.h"

static struct prof_cut_options cut;
static struct prof_num length = { .whole = -1 };
static bool literal;

static const struct prof_option options[] = {
	{ 0, "start", "TIME", prof_option_moment, &cut.start,
	  "where to start: 4s on the input's clock, +4s from its beginning" },
	{ 0, "end", "TIME", prof_option_moment, &cut.end, "where to end" },
	{ 0, "for", "DURATION", prof_option_duration, &length, "end so long after the start" },
	{ 0, "during", "RE", prof_option_patterns, &cut.during,
	  "keep the times when a span of this name is open" },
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
	/* Several inputs may be moved to one clock. */
	if (run->path_count <= 1) {
		run->request.has_start = cut.start.given && !cut.start.relative;
		run->request.has_end = cut.end.given && !cut.end.relative;
		run->request.start = cut.start.time;
		run->request.end = cut.end.time;
	}
	return prof_patterns_compile(&cut.during, literal ? PROF_PATTERN_LITERAL : 0, err);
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
