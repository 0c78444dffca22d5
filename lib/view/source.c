/* A function's lines or instructions: the page that prof-annotate writes. */
#include <unistd.h>

#include "base/temporary.h"
#include "base/words.h"
#include "report/annotate/annotate.h"
#include "view/session.h"

#define SIDEWAYS 16
#define HOT 167
#define HOT_PERCENT 5

static struct prof_annotate_options options = { .most_functions = 1,
						.min_share = 0.005,
						.context = 3,
						.shows_all = true,
						.has_one_input = true };
static const struct prof_name *function; /* whose page this is, if there are lines */
static struct prof_buf page;
static struct prof_text *lines;
static size_t capacity;
static struct prof_scroll scroll;
static int left;

static int annotate(struct prof_session *session, struct prof_output *out)
{
	struct prof_run *run = session->run;
	struct prof_request given = run->request;
	struct prof_subject_files files = prof_subject_files(&session->subject, &given);
	struct prof_sieve sieve;
	int result = prof_sieve_init(&sieve, &session->choice, &run->error);
	if (result == 0) {
		run->request = files.request;
		prof_sieve_request(&sieve, &run->request);
		struct prof_sink *chain =
			prof_sieve_filter(&sieve, prof_annotate_new(&options, out));
		result = prof_run_read_paths(run, files.paths, files.count, chain) < 0 ||
					 prof_run_finish(run, chain) < 0
				 ? -1
				 : prof_output_flush(out, &run->error);
		prof_sink_destroy(chain);
		run->request = given;
	}
	prof_sieve_free(&sieve);
	/* The report has taken its own labels off the names, and with them the model's. */
	prof_functions_label(&session->model.comparison.functions);
	return result;
}

static int make_page(struct prof_session *session)
{
	struct prof_error *err = &session->run->error;
	page.len = 0;
	if (function)
		prof_put_exact_pattern(&page, prof_name_label(function));
	options.functions = function ? prof_pattern_new(prof_buf_text(&page), 0, err) : NULL;
	options.metric = session->model.metric ? session->model.metric->name->text.data : NULL;
	struct prof_output out = { .name = "TMPDIR", .fd = prof_spill_open(err) };
	int result = out.fd < 0 || (function && !options.functions) ? -1 : annotate(session, &out);
	page.len = 0;
	if (result == 0)
		result = prof_buf_reserve(&page, out.flushed)
				 ? prof_spill_read(out.fd, 0, page.data, out.flushed, err)
				 : prof_fail_memory(err);
	page.len = result == 0 ? out.flushed : 0;
	if (out.fd >= 0)
		close(out.fd);
	prof_buf_free(&out.buf);
	prof_pipe_ring_free(&out.ring);
	prof_pattern_free(options.functions);
	return result;
}

/* The share of its function that a row starts with, or 0. */
static double share_of(struct prof_text line)
{
	struct prof_text word = prof_first_word(&line);
	struct prof_num share;
	return prof_text_ends(word, "%") &&
			       prof_num_parse((struct prof_text){ word.data, word.len - 1 }, 0,
					      &share) == PROF_PARSE_PLAIN
		       ? prof_num_to_double(share)
		       : 0;
}

/* It opens at the hottest row. */
static int enter(struct prof_session *session)
{
	if (scroll.count && function == session->function)
		return 0;
	function = session->function;
	scroll = (struct prof_scroll){ 0 };
	if (make_page(session) < 0) {
		options.view = PROF_ANNOTATE_AUTO;
		return -1;
	}
	for (struct prof_text rest = prof_buf_text(&page);
	     rest.len && PROF_GROW(lines, capacity, scroll.count + 1); scroll.count++) {
		lines[scroll.count] = prof_text_cut(&rest, '\n');
		if (share_of(lines[scroll.count]) > share_of(lines[scroll.cursor]))
			scroll.cursor = scroll.count;
	}
	scroll.top = scroll.cursor - prof_body_height() / 2;
	return 0;
}

static bool matches(const struct prof_session *session, struct prof_text line)
{
	return session->search &&
	       prof_pattern_match(session->search, line, &(struct prof_error){ 0 }) > 0;
}

static int draw(struct prof_session *session)
{
	scroll.y = PROF_BODY_TOP;
	scroll.height = prof_body_height();
	prof_scroll_settle(&scroll);
	for (int64_t i = scroll.top; i < PROF_MIN(scroll.count, scroll.top + scroll.height); i++) {
		struct prof_text line = lines[i];
		bool is_hot = share_of(line) >= HOT_PERCENT;
		struct prof_style style = { .foreground = is_hot && i != scroll.cursor ? HOT : 0,
					    .is_bold = is_hot,
					    .is_reversed = i == scroll.cursor };
		int y = scroll.y + (int)(i - scroll.top);
		prof_screen_fill(y, 0, prof_screen_width(), style);
		style.is_underlined = matches(session, line);
		prof_screen_put(y, 0, prof_screen_width(),
				prof_text_between(line.data + prof_screen_fit(line, left).len,
						  line.data + line.len),
				style);
	}
	if (!scroll.count)
		prof_screen_puts(scroll.y + 1, 1, "This function has no cost of its own to show.",
				 PROF_PLAIN);
	if (function)
		prof_buf_put_text(&session->status, prof_name_label(function));
	return 0;
}

static int press(struct prof_session *session, struct prof_key key)
{
	int meaning = prof_key_meaning(key);
	if (meaning == 'h' || meaning == 'l')
		left = PROF_MAX(left + (meaning == 'l' ? SIDEWAYS : -SIDEWAYS), 0);
	if (prof_scroll_key(&scroll, key) || (meaning != 'a' && meaning != 'c'))
		return 0;
	options.shows_all ^= meaning == 'c';
	if (meaning == 'a')
		options.view = prof_text_holds(prof_buf_text(&page), " address\n")
				       ? PROF_ANNOTATE_LINES
				       : PROF_ANNOTATE_INSTRUCTIONS;
	scroll.count = 0;
	prof_session_show(&prof_source_pane);
	(void)session;
	return 0;
}

static int find(struct prof_session *session, bool forward)
{
	for (int64_t step = 1; step <= scroll.count; step++) {
		int64_t place =
			(scroll.cursor + (forward ? step : scroll.count - step)) % scroll.count;
		if (matches(session, lines[place])) {
			scroll.cursor = place;
			return 1;
		}
	}
	return 0;
}

static void spell(struct prof_session *session, struct prof_buf *to)
{
	static const char *const views[] = { "", " --by instruction", " --by line" };
	char start[64];
	struct prof_buf program = { 0 };
	snprintf(start, sizeof start, "prof-annotate -n 1%s%s%s", views[options.view],
		 options.shows_all ? " --all" : "", function ? " --function" : "");
	prof_session_spell(session, &session->choice, NULL,
			   function ? prof_session_aim(session, start, &program) : start, to);
	prof_buf_free(&program);
}

static void forget(void)
{
	prof_buf_free(&page);
	free(lines);
	lines = NULL;
	capacity = 0;
	scroll.count = 0;
}

const struct prof_pane prof_source_pane = {
	"Source", true, enter, draw, press, find, spell, forget
};
