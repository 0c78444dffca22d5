/* Built twice, with WORK defined as two names, so that one address has two meanings. */
#ifndef WORK
#define WORK work
#endif

static volatile unsigned long sink;

void WORK(void)
{
	for (long i = 0; i < 20000000; i++)
		sink += i;
}
