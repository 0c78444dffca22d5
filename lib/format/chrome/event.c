#include "format/chrome/event.h"

#include "base/json-scan.h"
#include "base/json.h"

#define KEY(name)                                 \
	{                                         \
		"\"" name "\":", sizeof(name) + 2 \
	}

/* As nearly all writers spell them: without escapes, and right before the colon. */
static const struct key {
	char spelling[8];
	size_t len;
} keys[PROF_CHROME_KEY_COUNT] = {
	[PROF_CHROME_PH] = KEY("ph"),	  [PROF_CHROME_CAT] = KEY("cat"),
	[PROF_CHROME_NAME] = KEY("name"), [PROF_CHROME_TS] = KEY("ts"),
	[PROF_CHROME_PID] = KEY("pid"),	  [PROF_CHROME_TID] = KEY("tid"),
	[PROF_CHROME_DUR] = KEY("dur"),	  [PROF_CHROME_ARGS] = KEY("args"),
	[PROF_CHROME_TTS] = KEY("tts"),	  [PROF_CHROME_TDUR] = KEY("tdur"),
};

struct prof_text prof_chrome_key_name(enum prof_chrome_key key)
{
	return (struct prof_text){ keys[key].spelling + 1, keys[key].len - 3 };
}

enum prof_chrome_key prof_chrome_key_named(struct prof_text name)
{
	enum prof_chrome_key key = 0;
	while (key < PROF_CHROME_KEY_COUNT && !prof_text_equal(prof_chrome_key_name(key), name))
		key++;
	return key;
}

static inline uint32_t digit_bits(const char *p)
{
	prof_vector bytes = prof_vector_at(p);
	return prof_vector_bits((bytes >= '0') & (bytes <= '9'));
}

static inline bool ends_member(char c)
{
	return c == ',' || c == '}';
}

static const char *scan_any_value(struct prof_chrome_value *value, const char *p, const char *end)
{
	unsigned traits = 0;
	const char *start = prof_json_scan_space(p, end);
	bool is_string = start < end && *start == '"';
	p = is_string ? prof_json_scan_string(start, end, &traits)
		      : prof_json_scan_value(start, end, 1, &traits);
	if (!p)
		return NULL;
	traits &= is_string ? ~0u : ~(unsigned)PROF_JSON_ESCAPED;
	*value = (struct prof_chrome_value){ prof_text_between(start, p), !traits, 0 };
	return prof_json_scan_space(p, end);
}

/* Returns the next token after the value, which may lie in the padding. The common values need no
 * loop. */
__attribute__((always_inline)) static inline const char *scan_value(struct prof_chrome_value *value,
								    enum prof_chrome_key key,
								    const char *p, const char *end)
{
	unsigned len, whole = 0;
	if (*p == ' ')
		p++;
	if (*p == '"') {
		if (key == PROF_CHROME_PH && p[1] >= 'A' && p[1] != '\\' && p[2] == '"')
			len = 3;
		else
			len = 2 + (unsigned)__builtin_ctzll(
					  prof_json_string_stops(p + 1) |
					  prof_json_string_stops(p + 1 + PROF_VECTOR_SIZE) << 16 |
					  (uint64_t)1 << 32);
		if (p[len - 1] != '"' || !ends_member(p[len]))
			return scan_any_value(value, p, end);
	} else {
		uint64_t others =
			~(uint64_t)(digit_bits(p) | digit_bits(p + PROF_VECTOR_SIZE) << 16);
		len = whole = (unsigned)__builtin_ctzll(others);
		if (p[whole] == '.')
			len = (unsigned)__builtin_ctzll(others & (others - 1));
		if (!whole || !ends_member(p[len]) || len == whole + 1 || (*p == '0' && whole > 1))
			return scan_any_value(value, p, end);
	}
	value->json = (struct prof_text){ p, len };
	value->is_plain = true;
	value->whole_digits = (uint8_t)whole;
	return p + len;
}

static const char *scan_any_member(struct prof_chrome_event *event, const char *p, const char *end)
{
	unsigned traits = 0;
	const char *key_end = p < end && *p == '"' ? prof_json_scan_string(p, end, &traits) : NULL;
	const char *colon = key_end ? prof_json_scan_space(key_end, end) : end;
	if (colon == end || *colon != ':')
		return NULL;
	struct prof_text quoted = prof_text_between(p, key_end);
	enum prof_chrome_key key = PROF_CHROME_KEY_COUNT;
	if (traits || colon != key_end) {
		struct prof_buf scratch = { 0 };
		key = prof_chrome_key_named(prof_json_unquote(quoted, &scratch));
		prof_buf_free(&scratch);
	}
	if (key < PROF_CHROME_KEY_COUNT) {
		event->present |= 1u << key;
		return scan_any_value(&event->known[key], colon + 1, end);
	}
	if (event->other_count == PROF_CHROME_MAX_MEMBERS)
		return NULL;
	struct prof_chrome_member *member = &event->others[event->other_count++];
	member->quoted_key = quoted;
	return scan_any_value(&member->value, colon + 1, end);
}

/* Unrolled, this gives each key branches of its own, and so the processor learns a file's layout.
 */
static inline const char *scan_member(struct prof_chrome_event *event, const char *p,
				      const char *end)
{
#pragma GCC unroll 16
	for (unsigned key = 0; key < PROF_CHROME_KEY_COUNT; key++) {
		if (memcmp(p, keys[key].spelling, keys[key].len) == 0) {
			event->present |= 1u << key;
			return scan_value(&event->known[key], key, p + keys[key].len, end);
		}
	}
	return scan_any_member(event, p, end);
}

const char *prof_chrome_event_scan(struct prof_chrome_event *event, const char *p, const char *end)
{
	event->present = event->other_count = 0;
	if (*p != '{')
		return NULL;
	p = prof_json_scan_space(p + 1, end);
	for (bool more = *p != '}'; more;) {
		if (!(p = scan_member(event, p, end)) || p >= end)
			return NULL;
		more = *p == ',';
		if (more && *++p != '"')
			p = prof_json_scan_space(p, end);
	}
	return p < end && *p == '}' ? p + 1 : NULL;
}

struct prof_text prof_chrome_event_other(const struct prof_chrome_event *event, const char *key)
{
	for (unsigned i = 0; i < event->other_count; i++) {
		struct prof_text quoted = event->others[i].quoted_key;
		if (prof_text_is((struct prof_text){ quoted.data + 1, quoted.len - 2 }, key))
			return event->others[i].value.json;
	}
	return PROF_TEXT("");
}
