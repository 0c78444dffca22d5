/* Gives a trace event its meaning: makes an interval of it for the timeline. */
#ifndef PROF_FORMAT_CHROME_CONVERT_H
#define PROF_FORMAT_CHROME_CONVERT_H
#include "format/chrome/event.h"
#include "format/chrome/flow-events.h"
#include "format/chrome/vocabulary.h"
#include "trace/timeline.h"

#define PROF_CHROME_THREAD_SLOTS 256
#define PROF_CHROME_NAME_SLOTS 4096

/* What a stretch of events showed. */
struct prof_chrome_tally {
	int64_t rounding; /* the power of ten, up to 1000 ns, that divides every time of a span */
	bool is_from_chromium;
	uint64_t events, async_begins, untimed_spans, negative_spans;
	uint64_t malformed; /* events that were skipped */
	struct prof_error first_fault;
};

#define PROF_CHROME_NO_TALLY ((struct prof_chrome_tally){ .rounding = PROF_CHROME_TICK })

void prof_chrome_tally_add(struct prof_chrome_tally *tally, const struct prof_chrome_tally *later);

/* Zero it, then set the members up to the tally. One thread only. */
struct prof_chrome_converter {
	bool wants_attrs, wants_verbatim, pairs_async, pairs_headers;
	struct prof_timeline *timeline;
	struct prof_timeline_batch *batch; /* if not NULL, it stands in for the timeline */
	struct prof_chrome_flow_events *flow_events;
	struct prof_chrome_tally tally;

	struct prof_buf attrs, scratch, key_scratch;
	/* Caches, by a hash. */
	const struct prof_name *names[PROF_CHROME_NAME_SLOTS];
	struct prof_chrome_thread_slot {
		uint64_t ids[4]; /* the JSON of pid and tid */
		const struct prof_thread *thread;
	} threads[PROF_CHROME_THREAD_SLOTS];
};

int prof_chrome_convert(struct prof_chrome_converter *converter,
			const struct prof_chrome_event *event, struct prof_error *err);
void prof_chrome_converter_free(struct prof_chrome_converter *converter);
#endif
