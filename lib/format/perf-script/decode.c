#include "format/perf-event.h"
#include "format/perf-script/clocks.h"
#include "format/perf-script/perf-script.h"
#include "format/perf-script/samples.h"
#include "record/meta.h"

struct script {
	const struct prof_request *request;
	bool needs_marks;
	struct prof_script_layout layout;
	uint64_t lost;
	struct prof_map roots; /* of all readers */
	uint32_t loose_root;
};

static bool probe(const struct prof_input *in)
{
	struct prof_script_layout layout;
	enum prof_script_guess guess =
		prof_script_layout_find(prof_input_window(in), in->ended, &layout);
	return guess == PROF_SCRIPT_FOUND || guess == PROF_SCRIPT_EMPTY;
}

/* Reads ahead to the first sample. */
static int find_layout(struct prof_input *in, struct prof_script_layout *layout,
		       struct prof_error *err)
{
	for (;;) {
		struct prof_text window = prof_input_window(in);
		enum prof_script_guess guess = prof_script_layout_find(window, in->ended, layout);
		if (guess == PROF_SCRIPT_FOUND || guess == PROF_SCRIPT_FOREIGN || in->ended)
			break;
		if (window.len > PROF_MAX_LINE)
			return prof_fail_line(err, 1, "no sample in the first %zu MiB",
					      PROF_MAX_LINE >> 20);
		if (prof_input_fill(in, 2 * window.len + 1, err) < 0)
			return -1;
	}
	layout->first_event = prof_name(layout->first_event)->text; /* the window will move */
	return prof_script_clocks_find(in, layout, err);
}

/* Up to the last line that starts a sample, or is a switch. */
static size_t whole_records(void *context, struct prof_text lines)
{
	const struct prof_script_layout *layout = &((const struct script *)context)->layout;
	enum prof_script_line boundary =
		layout->has_headers ? PROF_SCRIPT_HEADER : PROF_SCRIPT_BLANK;
	while (lines.len) {
		const char *end = lines.data + lines.len - 1;
		const char *newline = memrchr(lines.data, '\n', lines.len - 1);
		struct prof_text line = prof_text_between(newline ? newline + 1 : lines.data, end);
		struct prof_script_header header;
		lines.len -= line.len + 1;
		enum prof_script_line kind = prof_script_classify(layout, line, &header);
		if (kind == boundary ||
		    (kind == PROF_SCRIPT_SIDE_BAND && prof_script_is_switch(&header)))
			break;
	}
	return lines.len;
}

static int decode_block(void *context, void *state, struct prof_block *block,
			struct prof_sink *sink, struct prof_error *err)
{
	const struct script *script = context;
	struct prof_script_reader *reader = state;
	reader->request = script->request;
	reader->needs_marks = script->needs_marks;
	return prof_script_read_block(reader, &script->layout, block, sink, err);
}

static void release(void *context, void *state)
{
	struct script *script = context;
	struct prof_script_reader *reader = state;
	script->lost += reader->lost;
	script->loose_root |= reader->loose_root;
	for (size_t root = 1; root < reader->root_capacity; root++)
		if (reader->is_root[root])
			prof_map_put(&script->roots, root, true);
	prof_script_reader_free(reader);
}

/* perf ends each call chain with a blank line, but editors and shells trim the last. So a chain
 * without one is taken as whole if it reaches a function in which other chains end. */
static int put_warnings(const struct script *script, const struct prof_input *in,
			struct prof_sink *sink, struct prof_error *err)
{
	if (prof_perf_put_lost(sink, in->name, script->lost, err) < 0)
		return -1;
	if (script->loose_root && !prof_map_get(&script->roots, script->loose_root))
		return prof_put_warning(sink, in->name, "truncated", 1, err,
					"the text is cut short inside a call chain");
	return prof_put_warning(sink, in->name, "truncated", in->line_unended, err,
				"the last line has no newline, so it may be cut");
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	struct script script = { .request = request, .needs_marks = prof_perf_needs_marks(sink) };
	const struct prof_block_decoder decoder = {
		.context = &script,
		.state_size = sizeof(struct prof_script_reader),
		.whole_records = whole_records,
		.decode = decode_block,
		.release = release,
	};
	int result = -1;
	if (find_layout(in, &script.layout, err) == 0 &&
	    prof_decode_blocks(in, &decoder, sink, err) == 0)
		result = put_warnings(&script, in, sink, err);
	prof_map_free(&script.roots);
	return result;
}

const struct prof_format prof_perf_script_format = {
	.name = "perf-script",
	.probe = probe,
	.decode = decode,
	.has_vague_addresses = true, /* by perf's version and options */
	.live = true,
	.is_lines = true,
};
