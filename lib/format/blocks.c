#include "format/blocks.h"

#include "base/cutter.h"

/* With its records, a block should fit a core's own cache. */
#define BLOCK_SIZE PROF_BUFFER_SIZE(256 << 10)

struct slot {
	struct prof_buf text, notes;
	struct prof_sink *fork;
	uint32_t lines;
	uint64_t lines_before; /* if it comes from a source */
	bool forked, idle, is_last, unended, failed;
	struct prof_error error; /* kept until the commit, which knows the line numbers */
};

struct blocks {
	struct prof_input *in;
	const struct prof_block_decoder *decoder;
	struct prof_sink *sink;
	int (*on_idle)(void *context, struct prof_error *err);
	struct prof_cutter cutter;
	uint64_t lines; /* in the committed blocks */
	void *states[PROF_MAX_JOBS];
	struct slot slots[PROF_MAX_SLOTS];
};

static size_t whole_records(const void *context, struct prof_text text)
{
	const struct prof_block_decoder *decoder = context;
	const char *newline = memrchr(text.data, '\n', text.len);
	if (!newline)
		return 0;
	struct prof_text lines = prof_text_between(text.data, newline + 1);
	return decoder->whole_records ? decoder->whole_records(decoder->context, lines) : lines.len;
}

static int take(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct blocks *blocks = context;
	struct slot *slot = &blocks->slots[task->slot];
	struct prof_buf *text = &slot->text;
	const struct prof_block_source *source = &blocks->decoder->source;
	if (source->take)
		return source->take(source->context, task, text, &slot->lines_before, err);
	int cut = prof_cutter_take(&blocks->cutter, text, err);
	if (cut < 0)
		return -1;
	slot->idle = cut == PROF_CUT_IDLE;
	slot->failed = cut == PROF_CUT_TOO_LONG;
	if (slot->failed) {
		(void)prof_fail_long_line(&slot->error, 1);
		return 1;
	}
	slot->is_last = blocks->cutter.ended;
	slot->unended = text->len && text->data[text->len - 1] != '\n';
	prof_buf_put(text, "\n", slot->unended);
	return prof_memory_check(err) < 0 ? -1 : text->len || slot->idle;
}

static int work(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct blocks *blocks = context;
	const struct prof_block_decoder *decoder = blocks->decoder;
	struct slot *slot = &blocks->slots[task->slot];
	void **state = &blocks->states[task->worker];
	slot->lines = 0;
	slot->notes.len = 0;
	slot->forked = !task->first_in_line && !slot->failed;
	if (!*state)
		*state = prof_alloc(1, decoder->state_size);
	if (!*state)
		return prof_fail_memory(err);
	if (decoder->source.load &&
	    decoder->source.load(decoder->source.context, task, &slot->text, err) < 0)
		return -1;
	if (slot->failed || !slot->text.len)
		return 0;
	struct prof_block block = { prof_buf_text(&slot->text),
				    task->number == 0,
				    slot->is_last,
				    slot->unended,
				    0,
				    &slot->notes };
	struct prof_sink *sink = slot->forked ? slot->fork : blocks->sink;
	slot->failed = decoder->decode(decoder->context, *state, &block, sink, &slot->error) < 0;
	slot->lines = block.lines;
	return 0;
}

/* Turns a line of the block into a line of the file. */
static int place(const struct blocks *blocks, uint32_t line, struct prof_error *err)
{
	prof_error_at(err, PROF_PLACE_LINE, line);
	if (err->place == PROF_PLACE_LINE && !err->file[0])
		err->position += blocks->lines;
	return -1;
}

static int commit(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct blocks *blocks = context;
	struct slot *slot = &blocks->slots[task->slot];
	if (blocks->decoder->source.take)
		blocks->lines = slot->lines_before;
	if (slot->forked && prof_sink_finish(slot->fork, err) < 0)
		return place(blocks, slot->lines, err);
	if (slot->failed) {
		*err = slot->error;
		return place(blocks, slot->lines, err);
	}
	if (slot->notes.len)
		blocks->decoder->take_notes(blocks->decoder->context, prof_buf_text(&slot->notes));
	blocks->lines += slot->lines;
	blocks->in->line_unended |= slot->unended;
	return slot->idle && blocks->on_idle ? blocks->on_idle(blocks->in->idle_context, err) : 0;
}

static void destroy(struct blocks *blocks)
{
	const struct prof_block_decoder *decoder = blocks->decoder;
	for (size_t i = 0; i < PROF_MAX_JOBS; i++) {
		if (blocks->states[i] && decoder->release)
			decoder->release(decoder->context, blocks->states[i]);
		free(blocks->states[i]);
	}
	for (size_t i = 0; i < PROF_MAX_SLOTS; i++) {
		prof_buf_free(&blocks->slots[i].text);
		prof_buf_free(&blocks->slots[i].notes);
		prof_sink_destroy(blocks->slots[i].fork);
	}
	prof_buf_free(&blocks->cutter.carried);
	free(blocks);
}

int prof_decode_blocks(struct prof_input *in, const struct prof_block_decoder *decoder,
		       struct prof_sink *sink, struct prof_error *err)
{
	struct blocks *blocks = prof_alloc(1, sizeof *blocks);
	if (!blocks)
		return prof_fail_memory(err);
	blocks->in = in;
	blocks->cutter = (struct prof_cutter){
		.in = in, .size = BLOCK_SIZE, .whole_records = whole_records, .context = decoder
	};
	blocks->decoder = decoder;
	blocks->sink = sink;
	blocks->lines = in->line;
	/* Output may be flushed only in turn, so an idle pipe becomes a task. */
	blocks->on_idle = in->on_idle;
	in->on_idle = NULL;
	for (unsigned i = 0, count = prof_pipeline_slots(); count > 1 && i < count; i++)
		blocks->slots[i].fork = prof_sink_fork(sink);
	struct prof_pipeline pipeline = { blocks, take, work, commit };
	int result = prof_memory_check(err) < 0 ? -1 : prof_pipeline_run(&pipeline, err);
	in->on_idle = blocks->on_idle;
	in->line = blocks->lines;
	destroy(blocks);
	return result;
}
