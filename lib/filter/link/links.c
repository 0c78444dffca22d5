#include "filter/link/links.h"

#include "base/note.h"

#define BUDGET_SHIFT 2

enum state {
	UNSEEN,
	IN_CHAIN,
	SETTLED,
};

/* The two kinds of entry differ in size. */
#define LINK_SIZE offsetof(struct prof_link, via)
struct extent {
	struct prof_num start;
	uint64_t last;
};

/* All that the sorter has on one span. */
struct entries {
	bool has_link, has_extent;
	struct prof_link link;
	struct extent extent;
};

static int add(struct prof_links *links, uint64_t span, const void *entry, size_t size,
	       struct prof_error *err)
{
	const struct prof_sort_key key = prof_sort_key_of(span);
	links->sorter.budget_shift = BUDGET_SHIFT;
	return prof_sorter_add(&links->sorter, links, &key, (struct prof_text){ entry, size }, err);
}

int prof_links_add(struct prof_links *links, const struct prof_link *link, struct prof_error *err)
{
	return add(links, link->place.opened, link, LINK_SIZE, err);
}

int prof_links_add_extent(struct prof_links *links, uint64_t span, uint32_t track,
			  struct prof_num start, uint64_t last, struct prof_error *err)
{
	if (!PROF_GROW(links->by_track, links->track_capacity, (size_t)track + 1))
		return prof_fail_memory(err);
	links->by_track[track].most++;
	const struct extent extent = { start, last };
	return add(links, span, &extent, sizeof extent, err);
}

static int read_ahead(struct prof_links *links, struct prof_error *err)
{
	int more = prof_sort_next(&links->reader, &links->ahead, err);
	if (more <= 0)
		links->ahead = NULL;
	return more < 0 ? -1 : 0;
}

static int rewind_links(struct prof_links *links, struct prof_error *err)
{
	prof_sort_close(&links->reader);
	return prof_sort_open(&links->reader, &links->sorter, links, err) < 0
		       ? -1
		       : read_ahead(links, err);
}

/* Equal times go by the input's order, since that of the sorter is one of hashes. */
static bool is_later(const struct prof_cause *a, const struct prof_cause *b)
{
	int order = prof_num_compare(a->time, b->time);
	return order ? order > 0 : a->span > b->span;
}

static int read_span(struct prof_links *links, struct entries *entries, struct prof_error *err)
{
	uint64_t span = prof_sort_key_number(&links->ahead->key);
	*entries = (struct entries){ 0 };
	while (links->ahead && prof_sort_key_number(&links->ahead->key) == span) {
		struct prof_text bytes = links->ahead->bytes;
		struct prof_link link = { 0 };
		if (bytes.len == sizeof entries->extent) {
			memcpy(&entries->extent, bytes.data, sizeof entries->extent);
			entries->has_extent = true;
		} else {
			memcpy(&link, bytes.data, LINK_SIZE);
			if (!entries->has_link || is_later(&link.cause, &entries->link.cause))
				entries->link = link;
			entries->has_link = true;
		}
		if (read_ahead(links, err) < 0)
			return -1;
	}
	return 0;
}

/* The place, plus one, of the innermost relay that holds the span or is it; or 0. */
static uint32_t find_place(const struct prof_relays *relays, uint64_t span)
{
	size_t low = 0, high = relays->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (relays->items[middle].link.place.opened <= span)
			low = middle + 1;
		else
			high = middle;
	}
	while (low && relays->items[low - 1].last < span)
		low = relays->items[low - 1].around;
	return (uint32_t)low;
}

static struct prof_relay *relay_at(const struct prof_links *links, uint32_t track, uint32_t place)
{
	return place ? &links->by_track[track].items[place - 1] : NULL;
}

static struct prof_relay *find_relay(const struct prof_links *links, uint32_t track, uint64_t span)
{
	return track < links->track_capacity
		       ? relay_at(links, track, find_place(&links->by_track[track], span))
		       : NULL;
}

/* There is room for every span with an extent at once, which costs nothing until it is used. */
static int add_relay(struct prof_links *links, const struct entries *entries,
		     struct prof_error *err)
{
	const struct prof_link *link = &entries->link;
	struct prof_relays *relays = &links->by_track[link->track];
	if (relays->count == UINT32_MAX ||
	    (!relays->items && !(relays->items = prof_alloc(relays->most, sizeof *relays->items))))
		return prof_fail_memory(err);
	relays->items[relays->count] = (struct prof_relay){
		.link = *link,
		.around = find_place(relays, link->place.opened),
		.last = entries->extent.last,
		.lead = (float)(prof_num_to_wide(link->cause.time) -
				prof_num_to_wide(entries->extent.start)),
	};
	relays->count++;
	return 0;
}

