/* Makes intervals of track events. */
#ifndef PROF_FORMAT_PERFETTO_EVENTS_H
#define PROF_FORMAT_PERFETTO_EVENTS_H
#include "format/perfetto/trace.h"

/* The current packet's. A pointer may be NULL, but for the track. */
struct prof_perfetto_event {
	struct prof_perfetto_track *track;
	const struct prof_name *name;
	struct prof_interval interval; /* as prof_perfetto_place takes it */
	const struct prof_perfetto_field *value, *legacy;
	struct prof_text location;
};

/* 1 if the event is malformed. */
int prof_perfetto_take_event(struct prof_perfetto_trace *trace, struct prof_error *err);
/* For an event whose interval has its kind. trace->attrs may hold notes of flows. */
int prof_perfetto_add_event(struct prof_perfetto_trace *trace, struct prof_perfetto_event *event,
			    struct prof_text more_attrs, struct prof_error *err);

/* legacy.c: for an event that has the phase, ids and so on of Chrome's JSON. 1 if malformed. */
int prof_perfetto_add_legacy(struct prof_perfetto_trace *trace, struct prof_perfetto_event *event,
			     struct prof_error *err);

/* attrs.c: appends those of the event to trace->attrs. */
void prof_perfetto_add_attrs(struct prof_perfetto_trace *trace, bool with_categories);
/* With categories, and maybe as a note of format/perfetto/repeats.h. Not for an end or an aside. */
void prof_perfetto_add_repeatable_attrs(struct prof_perfetto_trace *trace);
/* Returns an annotation's name, and replaces trace->json with its value. */
struct prof_text prof_perfetto_annotation(struct prof_perfetto_trace *trace,
					  struct prof_text annotation);
/* charts.c: for an event on a track that has a chart. */
int prof_perfetto_take_chart_event(struct prof_perfetto_trace *trace,
				   const struct prof_perfetto_event *event, struct prof_error *err);
#endif
