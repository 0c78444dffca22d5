/* Draws functions with their costs, in the columns of prof-topcall. */
#ifndef PROF_VIEW_ROWS_H
#define PROF_VIEW_ROWS_H
#include "view/session.h"

struct prof_row {
	const struct prof_figures *figures;
	const char *prefix; /* of the name */
	int64_t indent;
};

/* Fills the body with so many rows, which `row_at` gives, under the heads of their columns. The
 * function under the cursor becomes the session's. */
void prof_rows_draw(struct prof_session *session, struct prof_scroll *scroll, size_t count,
		    enum prof_rank rank, struct prof_row (*row_at)(size_t place));
/* Moves the cursor to the next row that matches the search. False if there is none. */
bool prof_rows_find(struct prof_session *session, struct prof_scroll *scroll, bool forward,
		    struct prof_row (*row_at)(size_t place));
/* "12.5%", with a sign for a change; or "-". */
void prof_put_percent(struct prof_buf *to, struct prof_num part, struct prof_num whole,
		      bool is_change);
#endif
