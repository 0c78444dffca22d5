/* A pprof file's samples. Nearly all of its bytes are here, and protobuf-c takes as long to unpack
 * them as this takes to make records of them. */
#include <endian.h>

#include "base/pipeline.h"
#include "base/scan.h"
#include "format/pprof/reader.h"

/* What one thread needs to build a record. */
struct sample {
	const struct prof_pprof_reader *reader;
	struct prof_pprof_location *locations; /* leaf first */
	size_t location_count, location_capacity, frame_count;
	const struct prof_frame **stack;
	size_t stack_capacity;
	struct prof_value *values;
	size_t value_count, value_capacity;
	bool with_attrs;
	struct prof_buf attrs, unit_key;
};

struct work {
	const struct prof_pprof_reader *reader;
	struct prof_sink *sink;
	struct prof_sink *forks[PROF_MAX_SLOTS];
	struct sample *samples[PROF_MAX_JOBS];
};

static int fail_varint(struct prof_error *err)
{
	return prof_fail(err, "corrupt: a number in a sample has no end");
}

/* Bit i is set if byte i is the last of a varint. This reads into the padding of the input. */
static inline uint64_t last_bytes(const char *p, size_t len)
{
	uint64_t bits = 0;
	for (unsigned at = 0; at < 64; at += PROF_VECTOR_SIZE)
		bits |= (uint64_t)prof_vector_bits(prof_vector_at(p + at) < 0) << at;
	return len < 64 ? ~bits & (((uint64_t)1 << len) - 1) : ~bits;
}

/* 0, which is no id, if it is too long. */
static inline uint64_t read_id(const char *p, size_t len)
{
	static const uint32_t masks[] = { 0, 0x7f, 0x7f7f, 0x7f7f7f };
	if (len >= PROF_COUNT_OF(masks)) {
		uint64_t id;
		return prof_wire_varint(p, p + len, &id) ? id : 0;
	}
	uint32_t word;
	memcpy(&word, p, sizeof word);
	word = le32toh(word) & masks[len];
	return (word & 0x7f) | (word >> 1 & 0x3f80) | (word >> 2 & 0x1fc000);
}

/* Ids of one, two and three bytes come mixed. Finding their ends first spares a branch on each
 * length, and lets the processor work on several at once. */
static int add_locations(struct sample *sample, struct prof_text ids, struct prof_error *err)
{
	if (!PROF_GROW(sample->locations, sample->location_capacity,
		       PROF_MIN(sample->location_count + ids.len, PROF_MAX_DEPTH + 64)))
		return prof_fail_memory(err);
	const struct prof_pprof_ids table = sample->reader->location_ids;
	const struct prof_pprof_location *rows = sample->reader->locations;
	struct prof_pprof_location *to = sample->locations;
	size_t count = sample->location_count, frames = sample->frame_count, start = 0;
	for (size_t block = 0; block < ids.len && count <= PROF_MAX_DEPTH; block += 64) {
		uint64_t ends = last_bytes(ids.data + block, ids.len - block);
		for (; ends; ends &= ends - 1) {
			size_t end = block + (size_t)__builtin_ctzll(ends) + 1;
			uint64_t id = read_id(ids.data + start, end - start);
			uint32_t found = prof_pprof_find_id(&table, id);
			if (!found)
				return prof_fail(err,
						 "cut short or corrupt: there is no location %llu",
						 (unsigned long long)id);
			to[count++] = rows[found - 1];
			frames += rows[found - 1].count;
			start = end;
		}
	}
	sample->location_count = count;
	sample->frame_count = frames;
	return start < ids.len && count <= PROF_MAX_DEPTH ? fail_varint(err) : 0;
}

/* The default metric goes first, and the others keep their order. */
static int add_values(struct sample *sample, struct prof_text numbers, struct prof_error *err)
{
	const struct prof_pprof_reader *reader = sample->reader;
	for (const char *p = numbers.data, *end = p + numbers.len; p < end;) {
		uint64_t amount;
		if (!(p = prof_wire_varint(p, end, &amount)))
			return fail_varint(err);
		size_t i = sample->value_count++;
		if (i >= reader->metric_count)
			continue;
		size_t place = i == reader->default_metric ? 0 : i + (i < reader->default_metric);
		sample->values[place] =
			(struct prof_value){ reader->metrics[i], prof_num_of((int64_t)amount) };
	}
	return 0;
}

