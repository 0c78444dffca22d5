#include "record/inputs.h"

#include <inttypes.h>

#include "record/meta.h"

/* Stands in when memory has run out, which fails the run. */
static struct prof_known_input lost_input;

static struct prof_known_input *find(const struct prof_map *map, const struct prof_name *name)
{
	struct prof_known_input *input = (void *)prof_map_get_pointer(map, name->id);
	while (input && input->whole)
		input = input->whole;
	return input;
}

static bool is_taken(const struct prof_inputs *inputs, const struct prof_known_input *input,
		     const struct prof_name *name)
{
	const struct prof_known_input *owner = find(&inputs->by_name, name);
	return owner && owner != input && owner->name == name;
}

/* If the name is taken, the qualifier is added, or else the input's number. */
static void give_name(struct prof_inputs *inputs, struct prof_known_input *input,
		      const struct prof_name *wanted, const struct prof_name *qualifier)
{
	const struct prof_name *name = wanted;
	struct prof_buf text = { 0 };
	for (uint32_t number = input->index + 1 - inputs->parts_joined;
	     is_taken(inputs, input, name) && !prof_memory_check(&(struct prof_error){ 0 });
	     qualifier = NULL) {
		text.len = 0;
		prof_buf_put_text(&text, wanted->text);
		if (qualifier && qualifier != wanted)
			prof_buf_printf(&text, " (%s)", qualifier->text.data);
		else
			prof_buf_printf(&text, " (%" PRIu32 ")", number++);
		name = prof_name(prof_buf_text(&text));
	}
	prof_buf_free(&text);
	input->name = name;
	input->is_nameless = false;
	prof_map_put(&inputs->by_name, name->id, (uintptr_t)input);
}

/* From now on, records that carry this name are the input's. */
static void give_tag(struct prof_inputs *inputs, struct prof_known_input *input,
		     const struct prof_name *tag)
{
	prof_map_put(&inputs->by_tag, tag->id, (uintptr_t)input);
	inputs->last_tag = NULL;
}

static struct prof_known_input *begin(struct prof_inputs *inputs, const struct prof_name *name)
{
	struct prof_known_input *input =
		PROF_GROW(inputs->items, inputs->capacity, inputs->count + 1)
			? prof_alloc(1, sizeof *input)
			: NULL;
	const struct prof_name *path = inputs->path ? prof_name(prof_text_of(inputs->path)) : NULL;
	if (!input) {
		lost_input.name = prof_name(PROF_TEXT(""));
		return &lost_input;
	}
	input->index = (uint32_t)inputs->count;
	inputs->items[inputs->count++] = input;
	char number[32];
	snprintf(number, sizeof number, "input %" PRIu32, input->index + 1 - inputs->parts_joined);
	give_name(inputs, input, name ? name : path ? path : prof_name(prof_text_of(number)), path);
	input->is_nameless = !name && !path;
	if (name)
		give_tag(inputs, input, name);
	return input;
}

static struct prof_known_input *input_of(struct prof_inputs *inputs, const struct prof_record *rec)
{
	if (!rec->input)
		return inputs->current ? inputs->current : (inputs->current = begin(inputs, NULL));
	struct prof_known_input *input = find(&inputs->by_tag, rec->input);
	inputs->last_tagged = input ? input : begin(inputs, rec->input);
	inputs->last_tagged->is_tagged = true;
	inputs->last_tag = rec->input;
	return inputs->last_tagged;
}

/* A part that the whole of that name has had already is of another whole. */
static struct prof_known_input *take_part(struct prof_inputs *inputs,
					  struct prof_known_input *input,
					  const struct prof_name *name, struct prof_text part)
{
	struct prof_known_input *whole = find(&inputs->by_whole, name);
	const void *key[] = { whole, prof_name(part) };
	if (whole && whole != input && !input->has_records &&
	    prof_set_find(&inputs->parts, key, sizeof key) == PROF_SET_NONE) {
		input->whole = whole;
		inputs->current = inputs->current == input ? whole : inputs->current;
		inputs->last_tag = NULL;
		inputs->parts_joined++;
		input = whole;
	} else if (whole != input) {
		if (!is_taken(inputs, input, name))
			give_name(inputs, input, name, NULL);
		prof_map_put(&inputs->by_whole, name->id, (uintptr_t)input);
	}
	key[0] = input;
	prof_set_add(&inputs->parts, key, sizeof key);
	return input;
}

static struct prof_known_input *take_meta(struct prof_inputs *inputs, const struct prof_record *rec)
{
	struct prof_buf scratch = { 0 };
	const struct prof_name *name =
		prof_name_or_null(prof_attrs_text(rec->attrs, "name", &scratch));
	prof_buf_free(&scratch);
	struct prof_attr attr;
	if (name && prof_attrs_find(rec->attrs, "part", &attr))
		return take_part(inputs, input_of(inputs, rec), name, attr.value);
	if (name && prof_attrs_find(rec->attrs, "rank", &attr)) {
		struct prof_known_input *input = input_of(inputs, rec);
		give_name(inputs, input, name, input->is_nameless ? NULL : input->name);
		give_tag(inputs, input, name);
		input->is_rank = true;
		return input;
	}
	struct prof_known_input *input = begin(inputs, name);
	if (!rec->input || !inputs->current)
		inputs->current = input;
	return input;
}

const struct prof_known_input *prof_inputs_look_up(struct prof_inputs *inputs,
						   const struct prof_record *rec)
{
	if (prof_meta_is(rec, "input"))
		return take_meta(inputs, rec);
	if (rec->kind == PROF_META && !rec->thread && !rec->input)
		return inputs->current;
	struct prof_known_input *input = input_of(inputs, rec);
	inputs->with_records += !input->has_records && rec->kind != PROF_META;
	input->has_records |= rec->kind != PROF_META;
	return input;
}

void prof_inputs_free(struct prof_inputs *inputs)
{
	for (size_t i = 0; i < inputs->count; i++)
		free(inputs->items[i]);
	free(inputs->items);
	prof_map_free(&inputs->by_tag);
	prof_map_free(&inputs->by_name);
	prof_map_free(&inputs->by_whole);
	prof_set_free(&inputs->parts);
}

int prof_put_input(struct prof_sink *sink, const char *path, struct prof_error *err)
{
	return prof_put_meta_text(sink, "input", NULL, "name", prof_text_of(path), err);
}

int prof_put_input_rank(struct prof_sink *sink, uint64_t rank, struct prof_error *err)
{
	char attrs[96];
	snprintf(attrs, sizeof attrs, "name=rank %" PRIu64 ";rank:=%" PRIu64, rank, rank);
	return prof_put_meta(sink, "input", NULL, prof_text_of(attrs), err);
}

int prof_put_input_part(struct prof_sink *sink, struct prof_text whole, struct prof_text part,
			struct prof_error *err)
{
	struct prof_buf attrs = { 0 };
	prof_attrs_add_text(&attrs, PROF_TEXT("name"), whole);
	prof_attrs_add_text(&attrs, PROF_TEXT("part"), part);
	int result = prof_put_meta(sink, "input", NULL, prof_buf_text(&attrs), err);
	prof_buf_free(&attrs);
	return result;
}
