/* Decodes the strings and numbers of a loaded pickle. */
#include "format/lnt/pickle.h"

static bool take_hex(const char **at, const char *end, int digits, uint64_t *value)
{
	if (end - *at < digits || prof_scan_hex(*at, *at + digits, value) != *at + digits)
		return false;
	*at += digits;
	return true;
}

/* Python 2's repr of a byte string, without its quotes. Returns the end of the result, or NULL. */
static char *unescape_string(char *to, const char *at, const char *end)
{
	while (at < end) {
		char c = *at++;
		if (c == '\\' && at < end) {
			uint64_t byte = (uint8_t)(c = *at++);
			if (c == 'x' && !take_hex(&at, end, 2, &byte))
				return NULL;
			c = (char)(c == 't' ? '\t' : c == 'n' ? '\n' : c == 'r' ? '\r' : byte);
		}
		*to++ = c;
	}
	return to;
}

/* Latin-1, with \uXXXX and \UXXXXXXXX as its only escapes. */
static char *unescape_unicode(char *to, const char *at, const char *end)
{
	while (at < end) {
		uint64_t point = (uint8_t)*at++;
		if (point == '\\' && at < end && (*at == 'u' || *at == 'U')) {
			int digits = *at++ == 'u' ? 4 : 8;
			if (!take_hex(&at, end, digits, &point) || point > 0x10ffff)
				return NULL;
		}
		to = prof_format_utf8(to, (uint32_t)point);
	}
	return to;
}

static bool unescape(uint8_t opcode, struct prof_arena *arena, struct prof_text *text)
{
	const char *at = text->data, *end = at + text->len;
	if (opcode == PROF_PICKLE_STRING &&
	    (text->len < 2 || (*at != '\'' && *at != '"') || end[-1] != *at))
		return false;
	char *start = prof_arena_alloc(arena, 2 * text->len + 1);
	if (!start)
		return false;
	char *stop = opcode == PROF_PICKLE_STRING ? unescape_string(start, at + 1, end - 1)
						  : unescape_unicode(start, at, end);
	if (stop)
		*text = prof_text_between(start, stop);
	return stop != NULL;
}

bool prof_pickle_string(const struct prof_pickle *pickle, prof_pickle_value value,
			struct prof_arena *arena, struct prof_text *text)
{
	uint8_t opcode = prof_pickle_scalar(pickle, value, text);
	if (opcode == PROF_PICKLE_STRING || opcode == PROF_PICKLE_UNICODE)
		return unescape(opcode, arena, text);
	return opcode == PROF_PICKLE_SHORT_BINUNICODE || opcode == PROF_PICKLE_BINUNICODE ||
	       opcode == PROF_PICKLE_SHORT_BINSTRING || opcode == PROF_PICKLE_BINSTRING;
}

static prof_wide twos_complement(struct prof_text bytes)
{
	if (!bytes.len)
		return 0;
	prof_wide top = (uint8_t)bytes.data[--bytes.len];
	top -= top & 0x80 ? 0x100 : 0;
	return top * ((prof_wide)1 << 8 * bytes.len) + prof_pickle_unsigned(bytes);
}

static bool decimal(struct prof_text line, prof_wide *integer)
{
	bool is_negative = prof_text_skip(&line, "-");
	uint64_t magnitude;
	line.len -= prof_text_ends(line, "L");
	if (!prof_parse_uint(line, &magnitude))
		return false;
	*integer = is_negative ? -(prof_wide)magnitude : (prof_wide)magnitude;
	return true;
}

bool prof_pickle_integer(const struct prof_pickle *pickle, prof_pickle_value value,
			 prof_wide *integer)
{
	struct prof_text argument;
	switch (prof_pickle_scalar(pickle, value, &argument)) {
	case PROF_PICKLE_BININT1:
	case PROF_PICKLE_BININT2:
		*integer = prof_pickle_unsigned(argument);
		return true;
	case PROF_PICKLE_BININT:
	case PROF_PICKLE_LONG1:
		if (argument.len > 9)
			return false;
		*integer = twos_complement(argument);
		return true;
	case PROF_PICKLE_INT:
	case PROF_PICKLE_LONG:
		return decimal(argument, integer);
	default:
		return false;
	}
}

bool prof_pickle_real(const struct prof_pickle *pickle, prof_pickle_value value, double *real)
{
	struct prof_text argument;
	uint8_t opcode = prof_pickle_scalar(pickle, value, &argument);
	if (opcode == PROF_PICKLE_BINFLOAT) {
		uint64_t bits = __builtin_bswap64(prof_pickle_unsigned(argument));
		memcpy(real, &bits, sizeof *real);
		return true;
	}
	if (opcode == PROF_PICKLE_FLOAT) {
		/* The newline stops strtod, unless it is skipped as leading space. */
		char *end = NULL;
		if (argument.len && (uint8_t)argument.data[0] > ' ')
			*real = strtod(argument.data, &end);
		return end == argument.data + argument.len;
	}
	prof_wide integer;
	if (!prof_pickle_integer(pickle, value, &integer))
		return false;
	*real = (double)integer;
	return true;
}
