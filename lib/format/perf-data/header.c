#include "format/perf-data/header.h"

#include "symbol/build-id.h"
#include "symbol/module.h"

#define SWAPPED_MAGIC "2ELIFREP"
#define OLD_MAGIC "PERFFILE"
#define PIPE_HEADER_SIZE 16
#define BUILD_ID_HAS_SIZE 0x8000
#define UPDATE_NAME 2
#define FEATURE_COUNT 256
#define MOST_PADDING 4096

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_RELEASE = 4,
	FEATURE_MACHINE = 6,
	FEATURE_EVENT_NAMES = 12,
	FEATURE_DIRECTORY = 24,
};

struct section {
	uint64_t offset, size;
};

struct file_header {
	char magic[8];
	uint64_t size, attr_size;
	struct section attrs, data, event_types;
	uint64_t features[FEATURE_COUNT / 64];
};

bool prof_perf_has_magic(struct prof_text start)
{
	return prof_text_starts(start, PROF_PERF_MAGIC) || prof_text_starts(start, SWAPPED_MAGIC) ||
	       prof_text_starts(start, OLD_MAGIC);
}

const struct prof_name *prof_perf_build_id(struct prof_text field, size_t len)
{
	struct prof_build_id id = prof_build_id_of(field.data, PROF_MIN(len, field.len));
	return prof_name_or_null(prof_text_of(id.hex));
}

const struct prof_name *prof_perf_build_id_of(const struct prof_perf_header *header,
					      const struct prof_name *path)
{
	bool is_listed = path && path->id < header->build_id_capacity;
	const struct prof_name *id = is_listed ? header->build_ids[path->id] : NULL;
	return id && id->text.len ? id : NULL;
}

/* Containers can have two programs at one path, and then neither id is known to be the right one.
 */
static void note_build_id(struct prof_perf_header *header, const struct prof_name *path,
			  const struct prof_name *id)
{
	if (!PROF_GROW(header->build_ids, header->build_id_capacity, (size_t)path->id + 1))
		return;
	const struct prof_name **known = &header->build_ids[path->id];
	*known = *known && *known != id ? prof_name(PROF_TEXT("")) : id;
}

static void read_build_id(struct prof_perf_header *header, uint16_t misc,
			  struct prof_perf_fields *fields)
{
	prof_perf_u32(fields); /* pid */
	struct prof_text bytes = prof_perf_take(fields, 20);
	size_t len = prof_perf_u32(fields) & 0xff;
	const struct prof_name *path = prof_name(prof_perf_string(prof_perf_take_rest(fields)));
	if (!(misc & BUILD_ID_HAS_SIZE)) /* then a short id is padded with zeros */
		for (len = bytes.len; len && memcmp(bytes.data + len - 4, "\0\0\0", 4) == 0;)
			len -= 4;
	const struct prof_name *id = prof_perf_build_id(bytes, len);

	/* The kernel may go by the path of its vmlinux. */
	unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	enum prof_module_kind kind = prof_module_kind_of(path->text);
	if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
		return;
	if (kind == PROF_MODULE_KERNEL || (mode == PERF_RECORD_MISC_KERNEL &&
					   kind == PROF_MODULE_FILE && path->text.data[0] != '['))
		header->kernel_build_id = id;
	else if (id)
		note_build_id(header, path, id);
}

static void read_build_ids(struct prof_perf_header *header, struct prof_perf_fields *fields)
{
	while (fields->at < fields->end) {
		struct perf_event_header entry;
		prof_perf_take_into(fields, &entry, sizeof entry);
		struct prof_perf_fields body =
			prof_perf_fields_of(prof_perf_take(fields, entry.size - sizeof entry));
		read_build_id(header, entry.misc, &body);
		fields->overrun |= body.overrun;
	}
}

static const struct prof_name *take_name(struct prof_perf_fields *fields)
{
	return prof_name_or_null(prof_perf_string(prof_perf_take(fields, prof_perf_u32(fields))));
}

static void read_event_names(struct prof_perf_events *events, struct prof_perf_fields *fields)
{
	uint32_t count = prof_perf_u32(fields), attr_size = prof_perf_u32(fields);
	for (uint32_t i = 0; i < count && !fields->overrun; i++) {
		prof_perf_take(fields, attr_size);
		uint32_t id_count = prof_perf_u32(fields);
		const struct prof_name *name = take_name(fields);
		struct prof_perf_fields ids = prof_perf_fields_of(
			prof_perf_take_array(fields, id_count, sizeof(uint64_t)));
		struct prof_perf_event *event =
			prof_perf_event_with_id(events, prof_perf_u64(&ids));
		if (!event && count == events->count)
			event = &events->list[i];
		if (event)
			event->name = name;
	}
}

