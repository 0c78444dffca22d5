#include "report/annotate/source.h"

#include <limits.h>
#include <sys/stat.h>

#include "base/input.h"

#define LARGEST_SOURCE ((off_t)256 << 20)

static bool read_lines(struct prof_source_files *files, struct prof_input *in,
		       struct prof_source_file *file)
{
	struct prof_error ignored = { 0 };
	struct prof_text line;
	int more;
	while ((more = prof_input_line(in, &line, &ignored)) > 0 &&
	       PROF_GROW(file->lines, file->line_capacity, file->line_count + 1))
		file->lines[file->line_count++] = prof_arena_copy(&files->texts, line);
	return more == 0;
}

/* A profile can name any path, and to open a pipe or a device could block or do harm. */
static bool try_path(struct prof_source_files *files, const char *directory, struct prof_text path,
		     struct prof_source_file *file)
{
	files->path.len = 0;
	prof_buf_puts(&files->path, directory);
	prof_buf_put(&files->path, "/",
		     *directory && !prof_text_ends(prof_text_of(directory), "/"));
	prof_buf_put_text(&files->path, path);
	const char *string = prof_buf_string(&files->path);
	struct stat status;
	if (strlen(string) != files->path.len || strcmp(string, "-") == 0 ||
	    stat(string, &status) < 0 || !S_ISREG(status.st_mode) || !status.st_size ||
	    status.st_size > LARGEST_SOURCE)
		return false;
	struct prof_input in;
	struct prof_error ignored = { 0 };
	if (prof_input_open(&in, string, &ignored) == 0 && read_lines(files, &in, file))
		file->path = prof_name(prof_buf_text(&files->path));
	else
		file->line_count = 0;
	prof_input_close(&in);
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
	if ((!root || was_mapped) && try_path(files, "", path, file))
		return;
	/* The root stands for some directory on the path, the outermost first. */
	for (path = without_parents(path); root && path.len; prof_text_cut(&path, '/'))
		if (path.data[0] != '/' && try_path(files, *root ? root : ".", path, file))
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
