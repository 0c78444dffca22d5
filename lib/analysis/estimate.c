/* Each function's self cost climbs towards the root, and at each step it is shared among the
 * callers in proportion to what their calls cost. A piece that is too small to share goes to one
 * caller, drawn so that many such pieces come out in the same proportion. */
#include "analysis/estimate.h"

#include <math.h>

#include "analysis/callers.h"
#include "analysis/stacks.h"
#include "base/note.h"

#define MOST_PIECES 50000 /* for each metric, besides one for each function and site */
#define MOST_SITES 200000 /* beyond which a site is a line, and no longer an instruction */
#define DEEPEST 1000
#define GOLDEN_RATIO 0.6180339887498949

/* Of one call graph: a thread's or a group's, or that of them all. */
struct estimate {
	struct prof_sink *next;
	const struct prof_thread *thread;
	const struct prof_name *group;
	struct prof_stacks sites; /* self costs; the columns number the metrics */
	bool drops_addresses;
	struct prof_graph *graphs; /* one per metric */
	size_t graph_capacity;
	/* The dearest place from which each function calls each other, by the ids of their names.
	 */
	struct prof_map by_names;
	struct call_site {
		const struct prof_frame *frame;
		struct prof_num cost;
	} * call_sites;
	size_t call_site_capacity;
};

struct estimator {
	struct prof_sink sink;
	bool by_thread;
	struct prof_set threads;
	struct estimate *estimates; /* beside the threads */
	size_t capacity;
	struct estimate *last;
};

struct piece {
	uint32_t node, depth;
	struct prof_num amount;
};

/* One metric's turn. */
struct climb {
	struct estimate *estimate;
	struct prof_graph *graph;
	uint32_t column;
	struct prof_callers callers;
	int64_t least; /* no piece is cut smaller */
	double draw;
	struct piece *pieces; /* still to climb */
	size_t piece_count, piece_capacity;

	/* The rows of the sites with a positive cost, chained by function; numbered from 1. */
	uint32_t *first_site, *next_site;
	uint32_t site; /* the one being handed out, and what is left of it */
	struct prof_num left;

	uint32_t path[DEEPEST];
	const struct prof_frame *stack[DEEPEST + 1]; /* filled from its end */
};

static const struct prof_frame *without_address(const struct prof_frame *frame)
{
	return prof_frame(&(struct prof_frame){
		.name = frame->name,
		.file = frame->file,
		.module = frame->module,
		.linkage_name = frame->linkage_name,
		.home = frame->home,
		.serial = frame->serial,
		.line = frame->line,
		.start_line = frame->start_line,
		.flags = frame->flags & ~(uint32_t)(PROF_FRAME_OFFSET | PROF_FRAME_FOLDED) });
}

/* The interned frame that stands for this one, which may be lent. */
static const struct prof_frame *site_of(const struct estimate *estimate,
					const struct prof_frame *frame)
{
	if (estimate->sites.by_name)
		return &frame->name->bare;
	if (estimate->drops_addresses)
		return without_address(frame);
	return frame->id ? frame : prof_frame(frame);
}

static int add_self_cost(struct estimate *estimate, const struct prof_record *rec,
			 struct prof_error *err)
{
	const struct prof_frame *site = site_of(estimate, rec->stack[0]);
	struct prof_record kept = *rec;
	kept.stack = &site;
	if (prof_stacks_count(&estimate->sites) == MOST_SITES && site->address &&
	    !estimate->drops_addresses) {
		estimate->drops_addresses = true;
		prof_warn(1,
			  "stacks are estimated for at most %d instructions, so their costs are "
			  "summed by line",
			  MOST_SITES);
	}
	return prof_stacks_add(&estimate->sites, &kept, 0, err) < 0 ? -1 : 0;
}

