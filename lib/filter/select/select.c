#include "filter/select/select.h"

#include "format/dialect.h"
#include "record/attr-path.h"

enum {
	UNJUDGED,
	LEFT_OUT,
	SELECTED
};

struct select {
	struct prof_sink sink;
	struct prof_selection *selection;
	bool strips_attrs;
	uint8_t *by_thread;
	size_t thread_capacity;
	struct prof_buf scratch, attrs, cut[2];
	struct prof_attr_search search;
};

int prof_selection_has_thread(void *selection, const struct prof_thread *thread,
			      struct prof_error *err)
{
	struct prof_patterns *patterns = &((struct prof_selection *)selection)->threads;
	if (!patterns->count || !thread)
		return !patterns->count;
	int found = prof_patterns_match(patterns, thread->name->text, err);
	return found ? found : prof_patterns_match(patterns, thread->column, err);
}

static int thread_matches(struct select *self, const struct prof_thread *thread,
			  struct prof_error *err)
{
	struct prof_patterns *patterns = &self->selection->threads;
	if (!patterns->count || !thread)
		return !patterns->count;
	if (!PROF_GROW(self->by_thread, self->thread_capacity, (size_t)thread->id + 1))
		return prof_fail_memory(err);
	if (self->by_thread[thread->id] == UNJUDGED) {
		int found = prof_selection_has_thread(self->selection, thread, err);
		if (found < 0)
			return -1;
		self->by_thread[thread->id] = found ? SELECTED : LEFT_OUT;
	}
	return self->by_thread[thread->id] == SELECTED;
}

static bool has_key(struct select *self, const struct prof_attr *attr, struct prof_text key)
{
	return prof_text_equal(prof_unescape(attr->key, &self->scratch), key);
}

/* A leave's own attrs do not count, so it always goes the way of its enter. */
static int attrs_match(struct select *self, const struct prof_record *rec,
		       struct prof_given_pattern *given, struct prof_error *err)
{
	struct prof_text rest = rec->attrs;
	struct prof_attr attr;
	int found = 0;
	if (prof_is_span(rec) && prof_text_starts(given->key, "end."))
		return 0;
	bool has_attr = false;
	while (!found && prof_attrs_next(&rest, &attr)) {
		if (!has_key(self, &attr, given->key))
			continue;
		has_attr = true;
		found = prof_given_pattern_match(given, prof_unescape(attr.value, &self->scratch),
						 err);
	}
	if (has_attr || !memchr(given->key.data, '.', given->key.len) ||
	    !prof_attr_search(&self->search, rec->attrs, given->key))
		return found;
	return prof_given_pattern_match(given, self->search.value, err);
}

static int is_selected(struct select *self, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_patterns *wanted = &self->selection->attrs;
	struct prof_patterns *dropped = &self->selection->dropped_attrs;
	if (rec->kind == PROF_META)
		return prof_meta_describes_thread(rec) ? thread_matches(self, rec->thread, err) : 1;
	int selected = thread_matches(self, rec->thread, err);
	for (size_t i = 0; i < wanted->count && selected > 0; i++)
		selected = attrs_match(self, rec, &wanted->items[i], err);
	for (size_t i = 0; i < dropped->count && selected > 0; i++) {
		if (!dropped->items[i].pattern)
			continue;
		int found = attrs_match(self, rec, &dropped->items[i], err);
		selected = found < 0 ? -1 : !found;
	}
	return selected;
}

static bool is_stripped(struct select *self, const struct prof_record *rec, struct prof_attr attr)
{
	struct prof_patterns *dropped = &self->selection->dropped_attrs;
	struct prof_attr at_end = attr;
	if (rec->kind == PROF_LEAVE)
		prof_text_skip(&at_end.key, "end.");
	for (size_t i = 0; i < dropped->count; i++) {
		struct prof_given_pattern *given = &dropped->items[i];
		if (!given->pattern &&
		    (has_key(self, &attr, given->key) || has_key(self, &at_end, given->key)))
			return given->matched = true;
	}
	return false;
}

/* Appends the attr without the members that are dropped. */
static void append_rest(struct select *self, const struct prof_record *rec, struct prof_attr attr)
{
	struct prof_patterns *dropped = &self->selection->dropped_attrs;
	for (size_t i = 0, cuts = 0; i < dropped->count && attr.is_json; i++) {
		struct prof_given_pattern *given = &dropped->items[i];
		struct prof_buf *cut = &self->cut[cuts % 2];
		struct prof_attr at_end = attr;
		if (rec->kind == PROF_LEAVE && !prof_text_starts(given->key, "end."))
			prof_text_skip(&at_end.key, "end.");
		cut->len = 0;
		if (given->pattern ||
		    !prof_attr_append_without(&self->search, cut, &at_end, given->key))
			continue;
		struct prof_text rest = prof_buf_text(cut);
		given->matched = prof_attrs_next(&rest, &attr);
		cuts++;
	}
	prof_attrs_append(&self->attrs, attr.whole);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct select *self = (struct select *)sink;
	int selected = is_selected(self, rec, err);
	if (selected <= 0)
		return selected;
	if (!self->strips_attrs || rec->kind == PROF_META)
		return prof_sink_put(sink->next, rec, err);

	struct prof_record stripped = *rec;
	struct prof_attr attr;
	self->attrs.len = 0;
	while (prof_attrs_next(&stripped.attrs, &attr))
		if (!is_stripped(self, rec, attr))
			append_rest(self, rec, attr);
	stripped.attrs = prof_buf_text(&self->attrs);
	return prof_sink_put(sink->next, &stripped, err);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	(void)err;
	const struct prof_selection *selection = ((struct select *)sink)->selection;
	prof_patterns_report(&selection->threads);
	prof_patterns_report(&selection->attrs);
	prof_patterns_report(&selection->dropped_attrs);
	return 0;
}

static void release(struct prof_sink *sink)
{
	struct select *self = (struct select *)sink;
	free(self->by_thread);
	prof_buf_free(&self->scratch);
	prof_buf_free(&self->attrs);
	prof_buf_free(&self->cut[0]);
	prof_buf_free(&self->cut[1]);
	prof_attr_search_free(&self->search);
}

struct prof_sink *prof_select_new(struct prof_selection *selection, struct prof_sink *next)
{
	if (!selection->threads.count && !selection->attrs.count && !selection->dropped_attrs.count)
		return next;
	const struct prof_sink methods = { .allows = PROF_ALLOW_SPELLED_STACKS,
					   .wants = PROF_WANT_ATTRS | PROF_WANT_EVENT_ATTRS,
					   .put = put,
					   .finish = finish,
					   .release = release };
	struct select *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->selection = selection;
	for (size_t i = 0; i < selection->dropped_attrs.count; i++)
		self->strips_attrs |= !selection->dropped_attrs.items[i].pattern;
	return &self->sink;
}
