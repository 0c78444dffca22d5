#include "format/otf2/location.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "record/meta.h"

/* Names the location, and the event if it is not 0, in an error that has no file yet. */
static int blame(struct prof_otf2_location *location, uint64_t event, struct prof_error *err)
{
	if (err->file[0])
		return -1;
	struct prof_error cause = *err;
	struct prof_text name =
		prof_otf2_name(&location->archive->defs, PROF_OTF2_LOCATION, location->id);
	char position[PROF_NUMBER_ROOM] = "";
	if (event)
		snprintf(position, sizeof position, ", event %" PRIu64, event);
	prof_error_set(err, cause.place, cause.position, "location %" PRIu64 " (%.*s)%s: %.700s",
		       location->id, PROF_QUOTE(name), position, cause.cause);
	return prof_error_in(err, prof_buf_string(&location->path));
}

static int take_attributes(struct prof_otf2_location *location, struct prof_otf2_event *event,
			   OTF2_AttributeList *list, struct prof_error *err)
{
	uint32_t count = OTF2_AttributeList_GetNumberOfElements(list);
	if (!PROF_GROW(location->attributes, location->attribute_capacity, count))
		return prof_fail_memory(err);
	for (uint32_t i = 0; i < count; i++) {
		OTF2_AttributeRef id = OTF2_UNDEFINED_ATTRIBUTE;
		OTF2_Type type = OTF2_TYPE_NONE;
		OTF2_AttributeValue value = { 0 };
		OTF2_AttributeList_PopAttribute(list, &id, &type, &value);
		if (type == OTF2_TYPE_NONE || type > PROF_OTF2_LAST_VALUE_TYPE)
			return prof_fail(err, "an attribute has the unknown type %d", type);
		location->attributes[i] =
			(struct prof_otf2_attribute){ id, type,
						      prof_otf2_value_number(type, value) };
	}
	event->attributes = location->attributes;
	event->attribute_count = count;
	return 0;
}

/* Most events are spans of such a region, and need no further check. */
static inline bool has_dense_region(const struct prof_otf2_location *location,
				    const struct prof_otf2_event *event)
{
	return prof_otf2_is_span(event->kind) &&
	       PROF_OTF2_FIELD(event, Enter, region) <
		       location->archive->defs.spaces[PROF_OTF2_REGION].dense_count;
}

static inline OTF2_CallbackCode pass_on(struct prof_otf2_location *location,
					const struct prof_otf2_event *event)
{
	return location->visit(location->context, event, location->err) < 0
		       ? OTF2_CALLBACK_INTERRUPT
		       : OTF2_CALLBACK_SUCCESS;
}

static PROF_OUT_OF_LINE OTF2_CallbackCode check_and_pass_on(struct prof_otf2_location *location,
							    struct prof_otf2_event *event,
							    OTF2_AttributeList *list)
{
	struct prof_error *err = location->err;
	if ((location->file.has_attributes && take_attributes(location, event, list, err) < 0) ||
	    ((event->attribute_count || !has_dense_region(location, event)) &&
	     prof_otf2_check_event(&location->archive->defs, event, err) < 0))
		return OTF2_CALLBACK_INTERRUPT;
	return pass_on(location, event);
}

static OTF2_CallbackCode receive(struct prof_otf2_event_receiver *self,
				 struct prof_otf2_event *event, OTF2_AttributeList *list)
{
	struct prof_otf2_location *location = (struct prof_otf2_location *)self;
	if (location->file.has_attributes || !has_dense_region(location, event))
		return check_and_pass_on(location, event, list);
	return pass_on(location, event);
}

/* Hands the mapping tables and clock offsets to the library: 1, or 0 if there are none. */
static int read_local_definitions(struct prof_otf2_location *location, struct prof_error *err)
{
	const struct prof_otf2_archive *archive = location->archive;
	const char *path = prof_otf2_path(archive->anchor_path, &location->path, "/%" PRIu64 ".def",
					  location->id);
	if (access(path, F_OK) < 0 && errno == ENOENT) {
		location->findings->without_definitions++;
		return 0;
	}
	struct prof_otf2_file file =
		prof_otf2_archive_file(archive, PROF_OTF2_HOLDS_LOCAL_DEFINITIONS);
	if (prof_otf2_file_check(&file, path, err) < 0)
		return -1;
	if (!file.records)
		return 0;
	location->findings->with_definitions++;

	uint64_t count;
	OTF2_Reader_OpenDefFiles(location->reader);
	OTF2_DefReader *reader = OTF2_Reader_GetDefReader(location->reader, location->id);
	OTF2_ErrorCode code = OTF2_DefReader_ReadDefinitions(reader, file.records, &count);
	OTF2_Reader_CloseDefReader(location->reader, reader);
	return prof_otf2_check(code, err) < 0 ? -1 : 1;
}

