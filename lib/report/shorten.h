/* Long names in rows of text. */
#ifndef PROF_REPORT_SHORTEN_H
#define PROF_REPORT_SHORTEN_H
#include "base/buf.h"
#include "base/set.h"

size_t prof_characters_in(struct prof_text text);
/* Appends the name, in at most so many characters. Its parameters give way to an ellipsis first,
 * then what is deepest in brackets, and then its middle. */
void prof_shorten(struct prof_text name, size_t width, struct prof_buf *to);

/* Shortens names so that those which differ still do: by the word in which they part, or else by a
 * number. Zero it and set `results`, which keeps the texts. */
struct prof_shortener {
	struct prof_set *results;
	struct prof_set names, drafts;
	struct prof_short_name {
		size_t width;
		uint32_t draft;
		struct prof_text result;
	} * items;
	size_t capacity;
	bool is_settled;
};

/* Add all names before getting any. */
void prof_shortener_add(struct prof_shortener *shortener, struct prof_text name, size_t width);
struct prof_text prof_shortener_get(struct prof_shortener *shortener, struct prof_text name);
void prof_shortener_free(struct prof_shortener *shortener);
#endif
