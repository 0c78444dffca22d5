/* Sinks that deal records out to pieces, each of which stands alone. The pieces stay the caller's.
 */
#ifndef PROF_FILTER_SPLIT_SPLIT_H
#define PROF_FILTER_SPLIT_SPLIT_H
#include "filter/split/pieces.h"

/* Equal intervals, from the least time in the input. */
struct prof_sink *prof_split_by_time(struct prof_pieces *pieces, struct prof_num interval);
/* In the input's order, with no piece longer than max_size as a stream. */
struct prof_sink *prof_split_by_size(struct prof_pieces *pieces, uint64_t max_size);
struct prof_sink *prof_split_by_thread(struct prof_pieces *pieces, bool whole_processes);
#endif
