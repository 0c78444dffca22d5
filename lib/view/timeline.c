/* The timeline: a band for each thread, which shows its innermost frames, or all when it is open.
 */
#include <math.h>

#include "base/quote.h"
#include "base/unit.h"
#include "record/attrs.h"
#include "view/grid.h"
#include "view/session.h"

#define RULER_ROWS 1
#define DETAIL_ROWS 1
#define MOST_OPEN_AT_FIRST 3
#define TICK_COLUMNS 14

static struct prof_bands bands;
static struct prof_grid grid;
static struct prof_scroll scroll; /* through the grid's rows */
static int64_t least, most;	  /* the times that the choice leaves */
static int64_t start, end;
static double cursor; /* a time */
static int gutter, columns;
static struct prof_event event; /* under the cursor */

int prof_timeline_has_spans(struct prof_session *session)
{
	if (session->subject.indexed &&
	    prof_bands_open(&bands, session->subject.indexed, &session->run->error) < 0)
		return -1;
	bool has_spans = false;
	for (size_t i = 0; i < bands.count; i++) {
		has_spans |= !bands.items[i].metric;
		bands.items[i].is_open = bands.count <= MOST_OPEN_AT_FIRST;
	}
	return has_spans;
}

static double column_width(void)
{
	return (double)(end - start) / columns;
}

static int cursor_column(void)
{
	return (int)fmin(fmax((cursor - (double)start) / column_width(), 0), columns - 1);
}

static void move_to_column(int column)
{
	cursor = (double)start + (column + 0.5) * column_width();
}

/* Shows that much time, with the cursor's at that share of the width if the ends allow. */
static void frame(double length, double share)
{
	length = fmin(fmax(length, columns), (double)(most - least));
	start = (int64_t)fmin(fmax(cursor - share * length, (double)least), (double)most - length);
	end = start + (int64_t)length;
	cursor = fmin(fmax(cursor, (double)start), (double)end);
}

static void zoom(double factor)
{
	frame((double)(end - start) * factor, (cursor - (double)start) / (double)(end - start));
}

static void pan(double share)
{
	double length = (double)(end - start), place = (cursor - (double)start) / length;
	cursor += share * length;
	frame(length, place);
}

static int enter(struct prof_session *session)
{
	const struct prof_choice *choice = &session->choice;
	if (grid.is_ready)
		return 0;
	int64_t first = choice->has_window ? choice->start : 0;
	int64_t last = choice->has_window ? PROF_MIN(choice->end, first + (1LL << 53))
					  : PROF_MAX(bands.length, 1);
	if (first != least || last != most) {
		start = least = first;
		end = most = last;
		cursor = (double)start + (double)(end - start) / 2;
	}
	return prof_grid_init(&grid, &bands, choice, &session->run->error);
}

/* The least of 1, 2, 5, 10 and so on that is no less. */
static double round_step(double step)
{
	double power = pow(10, floor(log10(fmax(step, 1))));
	return power * (step <= power ? 1 : step <= 2 * power ? 2 : step <= 5 * power ? 5 : 10);
}

static void draw_ruler(struct prof_buf *text)
{
	double step = round_step(TICK_COLUMNS * column_width());
	for (int64_t i = (int64_t)ceil((double)start / step); (double)i * step < (double)end; i++) {
		text->len = 0;
		prof_buf_puts(text, "▏");
		prof_put_moment(text, (double)i * step, step, " ");
		int x = gutter + (int)(((double)i * step - (double)start) / column_width());
		if (x + (int)text->len - 2 <= prof_screen_width())
			prof_screen_puts(PROF_BODY_TOP, x, prof_buf_string(text), PROF_DIM);
	}
	/* Where the screen lies in the whole. */
	double scale = (gutter - 1) / (double)(most - least);
	for (int x = 0; x < gutter - 1; x++) {
		bool is_shown = x + 1 > (double)(start - least) * scale &&
				x < (double)(end - least) * scale;
		prof_screen_puts(PROF_BODY_TOP, x, is_shown ? "━" : "─",
				 is_shown ? PROF_BOLD : PROF_DIM);
	}
}

static void draw_row(struct prof_session *session, int64_t number, struct prof_buf *text)
{
	struct prof_grid_row row = prof_grid_row(&grid, number);
	int y = scroll.y + (int)(number - scroll.top);
	bool is_current = number == scroll.cursor;
	if (!row.level || number == scroll.top) {
		text->len = 0;
		prof_buf_puts(text, row.band->is_open ? "▾" : "▸");
		prof_grid_put_label(&grid, row.band, text);
		prof_screen_put(y, 0, gutter - 1, prof_buf_text(text),
				row.band == prof_grid_row(&grid, scroll.cursor).band ? PROF_BOLD
										     : PROF_PLAIN);
	}
	for (int x = 0; x < columns;) {
		struct prof_grid_box box = prof_grid_box(&grid, row, x);
		bool is_selected = is_current && x <= cursor_column() && cursor_column() < box.end;
		if (box.name)
			prof_box_draw(&(struct prof_box){
				.name = box.name,
				.y = y,
				.x = gutter + x,
				.width = box.end - x,
				.is_selected = is_selected,
				.is_found = prof_session_matches(session, box.name),
				.is_pale = session->search,
				.is_faint = box.is_faint });
		else if (is_selected)
			prof_screen_fill(y, gutter + cursor_column(), 1, PROF_REVERSED);
		x = box.end;
	}
}

