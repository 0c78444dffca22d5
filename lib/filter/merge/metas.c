/* Metas with one key become one. Its figures are the least, greatest or sum of theirs, and its
 * other attrs are those that sort last: all of which are associative and commutative. */
#include "filter/merge/metas.h"

#include "filter/merge/base-units.h"
#include "format/dialect.h"
#include "record/meta.h"
#include "trace/clock.h"

#define MAX_FIGURES 2

struct figure_rule {
	const char *key;
	/* A place is where a meta stood among its kind. It is written down, because the line's
	 * position in a merged stream would no longer tell it. */
	enum {
		LEAST,
		GREATEST,
		SUM,
		PLACE
	} join;
};

/* In the order of the output. */
static const struct meta_rule {
	const char *name;
	enum {
		BY_ALL_ATTRS,
		BY_METRIC,
		BY_MAPPED_RANGE,
		ONLY_ONE
	} key;
	struct figure_rule figures[MAX_FIGURES];
} rules[PROF_META_RULE_COUNT] = {
	{ "metric", BY_METRIC, { { "order", PLACE } } },
	{ "period", BY_METRIC, { { "value", GREATEST } } },
	{ "profile", ONLY_ONE, { { "start", LEAST }, { "duration", SUM } } },
	{ "comment", BY_ALL_ATTRS, { { "order", PLACE } } },
	{ "mapping", BY_MAPPED_RANGE, { { "order", PLACE } } },
	{ "warning", BY_ALL_ATTRS, { { "count", SUM } } },
	{ .key = BY_ALL_ATTRS },
};

struct prof_merged_meta {
	const struct meta_rule *rule;
	const struct prof_frame *name;
	const struct prof_thread *thread;
	const struct prof_name *input;
	struct prof_buf attrs; /* without the figures */
	struct figure {
		bool known;
		struct prof_num value;
	} figures[MAX_FIGURES];
};

static const struct meta_rule *rule_of(const struct prof_record *rec)
{
	const struct meta_rule *rule = rules;
	while (rule->name && (rec->thread || !prof_meta_is(rec, rule->name)))
		rule++;
	return rule;
}

static bool take_figure(struct prof_merged_meta *meta, const struct prof_attr *attr)
{
	for (size_t i = 0; i < MAX_FIGURES && meta->rule->figures[i].key; i++)
		if (prof_text_is(attr->key, meta->rule->figures[i].key)) {
			meta->figures[i].known =
				prof_num_parse(attr->value, 0, &meta->figures[i].value) <
				PROF_PARSE_RANGE;
			return true;
		}
	return false;
}

/* Gives a period the unit that the samples now have. */
static int key_by_metric(struct prof_merged_metas *metas, struct prof_merged_meta *meta,
			 const struct prof_record *rec, struct prof_error *err)
{
	struct prof_value period = { prof_meta_metric(rec), meta->figures[0].value };
	const struct prof_metric *metric = prof_metric_in_base_unit(period.metric);
	prof_buf_put_text(&metas->key, metric->column);
	if (metric == period.metric)
		return 0;
	metas->attrs.len = 0;
	prof_attrs_add_text(&metas->attrs, PROF_TEXT("name"), metric->name->text);
	prof_attrs_add_text(&metas->attrs, PROF_TEXT("unit"), metric->unit->text);
	int result = prof_value_convert(&period, metric, err);
	meta->figures[0].value = period.amount;
	return result;
}

/* Frames hold offsets in a module's file, so where it was loaded does not matter. */
static void key_by_mapped_range(struct prof_merged_metas *metas, const struct prof_record *rec)
{
	struct prof_attr module;
	uint64_t start = 0, limit = 0;
	prof_attrs_uint(rec->attrs, "start", &start);
	prof_attrs_uint(rec->attrs, "limit", &limit);
	bool movable = start && prof_attrs_find(rec->attrs, "module", &module) &&
		       module.value.len && module.value.data[0] != '[';
	if (movable)
		prof_buf_put_uint(&metas->key, limit - start);
	struct prof_attr attr;
	for (struct prof_text rest = prof_buf_text(&metas->attrs); prof_attrs_next(&rest, &attr);)
		if (!movable ||
		    !(prof_text_is(attr.key, "start") || prof_text_is(attr.key, "limit")))
			prof_attrs_append(&metas->key, attr.whole);
}

static int join_figures(struct prof_merged_meta *into, const struct prof_merged_meta *from,
			struct prof_error *err)
{
	for (size_t i = 0; i < MAX_FIGURES; i++) {
		struct figure *figure = &into->figures[i];
		if (!from->figures[i].known)
			continue;
		struct prof_num value = from->figures[i].value;
		if (into->rule->figures[i].join == SUM) {
			if (!prof_num_add(&figure->value, value))
				return prof_fail_overflow(err);
		} else if (!figure->known || prof_num_less(figure->value, value) ==
						     (into->rule->figures[i].join == GREATEST)) {
			figure->value = value;
		}
		figure->known = true;
	}
	return 0;
}

