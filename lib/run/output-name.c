#include "run/output-name.h"

#include <fnmatch.h>

#include "base/pack.h"

#define EMITTER_PREFIX "prof-emit-"

struct name_rule {
	const char *pattern;
	const char *word; /* its name for --format, for --to, and after EMITTER_PREFIX */
	const char *what; /* NULL if people give this name to other things too */
};

/* What is not in the table of formats. */
static const struct name_rule other_rules[] = {
	{ "*.tsv", "tsv", NULL },
	{ "*.md", "markdown", NULL },
	{ "*.xml", "junit", NULL },
	{ "*.csv", "csv", "CSV" },
	{ "*.@(yaml|yml)", "yaml", "YAML" },
	{ "*.svg", "flame", "an SVG picture" },
	{ "*.@(dot|gv)", "dot", "a Graphviz graph" },
	{ "*.@(png|pdf)", "", "a PNG or PDF picture" },
	{ "*.@(xz|bz2|lz4|zip)", "", "data that is packed, and not by gzip or zstd" },
};

static bool find_rule(const char *name, struct name_rule *rule)
{
	for (size_t i = 0; i < PROF_COUNT_OF(other_rules); i++) {
		*rule = other_rules[i];
		if (fnmatch(rule->pattern, name, FNM_EXTMATCH) == 0)
			return true;
	}
	for (const struct prof_format *const *row = prof_formats; *row; row++) {
		*rule = (struct name_rule){ (*row)->file_names, (*row)->name, (*row)->what };
		if (rule->pattern && fnmatch(rule->pattern, name, FNM_EXTMATCH) == 0)
			return true;
	}
	return false;
}

const struct prof_option *prof_format_option(const struct prof_command *command)
{
	for (const struct prof_option *row = command->options; row && row->name; row++)
		if (strcmp(row->name, "format") == 0 || strcmp(row->name, "to") == 0)
			return row;
	return NULL;
}

static bool choose(struct prof_run *run, const char *word)
{
	struct prof_text name = prof_text_of(run->command->name);
	if (prof_text_skip(&name, EMITTER_PREFIX) && prof_text_is(name, word))
		return true;
	const struct prof_option *option = prof_format_option(run->command);
	if (option)
		return option->parse(option, word, &(struct prof_error){ 0 }) == 0;
	const struct prof_format *format = prof_format_named(word);
	if (run->product != PROF_WRITES_STREAM || !format || !format->emit)
		return false;
	prof_run_write_as(run, format);
	return true;
}

/* The ending says more than the rest, as in callgrind.out.folded. It may be a report's word too. */
static bool follow(struct prof_run *run, const char *name)
{
	const char *ending = strrchr(name, '.');
	struct name_rule rule;
	if (!ending || !(find_rule(ending, &rule) || find_rule(name, &rule)) ||
	    choose(run, ending + 1) || choose(run, rule.word) || !rule.what)
		return true;
	(void)prof_fail_file(&run->error, run->output_path,
			     "the name says %s; give another name, or use >", rule.what);
	return false;
}

bool prof_run_follow_output_name(struct prof_run *run)
{
	if (!run->output_path)
		return true;
	struct prof_text name = prof_text_base_name(prof_text_of(run->output_path));
	prof_compression_cut_suffix(&name);
	struct prof_buf string = { 0 };
	prof_buf_put_text(&string, name);
	bool is_followed = follow(run, prof_buf_string(&string));
	prof_buf_free(&string);
	return is_followed;
}
