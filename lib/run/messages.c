#include "run/messages.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/note.h"
#include "base/progress.h"
#include "base/quote.h"
#include "format/stream/stream.h"
#include "record/attrs.h"

#define MOST_NOTES_SHOWN 50

/* The text if there is no memory to quote it, which then is what it says. */
static const char *or_plain(struct prof_buf *quoted, const char *text)
{
	return quoted->len ? prof_buf_string(quoted) : text;
}

static void say(const struct prof_run *run, const char *label, const char *text, const char *tail)
{
	struct prof_buf quoted = { 0 };
	prof_quote_plain(&quoted, prof_text_of(text));
	prof_progress_clear();
	fprintf(stderr, "%s: %s%s%s\n", run->command->name, label, or_plain(&quoted, text), tail);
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
	for (size_t i = 0; run->strict && i < count; i++)
		if (notes[i].is_warning)
			return prof_fail(&run->error, "%s%s; --strict forbids that", notes[i].text,
					 times(&notes[i], tail));
	return 0;
}

/* Whoever reads our stream must fail too. This goes past the output's buffer, which holds whole
 * lines but may be unusable for lack of memory. */
static void put_error_record(const struct prof_run *run, const char *message)
{
	bool to_stdout = !run->output_path || strcmp(run->output_path, "-") == 0;
	int fd = to_stdout ? STDOUT_FILENO : -1;
	if (run->out && !run->out->temporary && !run->out->packer)
		fd = run->out->fd;
	if (run->product != PROF_WRITES_STREAM || fd < 0 || isatty(fd))
		return;
	struct prof_error ignored;
	if (run->out)
		prof_output_flush(run->out, &ignored);
	struct prof_buf attrs = { 0 };
	prof_attrs_add_text(&attrs, PROF_TEXT("message"), prof_text_of(message));
	dprintf(fd, "%serror\t-\t-\t-\t-\t%s\t%s\n",
		run->out && run->out->flushed ? "" : PROF_STREAM_HEADER, run->command->name,
		or_plain(&attrs, "message=out of memory"));
	prof_buf_free(&attrs);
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
