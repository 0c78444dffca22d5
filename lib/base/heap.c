#include "base/heap.h"

static bool precedes(struct prof_heap_item a, struct prof_heap_item b)
{
	return a.weight > b.weight || (a.weight == b.weight && a.number < b.number);
}

bool prof_heap_push(struct prof_heap *heap, double weight, uint32_t number)
{
	if (!PROF_GROW(heap->items, heap->capacity, heap->count + 1))
		return false;
	struct prof_heap_item item = { weight, number };
	size_t at = heap->count++;
	for (; at && precedes(item, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = item;
	return true;
}

uint32_t prof_heap_pop(struct prof_heap *heap)
{
	uint32_t first = heap->items[0].number;
	struct prof_heap_item last = heap->items[--heap->count];
	size_t at = 0;
	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count &&
			 precedes(heap->items[child + 1], heap->items[child]);
		if (!precedes(heap->items[child], last))
			break;
		heap->items[at] = heap->items[child];
	}
	heap->items[at] = last;
	return first;
}

void prof_heap_free(struct prof_heap *heap)
{
	free(heap->items);
	*heap = (struct prof_heap){ 0 };
}
