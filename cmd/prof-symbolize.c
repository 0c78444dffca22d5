#include "filter/symbolize.h"
#include "run/run.h"
#include "symbol/options.h"

static const struct prof_command command = {
	.name = "prof-symbolize",
	.summary = "find the functions, files and lines of addresses",
	.product = PROF_WRITES_STREAM,
	.options = prof_symbol_options,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_symbolize_new(run.to->emit(run.out)));
}
