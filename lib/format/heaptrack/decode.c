/* Each line is a letter and hexadecimal numbers. One thread unpacks while another reads. */

#include "base/cutter.h"
#include "base/digits.h"
#include "base/pipeline.h"
#include "base/words.h"
#include "format/heaptrack/heap.h"
#include "format/heaptrack/heaptrack.h"
#include "format/text-frame.h"
#include "record/meta.h"

#define BLOCK_SIZE PROF_BUFFER_SIZE(256 << 10)
#define FIRST_WITH_KINDS 1
#define FIRST_WITH_LENGTHS 3
#define LATEST_VERSION 3

struct reader {
	struct prof_heaptrack heap;
	unsigned wants;
	uint64_t version, line;
	bool has_ended;
	const struct prof_name **strings;
	size_t string_count, string_capacity;

	struct prof_cutter cutter;
	struct prof_buf blocks[PROF_MAX_SLOTS];
};

static bool take_hex(struct prof_text *rest, uint64_t *number)
{
	return prof_parse_hex(prof_first_word(rest), number);
}

static bool probe(const struct prof_input *in)
{
	struct prof_text rest = prof_text_trim(prof_input_window(in));
	struct prof_text line = prof_text_trim(prof_text_cut(&rest, '\n'));
	uint64_t number;
	rest = prof_text_trim(rest);
	return prof_text_skip(&line, "v ") && take_hex(&line, &number) &&
	       take_hex(&line, &number) && !line.len &&
	       (prof_text_starts(rest, "X ") || prof_text_starts(rest, "x ") ||
		prof_text_starts(rest, "I ") || prof_text_starts(rest, "s "));
}

static int fail_malformed(struct prof_error *err, char letter)
{
	return prof_fail(err, "the line '%c' is malformed, or refers to something not yet defined",
			 letter);
}

static int read_string(struct reader *r, struct prof_text rest, struct prof_error *err)
{
	uint64_t len;
	if (r->version >= FIRST_WITH_LENGTHS && !take_hex(&rest, &len))
		return fail_malformed(err, 's');
	if (!PROF_GROW(r->strings, r->string_capacity, r->string_count + 2))
		return prof_fail_memory(err);
	r->strings[++r->string_count] = prof_name_or_null(prof_text_trim(rest));
	return 0;
}

static bool take_string(const struct reader *r, struct prof_text *rest,
			const struct prof_name **string)
{
	uint64_t index;
	if (!take_hex(rest, &index) || index > r->string_count)
		return false;
	*string = index ? r->strings[index] : NULL;
	return true;
}

/* ADDRESS MODULE, then for each function, innermost first, NAME or NAME FILE LINE. */
static int read_place(struct reader *r, struct prof_text rest, struct prof_error *err)
{
	struct prof_heaptrack *heap = &r->heap;
	struct prof_frame base = { 0 };
	if (!take_hex(&rest, &base.address) || !take_string(r, &rest, &base.module))
		return fail_malformed(err, 'i');
	uint32_t first = heap->frame_count;
	do {
		struct prof_frame frame = prof_frame_draft(&base);
		const struct prof_name *file = NULL;
		uint64_t line = 0;
		if ((rest.len && !take_string(r, &rest, &frame.name)) ||
		    (rest.len && (!take_string(r, &rest, &file) || !take_hex(&rest, &line))))
			return fail_malformed(err, 'i');
		if (!frame.name)
			frame.name = prof_name_unresolved(prof_name_text(frame.module));
		prof_frame_set_line(&frame, file, (int64_t)line);
		frame.flags |= rest.len ? PROF_FRAME_INLINED : 0;
		if (heap->frame_count == INT32_MAX ||
		    !PROF_GROW(heap->frames, heap->frame_capacity, heap->frame_count + 1))
			return prof_fail_memory(err);
		heap->frames[heap->frame_count++] = prof_frame_as_wanted(&frame, r->wants);
	} while (rest.len);
	if (!PROF_GROW(heap->places, heap->place_capacity, heap->place_count + 2))
		return prof_fail_memory(err);
	heap->places[++heap->place_count] =
		(struct prof_heaptrack_place){ first, heap->frame_count - first };
	return 0;
}

