/* Three threads wait for a lock that main holds, and then main traps. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#define THREADS 3

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int arrived;

static void *queue(void *unused)
{
	arrived++;
	pthread_mutex_lock(&lock);
	return unused;
}

int main(void)
{
	pthread_t thread;
	pthread_mutex_lock(&lock);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&thread, NULL, queue, NULL);
	while (arrived < THREADS)
		usleep(1000);
	return raise(SIGTRAP);
}
