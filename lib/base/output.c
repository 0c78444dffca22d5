#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/pack.h"
#include "base/temporary.h"

static int fail_to(const struct prof_output *out, const char *verb, struct prof_error *err)
{
	return prof_fail_file(err, out->name, "cannot %s: %s", verb, strerror(errno));
}

/* /dev/stdout and /dev/fd/N may lead to a regular file, which is not ours to replace. */
static bool names_a_descriptor(const char *path)
{
	struct stat status;
	struct prof_text text = prof_text_of(path);
	return (prof_text_starts(text, "/dev/") || prof_text_starts(text, "/proc/")) &&
	       lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static int open_path(struct prof_output *out, struct prof_error *err)
{
	struct stat status;
	bool exists = stat(out->name, &status) == 0;
	if (exists && (!S_ISREG(status.st_mode) || names_a_descriptor(out->name))) {
		out->fd = open(out->name, O_WRONLY | O_APPEND | O_CLOEXEC);
		return out->fd < 0 ? fail_to(out, "open", err) : 0;
	}
	out->path = exists ? realpath(out->name, NULL) : strdup(out->name);
	if (!out->path || (exists && access(out->path, W_OK) < 0))
		return fail_to(out, "write", err);
	out->temporary = prof_temporary_create(out->path, &out->fd, err);
	if (!out->temporary)
		return -1;
	if (exists && fchmod(out->fd, status.st_mode & ACCESSPERMS) < 0)
		return fail_to(out, "keep the permissions", err);
	return 0;
}

static int start_packing(struct prof_output *out, bool gzip, struct prof_error *err)
{
	struct prof_text name = prof_text_of(out->name);
	enum prof_compression method = prof_compression_cut_suffix(&name);
	if (!method && !gzip)
		return 0;
	out->is_zstd = method == PROF_ZSTD;
	out->packer = prof_packer_new(method ? method : PROF_GZIP);
	return out->packer ? 0 : prof_fail_memory(err);
}

struct prof_output *prof_output_open(const char *path, bool gzip, struct prof_error *err)
{
	bool is_stdout = !path || strcmp(path, "-") == 0;
	const char *name = is_stdout ? "standard output" : path;
	struct prof_output *out = prof_alloc(1, sizeof *out + strlen(name) + 1);
	if (!out) {
		(void)prof_fail_memory(err);
		return NULL;
	}
	out->name = memcpy(out + 1, name, strlen(name) + 1);
	out->fd = is_stdout ? STDOUT_FILENO : -1;
	if (prof_guard_output(is_stdout ? NULL : path, err) < 0 ||
	    (!is_stdout && open_path(out, err) < 0) || start_packing(out, gzip, err) < 0) {
		prof_output_free(out);
		return NULL;
	}
	out->is_terminal = isatty(out->fd);
	fcntl(out->fd, F_SETPIPE_SZ, PROF_PIPE_SIZE);
	return out;
}

static int write_all(struct prof_output *out, struct prof_text data, struct prof_error *err)
{
	return prof_write_all(&out->ring, out->fd, data) ? 0 : fail_to(out, "write", err);
}

int prof_output_write_packed(struct prof_output *out, struct prof_text data, struct prof_error *err)
{
	out->came_packed = true;
	return write_all(out, data, err);
}

static int pack(struct prof_output *out, struct prof_text data, bool is_last,
		struct prof_error *err)
{
	for (int more = 1; more;) {
		struct prof_text packed;
		if ((more = prof_pack(out->packer, &data, is_last, &packed)) < 0)
			return prof_fail_file(err, out->name, "cannot compress");
		if (write_all(out, packed, err) < 0)
			return -1;
	}
	return 0;
}

static int send_out(struct prof_output *out, struct prof_text data, struct prof_error *err)
{
	if (prof_memory_check(err) < 0)
		return -1;
	if (!data.len)
		return 0;
	out->flushed += data.len;
	return out->packer ? pack(out, data, false, err) : write_all(out, data, err);
}

int prof_output_flush(struct prof_output *out, struct prof_error *err)
{
	struct prof_text data = prof_buf_text(&out->buf);
	out->buf.len = 0;
	return send_out(out, data, err);
}

int prof_output_write(struct prof_output *out, struct prof_text data, struct prof_error *err)
{
	if (data.len >= PROF_OUTPUT_CHUNK / 4)
		return prof_output_flush(out, err) < 0 ? -1 : send_out(out, data, err);
	prof_buf_put_text(&out->buf, data);
	return prof_output_drain(out, err);
}

static int release(struct prof_output *out)
{
	int fd = out->fd;
	out->fd = -1;
	prof_buf_free(&out->buf);
	prof_packer_free(out->packer);
	out->packer = NULL;
	prof_pipe_ring_free(&out->ring);
	return fd < 0 || fd == STDOUT_FILENO ? 0 : close(fd);
}

int prof_output_close(struct prof_output *out, struct prof_error *err)
{
	if (prof_output_flush(out, err) < 0 ||
	    (out->packer && !out->came_packed && pack(out, PROF_TEXT(""), true, err) < 0))
		return -1;
	return release(out) < 0 ? fail_to(out, "write", err) : 0;
}

int prof_output_commit(struct prof_output *out, struct prof_error *err)
{
	if (prof_output_close(out, err) < 0)
		return -1;
	/* A program or source file that a profile names is read without a way to fail. */
	if (out->temporary && prof_guard_output(out->path, err) < 0)
		return -1;
	if (out->temporary && rename(out->temporary, out->path) < 0)
		return fail_to(out, "create", err);
	prof_temporary_remove(out->temporary);
	out->temporary = NULL;
	return 0;
}

void prof_output_free(struct prof_output *out)
{
	if (!out)
		return;
	release(out);
	prof_temporary_remove(out->temporary);
	free(out->path);
	free(out);
}

size_t prof_output_width(const struct prof_output *out)
{
	struct winsize size;
	return out->is_terminal && ioctl(out->fd, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool prof_output_has_colour(const struct prof_output *out)
{
	const char *no_colour = getenv("NO_COLOR");
	return out->is_terminal && !(no_colour && *no_colour);
}
