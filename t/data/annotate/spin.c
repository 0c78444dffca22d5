/* A subject for prof-annotate. Tests find its lines by their text. */
#include <stdlib.h>

static volatile unsigned state;

__attribute__((noinline)) void spin(long rounds)
{
	for (long i = 0; i < rounds; i++)
		state = state * 33 + 1;
}

int main(int argc, char **argv)
{
	spin(argc > 1 ? strtol(argv[1], NULL, 10) : 0);
	return 0;
}
