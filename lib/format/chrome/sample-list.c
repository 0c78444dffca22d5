/* The members `samples` and `stackFrames` beside the events, in which Hermes and the old Chrome
 * tracer write a CPU profile. As with V8's, each sample lasts until the next of its thread, and
 * what is wrong with one is a warning. */
#include "base/set.h"
#include "format/chrome/cpu-profile.h"
#include "record/meta.h"

struct sample_list {
	struct prof_chrome_trace *trace;
	struct prof_v8_tree tree;
	struct prof_set frame_ids; /* a node's id is its number here */
	struct prof_set thread_ids;
	struct prof_v8_samples **by_thread; /* by the number there */
	size_t capacity;
	struct prof_buf scratch, tid_scratch;
	uint64_t lost;
};

/* A member that is a string or a number, as text; otherwise empty. */
static struct prof_text scalar_of(struct prof_text object, const char *key,
				  struct prof_buf *scratch)
{
	struct prof_text rest, value;
	struct prof_json json;
	struct prof_error ignored;
	if (!prof_json_find(object, key, &rest))
		return PROF_TEXT("");
	prof_json_open_text(&json, rest, 0);
	int type = prof_json_peek(&json, &ignored);
	if ((type != PROF_JSON_STRING && type != PROF_JSON_NUMBER) ||
	    prof_json_raw(&json, &value, &ignored) < 0)
		return PROF_TEXT("");
	return type == PROF_JSON_STRING ? prof_json_unquote(value, scratch) : value;
}

static uint32_t number_of(struct sample_list *list, struct prof_text id)
{
	return prof_set_add(&list->frame_ids, id.data, id.len);
}

static int add_frame(struct sample_list *list, uint32_t id, struct prof_text object,
		     struct prof_error *err)
{
	struct prof_v8_node *node = prof_v8_tree_add(&list->tree, id, err);
	if (!node)
		return -1;
	node->name = prof_name_or_null(scalar_of(object, "name", &list->scratch));
	struct prof_text parent = scalar_of(object, "parent", &list->scratch);
	node->has_parent_id = parent.len;
	node->parent_id = number_of(list, parent);
	return 0;
}

static int read_frames(struct sample_list *list, struct prof_text frames, struct prof_error *err)
{
	struct prof_json json;
	struct prof_error ignored;
	struct prof_text key, object;
	prof_json_open_text(&json, frames, 0);
	bool is_object = prof_json_object(&json, &ignored) == 0;
	int result = 0;
	while (is_object && result == 0 && prof_json_member(&json, &key, &ignored) > 0) {
		uint32_t id = number_of(list, key);
		if (prof_json_raw(&json, &object, &ignored) < 0)
			break;
		result = add_frame(list, id, object, err);
	}
	prof_json_close(&json);
	return result;
}

/* Of the thread that the sample names; NULL if memory ran out. */
static struct prof_v8_samples *samples_of(struct sample_list *list, struct prof_text object)
{
	const struct prof_thread *thread =
		prof_thread(scalar_of(object, "pid", &list->scratch),
			    scalar_of(object, "tid", &list->tid_scratch), PROF_TEXT(""));
	uint32_t number = prof_set_add(&list->thread_ids, &thread->id, sizeof thread->id);
	if (number == PROF_SET_NONE ||
	    !PROF_GROW(list->by_thread, list->capacity, (size_t)number + 1))
		return NULL;
	struct prof_v8_samples **samples = &list->by_thread[number];
	if (!*samples && (*samples = prof_alloc(1, sizeof **samples)))
		prof_chrome_init_samples(*samples, &list->tree, list->trace, thread);
	return *samples;
}

static int add_sample(struct sample_list *list, struct prof_text object, struct prof_error *err)
{
	uint64_t weight;
	if (!prof_parse_uint(scalar_of(object, "weight", &list->scratch), &weight) ||
	    weight > UINT32_MAX)
		weight = 1;
	struct prof_v8_sample sample = {
		.weight = (uint32_t)weight,
		.node = number_of(list, scalar_of(object, "sf", &list->scratch)),
	};
	if (prof_num_parse(scalar_of(object, "ts", &list->scratch), PROF_CHROME_TIME_SHIFT,
			   &sample.time) >= PROF_PARSE_RANGE) {
		list->lost++;
		return 0;
	}
	struct prof_v8_samples *samples = samples_of(list, object);
	return samples ? prof_chrome_add_sample(samples, sample, &list->lost, err)
		       : prof_fail_memory(err);
}

static int read_samples(struct sample_list *list, struct prof_text samples, struct prof_error *err)
{
	struct prof_json json;
	struct prof_error ignored;
	struct prof_text object;
	prof_json_open_text(&json, samples, 0);
	if (prof_json_array(&json, &ignored) < 0)
		return 0;
	while (prof_json_element(&json, &ignored) > 0 &&
	       prof_json_raw(&json, &object, &ignored) == 0)
		if (add_sample(list, object, err) < 0)
			return -1;
	return 0;
}

int prof_chrome_put_sample_list(struct prof_chrome_trace *trace, struct prof_error *err)
{
	if (!trace->samples.len || !trace->stack_frames.len)
		return 0;
	struct sample_list list = { .trace = trace };
	int result = read_frames(&list, prof_buf_text(&trace->stack_frames), err);
	if (result == 0)
		result = read_samples(&list, prof_buf_text(&trace->samples), err);
	for (size_t i = 0; i < list.capacity; i++) {
		if (result == 0 && list.by_thread[i])
			result = prof_v8_samples_end(list.by_thread[i], NULL, err);
		free(list.by_thread[i]);
	}
	free(list.by_thread);
	prof_v8_tree_free(&list.tree);
	prof_set_free(&list.frame_ids);
	prof_set_free(&list.thread_ids);
	prof_buf_free(&list.scratch);
	prof_buf_free(&list.tid_scratch);
	return result < 0
		       ? -1
		       : prof_put_warning(trace->timeline.sink, trace->file, "lost", list.lost, err,
					  "one of the `samples` has no time or no known stack");
}
