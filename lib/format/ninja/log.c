/* Nothing marks where a build begins. But a line is written when its command ends, so within one
 * build the ends never go back, and no output comes twice. */
#include "format/ninja/log.h"

/* In a random order every second end goes back, and hardly ever do so many in a row go on. */
#define LONGEST_CHANCE_RUN 8
#define FEWEST_RUNS 3

/* Ninja rewrites the log with one line for each output, in no order. That part comes first, and so
 * ends before the first repeated output, or where the ends stay in order for long. */
static void find_rewritten(struct prof_ninja_log *log)
{
	struct prof_ninja_step *steps = log->steps;
	size_t end = 0, run = 0;
	for (size_t i = 0; i < log->count && run <= LONGEST_CHANCE_RUN; i++) {
		if (i && steps[i].build != steps[i - 1].build) {
			end = i;
			run = 0;
		}
		run += !run || steps[i].end != steps[i - 1].end;
	}
	end = run <= LONGEST_CHANCE_RUN ? log->count : end;
	uint32_t runs = end ? steps[end - 1].build : 0;
	if (runs < FEWEST_RUNS)
		return;
	log->is_rewritten = true;
	for (size_t i = 0; i < log->count; i++)
		steps[i].build = i < end ? 1 : steps[i].build - runs + 1;
	log->last.build = steps[log->count - 1].build;
}

void prof_ninja_log_end(struct prof_ninja_log *log)
{
	if (!log->has_repeats)
		find_rewritten(log);
	log->has_repeats = true;
}

int prof_ninja_log_add(struct prof_ninja_log *log, struct prof_ninja_step step,
		       struct prof_error *err)
{
	if (!PROF_GROW(log->by_output, log->output_capacity, (size_t)step.output->id + 1) ||
	    !PROF_GROW(log->steps, log->capacity, log->count + 1))
		return prof_fail_memory(err);
	uint32_t *number = &log->by_output[step.output->id];
	bool begins_build = !log->count || step.end < log->last.end;
	if (*number) {
		prof_ninja_log_end(log);
		begins_build |= log->steps[*number - 1].build == log->last.build;
	} else {
		*number = (uint32_t)++log->count;
	}
	step.build = log->last.build + begins_build;
	if (!step.build)
		return prof_fail(err, "the log holds more builds than the limit of 2^32 - 1");
	log->steps[*number - 1] = log->last = step;
	return 0;
}

void prof_ninja_log_free(struct prof_ninja_log *log)
{
	free(log->steps);
	free(log->by_output);
}
