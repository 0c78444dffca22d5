#include "analysis/graph.h"

struct graph_sink {
	struct prof_sink sink;
	struct prof_graph *graph;
	struct prof_graph *trunk, own; /* of a fork */
};

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	return prof_graph_add(((struct graph_sink *)self)->graph, rec, err);
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	return prof_graph_finish(((struct graph_sink *)self)->graph, err);
}

static int join(struct prof_sink *self, struct prof_error *err)
{
	struct graph_sink *fork = (struct graph_sink *)self;
	return finish(self, err) < 0 ? -1 : prof_graph_add_graph(fork->trunk, &fork->own, err);
}

static void release(struct prof_sink *self)
{
	prof_graph_free(&((struct graph_sink *)self)->own);
}

struct prof_sink *prof_graph_fork(struct prof_graph *graph)
{
	struct graph_sink *fork = (struct graph_sink *)prof_graph_sink(graph);
	if (!fork)
		return NULL;
	fork->sink.finish = join;
	fork->trunk = graph;
	fork->graph = &fork->own;
	fork->own.grouping = graph->grouping;
	fork->own.grouping.across_runs = false; /* groups have no labels yet */
	return &fork->sink;
}

struct prof_sink *prof_graph_sink(struct prof_graph *graph)
{
	struct prof_sink methods = {
		.wants = prof_grouping_wants(&graph->grouping),
		.put = put,
		.finish = finish,
		.release = release,
	};
	struct graph_sink *sink = prof_sink_new(sizeof *sink, &methods);
	if (!sink)
		return NULL;
	sink->graph = graph;
	return &sink->sink;
}
