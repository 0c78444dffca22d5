#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Enough for a group that repeats over the longest C++ names. */
#define LARGEST_MATCH_STACK ((size_t)8 << 20)

struct prof_pattern {
	pcre2_code *code;
	pcre2_match_data *match;
	pcre2_match_context *context;
	pcre2_jit_stack *stack;
	char source[];
};

static int fail_with_code(const char *source, int code, struct prof_error *err)
{
	PCRE2_UCHAR cause[200];
	pcre2_get_error_message(code, cause, sizeof cause);
	return prof_fail(err, "pattern '%s': %s", source, (const char *)cause);
}

static int compile(struct prof_pattern *pattern, size_t len, unsigned flags, struct prof_error *err)
{
	uint32_t options = (flags & PROF_PATTERN_LITERAL ? PCRE2_LITERAL : 0) |
			   (flags & PROF_PATTERN_WHOLE ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0) |
			   (flags & PROF_PATTERN_CASELESS ? PCRE2_CASELESS : 0);
	int code;
	PCRE2_SIZE offset;
	pattern->code =
		pcre2_compile((PCRE2_SPTR)pattern->source, len, options, &code, &offset, NULL);
	if (!pattern->code)
		return fail_with_code(pattern->source, code, err);
	pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
	pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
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
	pcre2_code_free(pattern->code);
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

int prof_pattern_match(struct prof_pattern *pattern, struct prof_text text, struct prof_error *err)
{
	int result = pcre2_match(pattern->code, bytes_of(text), text.len, 0, 0, pattern->match,
				 pattern->context);
	if (result < PCRE2_ERROR_NOMATCH)
		return fail_with_code(pattern->source, result, err);
	return result >= 0;
}

int prof_pattern_replace(struct prof_pattern *pattern, struct prof_text text,
			 struct prof_text replacement, bool every, struct prof_buf *result,
			 struct prof_error *err)
{
	uint32_t options = PCRE2_SUBSTITUTE_UNSET_EMPTY | (every ? PCRE2_SUBSTITUTE_GLOBAL : 0);
	size_t most = PROF_MAX(text.len, PROF_MAX_REPLACED) + 1, len = 0;
	int count = PCRE2_ERROR_NOMEMORY;
	for (size_t room = 2 * (text.len + replacement.len) + 1; count == PCRE2_ERROR_NOMEMORY;
	     room *= 8) {
		len = PROF_MIN(room, most);
		char *to = prof_buf_reserve(result, len);
		if (!to)
			return prof_fail_memory(err);
		count = pcre2_substitute(pattern->code, bytes_of(text), text.len, 0, options,
					 pattern->match, pattern->context, bytes_of(replacement),
					 replacement.len, (PCRE2_UCHAR *)to, &len);
		if (count == PCRE2_ERROR_NOMEMORY && room >= most)
			return prof_fail(err, "replacing '%.200s' makes a name longer than %zu MiB",
					 pattern->source, PROF_MAX_REPLACED >> 20);
	}
	if (count < 0)
		return fail_with_code(pattern->source, count, err);
	result->len += len;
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
