#include "format/chrome/producers.h"

#include "base/json.h"

static inline bool has(const struct prof_chrome_event *event, enum prof_chrome_key key,
		       const char *json)
{
	return prof_text_is(prof_chrome_event_json(event, key), json);
}

static bool has_arg(const struct prof_chrome_event *event, const char *quoted_key)
{
	return prof_text_holds(prof_chrome_event_json(event, PROF_CHROME_ARGS), quoted_key);
}

/* clang ends a trace with the sum for each name, dressed as a span from time 0. */
bool prof_chrome_is_clang_total(const struct prof_chrome_event *event)
{
	return prof_text_starts(prof_chrome_event_json(event, PROF_CHROME_NAME), "\"Total ") &&
	       has_arg(event, "\"avg ms\"");
}

bool prof_chrome_is_clang_header(const struct prof_chrome_event *event)
{
	return has(event, PROF_CHROME_CAT, "\"Source\"") &&
	       has(event, PROF_CHROME_NAME, "\"Source\"");
}

/* The categories are those of Kineto, PyTorch's profiler. One that any program might use counts
 * only with a second sign. */
enum prof_chrome_sense prof_chrome_sense_of_category(const struct prof_chrome_event *event)
{
	struct prof_text cat = event->known[PROF_CHROME_CAT].json;
	if (prof_text_is(cat, "\"kernel\"") || prof_text_is(cat, "\"gpu_memcpy\"") ||
	    prof_text_is(cat, "\"gpu_memset\"") || prof_text_is(cat, "\"Kernel\"") ||
	    prof_text_is(cat, "\"Memcpy\"") || prof_text_is(cat, "\"Memset\""))
		return has_arg(event, "\"stream\"") ? PROF_CHROME_GPU_WORK : PROF_CHROME_CALL;
	/* The extent of the recording. */
	if (prof_text_is(cat, "\"Trace\"") &&
	    (has_arg(event, "\"Op count\"") || has(event, PROF_CHROME_PID, "\"Spans\"") ||
	     has(event, PROF_CHROME_PID, "\"Traces\"")))
		return PROF_CHROME_NO_WORK;
	/* A wait is drawn on the stream that it waits for, and CUPTI's overhead on a row of its
	 * own, though both are in the time of a call on the host. A range has counters and a
	 * made-up time. */
	if (prof_text_is(cat, "\"cuda_sync\"") || prof_text_is(cat, "\"xpu_sync\"") ||
	    prof_text_is(cat, "\"cuda_event\"") || prof_text_is(cat, "\"cuda_profiler_range\"") ||
	    (prof_text_is(cat, "\"overhead\"") && has(event, PROF_CHROME_PID, "-1")))
		return PROF_CHROME_NO_WORK;
	return prof_chrome_is_clang_total(event) ? PROF_CHROME_NO_WORK : PROF_CHROME_CALL;
}
