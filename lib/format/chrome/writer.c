#include "format/chrome/writer.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/quote.h"

#define BIT PROF_CHROME_BIT
/* For a member with a time: the key, the digits of prof_format_num, a point and zeros. */
#define TIME_ROOM (16 + PROF_NUMBER_ROOM)

/* The new number if there is one, or else the id: as a number where it is spelled like one. */
static void put_id(struct prof_buf *to, const char *key, struct prof_text id, uint32_t new_number)
{
	int64_t number = new_number;
	if (!id.len && !new_number)
		return;
	prof_buf_puts(to, key);
	if (new_number || prof_id_is_number(id, &number))
		prof_buf_put_int(to, number);
	else
		prof_quote_json(to, id);
}

/* An id that is replaced becomes the name, until a better one comes. Where the thread needs no
 * track, as when an event describes its process, a tid that would be replaced is left out. */
static void spell_ids(struct prof_chrome_writer *writer, const struct prof_thread *thread,
		      bool needs_track, bool is_named)
{
	struct prof_chrome_ids *ids = &writer->ids[thread->id];
	struct prof_numbering *numbering = &writer->numbering;
	bool is_new;
	uint32_t pid = prof_number_process(numbering, thread->pid, &is_new);
	uint32_t tid = needs_track ? prof_number_thread(numbering, thread, pid) : 0;
	writer->scratch.len = 0;
	put_id(&writer->scratch, ",\"pid\":", thread->pid->text, pid);
	size_t pid_len = writer->scratch.len;
	if (needs_track || prof_may_keep_id(numbering, thread->tid))
		put_id(&writer->scratch, ",\"tid\":", thread->tid->text, tid);
	ids->text = prof_arena_copy(&writer->arena, prof_buf_text(&writer->scratch));
	ids->pid_len = PROF_MIN(pid_len, ids->text.len);
	ids->is_spelled = true;
	ids->has_track = needs_track;
	if (pid && is_new)
		prof_chrome_write_name(writer, "process_name", thread, thread->pid->text);
	if (tid && !is_named && thread->tid->text.len)
		prof_chrome_write_name(writer, "thread_name", thread, thread->tid->text);
}

static inline void make_ready(struct prof_chrome_writer *writer, const struct prof_thread *thread,
			      bool needs_track, bool is_named)
{
	const struct prof_chrome_ids *ids = &writer->ids[thread->id];
	if (!ids->has_track && (needs_track || !ids->is_spelled))
		spell_ids(writer, thread, needs_track, is_named);
}

static struct prof_chrome_ids *make_ids(struct prof_chrome_writer *writer,
					const struct prof_thread *thread)
{
	if (!PROF_GROW(writer->ids, writer->id_capacity, (size_t)thread->id + 1))
		return NULL;
	writer->ids[thread->id].without_lane = prof_thread_without_lane(thread);
	return &writer->ids[thread->id];
}

static inline bool is_known(const struct prof_chrome_writer *writer,
			    const struct prof_thread *thread)
{
	return thread->id < writer->id_capacity && writer->ids[thread->id].without_lane;
}

static inline struct prof_chrome_ids *ids_of(struct prof_chrome_writer *writer,
					     const struct prof_thread *thread)
{
	return is_known(writer, thread) ? &writer->ids[thread->id] : make_ids(writer, thread);
}

/* For the records that have none. */
static const struct prof_thread *default_thread(void)
{
	return prof_thread_numbered(0, 0, PROF_TEXT(""));
}

const struct prof_thread *prof_chrome_describe_thread(struct prof_chrome_writer *writer,
						      const struct prof_thread *thread,
						      const struct prof_name *name)
{
	thread = thread ? thread->identity : default_thread();
	struct prof_chrome_ids *ids = ids_of(writer, thread);
	if (!ids)
		return NULL;
	make_ready(writer, thread, name != NULL, true);
	if (name)
		ids->written_name = name;
	return thread;
}

