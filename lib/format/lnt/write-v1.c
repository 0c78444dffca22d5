/* A pickle of protocol 2, which every Python reads, inside zlib. */
#include <isa-l/igzip_lib.h>

#include "format/lnt/pickle.h"
#include "format/lnt/write.h"

#define PICKLE_CHUNK ((size_t)1 << 20)

struct writer {
	const struct prof_lnt_model *model;
	struct prof_output *out;
	struct prof_buf pickle; /* not yet packed */
	struct prof_lnt_code code;
	struct isal_zstream stream;
	uint8_t stream_memory[ISAL_DEF_LVL2_DEFAULT];
};

static int pack(struct writer *w, bool is_last, struct prof_error *err)
{
	struct isal_zstream *stream = &w->stream;
	stream->next_in = (uint8_t *)w->pickle.data;
	stream->avail_in = (uint32_t)w->pickle.len;
	stream->end_of_stream = is_last;
	w->pickle.len = 0;
	while (is_last ? stream->internal_state.state != ZSTATE_END : stream->avail_in) {
		stream->next_out = (uint8_t *)prof_buf_reserve(&w->out->buf, PROF_OUTPUT_CHUNK);
		stream->avail_out = PROF_OUTPUT_CHUNK;
		if (!stream->next_out || isal_deflate(stream) != COMP_OK)
			return prof_fail_memory(err);
		w->out->buf.len += PROF_OUTPUT_CHUNK - stream->avail_out;
		if (prof_output_drain(w->out, err) < 0)
			return -1;
	}
	return 0;
}

static void put_opcode(struct writer *w, enum prof_pickle_opcode opcode)
{
	prof_buf_putc(&w->pickle, (char)opcode);
}

static void put_little_endian(struct writer *w, uint64_t value, size_t size)
{
	char bytes[sizeof value];
	for (size_t i = 0; i < size; i++)
		bytes[i] = (char)(value >> 8 * i);
	prof_buf_put(&w->pickle, bytes, size);
}

static void put_string(struct writer *w, struct prof_text text)
{
	put_opcode(w, PROF_PICKLE_BINUNICODE);
	put_little_endian(w, text.len, 4);
	prof_buf_put_text(&w->pickle, text);
}

static void put_integer(struct writer *w, uint64_t value)
{
	if (value <= INT32_MAX) {
		put_opcode(w, PROF_PICKLE_BININT);
		put_little_endian(w, value, 4);
		return;
	}
	/* A ninth byte keeps it positive. */
	put_opcode(w, PROF_PICKLE_LONG1);
	put_little_endian(w, 9, 1);
	put_little_endian(w, value, 8);
	put_little_endian(w, 0, 1);
}

static void put_real(struct writer *w, double value)
{
	uint64_t bits;
	memcpy(&bits, &value, sizeof bits);
	put_opcode(w, PROF_PICKLE_BINFLOAT);
	put_little_endian(w, __builtin_bswap64(bits), 8);
}

/* The memo holds each counter's name under its index. */
static void put_totals(struct writer *w)
{
	put_opcode(w, PROF_PICKLE_EMPTY_DICT);
	for (size_t i = 0; i < w->model->counter_count; i++) {
		const struct prof_lnt_counter *counter = &w->model->counters[i];
		put_string(w, counter->name->text);
		put_opcode(w, PROF_PICKLE_LONG_BINPUT);
		put_little_endian(w, i, 4);
		if (counter->total.billionths)
			put_real(w, prof_num_to_double(counter->total));
		else
			put_integer(w, (uint64_t)counter->total.whole);
		put_opcode(w, PROF_PICKLE_SETITEM);
	}
}

static void put_shares(struct writer *w, const struct prof_lnt_shares *shares,
		       struct prof_lnt_range range)
{
	put_opcode(w, PROF_PICKLE_EMPTY_DICT);
	for (size_t i = range.first; i < range.end; i++) {
		put_opcode(w, PROF_PICKLE_LONG_BINGET);
		put_little_endian(w, shares->items[i].counter, 4);
		put_real(w, shares->items[i].percent);
		put_opcode(w, PROF_PICKLE_SETITEM);
	}
}

static int put_function(struct writer *w, size_t index, struct prof_error *err)
{
	const struct prof_lnt_function *function = &w->model->functions[index];
	if (prof_lnt_load_code(w->model, index, &w->code, err) < 0)
		return -1;
	put_string(w, function->name->text);
	put_opcode(w, PROF_PICKLE_MARK);
	put_string(w, PROF_TEXT("counters"));
	put_shares(w, &w->model->shares, function->shares);
	put_string(w, PROF_TEXT("data"));
	put_opcode(w, PROF_PICKLE_MARK);
	for (size_t i = 0; i < w->code.count; i++) {
		const struct prof_lnt_row *row = &w->code.rows[i];
		put_opcode(w, PROF_PICKLE_MARK);
		put_shares(w, &w->code.shares, row->shares);
		put_integer(w, row->address);
		put_string(w, row->text);
		put_opcode(w, PROF_PICKLE_LIST);
		if (w->pickle.len >= PICKLE_CHUNK && pack(w, false, err) < 0)
			return -1;
	}
	put_opcode(w, PROF_PICKLE_LIST);
	put_opcode(w, PROF_PICKLE_DICT);
	return 0;
}

static int put_model(struct writer *w, struct prof_error *err)
{
	put_opcode(w, PROF_PICKLE_PROTO);
	put_little_endian(w, 2, 1);
	put_opcode(w, PROF_PICKLE_MARK);
	put_string(w, PROF_TEXT("counters"));
	put_totals(w);
	put_string(w, PROF_TEXT("disassembly-format"));
	put_string(w, prof_lnt_disassembly_format(w->model));
	put_string(w, PROF_TEXT("functions"));
	put_opcode(w, PROF_PICKLE_MARK);
	for (size_t i = 0; i < w->model->function_count; i++)
		if (put_function(w, i, err) < 0)
			return -1;
	put_opcode(w, PROF_PICKLE_DICT);
	put_opcode(w, PROF_PICKLE_DICT);
	put_opcode(w, PROF_PICKLE_STOP);
	return pack(w, true, err);
}

int prof_lnt_write_v1(const struct prof_lnt_model *model, struct prof_output *out,
		      struct prof_error *err)
{
	struct writer *w = prof_alloc(1, sizeof *w);
	if (!w)
		return prof_fail_memory(err);
	w->model = model;
	w->out = out;
	isal_deflate_init(&w->stream);
	w->stream.level = 2;
	w->stream.level_buf = w->stream_memory;
	w->stream.level_buf_size = sizeof w->stream_memory;
	/* LNT knows its files by this header and by no other. */
	w->stream.gzip_flag = IGZIP_ZLIB_NO_HDR;
	prof_buf_puts(&out->buf, "\x78\x9c");
	int result = put_model(w, err);
	prof_buf_free(&w->pickle);
	prof_lnt_code_free(&w->code);
	free(w);
	return result;
}
