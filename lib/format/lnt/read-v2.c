#include <bzlib.h>

#include "base/pipeline.h"
#include "base/wire.h"
#include "format/lnt/read.h"
#include "format/lnt/v2.h"

#define UNPACK_STEP PROF_BUFFER_SIZE(1 << 20)

static const char *const section_names[PROF_LNT_SECTION_COUNT] = {
	"header",	 "counter names", "totals",    "row counters",
	"row addresses", "row text",	  "text pool", "functions",
};

/* Reads on in a section. After a failure it gives 0 and empty text, so check once per item. */
struct cursor {
	const char *at, *end;
	bool failed;
};

struct code_place {
	uint64_t rows, offsets[PROF_LNT_ROW_SECTIONS];
};

struct reader {
	struct prof_text file;
	struct prof_text sections[PROF_LNT_SECTION_COUNT];
	struct prof_buf unpacked[PROF_LNT_SECTION_COUNT];
	struct prof_lnt_model model;
	struct code_place *places; /* by function */
	size_t place_capacity;
	uint64_t rows, row_shares; /* of the functions so far */
};

static struct cursor cursor_at(struct prof_text text, uint64_t offset)
{
	return (struct cursor){ text.data + PROF_MIN(offset, text.len), text.data + text.len,
				offset > text.len };
}

static inline uint64_t take_number(struct cursor *c)
{
	uint64_t value;
	const char *after = prof_wire_varint(c->at, c->end, &value);
	/* The tenth byte has room for only one bit. */
	if (after && (after - c->at < PROF_WIRE_MAX_VARINT || after[-1] < 2)) {
		c->at = after;
		return value;
	}
	c->failed = true;
	return 0;
}

static float take_float(struct cursor *c)
{
	uint64_t number = take_number(c);
	uint32_t bits = (uint32_t)number;
	float value;
	c->failed |= bits != number;
	memcpy(&value, &bits, sizeof value);
	return value;
}

static struct prof_text take_string(struct cursor *c)
{
	const char *start = c->at, *newline = memchr(start, '\n', (size_t)(c->end - start));
	c->failed |= !newline;
	if (!newline)
		return PROF_TEXT("");
	c->at = newline + 1;
	return prof_text_between(start, newline);
}

static int fail_at(const struct reader *r, const char *at, enum prof_lnt_section section,
		   const char *cause, struct prof_error *err)
{
	return prof_fail_byte(err, at - r->file.data, "%s section: %s", section_names[section],
			      cause);
}

static int check(const struct reader *r, const struct cursor *c, enum prof_lnt_section section,
		 struct prof_error *err)
{
	return c->failed ? fail_at(r, c->at, section, "a value is cut short or out of range", err)
			 : 0;
}

bool prof_lnt_is_v2(struct prof_text start)
{
	return start.len > 1 && start.data[0] == PROF_LNT_V2_VERSION &&
	       (!start.data[1] || prof_text_holds(start, "BZh"));
}

static int read_table(struct reader *r, struct prof_error *err)
{
	struct cursor c = cursor_at(r->file, 1);
	uint64_t offsets[PROF_LNT_SECTION_COUNT], sizes[PROF_LNT_SECTION_COUNT];
	const char *entries[PROF_LNT_SECTION_COUNT];
	for (int i = 0; i < PROF_LNT_SECTION_COUNT; i++) {
		entries[i] = c.at;
		offsets[i] = take_number(&c);
		sizes[i] = take_number(&c);
		if (i == PROF_LNT_TEXT_POOL && take_string(&c).len)
			return fail_at(r, entries[i], i, "a pool in another file is not supported",
				       err);
		if (check(r, &c, i, err) < 0)
			return -1;
	}
	uint64_t room = (uint64_t)(c.end - c.at), used = 0;
	for (int i = 0; i < PROF_LNT_SECTION_COUNT; i++) {
		if (offsets[i] > room || sizes[i] > room - offsets[i])
			return fail_at(r, entries[i], i, "it runs past the end of the file", err);
		r->sections[i] = (struct prof_text){ c.at + offsets[i], sizes[i] };
		used = PROF_MAX(used, offsets[i] + sizes[i]);
	}
	return room - used > sizeof "\r\n" - 1
		       ? prof_lnt_fail_joined(err, c.at + used - r->file.data)
		       : 0;
}

