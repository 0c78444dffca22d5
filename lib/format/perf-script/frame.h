/* A frame, "ADDRESS SYMBOL+OFFSET (MODULE)", and the line of -F +srcline that may follow it. */
#ifndef PROF_FORMAT_PERF_SCRIPT_FRAME_H
#define PROF_FORMAT_PERF_SCRIPT_FRAME_H
#include "base/map.h"
#include "record/record.h"

struct prof_script_source {
	struct prof_text file; /* empty if unknown */
	int32_t line;
	bool inlined;
};

/* Zeroed is empty. */
struct prof_script_stack {
	const struct prof_frame **frames; /* leaf first, as perf prints them */
	size_t depth, capacity;
	bool has_met_inlined;		/* in any sample so far */
	const struct prof_name *module; /* the latest */
	struct prof_map functions;	/* without sites: frames, by module and name */
};

/* Without the registers and instruction bytes that may follow a frame. */
struct prof_text prof_script_without_extras(struct prof_text text);
/* The space before "(/PATH" or "([NAME", or NULL. */
const char *prof_script_find_module(struct prof_text text);
/* False if the line is not of that form. */
bool prof_script_read_source(struct prof_text line, struct prof_script_source *source);
/* Pushes the frame of these one or two lines. Java's inlined methods make several of one line. */
int prof_script_read_frames(struct prof_text text, unsigned wants, struct prof_script_stack *stack,
			    struct prof_error *err);
/* Turns the stack root first, and gives frames that perf calls "(inlined)" their module. */
void prof_script_finish_stack(struct prof_script_stack *stack);

static inline int prof_script_push(struct prof_script_stack *stack, const struct prof_frame *frame,
				   struct prof_error *err)
{
	if (stack->depth == PROF_MAX_DEPTH)
		return prof_fail(err, "a stack has more than %d frames", PROF_MAX_DEPTH);
	if (!PROF_GROW(stack->frames, stack->capacity, stack->depth + 1))
		return prof_fail_memory(err);
	/* The sink is about to read it, from one end to the other. */
	__builtin_prefetch(&frame->id);
	stack->frames[stack->depth++] = frame;
	return 0;
}
#endif
