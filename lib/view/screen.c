#include "view/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <termios.h>
#include <unistd.h>

#include "base/quote.h"
#include "base/signals.h"

#define TERMINAL "/dev/tty"
#define MOST_BYTES 4096 /* of a text: more fit on no screen */
#define ESCAPE_MILLISECONDS 25
#define MOUSE_OFF "\033[?1006;1000l"

static struct {
	FILE *file;
	SCREEN *screen;
	bool has_colour;
	struct prof_key ahead[256];
	size_t ahead_count;
	struct prof_buf quoted;

	/* For a signal handler, which cannot call ncurses. */
	volatile sig_atomic_t is_open;
	int fd;
	struct termios modes;
	struct prof_buf farewell;
} terminal;

static void restore(int signal_number)
{
	(void)signal_number;
	if (terminal.is_open &&
	    write(terminal.fd, terminal.farewell.data, terminal.farewell.len) >= 0)
		tcsetattr(terminal.fd, TCSAFLUSH, &terminal.modes);
}

static void prepare_farewell(void)
{
	static const char *const capabilities[] = { "sgr0", "cnorm", "rmkx", "rmcup" };
	prof_buf_puts(&terminal.farewell, has_mouse() ? MOUSE_OFF : "");
	for (size_t i = 0; i < PROF_COUNT_OF(capabilities); i++) {
		const char *text = tigetstr(capabilities[i]);
		prof_buf_puts(&terminal.farewell, text ? text : "");
	}
}

int prof_screen_open(struct prof_error *err)
{
	static struct prof_last_act act = { .handler = restore };
	if (!(terminal.file = fopen(TERMINAL, "r+e")) ||
	    tcgetattr(terminal.fd = fileno(terminal.file), &terminal.modes) < 0)
		return prof_fail_file(err, TERMINAL, "no terminal to draw on: %s", strerror(errno));
	/* Before ncurses, which then leaves these signals alone. */
	prof_on_fatal_signal(&act);
	prof_count_crashes_as_fatal();
	setlocale(LC_CTYPE, "C.UTF-8");
	const char *type = getenv("TERM"), *no_colour = getenv("NO_COLOR");
	if (!(terminal.screen = newterm(NULL, terminal.file, terminal.file)) || !tigetstr("cup"))
		return prof_fail(err, "cannot draw on a terminal of the type '%s'; set TERM",
				 type ? type : "");
	mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	prepare_farewell();
	terminal.is_open = true;
	cbreak();
	noecho();
	keypad(stdscr, true);
	curs_set(0);
	mouseinterval(0);
	set_escdelay(ESCAPE_MILLISECONDS);
	terminal.has_colour = !(no_colour && *no_colour) && start_color() == OK &&
			      use_default_colors() == OK && COLORS == 256;
	return 0;
}

void prof_screen_close(void)
{
	if (terminal.screen) {
		endwin();
		delscreen(terminal.screen);
	}
	terminal.is_open = false;
	if (terminal.file)
		fclose(terminal.file);
	prof_buf_free(&terminal.quoted);
	prof_buf_free(&terminal.farewell);
}

int prof_screen_height(void)
{
	return LINES;
}

int prof_screen_width(void)
{
	return COLS;
}

bool prof_screen_has_colour(void)
{
	return terminal.has_colour;
}

void prof_screen_erase(void)
{
	erase();
}

void prof_screen_spoil(void)
{
	clearok(curscr, true);
}

static void choose_style(struct prof_style style)
{
	int pair = terminal.has_colour && (style.foreground || style.background)
			   ? alloc_pair(style.foreground ? style.foreground : -1,
					style.background ? style.background : -1)
			   : 0;
	pair = PROF_MAX(pair, 0);
	attr_set((style.is_bold ? A_BOLD : 0) | (style.is_dim ? A_DIM : 0) |
			 (style.is_reversed ? A_REVERSE : 0) |
			 (style.is_underlined ? A_UNDERLINE : 0),
		 0, &pair);
}

void prof_screen_fill(int y, int x, int width, struct prof_style style)
{
	choose_style(style);
	for (int i = PROF_MAX(x, 0); i < PROF_MIN(x + width, COLS); i++)
		mvaddch(y, i, ' ');
}

/* Takes a character off the text, and returns its columns. */
static int take_character(struct prof_text *text, wchar_t *character)
{
	size_t len = mbrtowc(character, text->data, text->len, &(mbstate_t){ 0 });
	bool is_valid = len && len <= text->len;
	*text = prof_text_between(text->data + (is_valid ? len : 1), text->data + text->len);
	/* Marks of direction would turn the rest of the row around. */
	if (!is_valid || wcwidth(*character) < 0 ||
	    (*character >= 0x202a && *character <= 0x202e) ||
	    (*character >= 0x2066 && *character <= 0x2069))
		*character = L'?';
	return wcwidth(*character);
}

static struct prof_text quoted(struct prof_text text)
{
	terminal.quoted.len = 0;
	prof_quote_plain(&terminal.quoted,
			 (struct prof_text){ text.data, PROF_MIN(text.len, MOST_BYTES) });
	return prof_buf_text(&terminal.quoted);
}

int prof_screen_measure(struct prof_text text)
{
	int width = 0;
	wchar_t character;
	for (text = quoted(text); text.len;)
		width += take_character(&text, &character);
	return width;
}

struct prof_text prof_screen_fit(struct prof_text text, int width)
{
	struct prof_text rest = text, after = text;
	for (wchar_t character; rest.len; rest = after) {
		take_character(&after, &character);
		if ((width -= prof_screen_measure(prof_text_between(rest.data, after.data))) < 0)
			break;
	}
	return prof_text_between(text.data, rest.data);
}

