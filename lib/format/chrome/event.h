/* Splits the text of one trace event into its members. */
#ifndef PROF_FORMAT_CHROME_EVENT_H
#define PROF_FORMAT_CHROME_EVENT_H
#include "base/buf.h"

#define PROF_CHROME_MAX_MEMBERS 1000

/* Those that become attrs do so in this order. */
enum prof_chrome_key {
	PROF_CHROME_PH,
	PROF_CHROME_CAT,
	PROF_CHROME_NAME,
	PROF_CHROME_TS,
	PROF_CHROME_PID,
	PROF_CHROME_TID,
	PROF_CHROME_DUR,
	PROF_CHROME_ARGS,
	PROF_CHROME_TTS,
	PROF_CHROME_TDUR,
	PROF_CHROME_KEY_COUNT,
};

#define PROF_CHROME_BIT(key) (1u << PROF_CHROME_##key)

struct prof_chrome_value {
	struct prof_text json;
	bool is_plain; /* valid JSON: a string without escapes, or else without white space */
	/* For most numbers without sign or exponent, the digits before the point; otherwise 0. */
	uint8_t whole_digits;
};

struct prof_chrome_event {
	unsigned present; /* a bit for each key that has a value in `known` */
	unsigned other_count;
	struct prof_chrome_value known[PROF_CHROME_KEY_COUNT];
	struct prof_chrome_member {
		struct prof_text quoted_key;
		struct prof_chrome_value value;
	} others[PROF_CHROME_MAX_MEMBERS];
};

struct prof_text prof_chrome_key_name(enum prof_chrome_key key);
/* PROF_CHROME_KEY_COUNT if it is none of them. */
enum prof_chrome_key prof_chrome_key_named(struct prof_text name);

/* Scans the object that starts at p and returns its end, or NULL if it is cut off, malformed or
 * past a limit. PROF_PADDING bytes after `end` must be readable. */
const char *prof_chrome_event_scan(struct prof_chrome_event *event, const char *p, const char *end);

/* The JSON of a known member; empty if the event lacks it. */
static inline struct prof_text prof_chrome_event_json(const struct prof_chrome_event *event,
						      enum prof_chrome_key key)
{
	return event->present & 1u << key ? event->known[key].json : PROF_TEXT("");
}

/* The JSON of a member that is not among the known ones; empty if there is none. */
struct prof_text prof_chrome_event_other(const struct prof_chrome_event *event, const char *key);
#endif
