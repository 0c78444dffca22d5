/* What the decoder puts into records and the emitter looks for in them. An event's members become
 * attrs of the same name, except those that the columns hold. A `ph` attr, always the first, says
 * that a record's attrs are such members; on other records only `cat` and `args` are. */
#ifndef PROF_FORMAT_CHROME_VOCABULARY_H
#define PROF_FORMAT_CHROME_VOCABULARY_H
#include "record/attrs.h"
#include "record/metric.h"

/* Times are microseconds, and so this many decimal places from nanoseconds. */
#define PROF_CHROME_TIME_SHIFT 3
#define PROF_CHROME_TICK 1000 /* nanoseconds in that unit */

#define PROF_CHROME_EVENT_META "event" /* an M event, or one without a phase */
#define PROF_CHROME_TRACE_META "trace" /* a member of the outermost object */
#define PROF_CHROME_END_PREFIX "end."
#define PROF_CHROME_OUR_SAMPLES "prof.samples"	    /* a category */
#define PROF_CHROME_BASE_TIME "baseTimeNanoseconds" /* a member that becomes the clock meta */
#define PROF_CHROME_SAMPLES "samples"		    /* a member of the object that gives samples */
/* On samples that were made of events or members which are in the stream too. */
#define PROF_CHROME_EMBEDDED "embedded:=true"

/* What tts and tdur measure. */
static inline const struct prof_metric *prof_chrome_cpu_time(void)
{
	return prof_metric(PROF_TEXT("cpu_time"), PROF_TEXT("ns"));
}

/* The letter of a leading `ph` attr, '?' if it is none, or 0 if there is no such attr. */
static inline char prof_chrome_phase_of(struct prof_text attrs)
{
	if (!prof_text_skip(&attrs, "ph="))
		return prof_text_starts(attrs, "ph:=") ? '?' : '\0';
	return (char)(attrs.len == 1 || (attrs.len && attrs.data[1] == ';') ? *attrs.data : '?');
}

/* Events of these names hold a V8 CPU profile or a part of one. */
static inline bool prof_chrome_is_profile_name(struct prof_text name)
{
	return prof_text_is(name, "Profile") || prof_text_is(name, "ProfileChunk") ||
	       prof_text_is(name, "CpuProfile");
}

/* Appends a valid JSON value as an attr: a string as text, the rest without white space. */
void prof_chrome_add_member(struct prof_buf *attrs, struct prof_text key, struct prof_text json,
			    bool is_plain, struct prof_buf *scratch);

/* The name that an `event` meta gives, if it is an M event called `kind`; otherwise NULL. */
const struct prof_name *prof_chrome_given_name(struct prof_text attrs, const char *kind);
#endif
