/* "main;Thread 1 5" is either 5 samples in "Thread 1", or a "Thread" that went from 1 to 5. */
#include "format/folded/counts.h"

#include "base/memo.h"
#include "base/number.h"
#include "format/format.h"

#define LOOK_AHEAD ((size_t)16 << 20)
/* After so many lines, a hint that none of them has contradicted is enough. */
#define ENOUGH_LINES 1000

struct name {
	struct prof_text text;
	bool calls;	    /* it stands before another frame */
	bool ends;	    /* it stands last, before two numbers */
	bool ends_numbered; /* it stands last, and the first number is part of it */
};

struct stack {
	struct prof_text text; /* without both numbers */
	struct prof_text number;
};

struct evidence {
	struct prof_memo names, stacks;
	bool proves_one, proves_two, hints_one, hints_two;
};

/* How many of a trimmed line's last two words are numbers. */
static unsigned trailing_numbers(struct prof_text line)
{
	struct prof_num unused;
	unsigned count = 0;
	while (count < 2 &&
	       prof_num_parse(prof_folded_cut_word(&line), 0, &unused) != PROF_PARSE_MALFORMED)
		count++;
	return count;
}

/* Ruby's "#<Class:A>#run 3" is a stack, and Austin's "# duration: 23873" is not. */
bool prof_folded_is_comment(struct prof_text line)
{
	return prof_text_starts(line, "#") &&
	       (line.len == 1 || prof_is_blank(line.data[1]) || !trailing_numbers(line));
}

/* The next line that is neither blank nor a comment. False if no whole one is left. */
static bool next_stack_line(struct prof_text *rest, bool ended, struct prof_text *line)
{
	while (rest->data) {
		*line = prof_folded_cut_line(rest);
		if (line->len && !prof_folded_is_comment(*line))
			return rest->data || ended;
	}
	return false;
}

bool prof_folded_probe(const struct prof_input *in)
{
	struct prof_text rest = prof_input_window(in), line;
	if (!rest.len || memchr(rest.data, 0, PROF_MIN(rest.len, 4096)))
		return false;
	if (next_stack_line(&rest, in->ended, &line))
		return trailing_numbers(line) > 0;
	/* A first line that is longer than the window. */
	return !in->ended && memchr(line.data, ';', line.len);
}

/* 1 if every line ends in two numbers, as far as LOOK_AHEAD reaches. */
static int has_two_numbers(struct prof_input *in, struct prof_error *err)
{
	for (size_t want = PROF_PROBE_SIZE;; want *= 4) {
		if (prof_input_fill(in, want, err) < 0)
			return -1;
		struct prof_text rest = prof_input_window(in), line;
		bool has_stack = false;
		while (next_stack_line(&rest, in->ended, &line)) {
			if (trailing_numbers(line) < 2)
				return 0;
			prof_folded_cut_word(&line);
			prof_folded_cut_word(&line);
			has_stack |= line.len > 0;
		}
		if (in->ended || want >= LOOK_AHEAD)
			return has_stack;
	}
}

/* A function that is seen as a caller shows how its name is spelled. False if memory ran out. */
static bool weigh_name(struct evidence *evidence, struct name seen)
{
	struct name *name = prof_memo_get(&evidence->names, seen.text, sizeof *name);
	if (!name)
		return false;
	name->calls |= seen.calls;
	name->ends |= seen.ends;
	name->ends_numbered |= seen.ends_numbered;
	evidence->proves_one |= name->calls && name->ends_numbered;
	evidence->hints_two |= name->calls && name->ends;
	return true;
}

static bool weigh_line(struct evidence *evidence, struct prof_text line)
{
	struct prof_text count = prof_folded_cut_word(&line);
	struct prof_text number = prof_folded_cut_word(&line);
	/* Only a diff has a reason to list a stack with no samples, and no count is written 07. */
	evidence->proves_two |= prof_text_is(count, "0");
	evidence->proves_one |= number.len > 1 && number.data[0] == '0' && prof_is_digits(number);

	/* A diff lists each stack once. */
	struct stack *stack = prof_memo_get(&evidence->stacks, line, sizeof *stack);
	if (!stack)
		return false;
	evidence->hints_one |= stack->number.len && !prof_text_equal(stack->number, number);
	stack->number = number;

	struct prof_text frame = prof_text_cut(&line, ';');
	for (; line.data; frame = prof_text_cut(&line, ';'))
		if (!weigh_name(evidence, (struct name){ frame, .calls = true }))
			return false;
	struct prof_text numbered = prof_text_between(frame.data, number.data + number.len);
	return weigh_name(evidence, (struct name){ frame, .ends = true }) &&
	       weigh_name(evidence, (struct name){ numbered, .ends_numbered = true });
}

static int weigh_lines(const struct prof_input *in, struct evidence *evidence,
		       struct prof_error *err)
{
	struct prof_text rest = prof_input_window(in), line;
	for (size_t count = 0; next_stack_line(&rest, in->ended, &line); count++) {
		if (!weigh_line(evidence, line))
			return prof_fail_memory(err);
		if (count >= ENOUGH_LINES && (evidence->proves_one || evidence->proves_two ||
					      evidence->hints_one || evidence->hints_two))
			break;
	}
	return 0;
}

int prof_folded_find_counts(struct prof_input *in, enum prof_folded_counts *counts,
			    struct prof_error *err)
{
	*counts = PROF_FOLDED_ONE;
	int result = has_two_numbers(in, err);
	if (result <= 0)
		return result;
	struct evidence evidence = { 0 };
	result = weigh_lines(in, &evidence, err);
	prof_memo_clear(&evidence.names);
	prof_memo_clear(&evidence.stacks);
	bool has_proof = evidence.proves_one || evidence.proves_two;
	bool one = has_proof ? evidence.proves_one : evidence.hints_one;
	bool two = has_proof ? evidence.proves_two : evidence.hints_two;
	if (result == 0 && one && two)
		return prof_fail_line(
			err, 1,
			"every line ends in two numbers: give --folded-counts 2 if they "
			"are before and after, or 1 if the first ends a name");
	*counts = one ? PROF_FOLDED_ONE : two ? PROF_FOLDED_TWO : PROF_FOLDED_MAYBE_TWO;
	return result;
}
