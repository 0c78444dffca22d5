/* The table of frames follows the stacks that index it, so those wait on a tape. */
#include <inttypes.h>

#include "base/json-fields.h"
#include "base/tape.h"
#include "format/dhat/dhat.h"
#include "format/heap-metrics.h"
#include "format/json-frame.h"
#include "format/text-frame.h"
#include "record/meta.h"
#include "symbol/chain.h"

static const char *const amount_keys[PROF_HEAP_MEASURES] = {
	[PROF_PEAK_SPACE] = "gb",  [PROF_INUSE_SPACE] = "eb",	 [PROF_INUSE_OBJECTS] = "ebk",
	[PROF_ALLOC_SPACE] = "tb", [PROF_ALLOC_OBJECTS] = "tbk",
};

/* On the tape, the indexes of its frames follow it. */
struct point {
	int64_t amounts[PROF_HEAP_MEASURES];
	uint64_t offset, depth;
};

struct reader {
	struct prof_json json;
	unsigned wants;
	const struct prof_name *mode;
	bool has_lifetimes;

	struct point point;
	struct prof_buf indexes;
	struct prof_store store;
	struct prof_tape points;
	uint64_t point_count;

	struct entry {
		struct prof_frame draft;
		const struct prof_frame *frames[2]; /* by whether it is inlined */
	} * table;
	size_t entry_count, capacity;
	struct prof_chain chain;
};

static bool probe(const struct prof_input *in)
{
	return prof_json_find(prof_input_window(in), "dhatFileVersion", NULL);
}

static int read_index(void *context, struct prof_error *err)
{
	struct reader *r = context;
	int64_t index;
	if (prof_json_int(&r->json, &index, err) < 0)
		return -1;
	prof_buf_put(&r->indexes, &index, sizeof index);
	return 0;
}

static int read_point_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	if (prof_text_is(key, "fs"))
		return prof_json_each_element(&r->json, read_index, r, err);
	for (size_t i = 0; i < PROF_HEAP_MEASURES; i++) {
		if (prof_text_is(key, amount_keys[i])) {
			r->has_lifetimes |= i == PROF_PEAK_SPACE;
			return prof_json_int(&r->json, &r->point.amounts[i], err);
		}
	}
	return prof_json_skip(&r->json, err);
}

static int read_point(void *context, struct prof_error *err)
{
	struct reader *r = context;
	r->point = (struct point){ .offset = prof_json_offset(&r->json) };
	r->indexes.len = 0;
	if (prof_json_each_member(&r->json, read_point_member, r, err) < 0)
		return -1;
	r->point.depth = r->indexes.len / sizeof(int64_t);
	r->point_count++;
	return prof_tape_write(&r->store, &r->points, &r->point, sizeof r->point, err) < 0
		       ? -1
		       : prof_tape_write(&r->store, &r->points, r->indexes.data, r->indexes.len,
					 err);
}

static int read_frame(void *context, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_text text;
	if (prof_json_string(&r->json, &text, err) < 0)
		return -1;
	if (!PROF_GROW(r->table, r->capacity, r->entry_count + 1))
		return prof_fail_memory(err);
	r->table[r->entry_count++].draft = prof_valgrind_frame(text);
	return 0;
}

static int read_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	if (prof_text_is(key, "mode"))
		return prof_json_name(&r->json, &r->mode, err);
	if (prof_text_is(key, "pps"))
		return prof_json_each_element(&r->json, read_point, r, err);
	if (prof_text_is(key, "ftbl"))
		return prof_json_each_element(&r->json, read_frame, r, err);
	return prof_json_skip(&r->json, err);
}

static void add_caller(struct reader *r, struct entry *entry, const struct entry *caller)
{
	bool is_inlined = caller && prof_valgrind_is_inlined(&entry->draft, &caller->draft);
	if (!entry->frames[is_inlined]) {
		struct prof_frame draft = prof_frame_draft(&entry->draft);
		draft.flags |= is_inlined ? PROF_FRAME_INLINED : 0;
		entry->frames[is_inlined] = prof_frame_as_wanted(&draft, r->wants);
	}
	prof_chain_add_caller(&r->chain, entry->frames[is_inlined]);
}

static int take_stack(struct reader *r, struct prof_record *rec, struct prof_error *err)
{
	struct entry *callee = NULL;
	for (uint64_t i = 0, index = 0; i < r->point.depth; i++) {
		if (prof_tape_read(&r->store, &r->points, &index, sizeof index, err) < 0)
			return -1;
		if (index >= r->entry_count)
			return prof_fail(err, "a stack has frame %" PRId64 ", which ftbl lacks",
					 (int64_t)index);
		if (!index) /* "[root]" */
			continue;
		if (callee)
			add_caller(r, callee, &r->table[index]);
		callee = &r->table[index];
	}
	if (callee)
		add_caller(r, callee, NULL);
	return prof_chain_finish(&r->chain, rec, err);
}

static int put_points(struct reader *r, struct prof_sink *sink, struct prof_error *err)
{
	if (!r->mode)
		return prof_fail_byte(err, 0, "no mode: this is no DHAT profile");
	struct prof_value values[PROF_HEAP_MEASURES];
	size_t first = r->has_lifetimes ? PROF_PEAK_SPACE : PROF_ALLOC_SPACE;
	prof_heap_values(values, PROF_PEAK_SPACE, PROF_ALLOC_OBJECTS);
	if (!prof_text_ends(r->mode->text, "heap")) {
		bool copies = prof_text_is(r->mode->text, "copy");
		values[PROF_ALLOC_SPACE].metric = prof_metric_parse(
			prof_text_of(copies ? "copy_space:bytes" : "units:count"));
		values[PROF_ALLOC_OBJECTS].metric = prof_metric_parse(
			prof_text_of(copies ? "copy_objects:count" : "events:count"));
	}
	for (size_t i = first; i < PROF_HEAP_MEASURES; i++)
		if (prof_put_meta_metric(sink, values[i].metric, err) < 0)
			return -1;
	struct prof_record rec = { .kind = PROF_SAMPLE,
				   .values = values + first,
				   .value_count = (uint32_t)(PROF_HEAP_MEASURES - first) };
	while (r->point_count--) {
		if (prof_tape_read(&r->store, &r->points, &r->point, sizeof r->point, err) < 0)
			return -1;
		for (size_t i = first; i < PROF_HEAP_MEASURES; i++)
			values[i].amount.whole = r->point.amounts[i];
		if (take_stack(r, &rec, err) < 0 || prof_sink_put(sink, &rec, err) < 0)
			return prof_error_at(err, PROF_PLACE_BYTE, r->point.offset);
	}
	return 0;
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	struct reader r = { .wants = sink->wants };
	prof_json_open(&r.json, in);
	int result = -1;
	if (prof_json_each_member(&r.json, read_member, &r, err) == 0 &&
	    prof_json_end(&r.json, err) == 0)
		result = put_points(&r, sink, err);
	prof_json_close(&r.json);
	prof_buf_free(&r.indexes);
	prof_tape_free(&r.points);
	prof_store_free(&r.store);
	prof_chain_free(&r.chain);
	free(r.table);
	return result;
}

const struct prof_format prof_dhat_format = {
	.name = "dhat",
	.probe = probe,
	.decode = decode,
};
