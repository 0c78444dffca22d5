/* Steps through the fields of messages anywhere in a file, without reading what it steps over. */
#ifndef PROF_FORMAT_XSPACE_CURSOR_H
#define PROF_FORMAT_XSPACE_CURSOR_H
#include "base/whole-file.h"
#include "base/wire.h"

struct prof_stretch {
	uint64_t start, end; /* offsets in the file */
};

/* Zeroed but for the file. */
struct prof_cursor {
	const struct prof_whole_file *file;
	struct prof_buf window;
	uint64_t offset; /* of the window */
};

struct prof_placed_field {
	uint32_t number;
	enum prof_wire_type type;
	uint64_t value;		  /* a number's bits */
	struct prof_stretch body; /* of a string or message */
};

int prof_cursor_slide(struct prof_cursor *cursor, uint64_t offset, size_t len,
		      struct prof_error *err);
/* The bytes last until the cursor is next used. They are at most PROF_MAX_LINE. */
int prof_cursor_load(struct prof_cursor *cursor, struct prof_stretch stretch,
		     struct prof_text *bytes, struct prof_error *err);

/* Takes the next field off *rest: 1, or 0 at its end. A field that reaches past it is an error. */
static inline int prof_cursor_next(struct prof_cursor *cursor, struct prof_stretch *rest,
				   struct prof_placed_field *placed, struct prof_error *err)
{
	if (rest->start == rest->end)
		return 0;
	size_t len = (size_t)PROF_MIN(rest->end - rest->start, 2 * PROF_WIRE_MAX_VARINT);
	if ((rest->start < cursor->offset ||
	     rest->start + len > cursor->offset + cursor->window.len) &&
	    prof_cursor_slide(cursor, rest->start, len, err) < 0)
		return -1;
	const char *at = cursor->window.data + (rest->start - cursor->offset);
	struct prof_text head = { at, len };
	struct prof_wire_field field;
	enum prof_wire_status status = prof_wire_take(&head, &field);
	uint64_t body = rest->start + (uint64_t)(field.bytes.data - at), size = field.bytes.len;
	if (status == PROF_WIRE_CUT && field.type == PROF_WIRE_BYTES && field.value &&
	    field.value <= rest->end - body) {
		size = field.value;
	} else if (status != PROF_WIRE_FIELD) {
		prof_wire_fail(status, rest->start, err);
		return -1;
	}
	*placed = (struct prof_placed_field){
		field.number, field.type, field.value, { body, body + size }
	};
	rest->start = body + size;
	return 1;
}
#endif
