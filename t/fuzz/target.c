/* What libFuzzer calls. PROF_FUZZ_TARGET names a format, "settings", "program" or "index". */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/note.h"
#include "base/pipeline.h"
#include "fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *target;

void fuzz_write_file(const char *path, struct prof_text content)
{
	if (unlink(path) < 0 && errno != ENOENT)
		abort();
	if (!content.len)
		return;
	FILE *file = fopen(path, "w");
	if (!file || fwrite(content.data, content.len, 1, file) != 1 || fclose(file) != 0)
		abort();
}

/* libFuzzer takes SIGUSR1 as the request to finish. */
static void finish_fuzzing(int signal_number)
{
	(void)signal_number;
	raise(SIGUSR1);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void)argc;
	(void)argv;
	target = getenv("PROF_FUZZ_TARGET");
	/* Running objdump, or reading perf's cache, would take most of the time. */
	if (!target || setenv("PATH", ".", true) < 0 || unsetenv("HOME") < 0)
		abort();
	prof_jobs_set(1);
	fuzz_sinks_prepare();
	return sigaction(SIGXCPU, &(struct sigaction){ .sa_handler = finish_fuzzing }, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct prof_text input = { (const char *)data, size };
	const struct prof_format *format = prof_format_named(target);
	if (format)
		fuzz_format(format, input);
	else if (strcmp(target, "settings") == 0)
		fuzz_settings(input);
	else if (strcmp(target, "index") == 0)
		fuzz_index(input);
	else if (strcmp(target, "program") == 0)
		fuzz_program(input);
	else
		abort();
	prof_notes_clear();
	prof_interned_clear();
	return 0;
}
