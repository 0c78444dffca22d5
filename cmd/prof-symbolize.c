#include "filter/symbolize.h"
#include "run/run.h"

static const struct prof_command command = {
	.name = "prof-symbolize",
	.summary = "find the functions, files and lines of addresses",
	.product = PROF_WRITES_STREAM,
	.input_options = "lines symfs",
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_symbolize_new(run.request.lines, run.to->emit(run.out)));
}
