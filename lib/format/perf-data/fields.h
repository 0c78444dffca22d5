/* The records of perf.data, and reading their fields. Numbers are in this machine's byte order. */
#ifndef PROF_FORMAT_PERF_DATA_FIELDS_H
#define PROF_FORMAT_PERF_DATA_FIELDS_H
#include <linux/perf_event.h>

#include "base/error.h"
#include "base/text.h"

/* Types that linux/perf_event.h lacks: perf's own, and those of newer kernels. */
enum prof_perf_record_type {
	PROF_PERF_CALLCHAIN_DEFERRED = 22,
	PROF_PERF_ATTR = 64,
	PROF_PERF_TRACING_DATA = 66,
	PROF_PERF_BUILD_ID = 67,
	PROF_PERF_FINISHED_ROUND = 68,
	PROF_PERF_AUXTRACE_INFO = 70,
	PROF_PERF_AUXTRACE = 71,
	PROF_PERF_STAT_CONFIG = 75,
	PROF_PERF_EVENT_UPDATE = 78,
	PROF_PERF_FEATURE = 80,
	PROF_PERF_COMPRESSED = 81,
	PROF_PERF_COMPRESSED2 = 83,
};

struct prof_perf_record {
	struct perf_event_header header;
	const char *body;
	uint64_t position; /* in the file: its own, or that of the compressed record around it */
};

/* Reading past the end gives zeros and sets `overrun`, so one check serves many fields. */
struct prof_perf_fields {
	const char *at, *end;
	bool overrun;
};

#define PROF_PERF_MAGIC "PERFILE2"

#define prof_perf_fail_joined(err, offset) \
	prof_fail_byte(err, offset, "another recording starts here; give each as a file of its own")
#define prof_perf_refuse(err, what) \
	prof_fail(err, "%s is not supported; use: perf script -i FILE | prof-decode", what)

static inline struct prof_perf_fields prof_perf_fields_of(struct prof_text bytes)
{
	return (struct prof_perf_fields){ bytes.data, bytes.data + bytes.len, false };
}

static inline struct prof_text prof_perf_body(const struct prof_perf_record *record)
{
	return (struct prof_text){ record->body, record->header.size - sizeof record->header };
}

static inline struct prof_text prof_perf_take(struct prof_perf_fields *fields, uint64_t len)
{
	if (len > (size_t)(fields->end - fields->at)) {
		fields->at = fields->end;
		fields->overrun = true;
		len = 0;
	}
	fields->at += len;
	return (struct prof_text){ fields->at - len, len };
}

static inline struct prof_text prof_perf_take_array(struct prof_perf_fields *fields, uint64_t count,
						    size_t size)
{
	return prof_perf_take(fields, count > UINT32_MAX ? UINT64_MAX : count * size);
}

static inline struct prof_text prof_perf_take_rest(struct prof_perf_fields *fields)
{
	return prof_perf_take(fields, fields->end - fields->at);
}

/* The text before the NUL in a padded field. */
static inline struct prof_text prof_perf_string(struct prof_text field)
{
	return prof_text_cut(&field, '\0');
}

static inline void prof_perf_take_into(struct prof_perf_fields *fields, void *to, size_t size)
{
	struct prof_text bytes = prof_perf_take(fields, size);
	if (bytes.len)
		memcpy(to, bytes.data, size);
	else
		memset(to, 0, size);
}

static inline uint64_t prof_perf_u64(struct prof_perf_fields *fields)
{
	uint64_t value;
	prof_perf_take_into(fields, &value, sizeof value);
	return value;
}

static inline uint32_t prof_perf_u32(struct prof_perf_fields *fields)
{
	uint32_t value;
	prof_perf_take_into(fields, &value, sizeof value);
	return value;
}

static inline int prof_perf_check(const struct prof_perf_fields *fields, const char *what,
				  struct prof_error *err)
{
	return fields->overrun ? prof_fail(err, "%s is too short for its fields", what) : 0;
}
#endif