static void put_attrs(struct prof_buf *to, const char *between)
{
	struct prof_buf scratch = { 0 };
	struct prof_attr attr;
	if (event.frame->file) {
		prof_buf_printf(to, "%s%s", between, event.frame->file->text.data);
		if (event.frame->line)
			prof_buf_printf(to, ":%d", event.frame->line);
	}
	for (struct prof_text rest = prof_buf_text(&event.attrs); prof_attrs_next(&rest, &attr);) {
		prof_buf_puts(to, between);
		prof_quote_plain(to, prof_unescape(attr.key, &scratch));
		prof_buf_putc(to, '=');
		prof_quote_plain(to, prof_unescape(attr.value, &scratch));
	}
	prof_buf_free(&scratch);
}

static void put_times(struct prof_buf *to)
{
	prof_buf_puts(to, event.value.metric ? "A sample of " : "");
	if (event.value.metric)
		prof_put_amount(to, event.value.amount, event.value.metric);
	else
		prof_buf_put_quantity(to, event.length, PROF_TEXT("ns"));
	prof_buf_puts(to, " at ");
	prof_put_moment(to, prof_num_to_double(event.start), fmax(column_width() / 10, 1), " ");
}

static int draw_details(struct prof_session *session, struct prof_buf *text)
{
	struct prof_grid_row row = prof_grid_row(&grid, scroll.cursor);
	struct prof_grid_box box = prof_grid_box(&grid, row, cursor_column());
	event.frame = NULL;
	if (box.name && prof_bands_inspect(&bands, row.band, box.name, box.level_in_input, cursor,
					   1.5 * column_width(), &event, &session->run->error) < 0)
		return -1;
	text->len = 0;
	if (event.frame)
		put_times(text);
	else
		prof_put_moment(text, cursor, fmax(column_width(), 1), " ");
	int y = prof_screen_height() - 1 - DETAIL_ROWS, width = prof_screen_width();
	int x = prof_screen_put(y, 0, width, prof_buf_text(text), PROF_PLAIN) + 2;
	prof_screen_put(y, x, width, prof_name_text(box.name), PROF_BOLD);
	session->function = box.name ? box.name : session->function;
	if (row.band->thread)
		prof_buf_put_text(&session->status, row.band->thread->column);
	if (event.frame)
		put_attrs(&session->status, "  ");
	return 0;
}

static int draw(struct prof_session *session)
{
	struct prof_buf text = { 0 };
	scroll.y = PROF_BODY_TOP + RULER_ROWS;
	scroll.height = prof_body_height() - RULER_ROWS - DETAIL_ROWS;
	gutter = PROF_MIN(PROF_MAX(prof_screen_width() / 6, 4), 28);
	columns = PROF_MAX(prof_screen_width() - gutter, 1);
	if (!grid.count) {
		prof_screen_puts(scroll.y, 1, "No thread has spans or timed samples here.",
				 PROF_PLAIN);
		return 0;
	}
	if (prof_grid_paint(&grid, &scroll, start, end, (uint32_t)columns, &session->run->error) <
	    0)
		return -1;
	prof_buf_put_quantity(&session->summary, prof_num_of(end - start), PROF_TEXT("ns"));
	prof_buf_puts(&session->summary, " of ");
	prof_buf_put_quantity(&session->summary, prof_num_of(bands.length), PROF_TEXT("ns"));
	prof_buf_printf(&session->summary, ", %zu lane%s", grid.count, grid.count > 1 ? "s" : "");
	draw_ruler(&text);
	for (int64_t i = scroll.top; i < PROF_MIN(scroll.count, scroll.top + scroll.height); i++)
		draw_row(session, i, &text);
	int result = draw_details(session, &text);
	prof_buf_free(&text);
	return result;
}

static void step_aside(bool forward)
{
	struct prof_grid_row row = prof_grid_row(&grid, scroll.cursor);
	struct prof_grid_box box = prof_grid_box(&grid, row, cursor_column());
	for (int x; (x = forward ? box.end : box.start - 1) >= 0 && x < columns;) {
		if ((box = prof_grid_box(&grid, row, x)).name) {
			move_to_column((box.start + box.end - 1) / 2);
			return;
		}
	}
	move_to_column(forward ? columns - 1 : 0);
	cursor += (forward ? 1 : -1) * column_width();
	frame((double)(end - start), forward ? 0.75 : 0.25);
}

static void open_bands(bool all)
{
	struct prof_band *current = prof_grid_row(&grid, scroll.cursor).band;
	bool opens = !current->is_open;
	for (size_t i = 0; i < grid.count; i++)
		if (all || grid.bands[i] == current)
			grid.bands[i]->is_open = opens;
	scroll.cursor = prof_grid_first_row(&grid, current);
	scroll.top = opens ? scroll.cursor : scroll.top;
}