/* Unpacks one bzip2 stream off *packed. Returns NULL, or the cause of a failure. */
static const char *unpack_stream(struct prof_text *packed, struct prof_buf *to)
{
	bz_stream stream = { .next_in = (char *)packed->data, .avail_in = (unsigned)packed->len };
	int status = BZ2_bzDecompressInit(&stream, 0, 0);
	while (status == BZ_OK && !stream.avail_out && to->len <= PROF_LNT_MAX_UNPACKED) {
		stream.next_out = prof_buf_reserve(to, UNPACK_STEP);
		stream.avail_out = UNPACK_STEP;
		status = stream.next_out ? BZ2_bzDecompress(&stream) : BZ_MEM_ERROR;
		to->len += UNPACK_STEP - stream.avail_out;
	}
	BZ2_bzDecompressEnd(&stream);
	*packed = (struct prof_text){ stream.next_in, stream.avail_in };
	if (to->len > PROF_LNT_MAX_UNPACKED)
		return PROF_LNT_TOO_LARGE;
	if (status == BZ_STREAM_END)
		return NULL;
	return status == BZ_MEM_ERROR ? "out of memory" : "bzip2 data is damaged or cut short";
}

static int take_section(void *context, const struct prof_task *task, struct prof_error *err)
{
	(void)context, (void)err;
	return task->number <= PROF_LNT_TEXT_POOL - PROF_LNT_ROW_SHARES;
}

static int unpack_section(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct reader *r = context;
	/* The largest first. */
	enum prof_lnt_section section = PROF_LNT_TEXT_POOL - task->number;
	for (struct prof_text packed = r->sections[section]; packed.len;) {
		const char *cause = unpack_stream(&packed, &r->unpacked[section]);
		if (cause)
			return fail_at(r, packed.data, section, cause, err);
	}
	return 0;
}

static int commit_nothing(void *context, const struct prof_task *task, struct prof_error *err)
{
	(void)context, (void)task, (void)err;
	return 0;
}

static uint32_t take_counter(const struct reader *r, struct cursor *c)
{
	uint64_t counter = take_number(c);
	c->failed |= counter >= r->model.counter_count;
	return (uint32_t)counter;
}

static int read_counters(struct reader *r, struct prof_error *err)
{
	struct cursor c = cursor_at(r->sections[PROF_LNT_HEADER], 0);
	r->model.disassembly_format = prof_name(take_string(&c));
	if (check(r, &c, PROF_LNT_HEADER, err) < 0)
		return -1;

	c = cursor_at(r->sections[PROF_LNT_COUNTER_NAMES], 0);
	for (uint64_t count = take_number(&c), i = 0; i < count && !c.failed; i++) {
		if (prof_lnt_counter(&r->model, take_string(&c), err) < 0)
			return -1;
		if (!c.failed && r->model.counter_count != i + 1)
			return fail_at(r, c.at, PROF_LNT_COUNTER_NAMES, "a name is repeated", err);
	}
	if (check(r, &c, PROF_LNT_COUNTER_NAMES, err) < 0)
		return -1;

	c = cursor_at(r->sections[PROF_LNT_TOTALS], 0);
	for (uint64_t count = take_number(&c); count && !c.failed; count--) {
		uint32_t counter = take_counter(r, &c);
		uint64_t total = take_number(&c);
		c.failed |= total > INT64_MAX;
		if (!c.failed) {
			r->model.counters[counter].has_total = true;
			r->model.counters[counter].total = prof_num_of((int64_t)total);
		}
	}
	return check(r, &c, PROF_LNT_TOTALS, err);
}

static int compare_by_name(const void *a, const void *b, void *counters)
{
	const struct prof_lnt_counter *all = counters;
	return prof_text_compare(all[((const struct prof_lnt_share *)a)->counter].name->text,
				 all[((const struct prof_lnt_share *)b)->counter].name->text);
}

/* Each row takes a byte at least, so functions that claim the same rows cannot multiply them. */
static bool claim_rows(struct reader *r, const struct code_place *place, uint64_t counters)
{
	for (int i = 0; i < PROF_LNT_ROW_SECTIONS; i++)
		if (place->offsets[i] > r->unpacked[PROF_LNT_ROW_SHARES + i].len)
			return false;
	if (place->rows > r->unpacked[PROF_LNT_ROW_ADDRESSES].len - r->rows)
		return false;
	r->rows += place->rows;
	r->row_shares += place->rows * counters;
	return r->row_shares <= r->unpacked[PROF_LNT_ROW_SHARES].len;
}

