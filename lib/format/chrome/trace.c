#include "format/chrome/trace.h"

#include "base/note.h"
#include "format/chrome/cpu-profile.h"
#include "format/chrome/systrace.h"
#include "record/meta.h"

/* The whole `cat` attr, which is the first but for `ph`; empty if there is none. */
static struct prof_text category_of(struct prof_text attrs)
{
	if (prof_text_starts(attrs, "ph="))
		prof_text_cut(&attrs, ';');
	if (!prof_text_starts(attrs, "cat=") && !prof_text_starts(attrs, "cat:="))
		return PROF_TEXT("");
	return prof_text_cut(&attrs, ';');
}

void prof_chrome_trace_init(struct prof_chrome_trace *trace, const char *file,
			    struct prof_sink *sink)
{
	*trace = (struct prof_chrome_trace){
		.timeline = { .sink = sink,
			      .counter = prof_chrome_cpu_time(),
			      .repeated_attr = category_of },
		.file = file,
		.tally = PROF_CHROME_NO_TALLY,
	};
}

static int put_warnings(const struct prof_chrome_trace *trace, struct prof_error *err)
{
	const struct {
		uint64_t count;
		const char *text;
	} repairs[] = {
		{ trace->timeline.edges_out_of_order,
		  "a thread's time ran backwards, so its B and E events were put in time "
		  "order (--file-order keeps their order)" },
		{ trace->timeline.spans_out_of_order,
		  "an X event starts before an earlier one ends, and "
		  "--file-order cannot nest it" },
		{ trace->tally.untimed_spans, "a B, E or X event without a time became a mark" },
		{ trace->tally.negative_spans,
		  "an X event with a negative dur, or one that is no number, became a mark" },
		{ trace->timeline.stray_ends, "an E event that names no open span closes none" },
	};
	for (size_t i = 0; i < PROF_COUNT_OF(repairs); i++)
		if (prof_put_warning(trace->timeline.sink, trace->file, "repaired",
				     repairs[i].count, err, "%s", repairs[i].text) < 0)
			return -1;
	return 0;
}

int prof_chrome_trace_replay(struct prof_chrome_trace *trace, struct prof_error *err)
{
	struct prof_timeline *timeline = &trace->timeline;
	timeline->rounding = trace->tally.rounding;
	/* Chromium records a window of time, so spans that are open at its end are no sign of a
	 * cut. */
	timeline->is_window = trace->is_whole && trace->tally.is_from_chromium;
	if (prof_chrome_add_systrace(trace, err) < 0 || prof_timeline_start(timeline, err) < 0)
		return -1;
	/* The first metric is the default. So samples come last, unless no span has a length, as
	 * with Hermes. */
	bool list_leads = !timeline->has_lasting_spans;
	if (list_leads && !timeline->has_asides && trace->tally.async_begins && !timeline->is_live)
		prof_note("%s: its only spans are async pairs, which --async counts", trace->file);
	if ((list_leads && prof_chrome_put_sample_list(trace, err) < 0) ||
	    prof_timeline_finish(timeline, err) < 0 || prof_chrome_put_profiles(trace, err) < 0 ||
	    (!list_leads && prof_chrome_put_sample_list(trace, err) < 0) ||
	    prof_ftrace_put_rest(&trace->systrace, timeline, err) < 0)
		return -1;
	return put_warnings(trace, err);
}

void prof_chrome_trace_free(struct prof_chrome_trace *trace)
{
	prof_timeline_free(&trace->timeline);
	prof_kernel_free(&trace->systrace.kernel);
	prof_buf_free(&trace->samples);
	prof_buf_free(&trace->stack_frames);
}
