#include "format/perfetto/trace.h"

#include "analysis/cost.h"
#include "format/perfetto/events.h"
#include "trace/clock.h"

enum {
	STATS_BUFFERS = 1,
	BUFFER_CHUNKS_DISCARDED = 18
};

typedef struct prof_perfetto_trace trace_type;

void prof_perfetto_trace_init(trace_type *trace, const char *file, struct prof_sink *sink,
			      bool pairs_async)
{
	trace->file = trace->kernel.file = file;
	trace->sink = trace->timeline.sink = sink;
	trace->wants_attrs = sink->wants & PROF_WANT_EVENT_ATTRS;
	trace->wants_readings = !prof_cost_ignores_readings(sink);
	trace->pairs_async = trace->kernel.pairs_async = pairs_async;
	trace->unnamed = prof_frame_named(PROF_TEXT("(unnamed)"));
	trace->tracks.kernel = &trace->kernel;
	trace->timeline.counter = prof_metric(PROF_TEXT("cpu_time"), PROF_TEXT("ns"));
	trace->timeline.is_window = trace->timeline.edges_come_unsorted = true;
}

static PROF_OUT_OF_LINE struct prof_perfetto_sequence *find_sequence(trace_type *trace, uint32_t id)
{
	struct prof_perfetto_sequence *sequence = prof_map_get_pointer(&trace->sequences, id);
	if (sequence || !(sequence = prof_alloc(1, sizeof *sequence)))
		return sequence;
	sequence->id = id;
	if (prof_map_put(&trace->sequences, id, (uintptr_t)sequence))
		return sequence;
	free(sequence);
	return NULL;
}

/* The counts are those since the start. */
static bool read_stats(trace_type *trace, struct prof_text stats)
{
	struct prof_wire_field buffer, fields[BUFFER_CHUNKS_DISCARDED + 1];
	uint64_t discarded = 0;
	while (prof_wire_take(&stats, &buffer) == PROF_WIRE_FIELD)
		if (buffer.number == STATS_BUFFERS &&
		    prof_wire_index(buffer.bytes, fields, PROF_COUNT_OF(fields)))
			discarded += fields[BUFFER_CHUNKS_DISCARDED].value;
	trace->discarded_chunks = PROF_MAX(trace->discarded_chunks, discarded);
	return !stats.len;
}

/* The fields that hold for the rest of their packet, wherever they stand in it. Returns 1 if one is
 * malformed. A snapshot's own timestamp does not advance a clock. */
static int take_state(trace_type *trace, bool *has_snapshot)
{
	struct prof_perfetto_sequence *sequence = trace->sequence;
	bool is_sound = true;
	for (const struct prof_perfetto_field *field = trace->fields; field < trace->fields_end;
	     field++) {
		struct prof_text bytes = prof_perfetto_bytes(field);
		if (field->number == PACKET_INTERNED_DATA)
			is_sound &= prof_perfetto_read_interned(sequence, bytes);
		if (field->number == PACKET_DEFAULTS)
			is_sound &= prof_perfetto_read_defaults(sequence, bytes, &trace->clocks,
								&trace->tracks);
		if (field->number == PACKET_CLOCK_SNAPSHOT) {
			is_sound &=
				prof_perfetto_read_snapshot(&trace->clocks, sequence->id, bytes);
			*has_snapshot = true;
		}
	}
	return !is_sound;
}

