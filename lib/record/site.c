#include "record/site.h"

#include "record/escape.h"
#include "record/interned.h"

static const char flag_letters[] = "iof"; /* by bit of enum prof_frame_flag */

static void put_name(struct prof_buf *to, const struct prof_name *name)
{
	if (name)
		prof_escape(to, name->text, PROF_ESCAPE_NAME | PROF_ESCAPE_COMMA);
	prof_buf_putc(to, ',');
}

static void put_position(struct prof_buf *to, int32_t position)
{
	if (position)
		prof_buf_put_int(to, position);
	prof_buf_putc(to, ',');
}

static void put_site(struct prof_buf *to, const struct prof_frame *frame)
{
	put_name(to, frame->file);
	put_position(to, frame->line);
	put_name(to, frame->module);
	if (frame->address) {
		prof_buf_puts(to, "0x");
		prof_buf_put_hex(to, frame->address);
	}
	prof_buf_putc(to, ',');
	put_position(to, frame->start_line);
	for (unsigned bit = 0; flag_letters[bit]; bit++)
		prof_buf_put(to, &flag_letters[bit], frame->flags >> bit & 1);
	prof_buf_putc(to, ',');
	put_position(to, frame->column);
	put_name(to, frame->linkage_name);
	while (prof_text_ends(prof_buf_text(to), ","))
		to->len--;
}

const struct prof_site_text *prof_site_spell(const struct prof_frame *frame)
{
	static const uint32_t empty[1 + PROF_PADDING / sizeof(uint32_t)];
	if (!prof_frame_has_site(frame))
		return (const void *)empty;
	struct prof_buf spelled = { 0 };
	prof_buf_reserve(&spelled, 500);
	put_site(&spelled, frame);
	struct prof_site_text *text = prof_interned_alloc(sizeof *text + spelled.len);
	if (text && spelled.len) {
		text->len = (uint32_t)spelled.len;
		memcpy(text->data, spelled.data, spelled.len);
		/* Two threads may both get here; either text will do. */
		atomic_store_explicit(&((struct prof_frame *)frame)->site_text, text,
				      memory_order_release);
	}
	prof_buf_free(&spelled);
	return text ? text : (const void *)empty;
}

static const struct prof_name *take_name(struct prof_text *rest, struct prof_buf *scratch)
{
	return prof_name_or_null(prof_unescape(prof_text_cut(rest, ','), scratch));
}

static bool take_position(struct prof_text *rest, int32_t *position)
{
	struct prof_text field = prof_text_cut(rest, ',');
	int64_t value = 0;
	bool is_number = !field.len || prof_parse_int(field, &value);
	*position = (int32_t)value;
	return is_number && value == *position;
}

static bool take_address(struct prof_text *rest, uint64_t *address)
{
	struct prof_text field = prof_text_cut(rest, ',');
	if (prof_text_starts(field, "0x"))
		return prof_parse_hex(field, address);
	return !field.len || prof_parse_uint(field, address);
}

static bool take_flags(struct prof_text *rest, uint32_t *flags)
{
	struct prof_text field = prof_text_cut(rest, ',');
	for (size_t i = 0; i < field.len; i++) {
		const char *letter = memchr(flag_letters, field.data[i], strlen(flag_letters));
		if (!letter)
			return false;
		*flags |= 1u << (letter - flag_letters);
	}
	return true;
}

/* The field that is wrong, or NULL. */
static const char *take_fields(struct prof_text rest, struct prof_frame *frame,
			       struct prof_buf *scratch)
{
	frame->file = take_name(&rest, scratch);
	if (!take_position(&rest, &frame->line))
		return "line";
	frame->module = take_name(&rest, scratch);
	if (!take_address(&rest, &frame->address))
		return "address";
	if (!take_position(&rest, &frame->start_line))
		return "start line";
	if (!take_flags(&rest, &frame->flags))
		return "flag";
	if (!take_position(&rest, &frame->column))
		return "column";
	frame->linkage_name = take_name(&rest, scratch);
	return rest.len ? "number of fields" : NULL;
}

const struct prof_frame *prof_site_parse(const struct prof_name *name, struct prof_text site,
					 struct prof_buf *scratch, struct prof_error *err)
{
	struct prof_frame frame = { .name = name };
	const char *wrong = take_fields(site, &frame, scratch);
	if (!wrong)
		return prof_frame(&frame);
	(void)prof_fail(err, "the site '%.*s' has a bad %s", PROF_QUOTE(site), wrong);
	return NULL;
}
