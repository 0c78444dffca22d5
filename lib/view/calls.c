/* One function between its callers and its callees. */
#include "view/rows.h"

static struct prof_figure_list list;
static struct prof_scroll scroll;
static size_t middle;

static struct prof_row row_at(size_t place)
{
	const char *prefix = place < middle ? "caller  " : place > middle ? "callee  " : "";
	return (struct prof_row){ &list.items[place], prefix, place == middle ? 0 : 2 };
}

static void add(struct prof_figures figures)
{
	if (PROF_GROW(list.items, list.capacity, list.count + 1))
		list.items[list.count++] = figures;
}

static int enter(struct prof_session *session)
{
	const struct prof_model *model = &session->model;
	list.count = 0;
	if (!session->function) {
		prof_model_rank(model, PROF_RANK_SELF, &list);
		session->function = list.count ? list.items[0].name : NULL;
		list.count = 0;
	}
	if (!session->function)
		return 0;
	prof_model_calls(model, session->function, true, &list);
	/* The heaviest caller stands next to the function. */
	for (size_t i = 0; i < list.count / 2; i++) {
		struct prof_figures upper = list.items[i];
		list.items[i] = list.items[list.count - 1 - i];
		list.items[list.count - 1 - i] = upper;
	}
	middle = list.count;
	add(prof_model_function(model, session->function));
	prof_model_calls(model, session->function, false, &list);
	scroll.cursor = (int64_t)middle;
	scroll.top = scroll.cursor - prof_body_height() / 2;
	return prof_memory_check(&session->run->error);
}

static int draw(struct prof_session *session)
{
	prof_rows_draw(session, &scroll, list.count, PROF_RANK_TOTAL, row_at);
	return 0;
}

static int press(struct prof_session *session, struct prof_key key)
{
	int meaning = prof_key_meaning(key);
	if (prof_scroll_key(&scroll, key))
		return 0;
	if (meaning == 'h')
		prof_session_show(&prof_top_pane);
	else if (meaning != '\n' && meaning != 'l' && meaning != PROF_KEY_CLICK)
		return 0;
	else if ((size_t)scroll.cursor == middle)
		prof_session_show(&prof_source_pane);
	else
		return enter(session);
	return 0;
}

static int find(struct prof_session *session, bool forward)
{
	return prof_rows_find(session, &scroll, forward, row_at);
}

static void spell(struct prof_session *session, struct prof_buf *to)
{
	struct prof_buf program = { 0 };
	session->function = list.count ? list.items[middle].name : NULL;
	for (int is_lower = 0; is_lower < 2; is_lower++)
		prof_session_spell(session, &session->choice, "prof-diff --format stream",
				   prof_session_aim(session,
						    is_lower ? "prof-topcall -n 0 --callees"
							     : "prof-topcall -n 0 --callers",
						    &program),
				   to);
	prof_buf_free(&program);
}

static void forget(void)
{
	free(list.items);
	list = (struct prof_figure_list){ 0 };
}

const struct prof_pane prof_calls_pane = { "Calls", true, enter, draw, press, find, spell, forget };
