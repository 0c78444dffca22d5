/* An event travels as the attrs of a point in the spool: its kind, its fields and its attributes.
 * Numbers take seven bits a byte, and arrays are aligned from the start of the event. */
#include "format/otf2/sorter.h"

#define HAS_ATTRIBUTES 0x80
#define MOST_NUMBER_BYTES 10
#define ALIGNMENT 8
/* Flipping it turns the order of ticks into that of signed times. */
#define SIGN (UINT64_C(1) << 63)

static inline void put_number(struct prof_buf *to, uint64_t number)
{
	char *at = prof_buf_reserve(to, MOST_NUMBER_BYTES);
	if (!at)
		return;
	for (; number > 0x7f; number >>= 7)
		*at++ = (char)(number | 0x80);
	*at++ = (char)number;
	to->len = (size_t)(at - to->data);
}

static void put_array(struct prof_buf *to, const void *array, size_t size)
{
	prof_buf_put(to, (char[ALIGNMENT]){ 0 }, -to->len % ALIGNMENT);
	prof_buf_put(to, array, size);
}

static bool is_array(const struct prof_otf2_field *field)
{
	return prof_otf2_types[field->type].form == PROF_OTF2_IS_ARRAY;
}

int prof_otf2_sorter_add(struct prof_otf2_sorter *sorter, const struct prof_otf2_def *location,
			 const struct prof_otf2_event *event, struct prof_error *err)
{
	const struct prof_otf2_kind_info *kind = &prof_otf2_kinds[event->kind];
	struct prof_buf *to = &sorter->packed;
	to->len = 0;
	put_number(to, event->kind | (event->attribute_count ? HAS_ATTRIBUTES : 0));
	for (unsigned i = 0; i < kind->field_count; i++) {
		if (is_array(&kind->fields[i]))
			put_array(to, event->fields[i].array,
				  prof_otf2_array_size(event->kind, event->fields, i));
		else
			put_number(to, event->fields[i].number);
	}
	if (event->attribute_count) {
		put_number(to, event->attribute_count);
		put_array(to, event->attributes,
			  event->attribute_count * sizeof *event->attributes);
	}
	sorter->point.times.start.whole = sorter->point.times.end.whole =
		(int64_t)(event->tick ^ SIGN);
	sorter->point.kind = PROF_INTERVAL_POINT;
	sorter->point.attrs = prof_buf_text(to);
	sorter->spool.budget_shift = 1;
	return prof_spool_add(&sorter->spool, location, &sorter->point, err);
}

int prof_otf2_sorter_close(struct prof_otf2_sorter *sorter, uint32_t location_count,
			   struct prof_error *err)
{
	sorter->tracks = prof_alloc(location_count + 1, sizeof *sorter->tracks);
	if (prof_spool_flush(&sorter->spool, err) < 0 || prof_memory_check(err) < 0)
		return -1;
	for (size_t i = 0; i < sorter->spool.held.track_count; i++) {
		const struct prof_spool_track *track = &sorter->spool.held.tracks[i];
		sorter->tracks[((const struct prof_otf2_def *)track->key)->index] = track;
	}
	return 0;
}

struct reader {
	uint64_t shift;
	prof_otf2_visit *visit;
	void *context;
	struct prof_otf2_event event;
	struct prof_buf aligned;
};

static inline uint64_t take_number(const char *bytes, size_t *at)
{
	uint64_t number = 0;
	for (unsigned shift = 0;; shift += 7) {
		uint8_t byte = (uint8_t)bytes[(*at)++];
		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte <= 0x7f)
			return number;
	}
}

static const void *take_array(const char *bytes, size_t *at, size_t size)
{
	*at += -*at % ALIGNMENT + size;
	return bytes + *at - size;
}

static int unpack(void *context, const struct prof_interval *point, struct prof_error *err)
{
	struct reader *reader = context;
	struct prof_otf2_event *event = &reader->event;
	const char *bytes = point->attrs.data;
	/* What is shorter holds no array. */
	if (point->attrs.len >= ALIGNMENT) {
		char *aligned = prof_buf_reserve(&reader->aligned, point->attrs.len);
		if (!aligned)
			return prof_fail_memory(err);
		bytes = memcpy(aligned, bytes, point->attrs.len);
	}
	size_t at = 0;
	uint64_t head = take_number(bytes, &at);
	event->kind = head % HAS_ATTRIBUTES;
	event->tick = ((uint64_t)point->times.start.whole ^ SIGN) - reader->shift;
	const struct prof_otf2_kind_info *kind = &prof_otf2_kinds[event->kind];
	for (unsigned i = 0; i < kind->field_count; i++) {
		if (is_array(&kind->fields[i]))
			event->fields[i].array = take_array(
				bytes, &at, prof_otf2_array_size(event->kind, event->fields, i));
		else
			event->fields[i].number = take_number(bytes, &at);
	}
	event->attribute_count = head & HAS_ATTRIBUTES ? (uint32_t)take_number(bytes, &at) : 0;
	if (event->attribute_count)
		event->attributes =
			take_array(bytes, &at, event->attribute_count * sizeof *event->attributes);
	return reader->visit(reader->context, event, err);
}

int prof_otf2_sorter_read(const struct prof_otf2_sorter *sorter,
			  const struct prof_otf2_def *location, uint64_t shift,
			  prof_otf2_visit *visit, void *context, struct prof_error *err)
{
	const struct prof_spool_track *track = sorter->tracks[location->index];
	struct reader reader = { .shift = shift, .visit = visit, .context = context };
	int result = track ? prof_spool_read(&sorter->spool, track, unpack, &reader, err) : 0;
	prof_buf_free(&reader.aligned);
	return result;
}

void prof_otf2_sorter_free(struct prof_otf2_sorter *sorter)
{
	prof_spool_free(&sorter->spool);
	prof_buf_free(&sorter->packed);
	free(sorter->tracks);
}
