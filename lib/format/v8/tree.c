#include "format/v8/tree.h"

#include <inttypes.h>

#include "base/json-fields.h"
#include "format/json-frame.h"
#include "record/anonymous.h"

static uint32_t look_up(const struct prof_v8_index *index, int64_t id)
{
	uint32_t place = (uint64_t)id < index->capacity ? index->low[id] : 0;
	return place ? place : (uint32_t)prof_map_get(&index->others, (uint64_t)id);
}

static int remember(const struct prof_v8_tree *tree, struct prof_v8_index *index, int64_t id,
		    uint32_t place, struct prof_error *err)
{
	if ((uint64_t)id > 8 * (uint64_t)tree->count + 1024)
		return prof_map_put(&index->others, (uint64_t)id, place) ? 0
									 : prof_fail_memory(err);
	if (!PROF_GROW(index->low, index->capacity, id + 1))
		return prof_fail_memory(err);
	index->low[id] = place;
	return 0;
}

static void free_index(struct prof_v8_index *index)
{
	free(index->low);
	prof_map_free(&index->others);
}

static int read_frame_member(struct prof_json *json, struct prof_text key, int first_line,
			     struct prof_v8_node *node, struct prof_error *err)
{
	if (prof_text_is(key, "functionName"))
		return prof_json_name(json, &node->name, err);
	if (prof_text_is(key, "url"))
		return prof_json_name(json, &node->url, err);
	if (prof_text_is(key, "lineNumber"))
		return prof_json_position(json, first_line, &node->line, err);
	if (prof_text_is(key, "columnNumber"))
		return prof_json_position(json, first_line, &node->column, err);
	return prof_json_skip(json, err);
}

static int read_call_frame(struct prof_json *json, struct prof_v8_node *node,
			   struct prof_error *err)
{
	struct prof_text key;
	int more;
	if (prof_json_object(json, err) < 0)
		return -1;
	while ((more = prof_json_member(json, &key, err)) > 0)
		if (read_frame_member(json, key, 0, node, err) < 0)
			return -1;
	return more;
}

struct ticks_reader {
	struct prof_v8_tree *tree;
	struct prof_v8_node *node;
	struct prof_json *json;
	int32_t line, ticks;
};

static int read_tick_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct ticks_reader *r = context;
	int32_t *number = prof_text_is(key, "line")    ? &r->line
			  : prof_text_is(key, "ticks") ? &r->ticks
						       : NULL;
	return number ? prof_json_position(r->json, 1, number, err) : prof_json_skip(r->json, err);
}

static uint32_t ticks_of(const struct prof_v8_tree *tree, const struct prof_v8_node *node)
{
	return node->line_count ? tree->lines[node->first_line + node->line_count - 1].ticks_until
				: 0;
}

static int read_tick(void *context, struct prof_error *err)
{
	struct ticks_reader *r = context;
	struct prof_v8_tree *tree = r->tree;
	r->line = r->ticks = 0;
	if (prof_json_each_member(r->json, read_tick_member, r, err) < 0)
		return -1;
	uint32_t until;
	if (!r->ticks || __builtin_add_overflow(ticks_of(tree, r->node), r->ticks, &until))
		return 0;
	if (!PROF_GROW(tree->lines, tree->line_capacity, tree->line_count + 1))
		return prof_fail_memory(err);
	tree->lines[tree->line_count++] = (struct prof_v8_line){ r->line, until };
	r->node->line_count++;
	return 0;
}

static int read_ticks(struct prof_v8_tree *tree, struct prof_v8_node *node, struct prof_json *json,
		      struct prof_error *err)
{
	struct ticks_reader reader = { .tree = tree, .node = node, .json = json };
	node->first_line = tree->line_count;
	node->line_count = node->turn = node->stride = 0;
	return prof_json_each_element(json, read_tick, &reader, err);
}

