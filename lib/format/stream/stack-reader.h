/* Reads the stack and sites columns of a line into frames. */
#ifndef PROF_FORMAT_STREAM_STACK_READER_H
#define PROF_FORMAT_STREAM_STACK_READER_H
#include "base/map.h"
#include "base/set.h"
#include "record/record.h"

#define PROF_IGNORED_SITES "a sites column that does not fit its stack was ignored"

/* One thread's. Zeroed is empty. */
struct prof_stack_reader {
	bool wants_only_homes;	/* see PROF_WANT_HOMES; the columns must then be those of a line */
	uint64_t ignored_sites; /* columns without one entry per frame, or with a ditto first */

	const struct prof_frame **frames;
	/* The latest columns, and where each frame's entries start in them. */
	bool is_in_block;
	uint32_t last_depth;
	struct prof_text last_stack, last_sites;
	struct prof_entry_starts *starts;
	size_t start_capacity;
	struct prof_stack_guess *guesses; /* by the id of the frame before */
	struct prof_stack_guess *recent;  /* by a fingerprint of their text */
	size_t frame_capacity, guess_capacity;
	struct prof_map by_site;
	struct prof_set patterns;   /* sites with holes or dittos, which many functions share */
	struct prof_map by_pattern; /* frames, by one of those and a name */
	struct prof_buf scratch, blanked;
};

/* Promises that the columns to come stay in place until the next such call, which saves time. */
static inline void prof_stack_reader_start_block(struct prof_stack_reader *reader)
{
	reader->is_in_block = true;
	reader->last_depth = 0;
}

/* Sets the record's stack and depth. Either column may be empty; both need padding behind them. */
int prof_stack_read(struct prof_stack_reader *reader, struct prof_text stack,
		    struct prof_text sites, struct prof_record *rec, struct prof_error *err);
void prof_stack_reader_free(struct prof_stack_reader *reader);
#endif