static int pass_on(struct prof_sink *next, const struct prof_record *rec, struct prof_error *err)
{
	if (rec->depth != 1 || rec->stack[0]->id)
		return prof_sink_put(next, rec, err);
	const struct prof_frame *frame = prof_frame(rec->stack[0]);
	struct prof_record interned = *rec;
	interned.stack = &frame;
	return prof_sink_put(next, &interned, err);
}

static void note_call_site(struct estimate *estimate, const struct prof_record *arc)
{
	uint64_t names = prof_map_pair(arc->stack[0]->name->id, arc->stack[1]->name->id);
	uint64_t number = prof_map_get(&estimate->by_names, names);
	if (number && !prof_num_less(estimate->call_sites[number - 1].cost, arc->values[0].amount))
		return;
	number = number ? number : estimate->by_names.count + 1;
	if (PROF_GROW(estimate->call_sites, estimate->call_site_capacity, number) &&
	    prof_map_put(&estimate->by_names, names, number))
		estimate->call_sites[number - 1] =
			(struct call_site){ site_of(estimate, arc->stack[0]),
					    arc->values[0].amount };
}

/* NULL if memory ran out. */
static struct estimate *estimate_for(struct estimator *estimator, const struct prof_thread *thread,
				     const struct prof_name *group)
{
	if (estimator->last && estimator->last->thread == thread && estimator->last->group == group)
		return estimator->last;
	if (!PROF_GROW(estimator->estimates, estimator->capacity, estimator->threads.count + 1))
		return NULL;
	const void *key[] = { thread, group };
	uint32_t number = prof_set_add(&estimator->threads, key, sizeof key);
	if (number == PROF_SET_NONE)
		return NULL;
	struct estimate *estimate = estimator->last = &estimator->estimates[number];
	estimate->next = estimator->sink.next;
	estimate->thread = thread;
	estimate->group = group;
	estimate->sites.by_name = !(estimate->next->wants & PROF_WANT_SITES);
	return estimate;
}

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct estimator *estimator = (struct estimator *)self;
	if (rec->kind != PROF_ARC && !(rec->graph && rec->depth))
		return pass_on(self->next, rec, err);
	struct estimate *estimate =
		estimate_for(estimator, estimator->by_thread ? rec->thread : NULL, rec->group);
	if (!estimate)
		return prof_fail_memory(err);
	struct prof_record part = *rec;
	part.group = NULL;
	if (rec->kind == PROF_SAMPLE) {
		part.stack += part.depth - 1;
		part.depth = 1;
		if (add_self_cost(estimate, &part, err) < 0)
			return -1;
	} else if (!estimate->sites.by_name) {
		note_call_site(estimate, rec);
	}
	part.value_count = 1;
	for (; part.values < rec->values + rec->value_count; part.values++) {
		int column = prof_sums_column(&estimate->sites.sums, part.values->metric);
		if (column < 0 ||
		    !PROF_GROW(estimate->graphs, estimate->graph_capacity, column + 1))
			return prof_fail_memory(err);
		if (prof_graph_add(&estimate->graphs[column], &part, err) < 0)
			return -1;
	}
	return 0;
}

static void push(struct climb *climb, uint32_t node, uint32_t depth, struct prof_num amount)
{
	if (PROF_GROW(climb->pieces, climb->piece_capacity, climb->piece_count + 1))
		climb->pieces[climb->piece_count++] = (struct piece){ node, depth, amount };
}

static uint32_t draw_caller(struct climb *climb, const struct prof_caller *low,
			    const struct prof_caller *high)
{
	climb->draw = fmod(climb->draw + GOLDEN_RATIO, 1);
	double point = climb->draw * low->weight_onward;
	while (high - low > 1) {
		const struct prof_caller *middle = low + (high - low) / 2;
		*(middle->weight_onward > point ? &low : &high) = middle;
	}
	return low->caller;
}

