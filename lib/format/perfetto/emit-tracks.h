/* Gives each process, thread, lane and counter a track, and describes it before its first event. */
#ifndef PROF_FORMAT_PERFETTO_EMIT_TRACKS_H
#define PROF_FORMAT_PERFETTO_EMIT_TRACKS_H
#include "format/perfetto/emit-packets.h"
#include "record/metric.h"
#include "trace/numbering.h"

/* Where the slices of a thread or lane go. It never moves. */
struct prof_pftrace_row {
	uint32_t track;
	/* The writer of slices keeps these. */
	uint32_t depth;
	int64_t latest;	    /* time of a begin or end on `track` */
	bool after_instant; /* no begin or end has followed the last instant */

	const struct prof_thread *thread; /* as last named */
	struct prof_pftrace_row *owner;	  /* the row of the whole thread, which may be this one */
	uint32_t first_track, pid, tid, moves;
	bool shares_tid; /* with an earlier thread of another process */
	const struct prof_metric
		*metric; /* if this is the flame chart of the samples of `thread` */
};

struct prof_pftrace_tracks {
	struct prof_pftrace_packets *packets;
	const struct prof_thread *no_thread;

	struct prof_numbering numbering;
	struct prof_pftrace_row **rows; /* by the id of the thread's identity */
	struct prof_pftrace_process *processes;
	size_t row_capacity, process_capacity;
	struct prof_map by_pid, counters, charts;
	uint32_t count;
	struct prof_arena arena;
	struct prof_buf message, name;
};

/* For a zeroed struct. */
void prof_pftrace_tracks_init(struct prof_pftrace_tracks *tracks,
			      struct prof_pftrace_packets *packets);
struct prof_pftrace_row *prof_pftrace_describe_row(struct prof_pftrace_tracks *tracks,
						   const struct prof_thread *thread);

/* The thread may be NULL. Returns NULL if memory ran out. */
static inline struct prof_pftrace_row *prof_pftrace_row(struct prof_pftrace_tracks *tracks,
							const struct prof_thread *thread)
{
	thread = thread ? thread : tracks->no_thread;
	uint32_t id = thread->identity->id;
	struct prof_pftrace_row *row = id < tracks->row_capacity ? tracks->rows[id] : NULL;
	return row && (row->thread == thread || row->metric)
		       ? row
		       : prof_pftrace_describe_row(tracks, thread);
}

/* Gives the row a new track, for slices that would overlap those that it has. */
void prof_pftrace_move_row(struct prof_pftrace_tracks *tracks, struct prof_pftrace_row *row);
/* A made-up thread that stands for the row of such samples. NULL if memory ran out. */
const struct prof_thread *prof_pftrace_chart(struct prof_pftrace_tracks *tracks,
					     const struct prof_thread *thread,
					     const struct prof_metric *metric);
/* The track of the thread's process, or 0 if it has no pid. */
uint32_t prof_pftrace_process_track(struct prof_pftrace_tracks *tracks,
				    const struct prof_thread *thread);
/* The counter under a track, or under none for 0. Thread time is shown as part of each slice. */
uint32_t prof_pftrace_counter_track(struct prof_pftrace_tracks *tracks, uint32_t parent,
				    const struct prof_metric *metric, bool is_thread_time);
void prof_pftrace_name_process(struct prof_pftrace_tracks *tracks, const struct prof_thread *thread,
			       const struct prof_name *name);
/* Writes the names of the processes. They come last, as Perfetto 47 keeps only the first. */
void prof_pftrace_tracks_finish(struct prof_pftrace_tracks *tracks);
void prof_pftrace_tracks_free(struct prof_pftrace_tracks *tracks);
#endif
