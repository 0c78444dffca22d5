#include "filter/patterns.h"

#include "base/note.h"

static int add(const struct prof_option *option, struct prof_given_pattern given,
	       struct prof_error *err)
{
	struct prof_patterns *patterns = option->target;
	if (!PROF_GROW(patterns->items, patterns->capacity, patterns->count + 1))
		return prof_fail_memory(err);
	patterns->option = option->name;
	patterns->items[patterns->count++] = given;
	return 0;
}

PROF_OPTION_PARSER(prof_option_patterns)
{
	struct prof_given_pattern given = { .argument = text, .source = prof_text_of(text) };
	return *text ? add(option, given, err) : prof_fail(err, "the pattern is empty");
}

PROF_OPTION_PARSER(prof_option_keyed_patterns)
{
	struct prof_given_pattern given = { .argument = text, .source = prof_text_of(text) };
	given.key = prof_text_cut(&given.source, '=');
	return given.key.len ? add(option, given, err) : prof_fail(err, "the key is empty");
}

int prof_patterns_compile(struct prof_patterns *patterns, unsigned flags, struct prof_error *err)
{
	for (size_t i = 0; i < patterns->count; i++) {
		struct prof_given_pattern *given = &patterns->items[i];
		struct prof_error why = { 0 };
		if (given->source.data &&
		    !(given->pattern = prof_pattern_new(given->source, flags, &why)))
			return prof_fail(err, "--%s: %s", patterns->option, why.cause);
	}
	return 0;
}

void prof_patterns_free(struct prof_patterns *patterns)
{
	for (size_t i = 0; i < patterns->count; i++)
		prof_pattern_free(patterns->items[i].pattern);
	free(patterns->items);
	free(patterns->by_name);
	*patterns = (struct prof_patterns){ 0 };
}

int prof_given_pattern_match(struct prof_given_pattern *given, struct prof_text text,
			     struct prof_error *err)
{
	int found = given->pattern ? prof_pattern_match(given->pattern, text, err) : 1;
	given->matched |= found > 0;
	return found;
}

int prof_patterns_match(struct prof_patterns *patterns, struct prof_text text,
			struct prof_error *err)
{
	int any = 0;
	for (size_t i = 0; i < patterns->count; i++) {
		int found = prof_given_pattern_match(&patterns->items[i], text, err);
		if (found < 0)
			return -1;
		any |= found;
	}
	return any;
}

int prof_patterns_match_name(struct prof_patterns *patterns, const struct prof_name *name,
			     struct prof_error *err)
{
	if (!PROF_GROW(patterns->by_name, patterns->name_capacity, (size_t)name->id + 1))
		return prof_fail_memory(err);
	uint8_t *known = &patterns->by_name[name->id];
	if (!*known)
		*known = (uint8_t)(prof_patterns_match(patterns, name->text, err) + 1);
	return *known - 1;
}

void prof_patterns_report(const struct prof_patterns *patterns)
{
	for (size_t i = 0; i < patterns->count; i++)
		if (!patterns->items[i].matched)
			prof_warn(1, "--%s '%s' matched nothing", patterns->option,
				  patterns->items[i].argument);
}
