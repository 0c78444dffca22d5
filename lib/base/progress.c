#include "base/progress.h"

#include <time.h>

#include "base/quote.h"

static bool enabled, visible;
static double next_update;
static prof_progress_watcher *watch;
static void *watch_context;

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / PROF_BILLION;
}

void prof_progress_enable(void)
{
	enabled = true;
	next_update = now() + 1;
}

void prof_progress_watch(prof_progress_watcher *watcher, void *context)
{
	watch = watcher;
	watch_context = context;
}

int prof_progress_show(const char *name, uint64_t done, uint64_t size, struct prof_error *err)
{
	if (watch)
		return watch(watch_context, size ? (double)done / (double)size : -1, err);
	if (!enabled || !size || now() < next_update)
		return 0;
	next_update = now() + 0.2;
	visible = true;
	struct prof_buf shown = { 0 };
	prof_quote_plain(&shown, prof_text_base_name(prof_text_of(name)));
	fprintf(stderr, "%3.0f%% %.60s\033[K\r", 100.0 * (double)done / (double)size,
		prof_buf_string(&shown));
	prof_buf_free(&shown);
	return 0;
}

void prof_progress_clear(void)
{
	if (visible)
		fputs("\033[K", stderr);
	visible = false;
}
