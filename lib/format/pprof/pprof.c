/* Telling a pprof file, and finding its parts. */
#include "format/pprof/pprof.h"

#include "format/pprof/emit.h"
#include "format/pprof/reader.h"

/* A run of samples is one task. As text it is some seventy times as long. */
#define RUN_SIZE ((size_t)8 << 10)
/* This many sound rows tell the format, so that damage further on gets a message with its place. */
#define ROWS_TO_TELL 3

#define READ_AHEAD 2048

#define BIT(number) (1u << (number))
#define BITS(first, last) (BIT((last) + 1) - BIT(first))

/* The fields of a message that may be varints, and those that may be bytes. */
struct shape {
	uint32_t varints, bytes;
};

static const struct shape profile_shape = {
	BITS(7, 10) | BITS(12, PROF_PPROF_LAST_FIELD),
	BITS(1, 6) | BIT(PROF_PPROF_PERIOD_TYPE) | BIT(PROF_PPROF_COMMENT),
};
static const struct shape row_shapes[PROF_PPROF_LAST_FIELD + 1] = {
	[PROF_PPROF_SAMPLE_TYPE] = { BITS(1, 3), 0 },
	[PROF_PPROF_SAMPLE] = { BITS(1, 2), BITS(1, 3) },
	[PROF_PPROF_MAPPING] = { BITS(1, 10), 0 },
	[PROF_PPROF_LOCATION] = { BITS(1, 3) | BIT(5), BIT(4) },
	[PROF_PPROF_FUNCTION] = { BITS(1, 5), 0 },
	[PROF_PPROF_PERIOD_TYPE] = { BITS(1, 3), 0 },
};

static bool fits(const struct prof_wire_field *field, struct shape shape)
{
	uint32_t allowed = field->type == PROF_WIRE_VARINT  ? shape.varints
			   : field->type == PROF_WIRE_BYTES ? shape.bytes
							    : 0;
	return field->number <= PROF_PPROF_LAST_FIELD && allowed & BIT(field->number);
}

/* Only its first field is judged: writers add fields of their own after the known ones. */
static bool starts_like(struct prof_text row, struct shape shape)
{
	struct prof_wire_field field;
	enum prof_wire_status status = prof_wire_take(&row, &field);
	return status == PROF_WIRE_END || (status == PROF_WIRE_FIELD && fits(&field, shape));
}

static bool probe(const struct prof_input *in)
{
	struct prof_text rest = prof_input_window(in);
	struct prof_wire_field field;
	enum prof_wire_status status;
	unsigned rows = 0;
	bool has_strings = false, is_binary = false;
	while (rows < ROWS_TO_TELL && (status = prof_wire_take(&rest, &field)) == PROF_WIRE_FIELD) {
		if (field.number > PROF_PPROF_LAST_FIELD && is_binary)
			continue;
		if (!fits(&field, profile_shape))
			return false;
		if (field.number == PROF_PPROF_STRING) {
			if (!has_strings && field.bytes.len)
				return false;
			has_strings = true;
		} else if (!row_shapes[field.number].varints) {
			continue;
		} else if (!starts_like(field.bytes, row_shapes[field.number])) {
			return false;
		}
		rows++;
		/* Text can pass for a location: a quote, a length, a space. */
		is_binary |= field.number != PROF_PPROF_LOCATION || !field.bytes.len ||
			     field.bytes.data[0] == '\b';
	}
	return is_binary && status != PROF_WIRE_MALFORMED;
}

static int add_part(struct prof_pprof_parts *parts, struct prof_text bytes, struct prof_error *err)
{
	if (!PROF_GROW(parts->rows, parts->capacity, parts->count + 1))
		return prof_fail_memory(err);
	parts->rows[parts->count++] = bytes;
	return 0;
}

/* The rows that stand between two samples belong to the run too, and are skipped there. */
static int add_sample(struct prof_pprof_parts *runs, struct prof_text sample,
		      struct prof_error *err)
{
	struct prof_text *last = runs->count ? &runs->rows[runs->count - 1] : NULL;
	if (!last || (size_t)(sample.data - last->data) >= RUN_SIZE)
		return add_part(runs, sample, err);
	*last = prof_text_between(last->data, sample.data + sample.len);
	return 0;
}

