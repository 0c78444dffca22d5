#include "report/annotate/source.h"

#include <limits.h>
#include <sys/stat.h>

#include "base/input.h"
#include "report/annotate/source-kinds.h"

#define LARGEST_SOURCE ((off_t)256 << 20)
#define NOT_SOURCE "it is not source code"
#define OUTSIDE "it lies outside the source root"

/* NULL, or why the content will not do. */
static const char *read_lines(struct prof_source_files *files, struct prof_input *in,
			      const char *real_path, struct prof_source_file *file)
{
	struct prof_error ignored = { 0 };
	struct prof_text line;
	int more;
	while ((more = prof_input_line(in, &line, &ignored)) > 0 &&
	       PROF_GROW(file->lines, file->line_capacity, file->line_count + 1)) {
		if (memchr(line.data, '\0', line.len) ||
		    (!file->line_count && !prof_is_source_code(prof_text_of(real_path), line)))
			return NOT_SOURCE;
		file->lines[file->line_count++] = prof_arena_copy(&files->texts, line);
	}
	return more ? "it cannot be read" : NULL;
}

static bool is_below(const char *real_path, struct prof_text directory)
{
	char named[PATH_MAX], real[PATH_MAX];
	snprintf(named, sizeof named, "%.*s", (int)directory.len, directory.data);
	struct prof_text rest = prof_text_of(real_path);
	return realpath(*named ? named : ".", real) && prof_text_skip(&rest, real) &&
	       (!real[1] || prof_text_starts(rest, "/"));
}

/* In a directory that the user has named. */
static bool is_inside(const struct prof_annotate_options *options, const char *real_path)
{
	for (size_t i = 0; i < options->prefixes.count; i++)
		if (is_below(real_path, options->prefixes.rules[i].to))
			return true;
	return options->source_root && is_below(real_path, prof_text_of(options->source_root));
}

/* A profile can name any path. So what counts is the file that it leads to, past every link and
 * "..", and that must be a regular one: to open a pipe or a device could block or do harm. */
static bool try_path(struct prof_source_files *files, const char *directory, struct prof_text path,
		     bool is_confined, struct prof_source_file *file)
{
	files->path.len = 0;
	prof_buf_puts(&files->path, directory);
	prof_buf_put(&files->path, "/",
		     *directory && !prof_text_ends(prof_text_of(directory), "/"));
	prof_buf_put_text(&files->path, path);
	const char *string = prof_buf_string(&files->path);
	char real[PATH_MAX];
	struct stat status;
	if (strlen(string) != files->path.len || !realpath(string, real) ||
	    stat(real, &status) < 0 || !S_ISREG(status.st_mode) || !status.st_size ||
	    status.st_size > LARGEST_SOURCE)
		return false;
	if (is_confined && !is_inside(files->options, real)) {
		file->refusal = OUTSIDE;
		return false;
	}
	struct prof_input in;
	struct prof_error ignored = { 0 };
	file->refusal = prof_input_open(&in, real, &ignored) < 0
				? "it cannot be read"
				: read_lines(files, &in, real, file);
	prof_input_close(&in);
	if (file->refusal)
		file->line_count = 0;
	else
		file->path = prof_name(prof_buf_text(&files->path));
	return file->path;
}

/* What follows the last "..", so that it cannot lead out of the root. */
static struct prof_text without_parents(struct prof_text path)
{
	for (struct prof_text rest = path; rest.data;)
		if (prof_text_is(prof_text_cut(&rest, '/'), ".."))
			path = rest;
	return path;
}

static void find(struct prof_source_files *files, struct prof_text name,
		 struct prof_source_file *file)
{
	const char *root = files->options->source_root;
	prof_text_skip(&name, "file://");
	struct prof_text path =
		prof_prefix_map_apply(&files->options->prefixes, name, &files->mapped);
	bool was_mapped = path.data != name.data;
	if ((!root || was_mapped) && try_path(files, "", path, was_mapped, file))
		return;
	/* The root stands for some directory on the path, the outermost first. */
	for (path = without_parents(path); root && path.len; prof_text_cut(&path, '/'))
		if (path.data[0] != '/' && try_path(files, *root ? root : ".", path, true, file))
			return;
}

const struct prof_source_file *prof_source_files_get(struct prof_source_files *files,
						     const struct prof_name *name)
{
	uint64_t place = prof_map_get(&files->by_name, name->id);
	if (place)
		return &files->files[place - 1];
	if (!PROF_GROW(files->files, files->capacity, files->count + 1) ||
	    !prof_map_put(&files->by_name, name->id, files->count + 1))
		return NULL;
	struct prof_source_file *file = &files->files[files->count++];
	if (name->text.len < PATH_MAX)
		find(files, name->text, file);
	return file;
}

void prof_source_files_free(struct prof_source_files *files)
{
	for (size_t i = 0; i < files->count; i++)
		free(files->files[i].lines);
	free(files->files);
	prof_map_free(&files->by_name);
	prof_arena_free(&files->texts);
	prof_buf_free(&files->mapped);
	prof_buf_free(&files->path);
}
