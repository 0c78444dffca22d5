/* A search for a short word in the attrs of each record. memmem would spend longer on its table
 * than this does on the text, which needs no padding. */
#ifndef PROF_BASE_FIND_H
#define PROF_BASE_FIND_H
#include "base/scan.h"

/* The first place where the word, which is not empty, starts; or NULL. */
__attribute__((always_inline)) static inline const char *prof_find_word(struct prof_text text,
									const char *word)
{
	size_t len = strlen(word), at = 0;
	if (text.len < len)
		return NULL;
	size_t places = text.len - len + 1;
	for (; at < places && places >= PROF_VECTOR_SIZE; at += PROF_VECTOR_SIZE) {
		const char *p = text.data +
				(at + PROF_VECTOR_SIZE > places ? places - PROF_VECTOR_SIZE : at);
		uint32_t bits =
			prof_vector_bits((prof_vector_at(p) == (int8_t)word[0]) &
					 (prof_vector_at(p + len - 1) == (int8_t)word[len - 1]));
		for (; bits; bits &= bits - 1)
			if (memcmp(p + __builtin_ctz(bits), word, len) == 0)
				return p + __builtin_ctz(bits);
	}
	for (; at < places; at++)
		if (text.data[at] == word[0] && memcmp(text.data + at, word, len) == 0)
			return text.data + at;
	return NULL;
}

/* What follows the word, up to the next `end`; empty if the word is not there. */
__attribute__((always_inline)) static inline struct prof_text
prof_find_after(struct prof_text text, const char *word, char end)
{
	const char *at = prof_find_word(text, word);
	struct prof_text rest =
		at ? prof_text_between(at + strlen(word), text.data + text.len) : PROF_TEXT("");
	return prof_text_cut(&rest, end);
}
#endif