static int take_field(trace_type *trace, const struct prof_perfetto_field *field,
		      struct prof_error *err)
{
	struct prof_text bytes = prof_perfetto_bytes(field);
	switch (field->number) {
	case PACKET_INTERNED_DATA:
	case PACKET_DEFAULTS:
	case PACKET_CLOCK_SNAPSHOT:
	case PACKET_FTRACE_EVENTS: /* read beforehand, on any thread */
		return 0;
	case PACKET_TRACK_DESCRIPTOR:
		return !prof_perfetto_read_track(&trace->tracks, bytes, &trace->sequence->writer);
	case PACKET_THREAD_DESCRIPTOR:
		return !prof_perfetto_read_thread(&trace->tracks, bytes, &trace->sequence->writer);
	case PACKET_PROCESS_DESCRIPTOR:
		return !prof_perfetto_read_process(&trace->tracks, bytes);
	case PACKET_PROCESS_TREE:
		return !prof_perfetto_read_process_tree(&trace->tracks, bytes);
	case PACKET_MODULE_SYMBOLS:
		return !prof_perfetto_read_symbols(&trace->stacks, bytes);
	case PACKET_TRACE_STATS:
		return !read_stats(trace, bytes);
	case PACKET_PERF_SAMPLE:
		return prof_perfetto_take_perf_sample(trace, bytes, err);
	case PACKET_STREAMING_PROFILE:
		return prof_perfetto_take_streaming_profile(trace, bytes, err);
	case PACKET_HEAP_PROFILE:
		return prof_perfetto_take_heap_profile(trace, bytes);
	default:
		if (!(field->number & IN_EVENT) && field->type == PROF_WIRE_BYTES)
			trace->unread[field->number < PROF_PERFETTO_KINDS ? field->number : 0]++;
		return 0;
	}
}

/* Each writer's first packet tells of a loss too. */
static PROF_OUT_OF_LINE void mind_state(trace_type *trace, unsigned has)
{
	struct prof_perfetto_sequence *sequence = trace->sequence;
	trace->flaws[FLAW_GAP] += has & HAS_LOSS_BEFORE && sequence->has_packets;
	sequence->has_state = has & HAS_CLEARED_STATE;
	if (sequence->has_state)
		prof_perfetto_sequence_clear(sequence);
}

static inline void read_time(trace_type *trace, const struct prof_perfetto_packet *packet)
{
	struct prof_perfetto_clock *clock =
		packet->clock ? prof_perfetto_clock(&trace->clocks, packet->sequence, packet->clock)
			      : trace->sequence->clock;
	trace->time = (struct prof_perfetto_time){
		.clock = clock,
		.value = clock ? prof_perfetto_clock_read(clock, packet->time) : packet->time,
		.is_known = true,
		.is_raw = clock && !clock->is_described,
	};
}

/* 1 if it is malformed. */
static inline int take_packet(trace_type *trace, const struct prof_perfetto_packet *packet,
			      struct prof_error *err)
{
	unsigned has = packet->has;
	if (has & HAS_FAULT)
		return 1;
	if (packet->machine) {
		trace->flaws[FLAW_OTHER_MACHINE]++;
		return 0;
	}
	if ((!trace->sequence || trace->sequence->id != packet->sequence) &&
	    !(trace->sequence = find_sequence(trace, packet->sequence)))
		return prof_fail_memory(err);
	if (has & (HAS_CLEARED_STATE | HAS_LOSS_BEFORE))
		mind_state(trace, has);
	trace->sequence->has_packets = true;
	bool has_snapshot = false;
	int result = has & HAS_PACKET_FIELDS ? take_state(trace, &has_snapshot) : 0;
	if (has & HAS_NEED_OF_STATE && !trace->sequence->has_state) {
		trace->flaws[FLAW_NO_STATE] += !has_snapshot;
		return result;
	}
	if (has & HAS_TIME && !has_snapshot)
		read_time(trace, packet);
	else
		trace->time.is_known = false;
	for (const struct prof_perfetto_field *field = trace->fields;
	     has & HAS_PACKET_FIELDS && result >= 0 && field < trace->fields_end; field++)
		result |= take_field(trace, field, err);
	return has & HAS_EVENT && result >= 0 ? result | prof_perfetto_take_event(trace, err)
					      : result;
}