static bool is_of_use(uint64_t feature)
{
	return feature == FEATURE_BUILD_ID || feature == FEATURE_RELEASE ||
	       feature == FEATURE_MACHINE || feature == FEATURE_EVENT_NAMES ||
	       feature == FEATURE_TRACING_DATA;
}

static void read_feature(struct prof_perf_header *header, uint64_t feature,
			 struct prof_perf_fields *fields)
{
	if (feature == FEATURE_BUILD_ID)
		read_build_ids(header, fields);
	else if (feature == FEATURE_RELEASE)
		header->release = take_name(fields);
	else if (feature == FEATURE_MACHINE)
		header->machine = take_name(fields);
	else if (feature == FEATURE_EVENT_NAMES)
		read_event_names(&header->events, fields);
	else if (feature == FEATURE_TRACING_DATA)
		prof_perf_tracepoints_describe(&header->tracepoints, prof_perf_take_rest(fields));
}

/* A table of sections follows the records, with a row for each bit that is set. */
static int read_features(struct prof_perf_header *header, struct prof_perf_reader *reader,
			 const uint64_t *features, struct prof_buf *bytes, struct prof_error *err)
{
	uint64_t row = reader->limit;
	for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
		if (!(features[feature / 64] >> feature % 64 & 1))
			continue;
		struct section section;
		int found = prof_perf_reader_section(reader, row, sizeof section, bytes, err);
		row += sizeof section;
		if (found > 0) {
			memcpy(&section, bytes->data, sizeof section);
			found = is_of_use(feature)
					? prof_perf_reader_section(reader, section.offset,
								   section.size, bytes, err)
					: prof_perf_reader_holds(reader, section.offset,
								 section.size);
		}
		if (found < 0)
			return -1;
		reader->is_cut |= !found;
		if (!found || !is_of_use(feature))
			continue;
		struct prof_perf_fields fields = prof_perf_fields_of(prof_buf_text(bytes));
		read_feature(header, feature, &fields);
		if (prof_perf_check(&fields, "a part of the header", err) < 0)
			return prof_error_at(err, PROF_PLACE_BYTE, section.offset);
	}
	return 0;
}

static int read_needed(struct prof_perf_reader *reader, struct section section, struct prof_buf *to,
		       struct prof_error *err)
{
	int found = prof_perf_reader_section(reader, section.offset, section.size, to, err);
	return found ? found : prof_fail_byte(err, reader->file_size, "the header is cut short");
}

/* Each event has its attributes, and then the section of its ids. */
static int read_events(struct prof_perf_header *header, struct prof_perf_reader *reader,
		       const struct file_header *file, struct prof_buf *ids, struct prof_error *err)
{
	if (file->attr_size <= sizeof(struct section))
		return prof_fail(err, "an event's attributes are too short");
	struct prof_buf table = { 0 };
	int result = read_needed(reader, file->attrs, &table, err);
	struct prof_perf_fields fields = prof_perf_fields_of(prof_buf_text(&table));
	uint64_t id_bytes = 0;
	for (size_t i = 0; result >= 0 && i < table.len / file->attr_size; i++) {
		struct section section;
		struct prof_text attr = prof_perf_take(&fields, file->attr_size - sizeof section);
		prof_perf_take_into(&fields, &section, sizeof section);
		result = read_needed(reader, section, ids, err);
		if (result >= 0 && (id_bytes += section.size) > reader->file_size)
			result = prof_fail(err, "the events' lists of ids overlap");
		if (result >= 0)
			result = prof_perf_events_add(&header->events, attr, prof_buf_text(ids),
						      err);
	}
	prof_buf_free(&table);
	return result < 0 ? prof_error_at(err, PROF_PLACE_BYTE, file->attrs.offset) : 0;
}

/* What follows a recording would be left out unseen, so nothing may but a little padding. */
static int check_end(struct prof_perf_reader *reader, struct prof_buf *rest, struct prof_error *err)
{
	uint64_t end = PROF_MAX(reader->described, reader->limit), size = reader->file_size - end;
	if (read_needed(reader, (struct section){ end, PROF_MIN(size, MOST_PADDING) }, rest, err) <
	    0)
		return -1;
	size_t zeros = 0;
	while (zeros < rest->len && !rest->data[zeros])
		zeros++;
	if (zeros == size)
		return 0;
	return prof_text_holds(prof_buf_text(rest), PROF_PERF_MAGIC)
		       ? prof_perf_fail_joined(err, end + zeros)
		       : prof_fail_byte(err, end, "other data follows the recording");
}

