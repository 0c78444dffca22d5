#include "format/otf2/destination.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/temporary.h"

#define ANCHOR PROF_OTF2_ARCHIVE_NAME ".otf2"
#define REPLACED "replaced"

static int is_part(const struct dirent *entry)
{
	static const char *const patterns[] = {
		ANCHOR,
		PROF_OTF2_ARCHIVE_NAME,
		PROF_OTF2_ARCHIVE_NAME ".def",
		PROF_OTF2_ARCHIVE_NAME ".marker",
		PROF_OTF2_ARCHIVE_NAME ".[0-9]*.thumb",
	};
	for (size_t i = 0; i < PROF_COUNT_OF(patterns); i++)
		if (fnmatch(patterns[i], entry->d_name, 0) == 0)
			return true;
	return false;
}

static int anchor_last(const struct dirent **a, const struct dirent **b)
{
	return (strcmp((*a)->d_name, ANCHOR) == 0) - (strcmp((*b)->d_name, ANCHOR) == 0);
}

/* The parts of the archive in a directory. Without its anchor the rest is no archive. */
struct parts {
	int directory, count;
	struct dirent **entries;
};

static bool list_parts(struct parts *parts, const char *path)
{
	*parts = (struct parts){ .directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) };
	parts->count = scandirat(parts->directory, ".", &parts->entries, is_part, anchor_last);
	return parts->count >= 0;
}

static void free_parts(struct parts *parts)
{
	for (int i = 0; i < parts->count; i++)
		free(parts->entries[i]);
	free(parts->entries);
	if (parts->directory >= 0)
		close(parts->directory);
}

static int check_replaceable(const struct prof_otf2_destination *destination,
			     const struct parts *old, struct prof_error *err)
{
	if (!old->count)
		return 0;
	const char *last = old->entries[old->count - 1]->d_name;
	if (strcmp(last, ANCHOR) != 0)
		return prof_fail_file(err, destination->directory,
				      "%s is in the way, and belongs to no archive", last);
	if (!destination->force)
		return prof_fail_file(err, destination->directory,
				      "holds an archive already; --force replaces it");
	return 0;
}

/* True if `path` is directory/name or lies below it, by whatever links. */
static bool lies_in(const char *path, const char *directory, const char *name)
{
	struct prof_buf joined = { 0 };
	prof_buf_printf(&joined, "%s/%s", directory, name);
	char *inner = realpath(path, NULL), *outer = realpath(prof_buf_string(&joined), NULL);
	struct prof_text rest = prof_text_of(inner ? inner : "");
	bool inside = inner && outer && prof_text_skip(&rest, outer) &&
		      (!rest.len || rest.data[0] == '/');
	free(inner);
	free(outer);
	prof_buf_free(&joined);
	return inside;
}

int prof_otf2_destination_spare(const struct prof_otf2_destination *destination, const char *source,
				struct prof_error *err)
{
	struct prof_buf anchor = { 0 };
	prof_buf_printf(&anchor, "%s/" ANCHOR, source);
	bool clashes = lies_in(source, destination->directory, ANCHOR) ||
		       lies_in(source, destination->directory, PROF_OTF2_ARCHIVE_NAME) ||
		       lies_in(prof_buf_string(&anchor), destination->directory, ANCHOR);
	prof_buf_free(&anchor);
	return clashes ? prof_fail_file(err, destination->directory,
					"writing here would destroy the input %s", source)
		       : 0;
}

int prof_otf2_destination_open(struct prof_otf2_destination *destination, struct prof_error *err)
{
	struct stat status;
	destination->existed = lstat(destination->directory, &status) == 0;
	if (!destination->existed) {
		destination->staging = prof_temporary_create(destination->directory, NULL, err);
		return destination->staging ? 0 : -1;
	}
	struct parts old;
	struct prof_buf anchor = { 0 };
	prof_buf_printf(&anchor, "%s/" ANCHOR, destination->directory);
	if (!list_parts(&old, destination->directory))
		prof_fail_file(err, destination->directory, "not a directory that can be read");
	else if (check_replaceable(destination, &old, err) == 0)
		destination->staging = prof_temporary_create(prof_buf_string(&anchor), NULL, err);
	free_parts(&old);
	prof_buf_free(&anchor);
	return destination->staging ? 0 : -1;
}

static bool move_part(const struct parts *parts, int step, bool anchor_first, int from, int to)
{
	const char *name = parts->entries[anchor_first ? parts->count - 1 - step : step]->d_name;
	return renameat(from, name, to, name) == 0;
}

/* Moves all of them or, setting errno, none. */
static bool move_parts(const struct parts *parts, bool anchor_first, int from, int to)
{
	int moved = 0;
	while (moved < parts->count && move_part(parts, moved, anchor_first, from, to))
		moved++;
	if (moved == parts->count)
		return true;
	int cause = errno;
	while (moved--)
		move_part(parts, moved, anchor_first, to, from);
	errno = cause;
	return false;
}

static bool swap_parts(const struct parts *old, const struct parts *new)
{
	if (mkdirat(new->directory, REPLACED, S_IRWXU) < 0)
		return false;
	int replaced = openat(new->directory, REPLACED, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (replaced < 0)
		return false;
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	bool made_room = move_parts(old, true, old->directory, replaced);
	bool swapped = made_room && move_parts(new, false, new->directory, old->directory);
	int cause = errno;
	if (made_room && !swapped)
		move_parts(old, false, replaced, old->directory);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	close(replaced);
	errno = cause;
	return swapped;
}

static int fail_to_place(const struct prof_otf2_destination *destination, struct prof_error *err)
{
	return prof_fail_file(err, destination->directory, "cannot put the archive in place: %s",
			      strerror(errno));
}

int prof_otf2_destination_commit(struct prof_otf2_destination *destination, struct prof_error *err)
{
	if (!destination->existed)
		return rename(destination->staging, destination->directory) < 0
			       ? fail_to_place(destination, err)
			       : 0;
	struct parts old, new;
	bool has_old = list_parts(&old, destination->directory);
	bool has_new = list_parts(&new, destination->staging);
	int result = has_old && has_new ? check_replaceable(destination, &old, err)
					: fail_to_place(destination, err);
	if (result == 0 && !swap_parts(&old, &new))
		result = fail_to_place(destination, err);
	free_parts(&old);
	free_parts(&new);
	return result;
}

void prof_otf2_destination_close(struct prof_otf2_destination *destination)
{
	prof_temporary_remove(destination->staging);
	destination->staging = NULL;
}
