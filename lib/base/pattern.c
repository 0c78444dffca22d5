#include "base/pattern.h"

#include <ctype.h>

#include "base/buf.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Enough for a group that repeats over the longest C++ names. */
#define LARGEST_MATCH_STACK ((size_t)8 << 20)

/* PCRE2 can pass over bytes that are not UTF-8, but then not even ".*" matches them. So it is given
 * each as a character of its own, from the end of the private use area: U+10FF00 plus the byte. */
#define STAND_IN_START "\xf4\x8f"
#define STAND_IN_SIZE 4

struct prof_pattern {
	pcre2_code *for_bytes, *for_characters; /* either may be NULL */
	pcre2_match_data *match;
	pcre2_match_context *context;
	pcre2_jit_stack *stack;
	struct prof_buf text, replacement; /* with stand-ins */
	char source[];
};

static int fail_with_code(const char *source, int code, struct prof_error *err)
{
	PCRE2_UCHAR cause[200];
	pcre2_get_error_message(code, cause, sizeof cause);
	return prof_fail(err, "pattern '%s': %s", source, (const char *)cause);
}

static bool is_ascii(struct prof_text text)
{
	uint64_t bits = 0, word;
	size_t i = 0;
	for (; i + sizeof word <= text.len; i += sizeof word) {
		memcpy(&word, text.data + i, sizeof word);
		bits |= word;
	}
	for (; i < text.len; i++)
		bits |= (unsigned char)text.data[i];
	return !(bits & 0x8080808080808080);
}

static bool starts_with_stand_in(struct prof_text text)
{
	return text.len >= STAND_IN_SIZE && prof_text_starts(text, STAND_IN_START) &&
	       (unsigned char)text.data[2] >= 0xbe;
}

/* The text as valid UTF-8; empty if memory ran out. What looks like a stand-in already is taken as
 * four bytes, so that it comes back. */
static struct prof_text as_characters(struct prof_text text, struct prof_buf *scratch)
{
	if (is_ascii(text))
		return text;
	scratch->len = 0;
	char *start = prof_buf_reserve(scratch, STAND_IN_SIZE * text.len), *to = start;
	if (!start)
		return PROF_TEXT("");
	while (text.len) {
		size_t len = starts_with_stand_in(text) ? 0 : prof_utf8_length(text);
		if (len) {
			to = mempcpy(to, text.data, len);
		} else {
			unsigned char byte = (unsigned char)text.data[len++];
			to = mempcpy(to, STAND_IN_START, strlen(STAND_IN_START));
			*to++ = (char)(0xbc | byte >> 6);
			*to++ = (char)(0x80 | (byte & 0x3f));
		}
		text = prof_text_between(text.data + len, text.data + text.len);
	}
	return prof_text_between(start, to);
}

/* Turns stand-ins back into bytes, and returns the new length. */
static size_t restore_bytes(char *text, size_t len)
{
	char *to = text;
	for (const char *at = text, *end = text + len; at < end; to++) {
		if (starts_with_stand_in(prof_text_between(at, end))) {
			*to = (char)((at[2] & 3) << 6 | (at[3] & 0x3f));
			at += STAND_IN_SIZE;
		} else {
			*to = *at++;
		}
	}
	return (size_t)(to - text);
}

/* The stream spells an invalid byte \xff, and so may a pattern. */
static bool spells_bytes(struct prof_text source)
{
	for (size_t i = 0; i + 1 < source.len; i++) {
		if (source.data[i] != '\\')
			continue;
		const char *escape = source.data + ++i;
		if (escape[0] == 'x' && isxdigit((unsigned char)escape[1]) && escape[1] >= '8' &&
		    isxdigit((unsigned char)escape[2]))
			return true;
	}
	return false;
}

static int compile(struct prof_pattern *pattern, size_t len, unsigned flags, struct prof_error *err)
{
	struct prof_text source = { pattern->source, len };
	bool is_literal = flags & PROF_PATTERN_LITERAL;
	uint32_t options = (is_literal ? PCRE2_LITERAL : 0) |
			   (flags & PROF_PATTERN_WHOLE ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0) |
			   (flags & PROF_PATTERN_CASELESS ? PCRE2_CASELESS : 0);
	int code = 0;
	PCRE2_SIZE offset;
	if (is_ascii(source))
		pattern->for_bytes = pcre2_compile((PCRE2_SPTR)source.data, len,
						   options | (is_literal ? 0 : PCRE2_NEVER_UTF),
						   &code, &offset, NULL);
	if (!pattern->for_bytes || is_literal || !spells_bytes(source)) {
		source = as_characters(source, &pattern->text);
		options |= PCRE2_UTF | (is_literal ? 0 : PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C);
		pattern->for_characters = pcre2_compile((PCRE2_SPTR)source.data, source.len,
							options, &code, &offset, NULL);
	}
	pcre2_code *either = pattern->for_bytes ? pattern->for_bytes : pattern->for_characters;
	if (!either)
		return fail_with_code(pattern->source, code, err);
	pcre2_jit_compile(either, PCRE2_JIT_COMPLETE);
	pattern->match = pcre2_match_data_create_from_pattern(either, NULL);
	pattern->context = pcre2_match_context_create(NULL);
	if (!pattern->match || !pattern->context)
		return prof_fail_memory(err);
	pattern->stack = pcre2_jit_stack_create(1, LARGEST_MATCH_STACK, NULL);
	pcre2_jit_stack_assign(pattern->context, NULL, pattern->stack);
	return 0;
}

