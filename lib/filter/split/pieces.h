/* The files that prof-split writes. Records gather in queues, so that there can be thousands of
 * pieces with one file open, and at the end the files appear all or none. Zeroed is empty. */
#ifndef PROF_FILTER_SPLIT_PIECES_H
#define PROF_FILTER_SPLIT_PIECES_H
#include "base/files.h"
#include "filter/split/descriptions.h"
#include "format/format.h"
#include "record/inputs.h"

#define PROF_MAX_PIECES 100000

struct prof_piece {
	struct prof_sink sink; /* adds to the records */
	struct prof_pieces *pieces;
	uint64_t key;
	uint32_t number;
	const struct prof_thread *thread; /* for the order and the file's name; or NULL */
	struct prof_queue records;
	struct prof_subject_list subjects; /* of the records */
	const struct prof_thread *last_thread;
	uint64_t input; /* the caller's own */
};

struct prof_pieces {
	struct prof_store store;
	struct prof_inputs inputs; /* of which each piece is a part */
	struct prof_descriptions descriptions;
	struct prof_map has_thread; /* by a piece's number and a thread's id */
	struct prof_queue undealt;  /* records whose piece is known only when all have been read */

	struct prof_piece **items;
	size_t count, capacity;
	struct prof_map by_key;
	struct prof_files files; /* to commit, once they are written */
};

/* Takes a meta of the input. */
int prof_pieces_describe(struct prof_pieces *pieces, const struct prof_record *meta,
			 struct prof_error *err);
/* The piece with this key, made if need be. NULL on failure. */
struct prof_piece *prof_pieces_get(struct prof_pieces *pieces, uint64_t key,
				   struct prof_error *err);
/* Says of each input that this is its part with that number. */
int prof_pieces_put_parts(const struct prof_pieces *pieces, size_t number, struct prof_sink *sink,
			  struct prof_error *err);
/* Writes each piece that has records, in the order of threads or else keys, beside its place. Its
 * path is `target` with a number before the extension, or lies in `target` if that is a directory
 * or ends in a slash. NULL is the working directory. */
int prof_pieces_write(struct prof_pieces *pieces, const char *target,
		      const struct prof_format *format, struct prof_error *err);
void prof_pieces_free(struct prof_pieces *pieces);
#endif
