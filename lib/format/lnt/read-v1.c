/* V1: one zlib stream around a pickle of the model. */
#include <isa-l/igzip_lib.h>

#include "format/lnt/pickle.h"
#include "format/lnt/read.h"

#define INFLATE_STEP PROF_BUFFER_SIZE(1 << 20)

struct reader {
	struct prof_pickle pickle;
	struct prof_lnt_model model;
	struct prof_arena keys;
	struct prof_pickle_items *code; /* by function */
	/* How many more items may be read. Containers can be shared, and so a small pickle could
	 * stand for billions of rows. */
	uint64_t allowance;
};

/* Unpacks until the stream ends or `to` holds `enough`. */
static int inflate_with(struct inflate_state *state, struct prof_text file, size_t enough,
			struct prof_buf *to, struct prof_error *err)
{
	isal_inflate_init(state);
	state->crc_flag = ISAL_ZLIB;
	state->next_in = (uint8_t *)file.data;
	state->avail_in = (uint32_t)file.len;
	while (state->block_state != ISAL_BLOCK_FINISH && to->len < enough) {
		size_t step = PROF_MIN(INFLATE_STEP, enough - to->len);
		state->next_out = (uint8_t *)prof_buf_reserve(to, step);
		state->avail_out = (uint32_t)step;
		if (!state->next_out)
			return prof_fail_memory(err);
		int status = isal_inflate(state);
		to->len += step - state->avail_out;
		if (status != ISAL_DECOMP_OK)
			return prof_fail_byte(err, file.len - state->avail_in,
					      "zlib data is damaged");
		if (state->avail_out && state->block_state != ISAL_BLOCK_FINISH)
			return prof_fail_byte(err, file.len, "zlib data is cut short");
	}
	/* The unpacker reads ahead, so it holds some of what is left. */
	size_t left = state->avail_in + (size_t)state->read_in_length / 8;
	if (state->block_state == ISAL_BLOCK_FINISH && left > sizeof "\r\n" - 1)
		return prof_lnt_fail_joined(err, file.len - left);
	return 0;
}

static int inflate_file(struct prof_text file, size_t enough, struct prof_buf *to,
			struct prof_error *err)
{
	struct inflate_state *state = prof_alloc(1, sizeof *state);
	int result = state ? inflate_with(state, file, enough, to, err) : prof_fail_memory(err);
	free(state);
	return result;
}

bool prof_lnt_is_v1(struct prof_text start)
{
	if (prof_text_starts(start, "\x78\x9c"))
		return true;
	/* Some other zlib headers are also text, so look for the start of a pickled dict. */
	const uint8_t *header = (const uint8_t *)start.data;
	if (start.len < 2 || (header[0] & 0x8f) != 8 || (header[0] << 8 | header[1]) % 31)
		return false;
	struct prof_buf head = { 0 };
	struct prof_error ignored = { 0 };
	inflate_file(start, 2, &head, &ignored);
	struct prof_text text = prof_buf_text(&head);
	bool found = prof_text_starts(text, "(d") || prof_text_starts(text, "}q") ||
		     (text.len == 2 && text.data[0] == '\x80' && (uint8_t)text.data[1] <= 5);
	prof_buf_free(&head);
	return found;
}

static inline int open_container(struct reader *r, prof_pickle_value value, bool is_dict,
				 const char *what, struct prof_pickle_items *items,
				 struct prof_error *err)
{
	if (!prof_pickle_items(&r->pickle, value, items) || items->is_dict != is_dict)
		return prof_fail(err, "%s must be a %s", what, is_dict ? "dict" : "list");
	if (items->count > r->allowance)
		return prof_fail(err, "the pickle repeats its data more than 16 times over");
	r->allowance -= items->count;
	return 0;
}

static int read_key(struct reader *r, prof_pickle_value value, struct prof_arena *arena,
		    struct prof_text *key, struct prof_error *err)
{
	return prof_pickle_string(&r->pickle, value, arena, key)
		       ? 0
		       : prof_fail(err, "a name is not a valid string");
}

/* Reads one entry of a dict of counters. Returns the counter, or -1. */
static int read_counter(struct reader *r, const prof_pickle_value *entry, struct prof_arena *arena,
			double *value, struct prof_error *err)
{
	struct prof_text name;
	if (read_key(r, entry[0], arena, &name, err) < 0)
		return -1;
	if (!prof_pickle_real(&r->pickle, entry[1], value))
		return prof_fail(err, "counter '%.*s' is not a number", PROF_QUOTE(name));
	return prof_lnt_counter(&r->model, name, err);
}

static int read_shares(struct reader *r, prof_pickle_value dict, struct prof_arena *arena,
		       struct prof_lnt_shares *shares, struct prof_error *err)
{
	struct prof_pickle_items items;
	if (open_container(r, dict, true, "counters", &items, err) < 0)
		return -1;
	for (size_t i = 0; i < items.count; i += 2) {
		double percent;
		int counter = read_counter(r, &items.values[i], arena, &percent, err);
		if (counter < 0 || prof_lnt_add_share(shares, (uint32_t)counter, percent, err) < 0)
			return -1;
	}
	return 0;
}

static int read_totals(struct reader *r, prof_pickle_value dict, struct prof_error *err)
{
	struct prof_pickle_items items;
	if (open_container(r, dict, true, "counters", &items, err) < 0)
		return -1;
	for (size_t i = 0; i < items.count; i += 2) {
		double real;
		prof_wide integer;
		int index = read_counter(r, &items.values[i], &r->keys, &real, err);
		if (index < 0)
			return -1;
		struct prof_lnt_counter *counter = &r->model.counters[index];
		counter->has_total =
			prof_pickle_integer(&r->pickle, items.values[i + 1], &integer)
				? prof_num_from_wide(integer * PROF_BILLION, &counter->total)
				: prof_num_from_double(real, &counter->total);
		if (!counter->has_total)
			return prof_fail(err, "the total of '%.*s' is out of range",
					 PROF_QUOTE(counter->name->text));
	}
	return 0;
}