/* Any member of node number `place`, counted from 1, but its children. */
static int read_member(struct prof_v8_tree *tree, uint32_t place, struct prof_json *json,
		       struct prof_text key, struct prof_error *err)
{
	struct prof_v8_node *node = &tree->nodes[place - 1];
	if (prof_text_is(key, "id")) {
		if (prof_json_int(json, &node->id, err) < 0)
			return -1;
		return remember(tree, &tree->by_id, node->id, place, err);
	}
	if (prof_text_is(key, "callFrame"))
		return read_call_frame(json, node, err);
	if (prof_text_is(key, "hitCount") || prof_text_is(key, "selfSize"))
		return prof_json_int(json, &node->hits, err);
	if (prof_text_is(key, "positionTicks"))
		return read_ticks(tree, node, json, err);
	if (prof_text_is(key, "parent")) {
		node->has_parent_id = prof_json_peek(json, err) != PROF_JSON_NULL;
		return node->has_parent_id ? prof_json_int(json, &node->parent_id, err)
					   : prof_json_skip(json, err);
	}
	/* The older layout has the frame's members in the node, and counts from 1. */
	return read_frame_member(json, key, 1, node, err);
}

static int add_node(struct prof_v8_tree *tree, struct prof_v8_node node, struct prof_error *err)
{
	if (tree->count == INT32_MAX || !PROF_GROW(tree->nodes, tree->capacity, tree->count + 1))
		return prof_fail_memory(err);
	tree->nodes[tree->count++] = node;
	return 0;
}

struct prof_v8_node *prof_v8_tree_add(struct prof_v8_tree *tree, int64_t id, struct prof_error *err)
{
	if (add_node(tree, (struct prof_v8_node){ .id = id }, err) < 0 ||
	    remember(tree, &tree->by_id, id, tree->count, err) < 0)
		return NULL;
	return &tree->nodes[tree->count - 1];
}

static int open_node(struct prof_v8_tree *tree, uint32_t parent, struct prof_json *json,
		     struct prof_error *err)
{
	return add_node(tree, (struct prof_v8_node){ .parent = parent }, err) < 0
		       ? -1
		       : prof_json_object(json, err);
}

static int read_child_ids(struct prof_v8_tree *tree, struct prof_json *json, struct prof_error *err)
{
	int more;
	if (prof_json_peek(json, err) == PROF_JSON_NULL)
		return prof_json_skip(json, err);
	if (prof_json_array(json, err) < 0)
		return -1;
	while ((more = prof_json_element(json, err)) > 0) {
		int64_t id;
		if (prof_json_int(json, &id, err) < 0)
			return -1;
		if (remember(tree, &tree->parent_by_id, id, tree->count, err) < 0)
			return -1;
	}
	return more;
}

static int read_flat_node(struct prof_v8_tree *tree, struct prof_json *json, struct prof_error *err)
{
	struct prof_text key;
	int more;
	if (open_node(tree, 0, json, err) < 0)
		return -1;
	while ((more = prof_json_member(json, &key, err)) > 0)
		if ((prof_text_is(key, "children")
			     ? read_child_ids(tree, json, err)
			     : read_member(tree, tree->count, json, key, err)) < 0)
			return -1;
	return more;
}

int prof_v8_tree_read_nodes(struct prof_v8_tree *tree, struct prof_json *json,
			    struct prof_error *err)
{
	int more;
	if (prof_json_array(json, err) < 0)
		return -1;
	while ((more = prof_json_element(json, err)) > 0)
		if (read_flat_node(tree, json, err) < 0)
			return -1;
	return more;
}

int prof_v8_tree_read_head(struct prof_v8_tree *tree, struct prof_json *json,
			   struct prof_error *err)
{
	if (open_node(tree, 0, json, err) < 0)
		return -1;
	/* The chain of parents stands in for recursion. */
	bool in_children = false;
	for (uint32_t place = tree->count; place;) {
		struct prof_text key;
		int more = in_children ? prof_json_element(json, err)
				       : prof_json_member(json, &key, err);
		if (more < 0)
			return -1;
		if (in_children) {
			if (more && open_node(tree, place, json, err) < 0)
				return -1;
			place = more ? tree->count : place;
			in_children = false;
		} else if (!more) {
			place = tree->nodes[place - 1].parent;
			in_children = true;
		} else if (prof_text_is(key, "children")) {
			if (prof_json_array(json, err) < 0)
				return -1;
			in_children = true;
		} else if (read_member(tree, place, json, key, err) < 0) {
			return -1;
		}
	}
	return 0;
}

