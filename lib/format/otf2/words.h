/* The names of OTF2's choices and flags, as in its headers. Flags are joined by |, and what has no
 * name is a number. */
#ifndef PROF_FORMAT_OTF2_WORDS_H
#define PROF_FORMAT_OTF2_WORDS_H
#include "base/buf.h"
#include "format/otf2/kinds.h"

void prof_otf2_put_words(struct prof_buf *to, enum prof_otf2_type type, uint64_t number);
bool prof_otf2_parse_words(struct prof_text text, enum prof_otf2_type type, uint64_t *number);
#endif
