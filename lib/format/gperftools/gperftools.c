/* The file is machine words: a header, then for each stack its count, its depth and its addresses,
 * leaf first, then a trailer. A copy of /proc/self/maps follows as text. */
#include "format/gperftools/gperftools.h"

#include "format/memory-map.h"
#include "record/meta.h"

#define HEADER_WORDS 5
#define MOST_HANDLER_FRAMES 2
/* A frame counts as common to all stacks if no more than one in this many lack it. */
#define STRAY_SHARE 32

enum header_word {
	HEADER_ZERO,
	HEADER_LENGTH,
	HEADER_VARIANT,
	HEADER_PERIOD,
	HEADER_PADDING
};

struct words {
	const char *origin;
	size_t count, width;
	bool big_endian;
};

struct stack {
	uint64_t count, depth;
	size_t first, next; /* in words: its leaf, and the stack after it */
};

struct reader {
	struct words words;
	size_t stack_count;
	uint64_t handler[MOST_HANDLER_FRAMES];
	size_t handler_count;

	struct prof_memory_map map;
	struct prof_chain chain;
};

static uint64_t word_at(const struct words *words, size_t index)
{
	const unsigned char *bytes = (const unsigned char *)words->origin + index * words->width;
	uint64_t word = 0;
	for (size_t i = 0; i < words->width; i++)
		word = word << 8 | bytes[words->big_endian ? i : words->width - 1 - i];
	return word;
}

static bool find_layout(struct prof_text file, struct words *words)
{
	for (unsigned layout = 0; layout < 4; layout++) {
		size_t width = layout & 1 ? sizeof(uint32_t) : sizeof(uint64_t);
		*words = (struct words){ file.data, file.len / width, width, layout & 2 };
		if (words->count >= HEADER_WORDS && word_at(words, HEADER_ZERO) == 0 &&
		    word_at(words, HEADER_LENGTH) == 3 && word_at(words, HEADER_VARIANT) <= 1 &&
		    word_at(words, HEADER_PERIOD) && word_at(words, HEADER_PADDING) == 0)
			return true;
	}
	return false;
}

static bool probe(const struct prof_input *in)
{
	struct words words;
	return find_layout(prof_input_window(in), &words);
}

static struct stack stack_at(const struct words *words, size_t index)
{
	uint64_t depth = word_at(words, index + 1);
	return (struct stack){ word_at(words, index), depth, index + 2, index + 2 + (size_t)depth };
}

/* Counts the stacks, and finds the word after the trailer. */
static int check_stacks(struct reader *reader, size_t *end, struct prof_error *err)
{
	const struct words *words = &reader->words;
	for (size_t at = HEADER_WORDS;; at = *end, reader->stack_count++) {
		if (words->count - at < 2 || word_at(words, at + 1) > words->count - at - 2)
			return prof_fail_byte(err, at * words->width,
					      "cut short or corrupt: the samples have no end");
		struct stack stack = stack_at(words, at);
		if (stack.depth > PROF_MAX_DEPTH)
			return prof_fail_byte(err, at * words->width,
					      "a stack has more than %d frames", PROF_MAX_DEPTH);
		*end = stack.next;
		if (!stack.count && stack.depth == 1 && !word_at(words, stack.first))
			return 0;
	}
}

struct tally {
	uint64_t address; /* the one that most stacks have at a level, if any does */
	bool is_common, is_reached;
};

static struct tally tally_level(const struct reader *reader, size_t level)
{
	const struct words *words = &reader->words;
	uint64_t leader = 0;
	size_t lead = 0, votes = 0, reached = 0;
	struct stack stack = { .next = HEADER_WORDS };
	for (size_t i = 0; i < reader->stack_count; i++) {
		if ((stack = stack_at(words, stack.next)).depth <= level)
			continue;
		if (!lead)
			leader = word_at(words, stack.first + level);
		lead = word_at(words, stack.first + level) == leader ? lead + 1 : lead - 1;
		reached++;
	}
	stack.next = HEADER_WORDS;
	for (size_t i = 0; i < reader->stack_count; i++) {
		stack = stack_at(words, stack.next);
		votes += stack.depth > level && word_at(words, stack.first + level) == leader;
	}
	size_t needed = reader->stack_count - reader->stack_count / STRAY_SHARE;
	return (struct tally){ leader, votes >= needed, reached >= needed };
}

/* Some versions leave the signal handler's frames above the leaf. They are the same in all stacks,
 * but so are the true callers of a program's one hot function: those stay alike up to the root. */
