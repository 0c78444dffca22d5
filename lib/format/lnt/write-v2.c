#include <bzlib.h>

#include "base/note.h"
#include "base/pipeline.h"
#include "base/set.h"
#include "base/wire.h"
#include "format/lnt/v2.h"
#include "format/lnt/write.h"

/* bzip2 takes most of the time, so a section is packed as a series of streams, side by side. */
#define PIECE_SIZE ((size_t)399000)
#define BLOCK_SIZE_100K 1

struct writer {
	const struct prof_lnt_model *model;
	struct prof_buf sections[PROF_LNT_SECTION_COUNT], packed[PROF_LNT_SECTION_COUNT];
	struct prof_lnt_code code;
	struct prof_set texts;
	size_t *text_offsets, text_capacity;
	uint64_t rounded;

	enum prof_lnt_section next_section; /* to be packed, from next_offset on */
	size_t next_offset;
	struct piece {
		enum prof_lnt_section section;
		struct prof_text bytes;
		struct prof_buf packed;
	} pieces[PROF_MAX_SLOTS];
};

static void put_float(struct prof_buf *to, double value)
{
	float single = (float)value;
	uint32_t bits;
	memcpy(&bits, &single, sizeof bits);
	prof_wire_put_varint(to, bits);
}

static void put_string(struct prof_buf *to, struct prof_text text)
{
	prof_buf_put_text(to, text);
	prof_buf_putc(to, '\n');
}

static void put_counters(struct writer *w)
{
	struct prof_buf *names = &w->sections[PROF_LNT_COUNTER_NAMES];
	struct prof_buf *totals = &w->sections[PROF_LNT_TOTALS];
	prof_wire_put_varint(names, w->model->counter_count);
	prof_wire_put_varint(totals, w->model->counter_count);
	for (size_t i = 0; i < w->model->counter_count; i++) {
		const struct prof_lnt_counter *counter = &w->model->counters[i];
		put_string(names, counter->name->text);
		prof_wire_put_varint(totals, i);
		prof_wire_put_varint(totals, (uint64_t)prof_num_round(counter->total));
		w->rounded += counter->total.billionths != 0;
	}
}

static int put_text(struct writer *w, struct prof_text text, struct prof_error *err)
{
	struct prof_buf *pool = &w->sections[PROF_LNT_TEXT_POOL];
	uint32_t count = w->texts.count, number = prof_set_add(&w->texts, text.data, text.len);
	if (number == PROF_SET_NONE || !PROF_GROW(w->text_offsets, w->text_capacity, number + 1))
		return prof_fail_memory(err);
	if (number == count) {
		w->text_offsets[number] = pool->len;
		put_string(pool, text);
	}
	prof_wire_put_varint(&w->sections[PROF_LNT_ROW_TEXTS], w->text_offsets[number]);
	return 0;
}

static void put_row_shares(struct writer *w, const struct prof_lnt_function *function,
			   struct prof_lnt_range row)
{
	const struct prof_lnt_share *shares = w->code.shares.items;
	for (size_t i = function->shares.first; i < function->shares.end; i++) {
		bool has_it = row.first < row.end &&
			      shares[row.first].counter == w->model->shares.items[i].counter;
		put_float(&w->sections[PROF_LNT_ROW_SHARES],
			  has_it ? shares[row.first++].percent : 0);
	}
}

static int put_function(struct writer *w, size_t index, struct prof_error *err)
{
	const struct prof_lnt_function *function = &w->model->functions[index];
	struct prof_buf *table = &w->sections[PROF_LNT_FUNCTIONS];
	if (prof_lnt_load_code(w->model, index, &w->code, err) < 0)
		return -1;
	put_string(table, function->name->text);
	prof_wire_put_varint(table, w->code.count);
	for (int i = 0; i < PROF_LNT_ROW_SECTIONS; i++)
		prof_wire_put_varint(table, w->sections[PROF_LNT_ROW_SHARES + i].len);
	prof_wire_put_varint(table, function->shares.end - function->shares.first);
	for (size_t i = function->shares.first; i < function->shares.end; i++) {
		prof_wire_put_varint(table, w->model->shares.items[i].counter);
		put_float(table, w->model->shares.items[i].percent);
	}

	for (size_t i = 0; i < w->code.count; i++) {
		const struct prof_lnt_row *row = &w->code.rows[i];
		put_row_shares(w, function, row->shares);
		prof_wire_put_varint(&w->sections[PROF_LNT_ROW_ADDRESSES],
				     row->address - (i ? row[-1].address : 0));
		if (put_text(w, row->text, err) < 0)
			return -1;
	}
	prof_wire_put_varint(&w->sections[PROF_LNT_ROW_TEXTS], 0);
	return 0;
}

