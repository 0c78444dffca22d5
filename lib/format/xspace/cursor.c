#include "format/xspace/cursor.h"

#define WINDOW PROF_BUFFER_SIZE(128 << 10)

int prof_cursor_slide(struct prof_cursor *cursor, uint64_t offset, size_t len,
		      struct prof_error *err)
{
	cursor->offset = offset;
	len = PROF_MAX(len, (size_t)PROF_MIN(WINDOW, cursor->file->size - offset));
	return prof_whole_file_load(cursor->file, offset, len, &cursor->window, err);
}

int prof_cursor_load(struct prof_cursor *cursor, struct prof_stretch stretch,
		     struct prof_text *bytes, struct prof_error *err)
{
	uint64_t len = stretch.end - stretch.start;
	if (len > PROF_MAX_LINE)
		return prof_fail_byte(err, stretch.start,
				      "the record is longer than the limit of %zu MiB",
				      PROF_MAX_LINE >> 20);
	if ((stretch.start < cursor->offset || stretch.end > cursor->offset + cursor->window.len) &&
	    prof_cursor_slide(cursor, stretch.start, (size_t)len, err) < 0)
		return -1;
	*bytes = (struct prof_text){
		prof_buf_text(&cursor->window).data + (stretch.start - cursor->offset), (size_t)len
	};
	return 0;
}
