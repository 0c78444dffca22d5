#include "base/memory.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE ((size_t)2 << 20)
#define LARGEST_ARENA_STEP (8 * HUGE_PAGE)

struct prof_arena_block {
	struct prof_arena_block *previous;
	char bytes[];
};

static atomic_bool ran_out;

void prof_memory_ran_out(void)
{
	ran_out = true;
}

int prof_memory_check(struct prof_error *err)
{
	return ran_out ? prof_fail_memory(err) : 0;
}

void *prof_memory_obtained(void *memory, size_t size)
{
	if (!memory) {
		prof_memory_ran_out();
	} else if (size >= 2 * HUGE_PAGE) {
		/* Large tables are read at random, where huge pages spare faults and TLB misses. */
		size_t before = (uintptr_t)memory % (size_t)getpagesize();
		madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
	}
	return memory;
}

void *prof_alloc(size_t count, size_t size)
{
	return prof_memory_obtained(calloc(PROF_MAX(count, 1), PROF_MAX(size, 1)), count * size);
}

void *prof_alloc_table(size_t size)
{
	void *table = prof_memory_obtained(malloc(size), size);
	if (table)
		explicit_bzero(table, size); /* memset would be turned into calloc */
	return table;
}

bool prof_reserve(void *array_pointer, size_t *capacity, size_t need, size_t size)
{
	char *array;
	memcpy(&array, array_pointer, sizeof array);
	size_t grown = PROF_MAX(need, *capacity + *capacity / 2 + 8);
	array = prof_memory_obtained(reallocarray(array, grown, size), grown * size);
	if (!array)
		return false;
	memcpy(array_pointer, &array, sizeof array);
	*capacity = grown;
	return true;
}

bool prof_grow(void *array_pointer, size_t *capacity, size_t need, size_t size)
{
	char *array;
	size_t had = *capacity;
	if (!prof_reserve(array_pointer, capacity, need, size))
		return false;
	memcpy(&array, array_pointer, sizeof array);
	memset(array + had * size, 0, (*capacity - had) * size);
	return true;
}

void *prof_arena_alloc(struct prof_arena *arena, size_t size)
{
	if (size > PTRDIFF_MAX / 2) {
		prof_memory_ran_out();
		return NULL;
	}
	size = (size + 7) & ~(size_t)7;
	if (size > arena->room || !arena->next) {
		size_t room = PROF_MAX(size, PROF_MIN(arena->total + 1024, LARGEST_ARENA_STEP));
		struct prof_arena_block *block = prof_alloc(1, sizeof *block + room + PROF_PADDING);
		if (!block)
			return NULL;
		block->previous = arena->blocks;
		*arena = (struct prof_arena){ block, block->bytes, room, arena->total + room };
	}
	void *memory = arena->next;
	arena->next += size;
	arena->room -= size;
	return memory;
}

struct prof_text prof_arena_copy(struct prof_arena *arena, struct prof_text text)
{
	char *copy = prof_arena_alloc(arena, text.len + 1);
	if (!copy)
		return PROF_TEXT("");
	if (text.len)
		memcpy(copy, text.data, text.len);
	return (struct prof_text){ copy, text.len };
}

void prof_arena_free(struct prof_arena *arena)
{
	while (arena->blocks) {
		struct prof_arena_block *block = arena->blocks;
		arena->blocks = block->previous;
		free(block);
	}
	*arena = (struct prof_arena){ 0 };
}
