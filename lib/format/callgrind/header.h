/* The "key: value" lines, which say what the numbers of a cost line mean. */
#ifndef PROF_FORMAT_CALLGRIND_HEADER_H
#define PROF_FORMAT_CALLGRIND_HEADER_H
#include "base/memo.h"
#include "record/sink.h"

#define PROF_CALLGRIND_MAX_EVENTS 1000

enum prof_callgrind_position {
	PROF_CALLGRIND_INSTRUCTION,
	PROF_CALLGRIND_BLOCK,
	PROF_CALLGRIND_LINE,
	PROF_CALLGRIND_POSITIONS,
};

/* Zeroed is a file that has said nothing yet. */
struct prof_callgrind_header {
	enum {
		PROF_CALLGRIND_BY_OTHER,
		PROF_CALLGRIND_BY_CALLGRIND,
		PROF_CALLGRIND_BY_CACHEGRIND,
		PROF_CALLGRIND_BY_XDEBUG,
		PROF_CALLGRIND_BY_PROF,
	} creator;
	bool calls_uncounted;
	uint64_t lines;
	bool starts_with_command;
	const struct prof_thread *thread;

	uint32_t position_count, event_count;
	enum prof_callgrind_position positions[PROF_CALLGRIND_POSITIONS];
	struct prof_callgrind_event {
		const struct prof_name *name;
		const struct prof_metric *metric;
		int64_t factor; /* 10 for "Time_(10ns)" */
	} events[PROF_CALLGRIND_MAX_EVENTS];

	bool is_settled; /* the metrics are known and declared */
	struct prof_memo long_names;
};

/* The key of a line of that form, whose value is then left in *line; otherwise empty. */
struct prof_text prof_callgrind_header_key(struct prof_text *line);
int prof_callgrind_header_read(struct prof_callgrind_header *header, struct prof_text key,
			       struct prof_text value, struct prof_sink *sink,
			       struct prof_error *err);
/* Call it when the body begins: an event's long name may follow the list of events. */
int prof_callgrind_header_settle(struct prof_callgrind_header *header, struct prof_sink *sink,
				 struct prof_error *err);
void prof_callgrind_header_free(struct prof_callgrind_header *header);
#endif
