#include "format/otf2/destination.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/set.h"
#include "base/temporary.h"

#define ANCHOR PROF_OTF2_ARCHIVE_NAME ".otf2"
#define LOCATIONS PROF_OTF2_ARCHIVE_NAME /* the directory of their files */
#define REPLACED "replaced"

/* The parts of the archive in a directory, as relative paths. The anchor, without which the rest is
 * no archive, is the last. */
struct parts {
	int directory;
	struct prof_set paths;
	/* LOCATIONS is a directory, which may hold other files too, so its parts go one by one. */
	bool is_by_file;
	bool has_anchor;
};

/* The type of a file, or of the link that has its name; 0 if there is none. */
static mode_t type_of(const struct parts *parts, const char *path)
{
	struct stat status;
	return fstatat(parts->directory, path, &status, AT_SYMLINK_NOFOLLOW) < 0
		       ? 0
		       : status.st_mode & S_IFMT;
}

static bool add_part(struct parts *parts, const char *path)
{
	return prof_set_add(&parts->paths, path, strlen(path)) != PROF_SET_NONE;
}

static bool add_matches(struct parts *parts, const char *below, const char *pattern)
{
	struct dirent **entries;
	struct prof_buf path = { 0 };
	int count = scandirat(parts->directory, *below ? below : ".", &entries, NULL, alphasort);
	bool added = count >= 0;
	for (int i = 0; i < count; i++) {
		path.len = 0;
		prof_buf_printf(&path, "%s%s", below, entries[i]->d_name);
		if (fnmatch(pattern, entries[i]->d_name, FNM_EXTMATCH) == 0)
			added &= add_part(parts, prof_buf_string(&path));
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	prof_buf_free(&path);
	return added;
}

static bool list_parts(struct parts *parts, const char *path, bool may_go_by_file)
{
	*parts = (struct parts){ .directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) };
	mode_t locations = type_of(parts, LOCATIONS);
	parts->has_anchor = type_of(parts, ANCHOR) != 0;
	parts->is_by_file = may_go_by_file && parts->has_anchor && locations == S_IFDIR;
	return add_matches(parts, "", PROF_OTF2_ARCHIVE_NAME ".@(def|marker|+([0-9]).thumb)") &&
	       (parts->is_by_file ? add_matches(parts, LOCATIONS "/", "+([0-9]).@(def|evt|snap)")
				  : !locations || add_part(parts, LOCATIONS)) &&
	       (!parts->has_anchor || add_part(parts, ANCHOR));
}

static void free_parts(struct parts *parts)
{
	prof_set_free(&parts->paths);
	if (parts->directory >= 0)
		close(parts->directory);
}

static int check_part(const struct prof_otf2_destination *destination, const struct parts *old,
		      const char *part, struct prof_error *err)
{
	mode_t type = type_of(old, part);
	if (!old->has_anchor ||
	    (type != S_IFLNK && (type != S_IFREG || strcmp(part, LOCATIONS) == 0)))
		return prof_fail_file(err, destination->directory,
				      "%s is in the way, and belongs to no archive", part);
	struct prof_buf path = { 0 };
	prof_buf_printf(&path, "%s/%s", destination->directory, part);
	int result = prof_guard_output(prof_buf_string(&path), err);
	prof_buf_free(&path);
	return result;
}

static int check_replaceable(const struct prof_otf2_destination *destination,
			     const struct parts *old, struct prof_error *err)
{
	for (uint32_t i = old->paths.count; i--;)
		if (check_part(destination, old, old->paths.keys[i].data, err) < 0)
			return -1;
	if (old->has_anchor && !destination->force)
		return prof_fail_file(err, destination->directory,
				      "holds an archive already; --force replaces it");
	return 0;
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
	if (!list_parts(&old, destination->directory, true))
		prof_fail_file(err, destination->directory, "not a directory that can be read");
	else if (check_replaceable(destination, &old, err) == 0)
		destination->staging = prof_temporary_create(prof_buf_string(&anchor), NULL, err);
	free_parts(&old);
	prof_buf_free(&anchor);
	return destination->staging ? 0 : -1;
}

static bool move_part(const struct parts *parts, uint32_t step, bool anchor_first, int from, int to)
{
	const char *name =
		parts->paths.keys[anchor_first ? parts->paths.count - 1 - step : step].data;
	return renameat(from, name, to, name) == 0;
}

/* Moves all of them or, setting errno, none. */
static bool move_parts(const struct parts *parts, bool anchor_first, int from, int to)
{
	uint32_t moved = 0;
	while (moved < parts->paths.count && move_part(parts, moved, anchor_first, from, to))
		moved++;
	if (moved == parts->paths.count)
		return true;
	int cause = errno;
	while (moved--)
		move_part(parts, moved, anchor_first, to, from);
	errno = cause;
	return false;
}

static bool swap_parts(const struct parts *old, const struct parts *new)
{
	if (mkdirat(new->directory, REPLACED, S_IRWXU) < 0 ||
	    (old->is_by_file && mkdirat(new->directory, REPLACED "/" LOCATIONS, S_IRWXU) < 0))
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
	bool has_old = list_parts(&old, destination->directory, true);
	bool has_new = list_parts(&new, destination->staging, old.is_by_file);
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
