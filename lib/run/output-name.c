#include "run/output-name.h"

#include <fnmatch.h>

#include "base/pack.h"

#define EMITTER_PREFIX "prof-emit-"

static const struct name_rule {
	const char *pattern;
	const char *words; /* its names for --format, for --to, and after EMITTER_PREFIX */
	const char *what;  /* NULL if people give this name to other things too */
} rules[] = {
	{ "*.prof", "stream", NULL },
	{ "*.tsv", "tsv", NULL },
	{ "*.md", "markdown", NULL },
	{ "*.xml", "junit", NULL },
	{ "*.csv", "csv", "CSV" },
	{ "*.@(yaml|yml)", "yaml", "YAML" },
	{ "*.json", "json chrome", "JSON" },
	{ "*.@(pb|pprof|pgo)", "pprof", "a pprof profile" },
	{ "*.@(folded|collapsed)", "folded", "folded stacks" },
	{ "*.lntprof", "lnt", "an LNT profile" },
	{ "*.svg", "flame", "an SVG picture" },
	{ "*.@(dot|gv)", "dot", "a Graphviz graph" },
	{ "*.@(png|pdf)", "", "a PNG or PDF picture" },
	{ "*.@(xz|bz2|lz4|zip)", "", "data that is packed, and not by gzip or zstd" },
	{ "*.@(cpuprofile|pftrace|otf2)", "", "a format that this program does not write" },
	{ "?(*.)perf.data", "", "a perf recording" },
	{ "@(*.callgrind|?(*.)callgrind.out?(.+([!.])))", "callgrind", "a callgrind file" },
};

static const struct name_rule *rule_for(const char *path)
{
	struct prof_text name = prof_text_base_name(prof_text_of(path));
	prof_compression_cut_suffix(&name);
	struct prof_buf string = { 0 };
	prof_buf_put_text(&string, name);
	const struct name_rule *found = NULL;
	for (size_t i = 0; !found && i < PROF_COUNT_OF(rules); i++)
		if (fnmatch(rules[i].pattern, prof_buf_string(&string), FNM_EXTMATCH) == 0)
			found = &rules[i];
	prof_buf_free(&string);
	return found;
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

bool prof_run_follow_output_name(struct prof_run *run)
{
	const struct name_rule *rule = run->output_path ? rule_for(run->output_path) : NULL;
	if (!rule)
		return true;
	for (struct prof_text words = prof_text_of(rule->words); words.data;) {
		char word[16];
		struct prof_text next = prof_text_cut(&words, ' ');
		snprintf(word, sizeof word, "%.*s", PROF_QUOTE(next));
		if (choose(run, word))
			return true;
	}
	if (rule->what)
		(void)prof_fail_file(&run->error, run->output_path,
				     "the name says %s; give another name, or use >", rule->what);
	return !rule->what;
}
