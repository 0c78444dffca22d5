/* Readers take a called function's inclusive cost from the calls to it. So every stack hangs from
 * one root, and each level of recursion is a function of its own. */
#ifndef PROF_FORMAT_CALLGRIND_CALLS_H
#define PROF_FORMAT_CALLGRIND_CALLS_H
#include "format/callgrind/profile.h"

/* Zero it and set the profile. */
struct prof_callgrind_calls {
	struct prof_callgrind_profile *profile;

	struct prof_callgrind_site *sites; /* the first is the root's */
	uint32_t *site_by_frame;	   /* at level 1; 0 if there is none yet */
	size_t site_count, site_capacity, frame_capacity;
	struct prof_map deeper_sites;
	/* A hash table of the lines' numbers, from 1, with more of the hash in the bits to spare.
	 * A map would take twice the memory of the lines themselves. */
	uint32_t *slots;
	size_t slot_count;
	/* A call graph's records come function by function, and file by file. */
	const struct prof_name *last_file;
	uint32_t last_file_number, last_function;

	/* The last stack. The next mostly starts alike, and needs no look-ups for that part. */
	const struct prof_frame **frames;
	struct prof_callgrind_step *steps;
	uint32_t *levels; /* by name: how often it holds it */
	size_t depth, depth_capacity, step_capacity, name_capacity;
	bool after_graph;				  /* the record before was no stack */
	uint64_t running[4 * PROF_CALLGRIND_EVENT_LIMIT]; /* the totals of all stacks, by slot */
};

/* Adds the profile's parts for a sample or an arc, which needs a frame. rec->calls counts the
 * calls to its last frame, or is -1. It starts with `shared` frames, at least, of the record
 * before. */
int prof_callgrind_add(struct prof_callgrind_calls *calls, const struct prof_record *rec,
		       size_t shared, struct prof_error *err);
/* Ends the calls of the last stack beyond this depth. End all before the lines are used. */
void prof_callgrind_leave(struct prof_callgrind_calls *calls, size_t depth);
void prof_callgrind_calls_free(struct prof_callgrind_calls *calls);
#endif