/* A new thread of the same process, named after this one. */
static const struct prof_thread *make_side_track(struct prof_chrome_writer *writer,
						 const struct prof_thread *thread,
						 const char *purpose)
{
	struct prof_buf *text = &writer->scratch;
	const struct prof_thread *side;
	do {
		text->len = 0;
		prof_buf_put_int(text, prof_new_tid(&writer->numbering));
		side = prof_thread(thread->pid->text, prof_buf_text(text), PROF_TEXT(""));
	} while (is_known(writer, side) && side->tid->text.len);
	text->len = 0;
	prof_buf_put_text(text, thread->name->text);
	prof_buf_put(text, " ", text->len > 0);
	prof_buf_printf(text, "(%s ", purpose);
	prof_buf_put_text(text, thread->tid->text);
	prof_buf_putc(text, ')');
	return prof_thread(thread->pid->text, side->tid->text, prof_buf_text(text));
}

/* Spans of two inputs that overlap on one track would nest in each other and lose their time. So
 * the later input gets a side track, which this returns; otherwise NULL. */
static const struct prof_thread *stand_in_for(struct prof_chrome_writer *writer,
					      struct prof_chrome_ids *ids,
					      const struct prof_thread *thread,
					      const struct prof_name *name, struct prof_num time)
{
	if (ids->input <= writer->ended_inputs) {
		bool overlaps = ids->input && prof_num_less(time, ids->latest);
		ids->input = writer->ended_inputs + 1;
		ids->stand_in = NULL;
		if (overlaps) {
			char purpose[sizeof "input , thread" + PROF_NUMBER_ROOM];
			snprintf(purpose, sizeof purpose, "input %" PRIu64 ", thread", ids->input);
			thread = prof_thread(thread->pid->text, thread->tid->text, name->text);
			ids->stand_in = make_side_track(writer, thread, purpose);
		} else {
			ids->latest = time;
		}
	}
	if (!ids->stand_in && prof_num_less(ids->latest, time))
		ids->latest = time;
	return ids->stand_in;
}

const struct prof_thread *prof_chrome_use_thread(struct prof_chrome_writer *writer,
						 const struct prof_thread *thread,
						 enum prof_chrome_track track,
						 const struct prof_num *time)
{
	if (!thread)
		thread = default_thread();
	struct prof_chrome_ids *ids = ids_of(writer, thread->identity);
	if (!ids)
		return NULL;
	const struct prof_name *name = thread->name;
	bool is_lane = ids->without_lane != thread->identity;
	if (track == PROF_CHROME_FIRST_LANE || (track != PROF_CHROME_BESIDE_SPANS && !is_lane)) {
		thread = ids->without_lane;
	} else {
		if (!ids->side_track)
			ids->side_track =
				make_side_track(writer, thread, is_lane ? "lane" : "samples of");
		name = ids->side_track->name;
		thread = ids->side_track->identity;
	}
	if (!(ids = ids_of(writer, thread)))
		return NULL;
	const struct prof_thread *stand_in =
		time ? stand_in_for(writer, ids, thread, name, *time) : NULL;
	if (stand_in) {
		name = stand_in->name;
		if (!(ids = ids_of(writer, thread = stand_in->identity)))
			return NULL;
	}
	if (!ids->has_track) {
		bool needs_track = track != PROF_CHROME_NO_TRACK || name->text.len ||
				   !prof_may_keep_id(&writer->numbering, thread->tid);
		make_ready(writer, thread, needs_track, name->text.len > 0);
	}
	if (ids->written_name != name && name->text.len) {
		ids->written_name = name;
		prof_chrome_write_name(writer, "thread_name", thread, name->text);
	}
	return thread;
}

/* Writes nanoseconds as microseconds, by moving the point in their digits. */
static PROF_OUT_OF_LINE char *format_any_time(char *to, struct prof_num time)
{
	char text[PROF_CHROME_TIME_SHIFT + 1 + PROF_NUMBER_ROOM] = "0000";
	char *digits = text + PROF_CHROME_TIME_SHIFT + 1, *end = prof_format_num(digits, time);
	if (*digits == '-') {
		*to++ = '-';
		*digits++ = '0';
	}
	char *point = time.billionths ? memchr(digits, '.', (size_t)(end - digits)) : end;
	char *decimals = point - PROF_CHROME_TIME_SHIFT;
	digits = PROF_MIN(digits, decimals - 1);
	to = mempcpy(to, digits, (size_t)(decimals - digits));
	*to++ = '.';
	to = mempcpy(to, decimals, PROF_CHROME_TIME_SHIFT);
	if (point < end)
		return mempcpy(to, point + 1, (size_t)(end - point - 1));
	while (to[-1] == '0')
		to--;
	return to - (to[-1] == '.');
}

