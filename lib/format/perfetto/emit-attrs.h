/* Turns a record's name and attrs into the fields of an event: its name, category and annotations.
 * Set `packets` and zero the rest. */
#ifndef PROF_FORMAT_PERFETTO_EMIT_ATTRS_H
#define PROF_FORMAT_PERFETTO_EMIT_ATTRS_H
#include "format/perfetto/emit-packets.h"
#include "record/record.h"

/* Bits. */
enum prof_pftrace_manner {
	PROF_PFTRACE_WITHOUT_FLOW = 1,	/* its attrs, since it is drawn */
	PROF_PFTRACE_UNCATEGORISED = 2, /* `cat` is an annotation like any other */
};

struct prof_pftrace_attrs {
	struct prof_pftrace_packets *packets;
	struct prof_buf fields; /* the result, which the caller may add to */

	struct prof_buf key, value, inner_key, inner_value;
	/* Traces repeat themselves, so the fields of short enters are kept. */
	struct prof_pftrace_kept {
		const struct prof_name *name;
		uint32_t sequence;
		uint8_t attrs_len, fields_len;
		char fields[50], attrs[128];
	} kept[4096];
};

/* Each replaces `fields`, for the event that `packets` is aimed at. A leave has only the
 * annotations that its enter lacked. */
void prof_pftrace_render(struct prof_pftrace_attrs *attrs, const struct prof_record *rec,
			 unsigned manner);
/* The same for an enter in the plain manner, but faster. */
void prof_pftrace_render_enter(struct prof_pftrace_attrs *attrs, const struct prof_record *enter);
void prof_pftrace_attrs_free(struct prof_pftrace_attrs *attrs);
#endif
