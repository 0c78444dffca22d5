#include "format/otf2/archive.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdarg.h>

#include "base/input.h"
#include "format/otf2/library.h"

int prof_otf2_count_anchors(const char *directory, struct prof_buf *first)
{
	DIR *entries = opendir(directory);
	if (!entries)
		return -1;
	int count = 0;
	for (const struct dirent *entry; (entry = readdir(entries));)
		if (entry->d_name[0] != '.' &&
		    prof_text_ends(prof_text_of(entry->d_name), PROF_OTF2_ANCHOR_SUFFIX) &&
		    !count++ && first)
			prof_buf_printf(first, "%s%s",
					prof_text_ends(prof_text_of(directory), "/") ? "" : "/",
					entry->d_name);
	closedir(entries);
	return count;
}

static char *find_anchor(const char *path, struct prof_error *err)
{
	struct prof_buf anchor = { 0 };
	prof_buf_puts(&anchor, path);
	int count = prof_otf2_count_anchors(path, &anchor);
	prof_buf_string(&anchor);
	if (count == 0)
		prof_fail_file(err, path, "the directory holds no OTF2 anchor file (NAME.otf2)");
	else if (count > 1)
		prof_fail_file(err, path,
			       "the directory holds several archives; name an anchor file");
	else if (prof_memory_check(err) == 0)
		return anchor.data;
	prof_buf_free(&anchor);
	return NULL;
}

const char *prof_otf2_path(const char *anchor_path, struct prof_buf *path, const char *format, ...)
{
	char ending[64];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(ending, sizeof ending, format, arguments);
	va_end(arguments);
	path->len = 0;
	prof_buf_put(path, anchor_path, strlen(anchor_path) - strlen(PROF_OTF2_ANCHOR_SUFFIX));
	prof_buf_puts(path, ending);
	return prof_buf_string(path);
}

struct prof_otf2_file prof_otf2_archive_file(const struct prof_otf2_archive *archive,
					     enum prof_otf2_content content)
{
	return (struct prof_otf2_file){
		.content = content,
		.chunk_size = content == PROF_OTF2_HOLDS_EVENTS ? archive->event_chunk_size
								: archive->definition_chunk_size,
		.is_newer = archive->is_newer,
		.fd = -1,
	};
}

OTF2_Reader *prof_otf2_archive_reader(const struct prof_otf2_archive *archive,
				      struct prof_error *err)
{
	prof_otf2_listen();
	OTF2_Reader *reader = OTF2_Reader_Open(archive->anchor_path);
	if (prof_otf2_check(reader ? OTF2_Reader_SetSerialCollectiveCallbacks(reader)
				   : OTF2_ERROR_INVALID_DATA,
			    err) == 0)
		return reader;
	OTF2_Reader_Close(reader);
	return NULL;
}

static int check_anchor(const char *path, struct prof_error *err)
{
	struct prof_input in;
	int result = prof_input_open(&in, path, err);
	if (result == 0 && !in.seekable)
		result =
			prof_fail(err, "an OTF2 anchor must be a plain file beside the rest of its "
				       "archive, not a pipe or packed");
	if (result == 0)
		result = prof_input_fill(&in, OTF2_CHUNK_SIZE_MIN, err) < 0
				 ? -1
				 : prof_otf2_check_anchor(prof_input_window(&in), err);
	prof_input_close(&in);
	if (result == 0 && !prof_text_ends(prof_text_of(path), PROF_OTF2_ANCHOR_SUFFIX))
		return prof_fail(err, "the name of an OTF2 anchor must end in .otf2");
	return result;
}

