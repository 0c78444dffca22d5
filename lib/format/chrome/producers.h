/* Events that do not mean what their phase says, told by the habits of the programs that write
 * them.
 */
#ifndef PROF_FORMAT_CHROME_PRODUCERS_H
#define PROF_FORMAT_CHROME_PRODUCERS_H
#include "format/chrome/event.h"
#include "format/chrome/vocabulary.h"

enum prof_chrome_sense {
	PROF_CHROME_CALL,
	PROF_CHROME_GPU_WORK, /* calls nothing, whatever runs beside it on its stream */
	PROF_CHROME_NO_WORK,  /* describes the recording, or repeats time that other spans have */
};

/* Of an X event that has a category. */
enum prof_chrome_sense prof_chrome_sense_of_category(const struct prof_chrome_event *event);
bool prof_chrome_is_clang_total(const struct prof_chrome_event *event);

static inline enum prof_chrome_sense prof_chrome_sense_of(const struct prof_chrome_event *event)
{
	if (event->present & PROF_CHROME_BIT(CAT))
		return prof_chrome_sense_of_category(event);
	return event->present & PROF_CHROME_BIT(ARGS) && prof_chrome_is_clang_total(event)
		       ? PROF_CHROME_NO_WORK
		       : PROF_CHROME_CALL;
}

/* Of a B or E event. Our emitter drew it from samples, beside the same time in another form. */
static inline bool prof_chrome_is_our_sample(const struct prof_chrome_event *event)
{
	return event->present & PROF_CHROME_BIT(CAT) &&
	       prof_text_is(event->known[PROF_CHROME_CAT].json, "\"" PROF_CHROME_OUR_SAMPLES "\"");
}

/* Of a b or e event. Since version 19, clang writes the reading of a header as such a pair. */
bool prof_chrome_is_clang_header(const struct prof_chrome_event *event);
#endif
