/* What a sorter sorts, and how it is packed. */
#ifndef PROF_BASE_SORTER_ENTRY_H
#define PROF_BASE_SORTER_ENTRY_H
#include "base/buf.h"

struct prof_sort_key {
	struct prof_num major, minor;
};

static inline bool prof_sort_key_less(const struct prof_sort_key *a, const struct prof_sort_key *b)
{
	if (a->major.whole != b->major.whole)
		return a->major.whole < b->major.whole;
	if (a->major.billionths != b->major.billionths)
		return a->major.billionths < b->major.billionths;
	return prof_num_less(a->minor, b->minor);
}

/* A key for a plain number, and back. Flipping the top bit keeps the order of unsigned numbers. */
static inline struct prof_sort_key prof_sort_key_of(uint64_t number)
{
	return (struct prof_sort_key){ .major.whole = (int64_t)number ^ INT64_MIN };
}

static inline uint64_t prof_sort_key_number(const struct prof_sort_key *key)
{
	return (uint64_t)(key->major.whole ^ INT64_MIN);
}

struct prof_sort_entry {
	struct prof_sort_key key;
	struct prof_text bytes; /* not aligned */
};

/* These copy a field to or from the bytes at p, and move p past it, if the condition holds. */
#define PROF_PACK(p, condition, field) \
	((condition) ? (void)(memcpy(p, &(field), sizeof(field)), (p) += sizeof(field)) : (void)0)
#define PROF_UNPACK(p, condition, field) \
	((condition) ? (void)(memcpy(&(field), p, sizeof(field)), (p) += sizeof(field)) : (void)0)

/* An entry is a byte of these, the parts of its key that are not zero, and its bytes. */
enum {
	PROF_SORT_LENGTH = 31, /* the length, or all ones if that follows the key */
	PROF_SORT_STEP = 32, /* the key's first number is given by 32 bits, from the last entry's */
	PROF_SORT_MINOR = 64,
	PROF_SORT_FRACTIONS = 128,
	PROF_SORT_ROOM = 1 + sizeof(struct prof_sort_key) + sizeof(uint32_t),
};

/* Appends an entry and returns where its `len` bytes are to be written; NULL if memory ran out.
 * `last` is the key of the buffer's last entry, if it has one, and becomes this one. */
__attribute__((always_inline)) static inline char *prof_sort_pack(struct prof_buf *to,
								  struct prof_sort_key *last,
								  const struct prof_sort_key *key,
								  uint32_t len)
{
	char *p = prof_buf_reserve(to, PROF_SORT_ROOM + (size_t)len);
	if (!p)
		return NULL;
	int32_t step;
	bool is_step =
		!__builtin_sub_overflow(key->major.whole, last->major.whole, &step) && to->len;
	/* Copied whole, a key that was just made would be loaded as vectors, which stalls. */
	last->major.whole = key->major.whole;
	last->major.billionths = key->major.billionths;
	last->minor.whole = key->minor.whole;
	last->minor.billionths = key->minor.billionths;
	uint8_t head = PROF_MIN(len, PROF_SORT_LENGTH) | (is_step ? PROF_SORT_STEP : 0) |
		       (key->minor.whole ? PROF_SORT_MINOR : 0) |
		       (key->major.billionths | key->minor.billionths ? PROF_SORT_FRACTIONS : 0);
	PROF_PACK(p, true, head);
	PROF_PACK(p, is_step, step);
	PROF_PACK(p, !is_step, key->major.whole);
	PROF_PACK(p, key->minor.whole, key->minor.whole);
	PROF_PACK(p, head & PROF_SORT_FRACTIONS, key->major.billionths);
	PROF_PACK(p, head & PROF_SORT_FRACTIONS, key->minor.billionths);
	PROF_PACK(p, len >= PROF_SORT_LENGTH, len);
	to->len = (size_t)(p - to->data) + len;
	return p;
}

/* Replaces the last entry with the one at p, and returns where the next starts. */
static inline const char *prof_sort_unpack(const char *p, struct prof_sort_entry *entry)
{
	uint8_t head = (uint8_t)*p++;
	uint32_t len = head & PROF_SORT_LENGTH;
	int32_t step = 0;
	PROF_UNPACK(p, head & PROF_SORT_STEP, step);
	entry->key = (struct prof_sort_key){ .major.whole = entry->key.major.whole + step };
	PROF_UNPACK(p, !(head & PROF_SORT_STEP), entry->key.major.whole);
	PROF_UNPACK(p, head & PROF_SORT_MINOR, entry->key.minor.whole);
	PROF_UNPACK(p, head & PROF_SORT_FRACTIONS, entry->key.major.billionths);
	PROF_UNPACK(p, head & PROF_SORT_FRACTIONS, entry->key.minor.billionths);
	PROF_UNPACK(p, len == PROF_SORT_LENGTH, len);
	entry->bytes = (struct prof_text){ p, len };
	return p + len;
}

static inline void prof_sort_repack(struct prof_buf *to, struct prof_sort_key *last,
				    const struct prof_sort_entry *entry)
{
	char *bytes = prof_sort_pack(to, last, &entry->key, (uint32_t)entry->bytes.len);
	if (bytes)
		memcpy(bytes, entry->bytes.data, entry->bytes.len);
}
#endif
