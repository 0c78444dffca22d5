/* stopwatch RUNS SECONDS COMMAND: runs the shell command up to RUNS times, stopping once SECONDS
 * have passed. For the fastest run it prints the wall time, the peak MiB of the largest process and
 * the processor time. The shell's own start-up is measured first, and taken off. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct timing {
	double wall; /* negative if the command failed */
	double cpu, mebibytes;
};

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_of(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static struct timing time_once(const char *command)
{
	double start = now();
	pid_t child = fork();
	if (child == 0) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		execlp("bash", "bash", "-o", "pipefail", "-c", command, (char *)NULL);
		_exit(127);
	}
	int status = 1;
	struct rusage usage;
	if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0)
		return (struct timing){ .wall = -1 };
	return (struct timing){ now() - start,
				seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
				(double)usage.ru_maxrss / 1024 };
}

static struct timing best_of(const char *command, long runs, double seconds)
{
	double start = now();
	struct timing best = time_once(command);
	/* Very short commands need more runs for a steady figure. */
	if (runs > 1 && best.wall < 0.02)
		runs *= 10;
	for (; best.wall >= 0 && runs > 1 && now() - start < seconds; runs--) {
		struct timing timing = time_once(command);
		best = timing.wall < best.wall ? timing : best;
	}
	return best;
}

static double less(double time, double overhead)
{
	return time > overhead ? time - overhead : 1e-6;
}

int main(int argc, char **argv)
{
	if (argc != 4) {
		fputs("usage: stopwatch RUNS SECONDS COMMAND\n", stderr);
		return 2;
	}
	long runs = strtol(argv[1], NULL, 10);
	struct timing shell = best_of(":", runs > 1 ? 2 : 1, 1);
	struct timing best = best_of(argv[3], runs, strtod(argv[2], NULL));
	if (best.wall < 0)
		return 1;
	printf("%.6f %.1f %.6f\n", less(best.wall, shell.wall), best.mebibytes,
	       less(best.cpu, shell.cpu));
	return 0;
}
