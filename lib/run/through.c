#include "run/through.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/note.h"
#include "base/temporary.h"
#include "format/stream/stream.h"

static int write_stream(struct prof_run *run, const char *const *paths, size_t count, int fd)
{
	size_t note_count;
	prof_notes(&note_count);
	struct prof_output out = { .name = "TMPDIR", .fd = fd };
	struct prof_sink *writer = prof_stream_writer_new(&out);
	bool failed = prof_run_read_paths(run, paths, count, writer) < 0 ||
		      prof_run_finish(run, writer) < 0 || prof_output_flush(&out, &run->error) < 0;
	prof_sink_destroy(writer);
	prof_buf_free(&out.buf);
	prof_pipe_ring_free(&out.ring);
	prof_notes_retract(note_count); /* the stream has them as metas */
	return failed ? -1 : 0;
}

/* Returns the descriptor of its output. */
static int start(const char *command, int input, pid_t *child, struct prof_error *err)
{
	int ends[2];
	if (lseek(input, 0, SEEK_SET) < 0 || pipe2(ends, O_CLOEXEC) < 0)
		return prof_fail(err, "cannot run --through: %s", strerror(errno));
	posix_spawn_file_actions_t files;
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
	char *const arguments[] = { "sh", "-c", (char *)command, NULL };
	int failure = posix_spawn(child, "/bin/sh", &files, NULL, arguments, environ);
	posix_spawn_file_actions_destroy(&files);
	close(ends[1]);
	if (!failure)
		return ends[0];
	close(ends[0]);
	return prof_fail(err, "cannot run --through: %s", strerror(failure));
}

static int read_command(struct prof_run *run, const char *command, int input, const char *name,
			struct prof_sink *sink)
{
	pid_t child = 0;
	int output = start(command, input, &child, &run->error), status = 0;
	if (output < 0)
		return -1;
	char path[32];
	snprintf(path, sizeof path, "/proc/self/fd/%d", output);
	struct prof_request given = run->request;
	run->request = (struct prof_request){ 0 };
	int result = prof_run_read(run, path, name, sink);
	run->request = given;
	close(output);
	waitpid(child, &status, 0);
	/* Where we stopped reading, its end is not the cause. */
	int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	if (!code || (result < 0 && code == 128 + SIGPIPE))
		return result;
	run->error = (struct prof_error){ 0 };
	return prof_fail_file(&run->error, name, "the command ended with status %d", code);
}

int prof_run_read_through(struct prof_run *run, const char *const *paths, size_t count,
			  const char *command, struct prof_sink *sink)
{
	int fd = prof_spill_open(&run->error);
	if (fd < 0)
		return -1;
	struct prof_buf name = { 0 };
	prof_buf_printf(&name, "%s after --through",
			count && strcmp(paths[0], "-") != 0 ? paths[0] : "standard input");
	int result = write_stream(run, paths, count, fd) < 0
			     ? -1
			     : read_command(run, command, fd, prof_buf_string(&name), sink);
	prof_buf_free(&name);
	close(fd);
	return result;
}
