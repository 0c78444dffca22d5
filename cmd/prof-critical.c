#include "filter/wait/wait.h"
#include "run/run.h"

static const struct prof_command command = {
	.name = "prof-critical",
	.summary = "find the chain of work that set the length of a run",
	.product = PROF_WRITES_STREAM,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_critical_new(run.to->emit(run.out)));
}
