#include "base/cutter.h"

/* Reads until there are `want` bytes, the input ends, or a pipe falls silent. */
static int read_text(struct prof_cutter *cutter, struct prof_buf *text, size_t want,
		     struct prof_error *err)
{
	struct prof_input *in = cutter->in;
	if (!prof_buf_reserve(text, want - text->len))
		return prof_fail_memory(err);
	while (text->len < want && !cutter->ended) {
		if (in->at == in->end && !cutter->was_idle && prof_input_is_idle(in)) {
			cutter->was_idle = true;
			return PROF_CUT_IDLE;
		}
		ptrdiff_t got = prof_input_read(in, text->data + text->len, want - text->len, err);
		if (got < 0)
			return -1;
		text->len += (size_t)got;
		cutter->ended = !got;
		cutter->was_idle = false;
	}
	return PROF_CUT_WHOLE;
}

int prof_cutter_take(struct prof_cutter *cutter, struct prof_buf *block, struct prof_error *err)
{
	block->len = 0;
	prof_buf_put_text(block, prof_buf_text(&cutter->carried));
	cutter->carried.len = 0;
	size_t whole = 0;
	int cut = PROF_CUT_WHOLE;
	while (!whole && cut != PROF_CUT_IDLE && !cutter->ended) {
		if (block->len > PROF_MAX_LINE) {
			cutter->ended = true;
			return PROF_CUT_TOO_LONG;
		}
		size_t want = PROF_MIN(PROF_MAX(cutter->size, 2 * block->len), PROF_MAX_LINE + 1);
		if ((cut = read_text(cutter, block, want, err)) < 0)
			return -1;
		memset(block->data + block->len, 0, PROF_PADDING);
		whole = cutter->ended || !block->len
				? block->len
				: cutter->whole_records(cutter->context, prof_buf_text(block));
	}
	if (whole < block->len)
		prof_buf_put(&cutter->carried, block->data + whole, block->len - whole);
	block->len = whole;
	return prof_memory_check(err) < 0 ? -1 : cut;
}
