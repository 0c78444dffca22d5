/* make-trace TASKS THREADS: writes a Chrome trace of about 1 kB a task. A task lasts 100 us and has
 * seven children of 10 us, written before it. The tasks come in scrambled order. */
#include "base/buf.h"

#define CHILDREN 7
#define SCRAMBLER 1000003 /* a prime */

static void put_span(struct prof_buf *out, const char *name, uint64_t variant, uint64_t thread,
		     uint64_t start, uint64_t length)
{
	const struct {
		const char *before;
		uint64_t number;
	} parts[] = {
		{ name, variant },
		{ "\",\"cat\":\"bench\",\"ph\":\"X\",\"pid\":1,\"tid\":", thread },
		{ ",\"ts\":", start },
		{ ",\"dur\":", length },
		{ ",\"args\":{\"request\":", start },
	};
	prof_buf_puts(out, "{\"name\":\"");
	for (size_t i = 0; i < PROF_COUNT_OF(parts); i++) {
		prof_buf_puts(out, parts[i].before);
		prof_buf_put_uint(out, parts[i].number);
	}
	prof_buf_puts(out, "}},\n");
}

int main(int argc, char **argv)
{
	uint64_t tasks, threads;
	if (argc != 3 || !prof_parse_uint(prof_text_of(argv[1]), &tasks) ||
	    !prof_parse_uint(prof_text_of(argv[2]), &threads) || !threads)
		return 2;
	struct prof_buf out = { 0 };
	puts("[");
	for (uint64_t i = 0; i < tasks; i++) {
		uint64_t task = i * SCRAMBLER % tasks, start = 1000000000 + 100 * task;
		for (uint64_t child = 0; child < CHILDREN; child++)
			put_span(&out, "service::Handler::step_", (task + child) % 1000,
				 task % threads, start + 12 * child + 1, 10);
		put_span(&out, "task_", task % 10, task % threads, start, 100);
		fwrite(out.data, 1, out.len, stdout);
		out.len = 0;
	}
	prof_buf_free(&out);
	return fclose(stdout) != 0;
}
