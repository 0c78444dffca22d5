#include "run/run.h"

#include "base/progress.h"
#include "filter/input-tags.h"
#include "run/messages.h"
#include "run/unused.h"

static int flush_output(void *out, struct prof_error *err)
{
	return prof_output_flush(out, err);
}

int prof_run_read(struct prof_run *run, const char *path, const char *name, struct prof_sink *sink)
{
	if (!sink)
		return prof_fail_memory(&run->error);
	struct prof_input in;
	int result = prof_input_open(&in, path, &run->error);
	if (result == 0) {
		in.name = name ? name : in.name;
		in.on_idle = run->out ? flush_output : NULL;
		in.idle_context = run->out;
		const struct prof_format *format =
			prof_decode(&in, &run->request, sink, &run->error);
		if (format)
			prof_run_use_options(run, format->options);
		else
			result = -1;
	}
	prof_input_close(&in);
	prof_progress_clear();
	return result;
}

int prof_run_finish(struct prof_run *run, struct prof_sink *sink)
{
	if (!sink)
		return prof_fail_memory(&run->error);
	/* Checked at each link, so that a filter's repair keeps the report behind it from being
	 * written. */
	for (; sink; sink = sink->next)
		if (prof_run_check_strict(run) < 0 || prof_memory_check(&run->error) < 0 ||
		    (sink->finish && sink->finish(sink, &run->error) < 0))
			return -1;
	return prof_run_check_strict(run);
}

void prof_run_free(struct prof_run *run)
{
	prof_output_free(run->out);
	free(run->paths);
	run->out = NULL;
	run->paths = NULL;
	run->path_count = 0;
}

int prof_run_end(struct prof_run *run, int result)
{
	prof_run_note_unused(run);
	if (prof_memory_check(&(struct prof_error){ 0 }) < 0 && result >= 0)
		result = prof_fail_memory(&run->error);
	if (result >= 0 && run->out)
		result = prof_output_commit(run->out, &run->error);
	if (result < 0)
		prof_run_report_failure(run);
	else
		prof_run_report_notes(run);
	prof_run_free(run);
	return run->status = result < 0 ? PROF_EXIT_FAILURE : PROF_EXIT_SUCCESS;
}

int prof_run_read_paths(struct prof_run *run, const char *const *paths, size_t count,
			struct prof_sink *sink)
{
	if (count < 2 || !sink)
		return prof_run_read(run, count ? paths[0] : "-", NULL, sink);
	struct prof_inputs inputs = { 0 };
	struct prof_sink *tags = NULL;
	if (sink->wants & PROF_WANT_INPUTS &&
	    !(sink = tags = prof_input_tags_before(&inputs, sink)))
		return prof_fail_memory(&run->error);
	int result = 0;
	for (size_t i = 0; result == 0 && i < count; i++) {
		inputs.path = strcmp(paths[i], "-") != 0 ? paths[i] : NULL;
		result = prof_run_read(run, paths[i], NULL, sink);
	}
	prof_input_tags_free(tags);
	prof_inputs_free(&inputs);
	return result;
}

int prof_run_read_all(struct prof_run *run, struct prof_sink *sink)
{
	return prof_run_read_paths(run, run->paths, run->path_count, sink);
}

int prof_run(struct prof_run *run, struct prof_sink *sink)
{
	int result = prof_run_read_all(run, sink);
	if (result == 0)
		result = prof_run_finish(run, sink);
	prof_sink_destroy(sink);
	return prof_run_end(run, result);
}
