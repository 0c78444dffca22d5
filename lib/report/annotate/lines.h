/* Cost by source line: self cost in every metric, and the total in one. Inlined code belongs to the
 * function that was inlined. Zeroed is empty. */
#ifndef PROF_REPORT_ANNOTATE_LINES_H
#define PROF_REPORT_ANNOTATE_LINES_H
#include "analysis/graph.h"
#include "analysis/sums.h"
#include "base/set.h"
#include "report/annotate/page.h"
#include "report/annotate/source.h"

struct prof_line_costs {
	struct prof_graph functions;
	bool has_lines;

	struct prof_set keys;
	struct prof_line_cost *lines;
	struct prof_sums self;
	uint32_t *line_by_frame; /* its number + 1 */
	uint64_t samples;
	size_t capacity, frame_capacity;
	struct prof_map first_by_function; /* once finished: an index in `lines` + 1 */
};

/* Takes a sample or an arc. `ranking` is the value whose total is kept, or NULL. */
int prof_line_costs_add(struct prof_line_costs *costs, const struct prof_record *rec,
			const struct prof_value *ranking, struct prof_error *err);
int prof_line_costs_finish(struct prof_line_costs *costs, struct prof_error *err);
/* Adds the rows of one of costs->functions to the page. */
int prof_line_costs_list(struct prof_line_costs *costs, const struct prof_node *function,
			 struct prof_source_files *files, struct prof_page *page,
			 struct prof_error *err);
void prof_line_costs_free(struct prof_line_costs *costs);
#endif
