#include "view/choice.h"

#include <math.h>

#include "analysis/estimate.h"
#include "base/quote.h"
#include "base/unit.h"
#include "filter/select/trim.h"

const char *prof_rule_name(enum prof_rule rule)
{
	return rule == PROF_RULE_FOCUS ? "focus" : rule == PROF_RULE_IGNORE ? "ignore" : "hide";
}

static int compile(struct prof_patterns *patterns, const char *name, const struct prof_name *source,
		   struct prof_error *err)
{
	const struct prof_option option = { .name = name, .target = patterns };
	return prof_option_patterns(&option, source->text.data, err) < 0
		       ? -1
		       : prof_patterns_compile(patterns, 0, err);
}

int prof_sieve_init(struct prof_sieve *sieve, const struct prof_choice *choice,
		    struct prof_error *err)
{
	*sieve = (struct prof_sieve){
		.choice = choice,
		.cut.start = { choice->has_window, true, prof_num_of(choice->start) },
		.cut.end = { choice->has_window, true, prof_num_of(choice->end) },
	};
	for (size_t i = 0; i < choice->step_count; i++) {
		struct prof_choice_step step = choice->steps[i];
		if (compile(&sieve->rules[i].patterns[step.rule], prof_rule_name(step.rule),
			    step.pattern, err) < 0)
			return -1;
	}
	return choice->threads ? compile(&sieve->selection.threads, "thread", choice->threads, err)
			       : 0;
}

struct prof_sink *prof_sieve_filter(void *context, struct prof_sink *next)
{
	struct prof_sieve *sieve = context;
	const struct prof_choice *choice = sieve->choice;
	for (size_t i = choice->step_count; i--;)
		next = prof_trim_new(&sieve->rules[i], next);
	if (choice->step_count && choice->estimates)
		next = prof_estimate_new(next);
	next = prof_select_new(&sieve->selection, next);
	return choice->has_window ? prof_cut_new(&sieve->cut, next) : next;
}

void prof_sieve_request(struct prof_sieve *sieve, struct prof_request *request)
{
	request->start = sieve->cut.start;
	request->end = sieve->cut.end;
	request->wants_thread = sieve->choice->threads ? prof_selection_has_thread : NULL;
	request->context = &sieve->selection;
}

void prof_sieve_free(struct prof_sieve *sieve)
{
	prof_patterns_free(&sieve->selection.threads);
	for (size_t i = 0; i < PROF_MOST_STEPS; i++)
		for (size_t rule = 0; rule < PROF_RULE_COUNT; rule++)
			prof_patterns_free(&sieve->rules[i].patterns[rule]);
}

struct prof_text prof_pipeline_end(struct prof_pipeline_text *pipeline)
{
	if (pipeline->text.len && pipeline->operands) {
		prof_buf_puts(&pipeline->text, pipeline->operands);
		pipeline->operands = NULL;
	}
	return prof_buf_text(&pipeline->text);
}

void prof_pipeline_add(struct prof_pipeline_text *pipeline, const char *program)
{
	bool is_first = !prof_pipeline_end(pipeline).len;
	prof_buf_printf(&pipeline->text, "%s%s", is_first ? "" : " | ", program);
}

void prof_pipeline_option(struct prof_pipeline_text *pipeline, const char *name,
			  struct prof_text argument)
{
	prof_buf_printf(&pipeline->text, " --%s ", name);
	prof_quote_shell(&pipeline->text, argument);
}

void prof_put_moment(struct prof_buf *to, double time, double step, const char *before_unit)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	int power = 0;
	while (power < 9 && fmax(time, step) >= pow(10, power + 3))
		power += 3;
	int decimals = (int)fmax(power - floor(log10(step) + 1e-9), 0);
	prof_buf_printf(to, "%.*f%s%s", decimals, time / pow(10, power), before_unit,
			units[power / 3]);
}

void prof_put_exact_moment(struct prof_buf *to, int64_t time, const char *before_unit)
{
	int64_t step = 1;
	while (step < PROF_BILLION && time && time % (10 * step) == 0)
		step *= 10;
	prof_put_moment(to, (double)time, (double)step, before_unit);
}

void prof_choice_put_filters(const struct prof_choice *choice, struct prof_pipeline_text *to)
{
	if (choice->has_window) {
		prof_pipeline_add(to, "prof-cut --start +");
		prof_put_exact_moment(&to->text, choice->start, "");
		prof_buf_puts(&to->text, " --for ");
		prof_put_exact_moment(&to->text, choice->end - choice->start, "");
	}
	if (choice->threads) {
		prof_pipeline_add(to, "prof-filter");
		prof_pipeline_option(to, "thread", choice->threads->text);
	}
	for (size_t i = 0; i < choice->step_count; i++) {
		prof_pipeline_add(to, !i && choice->estimates ? "prof-filter --estimate"
							      : "prof-filter");
		prof_pipeline_option(to, prof_rule_name(choice->steps[i].rule),
				     choice->steps[i].pattern->text);
	}
}

void prof_choice_describe(const struct prof_choice *choice, struct prof_buf *to)
{
	if (choice->has_window) {
		prof_buf_puts(to, " · ");
		prof_put_exact_moment(to, choice->end - choice->start, " ");
		prof_buf_puts(to, " from ");
		prof_put_exact_moment(to, choice->start, " ");
	}
	if (choice->threads)
		prof_buf_printf(to, " · thread %s", choice->threads->text.data);
	for (size_t i = 0; i < choice->step_count; i++)
		prof_buf_printf(to, " · %s %s", prof_rule_name(choice->steps[i].rule),
				choice->steps[i].pattern->text.data);
}

/* It is printed too, so it holds nothing that a terminal would obey. */
void prof_put_exact_pattern(struct prof_buf *to, struct prof_text text)
{
	prof_buf_putc(to, '^');
	while (text.len) {
		unsigned char byte = (unsigned char)text.data[0];
		size_t len = prof_utf8_length(text);
		if (!len || (len == 2 && byte == 0xc2 && (unsigned char)text.data[1] < 0xa0))
			prof_buf_putc(to, '.');
		else if (byte < ' ' || byte == 0x7f)
			prof_buf_printf(to, "\\x%02x", byte);
		else
			prof_buf_printf(to, "%s%.*s", strchr("\\^$.|?*+()[]{}", byte) ? "\\" : "",
					(int)len, text.data);
		text = prof_text_between(text.data + PROF_MAX(len, 1), text.data + text.len);
	}
	prof_buf_putc(to, '$');
}
