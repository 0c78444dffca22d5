/* stopwatch RUNS SECONDS COMMAND: runs the shell command up to RUNS times, stopping once SECONDS
 * have passed, and prints its best wall time and the peak MiB of its largest process. The shell's
 * own start-up is measured first, and taken off. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Negative if it fails. */
static double time_once(const char *command)
{
	double start = now();
	pid_t child = fork();
	if (child == 0) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		execlp("bash", "bash", "-o", "pipefail", "-c", command, (char *)NULL);
		_exit(127);
	}
	int status = 1;
	if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
		return -1;
	return now() - start;
}

static double best_time(const char *command, long runs, double seconds)
{
	double start = now(), best = time_once(command);
	/* Very short commands need more runs for a steady figure. */
	for (runs *= best < 0.02 ? 10 : 1; best >= 0 && runs > 1 && now() - start < seconds;
	     runs--) {
		double time = time_once(command);
		best = time < best ? time : best;
	}
	return best;
}

int main(int argc, char **argv)
{
	if (argc != 4) {
		fputs("usage: stopwatch RUNS SECONDS COMMAND\n", stderr);
		return 2;
	}
	double shell = best_time(":", 2, 1);
	double best = best_time(argv[3], strtol(argv[1], NULL, 10), strtod(argv[2], NULL));
	struct rusage usage;
	if (best < 0 || getrusage(RUSAGE_CHILDREN, &usage) < 0)
		return 1;
	printf("%.6f %.1f\n", best > shell ? best - shell : 1e-6, (double)usage.ru_maxrss / 1024);
	return 0;
}