struct prof_v8_node *prof_v8_tree_find(const struct prof_v8_tree *tree, int64_t id)
{
	uint32_t place = look_up(&tree->by_id, id);
	return place ? &tree->nodes[place - 1] : NULL;
}

static const struct prof_frame *frame_at(const struct prof_v8_node *node, int32_t line,
					 int32_t column)
{
	return prof_frame(&(struct prof_frame){
		.name = node->name ? node->name : prof_name_anonymous(node->url, node->line),
		.file = node->url,
		.line = line,
		.start_line = node->line,
		.column = column,
		.serial = node->column,
		/* Old versions give an inlined function its caller's script, and no line. */
		.flags = node->url && !node->line ? PROF_FRAME_BORROWED : 0,
	});
}

/* Links are followed only when needed, since a node may come before its parent or after it. */
static int complete(struct prof_v8_tree *tree, struct prof_v8_node *node, struct prof_error *err)
{
	if (node->has_parent_id) {
		node->parent = look_up(&tree->by_id, node->parent_id);
		if (!node->parent)
			return prof_fail(err, "node %" PRId64 " has the unknown parent %" PRId64,
					 node->id, node->parent_id);
	} else if (!node->parent) {
		node->parent = look_up(&tree->parent_by_id, node->id);
	}
	node->frame = frame_at(node, node->line, node->column);
	return 0;
}

int prof_v8_tree_stack(struct prof_v8_tree *tree, struct prof_v8_node *leaf, int32_t line,
		       struct prof_record *rec, struct prof_error *err)
{
	uint32_t room = PROF_MIN(tree->count, PROF_MAX_DEPTH), top = room;
	if (!PROF_GROW(tree->stack, tree->stack_capacity, room))
		return prof_fail_memory(err);
	for (struct prof_v8_node *node = leaf;; node = &tree->nodes[node->parent - 1]) {
		if (!top && room == tree->count)
			return prof_fail(err, "the callers of node %" PRId64 " form a cycle",
					 leaf->id);
		if (!top)
			return prof_fail(err, "a stack is deeper than %d frames", PROF_MAX_DEPTH);
		if (!node->frame && complete(tree, node, err) < 0)
			return -1;
		tree->stack[--top] = node->frame;
		if (!node->parent)
			break;
	}
	if (room - top > 1 && prof_text_is(tree->stack[top]->name->text, "(root)"))
		top++;
	if (line > 0)
		tree->stack[room - 1] = frame_at(leaf, line, 0);
	rec->stack = tree->stack + top;
	rec->depth = room - top;
	return 0;
}

/* Steps of this length come to every place in a circle once, and as they are near its golden
 * section, any run of them is spread evenly. */
static uint32_t stride_through(uint32_t places)
{
	for (uint32_t stride = (uint32_t)((uint64_t)places * 618 / 1000) + 1;; stride++) {
		uint32_t divisor = places;
		for (uint32_t rest = stride, next; rest; divisor = rest, rest = next)
			next = divisor % rest;
		if (divisor == 1)
			return stride;
	}
}

int32_t prof_v8_tree_next_line(const struct prof_v8_tree *tree, struct prof_v8_node *node)
{
	uint32_t ticks = ticks_of(tree, node), turn = node->turn;
	if (!ticks)
		return 0;
	if (!node->stride)
		node->stride = stride_through(ticks);
	node->turn = (uint32_t)(((uint64_t)turn + node->stride) % ticks);
	const struct prof_v8_line *low = &tree->lines[node->first_line];
	for (uint32_t count = node->line_count; count > 1; count -= count / 2)
		low += low[count / 2 - 1].ticks_until <= turn ? count / 2 : 0;
	return low->line;
}

void prof_v8_tree_free(struct prof_v8_tree *tree)
{
	free(tree->lines);
	free(tree->nodes);
	free(tree->stack);
	free_index(&tree->by_id);
	free_index(&tree->parent_by_id);
	*tree = (struct prof_v8_tree){ 0 };
}
