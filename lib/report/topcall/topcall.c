#include "analysis/estimate.h"
#include "function/filter.h"
#include "report/groups.h"
#include "report/topcall/view.h"

int prof_topcall_check(const struct prof_topcall_options *options, struct prof_error *err)
{
	bool by_call = options->callers || options->callees;
	if ((options->callers != NULL) + (options->callees != NULL) +
		    (options->tree || options->bottom_up) + options->latency + options->imbalance >
	    1)
		return prof_fail(
			err,
			"choose one of --callers, --callees, --tree, --latency and --imbalance");
	if (by_call && !prof_grouping_is_by_frame(&options->grouping))
		return prof_fail(err,
				 "threads, processes, inputs and attrs have no callers or callees");
	return 0;
}

struct prof_sink *prof_topcall_new(const struct prof_topcall_options *options,
				   struct prof_output *out)
{
	bool is_tree = options->tree || options->bottom_up;
	struct prof_view *view =
		is_tree ? prof_tree_view_new(options) : prof_list_view_new(options);
	if (!view)
		return NULL;
	view->sink.wants |= prof_grouping_wants(&options->grouping);
	view->options = options;
	view->out = out;
	view->choice.wanted = options->metric;
	struct prof_sink *sink = is_tree ? prof_estimate_new(&view->sink) : &view->sink;
	sink = prof_cost_of_one(&view->choice, prof_groups_new(&options->grouping, sink));
	return prof_if_by_function(&options->grouping, NULL, sink);
}
