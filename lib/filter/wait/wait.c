#include "filter/wait/wait.h"

#include "base/note.h"
#include "filter/wait/model.h"

/* Sorted by its start, on the track of its strand. */
struct stay {
	struct prof_num until; /* by the strand's own clock */
	const struct prof_strand *cause;
	uint32_t depth;
};

struct waits {
	struct prof_wait_model model;
	bool could_wait;
	struct stay *by_depth; /* the one that lasts longest, of those that have begun */
	size_t capacity;
	struct prof_buf attrs;
};

static int note(struct prof_wait_model *model, const struct prof_dependency *dependency,
		struct prof_error *err)
{
	const struct stay stay = { prof_own_time(dependency->strand, dependency->ready),
				   dependency->cause, dependency->depth };
	((struct waits *)model)->could_wait |= stay.depth > 0;
	if (!stay.depth || !prof_num_less(dependency->from, stay.until))
		return 0;
	return prof_sorter_add(&model->found, dependency->strand,
			       &(struct prof_sort_key){ .major = dependency->from },
			       (struct prof_text){ (const char *)&stay, sizeof stay }, err);
}

static int settle(struct prof_wait_model *model, struct prof_error *err)
{
	if (!((struct waits *)model)->could_wait)
		return prof_wait_refuse(
			"no span receives a message, is in a collective, is woken or "
			"synchronises with a GPU",
			err);
	if (!model->found.held.track_count)
		prof_note("no thread waited for another");
	return 0;
}

/* A call that needs several threads waits for the last of them. */
static int begin_stay(struct waits *self, struct prof_text bytes, struct prof_num *horizon,
		      struct prof_error *err)
{
	struct stay stay;
	memcpy(&stay, bytes.data, sizeof stay);
	if (!PROF_GROW(self->by_depth, self->capacity, (size_t)stay.depth + 1))
		return prof_fail_memory(err);
	struct stay *known = &self->by_depth[stay.depth];
	int order = known->cause ? prof_num_compare(stay.until, known->until) : 1;
	if (order > 0 || (order == 0 && stay.cause->order < known->cause->order))
		*known = stay;
	*horizon = prof_time_max(*horizon, stay.until);
	return 0;
}

/* What a span calls is not its own waiting, so a stay is cut at each edge. */
static int put_stretch(struct waits *self, struct prof_num from, struct prof_num to,
		       struct prof_error *err)
{
	const struct prof_strand_reader *reader = &self->model.reader;
	const struct stay *stay =
		reader->depth < self->capacity ? &self->by_depth[reader->depth] : NULL;
	if (!stay || !stay->cause || !prof_num_less(from, stay->until))
		return 0;
	self->attrs.len = 0;
	prof_attrs_add_text(&self->attrs, PROF_TEXT("for"), stay->cause->label->text);
	return prof_wait_model_put(&self->model, from, prof_time_min(stay->until, to), NULL,
				   prof_buf_text(&self->attrs), err);
}

static int put_stays(struct waits *self, struct prof_sort_reader *stays, struct prof_error *err)
{
	struct prof_strand_reader *reader = &self->model.reader;
	const struct prof_sort_entry *entry;
	struct prof_num now = PROF_LONG_AGO, horizon = PROF_LONG_AGO;
	int more = prof_sort_next(stays, &entry, err);
	while (more > 0 || (more == 0 && prof_num_less(now, horizon))) {
		if (!prof_num_less(now, horizon))
			now = entry->key.major;
		for (; more > 0 && !prof_num_less(now, entry->key.major);
		     more = prof_sort_next(stays, &entry, err))
			if (begin_stay(self, entry->bytes, &horizon, err) < 0)
				return -1;
		if (more < 0 || prof_strand_seek(reader, now, err) < 0)
			return -1;
		struct prof_num next = more ? prof_time_min(reader->next_edge, entry->key.major)
					    : reader->next_edge;
		if (put_stretch(self, now, next, err) < 0)
			return -1;
		now = next;
	}
	return more;
}

static int answer(struct prof_wait_model *model, struct prof_error *err)
{
	struct waits *self = (struct waits *)model;
	if (self->capacity)
		memset(self->by_depth, 0, self->capacity * sizeof *self->by_depth);
	struct prof_sort_reader stays;
	int result = prof_sort_open(&stays, &model->found, model->reader.strand, err);
	if (result == 0)
		result = put_stays(self, &stays, err);
	prof_sort_close(&stays);
	return result;
}

static void release(struct prof_wait_model *model)
{
	struct waits *self = (struct waits *)model;
	free(self->by_depth);
	prof_buf_free(&self->attrs);
}

struct prof_sink *prof_wait_new(struct prof_sink *next)
{
	static const struct prof_question question = { "wait", sizeof(struct waits),
						       note,   settle,
						       answer, release };
	return prof_wait_model_new(&question, next);
}
