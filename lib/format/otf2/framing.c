/* A file is a series of chunks of one size, each a header and records; a record is a type, a
 * length and fields. A layout spells the fields:
 *
 *   1 2 4 8  so many bytes                    n N  a count (1 or c) of what follows, up to `)`
 *   c        a length byte and the bytes      v    a type and a value of that type
 *   s        text ended by NUL                ?    older versions stop here
 */
#include "format/otf2/framing.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/memory.h"
#include "format/otf2/kinds.h"

enum {
	END_OF_CHUNK = 0,
	END_OF_BUFFER = 1,
	END_OF_FILE = 2,
	CHUNK_HEADER = 3,
	TIMESTAMP = 5,
	ATTRIBUTE_LIST = 6,
	MAPPING_TABLE = 5,
	CLOCK_OFFSET = 6,
	BIG_END = 0x23,
	LITTLE_END = 0x42,
	LONG_LENGTH = 0xff, /* eight bytes of length follow */
	ALL_ONES = 0xff,    /* a compressed number with no bytes */
};

/* Moving past the end is a failure; nothing is read from there. */
struct cursor {
	const uint8_t *at, *end;
	bool big_endian, failed;
};

static bool skip(struct cursor *in, uint64_t len)
{
	if (len > (uint64_t)(in->end - in->at))
		in->failed = true;
	else
		in->at += len;
	return !in->failed;
}

static uint64_t take_fixed(struct cursor *in, unsigned len)
{
	const uint8_t *bytes = in->at;
	uint64_t number = 0;
	if (skip(in, len))
		for (unsigned i = 0; i < len; i++)
			number = number << 8 | bytes[in->big_endian ? i : len - 1 - i];
	return number;
}

static unsigned take_compressed_length(struct cursor *in)
{
	unsigned len = (unsigned)take_fixed(in, 1);
	in->failed |= len > 8 && len != ALL_ONES;
	return len > 8 ? 0 : len;
}

/* A count of all ones is more than any chunk holds. */
static uint64_t take_count(struct cursor *in)
{
	in->failed |= in->at < in->end && *in->at == ALL_ONES;
	return take_fixed(in, take_compressed_length(in));
}

static void skip_field(struct cursor *in, char letter)
{
	if (letter == 'v') {
		uint64_t type = take_fixed(in, 1);
		letter = prof_otf2_types[type <= PROF_OTF2_LAST_VALUE_TYPE ? type : 0].stored;
	}
	if (letter == 'c')
		skip(in, take_compressed_length(in));
	else if (letter == 's')
		skip(in, strnlen((const char *)in->at, (size_t)(in->end - in->at)) + 1);
	else
		skip(in, (unsigned)(letter - '0'));
}

/* Returns what follows the repeated part of the layout. */
static const char *skip_repeated(struct cursor *in, uint64_t count, const char *layout)
{
	size_t len = strcspn(layout, ")");
	for (; count && !in->failed; count--)
		for (size_t i = 0; i < len; i++)
			skip_field(in, layout[i]);
	return layout + len + (layout[len] == ')');
}

static void skip_layout(struct cursor *in, const char *layout)
{
	while (*layout) {
		char letter = *layout++;
		if (letter == '?' && in->at == in->end)
			return;
		if (letter == 'n' || letter == 'N')
			layout = skip_repeated(
				in, letter == 'n' ? take_fixed(in, 1) : take_count(in), layout);
		else if (letter != '?')
			skip_field(in, letter);
	}
}

static void take_byte_order(struct cursor *in)
{
	uint64_t type = take_fixed(in, 1), order = take_fixed(in, 1);
	in->big_endian = order == BIG_END;
	in->failed |= type != CHUNK_HEADER || (order != BIG_END && order != LITTLE_END);
}

bool prof_otf2_is_anchor(struct prof_text start)
{
	return start.len >= 7 && start.data[0] == CHUNK_HEADER &&
	       memcmp(start.data + 2, "OTF2", 5) == 0;
}

