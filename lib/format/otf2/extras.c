#include "format/otf2/extras.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/note.h"

int prof_otf2_copy_file(const char *from, const char *to, struct prof_error *err)
{
	struct prof_otf2_file source = { 0 };
	if (prof_otf2_file_open(&source, from, err) < 0) {
		prof_otf2_file_close(&source);
		return prof_error_in(err, from);
	}
	int target = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
	ssize_t sent = target < 0 ? -1 : 1;
	while (sent > 0)
		sent = sendfile(target, source.fd, NULL, INT32_MAX);
	int result = sent < 0 ? prof_fail(err, "%s", strerror(errno)) : 0;
	if (target >= 0 && close(target) < 0)
		result = prof_fail(err, "%s", strerror(errno));
	prof_otf2_file_close(&source);
	return result;
}

static void copy_text(OTF2_Reader *from, OTF2_ErrorCode (*get)(OTF2_Reader *, char **),
		      OTF2_Archive *to, OTF2_ErrorCode (*set)(OTF2_Archive *, const char *))
{
	char *text = NULL;
	if (get(from, &text) == OTF2_SUCCESS && text)
		set(to, text);
	free(text);
}

static void copy_properties(OTF2_Reader *from, OTF2_Archive *to)
{
	uint32_t count = 0;
	char **names = NULL;
	OTF2_Reader_GetPropertyNames(from, &count, &names);
	for (uint32_t i = 0; i < count; i++) {
		char *value = NULL;
		if (OTF2_Reader_GetProperty(from, names[i], &value) == OTF2_SUCCESS)
			OTF2_Archive_SetProperty(to, names[i], value, true);
		free(value);
	}
	free(names);
}

static uint32_t count_of(const struct prof_otf2_archive *archive,
			 OTF2_ErrorCode (*get)(OTF2_Reader *, uint32_t *))
{
	uint32_t count = 0;
	get(archive->reader, &count);
	return count;
}

bool prof_otf2_has_summaries(const struct prof_otf2_archive *archive)
{
	return count_of(archive, OTF2_Reader_GetNumberOfSnapshots) ||
	       count_of(archive, OTF2_Reader_GetNumberOfThumbnails);
}

static const char *thumbnail_path(const char *anchor_path, struct prof_buf *path, uint32_t number)
{
	return prof_otf2_path(anchor_path, path, ".%" PRIu32 ".thumb", number);
}

/* The anchor may count more than there are. */
static uint32_t count_thumbnails(const struct prof_otf2_archive *archive)
{
	struct prof_buf path = { 0 };
	uint32_t count = 0, stated = count_of(archive, OTF2_Reader_GetNumberOfThumbnails);
	while (count < stated &&
	       access(thumbnail_path(archive->anchor_path, &path, count), F_OK) == 0)
		count++;
	prof_buf_free(&path);
	return count;
}

void prof_otf2_copy_anchor(const struct prof_otf2_archive *from, OTF2_Archive *to, bool changed)
{
	copy_text(from->reader, OTF2_Reader_GetMachineName, to, OTF2_Archive_SetMachineName);
	copy_text(from->reader, OTF2_Reader_GetCreator, to, OTF2_Archive_SetCreator);
	copy_text(from->reader, OTF2_Reader_GetDescription, to, OTF2_Archive_SetDescription);
	copy_properties(from->reader, to);

	uint32_t snapshots = count_of(from, OTF2_Reader_GetNumberOfSnapshots);
	uint32_t thumbnails = count_of(from, OTF2_Reader_GetNumberOfThumbnails);
	if (changed) {
		prof_warn(snapshots, "dropped a snapshot, since the events have changed");
		prof_warn(thumbnails, "dropped a thumbnail, since the events have changed");
		return;
	}
	if (snapshots)
		OTF2_Archive_SetNumberOfSnapshots(to, snapshots);
	prof_warn(thumbnails - count_thumbnails(from), "dropped a thumbnail whose file is missing");
}

struct copier {
	const struct prof_otf2_archive *archive;
	const char *anchor_path;
	struct prof_buf from, to;
};

/* Copies the file with this ending, if there is one: 1 or 0. */
static int copy_part(struct copier *copier, const char *ending, struct prof_error *err)
{
	const char *from =
		prof_otf2_path(copier->archive->anchor_path, &copier->from, "%s", ending);
	const char *to = prof_otf2_path(copier->anchor_path, &copier->to, "%s", ending);
	if (access(from, F_OK) < 0 && errno == ENOENT)
		return 0;
	return prof_otf2_copy_file(from, to, err) < 0 ? -1 : 1;
}

/* The library cannot read a thumbnail back, and counts only those that it writes. The count is the
 * last field of the anchor, before three bytes of ending. */
static int set_thumbnail_count(const char *anchor_path, uint32_t count, struct prof_error *err)
{
	int fd = open(anchor_path, O_WRONLY | O_CLOEXEC);
	bool is_set = fd >= 0 && lseek(fd, -(off_t)sizeof count - 3, SEEK_END) >= 0 &&
		      write(fd, &count, sizeof count) == sizeof count;
	int result = is_set ? 0 : prof_fail(err, "%s", strerror(errno));
	if (fd >= 0)
		close(fd);
	return result;
}

/* Markers and snapshots hold global ids and corrected times, so their bytes stay valid. */
static int copy_parts(struct copier *copier, bool changed, struct prof_error *err)
{
	const struct prof_otf2_archive *archive = copier->archive;
	struct prof_otf2_file markers = prof_otf2_archive_file(archive, PROF_OTF2_HOLDS_MARKERS);
	int copied = copy_part(copier, ".marker", err);
	if (copied > 0 && prof_otf2_file_check(&markers, prof_buf_string(&copier->from), err) < 0)
		return prof_error_in(err, prof_buf_string(&copier->from));
	if (copied < 0 || changed)
		return copied < 0 ? -1 : 0;

	const struct prof_otf2_space *locations = &archive->defs.spaces[PROF_OTF2_LOCATION];
	bool has_snapshots = count_of(archive, OTF2_Reader_GetNumberOfSnapshots) > 0;
	for (uint32_t i = 0; has_snapshots && i < locations->count; i++) {
		char ending[PROF_NUMBER_ROOM];
		snprintf(ending, sizeof ending, "/%" PRIu64 ".snap",
			 prof_otf2_id(locations->defs[i]));
		if (copy_part(copier, ending, err) < 0)
			return -1;
	}
	uint32_t thumbnails = count_thumbnails(archive);
	for (uint32_t i = 0; i < thumbnails; i++)
		if (prof_otf2_copy_file(thumbnail_path(archive->anchor_path, &copier->from, i),
					thumbnail_path(copier->anchor_path, &copier->to, i),
					err) < 0)
			return -1;
	return thumbnails ? set_thumbnail_count(copier->anchor_path, thumbnails, err) : 0;
}

int prof_otf2_copy_extras(const struct prof_otf2_archive *from, const char *anchor_path,
			  bool changed, struct prof_error *err)
{
	struct copier copier = { .archive = from, .anchor_path = anchor_path };
	int result = copy_parts(&copier, changed, err);
	prof_buf_free(&copier.from);
	prof_buf_free(&copier.to);
	return result;
}
