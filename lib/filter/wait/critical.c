/* The dependencies that held a thread up are read from the latest to the earliest. Since the path
 * goes back in time too, one pass over them finds every crossing. */
#include <inttypes.h>

#include "base/note.h"
#include "filter/wait/model.h"
#include "filter/wait/wait.h"

/* Sorted by `ready`, backwards. Times are corrected. */
struct crossing {
	struct prof_num ready, until;
	struct prof_strand *strand, *cause;
};

/* The path's stay on one strand, sorted by its start on that strand's track. By its own clock. */
struct leg {
	struct prof_num until;
	struct prof_num arrival; /* of what was sent at its start; PROF_LONG_AGO if nothing was */
};

/* One for each input. Inputs that depend on each other are one run, which the first stands for. */
struct run {
	uint32_t joined_to;		  /* plus one; 0 if it stands for its run */
	struct prof_num start, now;	  /* corrected */
	struct prof_strand *strand;	  /* on which the path is at `now` */
	struct prof_strand *last_at_work; /* of those that are no bystanders */
};

struct path {
	struct prof_wait_model model;
	bool has_dependencies;
	struct run *runs;
	struct crossing *simultaneous;
	size_t run_capacity, count, capacity;
	struct prof_sorter legs;
	const struct prof_frame *in_flight, *outside, *unstarted; /* the names of gaps */
};

static struct run *run_of(struct path *self, const struct prof_strand *strand)
{
	struct run *first = &self->runs[strand->owner.input->index], *run = first;
	while (run->joined_to)
		run = &self->runs[run->joined_to - 1];
	if (run != first)
		first->joined_to = (uint32_t)(run - self->runs) + 1;
	return run;
}

static int note(struct prof_wait_model *model, const struct prof_dependency *dependency,
		struct prof_error *err)
{
	struct path *self = (struct path *)model;
	if (!PROF_GROW(self->runs, self->run_capacity, model->owners.inputs.count))
		return prof_fail_memory(err);
	struct run *a = run_of(self, dependency->strand), *b = run_of(self, dependency->cause);
	if (a != b)
		PROF_MAX(a, b)->joined_to = (uint32_t)(PROF_MIN(a, b) - self->runs) + 1;
	self->has_dependencies = true;
	if (!dependency->held_up)
		return 0;
	const struct crossing crossing = { dependency->ready, dependency->until, dependency->strand,
					   dependency->cause };
	const struct prof_sort_key key = {
		{ ~crossing.ready.whole, PROF_BILLION - 1 - crossing.ready.billionths },
		prof_num_of(crossing.cause->order),
	};
	return prof_sorter_add(&model->found, model, &key,
			       (struct prof_text){ (const char *)&crossing, sizeof crossing }, err);
}

/* The path goes back along its strand to `from`. */
static int add_leg(struct path *self, struct run *run, struct prof_num from,
		   const struct crossing *crossing, struct prof_error *err)
{
	const struct prof_strand *strand = run->strand;
	const struct leg leg = { prof_own_time(strand, run->now),
				 crossing ? prof_own_time(strand, crossing->until)
					  : PROF_LONG_AGO };
	if (!prof_num_less(from, run->now))
		return 0;
	run->now = from;
	return prof_sorter_add(&self->legs, strand,
			       &(struct prof_sort_key){ .major = prof_own_time(strand, from) },
			       (struct prof_text){ (const char *)&leg, sizeof leg }, err);
}

/* Crossings of one moment may follow from each other in any order. Each serves once. */
static int cross(struct path *self, struct prof_error *err)
{
	for (size_t i = 0; i < self->count; i++) {
		struct crossing *crossing = &self->simultaneous[i];
		struct run *run = crossing->strand ? run_of(self, crossing->strand) : NULL;
		if (!run || run->strand != crossing->strand ||
		    prof_num_less(run->now, crossing->until) ||
		    prof_num_less(crossing->ready, run->start))
			continue;
		if (add_leg(self, run, crossing->ready, crossing, err) < 0)
			return -1;
		run->strand = crossing->cause;
		crossing->strand = NULL;
		i = SIZE_MAX;
	}
	self->count = 0;
	return 0;
}

static int walk(struct path *self, struct prof_sort_reader *crossings, struct prof_error *err)
{
	const struct prof_sort_entry *entry;
	int more;
	while ((more = prof_sort_next(crossings, &entry, err)) > 0) {
		struct crossing crossing;
		memcpy(&crossing, entry->bytes.data, sizeof crossing);
		if (self->count && prof_num_less(crossing.ready, self->simultaneous->ready) &&
		    cross(self, err) < 0)
			return -1;
		if (!PROF_GROW(self->simultaneous, self->capacity, self->count + 1))
			return prof_fail_memory(err);
		self->simultaneous[self->count++] = crossing;
	}
	return more < 0 ? -1 : cross(self, err);
}

