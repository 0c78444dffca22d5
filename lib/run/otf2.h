/* What the programs that write an OTF2 archive do in place of prof_run. */
#ifndef PROF_RUN_OTF2_H
#define PROF_RUN_OTF2_H
#include "run/run.h"

#define PROF_OTF2_FORCE_OPTION(force)                              \
	{                                                          \
		'f', "force", NULL, prof_option_flag, force,       \
			"replace an archive that is already there" \
	}

/* For prof_command.check. */
int prof_run_check_otf2(struct prof_run *run, struct prof_error *err);
/* Writes the inputs to the directory of -o, and ends the run. With `has_anchor` the first input
 * gives the definitions, and the events only if there is no other. */
int prof_run_otf2(struct prof_run *run, bool has_anchor, bool force);
#endif
