/* Recognises a trace. Any thread takes a block's packets apart, and then they are read in order. */
#include <inttypes.h>

#include "base/cutter.h"
#include "base/pipeline.h"
#include "format/perfetto/emit.h"
#include "format/perfetto/ftrace.h"
#include "format/perfetto/perfetto.h"
#include "format/perfetto/trace.h"
#include "record/meta.h"

/* With its packets, a block should fit a core's own cache. */
#define BLOCK_SIZE PROF_BUFFER_SIZE(128 << 10)
#define PROBED_PACKETS 4

enum verdict {
	FOREIGN = -1,
	UNSURE,
	OURS
};

static enum verdict judge_field(const struct prof_wire_field *field)
{
	bool is_message = field->type == PROF_WIRE_BYTES;
	char first = (char)(is_message && field->bytes.len ? *field->bytes.data : 0);
	switch (field->number) {
	case PACKET_TRUSTED_UID:
	case PACKET_TIMESTAMP:
	case PACKET_SEQUENCE_ID:
		return field->type == PROF_WIRE_VARINT ? OURS : FOREIGN;
	case PACKET_TRACK_EVENT:
	case PACKET_TRACK_DESCRIPTOR:
	case PACKET_TRACE_CONFIG:
	case PACKET_SYNCHRONIZATION_MARKER:
	case PACKET_DEFLATED:
	case PACKET_ZSTD:
		return is_message ? OURS : FOREIGN;
	/* Other formats have messages with these numbers, but not with such a start. */
	case PACKET_FTRACE_EVENTS:
		return !is_message ? FOREIGN : first == '\10' ? OURS : UNSURE;
	case PACKET_PROCESS_TREE:
	case PACKET_CLOCK_SNAPSHOT:
		return first == '\n' || first == '\22' ? OURS : UNSURE;
	default:
		return UNSURE;
	}
}

static enum verdict judge_packet(struct prof_text packet, bool is_whole)
{
	enum verdict verdict = UNSURE;
	struct prof_wire_field field;
	for (enum prof_wire_status status;
	     (status = prof_wire_take(&packet, &field)) != PROF_WIRE_END;) {
		if (status == PROF_WIRE_MALFORMED || (status == PROF_WIRE_CUT && is_whole))
			return FOREIGN;
		enum verdict own = judge_field(&field);
		verdict = own ? own : verdict;
		if (verdict == FOREIGN || status == PROF_WIRE_CUT)
			break;
	}
	return verdict;
}

/* There is no signature. Text that starts with a blank line can pass for a packet, or a cut one. */
static bool probe(const struct prof_input *in)
{
	struct prof_text rest = prof_input_window(in);
	bool is_ours = false;
	for (unsigned count = 0; rest.len && (count < PROBED_PACKETS || !is_ours); count++) {
		struct prof_wire_field packet;
		enum prof_wire_status status = prof_wire_take(&rest, &packet);
		if (status == PROF_WIRE_MALFORMED || packet.number != TRACE_PACKET ||
		    packet.type != PROF_WIRE_BYTES)
			return false;
		enum verdict verdict = judge_packet(packet.bytes, status == PROF_WIRE_FIELD);
		if (verdict == FOREIGN)
			return false;
		if (status == PROF_WIRE_CUT)
			return is_ours || (verdict == OURS && packet.value > INT8_MAX);
		is_ours |= verdict == OURS;
	}
	return is_ours;
}

struct block {
	struct prof_buf bytes;
	uint64_t offset;
	struct prof_perfetto_packets packets;
	bool has_more;
	struct prof_kernel_batch kernel;
};

struct decoder {
	struct prof_cutter cutter;
	uint64_t taken;
	struct block blocks[PROF_MAX_SLOTS];
	struct prof_perfetto_trace trace;
	/* Where the packets stop, if the input goes on. */
	_Atomic bool has_stopped;
	bool is_cut;
	uint64_t stop;
};

static size_t whole_packets(const void *context, struct prof_text bytes)
{
	(void)context;
	return prof_perfetto_whole_packets(bytes);
}

static int take(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct decoder *decoder = context;
	struct block *block = &decoder->blocks[task->slot];
	block->bytes.len = 0;
	while (!block->bytes.len && !decoder->cutter.ended && !decoder->has_stopped)
		if (prof_cutter_take(&decoder->cutter, &block->bytes, err) < 0)
			return -1;
	block->offset = decoder->taken;
	decoder->taken += block->bytes.len;
	return block->bytes.len > 0;
}

