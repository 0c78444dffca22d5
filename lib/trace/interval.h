/* A trace's event before it is known where it nests, and its compact form. */
#ifndef PROF_TRACE_INTERVAL_H
#define PROF_TRACE_INTERVAL_H
#include "record/record.h"

enum prof_interval_kind {
	PROF_INTERVAL_SPAN,
	PROF_INTERVAL_BEGIN, /* for this and what follows, end equals start */
	PROF_INTERVAL_END,
	PROF_INTERVAL_POINT,
	PROF_INTERVAL_META,
};

enum prof_interval_flag {
	PROF_INTERVAL_START_READING = 1 << 3,
	PROF_INTERVAL_END_READING = 1 << 4,
	PROF_INTERVAL_DETAIL = 1 << 5,
	PROF_INTERVAL_UNTIMED = 1 << 6,
	PROF_INTERVAL_UNCLOSED = 1 << 7, /* a span that gets no leave; its end is the latest time */
	PROF_INTERVAL_CHILD_FIRST = 1 << 8, /* spans with equal times came innermost first */
	PROF_INTERVAL_LEAF = 1 << 9,	    /* a span that holds no other */
	PROF_INTERVAL_FIRM = 1 << 10, /* a span that clips those that cross it, by any amount */
};

struct prof_times {
	struct prof_num start, end;
};

struct prof_interval {
	enum prof_interval_kind kind;
	unsigned flags;
	struct prof_times times;
	const struct prof_frame *frame; /* or NULL */
	struct prof_text attrs;

	/* Each of these has meaning only with its flag. */
	struct prof_times readings; /* of a running counter */
	struct prof_interval_detail {
		const struct prof_thread *thread;
		uint64_t group;		/* if not 0, the span nests only in its own group */
		uint64_t end_attrs_len; /* this much at the end of attrs is for the leave alone */
	} detail;
};

/* The order in which spans nest: by start, the longer first. */
static inline bool prof_times_before(const struct prof_times *a, const struct prof_times *b)
{
	if (a->start.whole != b->start.whole)
		return a->start.whole < b->start.whole;
	if (a->start.billionths != b->start.billionths)
		return a->start.billionths < b->start.billionths;
	return prof_num_less(b->end, a->end);
}

/* The compact form is a 16-bit head of kind and flags, the start, and then only the fields that the
 * head announces. It holds pointers, so it means nothing to another process. */
enum {
	PROF_PACKED_KIND = 7,
	PROF_PACKED_END = 1 << 11,
	PROF_PACKED_FRAME = 1 << 12,
	PROF_PACKED_FRACTIONS = 1 << 13,
	PROF_PACKED_ATTRS = 1 << 14,
	PROF_PACKED_RARE = PROF_PACKED_FRACTIONS | PROF_INTERVAL_START_READING |
			   PROF_INTERVAL_END_READING | PROF_INTERVAL_DETAIL,
	PROF_PACKED_ROOM = sizeof(struct prof_interval), /* enough for all but the attrs */
};

/* These copy a field to or from the bytes at p, and move p past it, if the condition holds. */
#define PROF_PACK(p, condition, field) \
	((condition) ? (void)(memcpy(p, &(field), sizeof(field)), (p) += sizeof(field)) : (void)0)
#define PROF_UNPACK(p, condition, field) \
	((condition) ? (void)(memcpy(&(field), p, sizeof(field)), (p) += sizeof(field)) : (void)0)

static inline void prof_interval_pack(struct prof_buf *to, const struct prof_interval *interval)
{
	const struct prof_times *times = &interval->times;
	uint32_t attrs_len = (uint32_t)interval->attrs.len;
	char *p = prof_buf_reserve(to, PROF_PACKED_ROOM + (size_t)attrs_len);
	if (!p)
		return;
	uint16_t head = (uint16_t)(interval->kind | interval->flags);
	head |= times->end.whole != times->start.whole ? PROF_PACKED_END : 0;
	head |= interval->frame ? PROF_PACKED_FRAME : 0;
	head |= times->start.billionths | times->end.billionths ? PROF_PACKED_FRACTIONS : 0;
	head |= attrs_len ? PROF_PACKED_ATTRS : 0;
	PROF_PACK(p, true, head);
	PROF_PACK(p, true, times->start.whole);
	PROF_PACK(p, head & PROF_PACKED_END, times->end.whole);
	PROF_PACK(p, head & PROF_PACKED_FRAME, interval->frame);
	if (head & PROF_PACKED_RARE) {
		PROF_PACK(p, head & PROF_PACKED_FRACTIONS, times->start.billionths);
		PROF_PACK(p, head & PROF_PACKED_FRACTIONS, times->end.billionths);
		PROF_PACK(p, head & PROF_INTERVAL_START_READING, interval->readings.start);
		PROF_PACK(p, head & PROF_INTERVAL_END_READING, interval->readings.end);
		PROF_PACK(p, head & PROF_INTERVAL_DETAIL, interval->detail);
	}
	PROF_PACK(p, attrs_len, attrs_len);
	if (attrs_len)
		p = mempcpy(p, interval->attrs.data, attrs_len);
	to->len = (size_t)(p - to->data);
}

/* The packed form ends where the attrs do. They are not copied, nor even touched. */
static inline void prof_interval_unpack(const char *p, struct prof_interval *interval)
{
	uint16_t head;
	uint32_t attrs_len = 0;
	int64_t start;
	PROF_UNPACK(p, true, head);
	PROF_UNPACK(p, true, start);
	interval->kind = (enum prof_interval_kind)(head & PROF_PACKED_KIND);
	interval->flags = head & (PROF_PACKED_END - 1) & ~PROF_PACKED_KIND;
	interval->times = (struct prof_times){ prof_num_of(start), prof_num_of(start) };
	interval->frame = NULL;
	PROF_UNPACK(p, head & PROF_PACKED_END, interval->times.end.whole);
	PROF_UNPACK(p, head & PROF_PACKED_FRAME, interval->frame);
	if (head & PROF_PACKED_RARE) {
		PROF_UNPACK(p, head & PROF_PACKED_FRACTIONS, interval->times.start.billionths);
		PROF_UNPACK(p, head & PROF_PACKED_FRACTIONS, interval->times.end.billionths);
		PROF_UNPACK(p, head & PROF_INTERVAL_START_READING, interval->readings.start);
		PROF_UNPACK(p, head & PROF_INTERVAL_END_READING, interval->readings.end);
		PROF_UNPACK(p, head & PROF_INTERVAL_DETAIL, interval->detail);
	}
	PROF_UNPACK(p, head & PROF_PACKED_ATTRS, attrs_len);
	interval->attrs = (struct prof_text){ p, attrs_len };
}
#endif
