#include "filter/edges.h"

struct prof_num *prof_amounts_of(struct prof_amounts *amounts, const struct prof_metric *metric,
				 size_t guess)
{
	if (guess < amounts->count && amounts->values[guess].metric == metric)
		return &amounts->values[guess].amount;
	for (size_t i = 0; i < amounts->count; i++)
		if (amounts->values[i].metric == metric)
			return &amounts->values[i].amount;
	if (!PROF_GROW(amounts->values, amounts->capacity, amounts->count + 1))
		return NULL;
	amounts->values[amounts->count] = (struct prof_value){ .metric = metric };
	return &amounts->values[amounts->count++].amount;
}

int prof_edges_read(struct prof_edges *edges, const struct prof_record *rec, struct prof_error *err)
{
	if (!PROF_GROW(edges->lent.values, edges->lent.capacity, rec->value_count))
		return prof_fail_memory(err);
	for (uint32_t i = 0; i < rec->value_count; i++) {
		struct prof_num *latest = prof_amounts_of(&edges->latest, rec->values[i].metric, i);
		if (!latest)
			return prof_fail_memory(err);
		*latest = rec->values[i].amount;
	}
	return 0;
}

struct prof_record prof_edges_make(struct prof_edges *edges, enum prof_kind kind,
				   const struct prof_track *track, uint32_t level,
				   struct prof_num time)
{
	struct prof_record enter = prof_track_enter(track, level);
	struct prof_record made = kind == PROF_ENTER ? enter : prof_track_leave(track, level, time);
	/* The enter was read, so there is room for its counters and each has an amount. */
	for (uint32_t i = 0; i < enter.value_count; i++) {
		const struct prof_metric *metric = enter.values[i].metric;
		const struct prof_num *latest = prof_amounts_of(&edges->latest, metric, i);
		edges->lent.values[i] =
			latest ? (struct prof_value){ metric, *latest } : enter.values[i];
	}
	made.time = time;
	made.values = edges->lent.values;
	made.value_count = enter.value_count;
	made.no_default = enter.no_default;
	return made;
}

void prof_edges_free(struct prof_edges *edges)
{
	free(edges->latest.values);
	free(edges->lent.values);
}

int prof_put_edge(struct prof_sink *sink, struct prof_track *track, uint32_t level,
		  const struct prof_record *rec, struct prof_error *err)
{
	struct prof_span *span = &track->spans[level];
	if (rec->kind == PROF_ENTER) {
		span->note = rec->time;
		return prof_sink_put(sink, rec, err);
	}
	struct prof_record leave = *rec;
	leave.duration = rec->time;
	leave.has_duration = prof_num_subtract(&leave.duration, span->note);
	return prof_sink_put(sink, &leave, err);
}

int prof_edges_put(struct prof_edges *edges, enum prof_kind kind, struct prof_track *track,
		   uint32_t level, struct prof_num time, struct prof_sink *sink,
		   struct prof_error *err)
{
	struct prof_record made = prof_edges_make(edges, kind, track, level, time);
	return prof_put_edge(sink, track, level, &made, err);
}