int prof_perfetto_take_packets(trace_type *trace, const struct prof_perfetto_packets *packets,
			       uint64_t offset, struct prof_error *err)
{
	static const struct prof_perfetto_field none;
	trace->fields_end = packets->fields ? packets->fields : &none;
	for (size_t i = 0; i < packets->count; i++) {
		const struct prof_perfetto_packet *packet = trace->packet = &packets->packets[i];
		trace->fields = trace->fields_end;
		trace->fields_end += packet->field_count;
		int result = take_packet(trace, packet, err);
		if (result < 0)
			return prof_error_at(err, PROF_PLACE_BYTE, offset + packet->offset);
		if (result && !trace->flaws[FLAW_MALFORMED]++)
			trace->first_malformed = offset + packet->offset;
	}
	trace->packet_count += packets->count;
	return 0;
}

static void each_sequence(trace_type *trace,
			  void (*visit)(trace_type *trace, struct prof_perfetto_sequence *sequence))
{
	size_t at = 0;
	for (void *sequence; (sequence = prof_map_next_pointer(&trace->sequences, &at));)
		visit(trace, sequence);
}

static int put_clock(trace_type *trace, struct prof_error *err)
{
	int64_t offset;
	if (!prof_perfetto_clocks_offset(&trace->clocks, BUILTIN_REALTIME, &offset) ||
	    offset >= 0 || offset == INT64_MIN)
		return 0;
	return prof_put_clock(trace->sink, NULL, prof_unix_clock(prof_num_of(-offset)), err);
}

/* The first metric is the default: time if there are spans, and then the most particular. */
int prof_perfetto_trace_finish(trace_type *trace, struct prof_error *err)
{
	struct prof_timeline *timeline = &trace->timeline;
	each_sequence(trace, prof_perfetto_end_heap_dump);
	prof_perfetto_restore_attrs(&trace->repeats, &timeline->sink);
	prof_perfetto_clocks_offset(&trace->clocks, BUILTIN_BOOTTIME, &trace->kernel.shift);
	if (prof_kernel_add_to(&trace->kernel, timeline, err) < 0 ||
	    prof_perfetto_place_waiting(trace, err) < 0 ||
	    prof_perfetto_add_names(&trace->tracks, timeline, err) < 0 ||
	    prof_perfetto_settle_flows(&trace->flows, &timeline->sink, err) < 0)
		return -1;
	if (put_clock(trace, err) < 0 ||
	    prof_perfetto_put_mappings(&trace->stacks, trace->sink, err) < 0 ||
	    prof_timeline_finish(timeline, err) < 0)
		return -1;
	timeline->sink = trace->sink;
	if (prof_perfetto_put_counters(trace, err) < 0 ||
	    prof_perfetto_put_samples(trace, err) < 0 || prof_perfetto_put_charts(trace, err) < 0 ||
	    prof_perfetto_put_heap(trace, err) < 0 ||
	    prof_kernel_put_rest(&trace->kernel, timeline, err) < 0)
		return -1;
	return prof_perfetto_put_findings(trace, err);
}

static void free_sequence(trace_type *trace, struct prof_perfetto_sequence *sequence)
{
	(void)trace;
	prof_perfetto_sequence_clear(sequence);
	prof_buf_free(&sequence->unended_heap_dump);
	free(sequence);
}

void prof_perfetto_trace_free(trace_type *trace)
{
	each_sequence(trace, free_sequence);
	prof_map_free(&trace->sequences);
	prof_perfetto_clocks_free(&trace->clocks);
	prof_perfetto_tracks_free(&trace->tracks);
	prof_perfetto_flows_free(&trace->flows);
	prof_perfetto_repeats_free(&trace->repeats);
	prof_perfetto_stacks_free(&trace->stacks);
	prof_kernel_free(&trace->kernel);
	prof_timeline_free(&trace->timeline);
	prof_buf_free(&trace->attrs);
	prof_buf_free(&trace->json);
	prof_buf_free(&trace->scratch);
	prof_tape_free(&trace->waiting);
	prof_store_free(&trace->store);
	prof_sorter_free(&trace->samples);
	prof_set_free(&trace->samplings);
	prof_set_free(&trace->heap_keys);
	free(trace->heap);
}
