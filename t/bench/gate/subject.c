/* The program that the gate's figures are measured on: 60 functions of three kinds of work under
 * ten callers. `target` takes a tenth of the time. TARGET_PERCENT and OTHER_PERCENT scale the work.
 */
#include <stdint.h>
#include <stdio.h>

#ifndef TARGET_PERCENT
#define TARGET_PERCENT 100
#endif
#ifndef OTHER_PERCENT
#define OTHER_PERCENT 100
#endif
#define ROUNDS 125
#define TABLE_SIZE (1u << 16)
#define INLINED static inline __attribute__((always_inline))
#define FUNCTION static __attribute__((noinline))

static uint32_t table[TABLE_SIZE];
static uint64_t state = 1;

INLINED void multiply(unsigned steps)
{
	for (unsigned i = 0; i < steps; i++)
		state = (state ^ state >> 29) * 6364136223846793005u + 1;
}

INLINED void chase(unsigned steps)
{
	uint32_t at = (uint32_t)state;
	for (unsigned i = 0; i < steps / 3; i++)
		at = table[at % TABLE_SIZE] + i;
	state += at;
}

INLINED void divide(unsigned steps)
{
	double x = (double)(state % 1000 + 2);
	for (unsigned i = 0; i < steps / 3; i++)
		x = 1.5 + 1000 / x;
	state += (uint64_t)x;
}

/* Each gets its own amount of work, so that the compiler cannot merge two of them. */
#define LEAF(kind, group, size)                                                      \
	FUNCTION void kind##_##group##_##size(void)                                  \
	{                                                                            \
		kind(((size)*700 * (group) + 5000 + (group)) * OTHER_PERCENT / 100); \
	}
#define GROUP(n)                      \
	LEAF(multiply, n, 1)          \
	LEAF(multiply, n, 6)          \
	LEAF(chase, n, 2)             \
	LEAF(chase, n, 5)             \
	LEAF(divide, n, 3)            \
	LEAF(divide, n, 4)            \
	FUNCTION void group_##n(void) \
	{                             \
		multiply_##n##_1();   \
		chase_##n##_2();      \
		divide_##n##_3();     \
		divide_##n##_4();     \
		chase_##n##_5();      \
		multiply_##n##_6();   \
	}
#define EACH_GROUP(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10)
#define CALL_GROUP(n) group_##n();

EACH_GROUP(GROUP)

FUNCTION void target(void)
{
	multiply(119000 * TARGET_PERCENT / 100);
}

int main(void)
{
	for (uint32_t i = 0; i < TABLE_SIZE; i++)
		table[i] = i * 2654435761u >> 7;
	for (int round = 0; round < ROUNDS; round++) {
		EACH_GROUP(CALL_GROUP)
		target();
	}
	return printf("%llu\n", (unsigned long long)state) < 0;
}
