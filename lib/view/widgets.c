#include "view/widgets.h"

#include "base/hash.h"
#include "report/colour.h"
#include "report/label.h"

#define WHEEL_ROWS 3
#define BLACK 16
#define WHITE 231
#define GREY 250
#define PALE_GREY 246
#define MAGENTA 213

int prof_body_height(void)
{
	return PROF_MAX(prof_screen_height() - PROF_BODY_TOP - 1, 1);
}

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
	return PROF_MAX(PROF_MIN(value, most), least);
}

void prof_scroll_settle(struct prof_scroll *scroll)
{
	scroll->height = PROF_MAX(scroll->height, 1);
	scroll->cursor = clamp(scroll->cursor, 0, scroll->count - 1);
	scroll->top = clamp(scroll->top, scroll->cursor - scroll->height + 1, scroll->cursor);
	scroll->top = clamp(scroll->top, 0, scroll->count - scroll->height);
}

static int64_t rows_paged(int meaning, int height)
{
	return meaning == 'f'			? height
	       : meaning == 'b'			? -height
	       : meaning == 'd'			? (height + 1) / 2
	       : meaning == 'u'			? -(height + 1) / 2
	       : meaning == PROF_KEY_WHEEL_DOWN ? WHEEL_ROWS
	       : meaning == PROF_KEY_WHEEL_UP	? -WHEEL_ROWS
						: 0;
}

bool prof_scroll_key(struct prof_scroll *scroll, struct prof_key key)
{
	int meaning = prof_key_meaning(key);
	int64_t paged = rows_paged(meaning, scroll->height),
		clicked = scroll->top + key.y - scroll->y;
	scroll->top += paged;
	if (paged || meaning == 'j' || meaning == 'k')
		scroll->cursor += paged + (meaning == 'j') - (meaning == 'k');
	else if (meaning == 'g' || meaning == 'G')
		scroll->cursor = meaning == 'g' ? 0 : scroll->count;
	else if (meaning != PROF_KEY_CLICK || clicked == scroll->cursor)
		return false;
	else if (key.y >= scroll->y && key.y < scroll->y + scroll->height &&
		 clicked < scroll->count)
		scroll->cursor = clicked;
	prof_scroll_settle(scroll);
	return true;
}

/* Functions that belong together share a hue, and waiting for messages is red. */
static uint8_t colour_of(const struct prof_name *name, struct prof_text family)
{
	static const uint8_t hues[][3] = {
		{ 215, 216, 222 }, { 114, 150, 151 }, { 110, 111, 153 },
		{ 185, 186, 187 }, { 146, 147, 183 }, { 79, 115, 116 },
		{ 179, 180, 223 }, { 74, 117, 152 },  { 143, 149, 193 }
	};
	static const uint8_t reds[] = { 203, 210, 174 };
	if (prof_frame_is_unresolved(&name->bare))
		return GREY;
	const uint8_t *shades =
		prof_text_is(family, "MPI") || prof_text_starts(family, "nccl")
			? reds
			: hues[prof_hash(family.data, family.len) % PROF_COUNT_OF(hues)];
	return shades[prof_hash(name->text.data, name->text.len) % PROF_COUNT_OF(reds)];
}

uint8_t prof_box_colour_of_change(struct prof_num base, struct prof_num now, struct prof_num whole)
{
	uint32_t colour = prof_colour_of_costs(prof_num_to_double(base), prof_num_to_double(now),
					       prof_num_to_double(whole));
	unsigned cube = 0;
	for (int shift = 16; shift >= 0; shift -= 8)
		cube = 6 * cube + (PROF_MAX(colour >> shift & 255, 75) - 35) / 40;
	return (uint8_t)(BLACK + cube);
}

static struct prof_style style_of(const struct prof_box *box, uint8_t colour)
{
	if (!prof_screen_has_colour())
		return (struct prof_style){
			.is_bold = box->is_selected || box->is_found,
			.is_dim = box->is_pale && !box->is_selected && !box->is_found,
			.is_reversed = box->is_faint ? box->is_selected : !box->is_selected,
			.is_underlined = box->is_selected || box->is_found,
		};
	colour = box->is_found ? MAGENTA : box->is_pale ? PALE_GREY : colour;
	if (box->is_selected)
		return (struct prof_style){ WHITE, 25, .is_bold = true };
	return (struct prof_style){ .foreground = box->is_faint ? colour : BLACK,
				    .background = box->is_faint ? 0 : colour };
}

void prof_box_draw(const struct prof_box *box)
{
	struct prof_buf scratch = { 0 };
	struct prof_text name = prof_name_label(box->name);
	struct prof_label label = prof_label_of(box->name->text, &scratch);
	struct prof_style style =
		style_of(box, box->colour ? box->colour : colour_of(box->name, label.family));
	prof_screen_fill(box->y, box->x, box->width, style);
	if (box->is_faint || box->width > 1 || !prof_screen_has_colour())
		prof_screen_puts(box->y, box->x, box->is_faint ? "╵" : "▏", style);
	int room = box->width - 1;
	if (room > 2)
		prof_screen_put(box->y, box->x + 1, room,
				prof_screen_measure(name) <= room	       ? name
				: prof_screen_measure(label.qualified) <= room ? label.qualified
									       : label.brief,
				style);
	prof_buf_free(&scratch);
}

