#include "format/ftrace/page.h"

#include "base/words.h"
#include "format/ftrace/line.h"
#include "record/meta.h"

#define BLOCK_START "<script class=\"trace-data\""
#define BLOCK_END "</script>"
/* Until 2015 the text was a string of JavaScript, with each line continued. */
#define OLD_START "var linuxPerfData = \"\\"
#define OLD_LINE_END "\\n\\"

/* A process's name is this word of its line in the output of ps. */
#define PS_NAME_COLUMN 8

bool prof_is_systrace_page(struct prof_text start)
{
	start = prof_text_trim(start);
	return (prof_text_starts(start, "<!DOCTYPE") || prof_text_starts(start, "<!doctype") ||
		prof_text_starts(start, "<html")) &&
	       (prof_text_holds(start, "<title>Android System Trace") ||
		prof_text_holds(start, BLOCK_START) || prof_text_holds(start, OLD_START));
}

struct block {
	struct prof_input *in;
	bool is_old, is_closed, has_ended;
	struct prof_text line; /* what is left of the current one */
	bool has_line;	       /* or at least its newline is */
};

/* 1, or 0 at the block's end. */
static int next_line(struct block *block, struct prof_error *err)
{
	struct prof_text *line = &block->line;
	int more = block->has_ended ? 0 : prof_input_line(block->in, line, err);
	if (more <= 0) {
		block->has_ended = true;
		return more;
	}
	struct prof_text trimmed = prof_text_trim(*line);
	if (block->is_old && prof_text_ends(*line, OLD_LINE_END)) {
		line->len -= strlen(OLD_LINE_END);
	} else if (block->is_old && prof_text_ends(trimmed, "\";")) {
		line->len = (size_t)(trimmed.data - line->data) + trimmed.len - strlen("\";");
		line->len -= prof_text_ends(*line, "\\n") ? strlen("\\n") : 0;
		block->has_ended = block->is_closed = true;
	} else if (prof_text_ends(trimmed, BLOCK_END)) {
		line->len = (size_t)(trimmed.data - line->data) + trimmed.len - strlen(BLOCK_END);
		block->has_ended = block->is_closed = true;
	}
	block->has_line = true;
	return 1;
}

static ptrdiff_t read_text(void *context, char *to, size_t len, struct prof_error *err)
{
	struct block *block = context;
	size_t done = 0;
	for (int more; done < len;) {
		if (!block->has_line && (more = next_line(block, err)) <= 0)
			return more < 0 ? -1 : (ptrdiff_t)done;
		struct prof_text *line = &block->line;
		size_t step = PROF_MIN(line->len, len - done);
		memcpy(to + done, line->data, step);
		*line = (struct prof_text){ line->data + step, line->len - step };
		if ((done += step) < len) {
			to[done++] = '\n';
			block->has_line = false;
		}
	}
	return (ptrdiff_t)done;
}

static bool take_id(struct prof_text *rest, uint32_t *id)
{
	uint64_t number;
	bool is_id = prof_parse_uint(prof_first_word(rest), &number) && number <= INT32_MAX;
	*id = is_id ? (uint32_t)number : 0;
	return is_id;
}

/* Two tables of ps:  USER PID PPID VSZ RSS WCHAN PC S NAME COMM,  and  USER PID TID CMD */
static int read_processes(struct block *block, struct prof_kernel *kernel,
			  struct prof_map *processes, struct prof_error *err)
{
	bool lists_threads = false;
	int more;
	while ((more = next_line(block, err)) > 0) {
		struct prof_text rest = block->line;
		uint32_t pid, tid;
		if (prof_text_is(prof_first_word(&rest), "USER"))
			lists_threads = prof_text_holds(rest, " TID ");
		if (!take_id(&rest, &pid) || !take_id(&rest, &tid))
			continue;
		if (lists_threads) {
			prof_kernel_describe(kernel, tid, pid, prof_text_trim(rest));
			continue;
		}
		struct prof_text name;
		for (int column = 3; column <= PS_NAME_COLUMN; column++)
			name = prof_first_word(&rest);
		if (name.len && !prof_map_put(processes, pid, (uintptr_t)prof_name(name)))
			return prof_fail_memory(err);
	}
	return more;
}

/* Chrome's JSON is on another clock. systrace's own has only descriptions, and is no loss. */
static int pass_over(struct block *block, bool *has_spans, struct prof_error *err)
{
	static const char *const phases[] = { "\"ph\":\"X\"", "\"ph\": \"X\"", "\"ph\":\"B\"",
					      "\"ph\": \"B\"" };
	int more = 1;
	for (; more > 0; more = next_line(block, err))
		for (size_t i = 0; i < PROF_COUNT_OF(phases); i++)
			*has_spans |= prof_text_holds(block->line, phases[i]);
	return more;
}

int prof_systrace_read_page(struct prof_ftrace *ftrace, struct prof_input *in,
			    struct prof_map *processes, struct prof_sink *sink,
			    struct prof_error *err)
{
	bool has_text = false, has_other_spans = false;
	struct prof_text line;
	int more;
	while ((more = prof_input_line(in, &line, err)) > 0) {
		line = prof_text_trim(line);
		struct block block = { .in = in, .is_old = prof_text_is(line, OLD_START) };
		if (!block.is_old && !prof_text_starts(line, BLOCK_START))
			continue;
		while ((more = next_line(&block, err)) > 0 && !prof_text_trim(block.line).len)
			continue;
		struct prof_ftrace_line event;
		if (more > 0 && prof_text_starts(block.line, "PROCESS DUMP")) {
			more = read_processes(&block, &ftrace->kernel, processes, err);
		} else if (more > 0 &&
			   (prof_text_starts(block.line, "# tracer:") ||
			    prof_ftrace_read_line(block.line, &event) == PROF_FTRACE_EVENT)) {
			has_text = true;
			ftrace->lines = in->line - 1;
			more = prof_ftrace_read_part(ftrace, read_text, &block, false, err);
		} else if (more > 0) {
			more = pass_over(&block, &has_other_spans, err);
		}
		if (more < 0)
			return -1;
		ftrace->is_cut |= !block.is_closed;
	}
	if (more == 0 && !has_text)
		return prof_fail(err, "this page holds no ftrace text");
	return more < 0 ? -1
			: prof_put_warning(sink, in->name, "lost", has_other_spans, err,
					   "the page also holds a Chrome trace, which was skipped; "
					   "save that block as a file of its own");
}
