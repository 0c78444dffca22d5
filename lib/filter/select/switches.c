#include "filter/select/switches.h"

enum fate {
	KNOWN = 1, /* since a map's values are never 0 */
	KEPT = 2,
	AWAITS_MARK = 4,
};

void prof_switches_follow_sample(struct prof_map *fates, const struct prof_record *sample,
				 bool is_kept)
{
	struct prof_sched event;
	if (prof_sched_of(sample, &event) && prof_sched_leaves(event.kind))
		prof_map_put(fates, prof_sched_key(sample),
			     KNOWN | AWAITS_MARK | (is_kept ? KEPT : 0));
}

bool prof_switches_keep_mark(struct prof_map *fates, const struct prof_record *mark,
			     const struct prof_sched *event, bool spans_are_kept)
{
	uint64_t key = prof_sched_key(mark), fate = prof_map_get(fates, key);
	bool leaves = prof_sched_leaves(event->kind);
	bool is_kept = !fate || (leaves && !(fate & AWAITS_MARK)) ? spans_are_kept : fate & KEPT;
	if (leaves)
		prof_map_put(fates, key, KNOWN | (is_kept ? KEPT : 0));
	else if (fate && event->kind != PROF_SCHED_WOKEN)
		prof_map_put(fates, key, fate & ~(uint64_t)AWAITS_MARK);
	return is_kept;
}