int prof_screen_put(int y, int x, int width, struct prof_text text, struct prof_style style)
{
	width = PROF_MIN(width, COLS - x);
	if (width <= 0 || move(y, x) == ERR)
		return 0;
	choose_style(style);
	bool is_cut = prof_screen_measure(text) > width;
	int used = 0;
	wchar_t character;
	for (text = prof_buf_text(&terminal.quoted); text.len;) {
		int columns = take_character(&text, &character);
		if (used + columns > width - is_cut)
			break;
		if (used || columns)
			addnwstr(&character, 1);
		used += columns;
	}
	addnwstr(L"…", is_cut);
	return used + is_cut;
}

int prof_screen_puts(int y, int x, const char *text, struct prof_style style)
{
	return prof_screen_put(y, x, COLS, prof_text_of(text), style);
}

static struct prof_key special_key(wint_t code)
{
	static const int codes[][2] = {
		{ KEY_UP, PROF_KEY_UP },
		{ KEY_DOWN, PROF_KEY_DOWN },
		{ KEY_LEFT, PROF_KEY_LEFT },
		{ KEY_RIGHT, PROF_KEY_RIGHT },
		{ KEY_PPAGE, PROF_KEY_PAGE_UP },
		{ KEY_NPAGE, PROF_KEY_PAGE_DOWN },
		{ KEY_HOME, PROF_KEY_HOME },
		{ KEY_END, PROF_KEY_END },
		{ KEY_BTAB, PROF_KEY_BACK_TAB },
		{ KEY_BACKSPACE, PROF_KEY_BACKSPACE },
		{ KEY_ENTER, '\n' },
	};
	for (size_t i = 0; i < PROF_COUNT_OF(codes); i++)
		if ((wint_t)codes[i][0] == code)
			return (struct prof_key){ .code = codes[i][1] };
	MEVENT event;
	if (code != KEY_MOUSE || getmouse(&event) != OK)
		return (struct prof_key){ .code = PROF_KEY_RESIZE }; /* which only redraws */
	return (struct prof_key){ event.bstate & BUTTON1_PRESSED   ? PROF_KEY_CLICK
				  : event.bstate & BUTTON4_PRESSED ? PROF_KEY_WHEEL_UP
				  : event.bstate & BUTTON5_PRESSED ? PROF_KEY_WHEEL_DOWN
								   : PROF_KEY_RESIZE,
				  event.y, event.x };
}

static struct prof_key read_key(bool waits)
{
	wint_t code;
	nodelay(stdscr, !waits);
	errno = 0;
	int kind = get_wch(&code);
	if (kind == KEY_CODE_YES)
		return special_key(code);
	if (kind == OK)
		return (struct prof_key){ .code = code == '\b' ? PROF_KEY_BACKSPACE : (int)code };
	bool is_gone = waits && errno != EINTR && errno != EILSEQ && !isatty(terminal.fd);
	return (struct prof_key){ .code = is_gone ? PROF_KEY_HANGUP : PROF_KEY_NONE };
}

static void drop_ahead(size_t count)
{
	terminal.ahead_count -= count;
	memmove(terminal.ahead, terminal.ahead + count,
		terminal.ahead_count * sizeof *terminal.ahead);
}

struct prof_key prof_screen_wait(void)
{
	if (!terminal.ahead_count)
		return read_key(true);
	struct prof_key key = terminal.ahead[0];
	drop_ahead(1);
	return key;
}

bool prof_screen_expects(const char *codes)
{
	for (struct prof_key key;
	     terminal.ahead_count < PROF_COUNT_OF(terminal.ahead) && (key = read_key(false)).code;)
		terminal.ahead[terminal.ahead_count++] = key;
	/* Those behind other keys may be the letters of a pattern. */
	size_t moves = 0;
	while (moves < terminal.ahead_count && terminal.ahead[moves].code < 0)
		moves++;
	if (moves == terminal.ahead_count || terminal.ahead[moves].code > CHAR_MAX ||
	    !strchr(codes, terminal.ahead[moves].code))
		return false;
	drop_ahead(moves);
	return true;
}

int prof_key_meaning(struct prof_key key)
{
	static const int synonyms[][2] = {
		{ PROF_KEY_DOWN, 'j' },
		{ PROF_CONTROL('e'), 'j' },
		{ PROF_CONTROL('n'), 'j' },
		{ PROF_KEY_UP, 'k' },
		{ PROF_CONTROL('y'), 'k' },
		{ PROF_CONTROL('p'), 'k' },
		{ PROF_KEY_LEFT, 'h' },
		{ PROF_KEY_RIGHT, 'l' },
		{ ' ', 'f' },
		{ PROF_KEY_PAGE_DOWN, 'f' },
		{ PROF_CONTROL('f'), 'f' },
		{ PROF_KEY_PAGE_UP, 'b' },
		{ PROF_CONTROL('b'), 'b' },
		{ PROF_CONTROL('d'), 'd' },
		{ PROF_CONTROL('u'), 'u' },
		{ PROF_KEY_HOME, 'g' },
		{ PROF_KEY_END, 'G' },
		{ '=', '+' },
		{ PROF_KEY_HANGUP, 'q' },
		{ 'Q', 'q' },
		{ '\r', '\n' },
	};
	for (size_t i = 0; i < PROF_COUNT_OF(synonyms); i++)
		if (synonyms[i][0] == key.code)
			return synonyms[i][1];
	return key.code;
}
