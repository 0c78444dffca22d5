#include "base/files.h"

#include <errno.h>

#include "base/signals.h"
#include "base/temporary.h"

int prof_files_make_directory(struct prof_files *files, const char *path, struct prof_error *err)
{
	if ((files->new_directory = prof_temporary_directory(path)) || errno == EEXIST)
		return 0;
	return prof_fail_file(err, path, "cannot create: %s", strerror(errno));
}

struct prof_output *prof_files_open(struct prof_files *files, const char *path, bool gzip,
				    struct prof_error *err)
{
	if (!PROF_GROW(files->items, files->capacity, files->count + 1)) {
		(void)prof_fail_memory(err);
		return NULL;
	}
	struct prof_output *out = prof_output_open(path, gzip, err);
	return out ? files->items[files->count++] = out : NULL;
}

int prof_files_commit(struct prof_files *files, struct prof_error *err)
{
	struct prof_output *list = prof_output_open(NULL, false, err);
	bool failed = !list;
	/* A signal waits until all the files are in place. */
	sigset_t before = prof_signals_hold();
	for (size_t i = 0; i < files->count && !failed; i++) {
		prof_buf_printf(&list->buf, "%s\n", files->items[i]->name);
		failed = prof_output_commit(files->items[i], err);
	}
	prof_signals_let_go(&before);
	if (!failed) {
		prof_temporary_keep(files->new_directory);
		files->new_directory = NULL;
	}
	failed = failed || prof_output_commit(list, err);
	prof_output_free(list);
	return -failed;
}

void prof_files_free(struct prof_files *files)
{
	for (size_t i = 0; i < files->count; i++)
		prof_output_free(files->items[i]);
	prof_temporary_remove(files->new_directory);
	free(files->items);
}
