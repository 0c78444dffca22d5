#include "format/callgrind/header.h"

#include "base/unit.h"
#include "base/words.h"
#include "format/callgrind/callgrind.h"
#include "record/meta.h"

struct long_name {
	struct prof_text event;
	const struct prof_name *name;
};

struct prof_text prof_callgrind_header_key(struct prof_text *line)
{
	size_t len = 0;
	while (len < line->len && line->data[len] >= 'a' && line->data[len] <= 'z')
		len++;
	if (!len || len == line->len || line->data[len] != ':')
		return PROF_TEXT("");
	struct prof_text key = prof_text_cut(line, ':');
	*line = prof_text_trim(*line);
	return key;
}

static int read_positions(struct prof_callgrind_header *header, struct prof_text list,
			  struct prof_error *err)
{
	header->position_count = 0;
	for (struct prof_text word; (word = prof_first_word(&list)).len;) {
		enum prof_callgrind_position position = PROF_CALLGRIND_POSITIONS;
		if (prof_text_is(word, "instr") || prof_text_is(word, "addr"))
			position = PROF_CALLGRIND_INSTRUCTION;
		else if (prof_text_is(word, "bb"))
			position = PROF_CALLGRIND_BLOCK;
		else if (prof_text_is(word, "line"))
			position = PROF_CALLGRIND_LINE;
		if (position == PROF_CALLGRIND_POSITIONS ||
		    header->position_count == PROF_CALLGRIND_POSITIONS)
			return prof_fail(err, "unexpected position: %.*s", PROF_QUOTE(word));
		header->positions[header->position_count++] = position;
	}
	header->is_settled = false;
	return 0;
}

static int read_events(struct prof_callgrind_header *header, struct prof_text list,
		       struct prof_error *err)
{
	header->event_count = 0;
	for (struct prof_text word; (word = prof_first_word(&list)).len;) {
		if (header->event_count == PROF_CALLGRIND_MAX_EVENTS)
			return prof_fail(err, "more than %d events", PROF_CALLGRIND_MAX_EVENTS);
		const struct prof_name *name = prof_name(word);
		for (uint32_t i = 0; i < header->event_count; i++)
			if (header->events[i].name == name)
				return prof_fail(err, "event %.*s is listed twice",
						 PROF_QUOTE(word));
		header->events[header->event_count++].name = name;
	}
	header->is_settled = false;
	return header->event_count ? 0 : prof_fail(err, "the list of events is empty");
}

/* "NAME : LONG NAME", perhaps with "= FORMULA" after the name. */
static int read_long_name(struct prof_callgrind_header *header, struct prof_text text,
			  struct prof_error *err)
{
	struct prof_text event = prof_text_trim(prof_text_cut(&text, ':'));
	if (!text.data)
		return 0;
	struct long_name *entry = prof_memo_get(&header->long_names, event, sizeof *entry);
	if (!entry)
		return prof_fail_memory(err);
	entry->name = prof_name(prof_text_trim(text));
	return 0;
}

static void read_creator(struct prof_callgrind_header *header, struct prof_text creator)
{
	if (prof_text_starts(creator, "callgrind-"))
		header->creator = PROF_CALLGRIND_BY_CALLGRIND;
	else if (prof_text_starts(creator, "xdebug "))
		header->creator = PROF_CALLGRIND_BY_XDEBUG;
	else if (prof_text_starts(creator, PROF_CALLGRIND_CREATOR))
		header->creator = PROF_CALLGRIND_BY_PROF;
}

/* It names no creator. Without the cache simulation its whole header is "cmd:" and "events: Ir". */
static void notice_cachegrind(struct prof_callgrind_header *header, struct prof_text key,
			      struct prof_text value)
{
	if (!header->lines++)
		header->starts_with_command = prof_text_is(key, "cmd");
	bool describes_cache = prof_text_is(key, "desc") && prof_text_starts(value, "I1 cache:");
	bool is_bare = header->lines == 2 && header->starts_with_command &&
		       prof_text_is(key, "events") && prof_text_is(prof_first_word(&value), "Ir");
	if (!header->creator && (describes_cache || is_bare))
		header->creator = PROF_CALLGRIND_BY_CACHEGRIND;
}

static int read_description(struct prof_callgrind_header *header, struct prof_text text,
			    struct prof_sink *sink, struct prof_error *err)
{
	if (prof_text_is(text, PROF_CALLGRIND_UNCOUNTED)) {
		header->calls_uncounted = true;
		return 0;
	}
	if (!text.len || prof_text_ends(text, ":"))
		return 0;
	return prof_put_meta_text(sink, "comment", NULL, "text", text, err);
}

