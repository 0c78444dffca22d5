/* heapprofd's dumps. Each has a stack's totals since the start, so only the last counts. */
#include "format/heap-metrics.h"
#include "format/perfetto/trace.h"

enum { /* ProfilePacket */
	PROFILE_STRINGS = 1,
	PROFILE_FRAMES,
	PROFILE_CALLSTACKS,
	PROFILE_MAPPINGS,
	PROFILE_DUMPS,
	PROFILE_CONTINUED,
};
enum { /* ProcessHeapSamples */
	DUMP_PID = 1,
	DUMP_SAMPLES = 2,
	DUMP_BUFFER_OVERRAN = 7,
	DUMP_BUFFER_CORRUPTED = 8,
	DUMP_HIT_GUARDRAIL = 10,
	DUMP_HEAP_NAME = 11,
	DUMP_CLIENT_ERROR = 14,
};
enum { /* HeapSample */
	HEAP_CALLSTACK_ID = 1,
	HEAP_ALLOCATED = 2,
	HEAP_FREED = 3,
	HEAP_ALLOCATIONS = 5,
	HEAP_FREES = 6,
	HEAP_AT_PEAK = 8,
	HEAP_OBJECTS_AT_PEAK = 9,
};

/* Its frees are guesses from addresses that come again, which Perfetto ignores too. */
#define JAVA_HEAP "com.android.art"

typedef struct prof_perfetto_trace trace_type;

struct key {
	const struct prof_name *heap;
	uint64_t callstack_id, pid;
	uint32_t sequence, stack;
};

struct prof_perfetto_heap_totals {
	bool is_at_peak;
	uint64_t bytes, objects, freed_bytes, freed_objects;
};

/* Older versions define a dump's stacks after its samples, and maybe in a later packet. */
struct unended {
	struct key key;
	struct prof_perfetto_heap_totals totals;
};

void prof_perfetto_end_heap_dump(trace_type *trace, struct prof_perfetto_sequence *sequence)
{
	struct prof_buf *dump = &sequence->unended_heap_dump;
	for (size_t at = 0; at < dump->len; at += sizeof(struct unended)) {
		struct unended sample;
		memcpy(&sample, dump->data + at, sizeof sample);
		sample.key.stack =
			prof_perfetto_stack(&trace->stacks, sequence, sample.key.callstack_id);
		trace->flaws[FLAW_NO_STACK] += sample.key.stack == PROF_SET_NONE;
		uint32_t number = prof_set_add(&trace->heap_keys, &sample.key, sizeof sample.key);
		if (number != PROF_SET_NONE &&
		    PROF_GROW(trace->heap, trace->heap_capacity, (size_t)number + 1))
			trace->heap[number] = sample.totals;
	}
	dump->len = 0;
}

static bool take_dump(trace_type *trace, struct prof_text message)
{
	struct prof_wire_field dump[DUMP_CLIENT_ERROR + 1], field, fields[HEAP_OBJECTS_AT_PEAK + 1];
	if (!prof_wire_index(message, dump, PROF_COUNT_OF(dump)))
		return false;
	trace->flaws[FLAW_HEAP_DUMP] |=
		dump[DUMP_BUFFER_OVERRAN].value || dump[DUMP_BUFFER_CORRUPTED].value ||
		dump[DUMP_HIT_GUARDRAIL].value || dump[DUMP_CLIENT_ERROR].value;
	const struct prof_name *heap = prof_name_or_null(dump[DUMP_HEAP_NAME].bytes);
	bool has_frees = !prof_text_is(prof_name_text(heap), JAVA_HEAP);
	while (prof_wire_take(&message, &field) == PROF_WIRE_FIELD) {
		if (field.number != DUMP_SAMPLES)
			continue;
		if (!prof_wire_index(field.bytes, fields, PROF_COUNT_OF(fields)))
			return false;
		bool is_at_peak = fields[HEAP_AT_PEAK].number;
		const struct unended sample = {
			{ heap, fields[HEAP_CALLSTACK_ID].value, dump[DUMP_PID].value,
			  trace->sequence->id, 0 },
			{ is_at_peak, fields[is_at_peak ? HEAP_AT_PEAK : HEAP_ALLOCATED].value,
			  fields[is_at_peak ? HEAP_OBJECTS_AT_PEAK : HEAP_ALLOCATIONS].value,
			  has_frees ? fields[HEAP_FREED].value : 0,
			  has_frees ? fields[HEAP_FREES].value : 0 },
		};
		prof_buf_put(&trace->sequence->unended_heap_dump, &sample, sizeof sample);
	}
	return true;
}

int prof_perfetto_take_heap_profile(trace_type *trace, struct prof_text message)
{
	struct prof_perfetto_sequence *sequence = trace->sequence;
	struct prof_wire_field field;
	bool is_sound = true, is_continued = false;
	while (prof_wire_take(&message, &field) == PROF_WIRE_FIELD) {
		if (field.number == PROFILE_STRINGS)
			is_sound &=
				prof_perfetto_intern(sequence, TABLE_FUNCTION_NAMES, field.bytes) &&
				prof_perfetto_intern(sequence, TABLE_BUILD_IDS, field.bytes) &&
				prof_perfetto_intern(sequence, TABLE_MAPPING_PATHS, field.bytes);
		else if (field.number == PROFILE_FRAMES)
			is_sound &= prof_perfetto_intern(sequence, TABLE_FRAMES, field.bytes);
		else if (field.number == PROFILE_CALLSTACKS)
			is_sound &= prof_perfetto_intern(sequence, TABLE_CALLSTACKS, field.bytes);
		else if (field.number == PROFILE_MAPPINGS)
			is_sound &= prof_perfetto_intern(sequence, TABLE_MAPPINGS, field.bytes);
		else if (field.number == PROFILE_DUMPS)
			is_sound &= take_dump(trace, field.bytes);
		else if (field.number == PROFILE_CONTINUED)
			is_continued = field.value;
	}
	if (!is_continued)
		prof_perfetto_end_heap_dump(trace, sequence);
	return !is_sound || message.len;
}

int prof_perfetto_put_heap(trace_type *trace, struct prof_error *err)
{
	if (prof_memory_check(err) < 0)
		return -1;
	struct prof_value values[PROF_HEAP_MEASURES];
	prof_heap_values(values, PROF_INUSE_SPACE, PROF_ALLOC_OBJECTS);
	for (uint32_t i = 0; i < trace->heap_keys.count; i++) {
		const struct key *key = (const void *)trace->heap_keys.keys[i].data;
		const struct prof_perfetto_heap_totals *totals = &trace->heap[i];
		values[PROF_INUSE_SPACE].amount.whole =
			(int64_t)(totals->bytes - totals->freed_bytes);
		values[PROF_INUSE_OBJECTS].amount.whole =
			(int64_t)(totals->objects - totals->freed_objects);
		values[PROF_ALLOC_SPACE].amount.whole = (int64_t)totals->bytes;
		values[PROF_ALLOC_OBJECTS].amount.whole = (int64_t)totals->objects;
		trace->attrs.len = 0;
		if (key->heap)
			prof_attrs_add_text(&trace->attrs, PROF_TEXT("heap"), key->heap->text);
		struct prof_record rec = {
			.thread = prof_perfetto_process((uint32_t)key->pid),
			.values = values + PROF_INUSE_SPACE,
			.value_count = totals->is_at_peak ? 2 : 4,
			.attrs = prof_buf_text(&trace->attrs),
		};
		if (prof_perfetto_put_sample(&trace->stacks, key->stack, &rec, trace->sink, err) <
		    0)
			return -1;
	}
	return 0;
}
