/* Writes flows as the events that viewers draw as arrows. Those of the first Chrome trace keep
 * their ids; all others get one that is made from the flow's. Zeroed is empty. */
#ifndef PROF_FORMAT_CHROME_ARROWS_H
#define PROF_FORMAT_CHROME_ARROWS_H
#include "format/chrome/writer.h"
#include "trace/flow.h"

struct prof_chrome_arrows {
	uint64_t first_trace; /* a hash, or 0 */
	uint64_t bound_id;    /* the new bind_id of the next enter, or 0 */

	struct prof_record changed;
	struct prof_buf attrs, text;
};

static inline bool prof_chrome_is_flow_phase(char phase)
{
	return phase == 's' || phase == 't' || phase == 'f';
}

/* What to write of a mark or an enter: itself, a copy that lasts until the next call, or NULL. */
const struct prof_record *prof_chrome_arrows_screen(struct prof_chrome_arrows *arrows,
						    const struct prof_record *rec);
/* For a flow event on a thread that has no open span. If it had one when it was read, this writes
 * an instant for it to hold on to. */
void prof_chrome_arrows_anchor(struct prof_chrome_arrows *arrows, struct prof_chrome_writer *writer,
			       const struct prof_record *mark, const struct prof_thread *thread);
/* For a mark that is no Chrome event: writes one end of an arrow, if it is in a flow. The thread
 * comes from prof_chrome_use_thread. */
void prof_chrome_arrows_draw(struct prof_chrome_arrows *arrows, struct prof_chrome_writer *writer,
			     const struct prof_record *mark, const struct prof_thread *thread);
void prof_chrome_arrows_free(struct prof_chrome_arrows *arrows);
#endif
