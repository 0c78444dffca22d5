/* Which span caused which. Spans are known by their numbers, in the order of their enters. A span
 * that has several causes is linked to the latest, and a link that would close a cycle is left out.
 * Links wait in a sorter, and only relays take memory. Zeroed is empty. */
#ifndef PROF_FILTER_LINK_LINKS_H
#define PROF_FILTER_LINK_LINKS_H
#include "base/sorter.h"

/* How many spans had opened before one did, which is its number, and how many had closed. */
struct prof_span_place {
	uint64_t opened, closed;
};

/* A moment in a span. */
struct prof_cause {
	uint64_t span;
	struct prof_num time;
	uint32_t track : 31;
	uint32_t is_past_start : 1; /* the span began before that moment */
	uint32_t stack;		    /* on its own thread, as a node of a prof_stack_tree */
};

struct prof_link {
	struct prof_span_place place;
	uint32_t track, depth;
	struct prof_cause cause;
	struct prof_relay *via; /* the innermost that holds the cause, or NULL */
};

/* A linked span that holds the cause of another, and so passes its own on. */
struct prof_relay {
	struct prof_link link;
	uint32_t notes[3]; /* the visitor's own; zero at first */

	uint32_t around;	     /* the place, plus one, of the next relay out on its track */
	uint64_t last;		     /* the number of the last span that opened before it closed */
	struct prof_relay *follower; /* in the chain that is being settled */
	float lead;		     /* how long before its cause it began */
	uint8_t state;
	bool is_left_out;
};

struct prof_links {
	struct prof_link next; /* once settled: in the order of the spans */
	bool has_next;

	struct prof_sorter sorter;
	struct prof_sort_reader reader;
	const struct prof_sort_entry *ahead; /* NULL at the end */
	struct prof_relays {
		struct prof_relay *items;
		size_t count, most;
	} * by_track;
	size_t track_capacity;
};

/* `link` needs no `via`. */
int prof_links_add(struct prof_links *links, const struct prof_link *link, struct prof_error *err);
/* Says of a span that holds causes, and may have one, how far it reaches. */
int prof_links_add_extent(struct prof_links *links, uint64_t span, uint32_t track,
			  struct prof_num start, uint64_t last, struct prof_error *err);

typedef int prof_relay_visit(void *context, struct prof_relay *relay, struct prof_error *err);

/* Add nothing afterwards. Each relay is visited after its `via`. */
int prof_links_settle(struct prof_links *links, prof_relay_visit *visit, void *context,
		      struct prof_error *err);
int prof_links_advance(struct prof_links *links, struct prof_error *err);
void prof_links_free(struct prof_links *links);
#endif