static void share_among_callers(struct climb *climb, struct piece piece)
{
	const struct prof_caller *caller = &climb->callers.list[climb->callers.first[piece.node]];
	const struct prof_caller *end = &climb->callers.list[climb->callers.first[piece.node + 1]];
	struct prof_num left = piece.amount;
	while (end - caller > 1 && left.whole / 2 >= climb->least) {
		double fair = round((double)left.whole * (caller->weight / caller->weight_onward));
		if (fair >= (double)(left.whole - climb->least) + 0.5 || fair >= 0x1p63) {
			end = caller + 1;
			break;
		}
		bool is_drawn = fair < (double)climb->least;
		int64_t share = is_drawn ? climb->least : PROF_MIN((int64_t)fair, left.whole);
		push(climb, is_drawn ? draw_caller(climb, caller, end) : caller++->caller,
		     piece.depth + 1, prof_num_of(share));
		left.whole -= share;
	}
	push(climb, draw_caller(climb, caller, end), piece.depth + 1, left);
}

static const struct prof_frame *call_site(const struct climb *climb, uint32_t caller,
					  uint32_t callee)
{
	const struct prof_name *name = climb->graph->nodes[caller].name;
	uint64_t names = prof_map_pair(name->id, climb->graph->nodes[callee].name->id);
	uint64_t number = prof_map_get(&climb->estimate->by_names, names);
	return number ? site_of(climb->estimate, climb->estimate->call_sites[number - 1].frame)
		      : &name->bare;
}

static void take_site(struct climb *climb, uint32_t site)
{
	climb->site = site;
	climb->left = prof_sums_get(&climb->estimate->sites.sums, site - 1, climb->column);
}

static const struct prof_frame *frame_of_site(const struct prof_stacks *sites, uint32_t site)
{
	return sites->frames[prof_stacks_whole(sites, site - 1).frames[0]];
}

/* The piece has reached the root. It uses up the function's sites one after another. */
static int put_stacks(struct climb *climb, struct piece piece, struct prof_error *err)
{
	const struct prof_stacks *sites = &climb->estimate->sites;
	const struct prof_frame **leaf = climb->stack + DEEPEST;
	struct prof_value value = { .metric = sites->sums.columns[climb->column].metric };
	struct prof_record sample = {
		.kind = PROF_SAMPLE,
		.thread = climb->estimate->thread,
		.group = climb->estimate->group,
		.stack = leaf - piece.depth,
		.depth = piece.depth + 1,
		.values = &value,
		.value_count = 1,
	};
	for (uint32_t i = 1; i < piece.depth; i++)
		*(leaf - i) = call_site(climb, climb->path[i], climb->path[i - 1]);
	*(leaf - piece.depth) = prof_frame_named(PROF_TEXT("(estimated)"));
	while (!prof_num_is_zero(piece.amount)) {
		if (prof_num_is_zero(climb->left))
			take_site(climb, climb->next_site[climb->site - 1]);
		*leaf = site_of(climb->estimate, frame_of_site(sites, climb->site));
		value.amount =
			prof_num_less(climb->left, piece.amount) ? climb->left : piece.amount;
		prof_num_subtract(&climb->left, value.amount);
		prof_num_subtract(&piece.amount, value.amount);
		if (prof_sink_put(climb->estimate->next, &sample, err) < 0)
			return -1;
	}
	return 0;
}

/* The amount is that of the sites chained from `site`. */
static int climb_from(struct climb *climb, uint32_t node, uint32_t site, struct prof_num amount,
		      struct prof_error *err)
{
	take_site(climb, site);
	push(climb, node, 0, amount);
	while (climb->piece_count) {
		struct piece piece = climb->pieces[--climb->piece_count];
		if (piece.node != PROF_ROOT && piece.depth < DEEPEST) {
			climb->path[piece.depth] = piece.node;
			share_among_callers(climb, piece);
		} else if (put_stacks(climb, piece, err) < 0) {
			return -1;
		}
	}
	return prof_memory_check(err);
}