static int join(struct prof_merged_metas *metas, const struct prof_merged_meta *meta,
		struct prof_error *err)
{
	if (!PROF_GROW(metas->items, metas->capacity, (size_t)metas->keys.count + 1))
		return prof_fail_memory(err);
	uint32_t index = prof_set_add(&metas->keys, metas->key.data, metas->key.len);
	if (index == PROF_SET_NONE)
		return prof_fail_memory(err);
	struct prof_merged_meta *into = &metas->items[index];
	into->rule = meta->rule;
	into->name = meta->name;
	into->thread = meta->thread;
	into->input = meta->input;
	if (prof_text_compare(prof_buf_text(&into->attrs), prof_buf_text(&metas->attrs)) < 0) {
		into->attrs.len = 0;
		prof_buf_put_text(&into->attrs, prof_buf_text(&metas->attrs));
	}
	return join_figures(into, meta, err);
}

int prof_merged_metas_add(struct prof_merged_metas *metas, const struct prof_record *rec,
			  struct prof_error *err)
{
	/* These describe one file, and can be large. */
	if (!rec->depth || prof_meta_is(rec, "format") ||
	    prof_meta_describes_file(rec, PROF_TEXT("")) || prof_meta_is(rec, PROF_CLOCK_META))
		return 0;
	const struct meta_rule *rule = rule_of(rec);
	struct prof_merged_meta meta = { .rule = rule,
					 .name = &rec->stack[0]->name->bare,
					 .thread = rec->thread,
					 .input = rec->input };
	if (rule->figures[0].join == PLACE)
		meta.figures[0] =
			(struct figure){ true, prof_num_of(metas->places[rule - rules]++) };
	metas->attrs.len = metas->key.len = 0;
	struct prof_attr attr;
	for (struct prof_text rest = rec->attrs; prof_attrs_next(&rest, &attr);)
		if (!take_figure(&meta, &attr) && !prof_meta_describes_file(rec, attr.key))
			prof_attrs_append(&metas->attrs, attr.whole);

	prof_buf_put(&metas->key, &meta.name, sizeof meta.name);
	prof_buf_put(&metas->key, &meta.thread, sizeof meta.thread);
	prof_buf_put(&metas->key, &meta.input, sizeof meta.input);
	if (rule->key == BY_ALL_ATTRS)
		prof_buf_put_text(&metas->key, prof_buf_text(&metas->attrs));
	else if (rule->key == BY_MAPPED_RANGE)
		key_by_mapped_range(metas, rec);
	else if (rule->key == BY_METRIC && key_by_metric(metas, &meta, rec, err))
		return -1;
	return join(metas, &meta, err);
}

void prof_merged_metas_end_input(struct prof_merged_metas *metas)
{
	memset(metas->places, 0, sizeof metas->places);
}

static int compare_metas(const void *left, const void *right)
{
	const struct prof_merged_meta *a = left, *b = right;
	if (a->rule != b->rule)
		return a->rule < b->rule ? -1 : 1;
	int order = prof_frame_compare(a->name, b->name);
	if (!order && a->rule->figures[0].join == PLACE)
		order = prof_num_compare(a->figures[0].value, b->figures[0].value);
	if (!order)
		order = prof_thread_compare(a->thread, b->thread);
	if (!order)
		order = prof_text_compare(prof_name_text(a->input), prof_name_text(b->input));
	return order ? order
		     : prof_text_compare(prof_buf_text(&a->attrs), prof_buf_text(&b->attrs));
}

int prof_merged_metas_put(struct prof_merged_metas *metas, struct prof_sink *sink,
			  struct prof_error *err)
{
	if (metas->keys.count)
		qsort(metas->items, metas->keys.count, sizeof *metas->items, compare_metas);
	for (uint32_t index = 0; index < metas->keys.count; index++) {
		struct prof_merged_meta *meta = &metas->items[index];
		for (size_t i = 0; i < MAX_FIGURES; i++)
			if (meta->figures[i].known)
				prof_attrs_add_num(&meta->attrs,
						   prof_text_of(meta->rule->figures[i].key),
						   meta->figures[i].value);
		const struct prof_record rec = { .kind = PROF_META,
						 .thread = meta->thread,
						 .input = meta->input,
						 .depth = 1,
						 .stack = &meta->name,
						 .attrs = prof_buf_text(&meta->attrs) };
		if (prof_sink_put(sink, &rec, err))
			return -1;
	}
	return 0;
}

void prof_merged_metas_free(struct prof_merged_metas *metas)
{
	for (uint32_t i = 0; i < metas->keys.count; i++)
		prof_buf_free(&metas->items[i].attrs);
	free(metas->items);
	prof_set_free(&metas->keys);
	prof_buf_free(&metas->key);
	prof_buf_free(&metas->attrs);
}
