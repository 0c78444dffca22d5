/* The lines of a log:  START  END  MTIME  OUTPUT  HASH,  between tabs. */
#include <inttypes.h>

#include "base/hash.h"
#include "base/note.h"
#include "format/ninja/log.h"
#include "format/ninja/ninja.h"
#include "record/meta.h"

#define HEADING "# ninja log v"
#define FIRST_WITH_TABS 4
#define FIRST_WITH_HASHES 5

struct decoder {
	struct prof_ninja_log log;
	uint64_t version;
	uint64_t malformed, first_fault;
};

static bool take_time(struct prof_text *rest, uint32_t *time)
{
	uint64_t number;
	if (!prof_parse_uint(prof_text_cut(rest, '\t'), &number) || number > UINT32_MAX)
		return false;
	*time = (uint32_t)number;
	return rest->data;
}

static bool read_step(struct prof_text rest, uint64_t version, struct prof_ninja_step *step,
		      struct prof_text *output)
{
	int64_t modified;
	if (!take_time(&rest, &step->start) || !take_time(&rest, &step->end) ||
	    step->end < step->start || !prof_parse_int(prof_text_cut(&rest, '\t'), &modified))
		return false;
	*output = prof_text_cut(&rest, '\t');
	if (!output->len || !rest.len)
		return false;
	if (version >= FIRST_WITH_HASHES)
		return prof_parse_hex(prof_text_trim(rest), &step->command);
	step->command = prof_hash(rest.data, rest.len);
	return true;
}

/* grep may have dropped the heading. */
static bool probe(const struct prof_input *in)
{
	struct prof_text rest = prof_text_trim(prof_input_window(in)), output;
	return prof_text_starts(rest, HEADING) ||
	       read_step(prof_text_cut(&rest, '\n'), FIRST_WITH_HASHES,
			 &(struct prof_ninja_step){ 0 }, &output);
}

static bool starts_hash(uint64_t start, uint64_t hash)
{
	while (hash > start)
		hash >>= 4;
	return hash == start;
}

static int read_line(struct decoder *decoder, const struct prof_input *in, struct prof_text line,
		     struct prof_error *err)
{
	struct prof_ninja_step step = { 0 };
	struct prof_text output;
	if (read_step(line, decoder->version, &step, &output)) {
		/* A hash that is cut would make a command of one more output. */
		const struct prof_ninja_step *last = &decoder->log.last;
		if (in->line_unended && step.start == last->start && step.end == last->end &&
		    starts_hash(step.command, last->command))
			step.command = last->command;
		step.output = prof_name(output);
		return prof_ninja_log_add(&decoder->log, step, err);
	}
	line = prof_text_trim(line);
	if (prof_text_skip(&line, HEADING) && prof_parse_uint(line, &decoder->version))
		return decoder->version >= FIRST_WITH_TABS
			       ? 0
			       : prof_fail(err,
					   "the log is of version %" PRIu64
					   ", and %d is the oldest that is read",
					   decoder->version, FIRST_WITH_TABS);
	if (line.len && line.data[0] != '#' && !in->line_unended && !decoder->malformed++)
		decoder->first_fault = in->line;
	return 0;
}

static void note_builds(const struct prof_ninja_log *log, const char *file)
{
	if (log->last.build > 1)
		prof_note("%s: holds several builds, and each output counts with its last; "
			  "prof-filter --attr age=0 keeps the last build",
			  file);
	if (log->is_rewritten)
		prof_note("%s: ninja has rewritten it, so commands that seem to run together may "
			  "be of different builds",
			  file);
}

#define NO_STEP "not START, END, MTIME, OUTPUT and HASH between tabs"

static int read_log(struct decoder *decoder, struct prof_input *in, struct prof_sink *sink,
		    struct prof_error *err)
{
	struct prof_text line;
	int more;
	while ((more = prof_input_line(in, &line, err)) > 0)
		if (read_line(decoder, in, line, err) < 0)
			return -1;
	if (more < 0)
		return -1;
	if (decoder->malformed && !decoder->log.count)
		return prof_fail_line(err, decoder->first_fault, NO_STEP);
	prof_ninja_log_end(&decoder->log);
	note_builds(&decoder->log, in->name);
	if (prof_ninja_log_put(&decoder->log, sink, err) < 0)
		return prof_error_at(err, PROF_PLACE_NONE, 0);
	if (prof_put_warning(sink, in->name, "lost", decoder->malformed, err,
			     "line %" PRIu64 ": " NO_STEP "; such lines were skipped",
			     decoder->first_fault) < 0)
		return -1;
	return prof_put_warning(sink, in->name, "truncated", in->line_unended, err,
				"the last line has no newline, so it may be cut");
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	struct decoder decoder = { .version = FIRST_WITH_HASHES };
	int result = read_log(&decoder, in, sink, err);
	prof_ninja_log_free(&decoder.log);
	return result;
}

const struct prof_format prof_ninja_format = {
	.name = "ninja",
	.probe = probe,
	.decode = decode,
	.is_lines = true,
};
