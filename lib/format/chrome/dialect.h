/* What the rest of the library needs to know of Chrome's keys. */
#ifndef PROF_FORMAT_CHROME_DIALECT_H
#define PROF_FORMAT_CHROME_DIALECT_H
#include "format/dialect.h"

extern const struct prof_dialect prof_chrome_dialect;

/* The attrs of the `unended` meta. */
#define PROF_CHROME_UNENDED "remedy=if it is whole, add the ] that closes its events"

/* The member that may hold ftrace's text; the meta that keeps such text, which is verbatim; and the
 * first attr of the records that were made of it. */
#define PROF_CHROME_SYSTRACE_KEY "systemTraceEvents"
#define PROF_CHROME_SYSTRACE_META "systrace"
#define PROF_CHROME_FROM_SYSTRACE "systrace:=true"

/* Members of the outermost object that give samples. */
static inline bool prof_chrome_is_verbatim_member(struct prof_text key)
{
	return prof_text_is(key, "samples") || prof_text_is(key, "stackFrames");
}

/* For an event that has a profile's name. */
static inline bool prof_chrome_is_verbatim_event(bool has_phase_p, struct prof_text args)
{
	return has_phase_p || prof_text_holds(args, "\"cpuProfile\"");
}

/* The meta for the member of the outermost object that `attrs` holds, which it may change. */
const char *prof_chrome_meta_of_member(struct prof_buf *attrs);
#endif
