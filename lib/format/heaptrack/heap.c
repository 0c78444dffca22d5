#include "format/heaptrack/heap.h"

#include "format/heap-metrics.h"

/* The latest stack. Nodes are numbered as they were first seen, so the next shares most of it. */
struct path {
	struct step {
		uint32_t node, depth; /* in frames, up to and with this node's */
	} * steps;
	uint32_t *climbed;
	const struct prof_frame **frames;
	size_t length, step_capacity, climbed_capacity, frame_capacity;
};

static int follow(const struct prof_heaptrack *heap, struct path *path, uint32_t node,
		  struct prof_record *rec, struct prof_error *err)
{
	/* A caller's number is the lower, so the two meet as in a merge. */
	size_t count = 0;
	for (;; node = heap->nodes[node].caller) {
		while (path->length && path->steps[path->length - 1].node > node)
			path->length--;
		if (node == (path->length ? path->steps[path->length - 1].node : 0))
			break;
		if (!PROF_GROW(path->climbed, path->climbed_capacity, count + 1))
			return prof_fail_memory(err);
		path->climbed[count++] = node;
	}
	if (!PROF_GROW(path->steps, path->step_capacity, path->length + count))
		return prof_fail_memory(err);
	uint32_t depth = path->length ? path->steps[path->length - 1].depth : 0;
	while (count--) {
		struct prof_heaptrack_place place =
			heap->places[heap->nodes[path->climbed[count]].place];
		if (place.count > PROF_MAX_DEPTH - depth)
			return prof_fail(err, "a stack has more than %d frames", PROF_MAX_DEPTH);
		if (!PROF_GROW(path->frames, path->frame_capacity, depth + place.count))
			return prof_fail_memory(err);
		while (place.count--)
			path->frames[depth++] = heap->frames[place.first + place.count];
		path->steps[path->length++] = (struct step){ path->climbed[count], depth };
	}
	while (depth > 1 &&
	       (prof_text_starts(path->frames[depth - 1]->name->text, "operator new(") ||
		prof_text_starts(path->frames[depth - 1]->name->text, "operator new[](")))
		depth--;
	rec->stack = path->frames;
	rec->depth = depth;
	return 0;
}

static bool add_kind(struct prof_value *values, const struct prof_heaptrack_kind *kind)
{
	const prof_wide size = kind->size, amounts[PROF_HEAP_MEASURES] = {
		[PROF_PEAK_SPACE] = size * kind->at_peak,
		[PROF_INUSE_SPACE] = size * kind->live,
		[PROF_INUSE_OBJECTS] = kind->live,
		[PROF_ALLOC_SPACE] = size * kind->allocated,
		[PROF_ALLOC_OBJECTS] = kind->allocated,
	};
	bool overflows = false;
	for (size_t i = 0; i < PROF_HEAP_MEASURES; i++)
		overflows |= __builtin_add_overflow(values[i].amount.whole, amounts[i],
						    &values[i].amount.whole);
	return !overflows;
}

/* The kinds' indexes in the order of their nodes, for free(). */
static uint32_t *sort_kinds(const struct prof_heaptrack *heap)
{
	uint32_t *order = prof_alloc(heap->kind_count, sizeof *order);
	uint32_t *starts = prof_alloc((size_t)heap->node_count + 2, sizeof *starts);
	if (order && starts) {
		for (uint32_t i = 0; i < heap->kind_count; i++)
			starts[heap->kinds[i].node + 1]++;
		for (uint32_t i = 0; i < heap->node_count; i++)
			starts[i + 1] += starts[i];
		for (uint32_t i = 0; i < heap->kind_count; i++)
			order[starts[heap->kinds[i].node]++] = i;
	}
	free(starts);
	return order;
}

static int put_stacks(struct prof_heaptrack *heap, const uint32_t *order, struct path *path,
		      struct prof_sink *sink, struct prof_error *err)
{
	struct prof_value values[PROF_HEAP_MEASURES];
	if (prof_memory_check(err) < 0 ||
	    prof_put_heap_metrics(sink, values, PROF_PEAK_SPACE, PROF_ALLOC_OBJECTS, err) < 0)
		return -1;
	struct prof_record rec = { .kind = PROF_SAMPLE,
				   .values = values,
				   .value_count = PROF_HEAP_MEASURES };
	for (uint32_t i = 0; i < heap->kind_count; i++) {
		struct prof_heaptrack_kind *kind = &heap->kinds[order[i]];
		prof_heaptrack_settle(heap, kind);
		if (!add_kind(values, kind))
			return prof_fail_overflow(err);
		if (i + 1 < heap->kind_count && heap->kinds[order[i + 1]].node == kind->node)
			continue;
		if (follow(heap, path, kind->node, &rec, err) < 0 ||
		    prof_sink_put(sink, &rec, err) < 0)
			return -1;
		for (size_t measure = 0; measure < PROF_HEAP_MEASURES; measure++)
			values[measure].amount.whole = 0;
	}
	return 0;
}

int prof_heaptrack_put(struct prof_heaptrack *heap, struct prof_sink *sink, struct prof_error *err)
{
	struct path path = { 0 };
	uint32_t *order = sort_kinds(heap);
	int result = order ? put_stacks(heap, order, &path, sink, err) : prof_fail_memory(err);
	free(order);
	free(path.steps);
	free(path.climbed);
	free(path.frames);
	return result;
}

void prof_heaptrack_free(struct prof_heaptrack *heap)
{
	free(heap->places);
	free(heap->frames);
	free(heap->nodes);
	free(heap->kinds);
}
