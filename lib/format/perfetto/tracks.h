/* The tracks, threads and processes that a trace describes, and the thread that each track's
 * records get. */
#ifndef PROF_FORMAT_PERFETTO_TRACKS_H
#define PROF_FORMAT_PERFETTO_TRACKS_H
#include "format/ftrace/kernel.h"
#include "trace/timeline.h"

#define NS_PER_US 1000

struct prof_perfetto_counter {
	const struct prof_name *unit;
	int64_t multiplier;
	bool is_incremental, is_thread_time;
	const struct prof_metric *metric; /* once the track is settled */
};

struct prof_perfetto_track {
	const struct prof_thread *thread; /* NULL until it is settled */
	bool is_thread;			  /* and so settled */
	bool waits; /* one of its events had to wait, so all later ones do, to keep their order */
	bool gives_marks; /* in place of spans */
	bool is_described, is_process, has_slices;
	uint32_t pid; /* of a process */
	uint64_t uuid;
	struct prof_perfetto_track *parent;
	const struct prof_name *name;	       /* or NULL */
	struct prof_perfetto_counter *counter; /* or NULL */
	struct prof_perfetto_chart *chart;     /* or NULL */
};

/* Zeroed but for the kernel, which is told of each thread. */
struct prof_perfetto_tracks {
	struct prof_kernel *kernel;

	struct prof_map by_uuid, by_thread;
	struct prof_arena arena;
	struct prof_perfetto_chart *charts; /* a list */

	struct prof_map shared, counter_counts; /* by owner and name */
	uint64_t made_up_threads;
	/* Threads, and processes as threads without a TID, by their latest names. */
	struct prof_map by_identity;
	struct prof_perfetto_named {
		const struct prof_thread *thread;
		bool is_shown;
	} * named;
	size_t named_count, named_capacity;
	struct prof_buf scratch;
};

/* These two make the track if need be. NULL if memory ran out. */
struct prof_perfetto_track *prof_perfetto_track(struct prof_perfetto_tracks *tracks, uint64_t uuid);
struct prof_perfetto_track *prof_perfetto_thread_track(struct prof_perfetto_tracks *tracks,
						       int64_t pid, int64_t tid);

/* What a ThreadDescriptor says of the events that follow on its sequence. */
struct prof_perfetto_writer {
	struct prof_perfetto_track *track; /* or NULL */
	int64_t pid, tid;
	uint64_t time, thread_time; /* that deltas count from */
};

/* Each reads one message, and is false if that is malformed. A thread's sets *writer. */
bool prof_perfetto_read_track(struct prof_perfetto_tracks *tracks, struct prof_text descriptor,
			      struct prof_perfetto_writer *writer);
bool prof_perfetto_read_thread(struct prof_perfetto_tracks *tracks, struct prof_text descriptor,
			       struct prof_perfetto_writer *writer);
bool prof_perfetto_read_process(struct prof_perfetto_tracks *tracks, struct prof_text descriptor);
bool prof_perfetto_read_process_tree(struct prof_perfetto_tracks *tracks, struct prof_text tree);

/* A thread without a TID. */
const struct prof_thread *prof_perfetto_process(uint32_t pid);
/* An empty name changes nothing. */
void prof_perfetto_name_thread(struct prof_perfetto_tracks *tracks,
			       const struct prof_thread *thread, struct prof_text name);
void prof_perfetto_name_process(struct prof_perfetto_tracks *tracks, struct prof_text pid,
				struct prof_text name);
const struct prof_thread *prof_perfetto_named(const struct prof_perfetto_tracks *tracks,
					      const struct prof_thread *thread);

/* True if it and all the tracks above it have been described. */
bool prof_perfetto_track_is_known(const struct prof_perfetto_track *track);
/* Gives it a thread: one of its own for spans, or else one that it shares with its namesakes. */
void prof_perfetto_track_settle(struct prof_perfetto_tracks *tracks,
				struct prof_perfetto_track *track, bool gives_spans);
/* True if the track of some thread has slices. */
bool prof_perfetto_threads_have_slices(const struct prof_perfetto_tracks *tracks);
/* Adds the metas of processes and threads. */
int prof_perfetto_add_names(struct prof_perfetto_tracks *tracks, struct prof_timeline *timeline,
			    struct prof_error *err);
void prof_perfetto_tracks_free(struct prof_perfetto_tracks *tracks);

/* charts.c: adds a chart to the list, given what follows OUR_SAMPLES. NULL if memory ran out. */
struct prof_perfetto_chart *prof_perfetto_chart_new(struct prof_perfetto_chart **all,
						    struct prof_text description);
void prof_perfetto_charts_free(struct prof_perfetto_chart *all);
#endif
