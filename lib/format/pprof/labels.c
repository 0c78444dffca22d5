#include "format/pprof/labels.h"

#include "format/pprof/fields.h"

/* pprof drops a label that is 0 without a unit. */
#define UNIT_OF_ZERO "count"

struct prof_pprof_label {
	struct prof_attr attr; /* `whole` takes in the unit's attr */
	bool is_number;
	int64_t number;
	struct prof_text unit;
};

static bool is_unit_of(struct prof_text key, const struct prof_attr *attr)
{
	return !attr->is_json && attr->key.len == key.len + strlen(PROF_PPROF_UNIT_SUFFIX) &&
	       prof_text_ends(attr->key, PROF_PPROF_UNIT_SUFFIX) &&
	       prof_text_equal(key, (struct prof_text){ attr->key.data, key.len });
}

/* Takes the next label off *rest. False at the end. */
static bool next_label(struct prof_text *rest, struct prof_pprof_label *label)
{
	*label = (struct prof_pprof_label){ 0 };
	struct prof_attr *attr = &label->attr, unit;
	if (!prof_attrs_next(rest, attr))
		return false;
	label->is_number = attr->is_json && prof_parse_int(attr->value, &label->number);
	struct prof_text after = *rest;
	if (label->is_number && prof_attrs_next(&after, &unit) && is_unit_of(attr->key, &unit)) {
		label->unit = unit.value;
		attr->whole = prof_text_between(attr->whole.data, unit.whole.data + unit.whole.len);
		*rest = after;
	}
	return true;
}

/* Fills labels->list and returns its length. */
static size_t list_labels(struct prof_pprof_labels *labels, struct prof_text attrs)
{
	size_t count = 0;
	while (PROF_GROW(labels->list, labels->capacity, count + 1) &&
	       next_label(&attrs, &labels->list[count]))
		count++;
	return count;
}

/* The values of one key keep their order. */
static int compare_labels(const void *left, const void *right)
{
	const struct prof_attr *a = left, *b = right;
	int order = prof_text_compare(a->key, b->key);
	return order ? order : PROF_ORDER(a->whole.data, b->whole.data);
}

static uint32_t add_tag(struct prof_pprof_labels *labels, const struct prof_thread *thread,
			struct prof_text attrs)
{
	labels->key.len = 0;
	prof_buf_put(&labels->key, &thread, sizeof thread);
	prof_buf_put_text(&labels->key, attrs);
	if (labels->key.len != sizeof thread + attrs.len)
		return PROF_SET_NONE;
	uint32_t known = labels->tags.count;
	uint32_t tag = prof_set_add(&labels->tags, labels->key.data, labels->key.len);
	if (tag != known)
		return tag;
	if (!PROF_GROW(labels->sorted, labels->sorted_capacity, tag + 1))
		return PROF_SET_NONE;
	return labels->sorted[tag] = tag;
}

/* Go writes one set of labels in many orders. */
uint32_t prof_pprof_tag(struct prof_pprof_labels *labels, const struct prof_thread *thread,
			struct prof_text attrs)
{
	uint32_t known = labels->tags.count, tag = add_tag(labels, thread, attrs);
	if (tag != known)
		return tag < labels->sorted_capacity ? labels->sorted[tag] : PROF_SET_NONE;
	size_t count = list_labels(labels, attrs);
	if (count < 2)
		return tag;
	qsort(labels->list, count, sizeof *labels->list, compare_labels);
	labels->scratch.len = 0;
	for (size_t i = 0; i < count; i++)
		prof_attrs_append(&labels->scratch, labels->list[i].attr.whole);
	uint32_t sorted = add_tag(labels, thread, prof_buf_text(&labels->scratch));
	return labels->sorted[tag] = sorted;
}

const struct prof_thread *prof_pprof_tag_thread(const struct prof_pprof_labels *labels,
						uint32_t tag)
{
	const struct prof_thread *thread;
	memcpy(&thread, labels->tags.keys[tag].data, sizeof thread);
	return thread;
}

static void put_number(struct prof_text key, int64_t number, struct prof_text unit,
		       struct prof_set *strings, struct prof_buf *to)
{
	Prof__Pprof__Label label = PROF__PPROF__LABEL__INIT;
	label.key = prof_pprof_add_string(strings, key);
	label.num = number;
	label.num_unit =
		prof_pprof_add_string(strings, number || unit.len ? unit : PROF_TEXT(UNIT_OF_ZERO));
	prof_wire_put_message(to, PROF_PPROF_SAMPLE_LABEL, &label.base);
}

static void put_text(struct prof_text key, struct prof_text text, struct prof_set *strings,
		     struct prof_buf *to)
{
	Prof__Pprof__Label label = PROF__PPROF__LABEL__INIT;
	label.key = prof_pprof_add_string(strings, key);
	/* pprof drops a label whose text is string 0, but not one with another empty string. */
	label.str = (int64_t)prof_set_add(strings, text.data, text.len) + 1;
	prof_wire_put_message(to, PROF_PPROF_SAMPLE_LABEL, &label.base);
}

void prof_pprof_put_attr_labels(struct prof_pprof_labels *labels, uint32_t tag,
				struct prof_set *strings, struct prof_buf *to)
{
	struct prof_text stored = labels->tags.keys[tag];
	size_t count = list_labels(
		labels, prof_text_between(stored.data + sizeof(void *), stored.data + stored.len));
	for (size_t i = 0; i < count; i++) {
		const struct prof_pprof_label *label = &labels->list[i];
		struct prof_text key = prof_unescape(label->attr.key, &labels->key_scratch);
		struct prof_text text = label->is_number ? label->unit : label->attr.value;
		text = text.len ? prof_unescape(text, &labels->scratch) : PROF_TEXT("");
		if (label->is_number)
			put_number(key, label->number, text, strings, to);
		else
			put_text(key, text, strings, to);
	}
}

void prof_pprof_put_text_label(const char *key, struct prof_text text, struct prof_set *strings,
			       struct prof_buf *to)
{
	if (text.len)
		put_text(prof_text_of(key), text, strings, to);
}

/* pprof's -tagfocus=pid=412 looks only at labels that are numbers. */
void prof_pprof_put_id_label(const char *key, struct prof_text id, struct prof_set *strings,
			     struct prof_buf *to)
{
	int64_t number;
	if (prof_parse_int(id, &number))
		put_number(prof_text_of(key), number, PROF_TEXT(""), strings, to);
	else
		prof_pprof_put_text_label(key, id, strings, to);
}

void prof_pprof_labels_free(struct prof_pprof_labels *labels)
{
	prof_set_free(&labels->tags);
	free(labels->sorted);
	free(labels->list);
	prof_buf_free(&labels->key);
	prof_buf_free(&labels->scratch);
	prof_buf_free(&labels->key_scratch);
}
