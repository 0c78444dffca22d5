/* Reads spans and marks into a model's strands and ties. Several gatherers, each with threads of
 * its own, can fill one model at once. */
#ifndef PROF_FILTER_WAIT_GATHER_H
#define PROF_FILTER_WAIT_GATHER_H
#include "analysis/spans.h"
#include "filter/wait/model.h"

struct prof_gatherer {
	struct prof_wait_model *model;
	const struct prof_known_input *input; /* of the record that is put; the caller's to set */

	struct prof_spans spans;
	struct prof_sort_batch ties;
	struct prof_buf edges; /* of `writing`, and not yet on its tape */
	struct prof_strand *writing;
	uint8_t *kinds; /* of call, by a frame's id; 0 until the model has the frame */
	size_t kind_capacity;
};

void prof_gatherer_init(struct prof_gatherer *gatherer, struct prof_wait_model *model);
int prof_gatherer_put_mark(struct prof_gatherer *gatherer, const struct prof_record *mark,
			   struct prof_error *err);
/* Closes the open spans, and hands all to the model. */
int prof_gatherer_end_input(struct prof_gatherer *gatherer, struct prof_error *err);
void prof_gatherer_free(struct prof_gatherer *gatherer);

/* For any record but a meta. */
static inline int prof_gatherer_put(struct prof_gatherer *gatherer, const struct prof_record *rec,
				    struct prof_error *err)
{
	return rec->kind == PROF_MARK ? prof_gatherer_put_mark(gatherer, rec, err)
				      : prof_spans_put(&gatherer->spans, rec, err);
}
#endif
