#include "report/gate/files.h"

#include <sys/stat.h>

#include "base/memory.h"

static bool holds(const struct prof_run_files *files, const struct prof_run_file *file)
{
	for (size_t i = 0; file->inode && i < files->count; i++)
		if (files->list[i].inode == file->inode && files->list[i].device == file->device)
			return true;
	return false;
}

int prof_run_files_add(struct prof_run_files *files, const char *path, struct prof_error *err)
{
	struct stat status;
	struct prof_run_file file = { .path = path };
	/* Reading it will say what is wrong with a path. */
	if (stat(path, &status) == 0)
		file = (struct prof_run_file){ path, status.st_dev, status.st_ino };
	if (holds(files, &file)) {
		files->repeats++;
		return 0;
	}
	if (!PROF_GROW(files->list, files->capacity, files->count + 1))
		return prof_fail_memory(err);
	files->list[files->count++] = file;
	return 0;
}

int prof_run_files_check_apart(const struct prof_run_files *base, const struct prof_run_files *now,
			       struct prof_error *err)
{
	const char *shared = NULL;
	size_t count = 0;
	for (size_t i = 0; i < now->count; i++) {
		if (holds(base, &now->list[i])) {
			shared = now->list[i].path;
			count++;
		}
	}
	if (!count || (count == base->count && count == now->count))
		return 0;
	return prof_fail_file(err, shared,
			      "is both a base run and a new one, which would hide a change");
}
