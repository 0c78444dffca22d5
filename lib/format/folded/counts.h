/* The lines of a folded file, and whether they end in one count or in a diff's two. */
#ifndef PROF_FORMAT_FOLDED_COUNTS_H
#define PROF_FORMAT_FOLDED_COUNTS_H
#include "base/input.h"
#include "base/words.h"

enum prof_folded_counts {
	PROF_FOLDED_ONE,
	PROF_FOLDED_TWO,
	PROF_FOLDED_MAYBE_TWO, /* nothing speaks for one, and nothing but the numbers for two */
};

/* Looks ahead, and consumes nothing. It fails if there are signs of both. */
int prof_folded_find_counts(struct prof_input *in, enum prof_folded_counts *counts,
			    struct prof_error *err);
/* True if the window starts like folded stacks. */
bool prof_folded_probe(const struct prof_input *in);
/* Of a trimmed line. */
bool prof_folded_is_comment(struct prof_text line);

/* Takes the next line off *rest, trimmed. Where files were joined, it may start with a BOM. */
static inline struct prof_text prof_folded_cut_line(struct prof_text *rest)
{
	prof_text_skip(rest, PROF_UTF8_BOM);
	return prof_text_trim(prof_text_cut(rest, '\n'));
}

/* Takes the last word off the line, and the one blank before it: a frame may be blank. */
static inline struct prof_text prof_folded_cut_word(struct prof_text *line)
{
	struct prof_text word = prof_last_word(line);
	line->len -= line->len > 0;
	return word;
}
#endif
