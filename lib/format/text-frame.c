#include "format/text-frame.h"

#include "base/words.h"

static const char *last_of(struct prof_text text, char byte)
{
	return text.len ? memrchr(text.data, byte, text.len) : NULL;
}

int32_t prof_cut_position(struct prof_text *text)
{
	size_t digits = prof_trailing_digits(*text), start = text->len - digits;
	uint64_t number;
	if (!digits || !start || text->data[start - 1] != ':')
		return 0;
	text->len = start - 1;
	return prof_parse_uint((struct prof_text){ text->data + start, digits }, &number) &&
			       number <= INT32_MAX
		       ? (int32_t)number
		       : 0;
}

void prof_frame_set_line(struct prof_frame *frame, const struct prof_name *file, int64_t line)
{
	frame->file = file;
	frame->line = line > 0 && line <= INT32_MAX ? (int32_t)line : 0;
	if (file && !prof_text_ends(file->text, ".c") && !prof_text_ends(file->text, ".cc") &&
	    !prof_text_ends(file->text, ".cpp") && !prof_text_ends(file->text, ".cxx"))
		frame->flags |= PROF_FRAME_BORROWED;
}

void prof_frame_read_line(struct prof_frame *frame, struct prof_text place)
{
	int32_t last = prof_cut_position(&place), before = prof_cut_position(&place);
	frame->column = before ? last : 0;
	prof_frame_set_line(frame, prof_name_or_null(place), before ? before : last);
}

struct prof_text prof_without_offset(struct prof_text symbol)
{
	const char *plus = last_of(symbol, '+');
	uint64_t offset;
	return plus && plus > symbol.data &&
			       prof_is_digit(plus + 1 < symbol.data + symbol.len ? plus[1] : 0) &&
			       prof_parse_hex(prof_text_between(plus + 1, symbol.data + symbol.len),
					      &offset)
		       ? prof_text_between(symbol.data, plus)
		       : symbol;
}

struct prof_text prof_cut_parenthesis(struct prof_text *text)
{
	size_t open = 0;
	for (size_t i = prof_text_ends(*text, ")") ? text->len : 0; i-- > 1;) {
		open += (size_t)((text->data[i] == ')') - (text->data[i] == '('));
		if (open)
			continue;
		if (text->data[i - 1] != ' ')
			break;
		struct prof_text inside = { text->data + i + 1, text->len - i - 2 };
		text->len = i - 1;
		return inside;
	}
	return PROF_TEXT("");
}

struct prof_frame prof_valgrind_frame(struct prof_text text)
{
	struct prof_frame frame = { 0 };
	struct prof_text rest = text, address = prof_text_cut(&rest, ':');
	if (rest.data && prof_text_starts(address, "0x") && prof_parse_hex(address, &frame.address))
		text = prof_text_trim(rest);
	struct prof_text name = text, place = prof_cut_parenthesis(&name);
	if (prof_text_skip(&place, "in ") || prof_text_skip(&place, "within "))
		frame.module = prof_name_or_null(place);
	else if (!prof_text_holds(place, ":"))
		name = text;
	else if (!prof_text_starts(place, "???:"))
		prof_frame_read_line(&frame, place);
	frame.name = name.len && !prof_text_is(name, "???")
			     ? prof_name(name)
			     : prof_name_unresolved(prof_name_text(frame.module));
	return frame;
}

bool prof_go_frame(struct prof_text line, struct prof_frame *frame)
{
	*frame = (struct prof_frame){ 0 };
	if (!prof_text_skip(&line, "#"))
		return false;
	struct prof_text address = prof_first_word(&line);
	if (!prof_text_starts(address, "0x") || !prof_parse_hex(address, &frame->address))
		return false;
	/* The name of a generic function may hold blanks. */
	line = prof_text_trim(line);
	const char *plus = line.len ? memmem(line.data, line.len, "+0x", 3) : NULL;
	if (!plus || plus == line.data) {
		frame->name = prof_name_unresolved(PROF_TEXT(""));
		return true;
	}
	frame->name = prof_name(prof_text_between(line.data, plus));
	line = prof_text_between(plus, line.data + line.len);
	prof_first_word(&line);
	prof_frame_read_line(frame, prof_text_trim(line));
	return true;
}

static struct prof_text without_run_numbers(struct prof_text name)
{
	for (size_t i = 0; i + 1 < name.len; i++) {
		struct prof_text rest = { name.data + i, name.len - i };
		if (name.data[i] == '$' && prof_text_skip(&rest, "$$Lambda") &&
		    (!rest.len || strchr("$+/.", rest.data[0])))
			return prof_text_between(name.data, rest.data);
		/* No Java name starts with a digit. */
		if (strchr("+/.", name.data[i]) && prof_is_digit(name.data[i + 1]))
			return (struct prof_text){ name.data, i };
	}
	return name;
}

static const char *primitive_type(struct prof_text letter)
{
	static const char *const types[] = { "Zboolean", "Bbyte", "Cchar",  "Sshort",
					     "Iint",	 "Jlong", "Ffloat", "Ddouble" };
	for (size_t i = 0; letter.len == 1 && i < PROF_COUNT_OF(types); i++)
		if (types[i][0] == letter.data[0])
			return types[i] + 1;
	return NULL;
}

static void put_replacing(struct prof_buf *to, struct prof_text text, char old, char new)
{
	size_t start = to->len;
	prof_buf_put_text(to, text);
	for (size_t i = start; i < to->len; i++)
		if (to->data[i] == old)
			to->data[i] = new;
}

void prof_java_put_class(struct prof_buf *to, struct prof_text name)
{
	size_t dimensions = 0;
	while (prof_text_skip(&name, "["))
		dimensions++;
	if (dimensions && prof_text_ends(name, ";") && prof_text_skip(&name, "L"))
		name.len--;
	else if (dimensions && primitive_type(name))
		name = prof_text_of(primitive_type(name));
	put_replacing(to, without_run_numbers(name), '/', '.');
	while (dimensions--)
		prof_buf_puts(to, "[]");
}

struct prof_frame prof_java_frame(struct prof_text class_name, struct prof_text method,
				  struct prof_text file, struct prof_buf *scratch)
{
	scratch->len = 0;
	prof_java_put_class(scratch, class_name);
	size_t class_len = scratch->len;
	prof_buf_put(scratch, ".", class_len > 0);
	prof_buf_put_text(scratch, method);
	if (!scratch->len)
		return (struct prof_frame){ .name = prof_name_unresolved(PROF_TEXT("")) };
	struct prof_frame frame = { .name = prof_name(prof_buf_text(scratch)) };
	if (!class_len || frame.name->text.len < class_len)
		return frame;

	struct prof_text whole = { frame.name->text.data, class_len };
	const char *dot = last_of(whole, '.'), *own = dot ? dot + 1 : whole.data;
	struct prof_text nested = prof_text_between(own, whole.data + whole.len);
	scratch->len = 0;
	put_replacing(scratch, prof_text_between(whole.data, own), '.', '/');
	prof_buf_put_text(scratch, file.len ? file : prof_text_cut(&nested, '$'));
	prof_buf_puts(scratch, file.len ? "" : ".java");
	frame.file = prof_name_or_null(prof_buf_text(scratch));
	frame.flags = PROF_FRAME_BORROWED; /* the name already says which function it is */
	return frame;
}
