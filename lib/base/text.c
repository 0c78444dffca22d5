#include "base/text.h"

int prof_text_compare(struct prof_text a, struct prof_text b)
{
	size_t shared = a.len < b.len ? a.len : b.len;
	int order = shared ? memcmp(a.data, b.data, shared) : 0;
	return order ? order : (a.len > b.len) - (a.len < b.len);
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

struct prof_text prof_text_trim(struct prof_text text)
{
	while (text.len && is_blank(text.data[text.len - 1]))
		text.len--;
	while (prof_text_skip(&text, "        ")) /* trees and stacks are indented far */
		continue;
	while (text.len && is_blank(text.data[0])) {
		text.data++;
		text.len--;
	}
	return text;
}

struct prof_text prof_text_base_name(struct prof_text path)
{
	const char *slash = path.len ? memrchr(path.data, '/', path.len) : NULL;
	return slash ? prof_text_between(slash + 1, path.data + path.len) : path;
}

size_t prof_utf8_length(struct prof_text text)
{
	const unsigned char *s = (const unsigned char *)text.data;
	if (!text.len || s[0] < 0x80)
		return text.len > 0;
	size_t len = s[0] < 0xe0 ? 2 : s[0] < 0xf0 ? 3 : 4;
	if (s[0] < 0xc2 || s[0] > 0xf4 || text.len < len)
		return 0;
	/* The second byte rules out overlong forms, surrogates and what lies past U+10FFFF. */
	unsigned low = s[0] == 0xe0 ? 0xa0 : s[0] == 0xf0 ? 0x90 : 0x80;
	unsigned high = s[0] == 0xed ? 0x9f : s[0] == 0xf4 ? 0x8f : 0xbf;
	if (s[1] < low || s[1] > high)
		return 0;
	for (size_t i = 2; i < len; i++)
		if ((s[i] & 0xc0) != 0x80)
			return 0;
	return len;
}

char *prof_format_utf8(char *to, uint32_t code)
{
	static const unsigned char leads[] = { 0x00, 0xc0, 0xe0, 0xf0 };
	int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	*to++ = (char)(leads[following] | code >> 6 * following);
	while (following--)
		*to++ = (char)(0x80 | (code >> 6 * following & 0x3f));
	return to;
}
