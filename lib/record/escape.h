/* The stream's escapes: \xHH stands for a byte, and any other backslash for itself. */
#ifndef PROF_RECORD_ESCAPE_H
#define PROF_RECORD_ESCAPE_H
#include "base/buf.h"

/* What to escape besides control bytes, invalid UTF-8 and a backslash before x. */
enum prof_escape {
	PROF_ESCAPE_SEMICOLON = 1,
	PROF_ESCAPE_COMMA = 2,
	PROF_ESCAPE_EQUALS = 4,
	PROF_ESCAPE_SLASH = 8,
	PROF_ESCAPE_COLON = 16,
	PROF_ESCAPE_LONE_DASH = 32,
	PROF_ESCAPE_NAME = PROF_ESCAPE_SEMICOLON | PROF_ESCAPE_LONE_DASH,
};

bool prof_needs_escape(struct prof_text text, unsigned what);
void prof_escape(struct prof_buf *to, struct prof_text text, unsigned what);
void prof_escape_byte(struct prof_buf *to, char byte);
/* The text itself if it holds no escape; otherwise its bytes in scratch, which is emptied first. */
struct prof_text prof_unescape(struct prof_text text, struct prof_buf *scratch);
#endif
