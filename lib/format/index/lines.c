#include "format/index/lines.h"

#include "analysis/spans.h"
#include "base/hash.h"
#include "format/dialect.h"
#include "format/stream/stream.h"
#include "trace/clock.h"
#include "trace/sched.h"

static inline struct prof_noted_line *add_line(struct prof_noted_text *to)
{
	return PROF_GROW(to->lines, to->capacity, to->count + 1) ? &to->lines[to->count++] : NULL;
}

static PROF_OUT_OF_LINE enum prof_line_role role_of_other(const struct prof_record *rec,
							  struct prof_noted_line *line)
{
	struct prof_clock clock;
	if (rec->kind == PROF_META && prof_clock_of(rec, &clock)) {
		line->clock = prof_hash(rec->attrs.data, rec->attrs.len);
		return PROF_LINE_CLOCK;
	}
	if (rec->kind <= PROF_ARC && !rec->has_time)
		return PROF_LINE_UNTIMED_COST;
	/* A reader may drop a verbatim mark before anything has seen its time. */
	if (rec->kind == PROF_META || !rec->has_time ||
	    (rec->kind == PROF_MARK && prof_is_verbatim(rec)))
		return PROF_LINE_DESCRIPTION;
	struct prof_sched event;
	bool is_switch = prof_sched_of(rec, &event);
	line->ends_absence = is_switch && event.kind >= PROF_SCHED_RUNNING;
	if (rec->kind == PROF_SAMPLE && rec->value_count) {
		line->value = rec->values[0];
		return is_switch ? PROF_LINE_SWITCH_SAMPLE : PROF_LINE_SAMPLE;
	}
	if (rec->depth && prof_text_is(rec->stack[0]->name->text, PROF_UNKNOWN_MARK))
		return PROF_LINE_UNKNOWN_MARK;
	return is_switch ? PROF_LINE_SWITCH_MARK : PROF_LINE_MARK;
}

void prof_note_record(struct prof_noted_text *to, const struct prof_record *rec, size_t len)
{
	struct prof_noted_line *line = add_line(to);
	if (!line)
		return;
	line->time = rec->time;
	line->thread = rec->thread;
	line->input = rec->input;
	line->len = (uint32_t)len;
	line->ends_absence = false;
	if (!prof_is_span(rec)) {
		line->role = (uint8_t)role_of_other(rec, line);
		return;
	}
	line->role = rec->kind == PROF_ENTER ? PROF_LINE_ENTER : PROF_LINE_LEAVE;
	line->frame = &rec->stack[0]->name->bare;
	line->counters = 0;
	for (uint32_t i = 0; i < rec->value_count; i++)
		line->counters += prof_hash_int((uint64_t)rec->values[i].metric->id + 1);
}

void prof_note_comments(struct prof_noted_text *to, size_t len)
{
	struct prof_text rest = { to->text.data + to->text.len - len, len };
	for (struct prof_noted_line *line; rest.len && (line = add_line(to));) {
		struct prof_text text = prof_text_cut(&rest, '\n');
		*line = (struct prof_noted_line){ .len = (uint32_t)text.len + 1,
						  .role = prof_text_starts(text, PROF_STREAM_MAGIC)
								  ? PROF_LINE_HEADER
								  : PROF_LINE_DESCRIPTION };
	}
}

void prof_noted_append(struct prof_noted_text *to, const char *text, size_t len,
		       const struct prof_noted_line *lines, size_t count)
{
	if (!count || !prof_buf_reserve(&to->text, len) ||
	    !PROF_GROW(to->lines, to->capacity, to->count + count))
		return;
	prof_buf_put(&to->text, text, len);
	memcpy(to->lines + to->count, lines, count * sizeof *lines);
	to->count += count;
}

void prof_noted_free(struct prof_noted_text *noted)
{
	prof_buf_free(&noted->text);
	free(noted->lines);
	*noted = (struct prof_noted_text){ 0 };
}