struct prof_pattern *prof_pattern_new(struct prof_text source, unsigned flags,
				      struct prof_error *err)
{
	struct prof_pattern *pattern = prof_alloc(1, sizeof *pattern + source.len + 1);
	if (!pattern) {
		(void)prof_fail_memory(err);
		return NULL;
	}
	if (source.len)
		memcpy(pattern->source, source.data, source.len);
	if (compile(pattern, source.len, flags, err) == 0)
		return pattern;
	prof_pattern_free(pattern);
	return NULL;
}

void prof_pattern_free(struct prof_pattern *pattern)
{
	if (!pattern)
		return;
	pcre2_jit_stack_free(pattern->stack);
	pcre2_match_context_free(pattern->context);
	pcre2_match_data_free(pattern->match);
	pcre2_code_free(pattern->for_bytes);
	pcre2_code_free(pattern->for_characters);
	prof_buf_free(&pattern->text);
	prof_buf_free(&pattern->replacement);
	free(pattern);
}

const char *prof_pattern_source(const struct prof_pattern *pattern)
{
	return pattern->source;
}

static PCRE2_SPTR bytes_of(struct prof_text text)
{
	return (PCRE2_SPTR)(text.len ? text.data : "");
}

/* On ASCII both agree, and the code for bytes is faster. It may replace *text. */
static pcre2_code *code_for(struct prof_pattern *pattern, struct prof_text *text)
{
	if (pattern->for_bytes && (!pattern->for_characters || is_ascii(*text)))
		return pattern->for_bytes;
	*text = as_characters(*text, &pattern->text);
	pcre2_jit_compile(pattern->for_characters,
			  PCRE2_JIT_COMPLETE); /* a no-op after the first time */
	return pattern->for_characters;
}

int prof_pattern_match(struct prof_pattern *pattern, struct prof_text text, struct prof_error *err)
{
	const pcre2_code *code = code_for(pattern, &text);
	int result = pcre2_match(code, bytes_of(text), text.len, 0, PCRE2_NO_UTF_CHECK,
				 pattern->match, pattern->context);
	if (result < PCRE2_ERROR_NOMATCH)
		return fail_with_code(pattern->source, result, err);
	return result >= 0;
}

int prof_pattern_replace(struct prof_pattern *pattern, struct prof_text text,
			 struct prof_text replacement, bool every, struct prof_buf *result,
			 struct prof_error *err)
{
	const pcre2_code *code = code_for(pattern, &text);
	if (code == pattern->for_characters)
		replacement = as_characters(replacement, &pattern->replacement);
	uint32_t options = PCRE2_NO_UTF_CHECK | PCRE2_SUBSTITUTE_UNSET_EMPTY |
			   (every ? PCRE2_SUBSTITUTE_GLOBAL : 0);
	size_t most = PROF_MAX(text.len, PROF_MAX_REPLACED) + 1, len = 0;
	int count = PCRE2_ERROR_NOMEMORY;
	for (size_t room = 2 * (text.len + replacement.len) + 1; count == PCRE2_ERROR_NOMEMORY;
	     room *= 8) {
		len = PROF_MIN(room, most);
		char *to = prof_buf_reserve(result, len);
		if (!to)
			return prof_fail_memory(err);
		count = pcre2_substitute(code, bytes_of(text), text.len, 0, options, pattern->match,
					 pattern->context, bytes_of(replacement), replacement.len,
					 (PCRE2_UCHAR *)to, &len);
		if (count == PCRE2_ERROR_NOMEMORY && room >= most)
			return prof_fail(err, "replacing '%.200s' makes a name longer than %zu MiB",
					 pattern->source, PROF_MAX_REPLACED >> 20);
	}
	if (count < 0)
		return fail_with_code(pattern->source, count, err);
	char *made = result->data + result->len;
	bool has_stand_ins =
		code == pattern->for_characters && memchr(made, STAND_IN_START[0], len);
	result->len += has_stand_ins ? restore_bytes(made, len) : len;
	return count;
}

PROF_OPTION_PARSER(prof_option_pattern)
{
	struct prof_pattern **pattern = option->target;
	if (*pattern)
		return prof_fail(err, "given twice; join the patterns with |");
	*pattern = prof_pattern_new(prof_text_of(text), 0, err);
	return *pattern ? 0 : -1;
}
