#include "view/ask.h"

#include <ctype.h>

#include "base/unit.h"
#include "base/words.h"

static const char help[] =
	"1-7 Tab   the views                   j k ↓ ↑    a row down, up\n"
	"/ n N     search, next, previous      f b d u    a page, half a page\n"
	"p         print the pipeline          g G        the first row, the last\n"
	"q         quit                        the mouse  selects, opens and scrolls\n"
	"\n"
	"In all views                          Top, Tree, Bottom-up, Calls\n"
	"F         focus on a function         Enter      go to its calls; fold, unfold\n"
	"H         hide a function's frames    l h        unfold, fold\n"
	"I         ignore its stacks           *          unfold the heaviest path\n"
	"t         choose threads              s          rank by self, total or calls\n"
	"w         choose a window of time\n"
	"m         choose the metric           Flame, Timeline\n"
	"Backspace undo the last of these      h j k l    from box to box\n"
	"U         undo them all               Enter      zoom to the box\n"
	"                                      + - 0      zoom in, out, to the whole\n"
	"Source\n"
	"a         lines or instructions       Timeline\n"
	"c         show or hide cold rows      < >        earlier, later\n"
	"h l       scroll sideways             o O        open a lane, all lanes\n"
	"                                      i          all about the span\n";

void prof_show_help(void)
{
	prof_page("Keys", prof_text_of(help));
}

/* NULL if the user gave up. It frees the offer. */
static const struct prof_name *ask(const char *label, struct prof_buf *offer)
{
	const struct prof_name *answer =
		prof_prompt(label, offer) ? prof_name(prof_buf_text(offer)) : NULL;
	prof_buf_free(offer);
	return answer;
}

void prof_ask_rule(struct prof_session *session, enum prof_rule rule)
{
	struct prof_choice choice = session->choice;
	if (choice.step_count == PROF_MOST_STEPS) {
		prof_session_say(session, "There can be %d such filters; U undoes them",
				 PROF_MOST_STEPS);
		return;
	}
	struct prof_buf offer = { 0 };
	char label[16];
	snprintf(label, sizeof label, "%s: ", prof_rule_name(rule));
	if (session->function)
		prof_put_exact_pattern(&offer, session->function->text);
	const struct prof_name *pattern = ask(label, &offer);
	if (!pattern || !pattern->text.len)
		return;
	choice.steps[choice.step_count++] = (struct prof_choice_step){ rule, pattern };
	choice.estimates |= session->model.graphs[PROF_NEW].has_arcs;
	prof_session_choose(session, &choice);
}

void prof_ask_threads(struct prof_session *session, bool offers_lane)
{
	struct prof_choice choice = session->choice;
	struct prof_buf offer = { 0 };
	if (offers_lane)
		prof_timeline_offer(&(struct prof_choice){ 0 }, &offer);
	else
		prof_buf_put_text(&offer, prof_name_text(choice.threads));
	const struct prof_name *pattern =
		ask("threads (a pattern for NAME or PID/TID/NAME): ", &offer);
	choice.threads = pattern && pattern->text.len ? pattern : NULL;
	if (pattern)
		prof_session_choose(session, &choice);
}

static bool take_time(struct prof_text *rest, int64_t *time)
{
	struct prof_text word = prof_first_word(rest);
	struct prof_num number = { 0 };
	prof_text_skip(&word, "+");
	bool is_time = prof_parse_quantity(word, PROF_TIME, &number);
	*time = number.whole;
	return is_time && *time >= 0;
}

void prof_ask_window(struct prof_session *session)
{
	struct prof_choice choice = session->choice;
	struct prof_buf offer = { 0 };
	prof_timeline_offer(&choice, NULL);
	if (choice.has_window) {
		prof_put_exact_moment(&offer, choice.start, "");
		prof_buf_putc(&offer, ' ');
		prof_put_exact_moment(&offer, choice.end, "");
	}
	const struct prof_name *answer = ask("window (START END, from the beginning): ", &offer);
	if (!answer)
		return;
	struct prof_text rest = answer->text;
	choice.has_window = prof_text_trim(rest).len;
	if (!choice.has_window ||
	    (take_time(&rest, &choice.start) && take_time(&rest, &choice.end) &&
	     !prof_text_trim(rest).len && choice.start < choice.end))
		prof_session_choose(session, &choice);
	else
		prof_session_say(session,
				 "A window is two times such as 1.5s 2s, the earlier first");
}

void prof_ask_metric(struct prof_session *session)
{
	const struct prof_model *model = &session->model;
	struct prof_text *items = prof_alloc(model->metric_count + 1, sizeof *items);
	size_t current = 0;
	for (size_t i = 0; items && i < model->metric_count; i++) {
		items[i] = model->metrics[i]->column;
		current = model->metric && model->metrics[i]->name == model->metric->name ? i
											  : current;
	}
	int64_t place = items ? prof_menu("Metric", items, model->metric_count, current) : -1;
	free(items);
	if (place < 0)
		return;
	struct prof_choice choice = session->choice;
	choice.metric = model->metrics[place]->name;
	prof_session_choose(session, &choice);
}

/* As in less -i, a pattern without capitals matches either case. */
bool prof_ask_search(struct prof_session *session)
{
	const struct prof_name *source = ask("/", &(struct prof_buf){ 0 });
	if (!source)
		return false;
	unsigned flags = PROF_PATTERN_CASELESS;
	for (size_t i = 0; i < source->text.len; i++)
		flags = isupper((unsigned char)source->text.data[i]) ? 0 : flags;
	struct prof_error err = { 0 };
	prof_pattern_free(session->search);
	session->search = source->text.len ? prof_pattern_new(source->text, flags, &err) : NULL;
	if (session->matches)
		memset(session->matches, 0, session->match_capacity);
	prof_session_say(session, "%s", err.cause);
	return session->search;
}
