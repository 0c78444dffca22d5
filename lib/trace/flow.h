/* The one form of flows and collectives, as attrs: see prof-stream(5). An id is TRACE:LOCAL, where
 * TRACE is the same throughout the trace that it was decoded from. Compare ids whole. */
#ifndef PROF_TRACE_FLOW_H
#define PROF_TRACE_FLOW_H
#include "record/attrs.h"
#include "record/record.h"

enum prof_flow_role {
	PROF_FLOW_START,
	PROF_FLOW_STEP,
	PROF_FLOW_END,
};

/* A mark's place in a chain of cause and effect. */
struct prof_flow {
	struct prof_text id; /* as it is spelled, escapes and all */
	enum prof_flow_role role;
	bool binds_next; /* to the next span that opens on the thread, not the innermost open one */
};

/* Follows the attrs of a flow whose mark was in no span when it was decoded. */
#define PROF_FLOW_UNBOUND ";flow.bind=none"

/* Bits. A member that takes cannot finish until all that give have begun. */
enum prof_collective_role {
	PROF_COLLECTIVE_NONE,
	PROF_COLLECTIVE_GIVES,
	PROF_COLLECTIVE_TAKES,
	PROF_COLLECTIVE_BOTH,
};

/* The part that a span, or the span around a mark, has in an operation of several threads. */
struct prof_collective {
	struct prof_text id;
	enum prof_collective_role role;
};

/* False if the record has none. The id points into its attrs. */
bool prof_flow_of(const struct prof_record *rec, struct prof_flow *flow);
bool prof_collective_of(const struct prof_record *rec, struct prof_collective *collective);
/* True for a mark with PROF_FLOW_UNBOUND. */
bool prof_flow_is_unbound(const struct prof_record *mark);

/* Each appends to a buffer that holds nothing but attrs. */
void prof_attrs_add_flow(struct prof_buf *attrs, const struct prof_flow *flow);
void prof_attrs_add_collective(struct prof_buf *attrs, const struct prof_collective *collective);
/* Formats without collectives have those attrs among their `args`, where our emitters put them.
 * This appends them again if that compact JSON object has them. */
void prof_attrs_restore_collective(struct prof_buf *attrs, struct prof_text args);
/* True if the attrs have their collective among the `args` too, and so need not write it again. */
bool prof_args_have_collective(struct prof_text attrs);
/* True for the keys that these write. */
bool prof_is_flow_key(struct prof_text key);

/* Empties `id` and spells TRACE and the colon, from a hash of what sets the trace apart. */
void prof_flow_start_id(struct prof_buf *id, uint64_t trace_hash);

static inline struct prof_text prof_flow_trace(struct prof_text id)
{
	return prof_text_cut(&id, ':');
}
#endif
