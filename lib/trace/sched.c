#include "trace/sched.h"

#include "analysis/spans.h"
#include "base/find.h"

#define WORD(literal) literal, sizeof(literal) - 1

static const struct {
	const char *word;
	size_t len;
	const char *mark;
} kinds[PROF_SCHED_KIND_COUNT] = {
	[PROF_SCHED_BLOCKED] = { WORD("blocked"), "SwitchOut" },
	[PROF_SCHED_PREEMPTED] = { WORD("preempted"), "SwitchOut" },
	[PROF_SCHED_EXITED] = { WORD("exited"), "SwitchOut" },
	[PROF_SCHED_LEAVING] = { WORD("leaving"), "SwitchOut" },
	[PROF_SCHED_WOKEN] = { WORD("woken"), "Wakeup" },
	[PROF_SCHED_RUNNING] = { WORD("running"), "SwitchIn" },
	[PROF_SCHED_UNKNOWN] = { WORD("unknown"), PROF_UNKNOWN_MARK },
};

enum prof_sched_kind prof_sched_kind_of_state(struct prof_text letters)
{
	if (prof_text_starts(letters, "R"))
		return PROF_SCHED_PREEMPTED;
	/* Before Linux 4.14, a thread's last switch has the state x. */
	for (size_t i = 0; i < letters.len; i++)
		if (letters.data[i] == 'X' || letters.data[i] == 'Z' || letters.data[i] == 'x')
			return PROF_SCHED_EXITED;
	return PROF_SCHED_BLOCKED;
}

const struct prof_frame *prof_sched_frame(enum prof_sched_kind kind)
{
	return prof_frame_named(prof_text_of(kinds[kind].mark));
}

/* A thread's column is escaped for all but the attrs' separator. */
static void put_value(struct prof_buf *attrs, struct prof_text rest)
{
	prof_buf_put_text(attrs, prof_text_cut(&rest, ';'));
	while (rest.data) {
		prof_escape_byte(attrs, ';');
		prof_buf_put_text(attrs, prof_text_cut(&rest, ';'));
	}
}

void prof_attrs_add_sched(struct prof_buf *attrs, const struct prof_sched *sched)
{
	prof_buf_put(attrs, ";", attrs->len > 0);
	prof_buf_puts(attrs, "sched=");
	prof_buf_put(attrs, kinds[sched->kind].word, kinds[sched->kind].len);
	if (sched->kind == PROF_SCHED_BLOCKED && sched->state.len) {
		prof_buf_puts(attrs, ";sched.state=");
		prof_escape(attrs, sched->state, PROF_ESCAPE_SEMICOLON);
	}
	if (sched->by.len) {
		prof_buf_puts(attrs, ";sched.by=");
		put_value(attrs, sched->by);
	}
}

/* What follows the attr's sign, to the end of all attrs; NULL data if the record has none. */
static struct prof_text find_event(struct prof_text attrs)
{
	const char *start = attrs.data, *end = start + attrs.len;
	for (const char *at; (at = prof_find_word(attrs, "sched="));) {
		attrs = prof_text_between(at + strlen("sched="), end);
		if (at == start || at[-1] == ';')
			return attrs;
	}
	return (struct prof_text){ 0 };
}

bool prof_sched_of(const struct prof_record *rec, struct prof_sched *sched)
{
	if ((rec->kind != PROF_MARK && rec->kind != PROF_SAMPLE) || !rec->attrs.len ||
	    !rec->has_time || !rec->thread)
		return false;
	struct prof_text rest = find_event(rec->attrs), word = prof_text_cut(&rest, ';');
	size_t kind = word.len ? 0 : PROF_SCHED_KIND_COUNT;
	while (kind < PROF_SCHED_KIND_COUNT &&
	       (word.data[0] != kinds[kind].word[0] ||
		!prof_text_equal(word, (struct prof_text){ kinds[kind].word, kinds[kind].len })))
		kind++;
	*sched = (struct prof_sched){ .kind = (enum prof_sched_kind)kind };
	if (prof_text_skip(&rest, "sched.state="))
		sched->state = prof_text_cut(&rest, ';');
	if (prof_text_skip(&rest, "sched.by="))
		sched->by = prof_text_cut(&rest, ';');
	return kind < PROF_SCHED_KIND_COUNT;
}
