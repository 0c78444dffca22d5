/* The flame graph, hanging from its root. */
#include <math.h>

#include "view/rows.h"

static struct prof_forest *forest; /* NULL until it is entered */
static uint32_t zoomed, selected;
static struct prof_scroll scroll; /* through the levels */

/* As they were last drawn: level by level, from left to right. */
static struct placed {
	uint32_t twig;
	double left; /* in columns, before rounding */
	int x, width;
	int narrow_x, narrow_end; /* the columns of its children that are too narrow for a box */
} * boxes;
static size_t count, capacity;

static double size_of(uint32_t twig)
{
	return (double)prof_magnitude(forest->twigs[twig].figures.total[PROF_NEW]);
}

static void place(uint32_t twig, double left, double right)
{
	int x = (int)lround(left), width = (int)lround(right) - x;
	if (width > 0 && PROF_GROW(boxes, capacity, count + 1))
		boxes[count++] =
			(struct placed){ .twig = twig, .left = left, .x = x, .width = width };
}

static int lay_out(struct prof_error *err)
{
	double width = prof_screen_width(), scale = width / fmax(size_of(zoomed), 1);
	count = forest->twigs[zoomed].depth + 1;
	if (!PROF_GROW(boxes, capacity, count))
		return prof_fail_memory(err);
	for (uint32_t at = zoomed, level = (uint32_t)count; level--; at = forest->twigs[at].parent)
		boxes[level] = (struct placed){ .twig = at, .width = (int)width };
	for (size_t i = count - 1; i < count; i++) {
		struct placed box = boxes[i];
		if (prof_forest_grow(forest, box.twig, err) < 0)
			return -1;
		const struct prof_twig *twig = &forest->twigs[box.twig];
		double left = box.left, end = box.x + box.width, narrow = 0;
		for (uint32_t child = twig->first_child;
		     child < twig->first_child + twig->child_count; child++) {
			double columns = size_of(child) * scale;
			if (columns >= 1)
				place(child, left, fmin(left + columns, end));
			*(columns >= 1 ? &left : &narrow) += columns;
		}
		boxes[i].narrow_x = (int)lround(left);
		boxes[i].narrow_end = (int)lround(fmin(left + narrow, end));
	}
	return 0;
}

static const struct placed *box_of(uint32_t twig)
{
	for (size_t i = 0; i < count; i++)
		if (boxes[i].twig == twig)
			return &boxes[i];
	return NULL;
}

static int enter(struct prof_session *session)
{
	return (forest = prof_model_forest(&session->model, false, &session->run->error)) ? 0 : -1;
}

static void describe(struct prof_session *session)
{
	const struct prof_model *model = &session->model;
	const struct prof_figures *figures = &forest->twigs[selected].figures;
	struct prof_buf *to = &session->status;
	if (model->has_base) {
		prof_put_comparison(to, figures->total[PROF_BASE], figures->total[PROF_NEW],
				    model->metric);
	} else {
		prof_put_amount(to, figures->total[PROF_NEW], model->metric);
		prof_buf_puts(to, " (");
		prof_put_percent(to, figures->total[PROF_NEW], model->graphs[PROF_NEW].total,
				 false);
		prof_buf_puts(to, "), self ");
		prof_put_amount(to, figures->self[PROF_NEW], model->metric);
	}
	prof_buf_puts(to, "  ");
	prof_buf_put_text(to, prof_name_label(figures->name));
	session->function = selected ? figures->name : session->function;
}

