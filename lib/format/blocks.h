/* Decodes text on several threads: the input is cut into blocks of whole records, and the sink
 * gets their records in the order of the file. */
#ifndef PROF_FORMAT_BLOCKS_H
#define PROF_FORMAT_BLOCKS_H
#include "base/input.h"
#include "base/pipeline.h"
#include "record/sink.h"

struct prof_block {
	/* Whole lines, followed by PROF_PADDING readable bytes. The last one always ends in LF. */
	struct prof_text text;
	bool is_first, is_last;
	bool unended; /* the input ends here, and its last LF was supplied */
	/* The decoder counts the lines that it has begun. That places its errors, and, copied to a
	 * record's `line`, the sink's. */
	uint32_t lines;
	struct prof_buf *notes; /* what the decoder can judge only in order; empty at first */
};

/* Blocks that do not come from the input's window. */
struct prof_block_source {
	void *context;
	/* As a pipeline's take. */
	int (*take)(void *context, const struct prof_task *task, struct prof_buf *text,
		    uint64_t *lines_before, struct prof_error *err);
	/* As its work: completes the text. */
	int (*load)(void *context, const struct prof_task *task, struct prof_buf *text,
		    struct prof_error *err);
};

struct prof_block_decoder {
	struct prof_block_source source; /* or zeroed */
	void *context;			 /* shared by all threads */
	size_t state_size; /* each thread has this much zeroed memory for its buffers and caches */
	/* Given whole lines, the length of the part that holds whole records: 0 if none. NULL means
	 * that each line is a record. The rest of the input is the last block in any case. */
	size_t (*whole_records)(void *context, struct prof_text lines);
	/* Where blocks start depends on the pipe, so the records must not. Fail without a position.
	 */
	int (*decode)(void *context, void *state, struct prof_block *block, struct prof_sink *sink,
		      struct prof_error *err);
	/* If set, it gets each block's `notes`, in the order of the file. */
	void (*take_notes)(void *context, struct prof_text notes);
	void (*release)(void *context, void *state); /* on the calling thread, at the end */
};

/* Decodes the rest of the input. Afterwards in->line and in->line_unended are up to date. */
int prof_decode_blocks(struct prof_input *in, const struct prof_block_decoder *decoder,
		       struct prof_sink *sink, struct prof_error *err);
#endif
