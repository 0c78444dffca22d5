#include "format/pprof/summary.h"

#include "analysis/cost.h"
#include "analysis/estimate.h"

/* The thread as far as it sets samples apart. */
static const struct prof_thread *kept_thread(struct prof_pprof_summary *summary,
					     const struct prof_thread *thread)
{
	if (!thread)
		return NULL;
	if (thread != summary->last_thread) {
		int64_t process = prof_pprof_process(&summary->about, thread);
		bool is_pooled = process >= 0 && summary->about.processes[process].is_pooled;
		summary->last_thread = thread;
		summary->last_kept_thread = is_pooled ? prof_thread_process(thread) : thread;
	}
	return summary->last_kept_thread;
}

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_pprof_summary *summary = (struct prof_pprof_summary *)self;
	if (rec->kind == PROF_META)
		return prof_pprof_describe(&summary->about, rec, err);
	if (!summary->default_metric && !rec->no_default)
		summary->default_metric = rec->values[0].metric;
	/* A span's attrs tell of one call, and would keep every call apart. */
	struct prof_text attrs = rec->call ? PROF_TEXT("") : rec->attrs;
	uint32_t tag = prof_pprof_tag(&summary->labels, kept_thread(summary, rec->thread), attrs);
	if (tag == PROF_SET_NONE)
		return prof_fail_memory(err);
	return prof_stacks_add(&summary->stacks, rec, tag, err) < 0 ? -1 : 0;
}

static void release(struct prof_sink *self)
{
	struct prof_pprof_summary *summary = (struct prof_pprof_summary *)self;
	prof_stacks_free(&summary->stacks);
	prof_pprof_labels_free(&summary->labels);
	prof_pprof_description_free(&summary->about);
}

struct prof_sink *prof_pprof_summary_new(size_t size, bool by_thread,
					 int (*finish)(struct prof_sink *, struct prof_error *),
					 struct prof_pprof_summary **summary)
{
	struct prof_sink methods = {
		.wants = PROF_WANT_SITES | PROF_WANT_ATTRS,
		.put = put,
		.finish = finish,
		.release = release,
	};
	struct prof_sink *sink = prof_sink_new(size, &methods);
	*summary = (struct prof_pprof_summary *)sink;
	return prof_cost_of_all(by_thread ? prof_estimate_by_thread_new(sink)
					  : prof_estimate_new(sink));
}
