/* make-log ftrace|ninja LINES: writes made-up text of that format. It is seeded, so every run
 * writes the same bytes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CPUS 8
#define THREADS 800
#define NAMES 3000
#define DEEPEST 12
#define JOBS 64

static unsigned random_below(unsigned limit)
{
	static uint64_t state = 1;
	state = state * 6364136223846793005u + 1442695040888963407u;
	return (unsigned)(state >> 33) % limit;
}

/* The eight threads of a process are each bound to one CPU. Thread 0 is idle. */
static unsigned pid_of(unsigned tid)
{
	return tid / CPUS * CPUS;
}

/* About the mix of an Android trace: a third each of marks, scheduling and other events. */
static void write_ftrace(uint64_t lines)
{
	static unsigned running[CPUS], depths[CPUS + THREADS];
	puts("# tracer: nop\n#\n#           TASK-PID    TGID   CPU#  ||||    TIMESTAMP  FUNCTION");
	for (uint64_t time = 500000000; lines--;) {
		unsigned cpu = random_below(CPUS), tid = running[cpu], kind = random_below(12);
		unsigned other = CPUS + random_below(THREADS / CPUS) * CPUS + cpu;
		time += 1 + random_below(20);
		printf("     worker:%04u-%-5u (%5u) [%03u] d..2 %5" PRIu64 ".%06" PRIu64 ": ", tid,
		       tid, pid_of(tid), cpu, time / 1000000, time % 1000000);
		if (kind < 2 || !tid) {
			running[cpu] = other == tid ? 0 : other;
			printf("sched_switch: prev_comm=worker:%04u prev_pid=%u prev_prio=120 "
			       "prev_state=%s"
			       " ==> next_comm=worker:%04u next_pid=%u next_prio=120\n",
			       tid, tid, kind ? "S" : "R+", running[cpu], running[cpu]);
		} else if (kind < 4) {
			printf("sched_waking: comm=worker:%04u pid=%u prio=120 target_cpu=%03u\n",
			       other, other, cpu);
		} else if (kind < 8 && random_below(DEEPEST) < depths[tid]) {
			depths[tid]--;
			printf("tracing_mark_write: E|%u\n", pid_of(tid));
		} else if (kind < 8) {
			depths[tid]++;
			printf("tracing_mark_write: B|%u|android.view.Step%u#run\n", pid_of(tid),
			       random_below(NAMES));
		} else if (kind < 9) {
			printf("tracing_mark_write: C|%u|queue|%u\n", pid_of(tid), random_below(9));
		} else {
			printf("cpu_frequency: state=%u cpu_id=%u\n",
			       300000 * (1 + random_below(8)), cpu);
		}
	}
}

/* One build, of which every tenth command has two outputs. */
static void write_ninja(uint64_t lines)
{
	static uint64_t starts[JOBS];
	puts("# ninja log v5");
	for (uint64_t time = 0, step = 0; lines; step++) {
		uint64_t *start = &starts[random_below(JOBS)];
		time += 1 + random_below(40);
		for (int output = step % 10 ? 1 : 2; output-- && lines; lines--)
			printf("%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\tobj/components/part%" PRIu64
			       "/source_%" PRIu64 ".%s\t%" PRIx64 "\n",
			       *start, time, 1700000000000000000u + time * 1000000, step % NAMES,
			       step, output ? "dwo" : "o", (step + 1) * 0x9e3779b97f4a7c15u);
		*start = time;
	}
}

int main(int argc, char **argv)
{
	if (argc != 3) {
		fputs("usage: make-log ftrace|ninja LINES\n", stderr);
		return 2;
	}
	(strcmp(argv[1], "ninja") == 0 ? write_ninja : write_ftrace)(strtoull(argv[2], NULL, 10));
	return fflush(stdout) != 0;
}