static int read_function(struct reader *r, struct cursor *c, struct prof_error *err)
{
	struct prof_lnt_model *model = &r->model;
	if (!PROF_GROW(r->places, r->place_capacity, model->function_count + 1))
		return prof_fail_memory(err);
	struct code_place *place = &r->places[model->function_count];
	const char *start = c->at;
	struct prof_text name = take_string(c);
	place->rows = take_number(c);
	for (int i = 0; i < PROF_LNT_ROW_SECTIONS; i++)
		place->offsets[i] = take_number(c);
	size_t first = model->shares.count;
	uint64_t count = take_number(c);
	for (uint64_t i = 0; i < count && !c->failed; i++) {
		uint32_t counter = take_counter(r, c);
		if (prof_lnt_add_share(&model->shares, counter, take_float(c), err) < 0)
			return prof_error_at(err, PROF_PLACE_BYTE, c->at - r->file.data);
	}
	if (check(r, c, PROF_LNT_FUNCTIONS, err) < 0)
		return -1;
	if (!claim_rows(r, place, count))
		return fail_at(r, start, PROF_LNT_FUNCTIONS,
			       "rows run past the end of their section", err);
	if (count > 1)
		qsort_r(model->shares.items + first, count, sizeof *model->shares.items,
			compare_by_name, model->counters);
	return prof_lnt_add_function(model, name, err);
}

static int read_functions(struct reader *r, struct prof_error *err)
{
	struct cursor c = cursor_at(r->sections[PROF_LNT_FUNCTIONS], 0);
	for (uint64_t count = take_number(&c); count; count--)
		if (read_function(r, &c, err) < 0)
			return -1;
	return check(r, &c, PROF_LNT_FUNCTIONS, err);
}

static int add_code(void *source, size_t index, struct prof_lnt_code *code, struct prof_error *err)
{
	struct reader *r = source;
	const struct prof_lnt_function *function = &r->model.functions[index];
	const struct code_place *place = &r->places[index];
	struct cursor at[PROF_LNT_SECTION_COUNT];
	for (int i = PROF_LNT_ROW_SHARES; i < PROF_LNT_TEXT_POOL; i++)
		at[i] = cursor_at(prof_buf_text(&r->unpacked[i]),
				  place->offsets[i - PROF_LNT_ROW_SHARES]);
	struct prof_text pool = prof_buf_text(&r->unpacked[PROF_LNT_TEXT_POOL]);

	uint64_t address = 0;
	for (uint64_t row = 1; row <= place->rows; row++) {
		for (size_t s = function->shares.first; s < function->shares.end; s++) {
			float percent = take_float(&at[PROF_LNT_ROW_SHARES]);
			if (percent != 0 &&
			    prof_lnt_add_share(&code->shares, r->model.shares.items[s].counter,
					       percent, err) < 0)
				return prof_lnt_error_in_row(err, function, row);
		}
		address += take_number(&at[PROF_LNT_ROW_ADDRESSES]);
		at[PROF_LNT_TEXT_POOL] = cursor_at(pool, take_number(&at[PROF_LNT_ROW_TEXTS]));
		if (prof_lnt_add_row(code, address, take_string(&at[PROF_LNT_TEXT_POOL]), err) < 0)
			return -1;
		for (int i = PROF_LNT_ROW_SHARES; i <= PROF_LNT_TEXT_POOL; i++)
			if (at[i].failed) {
				(void)prof_fail(err, "it lies outside the %s section",
						section_names[i]);
				return prof_lnt_error_in_row(err, function, row);
			}
	}
	return 0;
}

int prof_lnt_read_v2(struct prof_text file, const struct prof_lnt_target *target,
		     struct prof_error *err)
{
	struct reader r = {
		.file = file,
		.model = { .single_precision = true, .add_code = add_code, .source = &r },
	};
	struct prof_pipeline unpacking = { &r, take_section, unpack_section, commit_nothing };
	int result = -1;
	if (read_table(&r, err) == 0 && read_counters(&r, err) == 0 &&
	    prof_pipeline_run(&unpacking, err) == 0 && read_functions(&r, err) == 0)
		result = prof_lnt_put_records(&r.model, target, err);
	for (int i = 0; i < PROF_LNT_SECTION_COUNT; i++)
		prof_buf_free(&r.unpacked[i]);
	free(r.places);
	prof_lnt_model_free(&r.model);
	return result;
}
