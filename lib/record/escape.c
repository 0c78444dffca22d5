#include "record/escape.h"

#include "base/scan.h"

#define ALWAYS 0x80

/* The reason to look twice at each ASCII byte that is no control. */
static const unsigned char reasons[128] = {
	[';'] = PROF_ESCAPE_SEMICOLON,
	[','] = PROF_ESCAPE_COMMA,
	['='] = PROF_ESCAPE_EQUALS,
	['/'] = PROF_ESCAPE_SLASH,
	[':'] = PROF_ESCAPE_COLON,
	['\\'] = ALWAYS,
	[0x7f] = ALWAYS,
};

/* How far whole vectors hold nothing that the commonest places escape. */
static size_t skip_plain_vectors(struct prof_text text, size_t at, unsigned what)
{
	int8_t comma = what & PROF_ESCAPE_COMMA ? ',' : 0;
	if (what & (PROF_ESCAPE_EQUALS | PROF_ESCAPE_SLASH | PROF_ESCAPE_COLON))
		return at;
	while (at < text.len && text.len >= PROF_VECTOR_SIZE) {
		size_t from = PROF_MIN(at, text.len - PROF_VECTOR_SIZE);
		prof_vector v = prof_vector_at(text.data + from);
		uint32_t odd = prof_vector_bits((v < ' ') | (v == 0x7f) | (v == '\\') | (v == ';') |
						(v == comma)) >>
			       (at - from);
		if (odd)
			return at + (size_t)__builtin_ctz(odd);
		at = from + PROF_VECTOR_SIZE;
	}
	return at;
}

/* The place of the next byte to escape, or the end. */
static size_t find_escape(struct prof_text text, size_t at, unsigned what)
{
	if (what & PROF_ESCAPE_LONE_DASH && text.len == 1 && text.data[0] == '-')
		return at;
	for (at = skip_plain_vectors(text, at, what); at < text.len; at++) {
		unsigned char c = (unsigned char)text.data[at];
		if (c >= 0x80) {
			size_t len = prof_utf8_length(
				(struct prof_text){ text.data + at, text.len - at });
			if (!len)
				break;
			at += len - 1;
		} else if (c < ' ' || reasons[c] & (what | ALWAYS)) {
			if (c != '\\' || (at + 1 < text.len && text.data[at + 1] == 'x'))
				break;
		}
	}
	return at;
}

bool prof_needs_escape(struct prof_text text, unsigned what)
{
	return find_escape(text, 0, what) < text.len;
}

void prof_escape(struct prof_buf *to, struct prof_text text, unsigned what)
{
	for (size_t at = 0; at < text.len; at++) {
		size_t start = at;
		at = find_escape(text, at, what);
		prof_buf_put(to, text.data + start, at - start);
		if (at < text.len)
			prof_escape_byte(to, text.data[at]);
	}
}

void prof_escape_byte(struct prof_buf *to, char byte)
{
	static const char digits[] = "0123456789abcdef";
	char escape[] = { '\\', 'x', digits[(unsigned char)byte >> 4], digits[byte & 15] };
	prof_buf_put(to, escape, sizeof escape);
}

struct prof_text prof_unescape(struct prof_text text, struct prof_buf *scratch)
{
	if (!text.len || !memchr(text.data, '\\', text.len))
		return text;
	scratch->len = 0;
	char *to = prof_buf_reserve(scratch, text.len);
	for (const char *p = text.data, *end = p + text.len; to && p < end; scratch->len++) {
		uint64_t byte;
		bool is_escape = end - p >= 4 && p[0] == '\\' && p[1] == 'x' &&
				 prof_scan_hex(p + 2, p + 4, &byte) == p + 4;
		to[scratch->len] = (char)(is_escape ? (char)byte : *p);
		p += is_escape ? 4 : 1;
	}
	return prof_buf_text(scratch);
}
