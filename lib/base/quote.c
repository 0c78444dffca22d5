#include "base/quote.h"

#include <ctype.h>

#include "base/scan.h"

/* How a language spells what it cannot take as it is. */
struct language {
	const char *special[128]; /* for ASCII; other control bytes become \xHH */
	const char *byte_format;
	/* For the characters that are valid but unfit to print. NULL spells their bytes. */
	const char *character_format;
};

/* The code of a C1 control, a line or paragraph separator, or a non-character; else 0. */
static unsigned unprintable(const unsigned char *s, size_t len)
{
	if (len == 2)
		return s[0] == 0xc2 && s[1] < 0xa0 ? s[1] : 0;
	unsigned code = len == 3 ? (s[0] & 15u) << 12 | (s[1] & 63u) << 6 | (s[2] & 63u) : 0;
	return code == 0x2028 || code == 0x2029 || code >= 0xfffe ? code : 0;
}

static inline void quote(struct prof_buf *to, struct prof_text text,
			 const struct language *language)
{
	const unsigned char *s = (const unsigned char *)text.data;
	for (size_t at = 0; at < text.len;) {
		size_t start = at;
		while (at < text.len && s[at] >= ' ' && s[at] < 0x7f && !language->special[s[at]])
			at++;
		prof_buf_put(to, s + start, at - start);
		if (at == text.len)
			break;
		size_t len = prof_utf8_length((struct prof_text){ text.data + at, text.len - at });
		unsigned code = len == 1 ? s[at] : unprintable(s + at, len);
		if (len == 1 && language->special[s[at]])
			prof_buf_puts(to, language->special[s[at]]);
		else if (len > 1 && !code)
			prof_buf_put(to, s + at, len);
		else if (len && language->character_format)
			prof_buf_printf(to, language->character_format, code);
		else
			prof_buf_printf(to, language->byte_format, s[at]), len = 1;
		at += len;
	}
}

/* How far whole vectors hold nothing that JSON spells otherwise. */
static size_t plain_in_json(struct prof_text text)
{
	size_t at = 0;
	while (at < text.len && text.len >= PROF_VECTOR_SIZE) {
		size_t from = PROF_MIN(at, text.len - PROF_VECTOR_SIZE);
		prof_vector v = prof_vector_at(text.data + from);
		if (prof_vector_bits((v < ' ') | (v == 0x7f) | (v == '"') | (v == '\\')))
			break;
		at = from + PROF_VECTOR_SIZE;
	}
	return at;
}

void prof_quote_json(struct prof_buf *to, struct prof_text text)
{
	static const struct language json = {
		{ ['"'] = "\\\"", ['\\'] = "\\\\", ['\n'] = "\\n", ['\r'] = "\\r", ['\t'] = "\\t" },
		"\\\\x%02x",
		"\\u%04x",
	};
	prof_buf_putc(to, '"');
	size_t plain = plain_in_json(text);
	prof_buf_put(to, text.data, plain);
	if (plain < text.len)
		quote(to, (struct prof_text){ text.data + plain, text.len - plain }, &json);
	prof_buf_putc(to, '"');
}

void prof_quote_xml(struct prof_buf *to, struct prof_text text)
{
	static const struct language xml = {
		{ ['<'] = "&lt;",
		  ['>'] = "&gt;",
		  ['&'] = "&amp;",
		  ['"'] = "&quot;",
		  ['\''] = "&#39;" },
		"\\x%02x",
		NULL,
	};
	quote(to, text, &xml);
}

static bool holds_any(struct prof_text text, const char *characters)
{
	for (; text.len && *characters; characters++)
		if (memchr(text.data, *characters, text.len))
			return true;
	return false;
}

void prof_quote_csv(struct prof_buf *to, struct prof_text text)
{
	static const struct language csv = { { ['"'] = "\"\"" }, "\\x%02x", NULL };
	struct prof_text first = prof_text_trim(text);
	first.len = PROF_MIN(first.len, 1);
	/* Some spreadsheets split at semicolons. */
	bool is_formula = holds_any(first, "=+-@"), needs_quotes = holds_any(text, ",\";");
	prof_buf_put(to, "\"", needs_quotes);
	prof_buf_put(to, "'", is_formula);
	quote(to, text, &csv);
	prof_buf_put(to, "\"", needs_quotes);
}

void prof_quote_markdown(struct prof_buf *to, struct prof_text text)
{
	static const struct language markdown = {
		{ ['<'] = "&lt;",
		  ['>'] = "&gt;",
		  ['&'] = "&amp;",
		  ['\\'] = "\\\\",
		  ['|'] = "\\|",
		  ['`'] = "\\`",
		  ['*'] = "\\*",
		  ['_'] = "\\_",
		  ['['] = "\\[",
		  [']'] = "\\]",
		  ['~'] = "\\~",
		  ['$'] = "&#36;",
		  ['#'] = "\\#" },
		"\\x%02x",
		NULL,
	};
	quote(to, text, &markdown);
}

void prof_quote_plain(struct prof_buf *to, struct prof_text text)
{
	static const struct language plain = { .byte_format = "\\x%02x" };
	quote(to, text, &plain);
}

void prof_quote_shell(struct prof_buf *to, struct prof_text text)
{
	bool is_bare = text.len > 0;
	for (size_t i = 0; i < text.len; i++)
		is_bare &= isalnum((unsigned char)text.data[i]) ||
			   (text.data[i] && strchr("+-./:=_", text.data[i]));
	prof_buf_put(to, "'", !is_bare);
	while (text.data) {
		prof_buf_put_text(to, prof_text_cut(&text, '\''));
		prof_buf_puts(to, text.data ? "'\\''" : "");
	}
	prof_buf_put(to, "'", !is_bare);
}
