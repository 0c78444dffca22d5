#include "format/pprof/locations.h"

#include "base/wire.h"

#define MAX_ID_BYTES 5

/* A node's id as a varint that ends where the struct does. Its length is 0 until it has one. */
struct prof_pprof_code {
	uint8_t len;
	char bytes[7];
};

static bool add_node(struct prof_pprof_locations *locations, uint32_t outer, uint32_t frame)
{
	size_t count = (size_t)locations->node_count + 1;
	if (!PROF_GROW(locations->nodes, locations->node_capacity, count) ||
	    !PROF_GROW(locations->codes, locations->code_capacity, count) ||
	    !PROF_GROW(locations->used, locations->used_capacity, count))
		return false;
	locations->nodes[locations->node_count++] = (struct prof_pprof_node){ outer, frame };
	return true;
}

bool prof_pprof_locations_init(struct prof_pprof_locations *locations,
			       const struct prof_stacks *stacks)
{
	*locations = (struct prof_pprof_locations){ .stacks = stacks };
	if (!(locations->is_inlined = prof_alloc(stacks->frame_count, sizeof(bool))))
		return false;
	for (uint32_t i = 0; i < stacks->frame_count; i++) {
		locations->is_inlined[i] = stacks->frames[i]->flags & PROF_FRAME_INLINED;
		if (!add_node(locations, i, i))
			return false;
	}
	return true;
}

/* The node with one more frame; or the frame alone, if a filter has taken away the one that it was
 * inlined into. */
static uint32_t inner_node(struct prof_pprof_locations *locations, uint32_t node, uint32_t frame)
{
	uint64_t key = prof_map_pair(node, frame), found = prof_map_get(&locations->inner, key);
	if (found)
		return (uint32_t)(found - 1);
	const struct prof_frame *const *frames = locations->stacks->frames;
	uint64_t outer = frames[locations->nodes[node].frame]->address;
	uint64_t inner = frames[frame]->address;
	bool belongs = outer == inner || !outer || !inner;
	uint32_t result =
		belongs && add_node(locations, node, frame) ? locations->node_count - 1 : frame;
	prof_map_put(&locations->inner, key, (uint64_t)result + 1);
	return result;
}

static void give_id(struct prof_pprof_locations *locations, uint32_t node)
{
	locations->used[locations->used_count++] = node;
	char varint[MAX_ID_BYTES];
	struct prof_pprof_code *code = &locations->codes[node];
	code->len = (uint8_t)(prof_wire_format_varint(varint, locations->used_count) - varint);
	memcpy(code->bytes + sizeof code->bytes - code->len, varint, code->len);
}

/* The stack is root first, so the ids are written from the end, each over the slack of the last. */
struct prof_text prof_pprof_location_ids(struct prof_pprof_locations *locations,
					 struct prof_stack stack)
{
	size_t room = (size_t)stack.depth * MAX_ID_BYTES + sizeof(struct prof_pprof_code);
	char *start = prof_buf_reserve(&locations->ids, room);
	if (!start)
		return PROF_TEXT("");
	char *p = start + room;
	const bool *is_inlined = locations->is_inlined;
	for (uint32_t i = 0; i < stack.depth;) {
		uint32_t node = stack.frames[i++];
		for (; i < stack.depth && is_inlined[stack.frames[i]]; i++) {
			uint32_t inner = inner_node(locations, node, stack.frames[i]);
			if (inner == stack.frames[i])
				break;
			node = inner;
		}
		if (!locations->codes[node].len)
			give_id(locations, node);
		struct prof_pprof_code code = locations->codes[node];
		memcpy(p - sizeof code, &code, sizeof code);
		p -= code.len;
	}
	return prof_text_between(p, start + room);
}

void prof_pprof_locations_restart(struct prof_pprof_locations *locations)
{
	while (locations->used_count)
		locations->codes[locations->used[--locations->used_count]].len = 0;
}

void prof_pprof_locations_free(struct prof_pprof_locations *locations)
{
	free(locations->nodes);
	free(locations->used);
	free(locations->codes);
	free(locations->is_inlined);
	prof_map_free(&locations->inner);
	prof_buf_free(&locations->ids);
}