static void find_handler(struct reader *reader)
{
	for (size_t count = 0;; count++) {
		struct tally tally = tally_level(reader, count + 1);
		if (!tally.is_common && tally.is_reached)
			reader->handler_count = count;
		if (!tally.is_common || count == MOST_HANDLER_FRAMES)
			return;
		reader->handler[count] = tally.address;
	}
}

static int build_stack(struct reader *reader, struct stack stack, struct prof_record *rec,
		       struct prof_error *err)
{
	if (!stack.depth)
		return 0;
	const struct words *words = &reader->words;
	uint64_t leaf = word_at(words, stack.first);
	size_t caller = stack.first + 1;
	for (size_t i = 0; i < reader->handler_count; i++)
		caller += caller < stack.next && word_at(words, caller) == reader->handler[i];
	/* The leaf may come twice: from the signal, and from unwinding. */
	caller += caller < stack.next && word_at(words, caller) == leaf;

	prof_memory_map_add_caller(&reader->map, leaf, &reader->chain);
	/* A return address lies just after its call. */
	for (; caller < stack.next; caller++)
		prof_memory_map_add_caller(&reader->map, word_at(words, caller) - 1,
					   &reader->chain);
	return prof_chain_finish(&reader->chain, rec, err);
}

static int put_samples(struct reader *reader, struct prof_value period, struct prof_sink *sink,
		       struct prof_error *err)
{
	struct prof_value values[] = { period, { prof_metric_samples(), { 0 } } };
	struct stack stack = { .next = HEADER_WORDS };
	for (size_t i = 0; i < reader->stack_count; i++) {
		uint64_t offset = stack.next * reader->words.width;
		stack = stack_at(&reader->words, stack.next);
		if (__builtin_mul_overflow(stack.count, period.amount.whole,
					   &values[0].amount.whole))
			return prof_fail_byte(err, offset, "corrupt: a count is too large");
		values[1].amount.whole = (int64_t)stack.count;
		struct prof_record rec = { .kind = PROF_SAMPLE,
					   .values = values,
					   .value_count = 2 };
		if (build_stack(reader, stack, &rec, err) < 0 || prof_sink_put(sink, &rec, err) < 0)
			return prof_error_at(err, PROF_PLACE_BYTE, offset);
	}
	return 0;
}

static int read_profile(struct reader *reader, struct prof_text file, struct prof_sink *sink,
			struct prof_error *err)
{
	struct words *words = &reader->words;
	if (!find_layout(file, words))
		return prof_fail_byte(err, 0, "this is not a gperftools CPU profile");
	if (word_at(words, HEADER_VARIANT))
		return prof_fail_byte(
			err, 0, "this is a legacy Java profile; convert it with pprof -proto");
	struct prof_value period = { prof_metric(PROF_TEXT("cpu"), PROF_TEXT("ns")), { 0 } };
	if (__builtin_mul_overflow(word_at(words, HEADER_PERIOD), 1000, &period.amount.whole))
		return prof_fail_byte(err, HEADER_PERIOD * words->width,
				      "corrupt: the period is too large");
	size_t end;
	if (check_stacks(reader, &end, err) < 0)
		return -1;
	find_handler(reader);
	struct prof_text maps =
		prof_text_between(file.data + end * words->width, file.data + file.len);
	const char *binary = maps.len ? memchr(maps.data, '\0', maps.len) : NULL;
	if (binary)
		return prof_fail_byte(
			err, binary - file.data,
			"other data follows the profile; give each as a file of its own");
	if (maps.len && !prof_text_ends(maps, "\n"))
		return prof_fail_byte(err, file.len, "cut short in the list of modules");
	if (prof_put_meta_metric(sink, prof_metric_samples(), err) < 0 ||
	    prof_put_meta_metric(sink, period.metric, err) < 0 ||
	    prof_put_meta_period(sink, period, err) < 0 ||
	    prof_memory_map_read(&reader->map, maps, sink, err) < 0)
		return -1;
	return put_samples(reader, period, sink, err);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	if (prof_input_fill_all(in, err) < 0)
		return -1;
	struct reader reader = { .map.symbolizer = { .wants = PROF_WANT_SITES,
						     .lines = request->lines } };
	int result = read_profile(&reader, prof_input_window(in), sink, err);
	if (result == 0)
		result = prof_symbolizer_report(&reader.map.symbolizer, in->name, sink, err);
	prof_memory_map_free(&reader.map);
	prof_chain_free(&reader.chain);
	in->at = in->end;
	return result;
}

const struct prof_format prof_gperftools_format = {
	.name = "gperftools",
	.probe = probe,
	.decode = decode,
	.options = "lines symfs",
};
