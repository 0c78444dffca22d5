#include "run/otf2.h"

static bool force;

static int check(struct prof_run *run, struct prof_error *err)
{
	if (!run->path_count || strcmp(run->paths[0], "-") == 0)
		return prof_fail(err, "name the archive that has the definitions first");
	return prof_run_check_otf2(run, err);
}

static const struct prof_option options[] = {
	PROF_OTF2_FORCE_OPTION(&force),
	{ 0 },
};
static const struct prof_command command = {
	.name = "prof-otf2-rewrite",
	.summary = "copy an OTF2 archive, with its own events or those of a stream",
	.operands = "-o DIR ANCHOR [STREAM...]",
	.product = PROF_WRITES_FILES,
	.options = options,
	.check = check,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run_otf2(&run, true, force);
}