static int add_field(struct prof_pprof_reader *reader, const struct prof_wire_field *field,
		     struct prof_buf *header, struct prof_error *err)
{
	if (field->number > PROF_PPROF_LAST_FIELD)
		return 0;
	if (!fits(field, profile_shape))
		return prof_fail(err, "corrupt: field %u has the wrong type", field->number);
	switch (field->number) {
	case PROF_PPROF_SAMPLE:
		return add_sample(&reader->sample_runs, field->whole, err);
	case PROF_PPROF_MAPPING:
		return add_part(&reader->mapping_parts, field->bytes, err);
	case PROF_PPROF_LOCATION:
		return add_part(&reader->location_parts, field->bytes, err);
	case PROF_PPROF_FUNCTION:
		return add_part(&reader->function_parts, field->bytes, err);
	case PROF_PPROF_STRING:
		if (!reader->strings.count && field->bytes.len)
			return prof_fail(err, "corrupt: the first string is not empty");
		return add_part(&reader->strings, field->bytes, err);
	default:
		if (!header->len)
			reader->header_at = field->whole.data;
		prof_buf_put_text(header, field->whole);
		return 0;
	}
}

static int find_parts(struct prof_pprof_reader *reader, struct prof_text rest,
		      struct prof_buf *header, struct prof_error *err)
{
	struct prof_wire_field field;
	int got;
	while ((got = prof_wire_next(&rest, reader->origin, &field, err)) > 0) {
		/* Each step waits for the one before, and the processor cannot guess its length. */
		__builtin_prefetch(rest.data + PROF_MIN(rest.len, READ_AHEAD));
		__builtin_prefetch(rest.data + PROF_MIN(rest.len, READ_AHEAD + 64));
		if (add_field(reader, &field, header, err) < 0)
			return prof_pprof_error_at(reader, field.whole.data, err);
	}
	if (got < 0)
		return -1;
	if (!reader->strings.count)
		return prof_fail_byte(err, (uint64_t)(rest.data - reader->origin),
				      "cut short: there is no string table");
	reader->header = prof__pprof__header__unpack(NULL, header->len, (uint8_t *)header->data);
	if (!reader->header)
		return prof_fail_byte(err, (uint64_t)(reader->header_at - reader->origin),
				      "corrupt: the sample types or the period are not valid");
	return 0;
}

static int read_profile(struct prof_pprof_reader *reader, struct prof_text file,
			struct prof_sink *sink, struct prof_error *err)
{
	struct prof_buf header = { 0 };
	int result = find_parts(reader, file, &header, err);
	prof_buf_free(&header);
	if (result < 0 || prof_pprof_prepare_drop(reader, sink, err) < 0 ||
	    prof_pprof_read_tables(reader, err) < 0 || prof_pprof_put_metas(reader, sink, err) < 0)
		return prof_pprof_error_at(reader, reader->header_at, err);
	return prof_pprof_put_samples(reader, sink, err);
}

static void free_reader(struct prof_pprof_reader *reader)
{
	prof_wire_free(reader->header);
	free(reader->strings.rows);
	free(reader->mapping_parts.rows);
	free(reader->location_parts.rows);
	free(reader->function_parts.rows);
	free(reader->sample_runs.rows);
	prof_map_free(&reader->mapping_ids.others);
	prof_map_free(&reader->function_ids.others);
	prof_map_free(&reader->location_ids.others);
	prof_mappings_free(&reader->mappings);
	free(reader->mapping_flags);
	free(reader->functions);
	free(reader->locations);
	free(reader->frames);
	prof_pattern_free(reader->drop);
	prof_pattern_free(reader->keep);
	free(reader->metrics);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	if (prof_input_fill_all(in, err) < 0)
		return -1;
	struct prof_pprof_reader reader = {
		.name = in->name,
		.origin = in->at,
		.header_at = in->at,
		.wants = sink->wants,
	};
	int result = read_profile(&reader, prof_input_window(in), sink, err);
	free_reader(&reader);
	in->at = in->end;
	return result;
}

const struct prof_format prof_pprof_format = {
	.name = "pprof",
	.probe = probe,
	.decode = decode,
	.emit = prof_pprof_emitter_new,
	.file_names = "*.@(pb|pprof|pgo)",
	.what = "a pprof profile",
	.extension = "pb.gz",
	.is_binary = true,
	.is_gzipped = true,
};

static bool describes_file(const struct prof_record *meta, struct prof_text key)
{
	return prof_meta_is(meta, "profile") &&
	       (prof_text_is(key, "default_metric") || prof_text_is(key, "system_names"));
}

const struct prof_dialect prof_pprof_dialect = { .describes_file = describes_file };