static char *format_time(char *to, struct prof_num time)
{
	if (time.billionths || time.whole < 0)
		return format_any_time(to, time);
	unsigned rest = (unsigned)((uint64_t)time.whole % PROF_CHROME_TICK);
	to = prof_format_uint(to, (uint64_t)time.whole / PROF_CHROME_TICK);
	const char decimals[] = { '.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
				  (char)('0' + rest % 10) };
	memcpy(to, decimals, sizeof decimals);
	return to + (rest ? 2 + (rest % 100 != 0) + (rest % 10 != 0) : 0);
}

static inline char *put_time(char *to, const char *key, const struct prof_num *time)
{
	return time ? format_time(stpcpy(to, key), *time) : to;
}

static inline void write_event(const struct prof_chrome_writer *writer, struct prof_buf *to,
			       struct prof_text members, size_t head_len, unsigned given,
			       const struct prof_chrome_stamp *stamp)
{
	const struct prof_chrome_ids *ids = &writer->ids[stamp->thread->id];
	size_t ids_start = given & BIT(PID) ? ids->pid_len : 0;
	size_t ids_end = given & BIT(TID) ? ids->pid_len : ids->text.len;
	char *start = prof_buf_reserve(to, members.len + ids->text.len + 5 * TIME_ROOM);
	if (!start)
		return;
	char *body = stpcpy(start, ",\n"), *p = mempcpy(body, members.data, head_len);
	const struct prof_num *ts = stamp->ts;
	struct prof_num shifted;
	if (writer->axis.shift && ts) {
		shifted = *ts;
		ts = prof_num_add(&shifted, prof_num_of(writer->axis.shift)) ? &shifted : ts;
	}
	p = put_time(p, ",\"ts\":", ts);
	p = put_time(p, ",\"dur\":", stamp->dur);
	p = put_time(p, ",\"tts\":", given & BIT(TTS) ? NULL : stamp->tts);
	p = put_time(p, ",\"tdur\":", given & BIT(TDUR) ? NULL : stamp->tdur);
	p = mempcpy(p, ids->text.data + ids_start, ids_end - ids_start);
	p = mempcpy(p, members.data + head_len, members.len - head_len);
	/* The brace takes the place of the first member's comma. */
	p += p == body;
	*body = '{';
	*p++ = '}';
	to->len += (size_t)(p - start);
}

void prof_chrome_write(const struct prof_chrome_writer *writer, struct prof_buf *to,
		       const struct prof_chrome_rendering *rendering,
		       const struct prof_chrome_stamp *stamp)
{
	static const char key[] = "\"ph\":\"";
	size_t start = to->len;
	write_event(writer, to, prof_buf_text(&rendering->text), rendering->head_len,
		    rendering->given, stamp);
	if (!stamp->phase || stamp->phase == rendering->phase || to->len == start)
		return;
	/* Only the name comes before it, and there every quote is escaped. */
	char *member = memmem(to->data + start, to->len - start, key, sizeof key - 1);
	if (member)
		member[sizeof key - 1] = stamp->phase;
}

void prof_chrome_write_members(struct prof_chrome_writer *writer, const struct prof_buf *members,
			       const struct prof_thread *thread, const struct prof_num *ts)
{
	write_event(writer, prof_chrome_queue_end(&writer->queue), prof_buf_text(members),
		    members->len, 0, &(struct prof_chrome_stamp){ .thread = thread, .ts = ts });
}

void prof_chrome_write_name(struct prof_chrome_writer *writer, const char *kind,
			    const struct prof_thread *thread, struct prof_text name)
{
	struct prof_buf *members = &writer->scratch;
	members->len = 0;
	prof_buf_printf(members, ",\"name\":\"%s\",\"ph\":\"M\",\"args\":{\"name\":", kind);
	prof_quote_json(members, name);
	prof_buf_putc(members, '}');
	prof_chrome_write_members(writer, members, thread, NULL);
}

void prof_chrome_writer_free(struct prof_chrome_writer *writer)
{
	prof_chrome_queue_free(&writer->queue);
	prof_chrome_members_free(&writer->members);
	prof_numbering_free(&writer->numbering);
	free(writer->ids);
	prof_arena_free(&writer->arena);
	prof_buf_free(&writer->scratch);
}
