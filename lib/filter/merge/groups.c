#include "filter/merge/groups.h"

#include "analysis/arc-totals.h"

/* Sorted and without repeats, so that the order on the command line does not show. */
static int keep_attr(struct prof_keep *keep, struct prof_text key, struct prof_error *err)
{
	size_t at = 0;
	while (at < keep->attr_count && prof_text_compare(keep->attrs[at], key) < 0)
		at++;
	if (at < keep->attr_count && prof_text_equal(keep->attrs[at], key))
		return 0;
	if (!PROF_GROW(keep->attrs, keep->attr_capacity, keep->attr_count + 1))
		return prof_fail_memory(err);
	memmove(keep->attrs + at + 1, keep->attrs + at, (keep->attr_count++ - at) * sizeof key);
	keep->attrs[at] = key;
	return 0;
}

PROF_OPTION_PARSER(prof_option_keep)
{
	struct prof_keep *keep = option->target;
	for (struct prof_text rest = prof_text_of(text); rest.data;) {
		struct prof_text word = prof_text_trim(prof_text_cut(&rest, ',')), key = word;
		if (prof_text_is(word, "thread"))
			keep->thread = true;
		else if (prof_text_is(word, "process"))
			keep->process = true;
		else if (prof_text_is(word, "input"))
			keep->input = true;
		else if (prof_text_is(word, "attrs"))
			keep->all_attrs = true;
		else if (!prof_text_skip(&key, "attr:") || !key.len)
			return prof_fail(err,
					 "'%.*s' is not thread, process, input, attrs or attr:KEY",
					 PROF_QUOTE(word));
		else if (keep_attr(keep, key, err))
			return -1;
	}
	return 0;
}

/* A numeric pprof label has its unit in the attr KEY.unit. */
static bool belongs_to(struct prof_text key, struct prof_text wanted)
{
	struct prof_text stem = { key.data, PROF_MIN(key.len, wanted.len) };
	return prof_text_equal(stem, wanted) &&
	       (key.len == wanted.len ||
		prof_text_is(prof_text_between(stem.data + stem.len, key.data + key.len), ".unit"));
}

/* A sample without time and thread is a sum already, and its attrs are the labels that its producer
 * kept it apart by. Those of other samples describe one event, and would keep each of them apart.
 */
static bool has_labels(const struct prof_record *rec)
{
	return rec->kind == PROF_SAMPLE && !rec->has_time && !rec->thread && !rec->call;
}

static struct prof_text kept_attrs(struct prof_groups *groups, const struct prof_record *rec)
{
	const struct prof_keep *keep = groups->keep;
	struct prof_text attrs = rec->attrs;
	if (!attrs.len || keep->all_attrs || (!keep->attr_count && has_labels(rec)))
		return attrs;
	groups->attrs.len = 0;
	if (rec->kind == PROF_ARC && prof_arc_is_recursive(rec))
		prof_attrs_append(&groups->attrs, PROF_TEXT(PROF_RECURSIVE_ARC));
	for (size_t i = 0; i < keep->attr_count; i++) {
		struct prof_attr attr;
		for (struct prof_text rest = attrs; prof_attrs_next(&rest, &attr);)
			if (belongs_to(prof_unescape(attr.key, &groups->scratch), keep->attrs[i]))
				prof_attrs_append(&groups->attrs, attr.whole);
		struct prof_attr_search *found = &groups->search;
		if (memchr(keep->attrs[i].data, '.', keep->attrs[i].len) &&
		    prof_attr_search(found, attrs, keep->attrs[i]) && found->is_member)
			(found->is_json ? prof_attrs_add_json : prof_attrs_add_text)(
				&groups->attrs, keep->attrs[i], found->value);
	}
	return prof_buf_text(&groups->attrs);
}

static const struct prof_thread *kept_thread(const struct prof_keep *keep,
					     const struct prof_thread *thread)
{
	if (keep->thread || !thread)
		return thread;
	return keep->process ? prof_thread_process(thread) : NULL;
}

static uint32_t look_up(struct prof_groups *groups, const struct prof_record *rec,
			struct prof_text attrs)
{
	const struct prof_thread *thread = kept_thread(groups->keep, rec->thread);
	groups->key.len = 0;
	prof_buf_put(&groups->key, &groups->last_input, groups->keep->input ? sizeof(void *) : 0);
	prof_buf_putc(&groups->key, rec->kind == PROF_ARC ? '2' : rec->graph ? '1' : '0');
	prof_buf_put_text(&groups->key, thread ? thread->column : PROF_TEXT(""));
	prof_buf_putc(&groups->key, '\t');
	prof_buf_put_text(&groups->key, attrs);

	uint32_t count = groups->keys.count;
	if (groups->key.len < attrs.len + 2 ||
	    !PROF_GROW(groups->input_of, groups->input_capacity,
		       groups->keep->input ? (size_t)count + 1 : 0) ||
	    !PROF_GROW(groups->records, groups->capacity, (size_t)count + 1))
		return PROF_SET_NONE;
	uint32_t group = prof_set_add(&groups->keys, groups->key.data, groups->key.len);
	if (group == count) {
		if (groups->keep->input)
			groups->input_of[group] = groups->last_input;
		struct prof_text key = groups->keys.keys[group];
		groups->records[group] = (struct prof_record){
			.kind = rec->kind,
			.graph = rec->graph,
			.thread = thread,
			.attrs = { key.data + key.len - attrs.len, attrs.len },
		};
	}
	return group;
}

uint32_t prof_groups_find(struct prof_groups *groups, const struct prof_record *rec)
{
	struct prof_record *last = &groups->last;
	struct prof_text attrs = kept_attrs(groups, rec);
	const struct prof_known_input *input =
		groups->keep->input ? prof_inputs_see(&groups->inputs, rec) : NULL;
	if (groups->last_group >= groups->keys.count || input != groups->last_input ||
	    rec->kind != last->kind || rec->graph != last->graph || rec->thread != last->thread ||
	    !prof_text_equal(attrs, groups->records[groups->last_group].attrs)) {
		*last = *rec;
		groups->last_input = input;
		groups->last_group = look_up(groups, rec, attrs);
	}
	return groups->last_group;
}

void prof_groups_finish(struct prof_groups *groups)
{
	for (uint32_t i = 0; groups->keep->input && i < groups->keys.count; i++)
		groups->records[i].input = groups->input_of[i]->name;
}

int prof_groups_compare(const struct prof_groups *groups, uint32_t a, uint32_t b)
{
	if (groups->records[a].input != groups->records[b].input)
		return prof_text_compare(groups->records[a].input->text,
					 groups->records[b].input->text);
	return prof_text_compare(groups->keys.keys[a], groups->keys.keys[b]);
}

void prof_groups_free(struct prof_groups *groups)
{
	free(groups->records);
	free(groups->input_of);
	prof_inputs_free(&groups->inputs);
	prof_attr_search_free(&groups->search);
	prof_set_free(&groups->keys);
	prof_buf_free(&groups->key);
	prof_buf_free(&groups->attrs);
	prof_buf_free(&groups->scratch);
}
