/* An entry starts with a byte for its kind. A call goes on with its track, its start, the frames
 * that are new, its costs and its attrs. */
#include "filter/link/call-tape.h"

#include "analysis/spans.h"
#include "base/short-numbers.h"
#include "base/sorter-entry.h"

enum entry {
	OTHER_RECORD,
	END_OF_INPUT,
	CALL = 2,	  /* with these flags */
	NEW_THREAD = 4,	  /* or a new input */
	HAS_COUNTERS = 8, /* else its one value is its time */
};

#define FIXED_ROOM (16 * PROF_WIRE_MAX_VARINT)

static inline size_t gap_to_array(const char *at)
{
	return -(uintptr_t)at % sizeof(void *);
}

static bool pack_call(struct prof_call_tape *self, const struct prof_record *rec)
{
	uint32_t index = rec->call->track->index;
	if (!PROF_GROW(self->written.tracks, self->written.capacity, (size_t)index + 1))
		return false;
	struct prof_taped_track *track = &self->written.tracks[index];
	uint32_t fresh = rec->depth - track->depth;
	size_t values_size = rec->value_count * sizeof *rec->values;
	size_t totals_size = rec->value_count * sizeof *rec->call->totals;
	struct prof_buf *buf = &self->tape.tail;
	char *to = prof_buf_reserve(buf, FIXED_ROOM + fresh * sizeof *rec->stack + values_size +
						 totals_size + rec->attrs.len);
	if (!to)
		return false;
	bool is_new = rec->thread != track->thread || rec->input != track->input;
	bool has_counters = rec->value_count != 1 || rec->values[0].metric != self->time;
	*to++ = (char)(CALL | (is_new ? NEW_THREAD : 0) | (has_counters ? HAS_COUNTERS : 0));
	to = prof_wire_format_varint(prof_wire_format_varint(to, index), fresh);
	PROF_PACK(to, is_new, rec->thread);
	PROF_PACK(to, is_new, rec->input);
	to = prof_short_put(to, rec->time, track->time);
	for (uint32_t level = track->depth; level < rec->depth; level++)
		PROF_PACK(to, true, rec->stack[level]);
	if (has_counters) {
		to = prof_wire_format_varint(to, rec->value_count);
		to = mempcpy(to + gap_to_array(to), rec->values, values_size);
		to = mempcpy(to, rec->call->totals, totals_size);
	} else {
		to = prof_short_put(prof_short_put(to, rec->values[0].amount, 0),
				    rec->call->totals[0], 0);
	}
	to = prof_wire_format_varint(to, rec->attrs.len);
	if (rec->attrs.len)
		to = mempcpy(to, rec->attrs.data, rec->attrs.len);
	buf->len = (size_t)(to - buf->data);
	*track = (struct prof_taped_track){ .thread = rec->thread,
					    .input = rec->input,
					    .time = rec->time.whole,
					    .depth = rec->depth - 1 };
	return true;
}

int prof_call_tape_add(struct prof_call_tape *tape, const struct prof_record *rec,
		       struct prof_error *err)
{
	struct prof_buf *tail = &tape->tape.tail;
	size_t before = tail->len;
	if (!tape->time)
		tape->time = prof_metric_time();
	if (!rec->call)
		prof_buf_putc(tail, OTHER_RECORD);
	if (rec->call ? !pack_call(tape, rec)
		      : !prof_record_pack(&tape->written.packing, rec, tail))
		return prof_fail_memory(err);
	tape->count++;
	return prof_tape_wrote(&tape->store, &tape->tape, tail->len - before, err);
}

int prof_call_tape_end_input(struct prof_call_tape *tape, struct prof_error *err)
{
	tape->count++;
	return prof_tape_write(&tape->store, &tape->tape, &(char){ END_OF_INPUT }, 1, err);
}

static int pass_call(struct prof_call_tape *self, unsigned flags, struct prof_sink *sink,
		     struct prof_error *err)
{
	const char *at = self->tape.head.data + self->tape.at;
	self->track = (uint32_t)prof_short_take_uint(&at);
	if (!PROF_GROW(self->read.tracks, self->read.capacity, (size_t)self->track + 1))
		return prof_fail_memory(err);
	struct prof_taped_track *track = &self->read.tracks[self->track];
	uint32_t depth = track->depth + (uint32_t)prof_short_take_uint(&at);
	if (!PROF_GROW(track->stack, track->capacity, depth))
		return prof_fail_memory(err);
	PROF_UNPACK(at, flags & NEW_THREAD, track->thread);
	PROF_UNPACK(at, flags & NEW_THREAD, track->input);
	struct prof_num start = prof_short_take(&at, track->time), total;
	track->time = start.whole;
	for (uint32_t level = track->depth; level < depth; level++)
		PROF_UNPACK(at, true, track->stack[level]);
	track->depth = depth - 1;

	struct prof_value self_time = { .metric = self->time };
	struct prof_call call = { .totals = &total };
	struct prof_record rec = { .kind = PROF_SAMPLE,
				   .has_time = true,
				   .depth = depth,
				   .value_count = 1,
				   .stack = track->stack,
				   .values = &self_time,
				   .time = start,
				   .thread = track->thread,
				   .input = track->input,
				   .call = &call };
	if (flags & HAS_COUNTERS) {
		rec.value_count = (uint32_t)prof_short_take_uint(&at);
		rec.values = (const void *)(at + gap_to_array(at));
		call.totals = (const void *)(rec.values + rec.value_count);
		at = (const void *)(call.totals + rec.value_count);
	} else {
		self_time.amount = prof_short_take(&at, 0);
		total = prof_short_take(&at, 0);
	}
	rec.attrs.len = prof_short_take_uint(&at);
	rec.attrs.data = at;
	self->tape.at = (size_t)(at - self->tape.head.data) + rec.attrs.len;
	return prof_sink_put(sink, &rec, err);
}

static int pass_other(struct prof_call_tape *self, struct prof_sink *sink, struct prof_error *err)
{
	struct prof_record rec;
	self->tape.at =
		prof_record_unpack(&self->read.packing, &self->tape.head, self->tape.at, &rec);
	return prof_sink_put(sink, &rec, err);
}

int prof_call_tape_pass_one(struct prof_call_tape *tape, struct prof_sink *sink,
			    struct prof_error *err)
{
	if (!tape->count)
		return 0;
	tape->count--;
	uint8_t kind;
	if (prof_tape_read(&tape->store, &tape->tape, &kind, 1, err) < 0)
		return -1;
	int result = kind & CALL	    ? pass_call(tape, kind, sink, err)
		     : kind == END_OF_INPUT ? prof_sink_end_input(sink, err)
					    : pass_other(tape, sink, err);
	return result < 0 ? -1 : 1;
}

void prof_call_tape_free(struct prof_call_tape *tape)
{
	for (size_t i = 0; i < tape->read.capacity; i++)
		free(tape->read.tracks[i].stack);
	free(tape->read.tracks);
	free(tape->written.tracks);
	prof_tape_free(&tape->tape);
	prof_store_free(&tape->store);
}
