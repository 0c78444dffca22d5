#include "format/otf2/write.h"

#include <inttypes.h>
#include <otf2/OTF2_Pthread_Locks.h>
#include <stdatomic.h>

#include "base/pipeline.h"
#include "format/otf2/digest.h"
#include "format/otf2/extras.h"

/* One location's events, as they pass. */
struct tally {
	uint64_t count, first, last, digest;
};

struct location_writer {
	struct writer *writer;
	OTF2_EvtWriter *events;
	OTF2_AttributeList *attributes;
	struct tally tally;
};

struct writer {
	struct prof_otf2_archive *archive;
	const struct prof_otf2_supplier *supplier;
	const char *directory; /* for messages */
	struct prof_buf anchor_path;
	OTF2_Archive *output;
	uint64_t *digests; /* by location, if the events may be the archive's and may not */
	bool changed;
	/* After a failed write the library frees a buffer twice if it is closed, so it is not. */
	atomic_bool is_broken;

	uint64_t first, last;
	struct tally tallies[PROF_MAX_SLOTS];
};

static int fail_to_write(const struct writer *writer, struct prof_error *err)
{
	if (err->file[0])
		return -1;
	struct prof_error cause = *err;
	return prof_fail_file(err, writer->directory, "cannot write the archive: %.900s",
			      cause.cause);
}

static int check_written(struct writer *writer, OTF2_ErrorCode code, struct prof_error *err)
{
	if (prof_otf2_check(code, err) == 0)
		return 0;
	writer->is_broken = true;
	return fail_to_write(writer, err);
}

/* Left to itself the library gathers 128 MiB for each file. Refused a second chunk, it flushes. */
struct chunk {
	bool is_lent;
	char bytes[];
};

static void *lend_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **state,
			uint64_t size)
{
	(void)context, (void)type, (void)location;
	struct chunk *chunk = *state;
	if (chunk && chunk->is_lent)
		return NULL;
	if (!chunk && !(*state = chunk = malloc(sizeof *chunk + size)))
		return NULL;
	chunk->is_lent = true;
	return chunk->bytes;
}

static void take_chunk_back(void *context, OTF2_FileType type, OTF2_LocationRef location,
			    void **state, bool is_final)
{
	(void)context, (void)type, (void)location;
	if (*state)
		((struct chunk *)*state)->is_lent = false;
	if (is_final) {
		free(*state);
		*state = NULL;
	}
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
				   void *caller, bool is_final)
{
	(void)context, (void)type, (void)location, (void)caller, (void)is_final;
	return OTF2_FLUSH;
}