static inline int add_node(struct prof_heaptrack *heap, uint64_t place, uint64_t caller,
			   struct prof_error *err)
{
	if (place > heap->place_count || caller > heap->node_count)
		return fail_malformed(err, 't');
	if (heap->node_count == INT32_MAX ||
	    !PROF_GROW(heap->nodes, heap->node_capacity, heap->node_count + 2) ||
	    !PROF_GROW(heap->places, heap->place_capacity, 1))
		return prof_fail_memory(err);
	heap->nodes[++heap->node_count] =
		(struct prof_heaptrack_node){ (uint32_t)place, (uint32_t)caller };
	return 0;
}

static int add_kind(struct prof_heaptrack *heap, uint64_t size, uint64_t node,
		    struct prof_error *err)
{
	if (size > INT64_MAX || node > heap->node_count)
		return fail_malformed(err, 'a');
	if (heap->kind_count == INT32_MAX ||
	    !PROF_GROW(heap->kinds, heap->kind_capacity, heap->kind_count + 1))
		return prof_fail_memory(err);
	heap->kinds[heap->kind_count++] =
		(struct prof_heaptrack_kind){ .size = size, .node = (uint32_t)node };
	return 0;
}

static inline int change(struct prof_heaptrack *heap, char letter, uint64_t kind,
			 struct prof_error *err)
{
	if (kind >= heap->kind_count)
		return fail_malformed(err, letter);
	return prof_heaptrack_change(heap, (uint32_t)kind, letter == '+')
		       ? 0
		       : prof_fail(err, "memory is freed that was not allocated");
}

static int read_version(struct reader *r, struct prof_text rest, struct prof_error *err)
{
	uint64_t program;
	if (r->version)
		return prof_fail(err, "a second recording; give each as a file of its own");
	if (!take_hex(&rest, &program) || !take_hex(&rest, &r->version) ||
	    r->version < FIRST_WITH_KINDS || r->version > LATEST_VERSION)
		return prof_fail(err, "only file versions %d to %d are read", FIRST_WITH_KINDS,
				 LATEST_VERSION);
	return 0;
}

static int read_line(struct reader *r, struct prof_text rest, struct prof_error *err)
{
	rest = prof_text_trim(rest);
	r->has_ended |= prof_text_starts(rest, "# ips:");
	if (!rest.len)
		return 0;
	char letter = rest.data[0];
	uint64_t first, second;
	rest = prof_text_between(rest.data + 1, rest.data + rest.len);
	switch (letter) {
	case 'v':
		return read_version(r, rest, err);
	case 's':
		return read_string(r, rest, err);
	case 'i':
		return read_place(r, rest, err);
	case 't':
	case 'a':
		if (!take_hex(&rest, &first) || !take_hex(&rest, &second))
			return fail_malformed(err, letter);
		return (letter == 't' ? add_node : add_kind)(&r->heap, first, second, err);
	case '+':
	case '-':
		return take_hex(&rest, &first) && !rest.len ? change(&r->heap, letter, first, err)
							    : fail_malformed(err, letter);
	case 'x':
	case 'm':
		return prof_fail(err,
				 "the recording is raw; give it names with heaptrack_interpret");
	default:
		return 0;
	}
}