static int read_anchor(struct prof_otf2_archive *archive, struct prof_error *err)
{
	if (check_anchor(archive->anchor_path, err) < 0)
		return -1;
	OTF2_Reader *reader = archive->reader = prof_otf2_archive_reader(archive, err);
	if (!reader) {
		struct prof_error cause = *err;
		return prof_fail(err,
				 "the anchor file is damaged or of a kind that libotf2 "
				 "cannot read (%.200s)",
				 cause.cause);
	}
	uint8_t major = 0, minor = 0, bugfix = 0;
	OTF2_FileSubstrate substrate = OTF2_SUBSTRATE_UNDEFINED;
	OTF2_Compression compression = OTF2_COMPRESSION_UNDEFINED;
	OTF2_Reader_GetVersion(reader, &major, &minor, &bugfix);
	OTF2_Reader_GetFileSubstrate(reader, &substrate);
	OTF2_Reader_GetCompression(reader, &compression);
	OTF2_Reader_GetChunkSize(reader, &archive->event_chunk_size,
				 &archive->definition_chunk_size);
	/* The version that table.h describes. */
	archive->is_newer = major > 3 || (major == 3 && minor > 0);
	if (substrate != OTF2_SUBSTRATE_POSIX || compression != OTF2_COMPRESSION_NONE)
		return prof_fail(err, "only archives of plain, uncompressed files can be read");
	if (PROF_MIN(archive->event_chunk_size, archive->definition_chunk_size) <
		    OTF2_CHUNK_SIZE_MIN ||
	    PROF_MAX(archive->event_chunk_size, archive->definition_chunk_size) >
		    OTF2_CHUNK_SIZE_MAX)
		return prof_fail(err, "a chunk size is out of range");
	return prof_otf2_check(OTF2_SUCCESS, err);
}

struct collector {
	struct prof_otf2_definition_receiver receiver;
	struct prof_otf2_defs *defs;
};

static OTF2_CallbackCode collect(struct prof_otf2_definition_receiver *self,
				 enum prof_otf2_kind kind, const union prof_otf2_cell *fields)
{
	return prof_otf2_defs_add(((struct collector *)self)->defs, kind, fields)
		       ? OTF2_CALLBACK_SUCCESS
		       : OTF2_CALLBACK_INTERRUPT;
}

static int read_definitions(struct prof_otf2_archive *archive, const char *path,
			    struct prof_error *err)
{
	struct prof_otf2_file file =
		prof_otf2_archive_file(archive, PROF_OTF2_HOLDS_GLOBAL_DEFINITIONS);
	uint64_t count = 0;
	if (prof_otf2_file_check(&file, path, err) < 0)
		return -1;
	OTF2_Reader_GetNumberOfGlobalDefinitions(archive->reader, &count);
	if (count != file.records)
		return prof_fail(err, "holds %" PRIu64 " definitions, but the anchor says %" PRIu64,
				 file.records, count);
	archive->unknown_definitions = file.unknown_records;

	struct collector collector = { { collect }, &archive->defs };
	OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(archive->reader);
	OTF2_ErrorCode code = prof_otf2_receive_definitions(reader, &collector.receiver);
	if (code == OTF2_SUCCESS)
		code = OTF2_GlobalDefReader_ReadDefinitions(reader, file.records, &count);
	OTF2_Reader_CloseGlobalDefReader(archive->reader, reader);
	if (prof_memory_check(err) < 0 || prof_otf2_check(code, err) < 0)
		return -1;
	archive->definitions_read = archive->defs.count;
	return prof_otf2_defs_complete(&archive->defs, err);
}

int prof_otf2_archive_open(struct prof_otf2_archive *archive, const char *path,
			   struct prof_error *err)
{
	*archive = (struct prof_otf2_archive){ .anchor_path = find_anchor(path, err) };
	if (!archive->anchor_path)
		return -1;
	if (read_anchor(archive, err) < 0)
		return prof_error_in(err, archive->anchor_path);
	struct prof_buf scratch = { 0 };
	const char *definitions = prof_otf2_path(archive->anchor_path, &scratch, ".def");
	int result = read_definitions(archive, definitions, err) < 0
			     ? prof_error_in(err, definitions)
			     : 0;
	prof_buf_free(&scratch);
	return result;
}

void prof_otf2_archive_close(struct prof_otf2_archive *archive)
{
	if (archive->reader)
		OTF2_Reader_Close(archive->reader);
	prof_otf2_defs_free(&archive->defs);
	free(archive->anchor_path);
	*archive = (struct prof_otf2_archive){ 0 };
}
