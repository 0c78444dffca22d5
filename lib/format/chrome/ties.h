/* Chooses between X and B/E where a thread's events share a time. Perfetto up to version 47 takes
 * such events in the order of the file. Later versions, once a file has any X, take all E first,
 * then X, then the rest. Both are right only if:
 *
 * - spans that start together are all X or all B, and
 * - no file has both an X and a B/E pair without length.
 *
 * So a thread's records wait here from an enter until its time has passed. */
#ifndef PROF_FORMAT_CHROME_TIES_H
#define PROF_FORMAT_CHROME_TIES_H
#include "format/chrome/members.h"

enum prof_chrome_form {
	PROF_CHROME_AS_GIVEN, /* a leave then takes the form of its enter */
	PROF_CHROME_COMPLETE, /* X */
	PROF_CHROME_PAIR,     /* B and E; for a mark that was an X, an instant */
};

/* Set the first two and zero the rest. */
struct prof_chrome_ties {
	int (*put)(void *context, const struct prof_record *rec, enum prof_chrome_form form,
		   struct prof_error *err);
	void *context;

	bool has_complete, has_empty_pair; /* in the output */
	bool avoids_complete;		   /* an earlier input had an empty pair */
	struct prof_chrome_tied *held;
	size_t count, capacity;
	struct prof_value *values;
	size_t value_count, value_capacity;
	struct prof_buf attrs;
};

/* Takes every record, and passes all on in their order. */
int prof_chrome_ties_put(struct prof_chrome_ties *ties, const struct prof_record *rec,
			 struct prof_error *err);
int prof_chrome_ties_end_input(struct prof_chrome_ties *ties, struct prof_error *err);
void prof_chrome_ties_free(struct prof_chrome_ties *ties);
#endif
