/* The reader of stacks as text. They are printed leaf first, a frame to a line, so a format needs
 * only to say what one of its lines means. */
#ifndef PROF_FORMAT_DUMP_DUMP_H
#define PROF_FORMAT_DUMP_DUMP_H
#include "format/dump/formats.h"

/* A format's own state is a struct that starts with this one. */
struct prof_dump {
	struct prof_input *in;
	struct prof_sink *sink;
	unsigned wants;
	struct prof_value value;

	/* The stack that is being read. */
	bool is_open;
	const struct prof_frame **frames; /* leaf first */
	size_t depth, capacity;
	const struct prof_thread *thread;
	struct prof_buf attrs;

	bool is_cut; /* the format has seen that the end is missing */
	uint64_t stack_count, unread_count;
	struct prof_buf scratch, plain_line;
};

struct prof_dump_syntax {
	const char *metric, *stacks; /* "NAME:UNIT"; what to call them, if there are none */
	/* It gets each line, without the blanks around it. `indent` counts a tab as 8. */
	int (*read_line)(struct prof_dump *dump, struct prof_text line, size_t indent,
			 struct prof_error *err);
	int (*end)(struct prof_dump *dump, struct prof_error *err);
};

/* The dump is zeroed, except perhaps for wants of its own. */
int prof_dump_read(struct prof_dump *dump, const struct prof_dump_syntax *syntax,
		   struct prof_input *in, struct prof_sink *sink, struct prof_error *err);

/* Adds the caller of the frames so far. */
void prof_dump_add(struct prof_dump *dump, const struct prof_frame *frame);
/* The same for a tracer's "NAME+OFFSET" or bare address. The module may be empty. */
void prof_dump_add_symbol(struct prof_dump *dump, struct prof_text symbol, struct prof_text module);
void prof_dump_add_truncated(struct prof_dump *dump);
/* Makes the frames from that place on the callees of those before it. */
void prof_dump_raise(struct prof_dump *dump, size_t place);
/* Puts the stack as a sample of that amount, and drops it. */
int prof_dump_put(struct prof_dump *dump, struct prof_num amount, struct prof_error *err);
/* For a thread's stack: puts it as one sample if it is open and has a frame, and drops it. */
int prof_dump_close(struct prof_dump *dump, struct prof_error *err);
void prof_dump_drop(struct prof_dump *dump);

/* For probes: takes the next line off the text as read_line would get it. False at the end. */
bool prof_dump_next_line(struct prof_text *rest, struct prof_text *line, size_t *indent);
#endif
