/* Indented MODULE`FUNCTION+OFFSET lines, closed by a number. A blank line parts the kernel's stack
 * from the user's. */
#include "base/words.h"
#include "format/dump/dump.h"
#include "record/attrs.h"

#define FRAME_INDENT 8 /* other keys have less */

static bool probe(const struct prof_input *in)
{
	struct prof_text rest = prof_input_window(in), line;
	bool has_frame = false;
	for (size_t indent; prof_dump_next_line(&rest, &line, &indent);) {
		if (has_frame && indent && prof_is_digits(line))
			return true;
		if (line.len)
			has_frame =
				indent >= FRAME_INDENT && (has_frame || prof_text_holds(line, "`"));
	}
	return false;
}

static int read_line(struct prof_dump *dump, struct prof_text line, size_t indent,
		     struct prof_error *err)
{
	struct prof_num amount;
	if (!line.len) {
		if (!dump->depth)
			prof_dump_drop(dump);
		return 0;
	}
	if (!indent ||
	    (prof_text_starts(line, "value ") && prof_text_holds(line, " Distribution "))) {
		dump->unread_count += dump->depth > 0;
		prof_dump_drop(dump);
	} else if (indent >= FRAME_INDENT && prof_num_parse(line, 0, &amount) == PROF_PARSE_PLAIN) {
		return prof_dump_put(dump, amount, err);
	} else if (indent < FRAME_INDENT && !prof_text_holds(line, "`")) {
		prof_attrs_add_text(&dump->attrs, PROF_TEXT("key"), line);
	} else if (!prof_text_holds(line, " |")) { /* no row of a histogram */
		struct prof_text symbol = line, module = prof_text_cut(&symbol, '`');
		prof_dump_add_symbol(dump, symbol.data ? symbol : line,
				     symbol.data ? module : PROF_TEXT(""));
	}
	return 0;
}

static int end(struct prof_dump *dump, struct prof_error *err)
{
	(void)err;
	dump->is_cut = dump->depth;
	return 0;
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	static const struct prof_dump_syntax syntax = { "samples:count", "stack with a count",
							read_line, end };
	return prof_dump_read(&(struct prof_dump){ 0 }, &syntax, in, sink, err);
}

const struct prof_format prof_dtrace_format = {
	.name = "dtrace",
	.probe = probe,
	.decode = decode,
	.is_lines = true,
};
