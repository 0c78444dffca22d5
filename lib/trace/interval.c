/* An interval as a sorter's entry. The key is its start, and start less end. The bytes are a head,
 * the fields that this announces, and the attrs. Unlike record/packing.h it leans on no neighbour,
 * since sorting parts them. */
#include "trace/interval.h"

enum head {
	KIND = 7,
	FRAME = 1 << 3,
	FLAGS = 1 << 4,
	TIMES = 1 << 5, /* the key does not give them */
	THREAD = 1 << 6,
	GROUP = 1 << 7, /* and end_attrs_len */
	RARE = FLAGS | TIMES | THREAD | GROUP,
	/* In place of a kind, for an edge whose only flag is that of a whole reading, which follows
	 * the frame. Chromium's all have one. */
	READ_BEGIN = PROF_INTERVAL_ASIDE + 1,
	READ_END,
};

_Static_assert((int)READ_END <= (int)KIND, "the kinds fit their bits");

#define ADD_SIZE(size, condition, field) ((size) += (condition) ? sizeof(field) : 0)
/* One list serves to measure, to pack and to unpack. */
#define EACH_FIELD(DO, at, head, interval)                                                      \
	do {                                                                                    \
		DO(at, (head)&FRAME, (interval)->frame);                                        \
		DO(at, ((head)&KIND) >= READ_BEGIN, (interval)->readings.start.whole);          \
		if (!((head)&RARE))                                                             \
			break;                                                                  \
		DO(at, (head)&FLAGS, (interval)->flags);                                        \
		DO(at, (head)&TIMES, (interval)->times);                                        \
		DO(at, (head)&THREAD, (interval)->thread);                                      \
		DO(at, (head)&GROUP, (interval)->group);                                        \
		DO(at, (head)&GROUP, (interval)->end_attrs_len);                                \
		DO(at, (interval)->flags &PROF_INTERVAL_START_READING,                          \
		   (interval)->readings.start);                                                 \
		DO(at, (interval)->flags &PROF_INTERVAL_END_READING, (interval)->readings.end); \
	} while (0)

__attribute__((always_inline)) static inline void
pack(struct prof_sort_batch *batch, const void *owner, const struct prof_sort_key *key,
     unsigned head, const struct prof_interval *interval)
{
	size_t size = 1 + interval->attrs.len;
	EACH_FIELD(ADD_SIZE, size, head, interval);
	char *p = prof_sort_batch_add(batch, owner, key, size);
	if (!p)
		return;
	*p++ = (char)head;
	EACH_FIELD(PROF_PACK, p, head, interval);
	if (interval->attrs.len)
		memcpy(p, interval->attrs.data, interval->attrs.len);
}

static bool keeps_thread(const struct prof_interval *interval, const void *owner)
{
	return interval->thread != owner && interval->thread && interval->thread->identity != owner;
}

void prof_interval_pack_by(struct prof_sort_batch *batch, const void *owner,
			   const struct prof_sort_key *key, const struct prof_interval *interval)
{
	unsigned head = interval->kind | (interval->frame ? FRAME : 0) |
			(interval->flags ? FLAGS : 0) |
			(keeps_thread(interval, owner) ? THREAD : 0) |
			(interval->group | interval->end_attrs_len ? GROUP : 0);
	struct prof_sort_key own = { interval->times.start, interval->times.start };
	if (key) {
		head |= TIMES;
		own = *key;
	} else if (!prof_num_subtract(&own.minor, interval->times.end)) {
		head |= TIMES;
		own.minor = prof_num_of(INT64_MIN);
	}
	pack(batch, owner, &own, head, interval);
}

/* The common case gets a copy of its own, in which the compiler drops most tests. */
void prof_interval_pack(struct prof_sort_batch *batch, const void *owner,
			const struct prof_interval *interval)
{
	const struct prof_times *times = &interval->times;
	struct prof_sort_key key = { .major.whole = times->start.whole };
	bool is_read = interval->flags == PROF_INTERVAL_START_READING && prof_is_edge(interval) &&
		       !interval->readings.start.billionths;
	unsigned frame = interval->frame ? FRAME : 0;
	if ((is_read ? 0 : interval->flags) | interval->group | interval->end_attrs_len ||
	    times->start.billionths | times->end.billionths || keeps_thread(interval, owner) ||
	    __builtin_sub_overflow(times->start.whole, times->end.whole, &key.minor.whole))
		prof_interval_pack_by(batch, owner, NULL, interval);
	else if (is_read)
		pack(batch, owner, &key,
		     (interval->kind == PROF_INTERVAL_BEGIN ? READ_BEGIN : READ_END) | frame,
		     interval);
	else
		pack(batch, owner, &key, (interval->kind & KIND) | frame, interval);
}

int prof_interval_add(struct prof_sorter *sorter, const void *owner,
		      const struct prof_interval *interval, struct prof_error *err)
{
	prof_interval_pack(&sorter->singles, owner, interval);
	return prof_sort_batch_is_full(&sorter->singles) ? prof_sorter_flush(sorter, err) : 0;
}

static inline void unpack(const struct prof_sort_entry *entry, struct prof_interval *interval)
{
	const char *p = entry->bytes.data;
	uint8_t head = (uint8_t)*p++;
	interval->kind = (enum prof_interval_kind)(head & KIND);
	interval->times = (struct prof_times){ entry->key.major, entry->key.major };
	if (!prof_num_is_zero(entry->key.minor))
		prof_num_subtract(&interval->times.end, entry->key.minor);
	interval->thread = NULL;
	interval->frame = NULL;
	interval->group = interval->end_attrs_len = interval->flags = 0;
	EACH_FIELD(PROF_UNPACK, p, head, interval);
	if ((head & KIND) >= READ_BEGIN) {
		interval->kind =
			(head & KIND) == READ_BEGIN ? PROF_INTERVAL_BEGIN : PROF_INTERVAL_END;
		interval->flags = PROF_INTERVAL_START_READING;
		interval->readings.start.billionths = 0;
	}
	interval->attrs = prof_text_between(p, entry->bytes.data + entry->bytes.len);
}

int prof_intervals_read(const struct prof_sorter *sorter, const void *owner,
			prof_interval_visitor *visit, void *context, struct prof_error *err)
{
	struct prof_sort_reader reader;
	const struct prof_sort_entry *entry;
	struct prof_interval interval = { 0 };
	int result = prof_sort_open(&reader, sorter, owner, err);
	while (result >= 0 && (result = prof_sort_next(&reader, &entry, err)) > 0) {
		unpack(entry, &interval);
		result = visit(context, &interval, err);
	}
	prof_sort_close(&reader);
	return result;
}
