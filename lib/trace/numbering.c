#include "trace/numbering.h"

#include "base/number.h"

#define FIRST_NEW_ID 2000000001

bool prof_id_is_number(struct prof_text id, int64_t *number)
{
	char digits[PROF_NUMBER_ROOM];
	return prof_parse_int(id, number) &&
	       prof_text_equal(id, prof_text_between(digits, prof_format_int(digits, *number)));
}

bool prof_may_keep_id(const struct prof_numbering *numbering, const struct prof_name *id)
{
	int64_t number;
	if (!prof_id_is_number(id->text, &number))
		return numbering->is_from_chrome;
	if (numbering->needs_positive)
		return number > 0 && number <= INT32_MAX;
	return number <= UINT32_MAX && (number >= 0 || numbering->is_from_chrome);
}

/* What Perfetto makes of an id that is kept: `missing` if it is none, and -1 for text. */
static int64_t as_seen(const struct prof_name *id, int64_t missing)
{
	int64_t number;
	if (!prof_id_is_number(id->text, &number))
		return id->text.len ? -1 : missing;
	return number < 0 ? missing : number;
}

/* True if it was free. */
static bool take(struct prof_map *taken, uint64_t key)
{
	return !prof_map_get(taken, key) && prof_map_put(taken, key, 1);
}

static uint32_t new_number(const struct prof_map *taken, uint32_t *count)
{
	while (prof_map_get(taken, FIRST_NEW_ID + *count))
		++*count;
	return FIRST_NEW_ID + (*count)++;
}

bool prof_tid_is_taken(const struct prof_numbering *numbering, int64_t tid)
{
	return prof_map_get(&numbering->taken_tids, (uint64_t)tid);
}

uint32_t prof_new_tid(struct prof_numbering *numbering)
{
	return new_number(&numbering->taken_tids, &numbering->new_tids);
}

uint32_t prof_number_process(struct prof_numbering *numbering, const struct prof_name *pid,
			     bool *is_new)
{
	uint64_t known = prof_map_get(&numbering->by_pid, pid->id);
	*is_new = !known;
	if (known)
		return (uint32_t)(known - 1);
	int64_t seen = as_seen(pid, 0);
	uint32_t number = 0;
	if (((pid->text.len || numbering->needs_positive) && !prof_may_keep_id(numbering, pid)) ||
	    (seen > 0 && !take(&numbering->taken_pids, (uint64_t)seen))) {
		number = new_number(&numbering->taken_pids, &numbering->new_pids);
		take(&numbering->taken_pids, number);
	}
	prof_map_put(&numbering->by_pid, pid->id, (uint64_t)number + 1);
	return number;
}

static bool take_track(struct prof_numbering *numbering, int64_t pid, int64_t tid)
{
	take(&numbering->taken_tids, (uint64_t)tid);
	return take(&numbering->taken_tracks, (uint64_t)pid << 32 | (uint64_t)tid);
}

uint32_t prof_number_thread(struct prof_numbering *numbering, const struct prof_thread *thread,
			    uint32_t new_pid)
{
	int64_t pid = new_pid ? new_pid : as_seen(thread->pid, 0), tid = as_seen(thread->tid, pid);
	bool keeps = prof_may_keep_id(numbering, thread->tid);
	/* Newer Perfetto takes tid 0 for the process's main thread. Version 47 makes that thread
	 * along with the process, and then gives its name to any later one with the same tid. */
	if (keeps && !numbering->is_from_chrome)
		keeps = tid == pid || numbering->needs_unique_tids
				? !prof_tid_is_taken(numbering, tid)
				: tid != 0;
	if (keeps && (pid < 0 || tid < 0 || take_track(numbering, pid, tid)))
		return 0;
	uint32_t number = prof_new_tid(numbering);
	take_track(numbering, PROF_MAX(pid, 0), number);
	return number;
}

void prof_numbering_free(struct prof_numbering *numbering)
{
	prof_map_free(&numbering->by_pid);
	prof_map_free(&numbering->taken_pids);
	prof_map_free(&numbering->taken_tids);
	prof_map_free(&numbering->taken_tracks);
}
