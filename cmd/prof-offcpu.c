#include "filter/offcpu.h"
#include "run/run.h"

static const struct prof_command command = {
	.name = "prof-offcpu",
	.summary = "turn context switches into samples of the time off the processor",
	.product = PROF_WRITES_STREAM,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_offcpu_new(run.to->emit(run.out)));
}
