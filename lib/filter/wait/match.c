#include "base/note.h"
#include "filter/wait/clocks.h"

struct matcher {
	struct prof_wait_model *model;
	struct prof_clocks clocks;
	struct prof_tie_group group;
	uint64_t lost_messages, lone_members;
};

/* The times are by the cause's own clock. */
static int depend(struct matcher *self, const struct prof_tie *taker, struct prof_strand *cause,
		  struct prof_num begun, struct prof_num ready, struct prof_error *err)
{
	return self->clocks.holds
		       ? prof_wait_depend(self->model, taker, cause, prof_corrected(cause, begun),
					  prof_corrected(cause, ready), err)
		       : 0;
}

/* A send that is still going when its receive begins has waited for that. So has the call that asks
 * for a copy, if the copy ends within it. */
static int hold_back_start(struct matcher *self, const struct prof_tie *start,
			   const struct prof_tie *end, struct prof_error *err)
{
	struct prof_num ready = start->flags & PROF_TIE_LAUNCHES ? end->after : end->from;
	struct prof_num own = prof_own_time(start->strand, prof_corrected(end->strand, ready));
	bool shares_clock = start->flags & PROF_TIE_LAUNCHES;
	if (!prof_num_less(start->at, own) ||
	    !prof_is_near_enough(prof_time_minus(own, start->after),
				 shares_clock ? prof_num_of(0)
					      : prof_time_minus(start->after, start->at)))
		return 0;
	struct prof_tie blocked = *start;
	blocked.at = start->after;
	return depend(self, &blocked, end->strand, ready, ready, err);
}

static int pair(struct matcher *self, const struct prof_tie *start, const struct prof_tie *end,
		struct prof_error *err)
{
	struct prof_strand *giver = start->strand, *taker = end->strand;
	bool is_launch = start->flags & PROF_TIE_LAUNCHES;
	if (giver == taker)
		return 0;
	if (is_launch && !end->depth)
		return 0; /* an arrow to what is drawn on a stream, and is no work */
	if (is_launch && taker->is_on_device)
		prof_clocks_see_launch(&self->clocks, giver, taker);
	if (prof_clocks_see(&self->clocks, giver, start->at, end, err) < 0 ||
	    (start->flags & PROF_TIE_BLOCKS && hold_back_start(self, start, end, err) < 0))
		return -1;
	return depend(self, end, giver, start->at, is_launch ? start->after : start->at, err);
}

static int match_flow(struct matcher *self, const struct prof_tie *ties, size_t count,
		      struct prof_error *err)
{
	const struct prof_tie *sent = ties[count - 1].kind == PROF_TIE_SENT ? &ties[--count] : NULL;
	if (sent && count && ties[count - 1].kind == PROF_TIE_END &&
	    ties[count - 1].strand != sent->strand &&
	    hold_back_start(self, sent, &ties[count - 1], err) < 0)
		return -1;
	if (count == 1 && ties->flags & PROF_TIE_MESSAGE) {
		struct prof_tie lost = *ties;
		lost.kind = PROF_TIE_LOST_SEND;
		self->lost_messages++;
		return lost.key ? prof_wait_add_timed(self->model, &lost, err) : 0;
	}
	size_t starts = 0, start = 0;
	while (starts < count && ties[starts].kind == PROF_TIE_START)
		starts++;
	const struct prof_tie *step = NULL;
	for (const struct prof_tie *tie = ties + starts; tie < ties + count; tie++) {
		/* A hinted launch may share its key. The latest before the end is the cause. */
		while (start + 1 < starts &&
		       !prof_num_less(prof_corrected(tie->strand, tie->at),
				      prof_corrected(ties[start + 1].strand, ties[start + 1].at)))
			start++;
		if ((step || starts) && pair(self, step ? step : &ties[start], tie, err) < 0)
			return -1;
		step = tie->kind == PROF_TIE_STEP ? tie : step;
	}
	return 0;
}

static struct prof_num given_at(const struct prof_tie *tie)
{
	return tie->kind == PROF_TIE_MEMBER && tie->flags & PROF_TIE_GIVES ? tie->free_since
									   : tie->at;
}

/* How many of the givers had begun when the taker finished. */
static size_t count_in_time(const struct prof_tie *givers, size_t count,
			    const struct prof_tie *taker)
{
	struct prof_num end = prof_corrected(taker->strand, taker->at);
	size_t low = 0;
	while (low < count) {
		const struct prof_tie *middle = &givers[low + (count - low) / 2];
		if (prof_num_less(end, prof_corrected(middle->strand, given_at(middle))))
			count = (size_t)(middle - givers);
		else
			low = (size_t)(middle - givers) + 1;
	}
	return low;
}

