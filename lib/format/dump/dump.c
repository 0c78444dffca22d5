#include "format/dump/dump.h"

#include "base/words.h"
#include "format/text-frame.h"
#include "record/meta.h"

#define TAB_WIDTH 8
#define LEAST_BARE_ADDRESS 6 /* digits, since "add" is a name */

static size_t trim(struct prof_text *line)
{
	size_t indent = 0;
	for (size_t i = 0; i < line->len && prof_is_blank(line->data[i]); i++)
		indent += line->data[i] == '\t' ? TAB_WIDTH : 1;
	*line = prof_text_trim(*line);
	return indent;
}

/* Dumps are copied from terminals and web pages, with their colours and no-break spaces. */
static struct prof_text as_printed(struct prof_text line, struct prof_buf *plain)
{
	if (!memchr(line.data, '\033', line.len) && !memchr(line.data, '\xa0', line.len))
		return line;
	for (plain->len = 0; line.len;) {
		if (prof_text_skip(&line, "\033[")) {
			while (line.len && (line.len--, *line.data++ < '@'))
				continue;
		} else if (prof_text_skip(&line, "\xc2\xa0")) {
			prof_buf_putc(plain, ' ');
		} else {
			prof_buf_putc(plain, *line.data++);
			line.len--;
		}
	}
	return prof_buf_text(plain);
}

bool prof_dump_next_line(struct prof_text *rest, struct prof_text *line, size_t *indent)
{
	if (!rest->len)
		return false;
	*line = prof_text_cut(rest, '\n');
	*indent = trim(line);
	return true;
}

void prof_dump_add(struct prof_dump *dump, const struct prof_frame *frame)
{
	if (dump->depth <= PROF_MAX_DEPTH &&
	    PROF_GROW(dump->frames, dump->capacity, dump->depth + 1))
		dump->frames[dump->depth++] = prof_frame_as_wanted(frame, dump->wants);
}

void prof_dump_add_symbol(struct prof_dump *dump, struct prof_text symbol, struct prof_text module)
{
	struct prof_frame frame = { .module = prof_name_or_null(module) };
	bool is_address = (prof_text_starts(symbol, "0x") ||
			   (symbol.len >= LEAST_BARE_ADDRESS &&
			    (prof_is_digit(symbol.data[0]) || prof_text_starts(symbol, "ffff")))) &&
			  prof_parse_hex(symbol, &frame.address);
	frame.name = is_address || !symbol.len ? prof_name_unresolved(module)
					       : prof_name(prof_without_offset(symbol));
	prof_dump_add(dump, &frame);
}

void prof_dump_add_truncated(struct prof_dump *dump)
{
	prof_dump_add(dump, prof_frame_named(PROF_TEXT(PROF_TRUNCATED)));
}

static void reverse(const struct prof_frame **frames, size_t first, size_t end)
{
	while (first + 1 < end) {
		const struct prof_frame *frame = frames[first];
		frames[first++] = frames[--end];
		frames[end] = frame;
	}
}

void prof_dump_raise(struct prof_dump *dump, size_t place)
{
	reverse(dump->frames, 0, place);
	reverse(dump->frames, place, dump->depth);
	reverse(dump->frames, 0, dump->depth);
}

void prof_dump_drop(struct prof_dump *dump)
{
	dump->is_open = false;
	dump->depth = dump->attrs.len = 0;
	dump->thread = NULL;
}

int prof_dump_put(struct prof_dump *dump, struct prof_num amount, struct prof_error *err)
{
	if (dump->depth > PROF_MAX_DEPTH)
		return prof_fail(err, "a stack has more than %d frames", PROF_MAX_DEPTH);
	reverse(dump->frames, 0, dump->depth);
	dump->value.amount = amount;
	dump->stack_count++;
	const struct prof_record rec = { .kind = PROF_SAMPLE,
					 .stack = dump->frames,
					 .depth = (uint32_t)dump->depth,
					 .values = &dump->value,
					 .value_count = 1,
					 .thread = dump->thread,
					 .attrs = prof_buf_text(&dump->attrs) };
	int result = prof_sink_put(dump->sink, &rec, err);
	prof_dump_drop(dump);
	return result;
}

int prof_dump_close(struct prof_dump *dump, struct prof_error *err)
{
	if (dump->is_open && dump->depth)
		return prof_dump_put(dump, prof_num_of(1), err);
	prof_dump_drop(dump);
	return 0;
}

static int read_lines(struct prof_dump *dump, const struct prof_dump_syntax *syntax,
		      struct prof_error *err)
{
	struct prof_input *in = dump->in;
	if (prof_put_meta_metric(dump->sink, dump->value.metric, err) < 0)
		return -1;
	struct prof_text line;
	int more;
	while ((more = prof_input_line(in, &line, err)) > 0) {
		line = as_printed(line, &dump->plain_line);
		size_t indent = trim(&line);
		if (syntax->read_line(dump, line, indent, err) < 0)
			return -1;
	}
	if (more < 0 || syntax->end(dump, err) < 0)
		return -1;
	if (!dump->stack_count)
		return prof_fail(err, "found no %s", syntax->stacks);
	if (prof_put_unread(dump->sink, "entry", dump->unread_count, err) < 0)
		return -1;
	return prof_put_warning(dump->sink, in->name, "truncated", dump->is_cut || in->line_unended,
				err,
				dump->is_cut ? "the text is cut short"
					     : "the last line has no newline, so it may be cut");
}

int prof_dump_read(struct prof_dump *dump, const struct prof_dump_syntax *syntax,
		   struct prof_input *in, struct prof_sink *sink, struct prof_error *err)
{
	dump->in = in;
	dump->sink = sink;
	dump->wants |= sink->wants;
	dump->value.metric = prof_metric_parse(prof_text_of(syntax->metric));
	int result = read_lines(dump, syntax, err);
	free(dump->frames);
	prof_buf_free(&dump->attrs);
	prof_buf_free(&dump->scratch);
	prof_buf_free(&dump->plain_line);
	return result;
}
