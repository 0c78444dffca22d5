#include "view/session.h"

#include <stdarg.h>
#include <time.h>

#include "base/note.h"
#include "base/progress.h"
#include "function/label.h"
#include "view/ask.h"

#define PATIENCE_SECONDS 0.04 /* before progress is shown, and between its steps */
#define BAR_WIDTH 30

static const struct prof_pane *const panes[] = {
	&prof_top_pane,	  &prof_tree_pane,   &prof_bottom_up_pane, &prof_calls_pane,
	&prof_flame_pane, &prof_source_pane, &prof_timeline_pane,
};

static struct {
	size_t pane;
	bool has_begun, has_entered, is_over;
	int tab_ends[PROF_COUNT_OF(panes)];

	struct prof_choice *history;
	size_t history_count, history_capacity;
	bool is_untried; /* the choice has not yet been shown */
	struct prof_set warnings;

	const char *task;
	double next_progress;
	bool is_interrupted;
} state;

void prof_session_say(struct prof_session *session, const char *format, ...)
{
	char text[PROF_ERROR_ROOM];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	session->message.len = 0;
	prof_buf_puts(&session->message, text);
}

bool prof_session_matches(void *context, const struct prof_name *name)
{
	struct prof_session *session = context;
	if (!session->search || !PROF_GROW(session->matches, session->match_capacity, name->id + 1))
		return false;
	if (!session->matches[name->id])
		session->matches[name->id] =
			1 + (prof_function_matches(session->search, name,
						   &(struct prof_error){ 0 }) > 0);
	return session->matches[name->id] > 1;
}

void prof_session_show(const struct prof_pane *pane)
{
	for (state.pane = 0; panes[state.pane] != pane;)
		state.pane++;
	state.has_entered = false;
}

static void adopt(struct prof_session *session, const struct prof_choice *choice)
{
	session->choice = *choice;
	for (size_t i = 0; i < PROF_COUNT_OF(panes); i++)
		panes[i]->forget();
	prof_model_free(&session->model);
	state.has_entered = state.is_untried = false;
}

void prof_session_choose(struct prof_session *session, const struct prof_choice *choice)
{
	if (!PROF_GROW(state.history, state.history_capacity, state.history_count + 1))
		return;
	state.history[state.history_count++] = session->choice;
	adopt(session, choice);
	state.is_untried = true;
}

static void undo(struct prof_session *session)
{
	if (state.history_count)
		adopt(session, &state.history[--state.history_count]);
	else
		prof_session_say(session, "There is nothing to undo");
}

static void draw_tabs(const struct prof_session *session)
{
	int x = 0, width = prof_screen_width();
	prof_screen_fill(0, 0, width, PROF_REVERSED);
	for (size_t i = 0; i < PROF_COUNT_OF(panes); i++) {
		char tab[32];
		snprintf(tab, sizeof tab, " %zu %s ", i + 1, panes[i]->title);
		x += prof_screen_puts(0, x, tab, i == state.pane ? PROF_BOLD : PROF_REVERSED);
		state.tab_ends[i] = x;
	}
	struct prof_text path =
		prof_text_of(session->subject.path_count ? session->subject.paths[0] : "");
	path.len -= prof_text_ends(path, "/");
	path = prof_text_base_name(path);
	int left = width - prof_screen_measure(path) - 1;
	if (left > x)
		prof_screen_put(0, left, width, path, PROF_REVERSED);
}

static void draw_bars(struct prof_session *session)
{
	static const char hint[] = " ? help";
	int width = prof_screen_width(), last = prof_screen_height() - 1;
	draw_tabs(session);
	struct prof_buf chosen = { 0 };
	prof_choice_describe(&session->choice, &chosen);
	int x = prof_screen_put(1, 0, width, prof_buf_text(&session->summary), PROF_BOLD);
	prof_screen_put(1, x, width, prof_buf_text(&chosen),
			(struct prof_style){ .foreground = 172 });
	prof_buf_free(&chosen);
	prof_screen_fill(last, 0, width, PROF_PLAIN);
	x = session->message.len
		    ? prof_screen_put(last, 0, width, prof_buf_text(&session->message),
				      PROF_REVERSED)
		    : prof_screen_put(last, 0, width, prof_buf_text(&session->status), PROF_PLAIN);
	if (x + (int)strlen(hint) < width)
		prof_screen_puts(last, width - (int)sizeof hint, hint, PROF_DIM);
}

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / PROF_BILLION;
}

