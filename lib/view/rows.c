#include "view/rows.h"

#include "base/unit.h"
#include "report/shorten.h"

#define GROWN 167
#define SHRUNK 68
#define FOUND 170
#define DEEPEST_SHOWN 12 /* levels of indent, beyond which the rows are moved left */

enum column {
	SELF,
	SELF_SHARE,
	TOTAL,
	TOTAL_SHARE,
	CALLS,
	COLUMN_COUNT
};

void prof_put_percent(struct prof_buf *to, struct prof_num part, struct prof_num whole,
		      bool is_change)
{
	struct prof_num percent;
	prof_num_from_wide(is_change ? prof_magnitude(whole) : prof_num_to_wide(whole), &whole);
	if (prof_percent_of(part, whole, &percent))
		prof_buf_printf(to, is_change && !prof_num_is_zero(part) ? "%+.1f%%" : "%.1f%%",
				prof_num_to_double(percent));
	else
		prof_buf_puts(to, is_change && !prof_num_is_zero(part) ? "new" : "-");
}

/* Returns its colour. */
static uint8_t spell(const struct prof_model *model, const struct prof_figures *figures,
		     enum column column, struct prof_buf *to)
{
	const struct prof_num *costs = column < TOTAL ? figures->self : figures->total;
	struct prof_num change = costs[PROF_NEW];
	prof_num_subtract(&change, costs[PROF_BASE]);
	to->len = 0;
	if (column == CALLS ? figures->calls < 0 : column < TOTAL && figures->lacks_self)
		prof_buf_putc(to, '-');
	else if (column == CALLS)
		prof_put_amount(to, prof_num_of(figures->calls), NULL);
	else if (column == SELF || column == TOTAL)
		(model->has_base ? prof_put_change : prof_put_amount)(to, change, model->metric);
	else
		prof_put_percent(to, change,
				 model->has_base ? costs[PROF_BASE] : model->graphs[PROF_NEW].total,
				 model->has_base);
	return !model->has_base || column == CALLS || prof_num_is_zero(change) ? 0
	       : change.whole < 0					       ? SHRUNK
									       : GROWN;
}

struct layout {
	int ends[COLUMN_COUNT]; /* that of a column which is left out is the end before */
	int64_t shift;		/* levels of indent */
};

static const char *head_of(const struct prof_model *model, enum column column)
{
	static const char *const heads[][COLUMN_COUNT] = {
		{ "self", "self%", "total", "total%", "calls" },
		{ "Δself", "Δself%", "Δtotal", "Δtotal%", "calls" },
	};
	return heads[model->has_base][column];
}

/* Wide enough for the whole profile too, so that the columns stay put while it scrolls. */
static struct layout lay_out(const struct prof_model *model, const struct prof_scroll *scroll,
			     struct prof_row (*row_at)(size_t place), struct prof_buf *text)
{
	struct layout layout = { 0 };
	struct prof_figures whole = prof_model_whole(model);
	whole.self[PROF_NEW] = whole.total[PROF_NEW];
	whole.calls = -1;
	int x = -1;
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		spell(model, &whole, column, text);
		int width =
			column == CALLS ? 0 : PROF_MAX((int)text->len, 7 - (column == SELF_SHARE));
		for (int64_t i = scroll->top;
		     i < PROF_MIN(scroll->count, scroll->top + scroll->height); i++) {
			struct prof_row row = row_at((size_t)i);
			if (column == CALLS && (row.figures->calls < 0 || model->has_base))
				continue;
			spell(model, row.figures, column, text);
			width = PROF_MAX(width, PROF_MAX((int)text->len, 5));
		}
		layout.ends[column] = x += width ? width + 1 + (column == TOTAL || !column) : 0;
	}
	if (scroll->count)
		layout.shift = PROF_MAX(row_at((size_t)scroll->cursor).indent - DEEPEST_SHOWN, 0);
	return layout;
}

