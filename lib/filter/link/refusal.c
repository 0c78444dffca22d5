/* An id is an attr whose values each belong to a few spans, on more than one thread. */
#include "filter/link/refusal.h"

#define WHAT_TO_RECORD                                                                           \
	"record a trace with flows, as PyTorch's profiler does with CUDA activity, Chrome with " \
	"the category toplevel.flow, and Score-P or EZTrace with MPI"

#define SPANS_PER_THREAD 4000
#define MOST_SEARCHES 2000000
#define MOST_VALUES 500000
#define FEW_SPANS 4
/* Of the spans that have the attr, one in so many must be in such a group, or it is by chance. */
#define LEAST_SHARE 8

struct value {
	const struct prof_thread *thread;
	uint32_t key, spans;
	bool crosses;
};

struct survey {
	struct prof_sink sink;
	const struct prof_causes *causes;
	struct prof_inputs inputs;
	struct prof_attr_keys keys;
	struct prof_attr_search search;
	struct prof_map spans_by_thread, places; /* the latter in `values`, plus one */
	struct value *values;
	size_t capacity;
	uint64_t searches;
};

static int add_value(struct survey *self, uint32_t input, uint32_t key,
		     const struct prof_thread *thread, struct prof_error *err)
{
	uint64_t hash = prof_hash(self->search.value.data, self->search.value.len) +
			prof_hash_int(prof_map_pair(input, key));
	uint64_t place = prof_map_get(&self->places, hash);
	if (!place) {
		place = self->places.count + 1;
		if (!PROF_GROW(self->values, self->capacity, place) ||
		    !prof_map_put(&self->places, hash, place))
			return prof_fail_memory(err);
		self->values[place - 1] = (struct value){ .thread = thread, .key = key };
	}
	struct value *value = &self->values[place - 1];
	value->spans++;
	value->crosses |= value->thread != thread;
	return 0;
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct survey *self = (struct survey *)sink;
	const struct prof_known_input *input = prof_inputs_see(&self->inputs, rec);
	if ((rec->kind != PROF_ENTER && !rec->call) || !rec->attrs.len || !rec->thread ||
	    self->searches > MOST_SEARCHES || self->places.count > MOST_VALUES)
		return 0;
	const struct prof_thread *thread = prof_thread_without_lane(rec->thread)->identity;
	uint64_t seen = prof_map_get(&self->spans_by_thread, thread->id);
	if (seen == SPANS_PER_THREAD)
		return 0;
	prof_map_put(&self->spans_by_thread, thread->id, seen + 1);
	prof_attr_keys_add(&self->keys, rec->attrs);
	const struct prof_set *keys = &self->keys.keys;
	self->searches += keys->count;
	for (uint32_t key = 0; key < keys->count; key++)
		if (prof_attr_search(&self->search, rec->attrs, keys->keys[key]) &&
		    add_value(self, input->index, key, thread, err) < 0)
			return -1;
	return 0;
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	(void)err;
	prof_inputs_end_input(&((struct survey *)sink)->inputs);
	return 0;
}

/* The one that groups most spans, and among equals leaves the fewest alone. */
static const struct prof_name *choose(const struct survey *self)
{
	uint32_t all[PROF_MOST_KEYS] = { 0 }, grouped[PROF_MOST_KEYS] = { 0 };
	for (size_t i = 0; i < self->places.count; i++) {
		const struct value *value = &self->values[i];
		all[value->key] += value->spans;
		grouped[value->key] +=
			value->crosses && value->spans <= FEW_SPANS ? value->spans : 0;
	}
	int best = -1;
	for (int key = 0; key < (int)self->keys.keys.count; key++)
		if (grouped[key] && grouped[key] >= all[key] / LEAST_SHARE &&
		    (best < 0 || grouped[key] > grouped[best] ||
		     (grouped[key] == grouped[best] && all[key] < all[best])))
			best = key;
	return best < 0 ? NULL : prof_name(self->keys.keys.keys[best]);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	const struct survey *self = (struct survey *)sink;
	const struct prof_causes *causes = self->causes;
	const struct prof_name *likely = choose(self);
	char advice[512] = WHAT_TO_RECORD;
	if (likely)
		snprintf(advice, sizeof advice,
			 "try --key '%.200s', which spans on two threads share, or %s",
			 likely->escaped.data, WHAT_TO_RECORD);
	if (!causes->next.opened)
		return prof_fail(err, "the input has no spans to link: %s", advice);
	if (causes->options->key)
		return prof_fail(err, "%s '%s': %s",
				 causes->ends.ids ? "no two spans agree in"
						  : "no span has the attr",
				 causes->options->key, advice);
	if (!causes->has_flows)
		return prof_fail(err, "the input has no flows: %s", advice);
	if (causes->options->flows.count && !causes->ends.ids)
		return prof_fail(err, "--flow matches the name of no flow's mark");
	return prof_fail(err, "no flow leads from one span to another: %s", advice);
}

static void release(struct prof_sink *sink)
{
	struct survey *self = (struct survey *)sink;
	prof_inputs_free(&self->inputs);
	prof_attr_keys_free(&self->keys);
	prof_attr_search_free(&self->search);
	prof_map_free(&self->spans_by_thread);
	prof_map_free(&self->places);
	free(self->values);
}

struct prof_sink *prof_link_refusal_new(const struct prof_causes *causes)
{
	const struct prof_sink methods = {
		.put = put, .end_input = end_input, .finish = finish, .release = release
	};
	struct survey *self = prof_sink_new(sizeof *self, &methods);
	if (!self)
		return NULL;
	self->causes = causes;
	return &self->sink;
}
