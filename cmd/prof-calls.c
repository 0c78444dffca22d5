#include "filter/calls.h"
#include "run/run.h"

static const struct prof_command command = {
	.name = "prof-calls",
	.summary = "turn each span into one sample with its whole stack",
	.product = PROF_WRITES_STREAM,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_calls_new(run.to->emit(run.out)));
}