static int read_label(struct prof_text bytes, const char *origin, Prof__Pprof__Label *label,
		      struct prof_error *err)
{
	int64_t *by_number[] = { NULL, &label->key, &label->str, &label->num, &label->num_unit };
	struct prof_wire_field field;
	int got;
	while ((got = prof_wire_next(&bytes, origin, &field, err)) > 0) {
		if (field.number >= PROF_COUNT_OF(by_number))
			continue;
		if (field.type != PROF_WIRE_VARINT)
			return prof_fail(err, "corrupt: a label's field has the wrong type");
		*by_number[field.number] = (int64_t)field.value;
	}
	return got;
}

static int add_label(struct sample *sample, struct prof_text bytes, struct prof_error *err)
{
	const struct prof_pprof_reader *reader = sample->reader;
	Prof__Pprof__Label label = PROF__PPROF__LABEL__INIT;
	struct prof_text key, text;
	if (read_label(bytes, reader->origin, &label, err) < 0 ||
	    prof_pprof_string(reader, label.key, &key, err) < 0 ||
	    prof_pprof_string(reader, label.str ? label.str : label.num_unit, &text, err) < 0)
		return -1;
	if (!sample->with_attrs)
		return 0;
	if (label.str) {
		prof_attrs_add_text(&sample->attrs, key, text);
		return 0;
	}
	/* pprof takes 0 without a unit for no label at all. */
	if (label.num || label.num_unit)
		prof_attrs_add_int(&sample->attrs, key, label.num);
	if (text.len) {
		sample->unit_key.len = 0;
		prof_buf_put_text(&sample->unit_key, key);
		prof_buf_puts(&sample->unit_key, PROF_PPROF_UNIT_SUFFIX);
		prof_attrs_add_text(&sample->attrs, prof_buf_text(&sample->unit_key), text);
	}
	return 0;
}

static int add_field(struct sample *sample, const struct prof_wire_field *field,
		     struct prof_error *err)
{
	if (field->number > PROF_PPROF_SAMPLE_LABEL)
		return 0;
	/* A number that is not packed reads as a packed list of one. */
	if (field->type != PROF_WIRE_BYTES &&
	    (field->type != PROF_WIRE_VARINT || field->number == PROF_PPROF_SAMPLE_LABEL))
		return prof_fail(err, "corrupt: a sample's field has the wrong type");
	struct prof_text bytes = field->bytes;
	if (field->number == PROF_PPROF_SAMPLE_LOCATION)
		return add_locations(sample, bytes, err);
	if (field->number == PROF_PPROF_SAMPLE_VALUE)
		return add_values(sample, bytes, err);
	return add_label(sample, bytes, err);
}

/* How many locations drop_frames takes off the leaf end. It spares those at the root end up to the
 * first that it does not match, or nothing would be left. */
static size_t count_dropped(const struct sample *sample)
{
	size_t i = sample->location_count;
	while (i && sample->locations[i - 1].cut != PROF_PPROF_KEEP)
		i--;
	while (i && sample->locations[i - 1].cut == PROF_PPROF_KEEP)
		i--;
	return i && sample->locations[i - 1].cut == PROF_PPROF_CUT_BELOW ? i - 1 : i;
}

static int build_stack(struct sample *sample, struct prof_record *rec, struct prof_error *err)
{
	const struct prof_pprof_location *locations = sample->locations;
	size_t leaf = sample->reader->drop ? count_dropped(sample) : 0, depth = sample->frame_count;
	for (size_t i = 0; i < leaf; i++)
		depth -= locations[i].count;
	if (PROF_MAX(depth, sample->location_count) > PROF_MAX_DEPTH)
		return prof_fail(err, "a stack has more than %d frames", PROF_MAX_DEPTH);
	if (!PROF_GROW(sample->stack, sample->stack_capacity, depth + PROF_PPROF_FRAME_GROUP))
		return prof_fail_memory(err);

	const struct prof_frame **frames = sample->reader->frames, **to = sample->stack;
	for (size_t i = sample->location_count; i-- > leaf;) {
		struct prof_pprof_location location = locations[i];
		memcpy(to, frames + location.first, PROF_PPROF_FRAME_GROUP * sizeof *to);
		if (location.count > PROF_PPROF_FRAME_GROUP)
			memcpy(to, frames + location.first, location.count * sizeof *to);
		to += location.count;
	}
	rec->stack = sample->stack;
	rec->depth = (uint32_t)depth;
	return 0;
}

