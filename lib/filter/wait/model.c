#include "filter/wait/model.h"

#include "filter/wait/gather.h"
#include "format/one-clock.h"

/* Three sorters are full at once, at most. */
#define BUDGET_SHIFT 2

/* It has no `next`, since the metas and the ends of inputs wait for the answer. */
struct reading {
	struct prof_sink sink;
	struct prof_gatherer gatherer;
};

/* Writes the metas as they came, and the samples of each input before its end. */
struct writing {
	struct prof_sink sink;
	struct prof_wait_model *model;
};

int prof_wait_depend(struct prof_wait_model *model, const struct prof_tie *taker,
		     struct prof_strand *cause, struct prof_num begun, struct prof_num ready,
		     struct prof_error *err)
{
	struct prof_num until = prof_corrected(taker->strand, taker->at);
	const struct prof_dependency dependency = {
		.strand = taker->strand,
		.cause = cause,
		.ready = prof_time_min(ready, until),
		.until = until,
		.held_up = prof_num_less(prof_corrected(taker->strand, taker->free_since),
					 prof_time_min(begun, until)),
		.depth = taker->flags & PROF_TIE_SETS_OFF ? 0 : taker->depth,
		.from = taker->from,
	};
	taker->strand->is_linked = cause->is_linked = true;
	return model->question->note(model, &dependency, err);
}

int prof_wait_model_put(struct prof_wait_model *model, struct prof_num from, struct prof_num to,
			const struct prof_frame *gap, struct prof_text attrs,
			struct prof_error *err)
{
	const struct prof_strand_reader *reader = &model->reader;
	const struct prof_value value = { model->metric, prof_time_minus(to, from) };
	const struct prof_record sample = {
		.kind = PROF_SAMPLE,
		.has_time = true,
		.time = prof_corrected(reader->strand, from),
		.thread = reader->strand->owner.thread,
		.input = reader->strand->tag,
		.depth = gap ? 1 : reader->depth,
		.stack = gap ? &gap : reader->stack,
		.value_count = 1,
		.values = &value,
		.attrs = attrs,
	};
	return prof_sink_put(model->out, &sample, err);
}

int prof_wait_refuse(const char *lack, struct prof_error *err)
{
	return prof_fail(
		err,
		"%s; record a trace with MPI's messages and collectives (Score-P, EZTrace), "
		"OpenMP's barriers, a GPU's kernels and runtime calls, flow events or the "
		"scheduler's "
		"wake-ups, and give all its ranks",
		lack);
}

static int compare_strands(const void *left, const void *right)
{
	const struct prof_strand *a = *(struct prof_strand *const *)left,
				 *b = *(struct prof_strand *const *)right;
	int order = PROF_ORDER(a->section, b->section);
	order = order ? order : PROF_ORDER(a->owner.input->index, b->owner.input->index);
	order = order ? order : prof_thread_compare(a->owner.thread, b->owner.thread);
	return order ? order : PROF_ORDER(a->order, b->order);
}

static uint32_t number_process(struct prof_map *numbers, struct prof_owner owner)
{
	uint64_t key = prof_owner_key(owner, PROF_BY_PROCESS), count = numbers->count;
	uint64_t known = prof_map_get(numbers, key);
	if (!known)
		prof_map_put(numbers, key, count + 1);
	return (uint32_t)(known ? known - 1 : count);
}

static int number_strands(struct prof_wait_model *model, struct prof_error *err)
{
	struct prof_num earliest = PROF_NEVER, latest = PROF_LONG_AGO;
	bool has_spans = false;
	for (size_t i = 0; i < model->strand_count; i++) {
		struct prof_strand *strand = model->strands[i];
		strand->order = (uint32_t)i;
		if (strand->edge_count)
			strand->earliest = prof_time_min(strand->earliest, strand->first_edge);
		strand->latest = prof_time_max(strand->latest, strand->last_edge);
		earliest = prof_time_min(earliest, strand->earliest);
		latest = prof_time_max(latest, strand->latest);
		has_spans |= strand->edge_count > 0;
	}
	if (!has_spans)
		return prof_wait_refuse("the input has no spans", err);
	if (earliest.whole == INT64_MIN || latest.whole == INT64_MAX ||
	    !prof_num_subtract(&latest, earliest))
		return prof_fail(err, "the times are further apart than 64 bits can hold");
	qsort(model->strands, model->strand_count, sizeof(struct prof_strand *), compare_strands);
	struct prof_map numbers = { 0 };
	for (size_t i = 0; i < model->strand_count; i++) {
		struct prof_strand *strand = model->strands[i];
		strand->order = (uint32_t)i;
		strand->earliest = prof_num_less(strand->latest, strand->earliest)
					   ? earliest
					   : strand->earliest;
		strand->latest = prof_time_max(strand->latest, strand->earliest);
		strand->process = number_process(&numbers, strand->owner);
		strand->host = number_process(&numbers,
					      prof_owner_in_charge(&model->owners, strand->owner));
		strand->label = prof_owner_label(&model->owners, strand->owner, PROF_BY_THREAD);
	}
	model->process_count = (uint32_t)numbers.count;
	prof_map_free(&numbers);
	return prof_memory_check(err);
}

static int end_section(struct prof_wait_model *model, struct prof_error *err)
{
	for (; model->answered < model->strand_count &&
	       model->strands[model->answered]->section <= model->section;
	     model->answered++) {
		struct prof_strand *strand = model->strands[model->answered];
		if (prof_strand_open(&model->reader, strand, err) < 0 ||
		    model->question->answer(model, err) < 0)
			return -1;
		prof_tape_free(&strand->edges);
	}
	model->section++;
	return 0;
}

