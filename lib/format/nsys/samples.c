#include "format/nsys/samples.h"

enum {
	ID,
	TIME,
	GLOBAL_ID,
	SYMBOL,
	MODULE,
	UNRESOLVED,
	SPECIAL
};

struct sampler {
	struct prof_nsys_names *names;
	const struct prof_timeline *timeline;
	struct prof_sink *sink;
	struct prof_value one;
	struct prof_map frames;

	/* The sample whose frames are coming, leaf first; none if it has no thread. */
	struct prof_record rec;
	int64_t id;
	const struct prof_frame **stack;
	size_t capacity;
};

static int put_pending(struct sampler *sampler, struct prof_error *err)
{
	struct prof_record *rec = &sampler->rec;
	for (uint32_t low = 0, high = rec->depth; low + 1 < high; low++, high--) {
		const struct prof_frame *leafward = sampler->stack[low];
		sampler->stack[low] = sampler->stack[high - 1];
		sampler->stack[high - 1] = leafward;
	}
	rec->stack = sampler->stack;
	return rec->thread ? prof_sink_put(sampler->sink, rec, err) : 0;
}

/* A module is given without its directory, which would tell of the user's home. */
static const struct prof_frame *find_frame(struct sampler *sampler, prof_cell **row,
					   struct prof_error *err)
{
	int64_t symbol = prof_cell_int(row[SYMBOL]), module = prof_cell_int(row[MODULE]);
	uint64_t key = prof_map_pair((uint32_t)symbol, (uint32_t)module);
	const struct prof_frame *frame = prof_map_get_pointer(&sampler->frames, key);
	if (frame)
		return frame;
	const struct prof_name *name = prof_nsys_string(sampler->names, symbol, err);
	const struct prof_name *path = name ? prof_nsys_string(sampler->names, module, err) : NULL;
	if (!path)
		return NULL;
	struct prof_text file = prof_text_base_name(path->text);
	for (struct prof_text rest = file; rest.data;)
		file = prof_text_cut(&rest, '\\');
	struct prof_frame draft = { .name = name };
	if (!prof_cell_int(row[SPECIAL]) && path != name)
		draft.module = prof_name_or_null(file);
	if (prof_cell_int(row[UNRESOLVED]) || !name->text.len)
		draft.name = prof_name_unresolved(file);
	frame = prof_frame_as_wanted(&draft, sampler->sink->wants);
	prof_map_put(&sampler->frames, key, (uintptr_t)frame);
	return frame;
}

static int add_frame(void *context, prof_cell **row, struct prof_error *err)
{
	struct sampler *sampler = context;
	struct prof_record *rec = &sampler->rec;
	int64_t id = prof_cell_int(row[ID]);
	if (id != sampler->id || !rec->thread) {
		const struct prof_thread *thread =
			prof_nsys_thread(sampler->names, prof_cell_int(row[GLOBAL_ID]), err);
		if (!thread || put_pending(sampler, err) < 0)
			return -1;
		sampler->id = id;
		rec->thread = prof_timeline_named(sampler->timeline, thread);
		rec->time = prof_num_of(prof_cell_int(row[TIME]));
		rec->depth = 0;
	}
	if (prof_cell_is_null(row[SYMBOL]))
		return 0;
	if (rec->depth == PROF_MAX_DEPTH)
		return prof_fail(err, "a stack is deeper than the limit of %d", PROF_MAX_DEPTH);
	if (!PROF_GROW(sampler->stack, sampler->capacity, (size_t)rec->depth + 1))
		return prof_fail_memory(err);
	return (sampler->stack[rec->depth++] = find_frame(sampler, row, err)) ? 0 : -1;
}

int prof_nsys_put_samples(struct prof_nsys_names *names, const struct prof_timeline *timeline,
			  struct prof_sink *sink, struct prof_error *err)
{
	if (!prof_database_has(names->db, "COMPOSITE_EVENTS", "cpuCycles") ||
	    !prof_database_has(names->db, "SAMPLING_CALLCHAINS", "specialEntry"))
		return 0;
	/* The frames come in the order of their key, which is by depth. An event without cycles is
	 * a stack that was taken at a context switch. */
	struct prof_query *query = prof_database_query(
		names->db, "t.id, t.start, t.globalTid, symbol, module, unresolved, specialEntry",
		"COMPOSITE_EVENTS",
		"LEFT JOIN SAMPLING_CALLCHAINS c ON c.id = t.id WHERE t.cpuCycles", err);
	struct sampler sampler = {
		.names = names,
		.timeline = timeline,
		.sink = sink,
		.one = { prof_metric_samples(), prof_num_of(1) },
		.rec = { .kind = PROF_SAMPLE,
			 .has_time = true,
			 .value_count = 1,
			 .values = &sampler.one,
			 .attrs = PROF_TEXT("") },
	};
	int result = query ? prof_query_run(query, 0, 0, add_frame, &sampler, err) : -1;
	if (result == 0)
		result = put_pending(&sampler, err);
	prof_map_free(&sampler.frames);
	free(sampler.stack);
	return result;
}
