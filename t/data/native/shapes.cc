// Spends its time in inlined templates, in recursion, in libc and in the kernel.
#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <map>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

namespace shapes
{
volatile unsigned long sink;

template <typename T> __attribute__((always_inline)) inline void stir(T rounds)
{
	for (T i = 0; i < rounds; i++)
		sink = sink * 31 + i;
}

__attribute__((noinline)) void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		stir<long>(200000);
	sink = sink + 1;
}

__attribute__((noinline)) void tally(int count)
{
	std::map<std::string, int> seen;
	std::vector<int> numbers;
	for (int i = 0; i < count; i++) {
		numbers.push_back(std::rand());
		seen[std::to_string(numbers.back() % 997)]++;
	}
	std::sort(numbers.begin(), numbers.end());
	sink = seen.size() + numbers[0];
}

__attribute__((noinline)) void ask_system(int count)
{
	timespec now;
	for (int i = 0; i < count; i++)
		sink = getppid() + clock_gettime(CLOCK_MONOTONIC, &now);
}

void run(int rounds)
{
	for (int i = 0; i < rounds; i++) {
		descend(5);
		tally(1000);
		ask_system(1000);
	}
}
} // namespace shapes

int main(int argc, char **argv)
{
	int rounds = argc > 1 ? std::atoi(argv[1]) : 50;
	std::thread other(shapes::run, rounds);
	shapes::run(rounds);
	other.join();
}
