/* Sleeps briefly twenty times and long once, while a second thread waits for it to finish. It fails
 * if the machine is so busy that the brief sleeps took nearly as long as the other. */
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

#define OUT_OF_LINE __attribute__((noinline))

static sem_t done;

OUT_OF_LINE static void sleep_once(void)
{
	nanosleep(&(struct timespec){ .tv_nsec = 20000000 }, NULL);
}

OUT_OF_LINE static void sleep_often(void)
{
	for (int i = 0; i < 20; i++)
		nanosleep(&(struct timespec){ .tv_nsec = 50000 }, NULL);
}

static void *wait_for_main(void *unused)
{
	sem_wait(&done);
	return unused;
}

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(void)
{
	pthread_t waiter;
	if (sem_init(&done, 0, 0) || pthread_create(&waiter, NULL, wait_for_main, NULL))
		return 1;
	double start = now();
	sleep_often();
	double brief = now() - start;
	sleep_once();
	sem_post(&done);
	return pthread_join(waiter, NULL) || brief > 0.015;
}
