#include "run/messages.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/note.h"
#include "base/progress.h"
#include "base/quote.h"
#include "base/signals.h"
#include "format/stream/stream.h"
#include "record/attrs.h"

#define MOST_NOTES_SHOWN 50

/* The text if there is no memory to quote it, which then is what it says. */
static const char *or_plain(struct prof_buf *quoted, const char *text)
{
	return quoted->len ? prof_buf_string(quoted) : text;
}

/* In one piece if it is short, so that it is not mixed with another program's line. This needs no
 * memory, and a signal handler may call it. */
static void write_parts(int fd, const char *const *parts, size_t count)
{
	char line[PIPE_BUF];
	size_t len = 0;
	for (size_t i = 0; i < count; i++) {
		for (const char *at = parts[i]; *at; at++) {
			if (len == sizeof line) {
				prof_write_all(NULL, fd, (struct prof_text){ line, len });
				len = 0;
			}
			line[len++] = *at;
		}
	}
	prof_write_all(NULL, fd, (struct prof_text){ line, len });
}

static void say(const struct prof_run *run, const char *label, const char *text, const char *tail)
{
	struct prof_buf quoted = { 0 };
	prof_quote_plain(&quoted, prof_text_of(text));
	prof_progress_clear();
	const char *parts[] = {
		run->command->name, ": ", label, or_plain(&quoted, text), tail, "\n"
	};
	write_parts(STDERR_FILENO, parts, PROF_COUNT_OF(parts));
	prof_buf_free(&quoted);
}

static const char *times(const struct prof_note *note, char text[PROF_NUMBER_ROOM])
{
	snprintf(text, PROF_NUMBER_ROOM, " (%" PRIu64 " times)", note->count);
	return note->count > 1 ? text : "";
}

void prof_run_report_notes(const struct prof_run *run)
{
	size_t count;
	const struct prof_note *notes = prof_notes(&count);
	char tail[PROF_NUMBER_ROOM];
	for (size_t i = 0; i < PROF_MIN(count, MOST_NOTES_SHOWN); i++)
		say(run, notes[i].is_warning ? "warning: " : "note: ", notes[i].text,
		    times(&notes[i], tail));
	if (count > MOST_NOTES_SHOWN)
		fprintf(stderr, "%s: and %zu more warnings and notes\n", run->command->name,
			count - MOST_NOTES_SHOWN);
}

int prof_run_check_strict(struct prof_run *run)
{
	size_t count;
	const struct prof_note *notes = prof_notes(&count);
	char tail[PROF_NUMBER_ROOM];
	for (size_t i = 0; run->command->needs_whole_input && i < count; i++)
		if (notes[i].is_cut)
			return prof_fail_file(&run->error, "", "%s; a cut run is no measurement",
					      notes[i].text);
	for (size_t i = 0; run->strict && i < count; i++)
		if (notes[i].is_warning)
			return prof_fail(&run->error, "%s%s; --strict forbids that", notes[i].text,
					 times(&notes[i], tail));
	return 0;
}

/* Where someone reads our text as it is written, or -1. */
static int reader_descriptor(const struct prof_run *run)
{
	bool to_stdout = !run->output_path || strcmp(run->output_path, "-") == 0;
	int fd = to_stdout ? STDOUT_FILENO : -1;
	if (run->out && !run->out->temporary && !run->out->packer)
		fd = run->out->fd;
	if ((run->product != PROF_WRITES_STREAM && run->product != PROF_WRITES_TEXT) || fd < 0 ||
	    isatty(fd) ||
	    prof_guard_output(to_stdout ? NULL : run->output_path, &(struct prof_error){ 0 }) < 0)
		return -1;
	return fd;
}

static void put_error_line(int fd, const char *before, const char *program, const char *attrs,
			   const char *more_attrs)
{
	const char *parts[] = { before, "error\t-\t-\t-\t-\t", program, "\t", attrs, more_attrs,
				"\n" };
	write_parts(fd, parts, PROF_COUNT_OF(parts));
}

/* Whoever reads our stream must fail too. In other text that has begun, the line is one that no
 * format allows. This goes past the output's buffer, which holds whole
 * lines but may be unusable for lack of memory. */
static void put_error_record(const struct prof_run *run, const char *message)
{
	int fd = reader_descriptor(run);
	bool is_stream = run->product == PROF_WRITES_STREAM;
	if (fd < 0 || !(is_stream || (run->out && run->out->flushed)))
		return;
	if (run->out && is_stream)
		prof_output_flush(run->out, &(struct prof_error){ 0 });
	struct prof_buf attrs = { 0 };
	prof_attrs_add_text(&attrs, PROF_TEXT("message"), prof_text_of(message));
	put_error_line(fd,
		       !is_stream		       ? "\n"
		       : run->out && run->out->flushed ? ""
						       : PROF_STREAM_OPENING,
		       run->command->name, or_plain(&attrs, "message=out of memory"), "");
	prof_buf_free(&attrs);
}

static struct {
	const char *program;
	int fd;
} listener;

/* A full pipe must neither hold up our end nor lose the record, so a child waits for room in it.
 * The newline ends a line that the signal has cut. */
static void put_signal_record(int signal_number)
{
	struct stat status;
	if (signal_number == SIGPIPE || fstat(listener.fd, &status) < 0)
		return;
	pid_t child = S_ISREG(status.st_mode) ? -1 : _Fork();
	if (child <= 0)
		put_error_line(listener.fd, "\n", listener.program, "message=it was ended by SIG",
			       sigabbrev_np(signal_number));
	if (child == 0)
		_exit(PROF_EXIT_SUCCESS);
}

void prof_run_report_signals(const struct prof_run *run)
{
	static struct prof_last_act act = { .handler = put_signal_record };
	listener.program = run->command->name;
	if ((listener.fd = reader_descriptor(run)) >= 0)
		prof_on_fatal_signal(&act);
}

static void report(struct prof_run *run, const char *tail)
{
	char message[PROF_ERROR_ROOM];
	prof_error_describe(&run->error, message);
	say(run, "", message, tail);
	put_error_record(run, message);
}

void prof_run_report_failure(struct prof_run *run)
{
	report(run, "");
}

void prof_run_report_misuse(struct prof_run *run)
{
	report(run, " (see --help)");
}
