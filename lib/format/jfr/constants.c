#include "format/jfr/constants.h"

#include "format/text-frame.h"
#include "record/sink.h"

/* NULL if it already means something else, as it could by the metadata of a damaged file. */
static struct prof_jfr_constant *constant_of(const struct prof_jfr_chunk *chunk,
					     const struct prof_jfr_object *object,
					     enum prof_jfr_role role)
{
	struct prof_jfr_constant *constant = prof_jfr_constant(chunk, object, role);
	if (constant && !constant->role)
		constant->role = role;
	return constant && constant->role == role ? constant : NULL;
}

const struct prof_name *prof_jfr_label(struct prof_jfr_constants *constants,
				       const struct prof_jfr_object *object,
				       enum prof_jfr_role role)
{
	struct prof_jfr_constant *constant = constant_of(constants->chunk, object, role);
	if (!constant || constant->meaning)
		return constant ? constant->meaning : NULL;
	struct prof_text text = prof_name_text(prof_jfr_name(constants->chunk, object, role));
	prof_text_skip(&text, "STATE_");
	constants->scratch.len = 0;
	(role == JFR_CLASS ? prof_java_put_class : prof_buf_put_text)(&constants->scratch, text);
	return constant->meaning = prof_name_or_null(prof_buf_text(&constants->scratch));
}

const struct prof_thread *prof_jfr_thread(struct prof_jfr_constants *constants,
					  const struct prof_jfr_object *event)
{
	struct prof_jfr_chunk *chunk = constants->chunk;
	struct prof_jfr_constant *constant = constant_of(chunk, event, JFR_THREAD);
	struct prof_jfr_object thread;
	if (!constant || constant->meaning || !prof_jfr_follow(chunk, event, JFR_THREAD, &thread))
		return constant ? constant->meaning : NULL;
	const struct prof_name *name = prof_jfr_name(chunk, &thread, JFR_NAME);
	bool is_virtual = prof_jfr_value(&thread, JFR_VIRTUAL);
	struct prof_buf *id = &constants->scratch;
	id->len = 0;
	prof_buf_put(id, "v", is_virtual);
	prof_buf_put_uint(id, prof_jfr_value(&thread, is_virtual ? JFR_JAVA_ID : JFR_OS_ID));
	return constant->meaning = prof_thread(
		       prof_name_text(constants->pid), prof_buf_text(id),
		       prof_name_text(name ? name : prof_jfr_name(chunk, &thread, JFR_OS_NAME)));
}

/* For async-profiler a native function is a method whose class is its library. */
static bool is_native(struct prof_jfr_constants *constants, const struct prof_jfr_object *entry)
{
	struct prof_text kind = prof_name_text(prof_jfr_label(constants, entry, JFR_TYPE));
	return constants->chunk->is_async_profiler &&
	       (prof_text_is(kind, "Native") || prof_text_is(kind, "C++") ||
		prof_text_is(kind, "Kernel"));
}

static const struct prof_frame *function_of(struct prof_jfr_constants *constants,
					    const struct prof_jfr_object *entry)
{
	struct prof_jfr_object method;
	const struct prof_name *owner = NULL, *name = NULL;
	if (prof_jfr_follow(constants->chunk, entry, JFR_METHOD, &method)) {
		owner = prof_jfr_name(constants->chunk, &method, JFR_TYPE);
		name = prof_jfr_name(constants->chunk, &method, JFR_NAME);
	}
	struct prof_frame frame = { .name = name, .module = owner };
	if (!is_native(constants, entry))
		frame = prof_java_frame(prof_name_text(owner), prof_name_text(name), PROF_TEXT(""),
					&constants->scratch);
	else if (!name || name->text.data[0] == '/')
		frame.name =
			prof_name_unresolved(prof_name_text(frame.module = name ? name : owner));
	return prof_frame_as_wanted(&frame, constants->wants);
}

static const struct prof_frame *frame_of(struct prof_jfr_constants *constants,
					 const struct prof_jfr_object *entry)
{
	struct prof_jfr_constant *method = constant_of(constants->chunk, entry, JFR_METHOD);
	if (method && !method->meaning)
		method->meaning = function_of(constants, entry);
	const struct prof_frame *function =
		method ? method->meaning : function_of(constants, entry);
	if (!(constants->wants & PROF_WANT_SITES))
		return function;
	int32_t line = PROF_MAX((int32_t)prof_jfr_value(entry, JFR_LINE), 0);
	bool is_inlined =
		prof_text_is(prof_name_text(prof_jfr_label(constants, entry, JFR_TYPE)), "Inlined");
	uint64_t key = prof_map_pair(function->id, (uint32_t)line << 1 | is_inlined);
	const struct prof_frame *frame = prof_map_get_pointer(&constants->sites, key);
	if (!frame) {
		struct prof_frame draft = prof_frame_draft(function);
		draft.line = line;
		draft.flags |= is_inlined ? PROF_FRAME_INLINED : 0;
		frame = prof_frame(&draft);
		prof_map_put(&constants->sites, key, (uintptr_t)frame);
	}
	return frame;
}

static int read_stack(struct prof_jfr_constants *constants, const struct prof_jfr_object *trace,
		      struct prof_jfr_constant *stack, struct prof_error *err)
{
	const struct prof_jfr_field *array = trace->type->by_role[JFR_FRAMES];
	if (!array || !array->is_array || array->shape != JFR_STRUCT)
		return prof_fail(err, "the metadata gives a stack no frames");
	struct prof_jfr_cursor cursor = prof_jfr_at(constants->chunk, trace->values[JFR_FRAMES]);
	size_t count = prof_jfr_count(&cursor);
	size_t depth = count + (prof_jfr_value(trace, JFR_TRUNCATED) != 0);
	if (depth > PROF_MAX_DEPTH)
		return prof_fail(err, "a stack has more than %d frames", PROF_MAX_DEPTH);
	const struct prof_frame **frames = prof_arena_alloc(
		&constants->stacks, (depth + 1) * sizeof(const struct prof_frame *));
	if (!frames)
		return prof_fail_memory(err);
	if (depth > count)
		frames[0] = prof_frame_named(PROF_TEXT(PROF_TRUNCATED));
	for (size_t i = 1; i <= count; i++) {
		struct prof_jfr_object entry;
		prof_jfr_read(constants->chunk, &cursor, array->type, &entry);
		frames[depth - i] = frame_of(constants, &entry);
	}
	stack->meaning = frames;
	stack->depth = (uint32_t)depth;
	return 0;
}

int prof_jfr_stack(struct prof_jfr_constants *constants, const struct prof_jfr_object *event,
		   struct prof_record *rec, struct prof_error *err)
{
	struct prof_jfr_constant *stack = constant_of(constants->chunk, event, JFR_STACK);
	struct prof_jfr_object trace;
	if (!stack)
		return 0;
	if (!stack->meaning && prof_jfr_follow(constants->chunk, event, JFR_STACK, &trace) &&
	    read_stack(constants, &trace, stack, err) < 0)
		return -1;
	rec->stack = stack->meaning;
	rec->depth = stack->depth;
	return 0;
}

void prof_jfr_constants_free(struct prof_jfr_constants *constants)
{
	prof_map_free(&constants->sites);
	prof_arena_free(&constants->stacks);
	prof_buf_free(&constants->scratch);
}