static void draw_prompt(const char *label, struct prof_text text)
{
	int y = prof_screen_height() - 1, width = prof_screen_width();
	prof_screen_fill(y, 0, width, PROF_PLAIN);
	int x = prof_screen_puts(y, 0, label, PROF_BOLD);
	while (text.len && prof_screen_measure(text) >= width - x) {
		size_t len = PROF_MAX(prof_utf8_length(text), 1);
		text = prof_text_between(text.data + len, text.data + text.len);
	}
	prof_screen_fill(y, x + prof_screen_put(y, x, width, text, PROF_PLAIN), 1, PROF_REVERSED);
}

/* The text that it starts with is an offer, which the first character replaces. */
bool prof_prompt(const char *label, struct prof_buf *text)
{
	for (bool is_offer = true;;) {
		draw_prompt(label, prof_buf_text(text));
		int code = prof_screen_wait().code;
		if (code == '\n')
			return true;
		if (code == PROF_KEY_ESCAPE || code == PROF_KEY_HANGUP ||
		    (code == PROF_KEY_BACKSPACE && !text->len))
			return false;
		if (code == PROF_CONTROL('u') ||
		    (is_offer && code >= ' ' && code != PROF_KEY_BACKSPACE))
			text->len = 0;
		if (code == PROF_KEY_BACKSPACE)
			while (--text->len && (text->data[text->len] & 0xc0) == 0x80)
				continue;
		else if (code >= ' ')
			prof_buf_put_utf8(text, (uint32_t)code);
		is_offer &= code == PROF_KEY_RESIZE || code == PROF_KEY_NONE;
	}
}

static void draw_sheet(const char *title, const char *advice, struct prof_scroll *scroll,
		       const struct prof_text *rows, bool has_cursor)
{
	int width = prof_screen_width();
	prof_scroll_settle(scroll);
	prof_screen_erase();
	prof_screen_fill(0, 0, width, PROF_REVERSED);
	prof_screen_puts(0, 1, title, PROF_REVERSED);
	for (int64_t i = scroll->top; i < PROF_MIN(scroll->count, scroll->top + scroll->height);
	     i++)
		prof_screen_put(scroll->y + (int)(i - scroll->top), 0, width, rows[i],
				has_cursor && i == scroll->cursor ? PROF_REVERSED : PROF_PLAIN);
	int x = prof_screen_puts(prof_screen_height() - 1, 0, advice, PROF_DIM);
	if (scroll->top + scroll->height < scroll->count)
		prof_screen_puts(prof_screen_height() - 1, x, "; space shows more", PROF_DIM);
}

void prof_page(const char *title, struct prof_text text)
{
	struct prof_scroll scroll = { .y = 1 };
	struct prof_text *rows = NULL;
	size_t capacity = 0;
	for (bool stays = true; stays;) {
		scroll.count = 0;
		for (struct prof_text rest = text, line = { 0 };
		     (rest.len || line.len) && PROF_GROW(rows, capacity, scroll.count + 1);) {
			line = line.len ? line : prof_text_cut(&rest, '\n');
			size_t len = prof_screen_fit(line, PROF_MAX(prof_screen_width(), 16)).len;
			rows[scroll.count++] = (struct prof_text){ line.data, len };
			line = prof_text_between(line.data + len, line.data + line.len);
		}
		/* There is no cursor to see, so each step must scroll. */
		scroll.height = prof_screen_height() - 2;
		draw_sheet(title, "Any key goes back", &scroll, rows, false);
		struct prof_key key = prof_screen_wait();
		scroll.cursor = scroll.top + (prof_key_meaning(key) == 'j' ? scroll.height - 1 : 0);
		stays = key.code == PROF_KEY_RESIZE ||
			(key.code != PROF_KEY_CLICK && scroll.count > scroll.height &&
			 prof_scroll_key(&scroll, key));
	}
	free(rows);
}

int64_t prof_menu(const char *title, const struct prof_text *items, size_t count, size_t current)
{
	struct prof_scroll scroll = { .cursor = (int64_t)current, .count = (int64_t)count, .y = 2 };
	for (;;) {
		scroll.height = prof_screen_height() - 3;
		draw_sheet(title, "Enter chooses, and Esc goes back", &scroll, items, true);
		struct prof_key key = prof_screen_wait();
		if (key.code != PROF_KEY_RESIZE && !prof_scroll_key(&scroll, key))
			return count && (key.code == '\n' || key.code == PROF_KEY_CLICK)
				       ? scroll.cursor
				       : -1;
	}
}
