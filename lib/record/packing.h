/* Records as few bytes, for this process alone: frames, threads and metrics outlive the run, so
 * their addresses can be stored. Small entries matter, as fresh pages cost more than packing does.
 */
#ifndef PROF_RECORD_PACKING_H
#define PROF_RECORD_PACKING_H
#include "record/record.h"

/* An entry says only what changed since the one before. Zeroed is the start of a series. */
struct prof_packing {
	const struct prof_thread *thread;
	const struct prof_name *input;
	int64_t time;
	const struct prof_frame *frame; /* the stack of an unpacked record that has one frame */
};

/* Appends the record's entry. False if memory ran out. */
bool prof_record_pack(struct prof_packing *packing, const struct prof_record *rec,
		      struct prof_buf *to);
/* Reads the entry at an offset, and returns the next one's. The record points into the buffer,
 * which must hold each entry at the offset that it was packed to. */
size_t prof_record_unpack(struct prof_packing *packing, const struct prof_buf *from, size_t offset,
			  struct prof_record *rec);
#endif
