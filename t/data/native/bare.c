/* Needs no C library, so it can be built for any machine. */
static volatile unsigned long sink;

__attribute__((noinline)) static void inner(void)
{
	for (long i = 0; i < 100000000; i++)
		sink += i;
}

__attribute__((noinline)) static void outer(void)
{
	inner();
	sink++;
}

void begin(void)
{
	outer();
#ifdef __i386__
	__asm__ volatile("int $0x80" : : "a"(1), "b"(0)); /* exit(0) */
#endif
	sink++;
}
