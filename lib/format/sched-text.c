/* A command's name may hold anything, so each task is read from its end.
 *
 *   prev_comm=a b prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=c next_pid=8 next_prio=120
 *   a b:7 [120] S ==> c:8 [120]
 *   prev_comm=a b prev_pid=7 prev_prio=120 prev_state=1 next_comm=c next_pid=8 next_prio=120
 *   comm=c pid=8 prio=120 target_cpu=001
 *   c:8 [120] success=1 CPU:001 */
#include "format/sched-text.h"

#include "base/find.h"
#include "base/number.h"
#include "base/words.h"

#define ARROW " ==> "

/* Takes `key`, and the number that follows it, off the end of *text. */
static inline bool take_tid(struct prof_text *text, const char *key, uint32_t *tid)
{
	size_t digits = prof_trailing_digits(*text);
	struct prof_text before = { text->data, text->len - digits };
	uint64_t value;
	if (!prof_text_ends(before, key) ||
	    !prof_parse_uint((struct prof_text){ before.data + before.len, digits }, &value) ||
	    value > INT32_MAX)
		return false;
	text->len = before.len - strlen(key);
	*tid = (uint32_t)value;
	return true;
}

/* Whatever follows the priority differs between kernels. */
__attribute__((always_inline)) static inline bool
read_task(struct prof_text text, const char *comm_key, const char *pid_key,
	  const char *priority_key, struct prof_sched_task *task)
{
	bool has_keys = prof_text_skip(&text, comm_key);
	for (struct prof_text word; (word = prof_last_word(&text)).len;) {
		struct prof_text comm = { text.data, text.len - (text.len > 0) };
		if (has_keys && prof_text_starts(word, priority_key)
			    ? take_tid(&comm, pid_key, &task->tid)
			    : word.data[0] == '[' && take_tid(&comm, ":", &task->tid)) {
			task->comm = comm;
			return true;
		}
	}
	return false;
}

static bool read_leaver(struct prof_text text, struct prof_sched_switch *event)
{
	event->state = prof_last_word(&text);
	prof_text_skip(&event->state, "prev_state=");
	return read_task(text, "prev_comm=", " prev_pid=", "prev_prio=", &event->prev);
}

static bool read_comer(struct prof_text text, struct prof_sched_switch *event)
{
	return read_task(text, "next_comm=", " next_pid=", "next_prio=", &event->next);
}

bool prof_sched_read_switch(struct prof_text fields, struct prof_sched_switch *event)
{
	const char *end = fields.data + fields.len, *at;
	for (at = fields.data; (at = prof_find_word(prof_text_between(at, end), ARROW)); at++)
		if (read_leaver(prof_text_between(fields.data, at), event))
			return read_comer(prof_text_between(at + strlen(ARROW), end), event);
	/* trace-cmd's raw fields have no arrow. */
	for (at = fields.data; (at = prof_find_word(prof_text_between(at, end), " next_comm="));
	     at++)
		if (read_leaver(prof_text_between(fields.data, at), event))
			return read_comer(prof_text_between(at + 1, end), event);
	return false;
}

bool prof_sched_read_wake(struct prof_text fields, struct prof_sched_task *woken)
{
	return read_task(fields, "comm=", " pid=", "prio=", woken);
}