static void find_ends(struct path *self)
{
	uint32_t count = 0;
	for (size_t i = 0; i < self->model.strand_count; i++) {
		struct prof_strand *strand = self->model.strands[i];
		if (!strand->edge_count)
			continue;
		struct run *run = run_of(self, strand);
		struct prof_num start = prof_corrected(strand, strand->first_edge);
		struct prof_num end = prof_corrected(strand, strand->last_edge);
		count += !run->strand;
		run->start = run->strand ? prof_time_min(run->start, start) : start;
		if (!run->strand || prof_num_less(run->now, end)) {
			run->strand = strand;
			run->now = end;
		}
	}
	if (count > 1)
		prof_note("the inputs are %" PRIu32
			  " runs that nothing links, so each has a path of its own",
			  count);
}

/* A thread that is linked to none and mostly idle, as a profiler's own, did not set the run's
 * length. If it ends last, the path leaves it where the others end. */
static int pass_bystanders(struct path *self, struct prof_error *err)
{
	for (size_t i = 0; i < self->model.strand_count; i++) {
		struct prof_strand *strand = self->model.strands[i];
		struct run *run = run_of(self, strand);
		const struct prof_strand *last = run->last_at_work;
		if (strand->edge_count &&
		    (strand->is_linked ||
		     strand->busy > (uint64_t)prof_time_minus(run->now, run->start).whole / 2) &&
		    (!last || prof_num_less(prof_corrected(last, last->last_edge),
					    prof_corrected(strand, strand->last_edge))))
			run->last_at_work = strand;
	}
	for (struct run *run = self->runs; run < self->runs + self->run_capacity; run++) {
		struct prof_strand *last = run->last_at_work;
		if (last &&
		    add_leg(self, run, prof_corrected(last, last->last_edge), NULL, err) < 0)
			return -1;
		run->strand = last ? last : run->strand;
	}
	return 0;
}

static int settle(struct prof_wait_model *model, struct prof_error *err)
{
	struct path *self = (struct path *)model;
	if (!self->has_dependencies)
		return prof_wait_refuse("no thread depends on another", err);
	self->legs.budget_shift = model->found.budget_shift;
	self->in_flight = prof_frame_named(PROF_TEXT("(in flight)"));
	self->outside = prof_frame_named(PROF_TEXT("(outside any span)"));
	self->unstarted = prof_frame_named(PROF_TEXT("(not yet started)"));
	find_ends(self);
	if (pass_bystanders(self, err) < 0)
		return -1;
	struct prof_sort_reader crossings;
	int result = prof_sort_open(&crossings, &model->found, model, err);
	if (result == 0)
		result = walk(self, &crossings, err);
	prof_sort_close(&crossings);
	for (struct run *run = self->runs; result == 0 && run < self->runs + self->run_capacity;
	     run++)
		if (run->strand)
			result = add_leg(self, run, run->start, NULL, err);
	return result < 0 ? -1 : prof_sorter_flush(&self->legs, err);
}

static int put_leg(struct path *self, struct prof_num now, const struct leg *leg,
		   struct prof_error *err)
{
	struct prof_strand_reader *reader = &self->model.reader;
	while (prof_num_less(now, leg->until)) {
		if (prof_strand_seek(reader, now, err) < 0)
			return -1;
		struct prof_num end = prof_time_min(leg->until, reader->next_edge);
		const struct prof_frame *gap = reader->depth ? NULL : self->outside;
		if (gap && prof_num_less(now, leg->arrival)) {
			gap = self->in_flight;
			end = prof_time_min(end, leg->arrival);
		} else if (gap && prof_num_less(now, reader->strand->earliest)) {
			gap = self->unstarted;
			end = prof_time_min(end, reader->strand->earliest);
		}
		if (prof_wait_model_put(&self->model, now, end, gap, PROF_TEXT(""), err) < 0)
			return -1;
		now = end;
	}
	return 0;
}

static int answer(struct prof_wait_model *model, struct prof_error *err)
{
	struct path *self = (struct path *)model;
	struct prof_sort_reader legs;
	const struct prof_sort_entry *entry;
	int more = prof_sort_open(&legs, &self->legs, model->reader.strand, err);
	while (more >= 0 && (more = prof_sort_next(&legs, &entry, err)) > 0) {
		struct leg leg;
		memcpy(&leg, entry->bytes.data, sizeof leg);
		more = put_leg(self, entry->key.major, &leg, err);
	}
	prof_sort_close(&legs);
	return more;
}

static void release(struct prof_wait_model *model)
{
	struct path *self = (struct path *)model;
	free(self->runs);
	free(self->simultaneous);
	prof_sorter_free(&self->legs);
}

struct prof_sink *prof_critical_new(struct prof_sink *next)
{
	static const struct prof_question question = { "critical", sizeof(struct path),
						       note,	   settle,
						       answer,	   release };
	return prof_wait_model_new(&question, next);
}
