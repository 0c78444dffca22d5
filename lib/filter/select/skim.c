#include "filter/select/skim.h"

#include <ctype.h>

#include "base/scan.h"

#define STRIDE (4 * PROF_VECTOR_SIZE)

/* Adds the longest run of bytes that mean themselves in a pattern and that no stream escapes. */
static bool add_word(struct prof_skim *skim, struct prof_text text)
{
	struct prof_text longest = { 0 };
	for (size_t start = 0, end = 0; end < text.len; end++) {
		char c = text.data[end];
		if (!isalnum((unsigned char)c) && c != '_' && c != ':' && c != '/')
			start = end + 1;
		else if (end + 1 - start > longest.len)
			longest = (struct prof_text){ text.data + start, end + 1 - start };
	}
	if (!longest.len || skim->count == PROF_COUNT_OF(skim->words))
		return false;
	skim->words[skim->count++] = longest;
	skim->settles &= longest.len == text.len;
	return true;
}

/* True if nothing in it is optional, grouped or a class. */
static bool is_plain(const char *pattern)
{
	for (const char *at = pattern; (at = strchr(at, '\\')); at += 2)
		if (at[1] != '.' && at[1] != '$')
			return false;
	return !strpbrk(pattern, "?*{([");
}

bool prof_skim_init(struct prof_skim *skim, const struct prof_stack_rules *rules)
{
	/* Any other pattern has to see every frame, to tell whether it matched nothing. */
	for (unsigned rule = 0; rule < PROF_RULE_COUNT; rule++)
		if ((rules->patterns[rule].count > 0) != (rule == PROF_RULE_FOCUS))
			return false;
	const struct prof_patterns *focus = &rules->patterns[PROF_RULE_FOCUS];
	skim->settles = focus->count == 1 && !rules->fold_recursion && !rules->max_depth &&
			!(rules->literal && strchr(focus->items[0].argument, '|'));
	for (size_t i = 0; i < focus->count; i++) {
		if (!is_plain(focus->items[i].argument))
			return false;
		for (struct prof_text rest = focus->items[i].source; rest.data;)
			if (!add_word(skim, prof_text_cut(&rest, '|')))
				return false;
	}
	return true;
}

/* A bit for each of the next STRIDE bytes that is this one. */
static inline uint64_t find_all(const char *p, char byte)
{
	uint64_t bits = 0;
#pragma GCC unroll 4
	for (unsigned at = 0; at < STRIDE; at += PROF_VECTOR_SIZE)
		bits |= (uint64_t)prof_vector_bits(prof_vector_at(p + at) == (int8_t)byte) << at;
	return bits;
}

/* Testing the first and the last byte at once leaves few places to compare: memmem is slower. */
static bool contains(struct prof_text text, struct prof_text word)
{
	for (size_t at = 0; at + word.len <= text.len; at += STRIDE) {
		uint64_t bits = find_all(text.data + at, word.data[0]) &
				find_all(text.data + at + word.len - 1, word.data[word.len - 1]);
		for (; bits; bits &= bits - 1) {
			size_t start = at + (size_t)__builtin_ctzll(bits);
			if (start + word.len <= text.len &&
			    !memcmp(text.data + start, word.data, word.len))
				return true;
		}
	}
	return false;
}

static bool has_word(const struct prof_skim *skim, struct prof_text text)
{
	for (size_t i = 0; i < skim->count; i++)
		if (contains(text, skim->words[i]))
			return true;
	return false;
}

enum prof_skimmed prof_skim(const struct prof_skim *skim, const struct prof_record *rec)
{
	struct prof_text stack = rec->spelled_stack;
	if (!has_word(skim, stack))
		return has_word(skim, rec->spelled_sites) ? PROF_SKIM_READ : PROF_SKIM_DROP;
	return skim->settles && !memchr(stack.data, '\\', stack.len) ? PROF_SKIM_KEEP
								     : PROF_SKIM_READ;
}