static void zoom_to_event(void)
{
	double length = event.frame ? prof_num_to_double(event.length) : 0;
	if (length <= 0) {
		zoom(0.25);
		return;
	}
	cursor = prof_num_to_double(event.start) + length / 2;
	frame(1.2 * length, 0.5);
}

static void show_event(void)
{
	struct prof_buf text = { 0 };
	prof_quote_plain(&text, event.frame->name->text);
	prof_buf_puts(&text, "\n\n");
	put_times(&text);
	prof_buf_puts(&text, "\nIt starts at ");
	struct prof_num time = event.start;
	prof_num_add(&time, prof_num_of(bands.origin));
	prof_buf_put_num(&text, time);
	prof_buf_puts(&text, " ns on the input's clock, and lasts ");
	prof_buf_put_num(&text, event.length);
	prof_buf_puts(&text, " ns.\n");
	put_attrs(&text, "\n");
	prof_page(event.value.metric ? "Sample" : "Span", prof_buf_text(&text));
	prof_buf_free(&text);
}

/* Over the picture the wheel zooms, and a second click does. True if the key is used up. */
static bool point(struct prof_key key)
{
	bool is_wheel = key.code == PROF_KEY_WHEEL_UP || key.code == PROF_KEY_WHEEL_DOWN;
	if (key.code != PROF_KEY_CLICK && !(is_wheel && key.x >= gutter))
		return false;
	struct prof_grid_box box =
		prof_grid_box(&grid, prof_grid_row(&grid, scroll.cursor), cursor_column());
	bool is_new_row = !is_wheel && prof_scroll_key(&scroll, key);
	int x = key.x - gutter;
	if (x < 0)
		open_bands(false);
	else if (!is_wheel && !is_new_row && box.start <= x && x < box.end)
		zoom_to_event();
	else
		move_to_column(x);
	if (is_wheel)
		zoom(key.code == PROF_KEY_WHEEL_UP ? M_SQRT1_2 : M_SQRT2);
	return true;
}

static int press(struct prof_session *session, struct prof_key key)
{
	(void)session;
	int meaning = prof_key_meaning(key);
	if (!grid.count || point(key) || prof_scroll_key(&scroll, key))
		return 0;
	if (meaning == 'h' || meaning == 'l')
		step_aside(meaning == 'l');
	else if (meaning == '<' || meaning == '>' || meaning == ',' || meaning == '.')
		pan(meaning == '<' || meaning == ',' ? -0.25 : 0.25);
	else if (meaning == '+' || meaning == '-' || meaning == '0')
		zoom(meaning == '+' ? 0.5 : meaning == '-' ? 2 : HUGE_VAL);
	else if (meaning == 'o' || meaning == 'O')
		open_bands(meaning == 'O');
	else if (meaning == '\n')
		zoom_to_event();
	else if (meaning == 'i' && event.frame)
		show_event();
	return 0;
}

/* Among the boxes in sight, row by row. */
static int find(struct prof_session *session, bool forward)
{
	if (!grid.count)
		return 0;
	int64_t cells = PROF_MIN(scroll.height, scroll.count - scroll.top) * columns;
	int64_t here =
		(scroll.cursor - scroll.top) * columns +
		prof_grid_box(&grid, prof_grid_row(&grid, scroll.cursor), cursor_column()).start;
	for (int64_t step = 1; step <= cells; step++) {
		int64_t cell = (here + (forward ? step : cells - step)) % cells;
		struct prof_grid_box box =
			prof_grid_box(&grid, prof_grid_row(&grid, scroll.top + cell / columns),
				      (int)(cell % columns));
		if (box.name && box.start == cell % columns &&
		    prof_session_matches(session, box.name)) {
			scroll.cursor = scroll.top + cell / columns;
			move_to_column((box.start + box.end - 1) / 2);
			return 1;
		}
	}
	return 0;
}

void prof_timeline_offer(struct prof_choice *choice, struct prof_buf *thread_pattern)
{
	if (!grid.count || !columns)
		return;
	const struct prof_thread *thread = prof_grid_row(&grid, scroll.cursor).band->thread;
	if (thread_pattern && thread) {
		prof_put_exact_pattern(thread_pattern, thread->identity->column);
		thread_pattern->len--; /* under any name */
	}
	if (start == least && end == most)
		return;
	int64_t step = (int64_t)pow(10, floor(log10(fmax(column_width(), 1))));
	choice->has_window = true;
	choice->start = start / step * step;
	choice->end = (end + step - 1) / step * step;
}

static void spell(struct prof_session *session, struct prof_buf *to)
{
	struct prof_choice choice = session->choice;
	prof_timeline_offer(&choice, NULL);
	prof_session_spell(session, &choice, NULL, "prof-emit-flame --chart -o timeline.svg", to);
}

static void forget(void)
{
	prof_grid_free(&grid);
}

void prof_timeline_close(void)
{
	prof_bands_free(&bands);
	prof_buf_free(&event.attrs);
}

const struct prof_pane prof_timeline_pane = { "Timeline", false, enter, draw,
					      press,	  find,	 spell, forget };
