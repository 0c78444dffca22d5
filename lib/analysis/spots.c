#include "analysis/spots.h"

#include "analysis/cost.h"
#include "record/meta.h"

static int add_build_id(struct prof_spots *spots, struct prof_text attrs, struct prof_error *err)
{
	const struct prof_name *module =
		prof_name_or_null(prof_attrs_text(attrs, "module", &spots->scratch));
	const struct prof_name *id =
		prof_name_or_null(prof_attrs_text(attrs, "build_id", &spots->scratch));
	if (!module || !id)
		return 0;
	uint64_t place = prof_map_get(&spots->build_id_by_module, module->id);
	if (place) {
		if (spots->build_ids[place - 1] != id)
			spots->build_ids[place - 1] = NULL;
		return 0;
	}
	if (!PROF_GROW(spots->build_ids, spots->build_id_capacity, spots->build_id_count + 1) ||
	    !prof_map_put(&spots->build_id_by_module, module->id, spots->build_id_count + 1))
		return prof_fail_memory(err);
	spots->build_ids[spots->build_id_count++] = id;
	return 0;
}

struct prof_text prof_spots_build_id(const struct prof_spots *spots, const struct prof_name *module)
{
	uint64_t place = prof_map_get(&spots->build_id_by_module, module->id);
	if (!place)
		return PROF_TEXT("");
	const struct prof_name *id = spots->build_ids[place - 1];
	return id ? id->text : (struct prof_text){ NULL, 0 };
}

static int find_function(struct prof_spots *spots, const struct prof_frame *frame, uint32_t *index,
			 struct prof_error *err)
{
	uint64_t key = frame ? frame->name->id : UINT64_MAX;
	uint64_t place = prof_map_get(&spots->function_by_name, key);
	if (!place) {
		place = spots->function_count + 1;
		if (!PROF_GROW(spots->functions, spots->function_capacity, place) ||
		    !prof_map_put(&spots->function_by_name, key, place))
			return prof_fail_memory(err);
		spots->functions[spots->function_count++] = (struct prof_spots_function){
			.name = frame ? frame->name : NULL,
			.linkage_name = frame ? frame->linkage_name : NULL,
		};
	}
	*index = (uint32_t)place - 1;
	return 0;
}

static uint64_t hash_spot(const struct prof_spot *spot, struct prof_text text)
{
	uint64_t words[] = { (uintptr_t)spot->module, spot->address,
			     prof_map_pair(spot->function, spot->row),
			     text.len ? prof_hash(text.data, text.len) : 0 };
	return prof_hash(words, sizeof words);
}

static bool is_same(const struct prof_spots *spots, uint64_t place, const struct prof_spot *spot,
		    struct prof_text text)
{
	const struct prof_spot *known = &spots->spots[place - 1];
	return known->address == spot->address && known->module == spot->module &&
	       known->function == spot->function && known->row == spot->row &&
	       known->is_offset == spot->is_offset && !known->text == !text.data &&
	       prof_text_equal(prof_spots_text(spots, known), text);
}

static void hash_the_rest(struct prof_spots *spots, struct prof_spots_function *function)
{
	while (function->first_unhashed) {
		const struct prof_spot *spot = &spots->spots[function->first_unhashed - 1];
		uint64_t hash = hash_spot(spot, prof_spots_text(spots, spot));
		while (prof_map_get(&spots->by_hash, hash))
			hash++;
		prof_map_put(&spots->by_hash, hash, function->first_unhashed);
		function->first_unhashed = spot->next;
	}
}

/* Its index + 1, or 0 if it is new. Formats that list instructions do so by rising address, and
 * then millions of them are told to be new without any hashing. */
static uint32_t find_spot(struct prof_spots *spots, const struct prof_spot *spot,
			  struct prof_text text)
{
	struct prof_spots_function *function = &spots->functions[spot->function];
	if (!function->last || spot->address > function->highest_address)
		return 0;
	if (is_same(spots, function->last, spot, text))
		return function->last;
	hash_the_rest(spots, function);
	uint64_t hash = hash_spot(spot, text), place;
	while ((place = prof_map_get(&spots->by_hash, hash)) && !is_same(spots, place, spot, text))
		hash++;
	return (uint32_t)place;
}

