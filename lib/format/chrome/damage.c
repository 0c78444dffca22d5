/* The quotes of a malformed event cannot be trusted, so its braces are counted without regard to
 * them. In case those do not balance either, a sound event ends the damage too. */
#include "format/chrome/damage.h"

#include "base/json-scan.h"

#define BIT PROF_CHROME_BIT
/* Each brace is tried as the start of an event, but only so far, to keep the time linear. */
#define LONGEST_TRIED 4096

/* Passes white space and then the byte, if that comes next. */
static bool pass(const char **p, const char *end, char byte)
{
	*p = prof_json_scan_space(*p, end);
	bool is_next = *p < end && **p == byte;
	*p += is_next;
	return is_next;
}

/* True if what starts at p is what follows an event. */
static bool follows_event(const char *p, const char *end, bool is_last)
{
	bool has_comma = pass(&p, end, ',');
	if (has_comma && pass(&p, end, '{'))
		return true;
	if (pass(&p, end, ']') &&
	    (pass(&p, end, '}') || (pass(&p, end, ',') && pass(&p, end, '"'))))
		return true;
	return is_last && p == end;
}

static bool starts_event(struct prof_text before, const char *end, struct prof_chrome_event *event)
{
	const char *brace = before.data + before.len;
	before = prof_text_trim(before);
	return !prof_text_ends(before, ":") && !prof_text_ends(before, "[") &&
	       prof_chrome_event_scan(event, brace, brace + PROF_MIN(end - brace, LONGEST_TRIED)) &&
	       event->present & BIT(PH) && event->present & (BIT(NAME) | BIT(PID));
}

const char *prof_chrome_end_of_damage(struct prof_text text, bool is_last,
				      struct prof_chrome_event *scratch)
{
	const char *end = text.data + text.len;
	ptrdiff_t depth = 1;
	for (const char *p = text.data + 1; p < end; p++) {
		if (*p == '}' && --depth <= 0 && follows_event(p + 1, end, is_last))
			return p + 1;
		if (*p == '{' && starts_event(prof_text_between(text.data, p), end, scratch))
			return p;
		depth += *p == '{';
	}
	return NULL;
}
