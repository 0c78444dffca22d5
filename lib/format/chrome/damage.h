/* Finds the way past an event that is not JSON. */
#ifndef PROF_FORMAT_CHROME_DAMAGE_H
#define PROF_FORMAT_CHROME_DAMAGE_H
#include "format/chrome/event.h"

/* Where the malformed event, or rest of one, that starts the padded text ends, or NULL if more text
 * is needed to tell. is_last says that there is no more. `scratch` is overwritten. */
const char *prof_chrome_end_of_damage(struct prof_text text, bool is_last,
				      struct prof_chrome_event *scratch);
#endif
