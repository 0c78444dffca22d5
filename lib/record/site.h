/* A frame's entry in the sites column:
 * file,line,module,address,start_line,flags,column,linkage_name,home,serial.
 * A file or module of "-" is a ditto: that of the frame before. A name that is "-" is escaped. */
#ifndef PROF_RECORD_SITE_H
#define PROF_RECORD_SITE_H
#include <stdatomic.h>

#include "base/scan.h"
#include "record/frame.h"

enum prof_ditto {
	PROF_DITTO_FILE = 1,
	PROF_DITTO_MODULE = 2,
};

struct prof_site_text {
	uint32_t len, file_end, module_start, module_end;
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
static inline const struct prof_site_text *prof_site_spelling(const struct prof_frame *frame)
{
	const struct prof_site_text *text =
		atomic_load_explicit(&frame->site_text, memory_order_acquire);
	return text ? text : prof_site_spell(frame);
}

static inline struct prof_text prof_site_text(const struct prof_frame *frame)
{
	const struct prof_site_text *text = prof_site_spelling(frame);
	return (struct prof_text){ text->data, text->len };
}

/* The fields in which two frames agree. */
static inline unsigned prof_site_agreement(const struct prof_frame *a, const struct prof_frame *b)
{
	return (a->file == b->file ? PROF_DITTO_FILE : 0) |
	       (a->module == b->module ? PROF_DITTO_MODULE : 0);
}

/* Copies the entry of an interned frame, with dittos unless `before` is NULL. Returns its end. */
static inline char *prof_site_copy(char *to, const struct prof_frame *frame,
				   const struct prof_frame *before)
{
	const struct prof_site_text *text = prof_site_spelling(frame);
	unsigned dittos = before ? prof_site_agreement(frame, before) : 0;
	uint32_t from = 0;
	if (dittos & PROF_DITTO_FILE && frame->file) {
		*to++ = '-';
		from = text->file_end;
	}
	if (dittos & PROF_DITTO_MODULE && frame->module) {
		to = prof_padded_copy(
			to, (struct prof_text){ text->data + from, text->module_start - from });
		*to++ = '-';
		from = text->module_end;
	}
	return prof_padded_copy(to, (struct prof_text){ text->data + from, text->len - from });
}

/* Sets the line, the address and the column from an entry. False if one of them is bad. */
bool prof_site_take_numbers(struct prof_text site, struct prof_frame *frame);

/* The dittos that an entry has. */
unsigned prof_site_dittos(struct prof_text site);

/* The frame with this name and site, or NULL. Only a site with dittos needs the frame before. */
const struct prof_frame *prof_site_parse(const struct prof_name *name, struct prof_text site,
					 const struct prof_frame *before, struct prof_buf *scratch,
					 struct prof_error *err);
#endif
