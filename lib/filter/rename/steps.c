#include "filter/rename/steps.h"

#include <ctype.h>

#include "base/note.h"
#include "filter/rename/simplify.h"
#include "symbol/demangle.h"

struct prof_rename_step {
	enum action {
		DEMANGLE,
		STRIP_SIGNATURE,
		REPLACE_FIRST,
		REPLACE_ALL,
		HIDE
	} action;
	struct prof_pattern *pattern;
	struct prof_buf replacement; /* as PCRE2 spells it */
	struct prof_buf label;	     /* empty for our own steps */
	bool matched;
};

static struct prof_rename_step *add(struct prof_rename_steps *steps, enum action action,
				    struct prof_error *err)
{
	if (!PROF_GROW(steps->items, steps->capacity, steps->count + 1)) {
		(void)prof_fail_memory(err);
		return NULL;
	}
	steps->items[steps->count].action = action;
	return &steps->items[steps->count++];
}

static struct prof_rename_step *add_pattern(struct prof_rename_steps *steps, enum action action,
					    struct prof_text pattern, unsigned flags,
					    const char *label, struct prof_error *err)
{
	struct prof_rename_step *step = add(steps, action, err);
	if (!step || !(step->pattern = prof_pattern_new(pattern, flags, err)))
		return NULL;
	prof_buf_puts(&step->label, label);
	return step;
}

/* Users write $1, ${name}, \1 or $& for what matched. Any other $, as in Outer$Inner, is itself,
 * and a backslash takes the meaning off a punctuation mark. */
static void translate(struct prof_buf *to, struct prof_text text)
{
	for (size_t i = 0; i < text.len; i++) {
		char c = text.data[i];
		unsigned char next = i + 1 < text.len ? text.data[i + 1] : 0;
		if ((c == '\\' && isdigit(next)) || (c == '$' && next == '&')) {
			prof_buf_printf(to, "${%c}", c == '$' ? '0' : next);
			i++;
			continue;
		}
		bool is_group = c == '$' && (isdigit(next) || next == '{');
		if (c == '\\' && ispunct(next))
			c = text.data[++i];
		if (c == '$' && !is_group)
			prof_buf_putc(to, '$');
		prof_buf_putc(to, c);
	}
}

/* A replacement is looked at only when there is a match, so it is tried on the pattern with an
 * empty alternative, which always has one. */
static int set_replacement(struct prof_rename_step *step, struct prof_text text,
			   struct prof_error *err)
{
	translate(&step->replacement, text);
	struct prof_buf source = { 0 }, result = { 0 };
	struct prof_error why = { 0 };
	prof_buf_printf(&source, "%s|", prof_pattern_source(step->pattern));
	struct prof_pattern *trial = prof_pattern_new(prof_buf_text(&source), 0, &why);
	bool failed = trial &&
		      prof_pattern_replace(trial, PROF_TEXT(""), prof_buf_text(&step->replacement),
					   false, &result, &why) < 0;
	prof_pattern_free(trial);
	prof_buf_free(&source);
	prof_buf_free(&result);
	return failed ? prof_fail(err, "'%.*s' refers to a group that the pattern does not have",
				  PROF_QUOTE(text))
		      : 0;
}

int prof_rename_steps_replace(struct prof_rename_steps *steps, struct prof_text pattern,
			      struct prof_text replacement, const char *label,
			      struct prof_error *err)
{
	struct prof_rename_step *step = add_pattern(steps, REPLACE_ALL, pattern, 0, label, err);
	return step ? set_replacement(step, replacement, err) : -1;
}

int prof_rename_steps_hide(struct prof_rename_steps *steps, struct prof_text pattern,
			   const char *label, struct prof_error *err)
{
	static const char no_real_name[] = "\0hidden";
	steps->hidden = prof_name((struct prof_text){ no_real_name, sizeof no_real_name });
	return add_pattern(steps, HIDE, pattern, 0, label, err) ? 0 : -1;
}

/* Takes the text up to the next delimiter that has no backslash. False if there is none. */
static bool take_part(const char **at, char delimiter, struct prof_text *part)
{
	const char *end = *at;
	while (*end && *end != delimiter)
		end += *end == '\\' && end[1] ? 2 : 1;
	*part = prof_text_between(*at, end);
	*at = end + (*end != 0);
	return *end != 0;
}

