#include "filter/wait/wait.h"
#include "run/run.h"

static const struct prof_command command = {
	.name = "prof-wait",
	.summary = "find where each thread waited, and for whom",
	.product = PROF_WRITES_STREAM,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_wait_new(run.to->emit(run.out)));
}