static int open_output(struct writer *writer, const char *staging, struct prof_error *err)
{
	static const OTF2_FlushCallbacks flushing = { always_flush, NULL };
	static const OTF2_MemoryCallbacks memory = { lend_chunk, take_chunk_back };
	prof_otf2_listen();
	OTF2_Archive *output = writer->output = OTF2_Archive_Open(
		staging, PROF_OTF2_ARCHIVE_NAME, OTF2_FILEMODE_WRITE,
		writer->archive->event_chunk_size, writer->archive->definition_chunk_size,
		OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
	if (!output)
		return check_written(writer, OTF2_ERROR_ENOMEM, err);
	OTF2_Archive_SetFlushCallbacks(output, &flushing, NULL);
	OTF2_Archive_SetMemoryCallbacks(output, &memory, NULL);
	OTF2_Pthread_Archive_SetLockingCallbacks(output, NULL);
	OTF2_Archive_SetSerialCollectiveCallbacks(output);
	return check_written(writer, OTF2_Archive_OpenEvtFiles(output), err);
}

static int write_event(void *context, const struct prof_otf2_event *event, struct prof_error *err)
{
	struct location_writer *location = context;
	struct tally *tally = &location->tally;
	if (event->tick < tally->last)
		return prof_fail(err, "time runs backwards");
	if (!tally->count++)
		tally->first = event->tick;
	tally->last = event->tick;
	if (location->writer->digests)
		tally->digest = prof_otf2_digest(tally->digest, event);
	OTF2_ErrorCode code = prof_otf2_write_event(location->events, location->attributes, event);
	return code == OTF2_SUCCESS ? 0 : check_written(location->writer, code, err);
}

static struct prof_otf2_def *location_of(const struct writer *writer, const struct prof_task *task)
{
	return writer->archive->defs.spaces[PROF_OTF2_LOCATION].defs[task->number];
}

static int take_location(void *context, const struct prof_task *task, struct prof_error *err)
{
	const struct writer *writer = context;
	(void)err;
	return task->number < writer->archive->defs.spaces[PROF_OTF2_LOCATION].count;
}

static int write_location(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct writer *writer = context;
	const struct prof_otf2_supplier *supplier = writer->supplier;
	const struct prof_otf2_def *def = location_of(writer, task);
	prof_otf2_listen();
	struct location_writer location = {
		.writer = writer,
		.events = OTF2_Archive_GetEvtWriter(writer->output, prof_otf2_id(def)),
		.attributes = OTF2_AttributeList_New(),
	};
	int result = location.events && location.attributes
			     ? supplier->supply(supplier->context, def, write_event, &location, err)
			     : check_written(writer, OTF2_ERROR_ENOMEM, err);
	OTF2_AttributeList_Delete(location.attributes);
	if (result < 0 ||
	    check_written(writer, OTF2_Archive_CloseEvtWriter(writer->output, location.events),
			  err) < 0)
		return -1;
	writer->tallies[task->slot] = location.tally;
	return 0;
}

static int count_location(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct writer *writer = context;
	const struct tally *tally = &writer->tallies[task->slot];
	(void)err;
	PROF_OTF2_FIELD(location_of(writer, task), Location, events) = tally->count;
	if (writer->digests)
		writer->digests[task->number] = tally->digest;
	if (tally->count) {
		writer->first = PROF_MIN(writer->first, tally->first);
		writer->last = PROF_MAX(writer->last, tally->last);
	}
	return 0;
}

/* Every location needs a file of local definitions. All are empty, and the library takes a
 * millisecond to write one, so the first is copied. */
static int write_local_definitions(struct writer *writer, struct prof_error *err)
{
	const struct prof_otf2_space *locations = &writer->archive->defs.spaces[PROF_OTF2_LOCATION];
	if (!locations->count)
		return 0;
	uint64_t first = prof_otf2_id(locations->defs[0]);
	OTF2_Archive_OpenDefFiles(writer->output);
	OTF2_Archive_CloseDefWriter(writer->output,
				    OTF2_Archive_GetDefWriter(writer->output, first));
	int result = check_written(writer, OTF2_Archive_CloseDefFiles(writer->output), err);

	const char *anchor = prof_buf_string(&writer->anchor_path);
	struct prof_buf from = { 0 }, to = { 0 };
	prof_otf2_path(anchor, &from, "/%" PRIu64 ".def", first);
	for (uint32_t i = 1; i < locations->count && result == 0; i++)
		result = prof_otf2_copy_file(prof_buf_string(&from),
					     prof_otf2_path(anchor, &to, "/%" PRIu64 ".def",
							    prof_otf2_id(locations->defs[i])),
					     err);
	prof_buf_free(&from);
	prof_buf_free(&to);
	return result < 0 ? fail_to_write(writer, err) : 0;
}

/* Comparing means reading the whole archive, so it is done only if something hangs on it. Some
 * writers count the last tick in the length and some do not. */
static bool have_events_changed(const struct writer *writer)
{
	const struct prof_otf2_archive *archive = writer->archive;
	if (!writer->digests)
		return !writer->supplier->is_archive;
	uint64_t offset = archive->defs.clock.offset;
	uint64_t end =
		offset + PROF_OTF2_FIELD(archive->defs.clock_properties, ClockProperties, length);
	bool clock_fits = writer->first >= offset && end - writer->last <= 1;
	return (!clock_fits || prof_otf2_has_summaries(archive)) &&
	       !prof_otf2_has_digests(archive, writer->digests);
}

/* The same events keep their clock, unless it ends before they do. */
static void fit_clock(const struct writer *writer)
{
	const struct prof_otf2_defs *defs = &writer->archive->defs;
	uint64_t *offset = &PROF_OTF2_FIELD(defs->clock_properties, ClockProperties, offset);
	uint64_t *length = &PROF_OTF2_FIELD(defs->clock_properties, ClockProperties, length);
	uint64_t *date = &PROF_OTF2_FIELD(defs->clock_properties, ClockProperties, date);
	struct prof_num start;
	if (writer->changed && writer->first < *offset) {
		*offset = writer->first;
		if (*date != OTF2_UNDEFINED_TIMESTAMP &&
		    prof_otf2_time_of(&defs->clock, writer->first, &start))
			*date += (uint64_t)start.whole;
	}
	uint64_t needed = writer->last > *offset ? writer->last - *offset : 0;
	if (writer->changed || *length < needed)
		*length = needed;
}

/* Readers want a string before its use, and a new one may be the name of an old definition. */
static bool goes_first(const struct prof_otf2_archive *archive, const struct prof_otf2_def *def)
{
	return archive->defs.count == archive->definitions_read || def->kind == PROF_OTF2_String ||
	       def->kind == PROF_OTF2_ClockProperties;
}

static int write_definitions(struct writer *writer, struct prof_error *err)
{
	const struct prof_otf2_defs *defs = &writer->archive->defs;
	OTF2_GlobalDefWriter *output = OTF2_Archive_GetGlobalDefWriter(writer->output);
	OTF2_ErrorCode code = output ? OTF2_SUCCESS : OTF2_ERROR_ENOMEM;
	fit_clock(writer);
	for (int pass = 0; pass < 2; pass++)
		for (size_t i = 0; i < defs->count && code == OTF2_SUCCESS; i++)
			if (goes_first(writer->archive, defs->all[i]) == (pass == 0))
				code = prof_otf2_write_definition(output, defs->all[i]->kind,
								  defs->all[i]->fields);
	return check_written(writer, code, err);
}

static int write_content(struct writer *writer, struct prof_error *err)
{
	const struct prof_pipeline pipeline = { writer, take_location, write_location,
						count_location };
	if (prof_pipeline_run(&pipeline, err) < 0)
		return -1;
	writer->changed = have_events_changed(writer);
	prof_otf2_listen();
	OTF2_Archive_CloseEvtFiles(writer->output);
	if (write_local_definitions(writer, err) < 0 || write_definitions(writer, err) < 0)
		return -1;
	if (writer->archive->reader)
		prof_otf2_copy_anchor(writer->archive, writer->output, writer->changed);
	else
		OTF2_Archive_SetCreator(writer->output, "prof " PROF_VERSION);
	return check_written(writer, OTF2_SUCCESS, err);
}

int prof_otf2_write(struct prof_otf2_archive *archive, const struct prof_otf2_supplier *supplier,
		    const struct prof_otf2_destination *destination, struct prof_error *err)
{
	struct writer writer = {
		.archive = archive,
		.supplier = supplier,
		.directory = destination->directory,
		.first = UINT64_MAX,
	};
	if (archive->reader && !supplier->is_archive)
		writer.digests = prof_alloc(archive->defs.spaces[PROF_OTF2_LOCATION].count + 1,
					    sizeof *writer.digests);
	prof_buf_printf(&writer.anchor_path, "%s/" PROF_OTF2_ARCHIVE_NAME PROF_OTF2_ANCHOR_SUFFIX,
			destination->staging);
	int result =
		prof_memory_check(err) < 0 || open_output(&writer, destination->staging, err) < 0
			? -1
			: write_content(&writer, err);
	OTF2_ErrorCode code = writer.is_broken ? OTF2_SUCCESS : OTF2_Archive_Close(writer.output);
	if (result == 0)
		result = check_written(&writer, code, err);
	if (result == 0 && archive->reader &&
	    prof_otf2_copy_extras(archive, prof_buf_string(&writer.anchor_path), writer.changed,
				  err) < 0)
		result = fail_to_write(&writer, err);
	prof_buf_free(&writer.anchor_path);
	free(writer.digests);
	return result;
}
