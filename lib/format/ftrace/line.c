#include "format/ftrace/line.h"

#include "base/digits.h"
#include "base/scan.h"
#include "base/words.h"

/* A name has 15 bytes, but trace-cmd may put a buffer's before it. */
#define LONGEST_COMM 128
#define COMM_WIDTH 16
#define FEWEST_FLAGS 4
#define PROBED_LINES 100

static inline const char *pass(const char *p, const char *end, char byte)
{
	while (p < end && *p == byte)
		p++;
	return p;
}

/* Up to seven digits, which no tid or CPU exceeds. NULL if there are none. */
static inline const char *take_id(const char *p, uint32_t *id)
{
	uint64_t word = prof_load_digits(p), others = prof_non_digits(word);
	unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 0;
	if (!count)
		return NULL;
	*id = (uint32_t)prof_value_of_digits(word << (64 - 8 * count));
	return p + count;
}

/* "( 123)", or "(-----)" where the kernel has forgotten. */
static const char *take_pid(const char *p, const char *end, uint32_t *pid)
{
	*pid = PROF_KERNEL_UNKNOWN;
	if (*p != '(')
		return p;
	p = pass(p + 1, end, ' ');
	p = *p == '-' ? pass(p, end, '-') : take_id(p, pid);
	return p && *p == ')' ? pass(p + 1, end, ' ') : NULL;
}

/* "[002] d..2", with or without the flags; in the latency format, "2d..2". */
static const char *take_cpu_and_flags(const char *p, const char *end, struct prof_ftrace_line *line)
{
	bool has_brackets = *p == '[';
	uint32_t cpu;
	if (!(p = take_id(p + has_brackets, &cpu)) || cpu >= PROF_KERNEL_MAX_CPUS ||
	    (has_brackets && *p != ']'))
		return NULL;
	line->cpu = (uint16_t)cpu;
	if (has_brackets)
		p = pass(p + 1, end, ' ');
	line->flags = prof_text_between(p, prof_is_digit(*p) ? p : prof_padded_find(p, end, ' '));
	if (line->flags.len < FEWEST_FLAGS && (line->flags.len || !has_brackets))
		return NULL;
	return pass(p + line->flags.len, end, ' ');
}

/* "12.345678:"; in the latency format, "345us+:". Returns where the colon is. */
static const char *take_time(const char *p, const char *end, struct prof_ftrace_line *line,
			     bool *is_ticks)
{
	const char *colon = prof_padded_find(p, end, ':');
	struct prof_num number = { 0 };
	if (colon == end || !prof_is_digit(*p))
		return NULL;
	const char *after = prof_padded_scan_num(p, &number);
	bool is_micro = after && colon - after == 3 && after[0] == 'u' && after[1] == 's';
	if (!is_micro && after != colon &&
	    prof_num_parse(prof_text_between(p, colon), 0, &number) != PROF_PARSE_PLAIN)
		return NULL;
	*is_ticks = !is_micro && prof_padded_find(p, colon, '.') == colon;
	bool overflows =
		__builtin_mul_overflow(number.whole, is_micro ? 1000 : PROF_BILLION, &line->time) ||
		__builtin_add_overflow(line->time, number.billionths, &line->time);
	return overflows && !*is_ticks ? NULL : colon;
}

/* "sched_switch: TEXT", "sys_read(fd: 3)", "vfs_read <-ksys_read", "<stack trace>". */
static void take_event(const char *p, const char *end, struct prof_ftrace_line *line)
{
	const char *start = p = pass(p, end, ' ');
	if (p < end && *p == '<') {
		p = prof_padded_find(p, end, '>');
		p += p < end;
	} else {
		p = prof_padded_find(p, prof_padded_find(p, end, ' '), '(');
	}
	line->event = prof_text_between(start, p - (p > start && p[-1] == ':'));
	line->text = prof_text_between(pass(p, end, ' '), end);
}

/* From the hyphen that may end the command's name. */
static enum prof_ftrace_line_kind read_event(const char *p, const char *end,
					     struct prof_ftrace_line *line)
{
	bool is_ticks;
	if (!(p = take_id(p + 1, &line->tid)) || *p != ' ' ||
	    !(p = take_pid(pass(p, end, ' '), end, &line->pid)) ||
	    !(p = take_cpu_and_flags(p, end, line)) || !(p = take_time(p, end, line, &is_ticks)))
		return PROF_FTRACE_OTHER;
	take_event(p + 1, end, line);
	return !line->event.len ? PROF_FTRACE_OTHER
	       : is_ticks	? PROF_FTRACE_TICKS
				: PROF_FTRACE_EVENT;
}