int prof_otf2_check_anchor(struct prof_text anchor, struct prof_error *err)
{
	const uint8_t *start = (const uint8_t *)anchor.data;
	struct cursor in = { .at = start, .end = start + anchor.len };
	if (!prof_otf2_is_anchor(anchor))
		return prof_fail_byte(err, 0, "not an OTF2 anchor file");
	take_byte_order(&in);
	skip_layout(&in, "s");
	uint64_t format = take_fixed(&in, 1);
	skip_layout(&in, "1111881188sss");
	if (format > 1) {
		skip_repeated(&in, take_fixed(&in, 4), "ss");
		skip_layout(&in, format > 2 ? "844" : "8");
	}
	if (in.failed || !format || (format == 3 && take_fixed(&in, 1) != END_OF_FILE))
		return prof_fail_byte(err, (uint64_t)(in.at - start),
				      "the anchor file is cut or damaged");
	return 0;
}

/* Steps over a record's length and content, and returns a cursor on the content. */
static struct cursor take_content(struct cursor *in)
{
	uint64_t len = take_fixed(in, 1);
	if (len == LONG_LENGTH)
		len = take_fixed(in, 8);
	struct cursor content = *in;
	skip(in, len);
	content.end = in->at;
	return content;
}

static void skip_content(struct cursor *in, const char *layout)
{
	struct cursor content = take_content(in);
	skip_layout(&content, layout);
	in->failed |= content.failed;
}

static void skip_unknown(struct prof_otf2_file *file, struct cursor *in)
{
	take_content(in);
	file->unknown_records++;
	in->failed |= !file->is_newer && file->content != PROF_OTF2_HOLDS_MARKERS;
}

static void skip_mapping_table(struct cursor *in)
{
	struct cursor table = take_content(in);
	skip(&table, 1);
	uint64_t count = take_count(&table);
	skip_repeated(&table, count, take_fixed(&table, 1) == OTF2_ID_MAP_DENSE ? "c" : "cc");
	in->failed |= table.failed;
}

static void skip_definition(struct prof_otf2_file *file, struct cursor *in)
{
	uint64_t number = take_fixed(in, 1);
	bool is_local = file->content == PROF_OTF2_HOLDS_LOCAL_DEFINITIONS;
	unsigned kind = is_local ? PROF_OTF2_String : PROF_OTF2_ClockProperties;
	while (kind < PROF_OTF2_KIND_COUNT && prof_otf2_kinds[kind].number != number)
		kind++;

	if (is_local && number == MAPPING_TABLE)
		skip_mapping_table(in);
	else if (is_local && number == CLOCK_OFFSET)
		skip_content(in, "8c8");
	else if (kind < PROF_OTF2_KIND_COUNT && file->content != PROF_OTF2_HOLDS_MARKERS)
		skip_content(in, prof_otf2_kinds[kind].layout);
	else
		skip_unknown(file, in);
}

/* The events of version 1.0 that are one number have no length before it. */
static bool lacks_length(uint64_t kind)
{
	return kind < PROF_OTF2_Metric && strcmp(prof_otf2_kinds[kind].layout, "c") == 0;
}

static void skip_timestamp(struct cursor *in)
{
	if (in->at < in->end && *in->at == TIMESTAMP)
		skip(in, 9);
}

static void skip_event(struct prof_otf2_file *file, struct cursor *in)
{
	skip_timestamp(in);
	uint64_t number = take_fixed(in, 1);
	if (number == ATTRIBUTE_LIST) {
		struct cursor list = take_content(in);
		uint64_t count = take_count(&list);
		skip_repeated(&list, count, "cv");
		in->failed |= list.failed || count > PROF_OTF2_MAX_ATTRIBUTES;
		file->has_attributes = true;
		skip_timestamp(in);
		number = take_fixed(in, 1);
	}
	uint64_t kind = number - prof_otf2_kinds[0].number;
	if (kind < PROF_OTF2_EVENT_COUNT)
		file->has_event[kind] = true;
	if (number <= ATTRIBUTE_LIST)
		in->failed = true;
	else if (kind >= PROF_OTF2_EVENT_COUNT)
		skip_unknown(file, in);
	else if (lacks_length(kind))
		skip_field(in, 'c');
	else
		skip_content(in, prof_otf2_kinds[kind].layout);
}