static int read_row(struct reader *r, prof_pickle_value row, struct prof_lnt_code *code,
		    struct prof_error *err)
{
	struct prof_pickle_items fields, counters;
	if (open_container(r, row, false, "it", &fields, err) < 0)
		return -1;
	if (fields.count != 3)
		return prof_fail(err, "it must hold counters, an address and text");
	bool address_first = !prof_pickle_items(&r->pickle, fields.values[0], &counters);
	prof_wide address;
	struct prof_text text;
	if (!prof_pickle_integer(&r->pickle, fields.values[!address_first], &address) ||
	    address < INT64_MIN || address > UINT64_MAX)
		return prof_fail(err, "its address is not a 64-bit integer");
	if (!prof_pickle_string(&r->pickle, fields.values[2], &code->texts, &text))
		return prof_fail(err, "its text is not a valid string");
	if (read_shares(r, fields.values[address_first], &code->texts, &code->shares, err) < 0)
		return -1;
	return prof_lnt_add_row(code, (uint64_t)address, text, err);
}

static int add_code(void *source, size_t function, struct prof_lnt_code *code,
		    struct prof_error *err)
{
	struct reader *r = source;
	struct prof_pickle_items rows = r->code[function];
	for (size_t i = 0; i < rows.count; i++)
		if (read_row(r, rows.values[i], code, err) < 0)
			return prof_lnt_error_in_row(err, &r->model.functions[function], i + 1);
	return 0;
}

static int read_function(struct reader *r, prof_pickle_value dict, struct prof_error *err)
{
	struct prof_pickle_items members, *code = &r->code[r->model.function_count];
	if (open_container(r, dict, true, "it", &members, err) < 0)
		return -1;
	for (size_t i = 0; i < members.count; i += 2) {
		struct prof_text key;
		prof_pickle_value value = members.values[i + 1];
		if (read_key(r, members.values[i], &r->keys, &key, err) < 0)
			return -1;
		if (prof_text_is(key, "counters") &&
		    read_shares(r, value, &r->keys, &r->model.shares, err) < 0)
			return -1;
		if (prof_text_is(key, "data") &&
		    open_container(r, value, false, "data", code, err) < 0)
			return -1;
	}
	return 0;
}

static int read_functions(struct reader *r, prof_pickle_value dict, struct prof_error *err)
{
	struct prof_pickle_items functions;
	if (r->code)
		return prof_fail(err, "functions are given twice");
	if (open_container(r, dict, true, "functions", &functions, err) < 0)
		return -1;
	r->code = prof_alloc(functions.count / 2, sizeof *r->code);
	if (!r->code)
		return prof_fail_memory(err);
	for (size_t i = 0; i < functions.count; i += 2) {
		struct prof_text name;
		if (read_key(r, functions.values[i], &r->keys, &name, err) < 0)
			return -1;
		if (read_function(r, functions.values[i + 1], err) < 0)
			return prof_lnt_error_within(err, "function '%.*s'", PROF_QUOTE(name));
		if (prof_lnt_add_function(&r->model, name, err) < 0)
			return -1;
	}
	return 0;
}

static int read_model(struct reader *r, struct prof_error *err)
{
	struct prof_pickle_items members;
	if (open_container(r, r->pickle.root, true, "an LNT profile", &members, err) < 0)
		return -1;
	bool has_counters = false;
	for (size_t i = 0; i < members.count; i += 2) {
		struct prof_text key, format;
		prof_pickle_value value = members.values[i + 1];
		if (read_key(r, members.values[i], &r->keys, &key, err) < 0)
			return -1;
		if (prof_text_is(key, "counters")) {
			has_counters = true;
			if (read_totals(r, value, err) < 0)
				return -1;
		} else if (prof_text_is(key, "functions")) {
			if (read_functions(r, value, err) < 0)
				return -1;
		} else if (prof_text_is(key, "disassembly-format")) {
			if (read_key(r, value, &r->keys, &format, err) < 0)
				return -1;
			r->model.disassembly_format = prof_name(format);
		}
	}
	return has_counters ? 0
			    : prof_fail(err, "the pickle has no counters: it is no LNT profile");
}

static int read_pickle(struct reader *r, struct prof_text bytes, struct prof_error *err)
{
	if (bytes.len > PROF_LNT_MAX_UNPACKED)
		return prof_fail(err, PROF_LNT_TOO_LARGE);
	if (prof_pickle_load(&r->pickle, bytes, err) < 0)
		return prof_lnt_error_within(err, "unpacked pickle");
	r->allowance = 16 * (uint64_t)bytes.len + (1 << 20);
	return read_model(r, err);
}

int prof_lnt_read_v1(struct prof_text file, const struct prof_lnt_target *target,
		     struct prof_error *err)
{
	struct reader r = { .model = { .add_code = add_code, .source = &r } };
	struct prof_buf bytes = { 0 };
	int result = -1;
	if (inflate_file(file, PROF_LNT_MAX_UNPACKED + 1, &bytes, err) == 0 &&
	    read_pickle(&r, prof_buf_text(&bytes), err) == 0)
		result = prof_lnt_put_records(&r.model, target, err);
	free(r.code);
	prof_arena_free(&r.keys);
	prof_lnt_model_free(&r.model);
	prof_pickle_free(&r.pickle);
	prof_buf_free(&bytes);
	return result;
}
