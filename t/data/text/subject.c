/* A program for perf and Valgrind to record: recursion, inlining, and a thread with an odd name. */
#include <pthread.h>
#include <sys/prctl.h>

static volatile double sink;

static inline __attribute__((always_inline)) void spin(int rounds)
{
	for (int i = 0; i < rounds; i++)
		sink += i;
}

static __attribute__((noinline)) void work(int rounds)
{
	spin(rounds);
}

static __attribute__((noinline)) void descend(int depth)
{
	work(2000);
	if (depth) {
		descend(depth - 1);
		descend(depth - 1);
	}
	sink += depth;
}

static void *run_thread(void *unused)
{
	prctl(PR_SET_NAME, "pool 12 3");
	work(2000000);
	return unused;
}

int main(void)
{
	pthread_t thread;
	if (pthread_create(&thread, NULL, run_thread, NULL))
		return 1;
	descend(9);
	return pthread_join(thread, NULL);
}