/* The givers come first, as they arrived. */
static int match_collective(struct matcher *self, const struct prof_tie *ties, size_t count,
			    struct prof_error *err)
{
	size_t givers = 0;
	bool is_lone = !(ties->flags & PROF_TIE_SETS_OFF);
	bool is_mutual = true, is_across = false;
	for (size_t i = 0; i < count; i++) {
		is_mutual &=
			(ties[i].flags & ~PROF_TIE_OF_TRACE) == (PROF_TIE_GIVES | PROF_TIE_TAKES);
		givers += !!(ties[i].flags & PROF_TIE_GIVES);
		is_across |= ties[i].strand->process != ties->strand->process;
		is_lone &= ties[i].strand == ties->strand;
	}
	self->lone_members += is_lone;
	for (const struct prof_tie *tie = ties; !is_lone && tie < ties + count; tie++) {
		if (!(tie->flags & PROF_TIE_TAKES))
			continue;
		if (is_mutual && is_across)
			prof_clocks_see_parting(
				&self->clocks, tie,
				prof_corrected(ties[count - 1].strand, given_at(&ties[count - 1])));
		size_t needed =
			tie->flags & PROF_TIE_LOOSE ? count_in_time(ties, givers, tie) : givers;
		while (needed && ties[needed - 1].strand == tie->strand)
			needed--;
		const struct prof_tie *last = needed ? &ties[needed - 1] : NULL;
		if (last &&
		    ((!(tie->flags & (PROF_TIE_LOOSE | PROF_TIE_SETS_OFF)) &&
		      prof_clocks_see(&self->clocks, last->strand, last->from, tie, err) < 0) ||
		     depend(self, tie, last->strand, given_at(last), given_at(last), err) < 0))
			return -1;
	}
	return 0;
}

static int compare_ties(const void *left, const void *right)
{
	const struct prof_tie *a = left, *b = right;
	int order = PROF_ORDER(a->kind, b->kind);
	order = order ? order : PROF_ORDER(b->flags & PROF_TIE_GIVES, a->flags & PROF_TIE_GIVES);
	order = order ? order
		      : prof_num_compare(prof_corrected(a->strand, given_at(a)),
					 prof_corrected(b->strand, given_at(b)));
	return order ? order : PROF_ORDER(b->strand->order, a->strand->order);
}

static int compare_inputs(const void *left, const void *right)
{
	const struct prof_tie *a = left, *b = right;
	return PROF_ORDER(a->strand->owner.input->index, b->strand->owner.input->index);
}

/* True if another input has the first tie too, as when one trace is given twice. */
static bool has_copy(const struct prof_tie *ties, size_t count)
{
	const struct prof_owner *owner = &ties->strand->owner;
	for (size_t i = 1; i < count && ties->flags & PROF_TIE_OF_TRACE; i++)
		if (ties[i].strand->owner.input != owner->input && ties[i].kind == ties->kind &&
		    ties[i].strand->owner.thread == owner->thread &&
		    !prof_num_compare(ties[i].at, ties->at))
			return true;
	return false;
}

static int match_group(struct matcher *self, struct prof_error *err)
{
	if (!self->group.count)
		return 0;
	struct prof_tie *first = self->group.ties, *last = first + self->group.count;
	bool goes_by_input = has_copy(first, self->group.count);
	if (goes_by_input)
		qsort(first, self->group.count, sizeof *first, compare_inputs);
	self->group.count = 0;
	for (struct prof_tie *end; first < last; first = end) {
		for (end = first + 1; end < last && !(goes_by_input && compare_inputs(first, end));)
			end++;
		size_t count = (size_t)(end - first);
		if (count != 2 || compare_ties(first, first + 1) > 0)
			qsort(first, count, sizeof *first, compare_ties);
		if ((first->kind == PROF_TIE_MEMBER ? match_collective
						    : match_flow)(self, first, count, err) < 0)
			return -1;
	}
	return 0;
}

static int make_pass(struct matcher *self, struct prof_error *err)
{
	struct prof_wait_model *model = self->model;
	struct prof_sort_reader reader;
	const struct prof_sort_entry *entry;
	int64_t id = 0;
	self->lost_messages = self->lone_members = 0;
	int more = prof_sort_open(&reader, &model->ties, model, err);
	while (more >= 0 && (more = prof_sort_next(&reader, &entry, err)) > 0) {
		if ((entry->key.major.whole != id && match_group(self, err) < 0) ||
		    prof_tie_group_add(&self->group, entry->bytes.data, err) < 0)
			more = -1;
		id = entry->key.major.whole;
	}
	prof_sort_close(&reader);
	return more < 0 ? -1 : match_group(self, err);
}

static int match_all(struct matcher *self, struct prof_error *err)
{
	struct prof_wait_model *model = self->model;
	if (prof_clocks_init(&self->clocks, model, err) < 0 || make_pass(self, err) < 0)
		return -1;
	for (int again; (again = prof_clocks_end_pass(&self->clocks, err));) {
		if (again < 0 || prof_sorter_flush(&model->found, err) < 0 ||
		    prof_sorter_flush(&model->timed, err) < 0)
			return -1;
		prof_sorter_clear(&model->found);
		prof_sorter_clear(&model->timed);
		if (make_pass(self, err) < 0)
			return -1;
	}
	prof_clocks_finish(&self->clocks);
	prof_warn(self->lost_messages, "a message has only one of its ends in the input");
	prof_warn(self->lone_members, "a collective has only one of its members in the input; "
				      "give the traces of all ranks");
	return 0;
}

int prof_wait_match(struct prof_wait_model *model, struct prof_error *err)
{
	struct matcher self = { .model = model };
	int result = match_all(&self, err);
	prof_clocks_free(&self.clocks);
	free(self.group.ties);
	return result;
}
