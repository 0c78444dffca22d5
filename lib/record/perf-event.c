#include "record/perf-event.h"

const struct prof_metric *prof_perf_event_metric(struct prof_text event)
{
	struct prof_text rest = event;
	bool is_clock =
		(prof_text_skip(&rest, "cpu-clock") || prof_text_skip(&rest, "task-clock")) &&
		(!rest.len || rest.data[0] == ':' || rest.data[0] == '/');
	return prof_metric(event, is_clock ? PROF_TEXT("ns") : PROF_TEXT("count"));
}

const struct prof_metric *prof_perf_event_samples(struct prof_text event)
{
	struct prof_buf name = { 0 };
	prof_buf_puts(&name, "samples/");
	prof_buf_put_text(&name, event);
	const struct prof_metric *metric = prof_metric(prof_buf_text(&name), PROF_TEXT("count"));
	prof_buf_free(&name);
	return metric;
}
