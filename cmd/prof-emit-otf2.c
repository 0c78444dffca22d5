#include "run/otf2.h"

static bool force;

static const struct prof_option options[] = {
	PROF_OTF2_FORCE_OPTION(&force),
	{ 0 },
};
static const struct prof_command command = {
	.name = "prof-emit-otf2",
	.summary = "write traces and timed samples as an OTF2 archive",
	.operands = "-o DIR [FILE...]",
	.product = PROF_WRITES_FILES,
	.options = options,
	.check = prof_run_check_otf2,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run_otf2(&run, false, force);
}