static int read_file_header(struct prof_perf_header *header, struct prof_perf_reader *reader,
			    struct prof_buf *scratch, struct prof_error *err)
{
	struct file_header file;
	if (prof_perf_reader_use_file(reader, err) < 0 ||
	    read_needed(reader, (struct section){ 0, sizeof file }, scratch, err) < 0)
		return -1;
	memcpy(&file, scratch->data, sizeof file);
	if (file.size < sizeof file || file.data.offset < sizeof file)
		return prof_fail(err, "the header is corrupt");
	if (file.features[0] >> FEATURE_DIRECTORY & 1)
		return prof_perf_refuse(err, "a directory from perf record --threads");
	if (read_events(header, reader, &file, scratch, err) < 0)
		return -1;
	reader->offset = PROF_MIN(file.data.offset, reader->file_size);
	header->is_unfinished = !file.data.size;
	reader->is_cut =
		header->is_unfinished || file.data.size > reader->file_size - reader->offset;
	reader->limit = reader->is_cut ? reader->file_size : reader->offset + file.data.size;
	if (!reader->is_cut && read_features(header, reader, file.features, scratch, err) < 0)
		return -1;
	return reader->is_cut ? 0 : check_end(reader, scratch, err);
}

int prof_perf_header_read(struct prof_perf_header *header, struct prof_perf_reader *reader,
			  struct prof_error *err)
{
	struct prof_input *in = reader->in;
	if (prof_input_fill(in, PIPE_HEADER_SIZE, err) < 0)
		return -1;
	struct prof_perf_fields fields = prof_perf_fields_of(prof_input_window(in));
	struct prof_text magic = prof_perf_take(&fields, strlen(PROF_PERF_MAGIC));
	if (prof_text_is(magic, SWAPPED_MAGIC))
		return prof_perf_refuse(err, "a big-endian recording");
	if (prof_text_is(magic, OLD_MAGIC))
		return prof_perf_refuse(err, "the format from before Linux 3.4");
	if (!prof_text_is(magic, PROF_PERF_MAGIC))
		return prof_fail(err, "it does not start with " PROF_PERF_MAGIC);
	if (prof_perf_u64(&fields) == PIPE_HEADER_SIZE) {
		in->at += PIPE_HEADER_SIZE;
		reader->offset = PIPE_HEADER_SIZE;
		return 0;
	}
	struct prof_buf scratch = { 0 };
	int result = read_file_header(header, reader, &scratch, err);
	prof_buf_free(&scratch);
	return result;
}

static int read_attr_record(struct prof_perf_events *events, struct prof_perf_fields *fields,
			    struct prof_error *err)
{
	struct prof_perf_fields ahead = *fields;
	prof_perf_u32(&ahead); /* type */
	struct prof_text attr = prof_perf_take(fields, prof_perf_u32(&ahead));
	return prof_perf_events_add(events, attr, prof_perf_take_rest(fields), err);
}

static void read_event_update(struct prof_perf_events *events, struct prof_perf_fields *fields)
{
	uint64_t type = prof_perf_u64(fields);
	struct prof_perf_event *event = prof_perf_event_with_id(events, prof_perf_u64(fields));
	if (event && type == UPDATE_NAME)
		event->name = prof_name_or_null(prof_perf_string(prof_perf_take_rest(fields)));
}

int prof_perf_header_update(struct prof_perf_header *header, const struct prof_perf_record *record,
			    struct prof_error *err)
{
	struct prof_perf_fields fields = prof_perf_fields_of(prof_perf_body(record));
	switch (record->header.type) {
	case PROF_PERF_ATTR:
		return read_attr_record(&header->events, &fields, err);
	case PROF_PERF_BUILD_ID:
		read_build_id(header, record->header.misc, &fields);
		break;
	case PROF_PERF_EVENT_UPDATE:
		read_event_update(&header->events, &fields);
		break;
	case PROF_PERF_FEATURE:
		read_feature(header, prof_perf_u64(&fields), &fields);
		break;
	case PROF_PERF_AUXTRACE_INFO:
	case PROF_PERF_AUXTRACE:
		return prof_fail(err,
				 "a hardware trace (Intel PT, CoreSight, SPE) is not supported; "
				 "use: perf script --itrace=i100usg -i FILE | prof-decode");
	case PROF_PERF_STAT_CONFIG:
		return prof_fail(err,
				 "perf stat recorded counts, not samples; use: perf stat report");
	default:
		break;
	}
	return prof_perf_check(&fields, "a record", err);
}

void prof_perf_header_free(struct prof_perf_header *header)
{
	prof_perf_events_free(&header->events);
	free(header->build_ids);
}
