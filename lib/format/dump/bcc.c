/* Indented frames, mostly a line "-  COMMAND (PID)", and a number. */
#include "base/words.h"
#include "format/dump/dump.h"
#include "record/attrs.h"

#define MOST_INDENT 4 /* of a frame */

/* "-  COMMAND (PID)", offwaketime's "target:  COMMAND PID", or stackcount's "COMMAND [PID]". */
static bool read_task(struct prof_text line, struct prof_text *command, struct prof_text *pid)
{
	bool is_marked = prof_text_skip(&line, "- ") || prof_text_skip(&line, "target: ");
	*pid = prof_last_word(&line);
	bool is_bracketed = prof_text_skip(pid, is_marked ? "(" : "[") && pid->len;
	pid->len -= is_bracketed;
	*command = prof_text_trim(line);
	return (is_marked || is_bracketed) && command->len && prof_is_digits(*pid);
}

static bool probe(const struct prof_input *in)
{
	struct prof_text rest = prof_input_window(in), line, command, pid;
	bool has_task = false, has_heading = false;
	size_t frames = 0;
	for (size_t indent; prof_dump_next_line(&rest, &line, &indent);) {
		if (!line.len)
			continue;
		if (indent && prof_is_digits(line) && (has_task || (has_heading && frames)))
			return true;
		has_heading |= !indent && prof_text_holds(line, "Ctrl-C to end");
		has_task = indent && indent <= MOST_INDENT && read_task(line, &command, &pid);
		frames = indent && indent <= MOST_INDENT ? frames + 1 : 0;
	}
	return false;
}

/* The text has no unit. Without a heading, it is time off the processor if every stack in sight
 * passes through the scheduler. */
static bool is_off_cpu(struct prof_text rest)
{
	struct prof_text line;
	bool has_frames = false, has_switched = false;
	size_t switches = 0;
	for (size_t indent; prof_dump_next_line(&rest, &line, &indent);) {
		if (!indent &&
		    (prof_text_starts(line, "Tracing ") || prof_text_starts(line, "Sampling ")))
			return prof_text_holds(line, " time (us)");
		if (prof_is_digits(line)) {
			if (has_frames && !has_switched)
				return false;
			switches += has_switched;
			has_frames = has_switched = false;
		}
		has_switched |= prof_text_holds(line, "__schedule") ||
				prof_text_holds(line, "finish_task_switch");
		has_frames |= indent && line.len && !prof_is_digits(line) && line.data[0] != '-' &&
			      line.data[0] != '[';
	}
	return switches;
}

static bool is_probe(struct prof_text symbol)
{
	return prof_text_starts(symbol, "bpf_prog_") || prof_text_starts(symbol, "bpf_trace_run") ||
	       prof_text_starts(symbol, "__bpf_trace_") || prof_text_starts(symbol, "__traceiter_");
}

static void add_frame(struct prof_dump *dump, struct prof_text line)
{
	struct prof_text symbol = line, first = prof_first_word(&symbol);
	uint64_t address;
	bool has_address = symbol.len && first.len >= 8 && prof_parse_hex(first, &address);
	symbol = has_address ? prof_text_trim(symbol) : line;
	if (symbol.len > 3 && prof_text_ends(symbol, "'") && prof_text_skip(&symbol, "b'"))
		symbol.len--; /* Python's bytes */
	if (dump->depth || !is_probe(symbol))
		prof_dump_add_symbol(dump, symbol, PROF_TEXT(""));
}

static int read_line(struct prof_dump *dump, struct prof_text line, size_t indent,
		     struct prof_error *err)
{
	struct prof_text command, pid;
	struct prof_num amount;
	if (!line.len || prof_text_is(line, "--") || prof_text_starts(line, "-- "))
		return 0;
	if (!indent) {
		prof_dump_drop(dump);
	} else if (prof_is_digits(line)) {
		int shift = prof_metric_nanoseconds(dump->value.metric) ? 3 : 0;
		return prof_num_parse(line, shift, &amount) == PROF_PARSE_PLAIN
			       ? prof_dump_put(dump, amount, err)
			       : prof_fail(err, "the count is too large");
	} else if (prof_text_skip(&line, "waker: ")) {
		prof_attrs_add_text(&dump->attrs, PROF_TEXT("waker"), prof_text_trim(line));
	} else if (read_task(line, &command, &pid)) {
		dump->thread = prof_thread(PROF_TEXT(""), pid, command);
	} else {
		add_frame(dump, line);
	}
	return 0;
}

static int end(struct prof_dump *dump, struct prof_error *err)
{
	(void)err;
	dump->is_cut = dump->depth || dump->thread;
	return 0;
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	struct prof_text start = prof_input_window(in);
	start.len = PROF_MIN(start.len, PROF_PROBE_SIZE);
	const struct prof_dump_syntax syntax = { is_off_cpu(start) ? "delay:ns" : "samples:count",
						 "stack with a count", read_line, end };
	return prof_dump_read(&(struct prof_dump){ 0 }, &syntax, in, sink, err);
}

const struct prof_format prof_bcc_format = {
	.name = "bcc",
	.probe = probe,
	.decode = decode,
	.is_lines = true,
};
