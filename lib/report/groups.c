#include "report/groups.h"

#include "analysis/grouper.h"
#include "filter/symbolize.h"

#define MOST_KEYS 20

static const char *const names[] = {
	[PROF_BY_FUNCTION] = "function", [PROF_BY_NAME] = "name",     [PROF_BY_LINE] = "line",
	[PROF_BY_FILE] = "file",	 [PROF_BY_MODULE] = "module", [PROF_BY_THREAD] = "thread",
	[PROF_BY_PROCESS] = "process",	 [PROF_BY_ATTR] = "attr:",
};

struct survey {
	struct prof_sink sink;
	struct prof_grouping grouping;
	bool has[PROF_COUNT_OF(names)]; /* "function" stands for any cost at all */
	struct prof_attr_keys keys;
	struct prof_attr_search search;
};

static void look_at(struct survey *survey, const struct prof_record *rec)
{
	bool *has = survey->has;
	has[PROF_BY_FUNCTION] = true;
	has[PROF_BY_THREAD] |= rec->thread != NULL;
	has[PROF_BY_PROCESS] |= rec->thread && rec->thread->pid->text.len;
	/* A span's callers come by themselves. */
	for (uint32_t i = rec->call ? rec->depth - 1 : 0; i < rec->depth; i++) {
		has[PROF_BY_LINE] |= rec->stack[i]->line != 0;
		has[PROF_BY_FILE] |= rec->stack[i]->file != NULL;
		has[PROF_BY_MODULE] |= rec->stack[i]->module != NULL;
	}
	has[PROF_BY_ATTR] |=
		survey->grouping.by == PROF_BY_ATTR &&
		prof_attr_search(&survey->search, rec->attrs, prof_text_of(survey->grouping.attr));
	prof_attr_keys_add(&survey->keys, rec->attrs);
}

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct survey *survey = (struct survey *)self;
	if (!survey->has[survey->grouping.by] && rec->kind != PROF_META)
		look_at(survey, rec);
	return prof_sink_put(self->next, rec, err);
}

static void list_groupings(const struct survey *survey, struct prof_buf *list)
{
	for (size_t by = 0; by < PROF_BY_ATTR; by++)
		if (survey->has[by])
			prof_buf_printf(list, "%s%s", list->len ? ", " : "", names[by]);
	struct prof_text keys[PROF_MOST_KEYS];
	size_t count = prof_attr_keys_sort(&survey->keys, keys);
	for (size_t i = 0; i < PROF_MIN(count, MOST_KEYS); i++)
		prof_buf_printf(list, ", attr:%.*s", PROF_QUOTE(keys[i]));
	prof_buf_puts(list, count > MOST_KEYS ? ", ..." : "");
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	const struct survey *survey = (struct survey *)self;
	const struct prof_grouping *grouping = &survey->grouping;
	if (survey->has[grouping->by] || !survey->has[PROF_BY_FUNCTION])
		return 0;
	struct prof_buf list = { 0 };
	list_groupings(survey, &list);
	bool needs_binaries = grouping->by <= PROF_BY_FILE && survey->has[PROF_BY_MODULE];
	(void)prof_fail(err, "no record can be grouped by %s%s%s; the input has: %s",
			names[grouping->by], grouping->by == PROF_BY_ATTR ? grouping->attr : "",
			needs_binaries ? " (" PROF_NO_LINES_FOUND ")" : "", prof_buf_string(&list));
	prof_buf_free(&list);
	return -1;
}

static void release(struct prof_sink *self)
{
	struct survey *survey = (struct survey *)self;
	prof_attr_keys_free(&survey->keys);
	prof_attr_search_free(&survey->search);
}

struct prof_sink *prof_groups_new(const struct prof_grouping *grouping, struct prof_sink *next)
{
	next = prof_grouper_new(grouping, next);
	if (prof_grouping_is_by_name(grouping) || grouping->by == PROF_BY_INPUT)
		return next;
	struct prof_sink methods = {
		.wants = PROF_WANT_ALL, .put = put, .finish = finish, .release = release
	};
	/* Spans seldom lack a thread, and their attrs cost too much to read just for a message. */
	if (grouping->by == PROF_BY_THREAD || grouping->by == PROF_BY_PROCESS)
		methods.wants &= ~(unsigned)PROF_WANT_EVENT_ATTRS;
	struct survey *survey = prof_filter_new(sizeof *survey, &methods, next);
	if (!survey)
		return NULL;
	survey->grouping = *grouping;
	return grouping->by <= PROF_BY_FILE ? prof_lines_filter_new(&survey->sink) : &survey->sink;
}