static void put_right(int y, int end, struct prof_text text, struct prof_style style)
{
	int width = prof_screen_measure(text);
	prof_screen_put(y, end - width, width, text, style);
}

static void draw_row(struct prof_session *session, const struct layout *layout, struct prof_row row,
		     int y, struct prof_style style, struct prof_buf *text)
{
	int width = prof_screen_width(), x = layout->ends[CALLS] + 2;
	prof_screen_fill(y, 0, width, style);
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		struct prof_style coloured = style;
		uint8_t colour = spell(&session->model, row.figures, column, text);
		coloured.foreground = style.is_reversed ? 0 : colour;
		if (!column || layout->ends[column] > layout->ends[column - 1])
			put_right(y, layout->ends[column], prof_buf_text(text), coloured);
	}
	x += (int)PROF_MIN(PROF_MAX(row.indent - layout->shift, 0), width);
	style.is_dim = !style.is_reversed;
	x += prof_screen_puts(y, x, row.indent < layout->shift ? "‹ " : row.prefix, style);
	style.is_dim = false;
	if (prof_session_matches(session, row.figures->name)) {
		style.is_bold = style.is_underlined = true;
		style.foreground = style.is_reversed ? 0 : FOUND;
	}
	text->len = 0;
	prof_shorten(prof_name_label(row.figures->name), (size_t)PROF_MAX(width - x, 1), text);
	prof_screen_put(y, x, width, prof_buf_text(text), style);
}

static void describe(struct prof_session *session, const struct prof_figures *figures)
{
	struct prof_buf *to = &session->status;
	session->function = figures->name;
	if (session->model.has_base) {
		prof_put_comparison(to, figures->total[PROF_BASE], figures->total[PROF_NEW],
				    session->model.metric);
		prof_buf_puts(to, "  ");
	}
	prof_buf_put_text(to, prof_name_label(figures->name));
}

void prof_rows_draw(struct prof_session *session, struct prof_scroll *scroll, size_t count,
		    enum prof_rank rank, struct prof_row (*row_at)(size_t place))
{
	static const enum column ranked[] = { SELF, TOTAL, CALLS };
	scroll->count = (int64_t)count;
	scroll->y = PROF_BODY_TOP + 1;
	scroll->height = prof_body_height() - 1;
	prof_scroll_settle(scroll);
	struct prof_buf text = { 0 };
	struct layout layout = lay_out(&session->model, scroll, row_at, &text);
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		if (!column || layout.ends[column] > layout.ends[column - 1])
			put_right(PROF_BODY_TOP, layout.ends[column],
				  prof_text_of(head_of(&session->model, column)),
				  (struct prof_style){ .is_dim = column != ranked[rank],
						       .is_underlined = column == ranked[rank] });
	prof_screen_puts(PROF_BODY_TOP, layout.ends[CALLS] + 2, "name", PROF_DIM);
	for (int64_t i = scroll->top; i < PROF_MIN(scroll->count, scroll->top + scroll->height);
	     i++) {
		struct prof_row row = row_at((size_t)i);
		draw_row(session, &layout, row, scroll->y + (int)(i - scroll->top),
			 i == scroll->cursor ? PROF_REVERSED : PROF_PLAIN, &text);
		if (i == scroll->cursor)
			describe(session, row.figures);
	}
	if (!count)
		prof_screen_puts(scroll->y + 1, 1, "Nothing has any cost here.", PROF_PLAIN);
	prof_buf_free(&text);
}

bool prof_rows_find(struct prof_session *session, struct prof_scroll *scroll, bool forward,
		    struct prof_row (*row_at)(size_t place))
{
	for (int64_t step = 1; step <= scroll->count; step++) {
		int64_t place =
			(scroll->cursor + (forward ? step : scroll->count - step)) % scroll->count;
		if (prof_session_matches(session, row_at((size_t)place).figures->name)) {
			scroll->cursor = place;
			return true;
		}
	}
	return false;
}
