#include "filter/flatten.h"
#include "run/run.h"

static struct prof_cell_size cell = { .width.whole = 100000, .padding.whole = -1 };

static const struct prof_option options[] = {
	{ 'w', "width", "DURATION", prof_option_duration, &cell.width,
	  "the width of a leaf call's cell (100us)" },
	{ 'p', "padding", "DURATION", prof_option_duration, &cell.padding,
	  "the gap between neighbours (10us, or a tenth of a smaller width)" },
	{ 0 },
};

static int check(struct prof_run *run, struct prof_error *err)
{
	(void)run;
	if (cell.padding.whole < 0)
		cell.padding = prof_num_of(PROF_MIN(cell.width.whole / 10, 10000));
	return prof_num_less(cell.padding, cell.width)
		       ? 0
		       : prof_fail(err, "the width must be greater than the padding");
}

static const struct prof_command command = {
	.name = "prof-flatten",
	.summary = "give every leaf call the same width",
	.product = PROF_WRITES_STREAM,
	.options = options,
	.check = check,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_flatten_new(cell, run.to->emit(run.out)));
}
