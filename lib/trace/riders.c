/* Riders stand before an interval's attrs, each as a tag and the bytes of a struct. The tags are
 * control bytes, which attrs never hold. */
#include "trace/riders.h"

#include "base/find.h"
#include "trace/lanes.h"

enum tag {
	FLOW = 1,
	REGION_END,
	READING,
	CHANGE,
};

/* A map's value may not be 0, which takes one bit of each word. */
#define IDS_PER_WORD 63
#define WORD_IN_USE ((uint64_t)1 << IDS_PER_WORD)

struct bit {
	uint64_t word, mask;
};

/* Most ids count up, so neighbours share a word. */
static struct bit bit_of(const struct prof_flow_rider *flow)
{
	return (struct bit){ prof_hash_int(flow->space + 1) + flow->id / IDS_PER_WORD,
			     (uint64_t)1 << flow->id % IDS_PER_WORD };
}

static void add_rider(struct prof_ride_batch *batch, enum tag tag, const void *rider, size_t size)
{
	prof_buf_putc(&batch->riders, (char)tag);
	prof_buf_put(&batch->riders, rider, size);
}

void prof_ride_flow(struct prof_ride_batch *batch, const struct prof_flow_rider *flow)
{
	add_rider(batch, FLOW, flow, sizeof *flow);
	if (flow->role != PROF_FLOW_START) {
		struct bit bit = bit_of(flow);
		prof_buf_put(&batch->effects, &bit, sizeof bit);
	}
}

void prof_ride_region_end(struct prof_ride_batch *batch)
{
	prof_buf_putc(&batch->riders, REGION_END);
}

void prof_ride_reading(struct prof_ride_batch *batch, struct prof_value reading)
{
	add_rider(batch, READING, &reading, sizeof reading);
}

void prof_ride_change(struct prof_ride_batch *batch, struct prof_value change)
{
	add_rider(batch, CHANGE, &change, sizeof change);
}

void prof_ride_add(struct prof_ride_batch *batch, struct prof_interval *interval)
{
	const struct prof_buf *all = &batch->attrs;
	if (batch->riders.len) {
		prof_buf_put_text(&batch->riders, prof_buf_text(all));
		all = &batch->riders;
	}
	interval->attrs = prof_buf_text(all);
	prof_timeline_batch_add(&batch->intervals, interval);
	batch->riders.len = batch->attrs.len = 0;
}

void prof_ride_add_as_mark(struct prof_ride_batch *batch, struct prof_interval *span,
			   bool wants_attrs)
{
	struct prof_num duration = span->times.end;
	if (wants_attrs && prof_num_subtract(&duration, span->times.start) &&
	    !prof_num_is_zero(duration))
		prof_attrs_add_num(&batch->attrs, PROF_TEXT("duration"), duration);
	span->kind = PROF_INTERVAL_POINT;
	span->flags = 0;
	span->times.end = span->times.start;
	prof_ride_add(batch, span);
}

void prof_ride_add_async(struct prof_ride_batch *batch, struct prof_interval *span, uint64_t id)
{
	struct prof_interval end = *span;
	span->group = end.group = (prof_hash(&span->times, sizeof span->times) + 2 * id) | 1;
	span->kind = PROF_INTERVAL_BEGIN;
	span->times.end = span->times.start;
	prof_ride_add(batch, span);
	end.kind = PROF_INTERVAL_END;
	end.times.start = end.times.end;
	prof_ride_add(batch, &end);
}

void prof_ride_batch_free(struct prof_ride_batch *batch)
{
	prof_buf_free(&batch->attrs);
	prof_buf_free(&batch->riders);
	prof_buf_free(&batch->effects);
	prof_timeline_batch_free(&batch->intervals);
}

int prof_ride_take(struct prof_ride *ride, struct prof_ride_batch *batch, struct prof_error *err)
{
	struct bit bit;
	for (size_t at = 0; at + sizeof bit <= batch->effects.len; at += sizeof bit) {
		memcpy(&bit, batch->effects.data + at, sizeof bit);
		prof_map_put(&ride->awaited, bit.word,
			     prof_map_get(&ride->awaited, bit.word) | bit.mask | WORD_IN_USE);
	}
	batch->effects.len = 0;
	/* After a failed allocation, a rider may lack its bytes. */
	if (prof_memory_check(err) < 0)
		return -1;
	return prof_timeline_take(&ride->timeline, &batch->intervals, err);
}

static bool claim_start(struct prof_ride *ride, const struct prof_flow_rider *flow)
{
	struct bit bit = bit_of(flow);
	uint64_t word = prof_map_get(&ride->awaited, bit.word);
	return word & bit.mask && prof_map_put(&ride->awaited, bit.word, word & ~bit.mask);
}

static int put_flow(struct prof_ride *ride, const struct prof_record *carrier,
		    const struct prof_flow_rider *flow, bool is_bound, struct prof_error *err)
{
	if (flow->role == PROF_FLOW_START && !claim_start(ride, flow))
		return 0;
	ride->id.len = ride->trace_len;
	prof_buf_put_hex(&ride->id, flow->space);
	prof_buf_putc(&ride->id, '.');
	prof_buf_put_hex(&ride->id, flow->id);
	ride->attrs.len = 0;
	prof_attrs_add_flow(&ride->attrs,
			    &(struct prof_flow){ prof_buf_text(&ride->id), flow->role, false });
	if (!is_bound)
		prof_buf_puts(&ride->attrs, PROF_FLOW_UNBOUND);
	struct prof_record mark = *carrier;
	mark.kind = PROF_MARK;
	mark.value_count = 0;
	mark.stack = &flow->name;
	mark.attrs = prof_buf_text(&ride->attrs);
	return prof_sink_put(ride->sink.next, &mark, err);
}