static int take_piece(void *context, const struct prof_task *task, struct prof_error *err)
{
	(void)err;
	struct writer *w = context;
	if (w->next_section > PROF_LNT_TEXT_POOL)
		return 0;
	struct piece *piece = &w->pieces[task->slot];
	struct prof_text all = prof_buf_text(&w->sections[w->next_section]);
	piece->section = w->next_section;
	piece->bytes = (struct prof_text){ all.data + w->next_offset,
					   PROF_MIN(all.len - w->next_offset, PIECE_SIZE) };
	w->next_offset += piece->bytes.len;
	if (w->next_offset == all.len) {
		w->next_section++;
		w->next_offset = 0;
	}
	return 1;
}

static int pack_piece(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct piece *piece = &((struct writer *)context)->pieces[task->slot];
	unsigned len = (unsigned)piece->bytes.len;
	unsigned room = len + len / 100 + 600; /* the worst case that libbz2 documents */
	piece->packed.len = 0;
	char *to = prof_buf_reserve(&piece->packed, room);
	if (!to || BZ2_bzBuffToBuffCompress(to, &room, (char *)piece->bytes.data, len,
					    BLOCK_SIZE_100K, 0, 0) != BZ_OK)
		return prof_fail_memory(err);
	piece->packed.len = room;
	return 0;
}

static int append_piece(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct writer *w = context;
	const struct piece *piece = &w->pieces[task->slot];
	prof_buf_put_text(&w->packed[piece->section], prof_buf_text(&piece->packed));
	return prof_memory_check(err);
}

static int put_file(const struct writer *w, struct prof_output *out, struct prof_error *err)
{
	struct prof_text stored[PROF_LNT_SECTION_COUNT];
	size_t offset = 0;
	prof_wire_put_varint(&out->buf, PROF_LNT_V2_VERSION);
	for (int i = 0; i < PROF_LNT_SECTION_COUNT; i++) {
		stored[i] = prof_buf_text(w->packed[i].len ? &w->packed[i] : &w->sections[i]);
		prof_wire_put_varint(&out->buf, offset);
		prof_wire_put_varint(&out->buf, stored[i].len);
		if (i == PROF_LNT_TEXT_POOL)
			put_string(&out->buf, PROF_TEXT(""));
		offset += stored[i].len;
	}
	for (int i = 0; i < PROF_LNT_SECTION_COUNT; i++)
		if (prof_output_write(out, stored[i], err) < 0)
			return -1;
	return 0;
}

static int put_model(struct writer *w, struct prof_output *out, struct prof_error *err)
{
	put_string(&w->sections[PROF_LNT_HEADER], prof_lnt_disassembly_format(w->model));
	put_counters(w);
	prof_wire_put_varint(&w->sections[PROF_LNT_FUNCTIONS], w->model->function_count);
	for (size_t i = 0; i < w->model->function_count; i++)
		if (put_function(w, i, err) < 0)
			return -1;
	prof_warn(w->rounded, "V2 holds whole totals: one was rounded");
	struct prof_pipeline packing = { w, take_piece, pack_piece, append_piece };
	return prof_pipeline_run(&packing, err) < 0 ? -1 : put_file(w, out, err);
}

int prof_lnt_write_v2(const struct prof_lnt_model *model, struct prof_output *out,
		      struct prof_error *err)
{
	struct writer w = { .model = model, .next_section = PROF_LNT_ROW_SHARES };
	int result = put_model(&w, out, err);
	for (int i = 0; i < PROF_LNT_SECTION_COUNT; i++) {
		prof_buf_free(&w.sections[i]);
		prof_buf_free(&w.packed[i]);
	}
	for (int i = 0; i < PROF_MAX_SLOTS; i++)
		prof_buf_free(&w.pieces[i].packed);
	prof_lnt_code_free(&w.code);
	prof_set_free(&w.texts);
	free(w.text_offsets);
	return result;
}
