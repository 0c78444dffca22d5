#include "report/dot.h"

#include <inttypes.h>
#include <math.h>

#include "base/unit.h"
#include "report/amount.h"
#include "report/colour.h"
#include "report/label.h"
#include "report/prune.h"

#define LABEL_COLUMNS 36

struct dot {
	struct prof_sink sink;
	struct prof_dot_options options;
	const struct prof_metric_choice *choice;
	struct prof_output *out;
	struct prof_graph graph;
	struct prof_pruned pruned;
	bool is_signed; /* some cost is negative */
	struct prof_buf text, name, parts;
};

/* Printable text inside quotes. Graphviz reads entities and backslashes there, and in a
 * tooltip it reads backslashes twice. */
static void put_quoted(struct prof_buf *to, struct prof_text text, bool is_tooltip)
{
	for (size_t i = 0; i < text.len; i++) {
		char c = text.data[i];
		if (c == '"')
			prof_buf_puts(to, "\\\"");
		else if (c == '\\')
			prof_buf_puts(to, is_tooltip ? "\\\\\\\\" : "\\\\");
		else if (c == '&')
			prof_buf_puts(to, "&amp;");
		else
			prof_buf_putc(to, c);
	}
}

/* Writes dot->text, followed by `end`, and empties it. */
static void put_line(struct dot *dot, const char *end)
{
	put_quoted(&dot->out->buf, prof_label_printable(prof_buf_text(&dot->text), &dot->name),
		   false);
	prof_buf_puts(&dot->out->buf, end);
	dot->text.len = 0;
}

static double share_of(const struct dot *dot, struct prof_num amount)
{
	return dot->pruned.whole ? prof_num_to_double(amount) / dot->pruned.whole : 0;
}

static void describe_cost(struct dot *dot, struct prof_num amount)
{
	(dot->is_signed ? prof_put_change : prof_put_amount)(&dot->text, amount,
							     dot->choice->metric);
	prof_buf_printf(&dot->text, " (%.1f%%)", 100 * share_of(dot, amount));
}

static void put_calls(struct dot *dot, int64_t calls)
{
	if (calls <= 0)
		return;
	prof_buf_puts(&dot->out->buf, "\\n");
	prof_buf_put_quantity(&dot->text, prof_num_of(calls), PROF_TEXT("count"));
	prof_buf_puts(&dot->text, calls == 1 ? " call" : " calls");
	put_line(dot, "");
}

/* Graphviz ignores these attributes; they are there for programs. */
static void put_exact(struct prof_buf *to, const char *name, struct prof_num amount)
{
	prof_buf_printf(to, " %s=", name);
	prof_buf_put_num(to, amount);
}

static uint32_t colour_of(const struct dot *dot, double share)
{
	if (dot->is_signed)
		return prof_colour_of_change(share);
	double heat = sqrt(fabs(share));
	return heat < 0.5 ? prof_colour_between(0xfaf6ee, 0xf9c74f, 2 * heat)
			  : prof_colour_between(0xf9c74f, 0xf4695b, 2 * heat - 1);
}

static uint32_t line_colour_of(const struct dot *dot, double share)
{
	return prof_colour_between(colour_of(dot, share), 0x26211c, 0.35);
}

static void put_name(struct dot *dot, struct prof_text name)
{
	if (name.len > LABEL_COLUMNS && dot->options.grouping.by == PROF_BY_FUNCTION)
		name = prof_label_of(name, &dot->parts).qualified;
	struct prof_text shown = prof_label_fit(name, 2 * LABEL_COLUMNS);
	put_quoted(&dot->out->buf, shown, false);
	prof_buf_puts(&dot->out->buf, shown.len < name.len ? "…\\n" : "\\n");
}

static void put_node(struct dot *dot, uint32_t index)
{
	const struct prof_node *node = dot->pruned.nodes[index];
	struct prof_buf *to = &dot->out->buf;
	struct prof_text name = prof_label_printable(prof_name_label(node->name), &dot->name);
	prof_buf_printf(to, "\tn%" PRIu32 " [tooltip=\"", index);
	put_quoted(to, name, true);
	prof_buf_puts(to, "\" label=\"");
	put_name(dot, name);
	describe_cost(dot, node->total);
	put_line(dot, "");
	if (!prof_num_is_zero(node->self)) {
		prof_buf_puts(to, "\\nself ");
		describe_cost(dot, node->self);
		put_line(dot, "");
	}
	put_calls(dot, node->calls);
	double share = share_of(dot, node->total);
	prof_buf_printf(to,
			"\" fontsize=%.0f fillcolor=\"#%06" PRIx32 "\" color=\"#%06" PRIx32 "\"",
			11 + 16 * sqrt(fabs(share_of(dot, node->self))), colour_of(dot, share),
			line_colour_of(dot, share));
	put_exact(to, "self", node->self);
	put_exact(to, "total", node->total);
	if (node->calls >= 0)
		put_exact(to, "calls", prof_num_of(node->calls));
	prof_buf_puts(to, "]\n");
}