/* Reads up to seven digits, in lower case, and returns what follows them. */
static inline const char *scan_hex(const char *p, uint64_t *number)
{
	uint64_t word = prof_load_digits(p) ^ PROF_EVERY_BYTE('0');
	uint64_t low = word & PROF_EVERY_BYTE(0x7f);
	uint64_t digits =
		(low + PROF_EVERY_BYTE(0x80 - '0')) & ~(low + PROF_EVERY_BYTE(0x7f - '9'));
	uint64_t letters =
		(low + PROF_EVERY_BYTE(0x80 - 'a')) & ~(low + PROF_EVERY_BYTE(0x7f - 'f'));
	uint64_t others = (~(digits | letters) | word) & PROF_EVERY_BYTE(0x80);
	unsigned count = (unsigned)__builtin_ctzll(others | (uint64_t)1 << 63) / 8;
	word = (word & PROF_EVERY_BYTE(0x0f)) + 9 * (word >> 6 & PROF_EVERY_BYTE(1));
	word = word << 8 << (56 - 8 * count);
	word = (word << 4 | word >> 8) & 0x00ff00ff00ff00ffu;
	word = (word << 8 | word >> 16) & 0x0000ffff0000ffffu;
	*number = count ? (word << 16 | word >> 32) & UINT32_MAX : UINT64_MAX;
	return p + count;
}

/* Nearly all lines are "+ N", "- N" or "t N N", and those are read without being cut first. */
static int read_block(struct reader *r, struct prof_text block, struct prof_error *err)
{
	for (const char *p = block.data, *end = p + block.len; p < end; r->line++) {
		uint64_t first, second;
		const char *next = scan_hex(p + 2, &first);
		int result;
		if (p[1] == ' ' && *next == '\n' && ((*p - '+') & ~('-' - '+')) == 0) {
			result = change(&r->heap, *p, first, err);
		} else if (p[1] == ' ' && *p == 't' && *next == ' ' &&
			   *(next = scan_hex(next + 1, &second)) == '\n') {
			result = add_node(&r->heap, first, second, err);
		} else if ((next = memchr(p, '\n', (size_t)(end - p)))) {
			result = read_line(r, prof_text_between(p, next), err);
		} else {
			r->has_ended |= prof_text_starts(prof_text_between(p, end), "# ips:");
			break;
		}
		if (result < 0)
			return prof_error_at(err, PROF_PLACE_LINE, r->line + 1);
		p = next + 1;
	}
	return 0;
}

static size_t whole_lines(const void *context, struct prof_text text)
{
	(void)context;
	const char *newline = memrchr(text.data, '\n', text.len);
	return newline ? (size_t)(newline + 1 - text.data) : 0;
}

static int take(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct reader *r = context;
	int cut = prof_cutter_take(&r->cutter, &r->blocks[task->slot], err);
	if (cut == PROF_CUT_TOO_LONG)
		return prof_fail(err, "a line is longer than the limit of %zu MiB",
				 PROF_MAX_LINE >> 20);
	return cut < 0 ? -1 : r->blocks[task->slot].len || cut == PROF_CUT_IDLE;
}

static int work(void *context, const struct prof_task *task, struct prof_error *err)
{
	(void)context, (void)task, (void)err;
	return 0;
}

static int commit(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct reader *r = context;
	return read_block(r, prof_buf_text(&r->blocks[task->slot]), err);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	struct reader r = {
		.wants = sink->wants,
		.cutter = { .in = in, .size = BLOCK_SIZE, .whole_records = whole_lines },
	};
	in->allow_cut = true; /* as after a crash */
	in->on_idle = NULL;
	int result = prof_pipeline_run(&(struct prof_pipeline){ &r, take, work, commit }, err);
	if (result == 0 && !r.version)
		result = prof_fail_line(err, 1, "no version: this is no heaptrack recording");
	if (result == 0)
		result = prof_heaptrack_put(&r.heap, sink, err);
	if (result == 0)
		result =
			prof_put_warning(sink, in->name, "truncated", !r.has_ended, err,
					 "the recording is cut short, so memory that was yet to be "
					 "freed counts as in use");
	prof_heaptrack_free(&r.heap);
	free(r.strings);
	prof_buf_free(&r.cutter.carried);
	for (size_t i = 0; i < PROF_MAX_SLOTS; i++)
		prof_buf_free(&r.blocks[i]);
	return result;
}

const struct prof_format prof_heaptrack_format = {
	.name = "heaptrack",
	.probe = probe,
	.decode = decode,
	.is_lines = true,
};