static int open_events(struct prof_otf2_location *location, struct prof_error *err)
{
	location->reader = prof_otf2_archive_reader(location->archive, err);
	if (!location->reader)
		return prof_error_in(err, location->archive->anchor_path);
	OTF2_Reader_SelectLocation(location->reader, location->id);
	int has_tables = read_local_definitions(location, err);
	if (has_tables < 0)
		return -1;

	const char *path = prof_otf2_path(location->archive->anchor_path, &location->path,
					  "/%" PRIu64 ".evt", location->id);
	if (prof_otf2_file_open(&location->file, path, err) < 0 ||
	    prof_otf2_file_advance(&location->file, err) < 0)
		return -1;
	OTF2_Reader_OpenEvtFiles(location->reader);
	location->events = OTF2_Reader_GetEvtReader(location->reader, location->id);
	OTF2_EvtReader_ApplyMappingTables(location->events, has_tables);
	OTF2_EvtReader_ApplyClockOffsets(location->events, has_tables);
	return prof_otf2_check(prof_otf2_receive_events(location->events, &location->receiver),
			       err);
}

int prof_otf2_location_open(struct prof_otf2_location *location,
			    const struct prof_otf2_archive *archive, uint64_t id,
			    struct prof_otf2_findings *findings, struct prof_error *err)
{
	*location = (struct prof_otf2_location){
		.receiver = { receive },
		.archive = archive,
		.findings = findings,
		.id = id,
		.file = prof_otf2_archive_file(archive, PROF_OTF2_HOLDS_EVENTS),
	};
	return open_events(location, err) < 0 ? blame(location, 0, err) : 0;
}

int prof_otf2_location_read(struct prof_otf2_location *location, uint64_t limit,
			    prof_otf2_visit *visit, void *context, struct prof_error *err)
{
	struct prof_otf2_file *file = &location->file;
	location->visit = visit;
	location->context = context;
	location->err = err;
	prof_otf2_listen();
	/* The library opens a chunk only to read an event from it, so it stays behind the check. */
	while (location->position < file->records || !file->ended) {
		if (!limit)
			return 1;
		if (location->position == file->records && prof_otf2_file_advance(file, err) < 0)
			return blame(location, 0, err);
		uint64_t wanted = PROF_MIN(limit, file->records - location->position), count = 0;
		OTF2_ErrorCode code = OTF2_EvtReader_ReadEvents(location->events, wanted, &count);
		location->position += count;
		limit -= count;
		if (code == OTF2_ERROR_INTERRUPTED_BY_CALLBACK)
			return blame(location, location->position, err);
		if (prof_otf2_check(count == wanted ? code : OTF2_ERROR_INVALID_DATA, err) < 0)
			return blame(location, location->position + 1, err);
	}
	location->findings->unknown_events += file->unknown_records;
	return 0;
}

void prof_otf2_location_close(struct prof_otf2_location *location)
{
	if (!location->archive)
		return;
	if (location->reader)
		OTF2_Reader_Close(location->reader);
	prof_otf2_file_close(&location->file);
	prof_buf_free(&location->path);
	free(location->attributes);
	*location = (struct prof_otf2_location){ 0 };
}

int prof_otf2_read_location(const struct prof_otf2_archive *archive, uint64_t id,
			    struct prof_otf2_findings *findings, prof_otf2_visit *visit,
			    void *context, struct prof_error *err)
{
	struct prof_otf2_location location;
	int result = prof_otf2_location_open(&location, archive, id, findings, err);
	if (result == 0)
		result = prof_otf2_location_read(&location, UINT64_MAX, visit, context, err);
	prof_otf2_location_close(&location);
	return result;
}

int prof_otf2_put_warnings(const struct prof_otf2_archive *archive,
			   const struct prof_otf2_findings *findings, struct prof_sink *sink,
			   struct prof_error *err)
{
	const struct {
		const char *kind;
		uint64_t count;
		const char *text;
	} warnings[] = {
		{ "lost", archive->unknown_definitions + findings->unknown_events,
		  "a record of a newer OTF2 version was skipped" },
		{ "unresolved", prof_otf2_count_dangling(&archive->defs),
		  "a definition refers to one that is missing" },
		{ "lost", findings->with_definitions ? findings->without_definitions : 0,
		  "a location lacks the .def file that others have, so its names and times may be "
		  "wrong" },
	};
	for (size_t i = 0; i < PROF_COUNT_OF(warnings); i++)
		if (prof_put_warning(sink, archive->anchor_path, warnings[i].kind,
				     warnings[i].count, err, "%s", warnings[i].text) < 0)
			return -1;
	return 0;
}
