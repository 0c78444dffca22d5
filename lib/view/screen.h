/* The terminal, through ncurses. It is put back as it was however the program ends. */
#ifndef PROF_VIEW_SCREEN_H
#define PROF_VIEW_SCREEN_H
#include "record/frame.h"

/* A key is a character, or one of these. */
enum {
	PROF_KEY_NONE = 0,
	PROF_KEY_UP = -1,
	PROF_KEY_DOWN = -2,
	PROF_KEY_LEFT = -3,
	PROF_KEY_RIGHT = -4,
	PROF_KEY_PAGE_UP = -5,
	PROF_KEY_PAGE_DOWN = -6,
	PROF_KEY_HOME = -7,
	PROF_KEY_END = -8,
	PROF_KEY_BACK_TAB = -9,
	PROF_KEY_CLICK = -10,
	PROF_KEY_WHEEL_UP = -11,
	PROF_KEY_WHEEL_DOWN = -12,
	PROF_KEY_RESIZE = -13,
	PROF_KEY_HANGUP = -14,
	PROF_KEY_ESCAPE = 27,
	PROF_KEY_BACKSPACE = 127,
};
#define PROF_CONTROL(letter) ((letter)&31)

struct prof_key {
	int code;
	int y, x; /* of the mouse */
};

/* A colour is one of the terminal's 256, and is left out where the screen has none. */
struct prof_style {
	uint8_t foreground, background; /* 0 for the terminal's own */
	bool is_bold, is_dim, is_reversed, is_underlined;
};
#define PROF_PLAIN ((struct prof_style){ 0 })
#define PROF_BOLD ((struct prof_style){ .is_bold = true })
#define PROF_DIM ((struct prof_style){ .is_dim = true })
#define PROF_REVERSED ((struct prof_style){ .is_reversed = true })

int prof_screen_open(struct prof_error *err);
void prof_screen_close(void);
int prof_screen_height(void);
int prof_screen_width(void);
bool prof_screen_has_colour(void);

/* Starts a new picture, which appears at the next wait for a key. */
void prof_screen_erase(void);
/* The next picture is drawn whole, since something else may have written to the terminal. */
void prof_screen_spoil(void);
void prof_screen_fill(int y, int x, int width, struct prof_style style);
/* Writes any bytes as harmless text, with an ellipsis if they do not fit. Returns the columns. */
int prof_screen_put(int y, int x, int width, struct prof_text text, struct prof_style style);
int prof_screen_puts(int y, int x, const char *text, struct prof_style style);
/* The columns that it would need, as far as a very wide screen has them. */
int prof_screen_measure(struct prof_text text);
/* The start of the text that fits. */
struct prof_text prof_screen_fit(struct prof_text text, int width);

struct prof_key prof_screen_wait(void);
/* Shows the picture, and looks at the keys that have been typed ahead. If one of `codes` is among
 * them, it drops those before it and returns true. */
bool prof_screen_expects(const char *codes);
/* The key of less or vi that means the same: 'j' for the arrow down. */
int prof_key_meaning(struct prof_key key);
#endif
