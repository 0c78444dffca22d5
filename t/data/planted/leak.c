/* `steady` holds the most, but only `leak` grows with the number of rounds. */
#include <stdlib.h>

#define BLOCK (1 << 16)

static void *volatile kept;

static void steady(void)
{
	for (int i = 0; i < 400; i++)
		kept = malloc(BLOCK);
}

static void churn(void)
{
	for (int i = 0; i < 1000; i++)
		free(kept = malloc(BLOCK));
}

static void leak(void)
{
	for (int i = 0; i < 20; i++)
		kept = malloc(BLOCK);
}

int main(int argc, char **argv)
{
	steady();
	churn();
	for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0; rounds > 0; rounds--)
		leak();
	return 0;
}
