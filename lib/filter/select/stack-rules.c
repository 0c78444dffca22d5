#include "filter/select/stack-rules.h"

/* What pprof shows to --prune-from: the name up to a parenthesis that is not part of it in C++. */
static struct prof_text without_parameters(struct prof_text name)
{
	prof_text_skip(&name, ".");
	for (size_t i = 0; i < name.len; i++) {
		struct prof_text before = { name.data, i }, rest = { name.data + i, name.len - i };
		if (name.data[i] == '(' && !prof_text_starts(rest, "(anonymous namespace)") &&
		    !(prof_text_ends(before, "operator") && prof_text_starts(rest, "()")))
			return before;
	}
	return name;
}

/* A pattern that spells out a parenthesis, as for a Go method, can only mean the whole name. */
static int match_pruned(struct prof_stack_rules *rules, struct prof_text name,
			struct prof_error *err)
{
	struct prof_patterns *patterns = &rules->patterns[PROF_RULE_PRUNE_FROM];
	int any = 0;
	for (size_t i = 0; i < patterns->count && any >= 0; i++) {
		struct prof_given_pattern *given = &patterns->items[i];
		bool whole = strstr(given->argument, rules->literal ? "(" : "\\(");
		any |= prof_given_pattern_match(given, whole ? name : without_parameters(name),
						err);
	}
	return any;
}

/* As in pprof, --prune-from looks at functions alone, and the others at files and modules too. */
static int match_rules(struct prof_stack_rules *rules, struct prof_text text, bool is_function,
		       struct prof_error *err)
{
	unsigned matches = PROF_MATCH_KNOWN;
	for (unsigned rule = 0; rule < PROF_RULE_COUNT; rule++) {
		int found = 0;
		if (rule != PROF_RULE_PRUNE_FROM)
			found = prof_patterns_match(&rules->patterns[rule], text, err);
		else if (is_function)
			found = match_pruned(rules, text, err);
		if (found < 0)
			return -1;
		matches |= (unsigned)found << rule;
	}
	return (int)matches;
}

static int match_name(struct prof_matcher *matcher, const struct prof_name *name, bool is_function,
		      struct prof_error *err)
{
	if (!name)
		return 0;
	if (!PROF_GROW(matcher->by_name, matcher->name_capacity, (size_t)name->id + 1) ||
	    !PROF_GROW(matcher->by_path, matcher->path_capacity, (size_t)name->id + 1))
		return prof_fail_memory(err);
	uint8_t *known = is_function ? &matcher->by_name[name->id] : &matcher->by_path[name->id];
	if (!*known) {
		int matches = match_rules(matcher->rules, name->text, is_function, err);
		if (matches < 0)
			return -1;
		*known = (uint8_t)matches;
	}
	return *known;
}

int prof_matcher_learn(struct prof_matcher *matcher, const struct prof_frame *frame,
		       struct prof_error *err)
{
	const struct prof_stack_rules *rules = matcher->rules;
	const struct prof_name *names[] = { frame->name, frame->file, frame->module };
	unsigned matches = 0;
	for (size_t i = 0; i < PROF_COUNT_OF(names); i++) {
		int found = match_name(matcher, names[i], i == 0, err);
		if (found < 0)
			return -1;
		matches |= (unsigned)found;
	}
	if (frame->name == rules->hidden ||
	    (rules->patterns[PROF_RULE_SHOW].count && !(matches & PROF_MATCH(SHOW))))
		matches |= PROF_MATCH(HIDE);
	if (!PROF_GROW(matcher->by_frame, matcher->frame_capacity, (size_t)frame->id + 1))
		return prof_fail_memory(err);
	return matcher->by_frame[frame->id] = (uint8_t)matches;
}

void prof_matcher_free(struct prof_matcher *matcher)
{
	free(matcher->by_frame);
	free(matcher->by_name);
	free(matcher->by_path);
}

struct prof_path prof_path_empty(const struct prof_stack_rules *rules)
{
	struct prof_path path = { 0 };
	if (!rules->patterns[PROF_RULE_FOCUS].count)
		path.seen |= PROF_MATCH(FOCUS);
	if (!rules->patterns[PROF_RULE_SHOW_FROM].count)
		path.seen |= PROF_MATCH(SHOW_FROM);
	return path;
}
