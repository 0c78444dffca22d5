#include "base/json-fields.h"
#include "format/heap-metrics.h"
#include "format/heapprofile/heapprofile.h"
#include "format/v8/tree.h"

struct reader {
	struct prof_json json;
	struct prof_v8_tree tree;
	bool is_wrapped;
};

static bool is_profile(struct prof_text text)
{
	struct prof_text head;
	return prof_json_find(text, "head", &head) &&
	       (prof_json_find(head, "callFrame", NULL) ||
		prof_json_find(head, "selfSize", NULL)) &&
	       prof_text_holds(head, "\"selfSize\"");
}

static bool probe(const struct prof_input *in)
{
	struct prof_text text = prof_input_window(in), inner;
	return is_profile(text) || (prof_json_find(text, "profile", &inner) && is_profile(inner));
}

/* The member `samples` describes the same memory once more. */
static int read_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	if (prof_text_is(key, "head"))
		return prof_v8_tree_read_head(&r->tree, &r->json, err);
	if (r->is_wrapped || !prof_text_is(key, "profile"))
		return prof_json_skip(&r->json, err);
	r->is_wrapped = true; /* the inspector's answer, saved as it came */
	return prof_json_each_member(&r->json, read_member, r, err);
}

static int put_nodes(struct prof_v8_tree *tree, struct prof_sink *sink, struct prof_error *err)
{
	struct prof_value values[PROF_HEAP_MEASURES], *size = &values[PROF_INUSE_SPACE];
	if (!tree->count)
		return prof_fail_byte(err, 0, "no head: this is no V8 heap profile");
	if (prof_put_heap_metrics(sink, values, PROF_INUSE_SPACE, PROF_INUSE_SPACE, err) < 0)
		return -1;
	struct prof_record rec = { .kind = PROF_SAMPLE, .values = size, .value_count = 1 };
	for (struct prof_v8_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
		size->amount.whole = node->hits;
		if (node->hits && (prof_v8_tree_stack(tree, node, 0, &rec, err) < 0 ||
				   prof_sink_put(sink, &rec, err) < 0))
			return -1;
	}
	return 0;
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	struct reader r = { 0 };
	prof_json_open(&r.json, in);
	int result = -1;
	if (prof_json_each_member(&r.json, read_member, &r, err) == 0 &&
	    prof_json_end(&r.json, err) == 0)
		result = put_nodes(&r.tree, sink, err);
	prof_json_close(&r.json);
	prof_v8_tree_free(&r.tree);
	return result;
}

const struct prof_format prof_heapprofile_format = {
	.name = "heapprofile",
	.probe = probe,
	.decode = decode,
	.file_names = "*.heapprofile",
	.what = "a V8 heap profile",
};
