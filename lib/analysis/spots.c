#include "analysis/spots.h"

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

static void read_attrs(struct prof_spots *spots, struct prof_text attrs, struct prof_spot *spot)
{
	for (struct prof_attr attr; prof_attrs_next(&attrs, &attr);) {
		uint64_t row;
		if (prof_text_is(attr.key, PROF_ATTR_INSTRUCTION)) {
			struct prof_text text = prof_unescape(attr.value, &spots->scratch);
			spot->text = prof_set_add(&spots->texts, text.data, text.len) + 1;
		} else if (spot->text && prof_text_is(attr.key, PROF_ATTR_ROW) &&
			   prof_parse_uint(attr.value, &row)) {
			spot->row = (uint32_t)row;
		}
	}
}

static int add_sample(struct prof_spots *spots, const struct prof_record *rec,
		      struct prof_error *err)
{
	struct prof_spot spot = { 0 };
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
		read_attrs(spots, rec->attrs, &spot);
	}
	if (find_function(spots, host, &spot.function, err) < 0)
		return -1;
	uint32_t count = spots->keys.count, number = prof_set_add(&spots->keys, &spot, sizeof spot);
	if (number == PROF_SET_NONE)
		return prof_fail_memory(err);
	spots->functions[spot.function].spot_count += number == count;
	return prof_sums_add(&spots->by_spot, number, rec->values, rec->value_count, err);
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
	for (uint32_t spot = 0; spot < spots->keys.count; spot++) {
		value.amount = prof_sums_get(&spots->by_spot, spot, column);
		if (prof_num_is_zero(value.amount))
			continue;
		uint32_t function = prof_spots_get(spots, spot)->function;
		if (prof_sums_add(&spots->by_function, function, &value, 1, err) < 0 ||
		    prof_sums_add(&spots->totals, 0, &value, 1, err) < 0)
			return -1;
	}
	return 0;
}

int prof_spots_finish(struct prof_spots *spots, struct prof_error *err)
{
	spots->grouped = prof_alloc(spots->keys.count, sizeof *spots->grouped);
	if (!spots->grouped)
		return prof_fail_memory(err);
	const uint32_t *next = spots->grouped;
	for (uint32_t i = 0; i < spots->function_count; i++) {
		spots->functions[i].spots = next;
		next += spots->functions[i].spot_count;
		spots->functions[i].spot_count = 0;
	}
	for (uint32_t spot = 0; spot < spots->keys.count; spot++) {
		struct prof_spots_function *function =
			&spots->functions[prof_spots_get(spots, spot)->function];
		spots->grouped[function->spots - spots->grouped + function->spot_count++] = spot;
	}
	for (uint32_t column = 0; column < spots->by_spot.column_count; column++)
		if (sum_column(spots, column, err) < 0)
			return -1;
	return 0;
}

void prof_spots_free(struct prof_spots *spots)
{
	free(spots->functions);
	free(spots->build_ids);
	free(spots->grouped);
	prof_set_free(&spots->texts);
	prof_set_free(&spots->keys);
	prof_sums_free(&spots->by_spot);
	prof_sums_free(&spots->by_function);
	prof_sums_free(&spots->totals);
	prof_map_free(&spots->function_by_name);
	prof_map_free(&spots->build_id_by_module);
	prof_buf_free(&spots->scratch);
}
