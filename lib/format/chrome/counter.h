/* The values of a counter event, ph=C: one for each number in its args, as "COUNTER: SERIES". */
#ifndef PROF_FORMAT_CHROME_COUNTER_H
#define PROF_FORMAT_CHROME_COUNTER_H
#include "base/buf.h"
#include "record/record.h"

/* Zeroed is empty. */
struct prof_chrome_counter {
	struct prof_value *values;
	size_t capacity;
	struct prof_buf name, scratch;
};

/* Gives the mark its values, if it is such an event. They last until the next call. */
void prof_chrome_read_counter(struct prof_chrome_counter *counter, struct prof_record *mark);
void prof_chrome_counter_free(struct prof_chrome_counter *counter);
#endif
