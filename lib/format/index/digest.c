#include "format/index/digest.h"

#include "format/stream/stream.h"

/* Lines of one thread in which nothing needs repair. Anything odd ends the run and starts another,
 * which keeps the lines on both sides of it. */
struct prof_digest_run {
	const struct prof_thread *thread;
	const struct prof_name *input;
	unsigned roles; /* that have come, as bits */
	bool has_returned;
	uint32_t last, least, greatest, last_span, last_reading;
	uint32_t innermost; /* of the open spans that began in the run */
	uint32_t last_switch;
};

static void end_run(struct prof_digest_link *links, struct prof_digest_run *run)
{
	const uint32_t ends[] = { run->last, run->least, run->greatest, run->last_span,
				  run->last_reading };
	for (size_t i = 0; i < PROF_COUNT_OF(ends); i++)
		links[ends[i]].is_kept = true;
	for (uint32_t line = run->last_switch; line; line = links[line].before)
		links[line].is_kept = true;
	*run = (struct prof_digest_run){ 0 };
}

static void end_runs(struct prof_digester *self)
{
	while (self->run_count)
		end_run(self->links, &self->runs[--self->run_count]);
	prof_map_free(&self->by_thread);
}

/* The scheduler's events go by the TID alone. */
static struct prof_digest_run *run_of(struct prof_digester *self, const struct prof_thread *thread)
{
	uint64_t key =
		!thread ? 0 : 1 + (self->has_switches ? thread->tid->id : thread->identity->id);
	uint64_t number = prof_map_get(&self->by_thread, key);
	if (number)
		return &self->runs[number - 1];
	if (!PROF_GROW(self->runs, self->run_capacity, self->run_count + 1) ||
	    !prof_map_put(&self->by_thread, key, self->run_count + 1))
		return NULL;
	return &self->runs[self->run_count++];
}

static inline bool goes_on(const struct prof_digest_run *run, const struct prof_noted_line *lines,
			   const struct prof_noted_line *line)
{
	if (line->thread != run->thread || line->input != run->input || !prof_line_has_time(line))
		return false;
	if (!prof_line_is_span(line) || !run->last_span)
		return true;
	return !prof_num_less(line->time, lines[run->last_span - 1].time) &&
	       (line->role == PROF_LINE_ENTER || !run->innermost ||
		line->frame == lines[run->innermost - 1].frame);
}

static inline void add_span(struct prof_digest_link *links, struct prof_digest_run *run,
			    const struct prof_noted_line *lines, uint32_t number)
{
	const struct prof_noted_line *line = &lines[number - 1];
	if (line->role == PROF_LINE_ENTER) {
		links[number].before = run->innermost;
		run->innermost = number;
	} else if (run->innermost) {
		links[number].partner = run->innermost;
		links[run->innermost].partner = number;
		run->innermost = links[run->innermost].before;
	}
	run->last_span = number;
	if (!line->counters)
		return;
	if (run->last_reading && lines[run->last_reading - 1].counters != line->counters)
		links[run->last_reading].is_kept = true;
	run->last_reading = number;
}

static inline void add_line(struct prof_digest_link *links, struct prof_digest_run *run,
			    const struct prof_noted_line *lines, uint32_t number)
{
	const struct prof_noted_line *line = &lines[number - 1];
	if (!goes_on(run, lines, line)) {
		end_run(links, run);
		run->thread = line->thread;
		run->input = line->input;
	}
	links[number] = (struct prof_digest_link){ .is_kept = !(run->roles >> line->role & 1) };
	if (!prof_line_has_time(line))
		return;
	run->roles |= 1u << line->role;
	run->last = number;
	if (!run->least || prof_num_less(line->time, lines[run->least - 1].time))
		run->least = number;
	if (!run->greatest || !prof_num_less(line->time, lines[run->greatest - 1].time))
		run->greatest = number;
	if (prof_line_is_span(line)) {
		add_span(links, run, lines, number);
	} else if (prof_line_is_switch(line)) {
		links[number].is_kept |= !run->has_returned;
		links[number].before = line->ends_absence ? 0 : run->last_switch;
		run->has_returned |= line->ends_absence;
		run->last_switch = number;
	}
}

/* Of a plain mark or sample only the time counts, so a bare mark stands for it. */
static void keep(struct prof_noted_text *digest, const char *text,
		 const struct prof_noted_line *line)
{
	if (line->role != PROF_LINE_MARK && line->role != PROF_LINE_SAMPLE) {
		prof_noted_append(digest, text, line->len, line, 1);
		return;
	}
	const struct prof_record mark = { .kind = PROF_MARK,
					  .has_time = true,
					  .time = line->time,
					  .thread = line->thread,
					  .input = line->input };
	size_t start = digest->text.len;
	prof_stream_put_line(&digest->text, &mark, 0);
	prof_note_record(digest, &mark, digest->text.len - start);
}

int prof_digest(struct prof_digester *self, const struct prof_noted_text *whole,
		struct prof_noted_text *digest, struct prof_error *err)
{
	const struct prof_noted_line *lines = whole->lines;
	if (!PROF_GROW(self->links, self->link_capacity, whole->count + 1))
		return prof_fail_memory(err);
	struct prof_digest_link *links = self->links;
	links[0].is_kept = true;
	struct prof_digest_run *run = NULL;
	bool has_untimed_cost = false;
	for (uint32_t i = 0; i < whole->count; i++) {
		has_untimed_cost |= lines[i].role == PROF_LINE_UNTIMED_COST;
		if (lines[i].role == PROF_LINE_HEADER)
			end_runs(self);
		if ((!run || !self->run_count || lines[i].thread != lines[i - 1].thread) &&
		    !(run = run_of(self, lines[i].thread)))
			return prof_fail_memory(err);
		add_line(links, run, lines, i + 1);
	}
	end_runs(self);
	if (has_untimed_cost)
		return 0;
	const char *text = whole->text.data;
	for (uint32_t i = 0; i < whole->count; text += lines[i++].len) {
		const struct prof_digest_link *link = &links[i + 1];
		/* Entry 0 is kept, and so is a span without a partner. */
		if (link->is_kept || (prof_line_is_span(&lines[i]) && links[link->partner].is_kept))
			keep(digest, text, &lines[i]);
	}
	return prof_memory_check(err) < 0 ? -1 : 1;
}

void prof_digester_free(struct prof_digester *self)
{
	free(self->runs);
	free(self->links);
	prof_map_free(&self->by_thread);
}
