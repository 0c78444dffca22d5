/* What a run has to say besides its result. Equal texts are counted together, and the program
 * prints each once, at its end. Safe from any thread, but takes a lock: hot loops count first. */
#ifndef PROF_BASE_NOTE_H
#define PROF_BASE_NOTE_H
#include <stddef.h>

#include "base/error.h"

struct prof_note {
	bool is_warning;
	bool is_cut; /* it says that an input is only the start of a whole */
	uint64_t count;
	const char *text;
};

/* Information that changes no result. */
void prof_note(const char *format, ...) PROF_PRINTF(1, 2);
/* A repair or a loss, which --strict turns into a failure. It is shown as "TEXT (N times)" when
 * the count is above 1; a count of 0 says nothing. */
void prof_warn(uint64_t count, const char *format, ...) PROF_PRINTF(2, 3);
/* A warning that an input is cut short, which no program that judges a run can allow. */
void prof_warn_cut(uint64_t count, const char *format, ...) PROF_PRINTF(2, 3);

/* The notes so far, in order. For use when no other thread runs. */
const struct prof_note *prof_notes(size_t *count);
/* Takes back the warnings since there were so many notes, for they will come again. */
void prof_notes_retract(size_t count);
void prof_notes_clear(void);
#endif
