/* Most events repeat the attrs of an earlier one. Those are spelled once, and an interval has only
 * their number, so that the timeline holds less. A sink behind it puts them back.
 */
#ifndef PROF_FORMAT_PERFETTO_REPEATS_H
#define PROF_FORMAT_PERFETTO_REPEATS_H
#include "base/set.h"
#include "record/sink.h"

/* Zeroed is empty. */
struct prof_perfetto_repeats {
	struct prof_sink sink;
	struct prof_set texts;
	struct prof_perfetto_repeat {
		uint64_t hash;
		uint32_t number; /* of the text, plus 1; 0 if it has been met only once */
	} recent[PROF_BUFFER_SIZE(4096)];
	struct prof_buf attrs;
	struct prof_record rec;
};

/* `hash` is that of all that the attrs are made of. True if their number has been appended. If not,
 * spell them, and then offer them. */
bool prof_perfetto_recall_attrs(const struct prof_perfetto_repeats *repeats, uint64_t hash,
				struct prof_buf *attrs);
void prof_perfetto_offer_attrs(struct prof_perfetto_repeats *repeats, uint64_t hash,
			       struct prof_text attrs);
/* If there are any, replaces *sink with one that feeds it. */
void prof_perfetto_restore_attrs(struct prof_perfetto_repeats *repeats, struct prof_sink **sink);
void prof_perfetto_repeats_free(struct prof_perfetto_repeats *repeats);
#endif
