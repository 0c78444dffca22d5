/* The files that prof-split writes. Records gather in queues, so that there can be thousands of
 * pieces with one file open, and at the end the files appear all or none. Zeroed is empty. */
#ifndef PROF_FILTER_SPLIT_PIECES_H
#define PROF_FILTER_SPLIT_PIECES_H
#include "base/files.h"
#include "base/map.h"
#include "format/format.h"
#include "record/inputs.h"
#include "record/queue.h"

#define PROF_MAX_PIECES 100000

struct prof_piece {
	uint64_t key;
	const struct prof_thread *thread; /* for the order and the file's name; or NULL */
	struct prof_piece *parent;	  /* whose description holds for this one too; or NULL */
	struct prof_queue description, records;
	struct prof_sink *sink; /* adds to the records */
	uint64_t input;		/* the caller's own */
};

struct prof_pieces {
	struct prof_store store;
	struct prof_inputs inputs;     /* of which each piece is a part */
	struct prof_queue description; /* for every piece */
	struct prof_queue undealt; /* records whose piece is known only when all have been read */

	struct prof_piece **items;
	size_t count, capacity;
	struct prof_map by_key;
	struct prof_files files; /* to commit, once they are written */
};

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