static void begin_task(const char *task)
{
	state.task = task;
	state.next_progress = now() + PATIENCE_SECONDS;
	state.is_interrupted = false;
}

static int show_progress(void *context, double share, struct prof_error *err)
{
	if (!state.task || now() < state.next_progress)
		return 0;
	begin_task(state.task);
	struct prof_buf text = { 0 };
	prof_buf_printf(&text, "%s ", state.task);
	for (int i = 0; i < BAR_WIDTH; i++) {
		bool is_done =
			share < 0 ? i == (int)(now() * 10) % BAR_WIDTH : i < share * BAR_WIDTH;
		prof_buf_puts(&text, is_done ? "█" : "░");
	}
	if (share >= 0)
		prof_buf_printf(&text, " %.0f%%", 100 * share);
	prof_screen_erase();
	draw_tabs(context);
	prof_screen_put(prof_screen_height() / 2,
			PROF_MAX((prof_screen_width() - BAR_WIDTH - 14) / 2, 0),
			prof_screen_width(), prof_buf_text(&text), PROF_PLAIN);
	prof_screen_puts(prof_screen_height() - 1, 0, "Esc stops", PROF_DIM);
	prof_buf_free(&text);
	state.is_interrupted = prof_screen_expects(state.has_begun ? "q7\033" : "q\033");
	return state.is_interrupted ? prof_fail(err, "stopped") : 0;
}

/* Every reading repeats the input's warnings. Each is shown once, and once more at the end. */
static void take_notes(struct prof_session *session)
{
	size_t count;
	const struct prof_note *notes = prof_notes(&count);
	for (size_t i = count; i--;) {
		const char *text = notes[i].text;
		if (!notes[i].is_warning ||
		    prof_set_find(&state.warnings, text, strlen(text)) != PROF_SET_NONE)
			continue;
		prof_session_say(session, "Warning: %s", text);
		if (!state.history_count)
			prof_set_add(&state.warnings, text, strlen(text));
	}
	prof_notes_clear();
}

static int load(struct prof_session *session)
{
	struct prof_model *model = &session->model;
	if (model->is_loaded)
		return 0;
	begin_task("Summing");
	int result = prof_model_load(model, session->run,
				     session->base.path_count ? &session->base : NULL,
				     &session->subject, &session->choice);
	if (result < 0)
		prof_model_free(model);
	return result;
}

static int draw_pane(struct prof_session *session)
{
	const struct prof_pane *pane = panes[state.pane];
	const struct prof_model *model = &session->model;
	session->status.len = session->summary.len = 0;
	begin_task(pane->needs_model ? "Reading" : NULL);
	if ((pane->needs_model && load(session) < 0) ||
	    (!state.has_entered && pane->enter && pane->enter(session) < 0))
		return -1;
	state.has_entered = true;
	if (pane->needs_model) {
		struct prof_figures whole = prof_model_whole(model);
		prof_put_metric_prefix(&session->summary, model->metric);
		if (model->has_base)
			prof_put_comparison(&session->summary, whole.total[PROF_BASE],
					    whole.total[PROF_NEW], model->metric);
		else
			prof_put_amount(&session->summary, whole.total[PROF_NEW], model->metric);
	}
	prof_screen_erase();
	return pane->draw(session);
}

/* A choice that cannot be shown is taken back. */
static void draw(struct prof_session *session)
{
	if (draw_pane(session) == 0) {
		state.is_untried = false;
		take_notes(session);
	} else if (state.is_untried && !state.is_interrupted) {
		prof_session_say(session, "%s", session->run->error.cause);
		undo(session);
		prof_notes_clear();
		session->run->error = (struct prof_error){ 0 };
		if (draw_pane(session) < 0)
			prof_screen_erase();
		prof_notes_clear();
	} else {
		char text[PROF_ERROR_ROOM];
		prof_error_describe(&session->run->error, text);
		prof_screen_erase();
		prof_screen_puts(PROF_BODY_TOP + 1, 0,
				 state.is_interrupted ? "Stopped. Enter reads it again." : text,
				 PROF_PLAIN);
		prof_notes_clear();
		state.has_entered = false;
	}
	session->run->error = (struct prof_error){ 0 };
	draw_bars(session);
}

static void print_pipeline(struct prof_session *session)
{
	struct prof_buf *out = &session->run->out->buf;
	size_t start = out->len;
	panes[state.pane]->spell(session, out);
	prof_page("This gives what was on the screen. It is printed again when you quit.",
		  (struct prof_text){ prof_buf_string(out) + start, out->len - start });
}