/* Chains the positive sites. A negative one climbs alone, as one piece. */
static int climb_all(struct climb *climb, struct prof_num *positive, struct prof_error *err)
{
	const struct prof_stacks *sites = &climb->estimate->sites;
	struct prof_num all = { 0 };
	for (uint32_t site = prof_stacks_count(sites); site; site--) {
		struct prof_num cost = prof_sums_get(&sites->sums, site - 1, climb->column);
		if (prof_num_is_zero(cost))
			continue;
		uint32_t node = prof_graph_node(climb->graph, frame_of_site(sites, site));
		if (node == PROF_ROOT)
			return prof_fail_memory(err);
		if (cost.whole < 0) {
			if (climb_from(climb, node, site, cost, err) < 0)
				return -1;
			continue;
		}
		if (!prof_num_add(&positive[node], cost) || !prof_num_add(&all, cost))
			return prof_fail_overflow(err);
		climb->next_site[site - 1] = climb->first_site[node];
		climb->first_site[node] = site;
	}
	climb->least = all.whole / MOST_PIECES + 1;
	for (uint32_t node = 0; node < climb->graph->node_count; node++)
		if (climb->first_site[node] &&
		    climb_from(climb, node, climb->first_site[node], positive[node], err) < 0)
			return -1;
	return 0;
}

static int estimate_metric(struct estimate *estimate, uint32_t column, struct prof_error *err)
{
	struct prof_graph *graph = &estimate->graphs[column];
	struct climb climb = { .estimate = estimate, .graph = graph, .column = column, .least = 1 };
	struct prof_num *positive = prof_alloc(graph->node_count, sizeof *positive);
	climb.first_site = prof_alloc(graph->node_count, sizeof *climb.first_site);
	climb.next_site = prof_alloc(prof_stacks_count(&estimate->sites), sizeof *climb.next_site);
	int result = positive && climb.first_site && climb.next_site ? prof_graph_finish(graph, err)
								     : prof_fail_memory(err);
	if (result == 0)
		result = prof_callers_find(&climb.callers, graph, err);
	if (result == 0)
		result = climb_all(&climb, positive, err);
	prof_callers_free(&climb.callers);
	free(climb.pieces);
	free(climb.first_site);
	free(climb.next_site);
	free(positive);
	prof_graph_free(graph);
	return result;
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	struct estimator *estimator = (struct estimator *)self;
	for (uint32_t i = 0; i < estimator->threads.count; i++) {
		struct estimate *estimate = &estimator->estimates[i];
		for (uint32_t column = 0; column < estimate->sites.sums.column_count; column++)
			if (estimate_metric(estimate, column, err) < 0)
				return -1;
	}
	return 0;
}

static void free_estimate(struct estimate *estimate)
{
	for (size_t i = 0; i < estimate->graph_capacity; i++)
		prof_graph_free(&estimate->graphs[i]);
	free(estimate->graphs);
	prof_stacks_free(&estimate->sites);
	prof_map_free(&estimate->by_names);
	free(estimate->call_sites);
}

static void release(struct prof_sink *self)
{
	struct estimator *estimator = (struct estimator *)self;
	for (uint32_t i = 0; i < estimator->threads.count; i++)
		free_estimate(&estimator->estimates[i]);
	free(estimator->estimates);
	prof_set_free(&estimator->threads);
}

struct prof_sink *prof_estimate_new(struct prof_sink *next)
{
	static const struct prof_sink methods = { .put = put,
						  .finish = finish,
						  .release = release };
	struct prof_sink *sink = prof_filter_new(sizeof(struct estimator), &methods, next);
	if (sink) /* it passes none on */
		sink->allows = PROF_ALLOW_LENT_FRAMES;
	return sink;
}

struct prof_sink *prof_estimate_by_thread_new(struct prof_sink *next)
{
	struct prof_sink *sink = prof_estimate_new(next);
	if (sink)
		((struct estimator *)sink)->by_thread = true;
	return sink;
}
