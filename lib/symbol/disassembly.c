#include "symbol/disassembly.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/pipeline.h"

/* Starting objdump on a large program costs about as much as disassembling this many bytes, so
 * ranges that lie closer share a run. */
#define WIDEST_GAP ((uint64_t)48 << 10)
/* Runs are kept short enough to go side by side. */
#define LONGEST_RUN ((uint64_t)1 << 20)
#define READ_STEP ((size_t)64 << 10)

struct job {
	const char *objdump;
	char **environment;
	struct prof_disassembly *next_file;
	size_t next_range;
	struct run {
		struct prof_disassembly *code;
		size_t first_range, end_range;
		struct prof_buf operand, output;
		bool failed;
		struct prof_error failure;
	} runs[PROF_MAX_SLOTS];
};

int prof_disassembly_want(struct prof_disassembly *code, uint64_t start, uint64_t end,
			  struct prof_error *err)
{
	if (!PROF_GROW(code->ranges, code->range_capacity, code->range_count + 1))
		return prof_fail_memory(err);
	if (start < end)
		code->ranges[code->range_count++] = (struct prof_code_range){ start, end };
	return 0;
}

static int compare_ranges(const void *a, const void *b)
{
	const struct prof_code_range *x = a, *y = b;
	return PROF_ORDER(x->start, y->start);
}

static void join_overlaps(struct prof_disassembly *code)
{
	qsort(code->ranges, code->range_count, sizeof *code->ranges, compare_ranges);
	struct prof_code_range *last = code->ranges;
	for (size_t i = 1; i < code->range_count; i++) {
		if (code->ranges[i].start < last->end)
			last->end = PROF_MAX(last->end, code->ranges[i].end);
		else
			*++last = code->ranges[i];
	}
	code->range_count = (size_t)(last - code->ranges) + 1;
}

static int take_run(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct job *job = context;
	struct prof_disassembly *code = job->next_file;
	for (; code && job->next_range == code->range_count; job->next_range = 0)
		code = job->next_file = code->next;
	if (!code)
		return 0;
	if (!job->next_range)
		join_overlaps(code);
	const struct prof_code_range *ranges = code->ranges;
	size_t first = job->next_range, end = first + 1;
	while (end < code->range_count && ranges[end].start - ranges[end - 1].end < WIDEST_GAP &&
	       ranges[end].end - ranges[first].start < LONGEST_RUN)
		end++;
	struct run *run = &job->runs[task->slot];
	run->code = code;
	run->first_range = first;
	run->end_range = job->next_range = end;
	/* Otherwise a path that starts with - or @ would be taken for options. */
	run->operand.len = 0;
	prof_buf_printf(&run->operand, "%s%s", code->path[0] == '/' ? "" : "./", code->path);
	return prof_memory_check(err) < 0 ? -1 : 1;
}

/* Returns 0 or an errno. Its complaints go to `output` too, where they can explain a failure. */
static int spawn(const struct job *job, struct run *run, int output, pid_t *pid)
{
	char start[40], stop[40];
	snprintf(start, sizeof start, "--start-address=0x%" PRIx64,
		 run->code->ranges[run->first_range].start);
	snprintf(stop, sizeof stop, "--stop-address=0x%" PRIx64,
		 run->code->ranges[run->end_range - 1].end);
	char *arguments[] = { (char *)job->objdump,
			      "-d",
			      "-z",
			      "-C",
			      "--no-show-raw-insn",
			      start,
			      stop,
			      (char *)prof_buf_string(&run->operand),
			      NULL };
	posix_spawn_file_actions_t files;
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	/* Worker threads block signals, and a child would inherit that. */
	posix_spawnattr_t attributes;
	sigset_t none;
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	int error =
		posix_spawnp(pid, job->objdump, &files, &attributes, arguments, job->environment);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&files);
	return error;
}

static void read_all(int fd, struct prof_buf *to)
{
	for (char *room; (room = prof_buf_reserve(to, READ_STEP));) {
		ssize_t got = read(fd, room, READ_STEP);
		if (got > 0)
			to->len += (size_t)got;
		else if (got == 0 || errno != EINTR)
			return;
	}
}

