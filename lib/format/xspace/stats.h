/* The named values that an event, its kind or its plane has. */
#ifndef PROF_FORMAT_XSPACE_STATS_H
#define PROF_FORMAT_XSPACE_STATS_H
#include "base/map.h"
#include "base/wire.h"
#include "record/frame.h"

/* The stats that mean something to us. */
enum prof_xstat_role {
	PROF_XSTAT_OTHER,
	/* These become flows, and no attrs. */
	PROF_XSTAT_PRODUCER,
	PROF_XSTAT_PRODUCER_TYPE,
	PROF_XSTAT_CONSUMER,
	PROF_XSTAT_CONSUMER_TYPE,
	PROF_XSTAT_CONSUMER_PID,
	PROF_XSTAT_FLOW,
	/* These are attrs too. */
	PROF_XSTAT_CORRELATION,
	PROF_XSTAT_ASYNC,
	PROF_XSTAT_HLO_OP,
	PROF_XSTAT_HLO_MODULE,
	PROF_XSTAT_PROGRAM,
	PROF_XSTAT_MEMCPY,
	PROF_XSTAT_MEMSET,
	PROF_XSTAT_ALLOCATOR,
	PROF_XSTAT_DEVICE_INDEX,
	PROF_XSTAT_BYTES_ALLOCATED,
	PROF_XSTAT_SELF_DURATION,
	PROF_XSTAT_SOURCE_STACK,
	PROF_XSTAT_START_DATE,
	PROF_XSTAT_PID,
	PROF_XSTAT_ROLE_COUNT,
};
#define PROF_XSTAT_BIT(role) (1u << PROF_XSTAT_##role)

struct prof_xstat_kind {
	struct prof_text name;
	struct prof_text key; /* as an attr's, escaped and with no sign */
	enum prof_xstat_role role;
};

/* Those of one plane. Zeroed is empty. */
struct prof_xstat_kinds {
	struct prof_map by_id;
	struct prof_arena arena;
	struct prof_buf scratch;
	unsigned roles; /* a bit for each that is among them */
};

struct prof_xstat {
	const struct prof_xstat_kind *kind;
	enum {
		PROF_XSTAT_UNREAD, /* bytes, or of no known kind */
		PROF_XSTAT_DOUBLE,
		PROF_XSTAT_UINT,
		PROF_XSTAT_INT,
		PROF_XSTAT_TEXT,
	} type;
	uint64_t bits;
	struct prof_text text;
};

void prof_xstat_kinds_add(struct prof_xstat_kinds *kinds, uint64_t id, struct prof_text name);
void prof_xstat_kinds_free(struct prof_xstat_kinds *kinds);

/* False if the message is malformed. */
bool prof_xstat_read(const struct prof_xstat_kinds *kinds, struct prof_text message,
		     struct prof_xstat *stat);
/* False if it is no number, or too large. */
bool prof_xstat_number(const struct prof_xstat *stat, struct prof_num *number);
void prof_attrs_add_xstat(struct prof_buf *attrs, const struct prof_xstat *stat);
#endif
