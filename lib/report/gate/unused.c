/* Rules that check nothing. A function that is in no run costs nothing and so keeps its budget, but
 * one that the rule only misses would be over it unseen. */
#include <ctype.h>

#include "base/note.h"
#include "report/gate/rules.h"

static bool is_in_word(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_';
}

/* As "parse" is of "ns::parse(int)" and of "parse.isra.0". */
static bool is_short_for(struct prof_text part, struct prof_text name)
{
	for (const char *at = name.data; (at = strcasestr(at, part.data)); at++)
		if ((at == name.data || !is_in_word(at[-1])) && !is_in_word(at[part.len]))
			return true;
	return false;
}

static int check_miss(const struct prof_rule *rule, const struct prof_name *name,
		      struct prof_error *err)
{
	int fits = prof_rule_fits(rule, name, err);
	if (fits < 0)
		return -1;
	if (fits)
		return prof_fail_line(err, rule->line,
				      "this rule checks nothing: an earlier one takes \"%.*s\"",
				      PROF_QUOTE(name->text));
	if (!rule->pattern && is_short_for(rule->name->text, name->text))
		return prof_fail_line(
			err, rule->line,
			"this rule checks nothing: no function has that name, but one is \"%.*s\"",
			PROF_QUOTE(name->text));
	return 0;
}

int prof_rules_check_unused(const struct prof_rules *rules, const struct prof_runs *runs,
			    struct prof_error *err)
{
	for (size_t place = 0; place < rules->count; place++) {
		const struct prof_rule *rule = &rules->list[place];
		if (rule->ignore)
			continue;
		for (size_t i = 0; !rule->used && i < runs->function_count; i++)
			if (check_miss(rule, runs->names[i], err))
				return prof_error_in(err, rules->path);
		if (!rule->used)
			prof_warn(1, "%s:%zu: this rule applies to no function", rules->path,
				  rule->line);
		else if (rule->fail_over >= 0 && !rule->limits_change)
			prof_warn(1, "%s:%zu: this rule's fail-over checks nothing: %s",
				  rules->path, rule->line,
				  runs->base_count ? "its functions are below min-share"
						   : "there is no --base");
	}
	return 0;
}
