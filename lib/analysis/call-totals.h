/* Totals for the calls whose own total does not tell, as when a node is a file or a line. */
#ifndef PROF_ANALYSIS_CALL_TOTALS_H
#define PROF_ANALYSIS_CALL_TOTALS_H
#include "analysis/graph.h"
#include "analysis/stacks.h"

/* Adds each stack's cost once to the total of each node and edge that it passes, and to the self
 * cost of its last edge. The table holds only calls, with their self costs in its first column. */
int prof_call_totals(struct prof_graph *graph, struct prof_stacks *calls, struct prof_error *err);
#endif
