/* What an input holds, and what had to be repaired to read it. */
#ifndef PROF_REPORT_STAT_H
#define PROF_REPORT_STAT_H
#include "analysis/sums.h"
#include "analysis/time-range.h"
#include "base/note.h"
#include "base/output.h"
#include "base/set.h"
#include "record/attr-path.h"
#include "record/sink.h"
#include "trace/messages.h"

enum prof_stat_format {
	PROF_STAT_TEXT,
	PROF_STAT_JSON,
};

struct prof_sink *prof_stat_new(enum prof_stat_format format, struct prof_output *out);

struct prof_stat_repair {
	struct prof_text kind;
	struct prof_note note;
};

/* What the sink finds, for report/stat-write.c to write. */
struct prof_stat {
	struct prof_set formats;
	uint64_t records[PROF_KIND_COUNT];
	struct prof_time_range time;
	uint64_t processes, threads, lanes, functions;
	uint64_t unmatched_ends;
	struct prof_messages messages;
	struct prof_num clipped_spans, clipped_time;
	uint64_t frames, unresolved_frames; /* of samples, arcs and enters */
	uint64_t stacks, depths;	    /* the number of samples and calls, and their frames */
	uint32_t max_depth;
	struct prof_attr_keys keys; /* of all but metas */
	struct prof_sums totals;    /* in row 0 */
	const struct prof_metric *default_metric;
	struct prof_set unread; /* the kinds */
	struct prof_num *unread_counts;
	size_t unread_capacity;
	struct prof_stat_repair *repairs;
	size_t repair_count;
};

void prof_stat_write(const struct prof_stat *stat, enum prof_stat_format format,
		     struct prof_buf *to);
#endif