static bool take_number(struct prof_text *rest, uint64_t *number)
{
	const char *end = rest->data + rest->len, *after = prof_scan_uint(rest->data, end, number);
	if (after)
		*rest = prof_text_between(after, end);
	return after;
}

/* What the kernel and trace-cmd say between the events. */
static enum prof_ftrace_line_kind read_remark(struct prof_text rest, struct prof_ftrace_line *line)
{
	uint64_t number, written;
	if (prof_text_skip(&rest, "# entries-in-buffer/entries-written: "))
		return take_number(&rest, &number) && prof_text_skip(&rest, "/") &&
				       take_number(&rest, &written) && written > number
			       ? PROF_FTRACE_OVERRUN
			       : PROF_FTRACE_NOTHING;
	if ((prof_text_skip(&rest, "CPU:") && prof_text_holds(rest, "EVENTS")) ||
	    prof_text_skip(&rest, "##### CPU ")) {
		if (!take_number(&rest, &number) || number >= PROF_KERNEL_MAX_CPUS)
			return PROF_FTRACE_OTHER;
		line->cpu = (uint16_t)number;
		return PROF_FTRACE_LOSS;
	}
	bool is_heading = prof_text_starts(rest, "#") || prof_text_starts(rest, "version = ") ||
			  prof_text_starts(rest, "cpus=") || prof_text_is(rest, "TRACE:") ||
			  (prof_text_starts(rest, "CPU ") && prof_text_ends(rest, " is empty"));
	return is_heading || !rest.len ? PROF_FTRACE_NOTHING : PROF_FTRACE_OTHER;
}

enum prof_ftrace_line_kind prof_ftrace_read_line(struct prof_text text,
						 struct prof_ftrace_line *line)
{
	const char *end = text.data + text.len;
	while (end > text.data && (end[-1] == '\r' || end[-1] == ' '))
		end--;
	const char *start = pass(pass(text.data, end, '\t'), end, ' ');
	const char *limit = start + PROF_MIN(end - start, LONGEST_COMM);
	/* A thread's name may start with a #, but then it is indented. */
	bool is_comment = start == text.data && start < end && *start == '#';
	for (const char *p = start; !is_comment && (p = prof_padded_find(p, limit, '-')) < limit;
	     p++) {
		enum prof_ftrace_line_kind kind = read_event(p, end, line);
		if (kind != PROF_FTRACE_OTHER) {
			line->comm = prof_text_between(start, p);
			return kind;
		}
	}
	return read_remark(prof_text_between(start, end), line);
}

/* perf script can print "pool-3 [000] 1.5: cycles:" too. But it has no flags and no such events,
 * and its name ends where ftrace puts the hyphen. */
static bool is_sure_event(const struct prof_ftrace_line *line, const char *start)
{
	return line->flags.len || line->comm.data + line->comm.len - start >= COMM_WIDTH ||
	       prof_text_is(line->event, "tracing_mark_write") ||
	       prof_text_is(line->event, "print") ||
	       (prof_text_starts(line->event, "sched_") && !prof_text_holds(line->event, ":"));
}

static bool is_heading(struct prof_text line)
{
	line = prof_text_trim(line);
	return prof_text_starts(line, "# tracer: ") ||
	       (prof_text_skip(&line, "cpus=") && prof_is_digits(line));
}

/* Text from trace_pipe or grep has no heading, and after tail its first line may be a part. */
bool prof_is_ftrace_text(struct prof_text start)
{
	struct prof_text rest = start;
	bool has_events = false;
	for (int count = 0, others = 0; rest.len && count < PROBED_LINES; count++) {
		const char *start_of_line = rest.data;
		struct prof_text text = prof_text_cut(&rest, '\n');
		struct prof_ftrace_line line;
		enum prof_ftrace_line_kind kind = prof_ftrace_read_line(text, &line);
		if (kind <= PROF_FTRACE_TICKS ? is_sure_event(&line, start_of_line)
					      : is_heading(text))
			return true;
		has_events |= kind <= PROF_FTRACE_TICKS;
		if (kind == PROF_FTRACE_OTHER && others++ && !has_events)
			break;
	}
	return false;
}
