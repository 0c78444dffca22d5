/* The command line that all programs share. */
#include <signal.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/pipeline.h"
#include "base/progress.h"
#include "format/stream/stream.h"
#include "run/messages.h"
#include "run/output-name.h"
#include "run/unused.h"

enum {
	OWN_TABLE,
	COMMON_TABLE,
	INPUT_TABLE,
	TABLE_COUNT
};

static PROF_OPTION_PARSER(parse_path)
{
	struct prof_run *run = option->target;
	if (!PROF_GROW(run->paths, run->path_capacity, run->path_count + 1))
		return prof_fail_memory(err);
	run->paths[run->path_count++] = text;
	return 0;
}

static PROF_OPTION_PARSER(parse_jobs)
{
	(void)option;
	uint64_t jobs;
	if (!prof_parse_uint(prof_text_of(text), &jobs) || !jobs)
		return prof_fail(err, "'%s' is not a number of threads", text);
	prof_jobs_set((unsigned)PROF_MIN(jobs, PROF_MAX_JOBS));
	return 0;
}

static void describe(const struct prof_command *command, const struct prof_option *const *tables,
		     struct prof_buf *help)
{
	prof_buf_printf(help, "Usage: %s [OPTION...] %s\n%s - %s\n\nOptions:\n", command->name,
			command->operands ? command->operands : "[FILE...]", command->name,
			command->summary);
	prof_options_describe(tables, OWN_TABLE, COMMON_TABLE, help);
	prof_buf_puts(help, command->options ? "\nCommon options:\n" : "");
	prof_options_describe(tables, COMMON_TABLE, INPUT_TABLE, help);
	prof_buf_puts(help, "\nInput options:\n");
	prof_options_describe(tables, INPUT_TABLE, TABLE_COUNT, help);
	prof_buf_puts(help, "\nFormats: ");
	prof_formats_list(help, false, " ");
	prof_buf_printf(help, "\nSee %s(1) and prof(7).\n", command->name);
}

/* --help or --version. */
static int answer(struct prof_run *run, const struct prof_option *const *tables, bool help)
{
	run->product = PROF_WRITES_TEXT;
	if (!(run->out = prof_output_open(NULL, false, &run->error)))
		return -1;
	if (help)
		describe(run->command, tables, &run->out->buf);
	else
		prof_buf_printf(&run->out->buf, "%s %s\n", run->command->name, PROF_VERSION);
	return 0;
}

/* What is wrong with using a terminal here, or NULL. */
static const char *terminal_misuse(const struct prof_run *run)
{
	bool is_binary = run->product == PROF_WRITES_BINARY || run->product == PROF_WRITES_GZIP;
	if (run->out && run->out->is_terminal && (is_binary || run->out->packer))
		return "not writing binary data to a terminal; use -o FILE";
	if (!run->path_count && !run->command->operand && isatty(STDIN_FILENO))
		return "no input: name a file, or - to read the terminal";
	return NULL;
}

static bool refuse(struct prof_run *run)
{
	prof_run_report_misuse(run);
	prof_run_free(run);
	run->status = PROF_EXIT_MISUSE;
	return false;
}

void prof_run_write_as(struct prof_run *run, const struct prof_format *format)
{
	run->to = format;
	if (format != &prof_stream_format)
		run->product = format->is_gzipped  ? PROF_WRITES_GZIP
			       : format->is_binary ? PROF_WRITES_BINARY
						   : PROF_WRITES_TEXT;
}

/* The inputs are named before any is read, so that a refusal comes before any output. */
static int open_safely(struct prof_run *run)
{
	struct prof_error *err = &run->error;
	if (run->product != PROF_WRITES_FILES &&
	    !(run->out = prof_output_open(run->output_path, run->product == PROF_WRITES_GZIP, err)))
		return -1;
	int result = run->path_count || run->command->operand
			     ? 0
			     : prof_guard_input(NULL, STDIN_FILENO, err);
	for (size_t i = 0; result == 0 && i < run->path_count; i++)
		result = prof_guard_input(strcmp(run->paths[i], "-") ? run->paths[i] : NULL,
					  STDIN_FILENO, err);
	return result;
}

static bool open_output(struct prof_run *run)
{
	if (open_safely(run) < 0) {
		prof_run_end(run, -1);
		return false;
	}
	const char *misuse = terminal_misuse(run);
	if (misuse) {
		(void)prof_fail(&run->error, "%s", misuse);
		return refuse(run);
	}
	bool streams_to_terminal =
		run->out && run->out->is_terminal && run->product == PROF_WRITES_STREAM;
	if (isatty(STDERR_FILENO) && !streams_to_terminal)
		prof_progress_enable();
	prof_run_report_signals(run);
	return true;
}

bool prof_run_parse(struct prof_run *run, const struct prof_command *command, int argc, char **argv)
{
	*run = (struct prof_run){ .command = command,
				  .product = command->product,
				  .to = &prof_stream_format };
	/* A closed pipe ends us quietly; a file size limit is an error like a full disk. */
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_IGN);

	bool help = false, version = false;
	const struct prof_option none = { 0 }, path = { .parse = parse_path, .target = run };
	const struct prof_option common[] = {
		{ 'o', "output", "PATH", prof_option_string, &run->output_path,
		  command->product == PROF_WRITES_FILES
			  ? "where to write"
			  : "write this file, in the format that its name says" },
		{ 0, "strict", NULL, prof_option_flag, &run->strict, "fail on any repair or loss" },
		{ 'j', "jobs", "N", parse_jobs, NULL, "use at most N threads" },
		{ 'h', "help", NULL, prof_option_flag, &help, "show this help" },
		{ 0, "version", NULL, prof_option_flag, &version, "show the version" },
		{ 0 },
	};
	const struct prof_request_options input = prof_request_options(&run->request);
	const struct prof_option *tables[TABLE_COUNT + 1] = { command->options ? command->options
									       : &none,
							      common, input.rows };
	struct prof_given_options given = { 0 };
	int parsed = prof_options_parse(tables, command->operand ? command->operand : &path, argc,
					argv, &given, &run->error);
	if (help || version) {
		prof_run_end(run, answer(run, tables, help));
		return false;
	}
	run->unused = given;
	prof_run_use_options(run, command->input_options);
	for (const struct prof_option *row = tables[OWN_TABLE]; row->name; row++)
		prof_run_use_options(run, row->name);
	const struct prof_option *format = prof_format_option(command);
	bool is_misnamed = parsed == 0 &&
			   !(format && prof_option_was_given(&given, format->name)) &&
			   !prof_run_follow_output_name(run);
	if (parsed < 0 || (command->check && command->check(run, &run->error) < 0) ||
	    (is_misnamed && run->product != PROF_WRITES_FILES))
		return refuse(run);
	return open_output(run);
}
