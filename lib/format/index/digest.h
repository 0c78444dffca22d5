/* A digest is the few lines of a stretch that matter to what lies outside it: the spans that cross
 * its ends, each thread's first and last lines, the metas. Where the stretch has nothing in a
 * window of time, or on the chosen threads, filters give the same output for the digest as for the
 * whole. The digest of joined digests is that of the joined stretches. */
#ifndef PROF_FORMAT_INDEX_DIGEST_H
#define PROF_FORMAT_INDEX_DIGEST_H
#include "base/map.h"
#include "format/index/lines.h"

/* Zeroed is the start of a stream. */
struct prof_digester {
	bool has_switches; /* the caller sets it once a line of the scheduler has come */
	struct prof_digest_run *runs;
	/* Of the latest whole. Its lines are numbered from 1, and 0 is none. */
	struct prof_digest_link {
		uint32_t partner; /* of an enter or leave */
		uint32_t before;  /* the span around an enter; the switch before, in one absence */
		bool is_kept;
	} * links;
	size_t run_count, run_capacity, link_capacity;
	struct prof_map by_thread;
};

/* Appends the digest. 1, or 0 if there can be none, because some cost has no time. */
int prof_digest(struct prof_digester *digester, const struct prof_noted_text *whole,
		struct prof_noted_text *digest, struct prof_error *err);
void prof_digester_free(struct prof_digester *digester);
#endif