/* Takes the next rider off *rest and returns its tag, or 0 if only attrs are left. */
static enum tag take_rider(struct prof_text *rest, const char **rider)
{
	static const size_t sizes[] = { [FLOW] = sizeof(struct prof_flow_rider),
					[READING] = sizeof(struct prof_value),
					[CHANGE] = sizeof(struct prof_value) };
	unsigned tag = rest->len ? (unsigned char)*rest->data : 0;
	if (!tag || tag > CHANGE || rest->len <= sizes[tag])
		return 0;
	*rider = rest->data + 1;
	*rest = prof_text_between(*rider + sizes[tag], rest->data + rest->len);
	return tag;
}

static int add_value(struct prof_ride *ride, struct prof_record *rec, enum tag tag,
		     const char *rider, struct prof_error *err)
{
	struct prof_value value;
	memcpy(&value, rider, sizeof value);
	if (tag == CHANGE) {
		if (ride->sum_thread == rec->thread &&
		    !prof_num_add(&value.amount, ride->sum.amount))
			return prof_fail_overflow(err);
		ride->sum = value;
		ride->sum_thread = rec->thread;
	}
	if (!PROF_GROW(ride->values, ride->value_capacity, (size_t)rec->value_count + 1))
		return prof_fail_memory(err);
	ride->values[rec->value_count++] = value;
	rec->values = ride->values;
	return 0;
}

/* A point that is an effect does not make an effect of the span around it. */
static int put_flows(struct prof_ride *ride, const struct prof_record *carrier, uint32_t depth,
		     struct prof_error *err)
{
	struct prof_text rest = carrier->attrs;
	const char *rider;
	for (enum tag tag; (tag = take_rider(&rest, &rider));) {
		if (tag == REGION_END)
			ride->region_thread = NULL;
		if (tag != FLOW)
			continue;
		struct prof_flow_rider flow;
		memcpy(&flow, rider, sizeof flow);
		bool is_bound =
			carrier->kind == PROF_ENTER || (depth && flow.role != PROF_FLOW_END);
		if (put_flow(ride, carrier, &flow, is_bound, err) < 0)
			return -1;
		if (flow.opens_region) {
			ride->region = flow;
			ride->region_thread = carrier->thread;
			ride->region_depth = depth;
		}
	}
	return 0;
}

/* No format is written back from these, and a writer that gave the span its end again would make
 * it cross its neighbour. */
static void forget_clipping(struct prof_text *attrs)
{
	const char *at = prof_text_starts(*attrs, PROF_CLIPPED_FROM ":=")
				 ? attrs->data
				 : prof_find_word(*attrs, ";" PROF_CLIPPED_FROM ":=");
	if (at)
		*attrs = prof_text_between(attrs->data, at);
}

static int put(struct prof_sink *self, const struct prof_record *carrier, struct prof_error *err)
{
	struct prof_ride *ride = (struct prof_ride *)self;
	if (carrier->kind == PROF_META)
		return prof_sink_put(self->next, carrier, err);
	uint32_t thread = carrier->thread->identity->id;
	if (!PROF_GROW(ride->depths, ride->depth_capacity, (size_t)thread + 1))
		return prof_fail_memory(err);
	uint32_t depth = ride->depths[thread];
	ride->depths[thread] += (carrier->kind == PROF_ENTER) - (carrier->kind == PROF_LEAVE);

	struct prof_record rec = *carrier;
	const char *rider;
	for (enum tag tag; (tag = take_rider(&rec.attrs, &rider));)
		if (tag >= READING && rec.kind == PROF_MARK &&
		    add_value(ride, &rec, tag, rider, err) < 0)
			return -1;
	if (rec.kind == PROF_LEAVE)
		forget_clipping(&rec.attrs);
	if (prof_sink_put(self->next, &rec, err) < 0)
		return -1;
	if (rec.kind == PROF_ENTER && rec.thread == ride->region_thread &&
	    depth == ride->region_depth && put_flow(ride, &rec, &ride->region, true, err) < 0)
		return -1;
	return rec.kind == PROF_LEAVE ? 0 : put_flows(ride, carrier, depth, err);
}

void prof_ride_init(struct prof_ride *ride, struct prof_sink *sink)
{
	*ride = (struct prof_ride){
		.sink = { .wants = sink->wants, .next = sink, .put = put },
		.wants_attrs = sink->wants & PROF_WANT_EVENT_ATTRS,
	};
	ride->timeline.sink = ride->wants_attrs ? &ride->sink : sink;
}

int prof_ride_finish(struct prof_ride *ride, uint64_t trace_hash, struct prof_error *err)
{
	prof_flow_start_id(&ride->id, trace_hash);
	ride->trace_len = ride->id.len;
	return prof_timeline_finish(&ride->timeline, err);
}

void prof_ride_free(struct prof_ride *ride)
{
	prof_timeline_free(&ride->timeline);
	prof_map_free(&ride->awaited);
	prof_buf_free(&ride->id);
	prof_buf_free(&ride->attrs);
	free(ride->depths);
	free(ride->values);
}
