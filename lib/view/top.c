/* The ranking. */
#include "view/rows.h"

static struct prof_figure_list list;
static struct prof_scroll scroll;
static enum prof_rank rank;

static struct prof_row row_at(size_t place)
{
	return (struct prof_row){ &list.items[place], "", 0 };
}

static int enter(struct prof_session *session)
{
	if (!list.count)
		prof_model_rank(&session->model, rank, &list);
	return 0;
}

static int draw(struct prof_session *session)
{
	prof_rows_draw(session, &scroll, list.count, rank, row_at);
	return 0;
}

static void forget(void)
{
	free(list.items);
	list = (struct prof_figure_list){ 0 };
	scroll = (struct prof_scroll){ 0 };
}

static int press(struct prof_session *session, struct prof_key key)
{
	if (prof_scroll_key(&scroll, key))
		return 0;
	if (key.code == 's') {
		bool has_calls = list.count && list.items[0].calls >= 0 && !session->model.has_base;
		rank = (rank + 1) % (has_calls ? PROF_RANK_CALLS + 1 : PROF_RANK_CALLS);
		forget();
		prof_model_rank(&session->model, rank, &list);
	} else if (key.code == '\n' || key.code == PROF_KEY_CLICK || prof_key_meaning(key) == 'l') {
		prof_session_show(&prof_calls_pane);
	}
	return 0;
}

static int find(struct prof_session *session, bool forward)
{
	return prof_rows_find(session, &scroll, forward, row_at);
}

static void spell(struct prof_session *session, struct prof_buf *to)
{
	static const char *const sorts[] = { "", " --sort total", " --sort calls" };
	char programs[2][64];
	for (size_t i = 0; i < PROF_COUNT_OF(programs); i++)
		snprintf(programs[i], sizeof programs[i], "%s%s -n %jd",
			 i ? "prof-topcall" : "prof-diff", sorts[rank],
			 (intmax_t)(scroll.top + scroll.height));
	prof_session_spell(session, &session->choice, programs[0], programs[1], to);
}

const struct prof_pane prof_top_pane = { "Top", true, enter, draw, press, find, spell, forget };