/* Lets go of the cycle from `first` to `last` as far as the span that began longest before its
 * cause, which is least likely to be its effect. That one stays where it is, and is returned. */
static struct prof_relay *break_cycle(struct prof_links *links, struct prof_relay *first,
				      const struct prof_relay *last)
{
	struct prof_relay *weakest = first;
	for (struct prof_relay *relay = first; relay != last;) {
		relay = relay->follower;
		if (weakest->is_left_out || (!relay->is_left_out && relay->lead > weakest->lead))
			weakest = relay;
	}
	for (; first != weakest; first = first->follower)
		first->state = UNSEEN;
	weakest->is_left_out = true;
	weakest->link.via = relay_at(links, weakest->link.track, weakest->around);
	return weakest;
}

/* For one that is settled, or NULL. */
static struct prof_relay *nearest_linked(struct prof_relay *relay)
{
	return relay && relay->is_left_out ? relay->link.via : relay;
}

/* Goes back from cause to cause, without recursion, and visits the chain on its way forward. */
static int settle_chain(struct prof_links *links, struct prof_relay *relay, uint64_t *cycles,
			prof_relay_visit *visit, void *context, struct prof_error *err)
{
	relay->follower = NULL;
	while (relay) {
		struct prof_relay *via = relay->link.via;
		relay->state = IN_CHAIN;
		if (via && via->state == UNSEEN) {
			via->follower = relay;
			relay = via;
		} else if (via && via->state == IN_CHAIN) {
			relay = break_cycle(links, relay, via);
			++*cycles;
		} else {
			relay->link.via = nearest_linked(via);
			relay->state = SETTLED;
			if (!relay->is_left_out && visit(context, relay, err) < 0)
				return -1;
			relay = relay->follower;
		}
	}
	return 0;
}

static int load_relays(struct prof_links *links, struct prof_error *err)
{
	if (rewind_links(links, err) < 0)
		return -1;
	for (struct entries entries; links->ahead;)
		if (read_span(links, &entries, err) < 0 ||
		    (entries.has_link && entries.has_extent && add_relay(links, &entries, err) < 0))
			return -1;
	for (size_t track = 0; track < links->track_capacity; track++)
		for (size_t i = 0; i < links->by_track[track].count; i++) {
			struct prof_link *link = &links->by_track[track].items[i].link;
			link->via = find_relay(links, link->cause.track, link->cause.span);
		}
	return 0;
}

int prof_links_settle(struct prof_links *links, prof_relay_visit *visit, void *context,
		      struct prof_error *err)
{
	if (prof_sorter_flush(&links->sorter, err) < 0 ||
	    (links->track_capacity && load_relays(links, err) < 0))
		return -1;
	uint64_t cycles = 0;
	for (size_t track = 0; track < links->track_capacity; track++)
		for (size_t i = 0; i < links->by_track[track].count; i++) {
			struct prof_relay *relay = &links->by_track[track].items[i];
			if (relay->state == UNSEEN &&
			    settle_chain(links, relay, &cycles, visit, context, err) < 0)
				return -1;
		}
	if (cycles)
		prof_note("links that would close a cycle are left out: %ju", (uintmax_t)cycles);
	return rewind_links(links, err) < 0 ? -1 : prof_links_advance(links, err);
}

int prof_links_advance(struct prof_links *links, struct prof_error *err)
{
	struct prof_link *link = &links->next;
	links->has_next = false;
	for (struct entries entries; links->ahead && !links->has_next;) {
		if (read_span(links, &entries, err) < 0)
			return -1;
		*link = entries.link;
		links->has_next =
			entries.has_link &&
			!(entries.has_extent &&
			  find_relay(links, link->track, link->place.opened)->is_left_out);
	}
	if (links->has_next)
		link->via = nearest_linked(find_relay(links, link->cause.track, link->cause.span));
	return 0;
}

void prof_links_free(struct prof_links *links)
{
	prof_sort_close(&links->reader);
	prof_sorter_free(&links->sorter);
	for (size_t track = 0; track < links->track_capacity; track++)
		free(links->by_track[track].items);
	free(links->by_track);
}
