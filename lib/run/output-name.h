/* A file that we write is what its name says. */
#ifndef PROF_RUN_OUTPUT_NAME_H
#define PROF_RUN_OUTPUT_NAME_H
#include "run/run.h"

/* The command's --format or --to, or NULL. */
const struct prof_option *prof_format_option(const struct prof_command *command);
/* Chooses the format that the name of the output says. False if it says one that the program cannot
 * write, and then run->error tells so. */
bool prof_run_follow_output_name(struct prof_run *run);
#endif
