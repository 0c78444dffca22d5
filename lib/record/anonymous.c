#include "record/anonymous.h"

const struct prof_name *prof_name_anonymous(const struct prof_name *file, int32_t line)
{
	struct prof_buf text = { 0 };
	prof_buf_puts(&text, file || line > 0 ? "(anonymous " : "(anonymous");
	prof_buf_put_text(&text, prof_name_text(file));
	if (line > 0) {
		prof_buf_putc(&text, ':');
		prof_buf_put_int(&text, line);
	}
	prof_buf_putc(&text, ')');
	const struct prof_name *name = prof_name(prof_buf_text(&text));
	prof_buf_free(&text);
	return name;
}
