/* What every program does around its sink: options, inputs, output, messages and exit status. */
#ifndef PROF_RUN_RUN_H
#define PROF_RUN_RUN_H
#include "format/format.h"

enum prof_status {
	PROF_EXIT_SUCCESS,
	PROF_EXIT_FAILURE,
	PROF_EXIT_MISUSE,
};

enum prof_product {
	PROF_WRITES_TEXT,
	PROF_WRITES_STREAM, /* a failure is also written, as an error record */
	PROF_WRITES_BINARY, /* refused on a terminal */
	PROF_WRITES_GZIP,   /* binary, and gzipped whatever its name */
	PROF_WRITES_FILES,  /* run.out is NULL: the program makes its own use of run.output_path */
};

struct prof_run;

struct prof_command {
	const char *name;
	const char *summary;
	const char *operands; /* for the usage line; NULL means "[FILE...]" */
	enum prof_product product;
	bool needs_whole_input;		   /* any sign that an input is cut short is a failure */
	const struct prof_option *options; /* ended by a zeroed row; or NULL */
	const char *input_options; /* that it follows for any input, as in struct prof_format */
	/* If set, it gets the operands, in their order among the options, and run.paths does not.
	 */
	const struct prof_option *operand;
	/* If set, called after parsing. A failure is a usage error. It may change run->product. */
	int (*check)(struct prof_run *run, struct prof_error *err);
};

struct prof_run {
	const struct prof_command *command;
	enum prof_product product;
	const char **paths; /* none means standard input */
	size_t path_count, path_capacity;
	const char *output_path; /* -o, or NULL */
	struct prof_output *out;
	struct prof_request request;
	struct prof_given_options unused; /* less those that an input has followed */
	const struct prof_format *to;	  /* what a program that writes records writes */
	bool strict;
	int status;
	struct prof_error error;
};

/* Parses the command line and opens the output. False if the program is to return run->status. */
bool prof_run_parse(struct prof_run *run, const struct prof_command *command, int argc,
		    char **argv);
/* For a command's check: the records are to be written in this format, and not as a stream. */
void prof_run_write_as(struct prof_run *run, const struct prof_format *format);
/* Reads every input into the sink, finishes and destroys it, and ends the run. */
int prof_run(struct prof_run *run, struct prof_sink *sink);

/* The steps of prof_run, for programs that have more than one sink. They return 0, or -1 with
 * run->error set, as for a NULL sink. prof_run_finish applies --strict before and after. */

/* Messages call the input by `name`, unless that is NULL. */
int prof_run_read(struct prof_run *run, const char *path, const char *name, struct prof_sink *sink);
/* No path means standard input. */
int prof_run_read_paths(struct prof_run *run, const char *const *paths, size_t count,
			struct prof_sink *sink);
int prof_run_read_all(struct prof_run *run, struct prof_sink *sink);
int prof_run_finish(struct prof_run *run, struct prof_sink *sink);
/* Commits the output if result is 0, prints the notes or the error, frees the run and returns the
 * exit status. */
int prof_run_end(struct prof_run *run, int result);
/* Discards the output, and says nothing. */
void prof_run_free(struct prof_run *run);
#endif
