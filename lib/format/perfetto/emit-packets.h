/* Writes packets. Events are on a sequence, within which a string is given once, a time is the step
 * from the one before, and one track goes without saying. A new sequence begins where that pays,
 * and before the strings take too much memory. Set `out` and zero the rest. */
#ifndef PROF_FORMAT_PERFETTO_EMIT_PACKETS_H
#define PROF_FORMAT_PERFETTO_EMIT_PACKETS_H
#include "base/output.h"
#include "base/set.h"
#include "format/perfetto/emit-wire.h"

enum prof_pftrace_strings {
	PROF_PFTRACE_CATEGORIES,
	PROF_PFTRACE_NAMES,
	PROF_PFTRACE_KEYS,
	PROF_PFTRACE_VALUES,
	PROF_PFTRACE_STRING_KINDS,
};

struct prof_pftrace_packets {
	struct prof_output *out;
	uint32_t sequence; /* 0 before the first */

	uint32_t track, usual_track;
	int64_t time, clock;
	size_t waste;	   /* bytes that a new sequence would have saved of late */
	size_t late_count; /* events in a row that were before the clock */
	struct prof_set strings[PROF_PFTRACE_STRING_KINDS];
	size_t string_bytes;
	struct prof_buf new_strings; /* for the next packet */
};

/* Says where the next events go. Call it before their strings are interned. */
void prof_pftrace_aim(struct prof_pftrace_packets *packets, uint32_t track, int64_t time);
/* The string's id on the present sequence. */
uint32_t prof_pftrace_intern(struct prof_pftrace_packets *packets, enum prof_pftrace_strings kind,
			     struct prof_text text);
/* Writes a TrackEvent of this type, or of none for 0, with these further fields. */
void prof_pftrace_put_event(struct prof_pftrace_packets *packets, unsigned type,
			    struct prof_text fields);
/* Writes a packet that holds one message, and needs no other. */
void prof_pftrace_put_alone(struct prof_pftrace_packets *packets, uint32_t field,
			    struct prof_text message);
/* Gives the Unix time of time 0. */
void prof_pftrace_put_date(struct prof_pftrace_packets *packets, uint64_t nanoseconds);
void prof_pftrace_packets_free(struct prof_pftrace_packets *packets);
#endif
