/* Gives flows their common form. An event only lists ids: whether it starts a flow or goes on with
 * one, and which use of the id that is, shows when all events of the id are in time order.
 *
 * So an interval's attrs start with a note for each flow, and a sink behind the timeline turns the
 * notes into marks. */
#ifndef PROF_FORMAT_PERFETTO_FLOWS_H
#define PROF_FORMAT_PERFETTO_FLOWS_H
#include "base/sorter.h"
#include "record/sink.h"
#include "trace/flow.h"

/* Beside enum prof_flow_role. */
enum {
	FLOW_START_OR_STEP = PROF_FLOW_END + 1,
	FLOW_ONLY_END, /* the id is then free */
	FLOW_ROLE = 7,
	FLOW_BINDS_NEXT = 8, /* a bit */
};

/* Zeroed is empty. */
struct prof_perfetto_flows {
	struct prof_sink sink;

	uint64_t count, hash;
	struct prof_sorter by_id;
	uint8_t *outcomes; /* by the notes' numbers */
	struct prof_map large_uses;

	uint32_t *depths; /* of the open spans, by thread */
	size_t depth_capacity;
	struct prof_buf id, attrs;
	size_t trace_len;
	struct prof_record rec;
};

/* Appends to attrs that hold nothing but notes. */
void prof_perfetto_note_flow(struct prof_perfetto_flows *flows, struct prof_buf *attrs, uint64_t id,
			     unsigned role);
/* Call it once for the attrs of each interval, with its time in the trace. */
int prof_perfetto_time_flows(struct prof_perfetto_flows *flows, struct prof_text attrs,
			     int64_t time, struct prof_error *err);
/* Once all are timed. If there are flows, replaces *sink with one that feeds it. */
int prof_perfetto_settle_flows(struct prof_perfetto_flows *flows, struct prof_sink **sink,
			       struct prof_error *err);
void prof_perfetto_flows_free(struct prof_perfetto_flows *flows);

/* No attr starts with a control byte. */
#define PROF_PERFETTO_FLOW_NOTE '\1'

static inline bool prof_perfetto_has_flows(struct prof_text attrs)
{
	return attrs.len && *attrs.data == PROF_PERFETTO_FLOW_NOTE;
}
#endif
