/* The members of a trace that tell of it as an input: its rank, and what it is a piece of. */
#ifndef PROF_FORMAT_CHROME_INPUTS_H
#define PROF_FORMAT_CHROME_INPUTS_H
#include "record/sink.h"

/* Puts the `input` meta that the member stands for, if any. 1 if that is all that it says. */
int prof_chrome_read_input_member(struct prof_sink *sink, struct prof_text key,
				  struct prof_text value, struct prof_error *err);
/* Keeps in `member` what to write for this meta, with a comma first. Only a trace that is made of
 * one piece is a piece. */
void prof_chrome_note_input(struct prof_buf *member, const struct prof_record *meta, bool is_first);
#endif
