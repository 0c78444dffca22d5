#include "format/chrome/ties.h"

/* Memory must not follow the records, even of a clock that stands still. */
#define MOST_RECORDS 32768
#define MOST_ATTRS ((size_t)16 << 20)

struct prof_chrome_tied {
	struct prof_record rec;
	const struct prof_frame *frame;
	size_t first_value, attrs_start;
	char phase; /* that the attrs give */
	enum prof_chrome_form form;
	struct prof_chrome_tied *parent; /* of an enter, among those that are held */
};

static int hold(struct prof_chrome_ties *ties, const struct prof_record *rec,
		struct prof_error *err)
{
	if (!PROF_GROW(ties->held, ties->capacity, ties->count + 1) ||
	    !PROF_GROW(ties->values, ties->value_capacity, ties->value_count + rec->value_count))
		return prof_fail_memory(err);
	struct prof_chrome_tied *tied = &ties->held[ties->count];
	tied->rec = *rec;
	tied->frame = rec->stack[0];
	tied->first_value = ties->value_count;
	tied->attrs_start = ties->attrs.len;
	tied->phase = prof_chrome_phase_of(rec->attrs);
	tied->form = PROF_CHROME_AS_GIVEN;
	for (uint32_t i = 0; i < rec->value_count; i++)
		ties->values[ties->value_count++] = rec->values[i];
	if (rec->attrs.len) {
		prof_buf_put_text(&ties->attrs, rec->attrs);
		if (ties->attrs.len == tied->attrs_start)
			return prof_fail_memory(err);
	}
	ties->count++;
	return 0;
}

static void choose_for_empty(struct prof_chrome_ties *ties, struct prof_chrome_tied *enter,
			     struct prof_chrome_tied *leave)
{
	ties->has_complete |= enter->phase == 'X' && !ties->avoids_complete;
	ties->has_empty_pair |= !ties->has_complete;
	enter->form = leave->form = ties->has_complete ? PROF_CHROME_COMPLETE : PROF_CHROME_PAIR;
	/* The one event has to say what the E would have, and a leave repeats its enter's attrs. */
	if (ties->has_complete && enter->phase != 'X' &&
	    leave->rec.attrs.len > enter->rec.attrs.len) {
		enter->attrs_start = leave->attrs_start;
		enter->rec.attrs.len = leave->rec.attrs.len;
	}
}

static void choose_forms(struct prof_chrome_ties *ties)
{
	struct prof_chrome_tied *open = NULL;
	for (struct prof_chrome_tied *tied = ties->held; tied < ties->held + ties->count; tied++) {
		if (tied->phase == 'b' || tied->phase == 'S')
			continue;
		if (tied->rec.kind == PROF_ENTER) {
			tied->parent = open;
			open = tied;
		} else if (tied->rec.kind == PROF_LEAVE && open &&
			   open->frame->name == tied->frame->name) {
			choose_for_empty(ties, open, tied);
			open = open->parent;
		}
	}
	bool has_pair = ties->avoids_complete;
	for (const struct prof_chrome_tied *tied = open; tied; tied = tied->parent)
		has_pair |= tied->phase != 'X';
	ties->has_complete |= open && !has_pair;
	for (; open; open = open->parent)
		open->form = has_pair ? PROF_CHROME_PAIR : PROF_CHROME_COMPLETE;
}

static inline int pass(struct prof_chrome_ties *ties, const struct prof_record *rec,
		       enum prof_chrome_form form, struct prof_error *err)
{
	if (rec->kind == PROF_MARK && prof_chrome_phase_of(rec->attrs) == 'X') {
		ties->has_complete |= !ties->avoids_complete;
		form = ties->avoids_complete ? PROF_CHROME_PAIR : form;
	}
	return ties->put(ties->context, rec, form, err);
}

static int release(struct prof_chrome_ties *ties, struct prof_error *err)
{
	choose_forms(ties);
	int result = 0;
	for (size_t i = 0; i < ties->count && result == 0; i++) {
		struct prof_chrome_tied *tied = &ties->held[i];
		tied->rec.stack = &tied->frame;
		tied->rec.values = tied->rec.value_count ? ties->values + tied->first_value : NULL;
		tied->rec.attrs.data = prof_buf_text(&ties->attrs).data + tied->attrs_start;
		result = pass(ties, &tied->rec, tied->form, err);
	}
	ties->count = ties->value_count = ties->attrs.len = 0;
	return result;
}

static bool is_tied(const struct prof_chrome_ties *ties, const struct prof_record *rec)
{
	const struct prof_record *first = &ties->held->rec;
	return rec->has_time && prof_num_compare(rec->time, first->time) == 0 &&
	       rec->thread == first->thread && rec->depth == 1 &&
	       (prof_is_span(rec) || rec->kind == PROF_MARK) && ties->count < MOST_RECORDS &&
	       ties->attrs.len < MOST_ATTRS;
}

int prof_chrome_ties_put(struct prof_chrome_ties *ties, const struct prof_record *rec,
			 struct prof_error *err)
{
	if (ties->count && !is_tied(ties, rec) && release(ties, err) < 0)
		return -1;
	return ties->count || rec->kind == PROF_ENTER ? hold(ties, rec, err)
						      : pass(ties, rec, PROF_CHROME_AS_GIVEN, err);
}

int prof_chrome_ties_end_input(struct prof_chrome_ties *ties, struct prof_error *err)
{
	int result = ties->count ? release(ties, err) : 0;
	ties->avoids_complete = ties->has_empty_pair && !ties->has_complete;
	return result;
}

void prof_chrome_ties_free(struct prof_chrome_ties *ties)
{
	free(ties->held);
	free(ties->values);
	prof_buf_free(&ties->attrs);
}