static int fail_run(const struct job *job, struct prof_text output, struct prof_error *err)
{
	struct prof_text line = { 0 };
	while (output.data) {
		struct prof_text next = prof_text_trim(prof_text_cut(&output, '\n'));
		if (prof_text_holds(next, "objdump:"))
			line = next;
	}
	return line.len ? prof_fail(err, "%.*s", PROF_QUOTE(line))
			: prof_fail(err, "%s failed", job->objdump);
}

static int run_objdump(const struct job *job, struct run *run, struct prof_error *err)
{
	int ends[2], status = 0;
	pid_t pid;
	if (pipe2(ends, O_CLOEXEC) < 0)
		return prof_fail(err, "cannot make a pipe: %s", strerror(errno));
	int error = spawn(job, run, ends[1], &pid);
	close(ends[1]);
	run->output.len = 0;
	read_all(ends[0], &run->output);
	close(ends[0]);
	if (error)
		return prof_fail(err, "cannot run %s: %s", job->objdump, strerror(error));
	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		continue;
	return status ? fail_run(job, prof_buf_text(&run->output), err) : 0;
}

/* One file's failure does not stop the others. */
static int do_run(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct job *job = context;
	struct run *run = &job->runs[task->slot];
	run->failed = run_objdump(job, run, &run->failure) < 0;
	return prof_memory_check(err);
}

static bool parse_line(struct prof_text line, struct prof_instruction *instruction)
{
	const char *at = line.data, *end = at + line.len;
	while (at < end && *at == ' ')
		at++;
	at = prof_scan_hex(at, end, &instruction->address);
	if (!at || end - at < 2 || *at != ':')
		return false;
	instruction->text = prof_text_between(at + 1, end);
	return true;
}

static int keep_instructions(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct job *job = context;
	const struct run *run = &job->runs[task->slot];
	struct prof_disassembly *code = run->code;
	if (run->failed && !code->failure.len)
		prof_buf_puts(&code->failure, run->failure.cause);
	if (code->failure.len)
		return 0;
	size_t range = run->first_range;
	for (struct prof_text rest = prof_buf_text(&run->output); rest.data;) {
		struct prof_instruction found;
		if (!parse_line(prof_text_cut(&rest, '\n'), &found))
			continue;
		while (range < run->end_range && found.address >= code->ranges[range].end)
			range++;
		if (range == run->end_range)
			break;
		if (found.address < code->ranges[range].start ||
		    (code->count && found.address <= code->instructions[code->count - 1].address))
			continue;
		if (!PROF_GROW(code->instructions, code->capacity, code->count + 1))
			return prof_fail_memory(err);
		found.text = prof_arena_copy(&code->texts, found.text);
		code->instructions[code->count++] = found;
	}
	return 0;
}

/* Ours, less what would send objdump to the network for debug files. */
static char **offline_environment(void)
{
	size_t count = 0, kept = 0;
	while (environ[count])
		count++;
	char **environment = prof_alloc(count + 1, sizeof *environment);
	for (size_t i = 0; environment && i < count; i++)
		if (!prof_text_starts(prof_text_of(environ[i]), "DEBUGINFOD_"))
			environment[kept++] = environ[i];
	return environment;
}

int prof_disassembly_run(struct prof_disassembly *first, const char *objdump,
			 struct prof_error *err)
{
	struct job *job = prof_alloc(1, sizeof *job);
	if (!job)
		return prof_fail_memory(err);
	job->next_file = first;
	job->objdump = objdump ? objdump : "objdump";
	job->environment = offline_environment();
	struct prof_pipeline pipeline = { job, take_run, do_run, keep_instructions };
	int result = job->environment ? prof_pipeline_run(&pipeline, err) : prof_fail_memory(err);
	for (size_t i = 0; i < PROF_MAX_SLOTS; i++) {
		prof_buf_free(&job->runs[i].operand);
		prof_buf_free(&job->runs[i].output);
	}
	free(job->environment);
	free(job);
	return result;
}

size_t prof_disassembly_find(const struct prof_disassembly *code, uint64_t address)
{
	size_t low = 0, high = code->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (code->instructions[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void prof_disassembly_free(struct prof_disassembly *code)
{
	free(code->instructions);
	free(code->ranges);
	prof_buf_free(&code->failure);
	prof_arena_free(&code->texts);
}
