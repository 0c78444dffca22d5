/* A pprof file for each process. */
#include <ctype.h>

#include "base/note.h"
#include "format/pprof/emit.h"
#include "format/pprof/writer.h"

#define MAX_NAME_PART 100

struct splitter {
	struct prof_pprof_summary summary;
	struct prof_pprof_split *split;
};

struct work {
	struct prof_pprof_split *split;
	struct prof_pprof_writer writer;
	uint32_t *process_by_tag;
	uint32_t *rows;	       /* process after process */
	uint32_t *ends;	       /* in `rows`, by process */
	struct prof_set taken; /* names in lower case, as some file systems compare them */
	struct prof_buf name, folded, path;
};

/* Also gives a nameless process the name of its main thread. */
static int number_processes(struct work *work, struct prof_error *err)
{
	struct prof_pprof_summary *summary = work->writer.summary;
	uint32_t count = summary->labels.tags.count;
	if (!(work->process_by_tag = prof_alloc(count, sizeof *work->process_by_tag)))
		return prof_fail_memory(err);
	for (uint32_t tag = 0; tag < count; tag++) {
		const struct prof_thread *thread = prof_pprof_tag_thread(&summary->labels, tag);
		int64_t number = prof_pprof_process(&summary->about, thread);
		if (number < 0)
			return prof_fail_memory(err);
		work->process_by_tag[tag] = (uint32_t)number;
		struct prof_pprof_process *process = &summary->about.processes[number];
		if (!process->name && thread && thread->pid->text.len && thread->tid == thread->pid)
			process->name = thread->name;
	}
	return 0;
}

static int group_rows(struct work *work, struct prof_error *err)
{
	const struct prof_pprof_summary *summary = work->writer.summary;
	uint32_t count = prof_stacks_count(&summary->stacks);
	work->rows = prof_alloc(count, sizeof *work->rows);
	work->ends = prof_alloc((size_t)summary->about.process_count + 1, sizeof *work->ends);
	if (!work->rows || !work->ends)
		return prof_fail_memory(err);
	/* They are the starts at first, and each moves on as its process gets its rows. */
	for (uint32_t row = 0; row < count; row++)
		work->ends[work->process_by_tag[prof_stacks_tag(&summary->stacks, row)] + 1]++;
	for (uint32_t i = 0; i < summary->about.process_count; i++)
		work->ends[i + 1] += work->ends[i];
	for (uint32_t i = 0; i < count; i++) {
		uint32_t row = work->writer.rows[i];
		uint32_t process = work->process_by_tag[prof_stacks_tag(&summary->stacks, row)];
		work->rows[work->ends[process]++] = row;
	}
	return 0;
}

/* Only letters, digits and "._-" go into a path, and it starts with a letter or digit. */
static void put_safely(struct prof_buf *name, struct prof_text text)
{
	while (text.len && !isalnum((unsigned char)text.data[text.len - 1]))
		text.len--;
	size_t first = 0;
	while (first < text.len && !isalnum((unsigned char)text.data[first]))
		first++;
	if (name->len && first < text.len)
		prof_buf_putc(name, '-');
	for (size_t i = first; i < PROF_MIN(text.len, first + MAX_NAME_PART); i++) {
		char c = text.data[i];
		prof_buf_putc(name, isalnum((unsigned char)c) || c == '.' || c == '-' ? c : '_');
	}
}

static bool take_name(struct work *work)
{
	work->folded.len = 0;
	for (size_t i = 0; i < work->name.len; i++)
		prof_buf_putc(&work->folded, (char)tolower(work->name.data[i]));
	uint32_t known = work->taken.count;
	return prof_set_add(&work->taken, work->folded.data, work->folded.len) >= known;
}

static const char *path_for(struct work *work, const struct prof_pprof_process *process)
{
	work->name.len = 0;
	if (process->name != process->pid)
		put_safely(&work->name, prof_name_text(process->name));
	put_safely(&work->name, process->pid->text);
	if (!work->name.len)
		prof_buf_puts(&work->name, "unnamed");
	/* No plain name has a tilde, so this one is free. */
	if (!take_name(work))
		prof_buf_printf(&work->name, "~%zu", work->split->files.count + 1);
	const char *directory = work->split->directory;
	work->path.len = 0;
	prof_buf_printf(&work->path, "%s%s%s.pb.gz", directory,
			prof_text_ends(prof_text_of(directory), "/") ? "" : "/",
			prof_buf_string(&work->name));
	return prof_buf_string(&work->path);
}

static int write_process(struct work *work, uint32_t number, struct prof_error *err)
{
	uint32_t start = number ? work->ends[number - 1] : 0, count = work->ends[number] - start;
	if (!count)
		return 0;
	const struct prof_pprof_process *process = &work->writer.summary->about.processes[number];
	struct prof_output *out =
		prof_files_open(&work->split->files, path_for(work, process), true, err);
	if (!out ||
	    prof_pprof_write(&work->writer, work->rows + start, count, process, out, err) < 0)
		return -1;
	return prof_output_close(out, err);
}

static int write_processes(struct work *work, struct prof_pprof_summary *summary,
			   struct prof_error *err)
{
	if (prof_pprof_writer_init(&work->writer, summary, err) < 0 ||
	    number_processes(work, err) < 0 || group_rows(work, err) < 0 ||
	    prof_files_make_directory(&work->split->files, work->split->directory, err) < 0)
		return -1;
	for (uint32_t number = 0; number < summary->about.process_count; number++)
		if (write_process(work, number, err) < 0)
			return -1;
	if (!work->split->files.count)
		prof_note("the input has no samples, so there are no files");
	return 0;
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	struct splitter *splitter = (struct splitter *)self;
	struct work work = { .split = splitter->split };
	int result = write_processes(&work, &splitter->summary, err);
	prof_pprof_writer_free(&work.writer);
	free(work.process_by_tag);
	free(work.rows);
	free(work.ends);
	prof_set_free(&work.taken);
	prof_buf_free(&work.name);
	prof_buf_free(&work.folded);
	prof_buf_free(&work.path);
	return result;
}

struct prof_sink *prof_pprof_splitter_new(struct prof_pprof_split *split)
{
	struct prof_pprof_summary *summary;
	struct prof_sink *sink =
		prof_pprof_summary_new(sizeof(struct splitter), true, finish, &summary);
	if (sink)
		((struct splitter *)summary)->split = split;
	return sink;
}
