#include "analysis/default-metric.h"

#include "base/note.h"

/* One in the unit of the first is the nearest to what the source meant: bytes that were allocated,
 * say, when none are in use. */
static void consider(struct prof_default_metric *search, const struct prof_metric *metric)
{
	const struct prof_name *unit = search->first->unit;
	if (!search->other || (search->other->unit != unit && metric->unit == unit))
		search->other = metric;
}

bool prof_default_metric_see(struct prof_default_metric *search, const struct prof_record *rec)
{
	if (rec->kind == PROF_ENTER) {
		search->first = prof_metric_time();
		return true;
	}
	if (rec->kind > PROF_ARC || !rec->value_count || (!search->first && rec->no_default))
		return false;
	if (!search->first)
		search->first = rec->values[0].metric;
	for (uint32_t i = 0; i < rec->value_count; i++) {
		if (prof_num_is_zero(rec->values[i].amount))
			continue;
		if (rec->values[i].metric->name == search->first->name)
			return true;
		consider(search, rec->values[i].metric);
	}
	return false;
}

const struct prof_metric *prof_default_metric_settle(const struct prof_default_metric *search)
{
	if (!search->other)
		return search->first;
	prof_note("the metric %.*s has no cost, so %.*s is counted",
		  PROF_QUOTE(search->first->name->text), PROF_QUOTE(search->other->name->text));
	return search->other;
}

void prof_default_metric_free(struct prof_default_metric *search)
{
	prof_queue_free(&search->held);
	prof_store_free(&search->store);
}
