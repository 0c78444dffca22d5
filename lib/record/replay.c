#include "record/replay.h"

/* Stands between the records of two inputs. No real record of this kind reaches a sink. */
#define END_OF_INPUT PROF_ERROR

/* Each record is copied as it is, and followed by its values, its stack, its attrs and its lent
 * frames. These few stay in the cache, so record/packing.h would save nothing, and make piped spans
 * a third dearer.
 */
struct replay {
	struct prof_sink sink;
	struct prof_sink *target;
	struct prof_buf records;
};

static size_t size_of(const struct prof_record *rec)
{
	return sizeof *rec + rec->value_count * sizeof *rec->values + rec->depth * sizeof(void *) +
	       ((rec->attrs.len + 7) & ~(size_t)7);
}

static inline bool may_have_lent_frames(const struct prof_record *rec)
{
	return rec->kind <= PROF_ARC && rec->depth <= 2;
}

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_buf *records = &((struct replay *)self)->records;
	size_t size = size_of(rec);
	struct prof_record *copy =
		(void *)prof_buf_reserve(records, size + 2 * sizeof(struct prof_frame));
	if (!copy)
		return prof_fail_memory(err);
	records->len += size;
	*copy = *rec;
	struct prof_value *values = (void *)(copy + 1);
	const struct prof_frame **stack = (void *)(values + rec->value_count);
	if (rec->value_count == 1)
		values[0] = rec->values[0];
	else if (rec->value_count)
		memcpy(values, rec->values, rec->value_count * sizeof *values);
	if (rec->depth == 1)
		stack[0] = rec->stack[0];
	else if (rec->depth)
		memcpy(stack, rec->stack, rec->depth * sizeof(void *));
	if (rec->attrs.len)
		memcpy(stack + rec->depth, rec->attrs.data, rec->attrs.len);
	for (uint32_t i = 0; may_have_lent_frames(rec) && i < rec->depth; i++) {
		if (stack[i]->id)
			continue;
		memcpy(records->data + records->len, stack[i], sizeof *stack[i]);
		records->len += sizeof *stack[i];
		stack[i] = NULL;
	}
	return 0;
}

static int end_input(struct prof_sink *self, struct prof_error *err)
{
	return put(self, &(struct prof_record){ .kind = END_OF_INPUT }, err);
}

/* Another thread made them, and a sink that waits for each stack's in turn is a tenth slower. */
static inline void prefetch_frames(const struct prof_record *rec)
{
	const struct prof_value *values = (const void *)(rec + 1);
	const struct prof_frame *const *stack = (const void *)(values + rec->value_count);
	for (uint32_t i = 0; i < rec->depth && stack[i]; i++)
		__builtin_prefetch(&stack[i]->id);
}

static int join(struct prof_sink *self, struct prof_error *err)
{
	struct replay *replay = (struct replay *)self;
	for (size_t at = 0; at < replay->records.len;) {
		struct prof_record *rec = (void *)(replay->records.data + at);
		at += size_of(rec);
		rec->values = (const void *)(rec + 1);
		const struct prof_frame **stack = (void *)(rec->values + rec->value_count);
		for (uint32_t i = 0; may_have_lent_frames(rec) && i < rec->depth; i++) {
			if (stack[i])
				continue;
			stack[i] = (const void *)(replay->records.data + at);
			at += sizeof *stack[i];
		}
		rec->stack = stack;
		rec->attrs.data = (const void *)(rec->stack + rec->depth);
		if (rec->depth > 1 && at < replay->records.len)
			prefetch_frames((const void *)(replay->records.data + at));
		int result = rec->kind == END_OF_INPUT ? prof_sink_end_input(replay->target, err)
						       : prof_sink_put(replay->target, rec, err);
		if (result < 0)
			return rec->line ? prof_error_at(err, PROF_PLACE_LINE, rec->line) : -1;
	}
	replay->records.len = 0;
	return 0;
}

static void release(struct prof_sink *self)
{
	prof_buf_free(&((struct replay *)self)->records);
}

struct prof_sink *prof_replay_new(struct prof_sink *target)
{
	struct prof_sink methods = {
		.wants = target->wants,
		.allows = target->allows & (PROF_ALLOW_SPELLED_STACKS | PROF_ALLOW_LENT_FRAMES),
		.put = put,
		.end_input = end_input,
		.release = release,
		.finish = join,
	};
	struct replay *replay = prof_sink_new(sizeof *replay, &methods);
	if (!replay)
		return NULL;
	replay->target = target;
	return &replay->sink;
}
