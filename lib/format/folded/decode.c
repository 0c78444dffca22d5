#include "format/blocks.h"
#include "format/folded/counts.h"
#include "format/folded/emit.h"
#include "format/folded/folded.h"
#include "record/meta.h"

#define MAX_COUNTS 2

struct folded {
	uint32_t count;
	const struct prof_metric *metrics[MAX_COUNTS]; /* from the last number backwards */
};

struct worker {
	const struct prof_frame **stack;
	size_t *ends; /* of each frame in `previous` */
	size_t stack_capacity, end_capacity;
	uint32_t depth;
	struct prof_text previous;
};

/* How many of the previous line's frames this stack starts with: in a sorted file, most. */
static uint32_t shared_frames(const struct worker *worker, struct prof_text stack)
{
	size_t limit = PROF_MIN(stack.len, worker->previous.len), same = 0;
	while (same + 16 <= limit && !memcmp(stack.data + same, worker->previous.data + same, 16))
		same += 16;
	uint32_t depth = 0;
	while (depth < worker->depth && worker->ends[depth] < same)
		depth++;
	return depth;
}

static int read_stack(struct worker *worker, struct prof_text stack, struct prof_error *err)
{
	uint32_t depth = shared_frames(worker, stack);
	size_t start = depth ? worker->ends[depth - 1] + 1 : 0;
	struct prof_text rest = { stack.data + start, stack.len - start };
	for (; rest.len; depth++) {
		if (depth == PROF_MAX_DEPTH)
			return prof_fail(err, "a stack has more than %d frames", PROF_MAX_DEPTH);
		if (!PROF_GROW(worker->stack, worker->stack_capacity, depth + 1) ||
		    !PROF_GROW(worker->ends, worker->end_capacity, depth + 1))
			return prof_fail_memory(err);
		struct prof_text name = prof_text_cut(&rest, ';');
		worker->ends[depth] = (size_t)(name.data - stack.data) + name.len;
		name = prof_text_trim(name);
		worker->stack[depth] =
			name.len ? prof_frame_named(name) : &prof_name_unresolved(name)->bare;
	}
	worker->depth = depth;
	worker->previous = stack;
	return 0;
}

static int read_counts(const struct folded *folded, struct prof_text *line,
		       struct prof_value *values, struct prof_error *err)
{
	for (uint32_t i = 0; i < folded->count; i++) {
		struct prof_text word = prof_folded_cut_word(line);
		values[i].metric = folded->metrics[i];
		enum prof_parse result = prof_num_parse(word, 0, &values[i].amount);
		if (result == PROF_PARSE_RANGE)
			return prof_fail(err, "count does not fit in 64 bits: %.*s",
					 PROF_QUOTE(word));
		if (result == PROF_PARSE_MALFORMED && i > 0)
			return prof_fail(err, "line has one count, not two (see --folded-counts)");
		if (result == PROF_PARSE_MALFORMED)
			return prof_fail(err, "line does not end in a count: %.*s",
					 PROF_QUOTE(word));
	}
	return 0;
}

static int decode_block(void *context, void *state, struct prof_block *block,
			struct prof_sink *sink, struct prof_error *err)
{
	const struct folded *folded = context;
	struct worker *worker = state;
	struct prof_value values[MAX_COUNTS];
	struct prof_record rec = { .values = values, .value_count = folded->count };
	worker->previous.len = 0;
	for (struct prof_text rest = block->text; rest.len;) {
		struct prof_text line = prof_folded_cut_line(&rest);
		rec.line = ++block->lines;
		if (!line.len)
			continue;
		if (line.data[0] == '#' && prof_folded_is_comment(line)) {
			prof_text_skip(&line, "#");
			line = prof_text_trim(line);
			if (line.len &&
			    prof_put_meta_text(sink, "comment", NULL, "text", line, err) < 0)
				return -1;
			continue;
		}
		if (read_counts(folded, &line, values, err) < 0)
			return -1;
		if (read_stack(worker, prof_text_is(line, PROF_NO_STACK) ? PROF_TEXT("") : line,
			       err) < 0)
			return -1;
		rec.stack = worker->stack;
		rec.depth = worker->depth;
		if (prof_sink_put(sink, &rec, err) < 0)
			return -1;
	}
	return 0;
}

static void release(void *context, void *state)
{
	struct worker *worker = state;
	(void)context;
	free(worker->stack);
	free(worker->ends);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	enum prof_folded_counts counts =
		request->folded_counts == 2 ? PROF_FOLDED_TWO : PROF_FOLDED_ONE;
	if ((!request->folded_counts && prof_folded_find_counts(in, &counts, err) < 0) ||
	    prof_put_warning(sink, in->name, "repaired", counts == PROF_FOLDED_MAYBE_TWO, err,
			     "the two numbers on each line were read as before and after; give "
			     "--folded-counts 1 if the first ends a name, or 2 if not") < 0)
		return -1;
	struct folded folded = { 1, { prof_metric_samples() } };
	if (counts != PROF_FOLDED_ONE) {
		folded =
			(struct folded){ 2,
					 { prof_metric(PROF_TEXT("after"), PROF_TEXT("count")),
					   prof_metric(PROF_TEXT("before"), PROF_TEXT("count")) } };
		if (prof_put_meta_metric(sink, folded.metrics[1], err) < 0 ||
		    prof_put_meta_metric(sink, folded.metrics[0], err) < 0)
			return -1;
	}
	const struct prof_block_decoder decoder = {
		.context = &folded,
		.state_size = sizeof(struct worker),
		.decode = decode_block,
		.release = release,
	};
	if (prof_decode_blocks(in, &decoder, sink, err) < 0)
		return -1;
	return prof_put_warning(sink, in->name, "truncated", in->line_unended, err,
				"the last line has no newline, so it may be cut");
}

const struct prof_format prof_folded_format = {
	.name = "folded",
	.probe = prof_folded_probe,
	.decode = decode,
	.emit = prof_folded_writer_new,
	.options = "folded-counts",
	.is_lines = true,
	.file_names = "*.@(folded|collapsed)",
	.what = "folded stacks",
	.extension = "folded",
};
