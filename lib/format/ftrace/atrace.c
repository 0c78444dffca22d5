/* The marks that Android's atrace, and others after it, write to trace_marker:
 *
 *   B|pid|name      E      E|pid      I|pid|name      C|pid|name|value
 *   S|pid|name|cookie            F|pid|name|cookie
 *   G|pid|track|name|cookie      H|pid|track|cookie      N|pid|track|name */
#include "format/ftrace/events.h"

static const struct prof_name *name_of(struct prof_text text)
{
	return prof_name(text.len ? text : PROF_TEXT("(unnamed)"));
}

static struct prof_text next_field(struct prof_text *rest)
{
	return rest->data ? prof_text_cut(rest, '|') : *rest;
}

/* Takes a name and the number after it. A name may hold the separator, and Chromium writes further
 * fields, so the number is the first field that is one. */
static bool take_name_and_value(struct prof_text rest, struct prof_kernel_event *event)
{
	struct prof_text name = next_field(&rest);
	while (rest.data) {
		struct prof_text field = next_field(&rest);
		if (prof_num_parse(field, 0, &event->value) < PROF_PARSE_RANGE) {
			event->name = name_of(name);
			return true;
		}
		name = prof_text_between(name.data, field.data + field.len);
	}
	return false;
}

/* The end on a track may repeat the name of its begin, which may be a number. */
static bool take_end_on_track(struct prof_text rest, struct prof_kernel_event *event)
{
	event->name = event->track;
	return take_name_and_value(rest, event) ||
	       (rest.len && prof_num_parse(rest, 0, &event->value) < PROF_PARSE_RANGE);
}

static bool read_mark(struct prof_text rest, struct prof_kernel_event *event)
{
	if (!rest.len || (rest.len > 1 && rest.data[1] != '|'))
		return false;
	char phase = *rest.data;
	next_field(&rest);
	uint64_t pid;
	struct prof_text digits = next_field(&rest);
	if (digits.len && prof_parse_uint(digits, &pid) && pid <= INT32_MAX)
		event->subject = (uint32_t)pid;
	else if (phase != 'E')
		return false;
	if (phase == 'G' || phase == 'H' || phase == 'N')
		event->track = name_of(next_field(&rest));
	switch (phase) {
	case 'B':
	case 'I':
	case 'N':
		event->kind = phase == 'B' ? PROF_KERNEL_BEGIN : PROF_KERNEL_POINT;
		event->name = name_of(rest);
		return true;
	case 'E':
		event->kind = PROF_KERNEL_END;
		return true;
	case 'C':
		event->kind = PROF_KERNEL_COUNTER;
		return take_name_and_value(rest, event);
	case 'S':
	case 'G':
		event->kind = PROF_KERNEL_ASYNC_BEGIN;
		return take_name_and_value(rest, event);
	case 'F':
	case 'H':
		event->kind = PROF_KERNEL_ASYNC_END;
		return (phase == 'F' ? take_name_and_value : take_end_on_track)(rest, event);
	default:
		return false;
	}
}

bool prof_kernel_batch_mark(struct prof_kernel_batch *batch, struct prof_kernel_event *event,
			    struct prof_text text)
{
	if (!read_mark(text, event))
		return false;
	prof_kernel_batch_add(batch, event);
	return true;
}