static int find(struct prof_session *session, bool forward)
{
	int found = session->search ? panes[state.pane]->find(session, forward) : 0;
	if (!found)
		prof_session_say(session,
				 session->search ? "Nothing here matches" : "/ starts a search");
	return found;
}

/* False if the key is not about the views themselves. */
static bool turn(struct prof_key key)
{
	size_t count = PROF_COUNT_OF(panes), next = 0;
	if (key.code == PROF_KEY_CLICK && key.y == 0)
		while (next < count && key.x >= state.tab_ends[next])
			next++;
	else if (key.code == '\t' || key.code == PROF_KEY_BACK_TAB)
		next = (state.pane + (key.code == '\t' ? 1 : count - 1)) % count;
	else
		next = (size_t)(key.code - '1');
	if (next < count)
		prof_session_show(panes[next]);
	return next < count;
}

/* These need a view that has been drawn. */
static int press_in_pane(struct prof_session *session, struct prof_key key)
{
	switch (key.code) {
	case '/':
		return prof_ask_search(session) ? find(session, true) : 0;
	case 'n':
	case 'N':
		return find(session, key.code == 'n');
	case 'p':
		print_pipeline(session);
		return 0;
	default:
		return panes[state.pane]->press(session, key);
	}
}

static int press(struct prof_session *session, struct prof_key key)
{
	switch (prof_key_meaning(key)) {
	case 'q':
		state.is_over = true;
		break;
	case '?':
		prof_show_help();
		break;
	case 'F':
	case 'H':
	case 'I':
		prof_ask_rule(session, key.code == 'F'	 ? PROF_RULE_FOCUS
				       : key.code == 'H' ? PROF_RULE_HIDE
							 : PROF_RULE_IGNORE);
		break;
	case 't':
		prof_ask_threads(session, panes[state.pane] == &prof_timeline_pane);
		break;
	case 'w':
		prof_ask_window(session);
		break;
	case 'm':
		if (load(session) < 0)
			return -1;
		prof_ask_metric(session);
		break;
	case PROF_KEY_BACKSPACE:
		undo(session);
		break;
	case 'U':
		prof_session_choose(session,
				    &(struct prof_choice){ .metric = session->choice.metric });
		break;
	case PROF_KEY_ESCAPE:
		prof_pattern_free(session->search);
		session->search = NULL;
		break;
	case PROF_CONTROL('l'):
		prof_screen_spoil();
		break;
	default:
		return turn(key) || !state.has_entered ? 0 : press_in_pane(session, key);
	}
	return 0;
}

static void converse(struct prof_session *session)
{
	state.has_begun = true;
	for (bool redraws = true; !state.is_over;) {
		if (redraws)
			draw(session);
		struct prof_key key = prof_screen_wait();
		/* The key that stopped a reading must not start it again. */
		redraws = !state.is_interrupted || key.code != PROF_KEY_ESCAPE;
		if (key.code != PROF_KEY_RESIZE)
			session->message.len = 0;
		if (redraws && press(session, key) < 0)
			prof_session_say(session, "%s", session->run->error.cause);
	}
}

/* What fails here is the program's failure. */
static int begin(struct prof_session *session)
{
	begin_task("Indexing");
	if ((session->base.path_count && prof_subject_prepare(&session->base, session->run) < 0) ||
	    prof_subject_prepare(&session->subject, session->run) < 0)
		return -1;
	prof_screen_spoil();
	int has_spans = prof_timeline_has_spans(session);
	if (has_spans < 0)
		return -1;
	prof_session_show(has_spans && !session->base.path_count ? &prof_timeline_pane
								 : &prof_top_pane);
	return panes[state.pane]->needs_model ? load(session) : 0;
}

int prof_session_run(struct prof_session *session)
{
	int result = prof_screen_open(&session->run->error);
	prof_progress_watch(show_progress, session);
	if (result == 0 && (result = begin(session)) == 0)
		converse(session);
	result = state.is_interrupted ? 0 : result;
	prof_progress_watch(NULL, NULL);
	prof_screen_close();
	for (uint32_t i = 0; i < state.warnings.count; i++)
		prof_warn(1, "%s", state.warnings.keys[i].data);
	adopt(session, &(struct prof_choice){ 0 });
	prof_timeline_close();
	prof_subject_free(&session->subject);
	prof_subject_free(&session->base);
	prof_pattern_free(session->search);
	free(session->matches);
	prof_buf_free(&session->status);
	prof_buf_free(&session->message);
	prof_buf_free(&session->summary);
	prof_set_free(&state.warnings);
	free(state.history);
	return result;
}
