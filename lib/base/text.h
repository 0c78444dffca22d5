/* A run of bytes that somebody else owns. It may hold NUL and need not end in one. */
#ifndef PROF_BASE_TEXT_H
#define PROF_BASE_TEXT_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* In strict C11 the compiler would call the C library even to copy a few constant bytes. */
#define mempcpy __builtin_mempcpy
#define stpcpy __builtin_stpcpy

struct prof_text {
	const char *data;
	size_t len;
};

#define PROF_TEXT(literal) ((struct prof_text){ "" literal, sizeof(literal) - 1 })
/* The arguments for a "%.*s" in a message; long text is cut. */
#define PROF_QUOTE(text) (int)((text).len < 200 ? (text).len : 200), (text).len ? (text).data : ""

static inline struct prof_text prof_text_of(const char *string)
{
	return (struct prof_text){ string, strlen(string) };
}

static inline struct prof_text prof_text_between(const char *start, const char *end)
{
	return (struct prof_text){ start, (size_t)(end - start) };
}

static inline bool prof_text_equal(struct prof_text a, struct prof_text b)
{
	return a.len == b.len && (!a.len || memcmp(a.data, b.data, a.len) == 0);
}

static inline bool prof_text_is(struct prof_text text, const char *string)
{
	return prof_text_equal(text, prof_text_of(string));
}

static inline bool prof_text_starts(struct prof_text text, const char *prefix)
{
	size_t len = strlen(prefix);
	return text.len >= len && (!len || memcmp(text.data, prefix, len) == 0);
}

static inline bool prof_text_ends(struct prof_text text, const char *suffix)
{
	size_t len = strlen(suffix);
	return text.len >= len && (!len || memcmp(text.data + text.len - len, suffix, len) == 0);
}

static inline bool prof_text_holds(struct prof_text text, const char *part)
{
	size_t len = strlen(part);
	/* memchr rules out most lines sooner than memmem would. */
	return text.len && (len < 2 || memchr(text.data, part[len - 1], text.len)) &&
	       memmem(text.data, text.len, part, len);
}

/* Drops the prefix from *text if it is there. */
static inline bool prof_text_skip(struct prof_text *text, const char *prefix)
{
	if (!prof_text_starts(*text, prefix))
		return false;
	text->data += strlen(prefix);
	text->len -= strlen(prefix);
	return true;
}

/* Takes the text before the next separator off *rest. After the last piece rest->data is NULL,
 * so `while (rest.data)` visits every piece, empty ones too. */
static inline struct prof_text prof_text_cut(struct prof_text *rest, char separator)
{
	struct prof_text piece = *rest;
	const char *at = piece.len ? memchr(piece.data, separator, piece.len) : NULL;
	if (!at) {
		*rest = (struct prof_text){ NULL, 0 };
		return piece;
	}
	*rest = prof_text_between(at + 1, piece.data + piece.len);
	return prof_text_between(piece.data, at);
}

/* Byte order, as memcmp. */
int prof_text_compare(struct prof_text a, struct prof_text b);
/* Without leading and trailing spaces, tabs, CR and LF. */
struct prof_text prof_text_trim(struct prof_text text);
/* What follows the last slash. */
struct prof_text prof_text_base_name(struct prof_text path);
/* The length of the valid UTF-8 character at the start of text, or 0 if there is none. */
size_t prof_utf8_length(struct prof_text text);
/* Writes up to four bytes, and returns their end. Half of a surrogate pair is written like any
 * other code, so that it is not lost. */
char *prof_format_utf8(char *to, uint32_t code);
#endif
