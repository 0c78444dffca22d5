/* Makes samples of a block of lines. Each thread has a reader of its own. */
#ifndef PROF_FORMAT_PERF_SCRIPT_SAMPLES_H
#define PROF_FORMAT_PERF_SCRIPT_SAMPLES_H
#include "base/memo.h"
#include "format/blocks.h"
#include "format/perf-script/cache.h"
#include "format/perf-script/frame.h"
#include "format/perf-script/layout.h"
#include "format/perf-script/sched.h"
#include "format/request.h"

/* A frame's line, with its source line if it has one. */
struct prof_script_frame_text {
	struct prof_text text;
	uint32_t lines;
	struct prof_script_key key;
};

/* Zeroed but for the first two is ready. */
struct prof_script_reader {
	const struct prof_request *request;
	bool needs_marks;
	uint64_t lost; /* events that perf says it lost */
	/* The outermost frames of whole samples, by 2 plus the id of their name; 1 is no frame. */
	bool *is_root;
	size_t root_capacity;
	uint32_t loose_root; /* that of a last sample which nothing closes, or 0 */

	const struct prof_script_layout *layout;
	struct prof_sink *sink;
	struct prof_block *block;
	const char *at, *end;

	struct prof_script_cache cache;
	struct prof_memo threads, events;
	struct prof_script_thread *thread;
	struct prof_script_event *event;

	/* The sample being read. */
	bool is_open;
	bool is_in_chain;			 /* only frames have followed its first line */
	struct prof_script_frame_text own_frame; /* on its first line; no lines if there is none */
	struct prof_record sample;
	struct prof_buf attrs;
	struct prof_script_stack stack;
	struct prof_script_sched sched;
};

int prof_script_read_block(struct prof_script_reader *reader,
			   const struct prof_script_layout *layout, struct prof_block *block,
			   struct prof_sink *sink, struct prof_error *err);
void prof_script_reader_free(struct prof_script_reader *reader);
#endif
