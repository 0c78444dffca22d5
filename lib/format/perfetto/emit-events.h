/* Writes spans and marks as events on tracks. */
#ifndef PROF_FORMAT_PERFETTO_EMIT_EVENTS_H
#define PROF_FORMAT_PERFETTO_EMIT_EVENTS_H
#include "format/perfetto/emit-attrs.h"
#include "format/perfetto/emit-tracks.h"
#include "trace/axis.h"
#include "trace/flow.h"

struct prof_pftrace_events {
	struct prof_axis axis;
	struct prof_pftrace_packets packets;
	struct prof_pftrace_tracks tracks;
	uint64_t too_deep; /* slices that no version of Perfetto shows */

	const struct prof_metric *cpu_time;
	struct prof_buf scratch;
	struct prof_pftrace_attrs attrs;
};

/* For a zeroed struct. */
void prof_pftrace_events_init(struct prof_pftrace_events *events, struct prof_output *out);

static inline int64_t prof_pftrace_time(const struct prof_pftrace_events *events,
					struct prof_num time)
{
	int64_t whole = time.billionths ? prof_num_round(time) : time.whole, shifted;
	return __builtin_add_overflow(whole, events->axis.shift, &shifted) ? INT64_MAX : shifted;
}

/* On each row, enters and leaves must nest, and their times go back only where none is open. */
void prof_pftrace_put_enter(struct prof_pftrace_events *events, struct prof_pftrace_row *row,
			    const struct prof_record *enter);
void prof_pftrace_put_leave(struct prof_pftrace_events *events, struct prof_pftrace_row *row,
			    const struct prof_record *leave);
/* Writes one end of an arrow, which holds on to the row's topmost slice. */
void prof_pftrace_put_arrow(struct prof_pftrace_events *events, const struct prof_pftrace_row *row,
			    int64_t time, const struct prof_flow *flow);
/* For a mark that has a time. An arrow that waits for the next span is left to the caller. False if
 * memory ran out. */
bool prof_pftrace_put_mark(struct prof_pftrace_events *events, const struct prof_record *mark);
void prof_pftrace_events_free(struct prof_pftrace_events *events);
#endif