int prof_callgrind_header_read(struct prof_callgrind_header *header, struct prof_text key,
			       struct prof_text value, struct prof_sink *sink,
			       struct prof_error *err)
{
	const struct prof_text none = PROF_TEXT("");
	uint64_t version;
	notice_cachegrind(header, key, value);
	if (prof_text_is(key, "events"))
		return read_events(header, value, err);
	if (prof_text_is(key, "event"))
		return read_long_name(header, value, err);
	if (prof_text_is(key, "positions"))
		return read_positions(header, value, err);
	if (prof_text_is(key, "desc"))
		return read_description(header, value, sink, err);
	if (prof_text_is(key, "cmd") && value.len)
		return prof_put_meta_text(sink, "process", header->thread, "name", value, err);
	if (prof_text_is(key, "version") &&
	    prof_scan_uint(value.data, value.data + value.len, &version) && version > 1)
		return prof_fail(err, "callgrind version %.*s is not known", PROF_QUOTE(value));
	/* Early Xdebug names no creator, but writes a version that nothing else does. */
	if (prof_text_is(key, "version") && prof_text_is(value, "0.9.6"))
		header->creator = PROF_CALLGRIND_BY_XDEBUG;
	if (prof_text_is(key, "creator"))
		read_creator(header, value);
	if (prof_text_is(key, "pid") && value.len)
		header->thread = prof_thread(value, none, none);
	if (prof_text_is(key, "thread") && value.len)
		header->thread =
			prof_thread(header->thread ? header->thread->pid->text : none, value, none);
	return 0;
}

/* Takes "(UNIT)" off a name, with the blank or underscore before it. Data is NULL without one. */
static struct prof_text cut_unit(struct prof_text *name)
{
	const char *open = name->len ? memrchr(name->data, '(', name->len) : NULL;
	if (!open || !prof_text_ends(*name, ")"))
		return (struct prof_text){ 0 };
	struct prof_text unit = prof_text_between(open + 1, name->data + name->len - 1);
	*name = prof_text_between(name->data, open);
	name->len -= prof_text_ends(*name, "_") || prof_text_ends(*name, " ");
	return unit;
}

/* "10ns" sets the factor too. NULL if the text is no unit of time or size. */
static const struct prof_unit *read_unit(struct prof_text text, int64_t *factor)
{
	uint64_t number = 1;
	const char *end = text.data + text.len, *after = prof_scan_uint(text.data, end, &number);
	const struct prof_unit *unit = prof_unit_find(after ? prof_text_between(after, end) : text);
	if (!unit || (after && (!number || number > INT32_MAX)))
		return NULL;
	*factor = after ? (int64_t)number : 1;
	return unit;
}

/* The unit stands in the name, "cpu(ms)", or in the long name, "sysTime (elapsed ms)". */
static void find_metric(struct prof_callgrind_event *event, struct prof_text long_name,
			bool by_xdebug)
{
	struct prof_text name = event->name->text, unit = cut_unit(&name);
	struct prof_text hint = unit.data ? unit : cut_unit(&long_name);
	hint = hint.data ? prof_last_word(&hint) : long_name;
	if (by_xdebug && !hint.len)
		hint = prof_text_is(name, "Time")     ? PROF_TEXT("us")
		       : prof_text_is(name, "Memory") ? PROF_TEXT("bytes")
						      : hint;
	const struct prof_unit *known = read_unit(hint, &event->factor);
	if (known)
		unit = prof_text_of(known->symbol);
	event->metric = prof_metric(name, unit.len ? unit : PROF_TEXT("count"));
}

/* Our long names are "NAME (UNIT)", escaped. */
static const struct prof_metric *own_metric(struct prof_text long_name)
{
	struct prof_buf name_bytes = { 0 }, unit_bytes = { 0 };
	struct prof_text unit = cut_unit(&long_name);
	const struct prof_metric *metric =
		prof_metric(prof_unescape(long_name, &name_bytes),
			    unit.data ? prof_unescape(unit, &unit_bytes) : PROF_TEXT("count"));
	prof_buf_free(&name_bytes);
	prof_buf_free(&unit_bytes);
	return metric;
}

int prof_callgrind_header_settle(struct prof_callgrind_header *header, struct prof_sink *sink,
				 struct prof_error *err)
{
	if (!header->event_count)
		return prof_fail(err, "the header lacks its \"events:\" line");
	if (!header->position_count)
		header->positions[header->position_count++] = PROF_CALLGRIND_LINE;
	for (uint32_t i = 0; i < header->event_count; i++) {
		struct prof_callgrind_event *event = &header->events[i];
		const struct long_name *entry =
			prof_memo_get(&header->long_names, event->name->text, sizeof *entry);
		if (!entry)
			return prof_fail_memory(err);
		event->factor = 1;
		if (header->creator == PROF_CALLGRIND_BY_PROF && entry->name)
			event->metric = own_metric(entry->name->text);
		else
			find_metric(event, prof_name_text(entry->name),
				    header->creator == PROF_CALLGRIND_BY_XDEBUG);
		if (prof_put_meta_metric(sink, event->metric, err) < 0)
			return -1;
	}
	header->is_settled = true;
	return 0;
}

void prof_callgrind_header_free(struct prof_callgrind_header *header)
{
	prof_memo_clear(&header->long_names);
}
