/* The tables of a heaptrack file, and what its allocations add up to. Zeroed is empty. */
#ifndef PROF_FORMAT_HEAPTRACK_HEAP_H
#define PROF_FORMAT_HEAPTRACK_HEAP_H
#include "record/sink.h"

/* Places and nodes are numbered from 1, with 0 for none, and kinds from 0. */
struct prof_heaptrack {
	/* An address: its frames, leaf first, among `frames`. */
	struct prof_heaptrack_place {
		uint32_t first, count;
	} * places;
	const struct prof_frame **frames;
	struct prof_heaptrack_node {
		uint32_t place, caller;
	} * nodes;
	/* The allocations of one size and stack. */
	struct prof_heaptrack_kind {
		uint64_t size, allocated;
		uint32_t node, live;
		/* So many were live at the peak of this number. At any later one, all `live` were.
		 */
		uint32_t at_peak, peak;
	} * kinds;
	uint32_t place_count, frame_count, node_count, kind_count;
	size_t place_capacity, frame_capacity, node_capacity, kind_capacity;

	uint64_t live_bytes, most_bytes;
	uint32_t peaks; /* how often the heap has been larger than ever */
};

static inline void prof_heaptrack_settle(const struct prof_heaptrack *heap,
					 struct prof_heaptrack_kind *kind)
{
	kind->at_peak = kind->peak == heap->peaks ? kind->at_peak : kind->live;
	kind->peak = heap->peaks;
}

/* False if more are freed than were allocated. It is at random which comes, so nothing branches. */
static inline bool prof_heaptrack_change(struct prof_heaptrack *heap, uint32_t index,
					 bool is_allocation)
{
	struct prof_heaptrack_kind *kind = &heap->kinds[index];
	int32_t step = 2 * is_allocation - 1;
	if (!(kind->live | is_allocation))
		return false;
	prof_heaptrack_settle(heap, kind);
	kind->live += (uint32_t)step;
	kind->allocated += is_allocation;
	heap->live_bytes += kind->size * (uint64_t)(int64_t)step;
	heap->peaks += heap->live_bytes > heap->most_bytes;
	heap->most_bytes = PROF_MAX(heap->most_bytes, heap->live_bytes);
	return true;
}

/* A sample for each stack. */
int prof_heaptrack_put(struct prof_heaptrack *heap, struct prof_sink *sink, struct prof_error *err);
void prof_heaptrack_free(struct prof_heaptrack *heap);
#endif
