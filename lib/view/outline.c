/* The call tree as an outline, from the roots down or from the leaves up. */
#include "view/rows.h"

static struct outline {
	bool bottom_up;
	struct prof_forest *forest; /* NULL until it is entered */
	uint32_t *twigs;	    /* of the rows */
	size_t count, capacity;
	struct prof_scroll scroll;
} outlines[] = { { .bottom_up = false }, { .bottom_up = true } }, *self;

static struct prof_row row_at(size_t place)
{
	const struct prof_twig *twig = &self->forest->twigs[self->twigs[place]];
	return (struct prof_row){ &twig->figures,
				  twig->has_grown && !twig->child_count ? "  "
				  : twig->is_unfolded			? "▾ "
									: "▸ ",
				  twig->depth - 1 };
}

/* Lists the rows anew, with the cursor on that twig. */
static void list(uint32_t chosen)
{
	struct prof_twig *twigs = self->forest->twigs;
	for (uint32_t at = twigs[chosen].parent; at; at = twigs[at].parent)
		twigs[at].is_unfolded = true;
	self->count = 0;
	for (uint32_t at = twigs->child_count ? twigs->first_child : 0;
	     at && PROF_GROW(self->twigs, self->capacity, self->count + 1);
	     at = twigs[at].is_unfolded && twigs[at].child_count
			  ? twigs[at].first_child
			  : prof_forest_after(self->forest, at)) {
		self->scroll.cursor = at == chosen ? (int64_t)self->count : self->scroll.cursor;
		self->twigs[self->count++] = at;
	}
}

/* Follows the largest children while each has that share of the first. */
static int unfold(uint32_t at, double share, struct prof_error *err)
{
	double least = share * prof_figures_size(&self->forest->twigs[at].figures);
	do {
		if (prof_forest_grow(self->forest, at, err) < 0)
			return -1;
		struct prof_twig *twig = &self->forest->twigs[at];
		twig->is_unfolded = true;
		at = twig->child_count ? twig->first_child : 0;
	} while (at && prof_figures_size(&self->forest->twigs[at].figures) >= least);
	return 0;
}

static int enter(struct prof_session *session, struct outline *outline)
{
	struct prof_error *err = &session->run->error;
	self = outline;
	if (self->forest)
		return 0;
	if (!(self->forest = prof_model_forest(&session->model, self->bottom_up, err)) ||
	    (!self->bottom_up && unfold(0, 0.3, err) < 0))
		return -1;
	list(0);
	return 0;
}

static int enter_top_down(struct prof_session *session)
{
	return enter(session, &outlines[false]);
}

static int enter_bottom_up(struct prof_session *session)
{
	return enter(session, &outlines[true]);
}

/* A row shows whether it has children, so those in sight are grown. */
static int draw(struct prof_session *session)
{
	struct prof_scroll *scroll = &self->scroll;
	scroll->count = (int64_t)self->count;
	scroll->height = prof_body_height() - 1;
	prof_scroll_settle(scroll);
	for (int64_t i = scroll->top; i < PROF_MIN(scroll->count, scroll->top + scroll->height);
	     i++)
		if (prof_forest_grow(self->forest, self->twigs[i], &session->run->error) < 0)
			return -1;
	prof_rows_draw(session, scroll, self->count, PROF_RANK_TOTAL, row_at);
	return 0;
}

static int press(struct prof_session *session, struct prof_key key)
{
	if (!self->count || prof_scroll_key(&self->scroll, key))
		return 0;
	uint32_t at = self->twigs[self->scroll.cursor];
	struct prof_twig *twig = &self->forest->twigs[at];
	bool is_open = twig->is_unfolded && twig->child_count;
	int meaning = prof_key_meaning(key);
	if (meaning == '*' && unfold(at, 0, &session->run->error) < 0)
		return -1;
	if (meaning == 'h' && !is_open && twig->parent)
		at = twig->parent;
	else if (meaning == 'l' && is_open)
		at = twig->first_child;
	else if (meaning == 'h' || meaning == 'l' || meaning == '\n' || meaning == PROF_KEY_CLICK)
		twig->is_unfolded = !is_open && meaning != 'h';
	list(at);
	return 0;
}

static int find(struct prof_session *session, bool forward)
{
	int64_t found =
		prof_forest_find(self->forest, self->count ? self->twigs[self->scroll.cursor] : 0,
				 forward, prof_session_matches, session, &session->run->error);
	if (found > 0)
		list((uint32_t)found);
	return found < 0 ? -1 : found > 0;
}

static void spell(struct prof_session *session, struct prof_buf *to)
{
	char program[64];
	snprintf(program, sizeof program, "prof-topcall --%s -n %zu",
		 self->bottom_up ? "bottom-up" : "tree", PROF_MAX(self->count, 1));
	prof_session_spell(session, &session->choice, "prof-diff --format stream", program, to);
}

static void forget(void)
{
	for (size_t i = 0; i < PROF_COUNT_OF(outlines); i++) {
		free(outlines[i].twigs);
		outlines[i] = (struct outline){ .bottom_up = i };
	}
}

const struct prof_pane prof_tree_pane = { "Tree", true, enter_top_down, draw,
					  press,  find, spell,		forget };
const struct prof_pane prof_bottom_up_pane = { "Bottom-up", true, enter_bottom_up, draw,
					       press,	    find, spell,	   forget };