static void put_edge(struct dot *dot, const struct prof_pruned_edge *link)
{
	const struct prof_edge *edge = link->edge;
	struct prof_buf *to = &dot->out->buf;
	prof_buf_printf(to, "\tn%" PRIu32 " -> n%" PRIu32, link->from, link->to);
	if (!edge) {
		prof_buf_puts(to, " [style=dotted]\n");
		return;
	}
	prof_buf_puts(to, " [label=\" ");
	prof_put_amount(&dot->text, edge->total, dot->choice->metric);
	put_line(dot, "");
	put_calls(dot, edge->calls);
	double share = share_of(dot, edge->total), size = fmin(fabs(share), 1);
	prof_buf_printf(to, "\" penwidth=%.1f weight=%.0f color=\"#%06" PRIx32 "\"",
			0.6 + 4 * sqrt(size), 1 + 99 * size, line_colour_of(dot, share));
	put_exact(to, "total", edge->total);
	if (edge->calls >= 0)
		put_exact(to, "calls", prof_num_of(edge->calls));
	prof_buf_puts(to, "]\n");
}

static void put_opening(struct dot *dot)
{
	struct prof_buf *to = &dot->out->buf;
	prof_buf_puts(to, "digraph profile {\n"
			  "\tgraph [fontname=Helvetica fontsize=14 labelloc=t labeljust=l "
			  "nodesep=0.25 ranksep=0.3 pad=0.2 label=\"");
	prof_put_metric_prefix(&dot->text, dot->choice->metric);
	prof_put_amount(&dot->text, dot->graph.total, dot->choice->metric);
	prof_buf_printf(&dot->text, ", %" PRIu32 " of %" PRIu32 " nodes", dot->pruned.node_count,
			dot->graph.node_count);
	put_line(dot, "\"]\n");
	prof_buf_puts(to, "\tnode [fontname=Helvetica shape=box style=\"filled,rounded\" "
			  "margin=\"0.12,0.06\" fontcolor=\"#26211c\"]\n"
			  "\tedge [fontname=Helvetica fontsize=10 fontcolor=\"#5c554d\" "
			  "color=\"#a8a39c\" arrowsize=0.7]\n");
}

static int dot_finish(struct prof_sink *sink, struct prof_error *err)
{
	struct dot *dot = (struct dot *)sink;
	if (prof_graph_finish(&dot->graph, err) ||
	    prof_prune(&dot->graph, &dot->options, &dot->pruned, err))
		return -1;
	for (uint32_t i = 0; i < dot->graph.node_count; i++)
		dot->is_signed |= dot->graph.nodes[i].self.whole < 0;
	put_opening(dot);
	for (uint32_t i = 0; i < dot->pruned.node_count; i++) {
		put_node(dot, i);
		if (prof_output_drain(dot->out, err))
			return -1;
	}
	for (uint32_t i = 0; i < dot->pruned.edge_count; i++) {
		put_edge(dot, &dot->pruned.edges[i]);
		if (prof_output_drain(dot->out, err))
			return -1;
	}
	prof_buf_puts(&dot->out->buf, "}\n");
	return 0;
}

static int dot_put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	return prof_graph_add(&((struct dot *)sink)->graph, rec, err);
}

static void dot_release(struct prof_sink *sink)
{
	struct dot *dot = (struct dot *)sink;
	prof_graph_free(&dot->graph);
	prof_pruned_free(&dot->pruned);
	prof_buf_free(&dot->text);
	prof_buf_free(&dot->name);
	prof_buf_free(&dot->parts);
}

struct prof_sink *prof_dot_new(const struct prof_dot_options *options,
			       const struct prof_metric_choice *choice, struct prof_output *out)
{
	struct prof_sink methods = { .wants = prof_grouping_wants(&options->grouping),
				     .put = dot_put,
				     .finish = dot_finish,
				     .release = dot_release };
	struct dot *dot = prof_sink_new(sizeof *dot, &methods);
	if (!dot)
		return NULL;
	dot->options = *options;
	dot->choice = choice;
	dot->out = out;
	dot->graph.grouping = options->grouping;
	dot->graph.with_edges = true;
	return &dot->sink;
}
