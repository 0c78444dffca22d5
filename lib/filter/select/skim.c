#include "filter/select/skim.h"

#include <ctype.h>

#include "filter/spelled.h"

#define MAX_WORDS 4 /* more searches cost what the reading does */

struct words {
	struct prof_text items[MAX_WORDS];
	size_t count;
	bool settle; /* a word in a name is a match, and no rule changes the stack */
};

struct skim {
	struct prof_sink sink;
	struct words words;
	struct prof_stack_reader reader;
};

/* Adds the longest run of bytes that mean themselves in a pattern and that no stream escapes. */
static bool add_word(struct words *words, struct prof_text text)
{
	struct prof_text longest = { 0 };
	for (size_t start = 0, end = 0; end < text.len; end++) {
		char c = text.data[end];
		if (!isalnum((unsigned char)c) && c != '_' && c != ':' && c != '/')
			start = end + 1;
		else if (end + 1 - start > longest.len)
			longest = (struct prof_text){ text.data + start, end + 1 - start };
	}
	if (!longest.len || words->count == MAX_WORDS)
		return false;
	words->items[words->count++] = longest;
	words->settle &= longest.len == text.len;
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

static bool find_words(const struct prof_stack_rules *rules, struct words *words)
{
	/* Any other pattern has to see every frame, to tell whether it matched nothing. */
	for (unsigned rule = 0; rule < PROF_RULE_COUNT; rule++)
		if ((rules->patterns[rule].count > 0) != (rule == PROF_RULE_FOCUS))
			return false;
	const struct prof_patterns *focus = &rules->patterns[PROF_RULE_FOCUS];
	words->settle = focus->count == 1 && !rules->fold_recursion && !rules->max_depth &&
			!(rules->literal && strchr(focus->items[0].argument, '|'));
	for (size_t i = 0; i < focus->count; i++) {
		if (!is_plain(focus->items[i].argument))
			return false;
		for (struct prof_text rest = focus->items[i].source; rest.data;)
			if (!add_word(words, prof_text_cut(&rest, '|')))
				return false;
	}
	return true;
}

static bool has_word(const struct words *words, struct prof_text text)
{
	for (size_t i = 0; i < words->count; i++)
		if (prof_spelled_contains(text, words->items[i]))
			return true;
	return false;
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct skim *self = (struct skim *)sink;
	if (!rec->spelled_stack.len)
		return prof_sink_put(sink->next, rec, err);
	struct prof_text stack = rec->spelled_stack;
	bool in_names = has_word(&self->words, stack);
	if (in_names && self->words.settle && !memchr(stack.data, '\\', stack.len))
		return prof_sink_put(sink->next, rec, err);
	struct prof_record read = *rec;
	if (!in_names && !has_word(&self->words, rec->spelled_sites))
		read.spelled_stack.len = read.spelled_sites.len = 0;
	else if (prof_spelled_read(&self->reader, &read, true, err))
		return -1;
	return prof_sink_put(sink->next, &read, err);
}

static void release(struct prof_sink *sink)
{
	prof_stack_reader_free(&((struct skim *)sink)->reader);
}

static struct prof_sink *fork_sink(struct prof_sink *sink);

static struct prof_sink *skim_new(const struct words *words, struct prof_sink *next)
{
	const struct prof_sink methods = { .takes = PROF_TAKES_SPELLED_STACKS,
					   .put = put,
					   .release = release,
					   .fork = fork_sink };
	struct skim *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->words = *words;
	return &self->sink;
}

static struct prof_sink *fork_sink(struct prof_sink *sink)
{
	return skim_new(&((struct skim *)sink)->words, prof_sink_fork(sink->next));
}

struct prof_sink *prof_skim_new(const struct prof_stack_rules *rules, struct prof_sink *trim)
{
	struct words words = { 0 };
	return find_words(rules, &words) ? skim_new(&words, trim) : trim;
}
