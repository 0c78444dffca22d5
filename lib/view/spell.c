/* The pipeline that gives what is on the screen. */
#include "base/quote.h"
#include "view/session.h"

static void put_path(struct prof_buf *to, const char *path)
{
	prof_buf_puts(to, path[0] == '-' && path[1] ? " ./" : " ");
	prof_quote_shell(to, prof_text_of(path));
}

static const char *spell_operands(const struct prof_session *session, const char *before_base,
				  struct prof_buf *to)
{
	for (size_t i = 0; i < session->input_options.count; i++) {
		struct prof_given_option option = session->input_options.items[i];
		prof_buf_printf(to, " --%s%s", option.name, option.argument ? " " : "");
		if (option.argument)
			prof_quote_shell(to, prof_text_of(option.argument));
	}
	if (before_base) {
		prof_buf_puts(to, before_base);
		put_path(to, session->base.paths[0]);
	}
	for (size_t i = 0; i < session->subject.path_count; i++)
		put_path(to, session->subject.paths[i]);
	prof_buf_puts(to, before_base && !session->subject.path_count ? " -" : "");
	return prof_buf_string(to);
}

void prof_session_spell(const struct prof_session *session, const struct prof_choice *choice,
			const char *comparer, const char *program, struct prof_buf *to)
{
	bool compares = comparer && session->base.path_count;
	struct prof_buf operands = { 0 };
	struct prof_pipeline_text line = { 0 }, filters = { 0 };
	line.operands = spell_operands(session,
				       !compares			     ? NULL
				       : strstr(comparer, "prof-emit-flame") ? " --base"
									     : "",
				       &operands);
	if (session->subject.is_merged && !compares)
		prof_pipeline_add(&line, "prof-merge --timeline");
	prof_choice_put_filters(choice, compares ? &filters : &line);
	prof_pipeline_add(&line, compares ? comparer : program);
	if (filters.text.len)
		prof_pipeline_option(&line, "through", prof_buf_text(&filters.text));
	if (choice->metric)
		prof_pipeline_option(&line, "metric", choice->metric->text);
	if (compares && strstr(comparer, "stream"))
		prof_pipeline_add(&line, program);
	prof_buf_put_text(to, prof_pipeline_end(&line));
	prof_buf_putc(to, '\n');
	prof_buf_free(&line.text);
	prof_buf_free(&filters.text);
	prof_buf_free(&operands);
}

const char *prof_session_aim(const struct prof_session *session, const char *start,
			     struct prof_buf *to)
{
	struct prof_buf pattern = { 0 };
	prof_put_exact_pattern(&pattern, session->function ? prof_name_label(session->function)
							   : PROF_TEXT(""));
	to->len = 0;
	prof_buf_printf(to, "%s ", start);
	prof_quote_shell(to, prof_buf_text(&pattern));
	prof_buf_free(&pattern);
	return prof_buf_string(to);
}
