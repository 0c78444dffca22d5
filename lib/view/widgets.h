/* What the views are built of. */
#ifndef PROF_VIEW_WIDGETS_H
#define PROF_VIEW_WIDGETS_H
#include "view/screen.h"

/* The rows of the screen between its bars. */
#define PROF_BODY_TOP 2
int prof_body_height(void);

/* A cursor in more rows than the screen has. Zeroed is at the top. */
struct prof_scroll {
	int64_t top, cursor;
	int64_t count;
	int y, height; /* where the rows are drawn */
};

/* Brings the cursor into the rows, and into sight. */
void prof_scroll_settle(struct prof_scroll *scroll);
/* False if the key moves nothing. A click on the cursor's row is not taken. */
bool prof_scroll_key(struct prof_scroll *scroll, struct prof_key key);

/* A frame of a flame graph or a timeline. */
struct prof_box {
	const struct prof_name *name;
	int y, x, width;
	uint8_t colour; /* 0 to go by the name */
	bool is_selected, is_found, is_pale, is_faint;
};

void prof_box_draw(const struct prof_box *box);
/* The colour of a cost that grew or shrank. */
uint8_t prof_box_colour_of_change(struct prof_num base, struct prof_num now, struct prof_num whole);

/* These take over the keyboard until they are done, above the picture that is there. */

/* Edits the text in the last row. False if the user gave up. */
bool prof_prompt(const char *label, struct prof_buf *text);
/* Shows the lines of the text, wrapped, until a key that does not scroll. */
void prof_page(const char *title, struct prof_text text);
/* The place of the item that was chosen, or -1. */
int64_t prof_menu(const char *title, const struct prof_text *items, size_t count, size_t current);
#endif
