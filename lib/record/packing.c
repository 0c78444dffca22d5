/* An entry is a varint of flags, the numbers that they announce, and then the stack, the values
 * and the texts. Arrays are aligned, so that they can be used where they lie. */
#include "record/packing.h"

#include "base/short-numbers.h"

#define NUMBERS_ROOM (16 * PROF_WIRE_MAX_VARINT)

enum flag {
	KIND = 7,
	HAS_TIME = 1 << 3,
	HAS_DURATION = 1 << 4,
	NEW_THREAD = 1 << 5,
	HAS_ARRAYS = 1 << 6, /* else it has one frame and no values */
	GRAPH = 1 << 7,
	NO_DEFAULT = 1 << 8,
	SPELLED = 1 << 9,
	NEW_INPUT = 1 << 10,
};

static inline char *put_bytes(char *to, const void *from, size_t len)
{
	return len ? mempcpy(to, from, len) : to;
}

static inline char *put_text(char *to, struct prof_text text)
{
	return put_bytes(prof_wire_format_varint(to, text.len), text.data, text.len);
}

static unsigned flags_of(const struct prof_packing *packing, const struct prof_record *rec)
{
	return rec->kind | (rec->has_time ? HAS_TIME : 0) | (rec->has_duration ? HAS_DURATION : 0) |
	       (rec->thread != packing->thread ? NEW_THREAD : 0) |
	       (rec->input != packing->input ? NEW_INPUT : 0) |
	       (rec->depth != 1 || rec->value_count ? HAS_ARRAYS : 0) | (rec->graph ? GRAPH : 0) |
	       (rec->no_default ? NO_DEFAULT : 0) | (rec->spelled_stack.len ? SPELLED : 0);
}

bool prof_record_pack(struct prof_packing *packing, const struct prof_record *rec,
		      struct prof_buf *buf)
{
	size_t stack_size = rec->depth * sizeof *rec->stack;
	size_t values_size = rec->value_count * sizeof *rec->values;
	char *to = prof_buf_reserve(buf, NUMBERS_ROOM + stack_size + values_size + rec->attrs.len +
						 rec->spelled_stack.len + rec->spelled_sites.len);
	if (!to)
		return false;
	unsigned flags = flags_of(packing, rec);
	to = prof_wire_format_varint(to, flags);
	if (flags & HAS_TIME) {
		to = prof_short_put(to, rec->time, packing->time);
		packing->time = rec->time.whole;
	}
	if (flags & HAS_DURATION)
		to = prof_short_put(to, rec->duration, 0);
	if (rec->kind == PROF_ARC)
		to = prof_short_put(to, prof_num_of(rec->calls), 0);
	if (flags & NEW_THREAD)
		to = put_bytes(to, &rec->thread, sizeof rec->thread);
	packing->thread = rec->thread;
	if (flags & NEW_INPUT)
		to = put_bytes(to, &rec->input, sizeof rec->input);
	packing->input = rec->input;
	if (flags & HAS_ARRAYS) {
		to = prof_wire_format_varint(prof_wire_format_varint(to, rec->depth),
					     rec->value_count);
		to += -(uintptr_t)to % sizeof(void *);
		to = put_bytes(put_bytes(to, rec->stack, stack_size), rec->values, values_size);
	} else {
		to = put_bytes(to, rec->stack, sizeof *rec->stack);
	}
	to = put_text(to, rec->attrs);
	if (flags & SPELLED)
		to = put_text(put_text(to, rec->spelled_stack), rec->spelled_sites);
	buf->len = (size_t)(to - buf->data);
	return true;
}

static inline const void *take_bytes(const char **at, size_t len)
{
	*at += len;
	return *at - len;
}

static inline struct prof_text take_text(const char **at)
{
	size_t len = prof_short_take_uint(at);
	return (struct prof_text){ take_bytes(at, len), len };
}

size_t prof_record_unpack(struct prof_packing *packing, const struct prof_buf *from, size_t offset,
			  struct prof_record *rec)
{
	const char *at = from->data + offset;
	uint64_t flags = prof_short_take_uint(&at);
	*rec = (struct prof_record){ .kind = flags & KIND,
				     .has_time = flags & HAS_TIME,
				     .has_duration = flags & HAS_DURATION,
				     .graph = flags & GRAPH,
				     .no_default = flags & NO_DEFAULT,
				     .depth = 1,
				     .stack = &packing->frame };
	if (flags & HAS_TIME) {
		rec->time = prof_short_take(&at, packing->time);
		packing->time = rec->time.whole;
	}
	if (flags & HAS_DURATION)
		rec->duration = prof_short_take(&at, 0);
	if (rec->kind == PROF_ARC)
		rec->calls = prof_short_take(&at, 0).whole;
	if (flags & NEW_THREAD)
		memcpy(&packing->thread, take_bytes(&at, sizeof rec->thread), sizeof rec->thread);
	rec->thread = packing->thread;
	if (flags & NEW_INPUT)
		memcpy(&packing->input, take_bytes(&at, sizeof rec->input), sizeof rec->input);
	rec->input = packing->input;
	if (flags & HAS_ARRAYS) {
		rec->depth = (uint32_t)prof_short_take_uint(&at);
		rec->value_count = (uint32_t)prof_short_take_uint(&at);
		at += -(uintptr_t)at % sizeof(void *);
		rec->stack = take_bytes(&at, rec->depth * sizeof *rec->stack);
		rec->values = take_bytes(&at, rec->value_count * sizeof *rec->values);
	} else {
		memcpy(&packing->frame, take_bytes(&at, sizeof *rec->stack), sizeof *rec->stack);
	}
	rec->attrs = take_text(&at);
	if (flags & SPELLED) {
		rec->spelled_stack = take_text(&at);
		rec->spelled_sites = take_text(&at);
	}
	return (size_t)(at - from->data);
}
