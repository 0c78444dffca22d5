#include "report/label.h"

#include <ctype.h>

#include "base/quote.h"
#include "base/words.h"

#define MAX_PRINTABLE 2000
#define MAX_EXTENSION 3 /* the "cpp" of "parser.cpp" is no name */

/* Copies the name without parameters, template arguments and remarks in brackets. A bracket that
 * starts a part, as in Go's "pkg.(*T).Method", is the part itself and stays. */
static struct prof_text without_brackets(struct prof_text name, struct prof_buf *to)
{
	size_t depth = 0;
	to->len = 0;
	for (size_t i = 0; i < name.len; i++) {
		char c = name.data[i];
		bool starts_part = !i || prof_is_one_of(name.data[i - 1], ".:/");
		if (prof_is_one_of(c, "(<[") && (depth || !starts_part))
			depth++;
		else if (prof_is_one_of(c, ")>]") && depth)
			depth--;
		else if (!depth)
			prof_buf_putc(to, c);
	}
	struct prof_text rest = prof_text_trim(prof_buf_text(to));
	if (prof_text_ends(rest, " const"))
		rest.len -= strlen(" const");
	return depth || !rest.len ? name : rest;
}

/* True for a part that means nothing alone: "isra.0", "func1", a Rust hash. */
static bool is_mere_suffix(struct prof_text part)
{
	static const char *const marks[] = { "isra.", "part.", "cold", "constprop.", "llvm.",
					     "func",  "so.",   "abi0", "operator" };
	for (size_t i = 0; i < PROF_COUNT_OF(marks); i++)
		if (prof_text_starts(part, marks[i]))
			return true;
	return !(isalpha((unsigned char)part.data[0]) || prof_is_one_of(*part.data, "_~(")) ||
	       (part.len == 17 && part.data[0] == 'h');
}

/* Where the last part that starts before `before` and can stand alone starts. */
static size_t part_before(struct prof_text path, size_t before)
{
	for (size_t i = before; i-- > 1;) {
		struct prof_text head = { path.data, i }, part = { path.data + i, path.len - i };
		bool is_member = prof_text_ends(head, "::") || prof_text_ends(head, ").");
		bool is_part = prof_is_one_of(head.data[i - 1], "./\\") && part.len > MAX_EXTENSION;
		if ((is_member || is_part) && !is_mere_suffix(part))
			return i;
	}
	return 0;
}

static struct prof_text family_of(struct prof_text name, struct prof_text path)
{
	/* Profilers of scripts write "function (file:line)". */
	const char *remark = memmem(name.data, name.len, " (", 2);
	if (remark) {
		struct prof_text place = prof_text_between(remark, name.data + name.len);
		return prof_text_cut(&place, ':');
	}
	size_t len = (size_t)(prof_text_base_name(path).data - path.data);
	while (len < path.len && path.data[len] == '_')
		len++;
	while (len < path.len && !prof_is_one_of(path.data[len], ".:_\\ "))
		len++;
	return len ? (struct prof_text){ path.data, len } : path;
}

struct prof_label prof_label_of(struct prof_text name, struct prof_buf *scratch)
{
	if (!name.len || prof_is_one_of(name.data[0], "[("))
		return (struct prof_label){ name, name, name };
	struct prof_text path = without_brackets(name, scratch);
	const char *end = path.data + path.len;
	size_t brief = part_before(path, path.len);
	return (struct prof_label){
		.family = family_of(name, path),
		.qualified = prof_text_between(path.data + part_before(path, brief), end),
		.brief = prof_text_between(path.data + brief, end),
	};
}

struct prof_text prof_label_printable(struct prof_text name, struct prof_buf *to)
{
	to->len = 0;
	prof_quote_plain(to,
			 (struct prof_text){ name.data, PROF_MIN(name.len, 8 * MAX_PRINTABLE) });
	size_t len = prof_label_fit(prof_buf_text(to), MAX_PRINTABLE).len;
	if (len < to->len) {
		to->len = len;
		prof_buf_puts(to, "…");
	}
	return prof_buf_text(to);
}

struct prof_text prof_label_fit(struct prof_text text, size_t columns)
{
	size_t len = 0;
	for (; len < text.len; len++) {
		unsigned char byte = (unsigned char)text.data[len];
		/* From U+3000 on, most characters are double width. */
		size_t width = (byte & 0xc0) == 0x80 ? 0 : byte >= 0xe3 ? 2 : 1;
		if (width > columns)
			break;
		columns -= width;
	}
	return (struct prof_text){ text.data, len };
}