static int put_sample(struct sample *sample, struct prof_text bytes, struct prof_sink *sink,
		      struct prof_error *err)
{
	const struct prof_pprof_reader *reader = sample->reader;
	sample->location_count = sample->frame_count = sample->value_count = sample->attrs.len = 0;
	struct prof_wire_field field;
	int got;
	while ((got = prof_wire_next(&bytes, reader->origin, &field, err)) > 0)
		if (add_field(sample, &field, err) < 0)
			return -1;
	if (got < 0)
		return -1;
	if (sample->value_count != reader->metric_count || !sample->value_count)
		return prof_fail(err, "corrupt: a sample has %zu values for %u sample types",
				 sample->value_count, reader->metric_count);

	struct prof_record rec = {
		.kind = PROF_SAMPLE,
		.values = sample->values,
		.value_count = reader->metric_count,
		.attrs = prof_buf_text(&sample->attrs),
	};
	return build_stack(sample, &rec, err) < 0 ? -1 : prof_sink_put(sink, &rec, err);
}

static void free_sample(struct sample *sample)
{
	if (!sample)
		return;
	free(sample->locations);
	free(sample->stack);
	free(sample->values);
	prof_buf_free(&sample->attrs);
	prof_buf_free(&sample->unit_key);
	free(sample);
}

/* NULL if memory ran out. */
static struct sample *sample_of(struct work *work, unsigned worker)
{
	if (!work->samples[worker])
		work->samples[worker] = prof_alloc(1, sizeof(struct sample));
	struct sample *sample = work->samples[worker];
	if (!sample ||
	    !PROF_GROW(sample->values, sample->value_capacity, work->reader->metric_count))
		return NULL;
	sample->reader = work->reader;
	sample->with_attrs = work->sink->wants & PROF_WANT_ATTRS;
	return sample;
}

static int take_run(void *context, const struct prof_task *task, struct prof_error *err)
{
	(void)err;
	const struct work *work = context;
	return task->number < work->reader->sample_runs.count;
}

static int put_run(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct work *work = context;
	const struct prof_pprof_reader *reader = work->reader;
	struct prof_sink **fork = &work->forks[task->slot];
	if (!task->first_in_line && !*fork)
		*fork = prof_sink_fork(work->sink);
	struct prof_sink *sink = task->first_in_line ? work->sink : *fork;
	struct sample *sample = sample_of(work, task->worker);
	if (!sink || !sample)
		return prof_fail_memory(err);

	struct prof_text rest = reader->sample_runs.rows[task->number], bytes;
	int got;
	while ((got = prof_wire_next_of(&rest, PROF_PPROF_SAMPLE, reader->origin, &bytes, err)) > 0)
		if (put_sample(sample, bytes, sink, err) < 0)
			return prof_pprof_error_at(reader, bytes.data, err);
	return got;
}

static int join_run(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct work *work = context;
	const struct prof_pprof_reader *reader = work->reader;
	if (!task->first_in_line && prof_sink_finish(work->forks[task->slot], err) < 0)
		return prof_pprof_error_at(reader, reader->sample_runs.rows[task->number].data,
					   err);
	return 0;
}

int prof_pprof_put_samples(const struct prof_pprof_reader *reader, struct prof_sink *sink,
			   struct prof_error *err)
{
	struct work work = { .reader = reader, .sink = sink };
	struct prof_pipeline pipeline = { &work, take_run, put_run, join_run };
	int result = prof_pipeline_run(&pipeline, err);
	for (size_t i = 0; i < PROF_COUNT_OF(work.forks); i++)
		prof_sink_destroy(work.forks[i]);
	for (size_t i = 0; i < PROF_COUNT_OF(work.samples); i++)
		free_sample(work.samples[i]);
	return result;
}
