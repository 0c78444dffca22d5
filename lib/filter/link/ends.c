/* The key is two hashes of the id, then the role, then the time. */
#include "filter/link/ends.h"

#define BUDGET_SHIFT 2
#define ROLE_MASK 3
#define CHECK_MASK (((1 << 29) - 1) & ~ROLE_MASK)

/* What is known of the id in hand. */
struct group {
	struct prof_num id;
	bool is_chosen, has_cause, has_link;
	struct prof_cause cause;
};

int prof_ends_add(struct prof_ends *ends, struct prof_text id, enum prof_end_role role,
		  struct prof_num time, const struct prof_end *end, struct prof_error *err)
{
	size_t half = id.len / 2;
	uint64_t check = prof_hash(id.data + half, id.len - half) & CHECK_MASK;
	const struct prof_sort_key key = {
		{ (int64_t)prof_hash(id.data, id.len), (int64_t)(check | role) }, time
	};
	ends->sorter.budget_shift = BUDGET_SHIFT;
	return prof_sorter_add(&ends->sorter, ends, &key,
			       (struct prof_text){ (const char *)end, sizeof *end }, err);
}

static int take_end(struct prof_ends *ends, struct group *group,
		    const struct prof_sort_entry *entry, unsigned flags, struct prof_links *links,
		    struct prof_error *err)
{
	enum prof_end_role role = entry->key.major.billionths & ROLE_MASK;
	struct prof_num id = { entry->key.major.whole, entry->key.major.billionths & CHECK_MASK };
	if (prof_num_compare(id, group->id)) {
		*group = (struct group){
			.id = id,
			.is_chosen = role == PROF_END_CHOOSES || !(flags & PROF_PAIR_ONLY_CHOSEN),
		};
		ends->ids += group->is_chosen;
	}
	if (role == PROF_END_STARTS && group->has_cause)
		role = flags & PROF_PAIR_LATER_STARTS ? PROF_END_ENDS : PROF_END_CHOOSES;
	if (role == PROF_END_CHOOSES || !group->is_chosen)
		return 0;
	struct prof_end end;
	memcpy(&end, entry->bytes.data, sizeof end);
	if (group->has_cause && group->cause.span != end.place.opened) {
		const struct prof_link link = { end.place, end.track, end.depth, group->cause,
						NULL };
		if (prof_links_add(links, &link, err) < 0)
			return -1;
		ends->linking_ids += !group->has_link;
		group->has_link = true;
	}
	if (role != PROF_END_ENDS) {
		group->cause = (struct prof_cause){ end.place.opened, entry->key.minor, end.track,
						    end.is_past_start, end.stack };
		group->has_cause = true;
	}
	return 0;
}

int prof_ends_pair(struct prof_ends *ends, unsigned flags, struct prof_links *links,
		   struct prof_error *err)
{
	if (prof_sorter_flush(&ends->sorter, err) < 0)
		return -1;
	struct group group = { .id.billionths = ROLE_MASK }; /* which no id has */
	struct prof_sort_reader reader;
	const struct prof_sort_entry *entry;
	int result = prof_sort_open(&reader, &ends->sorter, ends, err);
	while (result >= 0 && (result = prof_sort_next(&reader, &entry, err)) > 0)
		result = take_end(ends, &group, entry, flags, links, err);
	prof_sort_close(&reader);
	prof_sorter_free(&ends->sorter);
	ends->sorter = (struct prof_sorter){ 0 };
	return result;
}