PROF_OPTION_PARSER(prof_option_substitution)
{
	struct prof_text pattern, replacement;
	bool started = text[0] == 's' && ispunct((unsigned char)text[1]) && text[1] != '\\';
	const char *flags = started ? text + 2 : text;
	if (!started || !take_part(&flags, text[1], &pattern) ||
	    !take_part(&flags, text[1], &replacement))
		return prof_fail(err, "'%s' is not of the form s/RE/TEXT/", text);
	if (flags[strspn(flags, "giI")])
		return prof_fail(err, "'%s' ends in '%s'; the flags are g and i", text, flags);
	struct prof_rename_step *step =
		add_pattern(option->target, strchr(flags, 'g') ? REPLACE_ALL : REPLACE_FIRST,
			    pattern, strpbrk(flags, "iI") ? PROF_PATTERN_CASELESS : 0, "", err);
	if (!step)
		return -1;
	prof_buf_printf(&step->label, "-e '%s'", text);
	return set_replacement(step, replacement, err);
}

PROF_OPTION_PARSER(prof_option_demangle)
{
	(void)text;
	return add(option->target, DEMANGLE, err) ? 0 : -1;
}

static int add_simplifications(struct prof_rename_steps *steps, const struct prof_simplification *s,
			       struct prof_error *err)
{
	for (; s->pattern; s++) {
		struct prof_rename_step *step =
			add_pattern(steps, REPLACE_ALL, prof_text_of(s->pattern), 0, "", err);
		if (!step)
			return -1;
		prof_buf_puts(&step->replacement, s->replacement);
	}
	return 0;
}

PROF_OPTION_PARSER(prof_option_simplify)
{
	struct prof_rename_steps *steps = option->target;
	steps->bare_call = prof_name(PROF_TEXT("operator()"));
	if (add_simplifications(steps, prof_tier_simplifications, err) ||
	    prof_option_demangle(option, text, err) || !add(steps, STRIP_SIGNATURE, err))
		return -1;
	return add_simplifications(steps, prof_simplifications, err);
}

/* Appends what the step makes of the name. Returns the number of matches, or -1. */
static int run_step(const struct prof_rename_steps *steps, struct prof_rename_step *step,
		    struct prof_text name, struct prof_buf *to, struct prof_error *err)
{
	if (step->action == STRIP_SIGNATURE) {
		prof_strip_signature(to, name);
		return 1;
	}
	if (step->action == DEMANGLE) {
		prof_buf_put_text(to,
				  prof_demangle(prof_name(name), PROF_DEMANGLE_SIGNATURE)->text);
		return !prof_text_equal(prof_buf_text(to), name);
	}
	if (step->action == HIDE) {
		prof_buf_put_text(to, steps->hidden->text);
		return prof_pattern_match(step->pattern, name, err);
	}
	return prof_pattern_replace(step->pattern, name, prof_buf_text(&step->replacement),
				    step->action == REPLACE_ALL, to, err);
}

int prof_rename_steps_apply(struct prof_rename_steps *steps, const struct prof_name *name,
			    struct prof_renamed *result, struct prof_error *err)
{
	*result = (struct prof_renamed){ 0 };
	struct prof_text text = name->text;
	unsigned spare = 0;
	for (size_t i = 0; i < steps->count; i++) {
		struct prof_rename_step *step = &steps->items[i];
		struct prof_buf *to = &steps->texts[spare];
		to->len = 0;
		int matches = run_step(steps, step, text, to, err);
		if (matches < 0)
			return -1;
		if (!matches)
			continue;
		step->matched = true;
		result->replaced |= step->label.len > 0;
		result->is_group |=
			step->action != DEMANGLE && !prof_text_equal(text, prof_buf_text(to));
		text = prof_buf_text(to);
		spare = !spare;
		if (step->action == HIDE)
			break;
	}
	result->name = prof_name(text.len ? text : PROF_TEXT("(anonymous)"));
	return 0;
}

void prof_rename_steps_report(const struct prof_rename_steps *steps)
{
	for (size_t i = 0; i < steps->count; i++) {
		const struct prof_rename_step *step = &steps->items[i];
		prof_warn(step->label.len && !step->matched, "%.*s matched nothing",
			  PROF_QUOTE(step->label));
	}
}

void prof_rename_steps_free(struct prof_rename_steps *steps)
{
	for (size_t i = 0; i < steps->count; i++) {
		prof_pattern_free(steps->items[i].pattern);
		prof_buf_free(&steps->items[i].replacement);
		prof_buf_free(&steps->items[i].label);
	}
	free(steps->items);
	prof_buf_free(&steps->texts[0]);
	prof_buf_free(&steps->texts[1]);
	*steps = (struct prof_rename_steps){ 0 };
}
