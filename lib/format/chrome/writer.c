#include "format/chrome/writer.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/quote.h"

#define BIT PROF_CHROME_BIT
/* For a member with a time: the key, the digits of prof_format_num, a point and zeros. */
#define TIME_ROOM (16 + PROF_NUMBER_ROOM)
/* Side tracks need numbers, since speedscope takes all other tids for one. */
#define FIRST_SIDE_TID 2000000000

/* As a number where it is spelled like one. */
static void put_id(struct prof_buf *to, const char *key, struct prof_text id)
{
	char digits[PROF_NUMBER_ROOM];
	int64_t number;
	if (!id.len)
		return;
	prof_buf_puts(to, key);
	if (prof_parse_int(id, &number) &&
	    prof_text_equal(id, prof_text_between(digits, prof_format_int(digits, number))))
		prof_buf_put_text(to, id);
	else
		prof_quote_json(to, id);
}

static struct prof_chrome_ids *make_ids(struct prof_chrome_writer *writer,
					const struct prof_thread *thread)
{
	if (!PROF_GROW(writer->ids, writer->id_capacity, (size_t)thread->id + 1))
		return NULL;
	struct prof_chrome_ids *ids = &writer->ids[thread->id];
	writer->scratch.len = 0;
	put_id(&writer->scratch, ",\"pid\":", thread->pid->text);
	size_t pid_len = writer->scratch.len;
	put_id(&writer->scratch, ",\"tid\":", thread->tid->text);
	ids->text = prof_arena_copy(&writer->arena, prof_buf_text(&writer->scratch));
	ids->pid_len = PROF_MIN(pid_len, ids->text.len);
	ids->without_lane = prof_thread_without_lane(thread);
	return ids;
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

const struct prof_thread *prof_chrome_describe_thread(struct prof_chrome_writer *writer,
						      const struct prof_thread *thread,
						      const struct prof_name *name)
{
	thread = thread ? thread->identity : prof_thread_numbered(0, 0, PROF_TEXT(""));
	struct prof_chrome_ids *ids = ids_of(writer, thread);
	if (ids && name)
		ids->written_name = name;
	return ids ? thread : NULL;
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
		prof_buf_put_int(text, FIRST_SIDE_TID + ++writer->side_track_count);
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
	if (!thread && !(thread = prof_chrome_describe_thread(writer, NULL, NULL)))
		return NULL;
	struct prof_chrome_ids *ids = ids_of(writer, thread->identity);
	if (!ids)
		return NULL;
	const struct prof_name *name = thread->name;
	bool is_lane = ids->without_lane != thread->identity;
	if (track == PROF_CHROME_FIRST_LANE || (track == PROF_CHROME_OWN_LANE && !is_lane)) {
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
	if (ids->written_name != name && name->text.len) {
		ids->written_name = name;
		prof_chrome_write_name(writer, "thread_name", thread, name->text);
	}
	return thread;
}

/* Writes nanoseconds as microseconds, by moving the point in their digits. */
static char *format_time(char *to, struct prof_num time)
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
	p = put_time(p, ",\"ts\":", stamp->ts);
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
	write_event(writer, to, prof_buf_text(&rendering->text), rendering->head_len,
		    rendering->given, stamp);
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
	free(writer->ids);
	prof_arena_free(&writer->arena);
	prof_buf_free(&writer->scratch);
}
