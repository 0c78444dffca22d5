/* The events of a trace that belong to flows. A trace may use an id again, and its events come in
 * any order, so all are noted before any is told which flow it is in. */
#ifndef PROF_FORMAT_CHROME_FLOW_EVENTS_H
#define PROF_FORMAT_CHROME_FLOW_EVENTS_H
#include "trace/flow.h"

/* The first attr of a mark that stands for the bind_id of the span after it. */
#define PROF_CHROME_BOUND "bound:=true"
/* Among the args of a kernel that may be in a collective. */
#define PROF_CHROME_SEQUENCE_ARG "\"Seq\":"

struct prof_chrome_flow_event {
	uint64_t key; /* a hash of the id, with all that it is scoped by */
	int64_t time;
	uint32_t use; /* of the key, from 1; 0 if it is used only once */
	uint8_t role;
	bool binds_next;
};

/* Zeroed is empty. Free `all`. */
struct prof_chrome_flow_events {
	struct prof_chrome_flow_event *all;
	size_t count, capacity;
	uint64_t hash;	  /* of them all, in whatever order */
	bool on_spans;	  /* a span has a flow or may be in a collective */
	bool only_hashes; /* keep none */
};

/* False unless this mark or enter is an s, t or f event, or has a bind_id and a direction. */
bool prof_chrome_read_flow_event(const struct prof_record *rec,
				 struct prof_chrome_flow_event *event);
/* A number for the id and scope of an asynchronous event: the id itself, if that is a number and
 * has no scope. False if the event has no id. Only a global one holds outside its process. */
bool prof_chrome_async_id(const struct prof_record *rec, uint64_t *id, bool *is_global);

/* Notes the record if it is such an event. */
void prof_chrome_flow_events_note(struct prof_chrome_flow_events *events,
				  const struct prof_record *rec);
void prof_chrome_flow_events_clear(struct prof_chrome_flow_events *events);
void prof_chrome_flow_events_add(struct prof_chrome_flow_events *events,
				 const struct prof_chrome_flow_events *more);
/* For when all are noted. Only those of keys that are used again are kept. */
void prof_chrome_flow_events_settle(struct prof_chrome_flow_events *events);
uint32_t prof_chrome_flow_events_use(const struct prof_chrome_flow_events *events,
				     const struct prof_chrome_flow_event *event);
#endif
