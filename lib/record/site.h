/* A frame's entry in the sites column:
 * file,line,module,address,start_line,flags,column,linkage_name,home,serial. */
#ifndef PROF_RECORD_SITE_H
#define PROF_RECORD_SITE_H
#include <stdatomic.h>

#include "record/frame.h"

struct prof_site_text {
	uint32_t len;
	char data[]; /* followed by PROF_PADDING readable bytes */
};

/* Writes the entry to that much room, with padding behind it, and returns its end. */
size_t prof_site_room(const struct prof_frame *frame);
char *prof_site_put(char *to, const struct prof_frame *frame);

/* Copies a padded entry, which is not checked, to PROF_SITE_GROWTH more room and returns its end.
 * It loses its linkage name if asked, and if it has a file or a module gains PROF_FRAME_GROUPED. */
#define PROF_SITE_GROWTH 8
char *prof_site_put_grouped(char *to, struct prof_text site, bool drops_linkage_name);

const struct prof_site_text *prof_site_spell(const struct prof_frame *frame);

/* For an interned frame. It is spelled once, when first asked for. */
static inline struct prof_text prof_site_text(const struct prof_frame *frame)
{
	const struct prof_site_text *text =
		atomic_load_explicit(&frame->site_text, memory_order_acquire);
	text = text ? text : prof_site_spell(frame);
	return (struct prof_text){ text->data, text->len };
}

/* The frame with this name and site, or NULL. */
const struct prof_frame *prof_site_parse(const struct prof_name *name, struct prof_text site,
					 struct prof_buf *scratch, struct prof_error *err);
#endif
