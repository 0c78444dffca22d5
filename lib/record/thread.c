#include "record/thread.h"

#include "record/escape.h"
#include "record/interned.h"

static const char lost_column[PROF_PADDING];
static const struct prof_thread lost_thread = {
	&prof_lost_name, &prof_lost_name, &prof_lost_name, 0, &lost_thread, { lost_column, 0 },
};

_Static_assert(sizeof(struct prof_thread) + 8 >= PROF_PADDING, "it is its column's padding");

static bool complete_thread(void *item, struct prof_text column, uint32_t number)
{
	struct prof_thread *thread = item;
	thread->id = number;
	thread->identity = thread->identity ? thread->identity : thread;
	thread->column = column;
	return true;
}

struct prof_pool prof_thread_pool = { .item_size = sizeof(struct prof_thread),
				      .has_text_key = true,
				      .complete = complete_thread };

static const struct prof_thread *intern(const struct prof_name *pid, const struct prof_name *tid,
					const struct prof_name *name)
{
	struct prof_thread draft = { .pid = pid, .tid = tid, .name = prof_name(PROF_TEXT("")) };
	struct prof_buf column = { 0 };
	prof_escape(&column, pid->text, PROF_ESCAPE_SLASH);
	prof_buf_putc(&column, '/');
	prof_escape(&column, tid->text, PROF_ESCAPE_SLASH);
	prof_buf_putc(&column, '/');
	const struct prof_thread *thread =
		column.len ? prof_pool_intern(&prof_thread_pool, column.data, column.len, &draft)
			   : NULL;
	if (thread && name != draft.name) {
		draft.name = name;
		draft.identity = thread;
		prof_escape(&column, name->text, 0);
		thread = prof_pool_intern(&prof_thread_pool, column.data, column.len, &draft);
	}
	prof_buf_free(&column);
	return thread ? thread : &lost_thread;
}

const struct prof_thread *prof_thread(struct prof_text pid, struct prof_text tid,
				      struct prof_text name)
{
	return intern(prof_name(pid), prof_name(tid), prof_name(name));
}

static const struct prof_name *name_of_number(int64_t number)
{
	char digits[PROF_NUMBER_ROOM];
	return prof_name(prof_text_between(digits, prof_format_int(digits, number)));
}

const struct prof_thread *prof_thread_numbered(int64_t pid, int64_t tid, struct prof_text name)
{
	return intern(name_of_number(pid), name_of_number(tid), prof_name(name));
}

const struct prof_thread *prof_thread_parse(struct prof_text column)
{
	const struct prof_thread *known =
		column.len ? prof_pool_find(&prof_thread_pool, column) : NULL;
	if (known)
		return known;
	struct prof_buf scratch = { 0 };
	const struct prof_name *pid =
		prof_name(prof_unescape(prof_text_cut(&column, '/'), &scratch));
	const struct prof_name *tid =
		prof_name(prof_unescape(prof_text_cut(&column, '/'), &scratch));
	const struct prof_name *name = prof_name(prof_unescape(column, &scratch));
	prof_buf_free(&scratch);
	return intern(pid, tid, name);
}

const struct prof_thread *prof_thread_lane(const struct prof_thread *thread, uint32_t lane)
{
	if (!lane)
		return thread;
	struct prof_buf tid = { 0 };
	prof_buf_put_text(&tid, thread->tid->text);
	prof_buf_putc(&tid, '~');
	prof_buf_put_uint(&tid, lane);
	thread = intern(thread->pid, prof_name(prof_buf_text(&tid)), thread->name);
	prof_buf_free(&tid);
	return thread;
}

/* Splits "TID~N". */
static uint64_t take_lane(struct prof_text *tid)
{
	const char *tilde = memrchr(tid->data, '~', tid->len);
	uint64_t lane;
	if (!tilde || !prof_parse_uint(prof_text_between(tilde + 1, tid->data + tid->len), &lane))
		return 0;
	*tid = prof_text_between(tid->data, tilde);
	return lane;
}

const struct prof_thread *prof_thread_without_lane(const struct prof_thread *thread)
{
	struct prof_text tid = thread->tid->text;
	return take_lane(&tid) ? intern(thread->pid, prof_name(tid), thread->name) : thread;
}

const struct prof_thread *prof_thread_process(const struct prof_thread *thread)
{
	const struct prof_name *none = prof_name(PROF_TEXT(""));
	return intern(thread->pid, none, none);
}

/* Numbers first, by value. */
static int compare_ids(struct prof_text a, struct prof_text b)
{
	int64_t a_number = 0, b_number = 0;
	bool a_is_number = prof_parse_int(a, &a_number), b_is_number = prof_parse_int(b, &b_number);
	if (a_is_number != b_is_number)
		return a_is_number ? -1 : 1;
	return a_number != b_number ? PROF_ORDER(a_number, b_number) : prof_text_compare(a, b);
}

int prof_thread_compare(const struct prof_thread *a, const struct prof_thread *b)
{
	if (!a || !b || a == b)
		return PROF_ORDER(a != NULL, b != NULL);
	struct prof_text a_tid = a->tid->text, b_tid = b->tid->text;
	uint64_t a_lane = take_lane(&a_tid), b_lane = take_lane(&b_tid);
	int order;
	if ((order = compare_ids(a->pid->text, b->pid->text)) ||
	    (order = compare_ids(a_tid, b_tid)) || (order = PROF_ORDER(a_lane, b_lane)))
		return order;
	return prof_text_compare(a->column, b->column);
}
