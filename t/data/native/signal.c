/* Spends its time in a signal handler. */
#include <signal.h>

static volatile unsigned long sink;

static void handle(int number)
{
	for (long i = 0; i < 40000000; i++)
		sink += number;
}

int main(void)
{
	signal(SIGUSR1, handle);
	raise(SIGUSR1);
	return 0;
}
