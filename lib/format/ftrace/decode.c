/* Recognises ftrace's text, and takes it out of what atrace prints around it. */
#include "base/find.h"
#include "base/unpack.h"
#include "format/ftrace/ftrace.h"
#include "format/ftrace/line.h"
#include "format/ftrace/page.h"
#include "record/meta.h"

/* atrace's messages before its text are within so many bytes. */
#define MOST_PREAMBLE 1024
/* adb and Windows each put a CR before every LF, even in packed data. */
#define MOST_RETURNS 2

struct atrace {
	struct prof_input *in;
	size_t start, lines; /* up to what follows the line "TRACE:" */
	size_t returns;
};

static bool find_atrace(struct prof_text window, struct atrace *atrace)
{
	struct prof_text rest = { window.data, PROF_MIN(window.len, MOST_PREAMBLE) };
	for (atrace->lines = 1; rest.len; atrace->lines++) {
		struct prof_text line = prof_text_cut(&rest, '\n');
		if (rest.data && prof_text_skip(&line, "TRACE:") && line.len <= MOST_RETURNS &&
		    !prof_text_trim(line).len) {
			atrace->returns = line.len;
			atrace->start = (size_t)(rest.data - window.data);
			return true;
		}
	}
	return false;
}

static ptrdiff_t read_without_returns(const struct atrace *atrace, char *to, size_t len,
				      struct prof_error *err)
{
	struct prof_input *in = atrace->in;
	if (prof_input_fill(in, 2 * MOST_RETURNS + 2, err) < 0)
		return -1;
	const char *line_end = &"\r\r\n"[MOST_RETURNS - atrace->returns];
	size_t done = 0, undecided = in->ended ? 0 : MOST_RETURNS;
	while (done < len && prof_input_window(in).len > undecided) {
		if (*in->at == '\r' && prof_text_starts(prof_input_window(in), line_end))
			in->at += atrace->returns;
		to[done++] = *in->at++;
	}
	return (ptrdiff_t)done;
}

/* What follows the packed text is dropped, as it may be the rest of an older and longer file. */
static ptrdiff_t read_packed(void *context, char *to, size_t len, struct prof_error *err)
{
	const struct atrace *atrace = context;
	ptrdiff_t got = atrace->returns ? read_without_returns(atrace, to, len, err)
					: prof_input_read(atrace->in, to, len, err);
	if (got > 0 && prof_find_word((struct prof_text){ to, (size_t)got }, "TRACE:\nx"))
		return prof_fail_file(err, atrace->in->name,
				      "holds a second recording; give each as an input of its own");
	return got;
}

static bool probe(const struct prof_input *in)
{
	struct prof_text start = prof_input_window(in);
	struct atrace atrace;
	return prof_is_systrace_page(start) || find_atrace(start, &atrace) ||
	       prof_is_ftrace_text(start);
}

static int read_input(struct prof_ftrace *ftrace, struct prof_input *in, struct prof_map *processes,
		      struct prof_sink *sink, struct prof_error *err)
{
	if (prof_input_fill(in, PROF_PROBE_SIZE, err) < 0)
		return -1;
	if (prof_is_systrace_page(prof_input_window(in)))
		return prof_systrace_read_page(ftrace, in, processes, sink, err);
	struct atrace atrace = { .in = in };
	if (find_atrace(prof_input_window(in), &atrace)) {
		in->at += atrace.start;
		if (prof_text_starts(prof_input_window(in), "x") &&
		    prof_is_zlib(prof_input_window(in))) {
			ftrace->where = "unpacked ";
			return prof_ftrace_read_part(ftrace, read_packed, &atrace, true, err);
		}
		ftrace->lines = atrace.lines;
	}
	if (prof_text_starts(prof_input_window(in), "# tracer: function_graph"))
		return prof_fail_line(err, ftrace->lines + 1, PROF_FTRACE_NO_GRAPH);
	return prof_ftrace_read(ftrace, in, err);
}

/* A process has its first thread's name, unless the page has listed a whole one. */
static int name_processes(const struct prof_kernel *kernel, struct prof_map *processes,
			  struct prof_sink *sink, struct prof_error *err)
{
	struct prof_map named = { 0 };
	int result = 0;
	for (size_t i = 0; result == 0 && i < kernel->tasks.count; i++) {
		const struct prof_kernel_task *task = kernel->tasks.all[i];
		if (!task->thread || !task->pid || task->pid == PROF_KERNEL_UNKNOWN ||
		    prof_map_get(&named, task->pid))
			continue;
		const struct prof_name *name = prof_map_get_pointer(processes, task->pid);
		const struct prof_kernel_task *first =
			prof_map_get_pointer(&kernel->tasks.by_tid, task->pid);
		name = name || !first ? name : first->name;
		if (name && prof_map_put(&named, task->pid, true))
			result = prof_put_meta_text(sink, "process", task->thread, "name",
						    name->text, err);
	}
	prof_map_free(&named);
	return result;
}

static int put_records(struct prof_ftrace *ftrace, struct prof_map *processes,
		       struct prof_sink *sink, struct prof_error *err)
{
	struct prof_timeline timeline = { .sink = sink };
	bool is_done = prof_kernel_add_to(&ftrace->kernel, &timeline, err) == 0 &&
		       name_processes(&ftrace->kernel, processes, sink, err) == 0 &&
		       prof_timeline_finish(&timeline, err) == 0 &&
		       prof_ftrace_put_rest(ftrace, &timeline, err) == 0 &&
		       prof_put_warning(sink, ftrace->kernel.file, "truncated", ftrace->is_cut, err,
					"the text is cut short, or lacks its last newline") == 0;
	prof_timeline_free(&timeline);
	return is_done ? 0 : prof_error_at(err, PROF_PLACE_NONE, 0);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	struct prof_ftrace ftrace = { .kernel = { .file = in->name, .pairs_async = request->async },
				      .wants = sink->wants };
	struct prof_map processes = { 0 };
	in->allow_cut = true;
	int result = read_input(&ftrace, in, &processes, sink, err);
	ftrace.is_cut |= in->was_cut;
	if (result == 0 && ftrace.malformed && !ftrace.events) {
		*err = ftrace.first_fault;
		result = -1;
	}
	if (result == 0)
		result = put_records(&ftrace, &processes, sink, err);
	prof_map_free(&processes);
	prof_kernel_free(&ftrace.kernel);
	return result;
}

const struct prof_format prof_ftrace_format = {
	.name = "ftrace",
	.probe = probe,
	.decode = decode,
	.options = "async",
	.live = true,
	.is_lines = true,
};
