/* For filters that take samples whose stacks are still text: see record/record.h. */
#ifndef PROF_FILTER_SPELLED_H
#define PROF_FILTER_SPELLED_H
#include "format/stream/stack-reader.h"
#include "format/stream/stream.h"

/* The format's emitter. That of the stream asks for such samples, which the filters before it then
 * do if they can. */
struct prof_sink *prof_spelled_writer_new(const struct prof_format *format,
					  struct prof_output *out);

/* Turns the spelled stack into frames, which last until the reader's next use. The sites go into
 * them too, or else stay spelled. */
int prof_spelled_read(struct prof_stack_reader *reader, struct prof_record *rec, bool with_sites,
		      struct prof_error *err);
/* True if the word, of one byte or more, is in the padded text. */
bool prof_spelled_contains(struct prof_text text, struct prof_text word);
#endif