static int draw(struct prof_session *session)
{
	if (lay_out(&session->run->error) < 0)
		return -1;
	while (!box_of(selected))
		selected = forest->twigs[selected].parent;
	scroll.count = forest->twigs[boxes[count - 1].twig].depth + 1;
	scroll.cursor = forest->twigs[selected].depth;
	scroll.y = PROF_BODY_TOP;
	scroll.height = prof_body_height();
	prof_scroll_settle(&scroll);
	for (size_t i = 0; i < count; i++) {
		const struct prof_twig *twig = &forest->twigs[boxes[i].twig];
		const struct prof_num *total = twig->figures.total;
		int64_t below = twig->depth + 1 - scroll.top;
		for (int x = boxes[i].narrow_x;
		     below >= 0 && below < scroll.height && x < boxes[i].narrow_end; x++)
			prof_screen_puts(scroll.y + (int)below, x, "░", PROF_DIM);
		if (twig->depth < scroll.top || twig->depth >= scroll.top + scroll.height)
			continue;
		prof_box_draw(&(struct prof_box){
			.name = twig->figures.name,
			.y = scroll.y + (int)(twig->depth - scroll.top),
			.x = boxes[i].x,
			.width = boxes[i].width,
			.colour = session->model.has_base
					  ? prof_box_colour_of_change(
						    total[PROF_BASE], total[PROF_NEW],
						    forest->twigs->figures.total[PROF_NEW])
					  : 0,
			.is_selected = boxes[i].twig == selected,
			.is_found =
				twig->depth && prof_session_matches(session, twig->figures.name),
			.is_pale = twig->depth < PROF_MAX(forest->twigs[zoomed].depth, 1),
		});
	}
	describe(session);
	return 0;
}

/* The box on that level that is nearest to the column. */
static uint32_t nearest(int64_t level, int x)
{
	uint32_t best = selected;
	int least = INT32_MAX;
	for (size_t i = 0; i < count; i++) {
		int distance = PROF_MAX(boxes[i].x - x, x - (boxes[i].x + boxes[i].width - 1));
		if (forest->twigs[boxes[i].twig].depth == level && distance < least) {
			least = distance;
			best = boxes[i].twig;
		}
	}
	return best;
}

static int press(struct prof_session *session, struct prof_key key)
{
	(void)session;
	const struct placed *box = box_of(selected);
	int meaning = prof_key_meaning(key);
	if (meaning == PROF_KEY_CLICK) {
		uint32_t clicked = nearest(scroll.top + key.y - scroll.y, key.x);
		zoomed = clicked == selected ? selected : zoomed;
		selected = clicked;
	} else if (prof_scroll_key(&scroll, key)) {
		selected = nearest(scroll.cursor, box->x);
	} else if (meaning == 'h' || meaning == 'l') {
		const struct placed *next = meaning == 'l' ? box + 1 : box - (box > boxes);
		if (next < boxes + count && forest->twigs[next->twig].depth == scroll.cursor)
			selected = next->twig;
	} else if (meaning == '\n' || meaning == '+') {
		zoomed = selected;
	} else if (meaning == '-' || meaning == '0') {
		/* Out as far as it takes to see more. */
		for (double size = size_of(zoomed);
		     zoomed && (meaning == '0' || size_of(zoomed) < 1.2 * size);)
			zoomed = forest->twigs[zoomed].parent;
	}
	return 0;
}

/* A match that is too narrow to be seen is zoomed to. */
static int find(struct prof_session *session, bool forward)
{
	struct prof_error *err = &session->run->error;
	int64_t found =
		prof_forest_find(forest, selected, forward, prof_session_matches, session, err);
	if (found <= 0)
		return (int)found;
	selected = (uint32_t)found;
	if (!box_of(selected))
		for (zoomed = selected;
		     zoomed && size_of(forest->twigs[zoomed].parent) < 10 * size_of(selected);)
			zoomed = forest->twigs[zoomed].parent;
	return 1;
}

static void spell(struct prof_session *session, struct prof_buf *to)
{
	static const char program[] = "prof-emit-flame -o flame.svg";
	prof_session_spell(session, &session->choice, program, program, to);
}

static void forget(void)
{
	free(boxes);
	boxes = NULL;
	count = capacity = zoomed = selected = 0;
}

const struct prof_pane prof_flame_pane = { "Flame", true, enter, draw, press, find, spell, forget };