/* Its index + 1, or 0 if memory ran out. */
static uint32_t add_spot(struct prof_spots *spots, struct prof_spot spot, struct prof_text text)
{
	if (spots->count == INT32_MAX ||
	    !PROF_GROW(spots->spots, spots->capacity, spots->count + 1))
		return 0;
	if (text.data) {
		if (!PROF_GROW(spots->texts, spots->text_capacity, spots->text_count + 1))
			return 0;
		spots->texts[spots->text_count++] = prof_arena_copy(&spots->text_memory, text);
		spot.text = (uint32_t)spots->text_count;
	}
	spots->spots[spots->count++] = spot;
	struct prof_spots_function *function = &spots->functions[spot.function];
	if (function->last)
		spots->spots[function->last - 1].next = spots->count & INT32_MAX;
	else
		function->first = spots->count;
	if (!function->first_unhashed)
		function->first_unhashed = spots->count;
	function->highest_address = PROF_MAX(function->highest_address, spot.address);
	return function->last = spots->count;
}

/* Returns the instruction's text, with NULL data if there is none. */
static struct prof_text read_attrs(struct prof_text attrs, struct prof_buf *scratch, uint32_t *row)
{
	struct prof_text text = { NULL, 0 };
	uint64_t number = 0;
	for (struct prof_attr attr; attrs.len && prof_attrs_next(&attrs, &attr);) {
		if (prof_text_is(attr.key, PROF_ATTR_INSTRUCTION))
			text = attr.value.len ? prof_unescape(attr.value, scratch) : PROF_TEXT("");
		else if (prof_text_is(attr.key, PROF_ATTR_ROW) &&
			 !prof_parse_uint(attr.value, &number))
			number = 0;
	}
	*row = text.data ? (uint32_t)number : 0;
	return text;
}

static int add_sample(struct prof_spots *spots, const struct prof_record *rec,
		      struct prof_error *err)
{
	struct prof_spot spot = { 0 };
	struct prof_text text = { NULL, 0 };
	const struct prof_frame *host = NULL;
	if (rec->depth) {
		uint32_t level = rec->depth - 1;
		while (level && rec->stack[level]->flags & PROF_FRAME_INLINED)
			level--;
		host = rec->stack[level];
		const struct prof_frame *leaf = rec->stack[rec->depth - 1];
		const struct prof_frame *site = leaf->address && leaf->module ? leaf : host;
		spot.address = site->address;
		spot.module = site->address ? site->module : NULL;
		spot.is_offset = site->address && site->flags & PROF_FRAME_OFFSET;
		text = read_attrs(rec->attrs, &spots->scratch, &spot.row);
	}
	if (find_function(spots, host, &spot.function, err) < 0)
		return -1;
	uint32_t place = find_spot(spots, &spot, text);
	if (!place && !(place = add_spot(spots, spot, text)))
		return prof_fail_memory(err);
	return prof_sums_add(&spots->by_spot, place - 1, rec->values, rec->value_count, err);
}

int prof_spots_add(struct prof_spots *spots, const struct prof_record *rec, struct prof_error *err)
{
	if (rec->kind == PROF_SAMPLE)
		return add_sample(spots, rec, err);
	if (prof_meta_is(rec, "mapping"))
		return add_build_id(spots, rec->attrs, err);
	if (prof_meta_is(rec, "metric") &&
	    prof_sums_column(&spots->by_spot, prof_meta_metric(rec)) < 0)
		return prof_fail_memory(err);
	return 0;
}

static int sum_column(struct prof_spots *spots, uint32_t column, struct prof_error *err)
{
	struct prof_value value = { .metric = spots->by_spot.columns[column].metric };
	if (prof_sums_column(&spots->by_function, value.metric) < 0 ||
	    prof_sums_column(&spots->totals, value.metric) < 0)
		return prof_fail_memory(err);
	for (uint32_t spot = 0; spot < spots->count; spot++) {
		value.amount = prof_sums_get(&spots->by_spot, spot, column);
		if (prof_num_is_zero(value.amount))
			continue;
		uint32_t function = spots->spots[spot].function;
		if (prof_sums_add(&spots->by_function, function, &value, 1, err) < 0 ||
		    prof_sums_add(&spots->totals, 0, &value, 1, err) < 0)
			return -1;
	}
	return 0;
}

int prof_spots_finish(struct prof_spots *spots, struct prof_error *err)
{
	for (uint32_t column = 0; column < spots->by_spot.column_count; column++)
		if (sum_column(spots, column, err) < 0)
			return -1;
	return 0;
}

void prof_spots_free(struct prof_spots *spots)
{
	free(spots->functions);
	free(spots->build_ids);
	free(spots->spots);
	free(spots->texts);
	prof_arena_free(&spots->text_memory);
	prof_map_free(&spots->by_hash);
	prof_sums_free(&spots->by_spot);
	prof_sums_free(&spots->by_function);
	prof_sums_free(&spots->totals);
	prof_map_free(&spots->function_by_name);
	prof_map_free(&spots->build_id_by_module);
	prof_buf_free(&spots->scratch);
}
