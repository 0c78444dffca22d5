/* Makes one description of many inputs' metas. The result depends on neither the order nor the
 * grouping of the inputs, and it does not grow with their number. Zeroed is empty. */
#ifndef PROF_FILTER_MERGE_METAS_H
#define PROF_FILTER_MERGE_METAS_H
#include "base/set.h"
#include "record/sink.h"

#define PROF_META_RULE_COUNT 7

struct prof_merged_metas {
	struct prof_set keys;
	struct prof_merged_meta *items; /* beside the keys */
	size_t capacity;
	uint64_t places[PROF_META_RULE_COUNT]; /* how many of each kind this input has had */
	struct prof_buf key, attrs;
};

int prof_merged_metas_add(struct prof_merged_metas *metas, const struct prof_record *rec,
			  struct prof_error *err);
void prof_merged_metas_end_input(struct prof_merged_metas *metas);
/* Add nothing afterwards. */
int prof_merged_metas_put(struct prof_merged_metas *metas, struct prof_sink *sink,
			  struct prof_error *err);
void prof_merged_metas_free(struct prof_merged_metas *metas);
#endif
