/* Allocation. A failure is remembered for the whole process, and from then on no input is read
 * and no output is written. Code may therefore append to buffers and intern names unchecked; it
 * needs to check only the pointers that it is about to use. */
#ifndef PROF_BASE_MEMORY_H
#define PROF_BASE_MEMORY_H
#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"

/* Input windows, buffers and arena blocks have this many readable bytes past their end. */
#define PROF_PADDING 64
/* Fuzzing shrinks buffers, so that small inputs cross their ends, and each run starts sooner. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define PROF_BUFFER_SIZE(size) ((size_t)(size) / 128)
#else
#define PROF_BUFFER_SIZE(size) ((size_t)(size))
#endif
/* Keeps a rare case from burdening the function that calls it. */
#define PROF_OUT_OF_LINE __attribute__((noinline))
#define PROF_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PROF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PROF_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for comparison functions. */
#define PROF_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Zeroed memory for free(), or NULL. */
void *prof_alloc(size_t count, size_t size);
/* The same for a hash table, which is read before it is written. Fresh pages would then fault
 * twice, and the second time interrupt every other thread. */
void *prof_alloc_table(size_t size);
/* Makes array[0..need) valid, zeroing what is new; capacity is a size_t. False if it cannot. */
#define PROF_GROW(array, capacity, need) \
	((size_t)(need) <= (capacity) || prof_grow(&(array), &(capacity), need, sizeof *(array)))
bool prof_grow(void *array_pointer, size_t *capacity, size_t need, size_t size);
/* The same without zeroing, so that the room to spare in a large array costs no memory. */
#define PROF_RESERVE(array, capacity, need) \
	((size_t)(need) <= (capacity) || prof_reserve(&(array), &(capacity), need, sizeof *(array)))
bool prof_reserve(void *array_pointer, size_t *capacity, size_t need, size_t size);

/* For what malloc or realloc returned, which it passes on. */
void *prof_memory_obtained(void *memory, size_t size);
/* Records a failure of some other allocator. */
void prof_memory_ran_out(void);
/* Fails if any allocation has. */
int prof_memory_check(struct prof_error *err);

/* Many small allocations that are freed together and never move. Zeroed is empty. */
struct prof_arena {
	struct prof_arena_block *blocks;
	char *next;
	size_t room, total;
};

/* Zeroed and 8-byte aligned, or NULL. */
void *prof_arena_alloc(struct prof_arena *arena, size_t size);
/* A copy followed by NUL; empty if memory ran out. */
struct prof_text prof_arena_copy(struct prof_arena *arena, struct prof_text text);
void prof_arena_free(struct prof_arena *arena);
#endif