/* Most of a trace is a timestamp, an enter or a leave, and a region. Returns how many it passed. */
static uint64_t skip_plain_spans(struct cursor *in)
{
	const unsigned enter = prof_otf2_kinds[PROF_OTF2_Enter].number;
	const uint8_t *at = in->at;
	uint64_t count = 0;
	for (; in->end - at > 15 && at[0] == TIMESTAMP && at[9] - enter <= 1 && at[10] <= 4;
	     count++)
		at += 11 + at[10];
	in->at = at;
	return count;
}

/* The mark that ends a file, or NULL. Files that went through a text tool have a newline more. */
static const uint8_t *find_ending(const uint8_t *chunk, size_t len)
{
	while (len && (chunk[len - 1] == '\n' || chunk[len - 1] == '\r'))
		len--;
	return len >= 2 && chunk[len - 2] == END_OF_FILE && chunk[len - 1] == END_OF_BUFFER
		       ? chunk + len - 2
		       : NULL;
}

static int check_chunk(struct prof_otf2_file *file, const uint8_t *chunk, size_t len,
		       struct prof_error *err)
{
	bool holds_events = file->content == PROF_OTF2_HOLDS_EVENTS;
	bool is_last = file->offset + len == file->size;
	struct cursor in = { .at = chunk, .end = chunk + len };
	const uint8_t *record = chunk;
	uint64_t records_before = file->records;

	take_byte_order(&in);
	skip(&in, 8);
	uint64_t last_event = take_fixed(&in, 8);
	while (!in.failed) {
		if (holds_events)
			file->records += skip_plain_spans(&in);
		record = in.at;
		if (in.at == in.end || *in.at <= END_OF_FILE)
			break;
		(holds_events ? skip_event : skip_definition)(file, &in);
		file->records++;
	}

	uint64_t position = file->offset + (uint64_t)(record - chunk);
	const uint8_t *last = is_last ? find_ending(chunk, len) : NULL;
	if (is_last && !last)
		return prof_fail_byte(err, file->size, "the file is cut");
	if (in.failed || in.at == in.end ||
	    (is_last ? in.at != last : *in.at != END_OF_CHUNK || file->records == records_before))
		return prof_fail_byte(err, position, "a record is damaged");
	if (holds_events && last_event != file->records)
		return prof_fail_byte(err, position, "%" PRIu64 " events end here, not %" PRIu64,
				      file->records, last_event);
	file->offset += len;
	file->ended = is_last;
	return 0;
}

int prof_otf2_file_open(struct prof_otf2_file *file, const char *path, struct prof_error *err)
{
	struct stat status;
	file->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (file->fd < 0 || fstat(file->fd, &status) < 0)
		return prof_fail(err, "%s", strerror(errno));
	if (!S_ISREG(status.st_mode))
		return prof_fail(err, "not a regular file");
	file->size = (uint64_t)status.st_size;
	return prof_guard_input(path, file->fd, err);
}

int prof_otf2_file_advance(struct prof_otf2_file *file, struct prof_error *err)
{
	size_t len = PROF_MIN(file->chunk_size, file->size - file->offset);
	uint8_t *chunk = malloc(len + 1);
	if (!chunk)
		return prof_fail_memory(err);
	ssize_t got = pread(file->fd, chunk, len, (off_t)file->offset);
	int result = got == (ssize_t)len
			     ? check_chunk(file, chunk, len, err)
			     : prof_fail_byte(err, file->offset, "%s",
					      got < 0 ? strerror(errno) : "the file has shrunk");
	free(chunk);
	return result;
}

void prof_otf2_file_close(struct prof_otf2_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
}

int prof_otf2_file_check(struct prof_otf2_file *file, const char *path, struct prof_error *err)
{
	int result = prof_otf2_file_open(file, path, err);
	while (result == 0 && !file->ended)
		result = prof_otf2_file_advance(file, err);
	prof_otf2_file_close(file);
	return result;
}
