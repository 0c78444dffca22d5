/* An event as a sorter's entry. The key is its time. The bytes are a head, the fields that this
 * announces, and the attrs. */
#include "format/ftrace/events.h"

enum head {
	KIND = 15,
	IN_INTERRUPT = 1 << 4,
	NAME = 1 << 5,
	LEAVER = 1 << 6,
	VALUE = 1 << 7,
};

#define ADD_SIZE(size, condition, field) ((size) += (condition) ? sizeof(field) : 0)
/* One list serves to measure, to pack and to unpack. */
#define EACH_FIELD(DO, at, head, event)                \
	do {                                           \
		DO(at, true, (event)->cpu);            \
		DO(at, true, (event)->tid);            \
		DO(at, true, (event)->subject);        \
		DO(at, (head)&NAME, (event)->name);    \
		DO(at, (head)&LEAVER, (event)->comm);  \
		DO(at, (head)&LEAVER, (event)->state); \
		DO(at, (head)&VALUE, (event)->track);  \
		DO(at, (head)&VALUE, (event)->value);  \
	} while (0)

void prof_kernel_batch_add(struct prof_kernel_batch *batch, const struct prof_kernel_event *event)
{
	unsigned head = event->kind | (event->in_interrupt ? IN_INTERRUPT : 0) |
			(event->name ? NAME : 0) | (event->state ? LEAVER : 0) |
			(event->track || !prof_num_is_zero(event->value) ? VALUE : 0);
	size_t size = 1 + event->attrs.len;
	EACH_FIELD(ADD_SIZE, size, head, event);
	const struct prof_sort_key key = { .major.whole = event->time };
	char *p = prof_sort_batch_add(&batch->events, NULL, &key, size);
	if (!p)
		return;
	*p++ = (char)head;
	EACH_FIELD(PROF_PACK, p, head, event);
	if (event->attrs.len)
		memcpy(p, event->attrs.data, event->attrs.len);
}

static void unpack(const struct prof_sort_entry *entry, struct prof_kernel_event *event)
{
	const char *p = entry->bytes.data;
	uint8_t head = (uint8_t)*p++;
	event->kind = (enum prof_kernel_kind)(head & KIND);
	event->in_interrupt = head & IN_INTERRUPT;
	event->name = event->comm = event->state = event->track = NULL;
	event->value = prof_num_of(0);
	EACH_FIELD(PROF_UNPACK, p, head, event);
	event->attrs = prof_text_between(p, entry->bytes.data + entry->bytes.len);
}

struct reading {
	prof_kernel_visitor *visit;
	void *context;
	struct prof_kernel_cpu *cpus;
	size_t cpu_capacity;
};

static int pass_on(struct reading *reading, struct prof_kernel_event *event, struct prof_error *err)
{
	if (!PROF_GROW(reading->cpus, reading->cpu_capacity, (size_t)event->cpu + 1))
		return prof_fail_memory(err);
	struct prof_kernel_cpu *cpu = &reading->cpus[event->cpu];
	if (event->tid == PROF_KERNEL_UNKNOWN && cpu->is_known)
		event->tid = cpu->tid;
	int result = reading->visit(reading->context, event, cpu, err);
	if (event->kind == PROF_KERNEL_SWITCH)
		*cpu = (struct prof_kernel_cpu){ true, event->subject, event->time, event->name };
	else if (event->kind == PROF_KERNEL_LOSS)
		cpu->is_known = false;
	return result;
}

int prof_kernel_events_read(const struct prof_sorter *sorter, int64_t shift,
			    prof_kernel_visitor *visit, void *context, struct prof_error *err)
{
	struct reading reading = { .visit = visit, .context = context };
	struct prof_sort_reader reader;
	const struct prof_sort_entry *entry;
	struct prof_kernel_event event = { 0 };
	int result = prof_sort_open(&reader, sorter, NULL, err);
	while (result >= 0 && (result = prof_sort_next(&reader, &entry, err)) > 0) {
		unpack(entry, &event);
		result = __builtin_add_overflow(entry->key.major.whole, shift, &event.time)
				 ? prof_fail(err, "a time of the kernel does not fit in 64 bits")
				 : pass_on(&reading, &event, err);
	}
	prof_sort_close(&reader);
	for (size_t i = 0; result == 0 && i < reading.cpu_capacity; i++) {
		event = (struct prof_kernel_event){ .kind = PROF_KERNEL_STOP,
						    .time = event.time,
						    .cpu = (uint16_t)i,
						    .tid = PROF_KERNEL_UNKNOWN };
		result = reading.cpus[i].is_known ? pass_on(&reading, &event, err) : 0;
	}
	free(reading.cpus);
	return result;
}

/* Linux 4.14 gave the higher bits new meanings, and the number does not say which kernel wrote it.
 * But the values that occur in either hardly meet. */
const struct prof_name *prof_kernel_state(uint64_t bits)
{
	static const char letters[] = "SDTtXZxKWPN";
	enum {
		IDLE = 128,
		OLD_IDLE = 1024 | 2,
		PREEMPTED = 256,
		OLD_PARKED = 512
	};
	if (bits == IDLE || bits == OLD_IDLE)
		return prof_name(PROF_TEXT("I"));
	if (!(bits % PREEMPTED) && bits != OLD_PARKED)
		return prof_name(bits ? PROF_TEXT("R+") : PROF_TEXT("R"));
	char text[2 * sizeof letters];
	size_t len = 0;
	for (size_t i = 0; letters[i]; i++) {
		if (bits >> i & 1) {
			text[len++] = '|';
			text[len++] = letters[i];
		}
	}
	return prof_name((struct prof_text){ text + 1, len - 1 });
}

void prof_kernel_batch_free(struct prof_kernel_batch *batch)
{
	prof_sort_batch_free(&batch->events);
	free(batch->sightings);
	prof_buf_free(&batch->attrs);
}