static void split(struct block *block)
{
	struct prof_perfetto_packets *packets = &block->packets;
	block->has_more = prof_perfetto_packets_split(packets);
	for (size_t i = 0, field = 0; packets->has_ftrace && i < packets->count; i++) {
		struct prof_perfetto_packet *packet = &packets->packets[i];
		for (size_t end = field + packet->field_count; field < end; field++) {
			struct prof_error ignored;
			if (packets->fields[field].number == PACKET_FTRACE_EVENTS &&
			    !packet->machine &&
			    prof_perfetto_read_ftrace(&block->kernel,
						      prof_perfetto_bytes(&packets->fields[field]),
						      &ignored) < 0)
				packet->has |= HAS_FAULT;
		}
	}
	prof_kernel_batch_sort(&block->kernel);
}

static int work(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct block *block = &((struct decoder *)context)->blocks[task->slot];
	prof_perfetto_packets_start(&block->packets, prof_buf_text(&block->bytes));
	split(block);
	return prof_memory_check(err);
}

static int commit(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct decoder *decoder = context;
	struct block *block = &decoder->blocks[task->slot];
	if (decoder->has_stopped)
		return 0;
	for (;; split(block)) {
		if (prof_perfetto_take_packets(&decoder->trace, &block->packets, block->offset,
					       err) < 0 ||
		    prof_kernel_take(&decoder->trace.kernel, &block->kernel, err) < 0)
			return -1;
		if (!block->has_more)
			break;
	}
	struct prof_text rest = block->packets.rest;
	if (rest.len) {
		decoder->stop = block->offset + block->bytes.len - rest.len;
		decoder->is_cut = !prof_perfetto_whole_packets(rest);
		decoder->has_stopped = true;
	}
	return prof_memory_check(err);
}

static int finish(struct decoder *decoder, const struct prof_input *in, struct prof_error *err)
{
	struct prof_perfetto_trace *trace = &decoder->trace;
	bool is_corrupt = decoder->has_stopped && !decoder->is_cut;
	if (trace->packet_count == trace->flaws[FLAW_MALFORMED] &&
	    (is_corrupt || trace->packet_count))
		return prof_fail_byte(err, 0, "corrupt: this is not a Perfetto packet");
	if (prof_perfetto_trace_finish(trace, err) < 0 ||
	    prof_put_warning(trace->sink, in->name, "truncated", is_corrupt, err,
			     "byte %" PRIu64 ": corrupt, or a packet longer than %zu MiB; "
			     "only the packets before it were read",
			     decoder->stop, PROF_MAX_LINE >> 20) < 0 ||
	    prof_put_warning(trace->sink, in->name, "truncated",
			     !is_corrupt && (decoder->is_cut || in->was_cut), err,
			     "cut off at byte %" PRIu64 "; every complete packet was read",
			     in->end_offset) < 0)
		return prof_error_at(err, PROF_PLACE_NONE, 0);
	return 0;
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	struct decoder *decoder = prof_alloc(1, sizeof *decoder);
	if (!decoder)
		return prof_fail_memory(err);
	in->allow_cut = true;
	decoder->cutter = (struct prof_cutter){ .in = in,
						.size = BLOCK_SIZE,
						.whole_records = whole_packets };
	prof_perfetto_trace_init(&decoder->trace, in->name, sink, request->async);
	const struct prof_pipeline pipeline = { decoder, take, work, commit };
	int result = prof_pipeline_run(&pipeline, err);
	for (size_t i = 0; i < PROF_MAX_SLOTS; i++) {
		prof_buf_free(&decoder->blocks[i].bytes);
		prof_perfetto_packets_free(&decoder->blocks[i].packets);
		prof_kernel_batch_free(&decoder->blocks[i].kernel);
	}
	prof_buf_free(&decoder->cutter.carried);
	if (result == 0)
		result = finish(decoder, in, err);
	prof_perfetto_trace_free(&decoder->trace);
	free(decoder);
	return result;
}

const struct prof_format prof_perfetto_format = {
	.name = "perfetto",
	.probe = probe,
	.decode = decode,
	.emit = prof_perfetto_emitter_new,
	.options = "async",
	.file_names = "*.@(pftrace|perfetto-trace)",
	.what = "a Perfetto trace",
	.extension = "pftrace",
	.is_binary = true,
};
