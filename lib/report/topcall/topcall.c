#include "analysis/estimate.h"
#include "format/one-clock.h"
#include "function/filter.h"
#include "report/groups.h"
#include "report/topcall/view.h"

int prof_topcall_check(const struct prof_topcall_options *options, struct prof_error *err)
{
	bool by_call = options->callers || options->callees;
	if ((options->callers != NULL) + (options->callees != NULL) +
		    (options->tree || options->bottom_up) + options->latency + options->imbalance +
		    !prof_num_is_zero(options->every) >
	    1)
		return prof_fail(
			err, "choose one of --callers, --callees, --tree, --latency, --imbalance "
			     "and --every");
	if (by_call && !prof_grouping_is_by_frame(&options->grouping))
		return prof_fail(err,
				 "threads, processes, inputs and attrs have no callers or callees");
	return 0;
}

struct prof_sink *prof_topcall_new(const struct prof_topcall_options *options,
				   struct prof_output *out)
{
	bool is_tree = options->tree || options->bottom_up;
	bool is_timed = !prof_num_is_zero(options->every);
	struct prof_view *view = is_tree    ? prof_tree_view_new(options)
				 : is_timed ? prof_every_view_new(options)
					    : prof_list_view_new(options);
	if (!view)
		return NULL;
	view->sink.wants |= prof_grouping_wants(&options->grouping);
	view->options = options;
	view->out = out;
	view->choice.wanted = options->metric;
	struct prof_sink *sink = is_tree ? prof_estimate_new(&view->sink) : &view->sink;
	sink = prof_cost_of_one(&view->choice, prof_groups_new(&options->grouping, sink));
	if (is_timed && sink)
		sink = prof_intervals_watch(&view->intervals, sink);
	sink = prof_if_by_function(&options->grouping, NULL, sink);
	return is_timed ? prof_one_clock_new(sink) : sink;
}
