/* For filters that allow samples whose stacks are still text: see record/record.h. */
#ifndef PROF_FILTER_SPELLED_H
#define PROF_FILTER_SPELLED_H
#include "format/stream/stack-reader.h"

/* Turns the text into frames, which last until the reader's next use. */
int prof_spelled_read(struct prof_stack_reader *reader, struct prof_record *rec,
		      struct prof_error *err);
#endif
