/* Writes single events, and names each thread before its first. */
#ifndef PROF_FORMAT_CHROME_WRITER_H
#define PROF_FORMAT_CHROME_WRITER_H
#include "format/chrome/members.h"
#include "format/chrome/queue.h"
#include "trace/axis.h"
#include "trace/numbering.h"

struct prof_chrome_writer {
	struct prof_chrome_queue queue;
	struct prof_chrome_members members;
	struct prof_numbering numbering;

	struct prof_chrome_ids {
		struct prof_text text; /* the members pid and tid, each after a comma */
		size_t pid_len;
		bool is_spelled, has_track; /* with a track, the text is final */
		const struct prof_thread *without_lane;
		const struct prof_thread *side_track; /* once it has one */
		const struct prof_name *written_name; /* kept with the thread's identity */
		/* The last input that used the track, or 0; the side track that takes its place in
		 * that input, if any; and the latest time on it. */
		uint64_t input;
		const struct prof_thread *stand_in;
		struct prof_num latest;
	} * ids; /* by the thread's id */
	size_t id_capacity;
	uint64_t ended_inputs;
	struct prof_axis axis;
	struct prof_arena arena;
	struct prof_buf scratch;
};

/* An event's members after its rendering's head. */
struct prof_chrome_stamp {
	const struct prof_thread *thread;
	const struct prof_num *ts, *dur, *tts, *tdur; /* nanoseconds, or NULL */
	char phase;				      /* in place of the rendering's, unless 0 */
};

/* Where a thread's event goes. */
enum prof_chrome_track {
	PROF_CHROME_OWN_LANE,	  /* a side track, if the thread is an extra lane */
	PROF_CHROME_FIRST_LANE,	  /* the thread that it is a lane of */
	PROF_CHROME_BESIDE_SPANS, /* a side track for samples */
	PROF_CHROME_NO_TRACK,	  /* as its own lane, for an event that may only name the process */
};

/* Makes ready to write on a thread, at a time unless that is NULL. Returns the thread for the
 * stamp, or NULL if memory ran out. */
const struct prof_thread *prof_chrome_use_thread(struct prof_chrome_writer *writer,
						 const struct prof_thread *thread,
						 enum prof_chrome_track track,
						 const struct prof_num *time);
/* The same for an M event, which does not name the thread, or gives it this name. */
const struct prof_thread *prof_chrome_describe_thread(struct prof_chrome_writer *writer,
						      const struct prof_thread *thread,
						      const struct prof_name *name);

void prof_chrome_write(const struct prof_chrome_writer *writer, struct prof_buf *to,
		       const struct prof_chrome_rendering *rendering,
		       const struct prof_chrome_stamp *stamp);

/* Writes the record's event at the queue's end. */
static inline void prof_chrome_write_record(struct prof_chrome_writer *writer,
					    const struct prof_record *rec,
					    const struct prof_chrome_stamp *stamp)
{
	prof_chrome_write(writer, prof_chrome_queue_end(&writer->queue),
			  prof_chrome_render(&writer->members, rec), stamp);
}

/* Writes an event of the given members, each after a comma, at the queue's end. */
void prof_chrome_write_members(struct prof_chrome_writer *writer, const struct prof_buf *members,
			       const struct prof_thread *thread, const struct prof_num *ts);
/* Writes an M event that gives a name: `kind` is thread_name or process_name. */
void prof_chrome_write_name(struct prof_chrome_writer *writer, const char *kind,
			    const struct prof_thread *thread, struct prof_text name);
void prof_chrome_writer_free(struct prof_chrome_writer *writer);
#endif
