/* A frame, "ADDRESS SYMBOL+OFFSET (MODULE)", and the line of -F +srcline that may follow it. */
#ifndef PROF_FORMAT_PERF_SCRIPT_FRAME_H
#define PROF_FORMAT_PERF_SCRIPT_FRAME_H
#include "record/frame.h"

struct prof_script_source {
	struct prof_text file; /* empty if unknown */
	int32_t line;
	bool inlined;
};

/* What one line stands for, leaf first: Java's inlined methods make several frames of it. */
struct prof_script_frames {
	const struct prof_frame *leaf;
	const struct prof_frame **callers;
	uint32_t caller_count;
	bool lacks_host; /* "(inlined)" stood in place of the module */
};

/* Without the registers and instruction bytes that may follow a frame. */
struct prof_text prof_script_without_extras(struct prof_text text);
/* False if the line is not of that form. */
bool prof_script_read_source(struct prof_text line, struct prof_script_source *source);
/* Reads a frame's one or two lines. `callers` comes from the arena. */
int prof_script_read_frames(struct prof_text text, bool with_sites, struct prof_arena *arena,
			    struct prof_script_frames *frames, struct prof_error *err);
/* Completes the frames that lacked a host, given the stack root first. */
void prof_script_find_hosts(const struct prof_frame **stack, size_t depth);
#endif
