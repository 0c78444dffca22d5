#include "format/perf-data/sample.h"

#define WORD sizeof(uint64_t)
#define TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

static inline uint64_t take_if(struct prof_perf_fields *fields, bool present)
{
	return present ? prof_perf_u64(fields) : 0;
}

static size_t bytes_for(uint64_t words)
{
	return __builtin_popcountll(words) * WORD;
}

/* A group has its times once, before its counters; a lone counter has them after its total. */
static struct prof_text take_counters(struct prof_perf_fields *fields, uint64_t format)
{
	size_t size = WORD + bytes_for(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
	if (!(format & PERF_FORMAT_GROUP))
		return prof_perf_take(fields, size + bytes_for(format & TIMES));
	uint64_t count = prof_perf_u64(fields);
	prof_perf_take(fields, bytes_for(format & TIMES));
	return prof_perf_take_array(fields, count, size);
}

void prof_perf_take_counter(struct prof_perf_fields *counters, uint64_t read_format, uint64_t *id,
			    uint64_t *total)
{
	*total = prof_perf_u64(counters);
	if (!(read_format & PERF_FORMAT_GROUP))
		prof_perf_take(counters, bytes_for(read_format & TIMES));
	*id = take_if(counters, read_format & PERF_FORMAT_ID);
	take_if(counters, read_format & PERF_FORMAT_LOST);
}

static void take_user_state(struct prof_perf_sample *sample, struct prof_perf_fields *fields)
{
	enum {
		BRANCH_COUNTERS = 1 << 19
	};
	const struct perf_event_attr *attr = sample->attr;
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK) {
		uint64_t count = prof_perf_u64(fields);
		take_if(fields, attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX);
		prof_perf_take_array(fields, count,
				     sizeof(struct perf_branch_entry) +
					     bytes_for(attr->branch_sample_type & BRANCH_COUNTERS));
	}
	sample->abi = prof_perf_u64(fields);
	if (sample->abi != PERF_SAMPLE_REGS_ABI_NONE)
		sample->registers = prof_perf_take(fields, bytes_for(attr->sample_regs_user));
	sample->stack = prof_perf_take(fields, prof_perf_u64(fields));
	uint64_t filled = take_if(fields, sample->stack.len);
	sample->stack_is_cut = filled == sample->stack.len;
	fields->overrun |= filled > sample->stack.len;
	sample->stack.len = filled;
}

/* The sample's own fields describe the BPF program that made it. The waiting thread's are in here.
 */
static int take_off_cpu(struct prof_perf_sample *sample, struct prof_text raw,
			struct prof_error *err)
{
	struct prof_perf_fields fields = prof_perf_fields_of(raw);
	sample->mode = PERF_RECORD_MISC_USER;
	sample->address = 0;
	sample->pid = (int32_t)prof_perf_u32(&fields);
	sample->tid = (int32_t)prof_perf_u32(&fields);
	sample->period = prof_perf_u64(&fields);
	sample->chain = prof_perf_take_array(&fields, prof_perf_u64(&fields), WORD);
	return prof_perf_check(&fields, "an off-CPU sample", err);
}

/* From the thread to the processor. */
static inline void take_origin(struct prof_perf_sample *sample, struct prof_perf_fields *fields,
			       uint64_t type)
{
	if (type & PERF_SAMPLE_TID) {
		sample->pid = (int32_t)prof_perf_u32(fields);
		sample->tid = (int32_t)prof_perf_u32(fields);
	}
	sample->time = take_if(fields, type & PERF_SAMPLE_TIME);
	take_if(fields, type & PERF_SAMPLE_ADDR);
	take_if(fields, type & PERF_SAMPLE_ID);
	take_if(fields, type & PERF_SAMPLE_STREAM_ID);
	sample->cpu = (uint32_t)take_if(fields, type & PERF_SAMPLE_CPU);
}

int prof_perf_switch_parse(struct prof_perf_sample *sample, const struct prof_perf_event *event,
			   const struct prof_perf_record *record, struct prof_error *err)
{
	struct prof_perf_fields fields = prof_perf_fields_of(prof_perf_body(record));
	*sample = (struct prof_perf_sample){ .attr = &event->attr };
	take_if(&fields, record->header.type == PERF_RECORD_SWITCH_CPU_WIDE); /* the other thread */
	take_origin(sample, &fields, event->attr.sample_type & ~(uint64_t)PERF_SAMPLE_ADDR);
	return prof_perf_check(&fields, "a record", err);
}

int prof_perf_sample_parse(struct prof_perf_sample *sample, const struct prof_perf_event *event,
			   const struct prof_perf_record *record, struct prof_error *err)
{
	struct prof_perf_fields fields = prof_perf_fields_of(prof_perf_body(record));
	const struct perf_event_attr *attr = &event->attr;
	uint64_t type = attr->sample_type;
	*sample = (struct prof_perf_sample){
		.attr = attr,
		.mode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK,
	};
	take_if(&fields, type & PERF_SAMPLE_IDENTIFIER);
	sample->address = take_if(&fields, type & PERF_SAMPLE_IP);
	take_origin(sample, &fields, type);
	sample->period = type & PERF_SAMPLE_PERIOD ? prof_perf_u64(&fields) : event->period;
	if (type & PERF_SAMPLE_READ)
		sample->counters = take_counters(&fields, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		sample->chain = prof_perf_take_array(&fields, prof_perf_u64(&fields), WORD);
	if (type & PERF_SAMPLE_RAW) {
		sample->raw = prof_perf_take(&fields, prof_perf_u32(&fields));
		if (event->is_off_cpu)
			return take_off_cpu(sample, sample->raw, err);
	}
	if (type & PERF_SAMPLE_REGS_USER && type & PERF_SAMPLE_STACK_USER)
		take_user_state(sample, &fields);
	return prof_perf_check(&fields, "a sample", err);
}
