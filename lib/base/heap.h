/* A priority queue of numbers, the heaviest first and among equals the lowest. Zeroed is empty. */
#ifndef PROF_BASE_HEAP_H
#define PROF_BASE_HEAP_H
#include "base/memory.h"

struct prof_heap {
	struct prof_heap_item {
		double weight;
		uint32_t number;
	} * items;
	size_t count, capacity;
};

/* False if memory ran out. */
bool prof_heap_push(struct prof_heap *heap, double weight, uint32_t number);
/* The heap must not be empty. */
uint32_t prof_heap_pop(struct prof_heap *heap);
void prof_heap_free(struct prof_heap *heap);
#endif
