/* The text stream of prof-stream(5). */
#ifndef PROF_FORMAT_STREAM_STREAM_H
#define PROF_FORMAT_STREAM_STREAM_H
#include "format/format.h"

#define PROF_STREAM_MAGIC "#prof-stream"
#define PROF_STREAM_HEADER PROF_STREAM_MAGIC " 2: kind time thread value metric stack attrs sites\n"
/* Opens and closes each input. The two lines are alike, so that grep keeps both or neither, and one
 * alone shows that the rest was lost. */
#define PROF_STREAM_BOUND_MAGIC "#prof-bound"
#define PROF_STREAM_BOUND PROF_STREAM_BOUND_MAGIC ": opens and closes\n"
#define PROF_STREAM_OPENING PROF_STREAM_HEADER PROF_STREAM_BOUND

extern const struct prof_format prof_stream_format;

/* Clear PROF_WANT_SITES in its wants to leave that column out. */
struct prof_sink *prof_stream_writer_new(struct prof_output *out);
/* Packs and indexes it, as the other does only for a name that says zstd. */
struct prof_sink *prof_indexed_writer_new(struct prof_output *out);
/* Appends the record's line, with sites as they are wanted. */
void prof_stream_put_line(struct prof_buf *to, const struct prof_record *rec, unsigned wants);
#endif