static bool begins_input(const struct prof_record *meta)
{
	struct prof_attr attr;
	return prof_meta_is(meta, "input") && !prof_attrs_find(meta->attrs, "rank", &attr) &&
	       !prof_attrs_find(meta->attrs, "part", &attr);
}

static int write_meta(struct prof_sink *sink, const struct prof_record *meta,
		      struct prof_error *err)
{
	struct prof_wait_model *model = ((struct writing *)sink)->model;
	if (begins_input(meta) && end_section(model, err) < 0)
		return -1;
	return prof_sink_put(model->out, meta, err);
}

static int write_end(struct prof_sink *sink, struct prof_error *err)
{
	struct prof_wait_model *model = ((struct writing *)sink)->model;
	return end_section(model, err) < 0 ? -1 : prof_sink_end_input(model->out, err);
}

static int put_meta(struct prof_wait_model *model, const struct prof_record *meta,
		    struct prof_error *err)
{
	/* The input's own metrics are not in the answer. */
	if (prof_meta_is(meta, "metric") || prof_meta_is(meta, "period"))
		return 0;
	prof_owners_describe(&model->owners, meta);
	model->section += begins_input(meta);
	return prof_queue_add(&model->store, &model->metas, meta, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_gatherer *gatherer = &((struct reading *)sink)->gatherer;
	if (rec->kind == PROF_META)
		return put_meta(gatherer->model, rec, err);
	gatherer->input = prof_inputs_see(&gatherer->model->owners.inputs, rec);
	return prof_gatherer_put(gatherer, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct prof_gatherer *gatherer = &((struct reading *)sink)->gatherer;
	struct prof_wait_model *model = gatherer->model;
	if (prof_gatherer_end_input(gatherer, err) < 0)
		return -1;
	prof_inputs_end_input(&model->owners.inputs);
	model->section++;
	return prof_queue_end_input(&model->store, &model->metas, err);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	struct prof_gatherer *gatherer = &((struct reading *)sink)->gatherer;
	struct prof_wait_model *model = gatherer->model;
	if (prof_gatherer_end_input(gatherer, err) < 0 || number_strands(model, err) < 0 ||
	    prof_wait_match(model, err) < 0 || prof_wait_sweep(model, err) < 0 ||
	    prof_sorter_flush(&model->found, err) < 0 || model->question->settle(model, err) < 0)
		return -1;
	model->section = 0;
	model->reader =
		(struct prof_strand_reader){ .store = &model->store, .frames = model->frames };
	struct writing writing = { { .put = write_meta, .end_input = write_end }, model };
	if (prof_queue_drain(&model->store, &model->metas, &writing.sink, err) < 0 ||
	    end_section(model, err) < 0)
		return -1;
	return prof_sink_finish(model->out, err);
}

static void release(struct prof_sink *sink)
{
	struct prof_gatherer *gatherer = &((struct reading *)sink)->gatherer;
	struct prof_wait_model *model = gatherer->model;
	prof_gatherer_free(gatherer);
	if (model->question->release)
		model->question->release(model);
	prof_sink_destroy(model->out);
	for (size_t i = 0; i < model->strand_count; i++) {
		prof_tape_free(&model->strands[i]->edges);
		free(model->strands[i]);
	}
	free(model->strands);
	free(model->by_owner);
	free(model->frames);
	free(model->reader.stack);
	prof_owners_free(&model->owners);
	prof_queue_free(&model->metas);
	prof_store_free(&model->store);
	prof_sorter_free(&model->ties);
	prof_sorter_free(&model->timed);
	prof_sorter_free(&model->found);
	pthread_mutex_destroy(&model->lock);
	free(model);
}

static int put_in_fork(struct prof_sink *sink, const struct prof_record *rec,
		       struct prof_error *err)
{
	return prof_gatherer_put(&((struct reading *)sink)->gatherer, rec, err);
}

static int join(struct prof_sink *sink, struct prof_error *err)
{
	return prof_gatherer_end_input(&((struct reading *)sink)->gatherer, err);
}

static void release_fork(struct prof_sink *sink)
{
	prof_gatherer_free(&((struct reading *)sink)->gatherer);
}

static struct prof_sink *fork_by_thread(struct prof_sink *sink)
{
	const struct prof_gatherer *trunk = &((struct reading *)sink)->gatherer;
	const struct prof_sink methods = {
		.wants = sink->wants, .put = put_in_fork, .finish = join, .release = release_fork
	};
	struct reading *fork = trunk->input ? prof_sink_new(sizeof *fork, &methods) : NULL;
	if (!fork)
		return NULL;
	prof_gatherer_init(&fork->gatherer, trunk->model);
	fork->gatherer.input = trunk->input;
	return &fork->sink;
}

struct prof_sink *prof_wait_model_new(const struct prof_question *question, struct prof_sink *next)
{
	const struct prof_sink methods = { .wants = PROF_WANT_EVENT_ATTRS | PROF_WANT_INPUTS,
					   .put = put,
					   .end_input = end_input,
					   .finish = finish };
	struct reading *self = prof_filter_new(sizeof *self, &methods, next);
	struct prof_wait_model *model = self ? prof_alloc(1, question->size) : NULL;
	if (!model) {
		prof_sink_destroy((struct prof_sink *)self);
		return NULL;
	}
	self->sink.next = NULL;
	self->sink.allows = PROF_ALLOW_THREADS_APART;
	self->sink.fork = fork_by_thread;
	self->sink.release = release;
	prof_gatherer_init(&self->gatherer, model);
	model->question = question;
	model->out = next;
	model->metric = prof_metric(prof_text_of(question->metric), PROF_TEXT("ns"));
	model->ties.budget_shift = model->timed.budget_shift = model->found.budget_shift =
		BUDGET_SHIFT;
	pthread_mutex_init(&model->lock, NULL);
	return prof_one_clock_new(&self->sink);
}
