#include "record/site.h"

#include "record/escape.h"
#include "record/interned.h"

#define ESCAPED_COMMA "\\x2c"
#define ROOM_FOR_NUMBERS 96 /* with the flags and commas */

static const char flag_letters[] = "iofbdmg"; /* by bit of enum prof_frame_flag */

static size_t room_for_name(const struct prof_name *name)
{
	return name ? name->escaped.len * (name->has_comma ? strlen(ESCAPED_COMMA) : 1) : 0;
}

size_t prof_site_room(const struct prof_frame *frame)
{
	return room_for_name(frame->file) + room_for_name(frame->module) +
	       room_for_name(frame->linkage_name) + room_for_name(frame->home) + ROOM_FOR_NUMBERS;
}

static inline char *put_name(char *to, const struct prof_name *name)
{
	if (name && !name->has_comma)
		return prof_padded_copy(to, name->escaped);
	for (size_t i = 0; name && i < name->escaped.len; i++) {
		if (name->escaped.data[i] == ',')
			to = mempcpy(to, ESCAPED_COMMA, strlen(ESCAPED_COMMA));
		else
			*to++ = name->escaped.data[i];
	}
	return to;
}

static inline char *put_position(char *to, int32_t position)
{
	*to++ = ',';
	return position ? prof_format_int(to, position) : to;
}

char *prof_site_put(char *start, const struct prof_frame *frame)
{
	char *to = put_position(put_name(start, frame->file), frame->line);
	*to++ = ',';
	to = put_name(to, frame->module);
	*to++ = ',';
	if (frame->address)
		to = prof_format_hex(mempcpy(to, "0x", 2), frame->address);
	to = put_position(to, frame->start_line);
	*to++ = ',';
	for (unsigned bit = 0; frame->flags >> bit && flag_letters[bit]; bit++)
		if (frame->flags >> bit & 1)
			*to++ = flag_letters[bit];
	to = put_position(to, frame->column);
	*to++ = ',';
	to = put_name(to, frame->linkage_name);
	*to++ = ',';
	to = put_position(put_name(to, frame->home), frame->serial);
	while (to > start && to[-1] == ',')
		to--;
	return to;
}

char *prof_site_put_grouped(char *start, struct prof_text site, bool drops_linkage_name)
{
	enum {
		MODULE = 2,
		FLAGS = 5,
		LINKAGE_NAME = 7,
	};
	/* Where each field ends, as if none were left off. */
	size_t ends[LINKAGE_NAME + 1], count = 0;
	for (size_t at = 0; at < site.len; at += PROF_VECTOR_SIZE)
		for (uint32_t bits = prof_vector_bits(prof_vector_at(site.data + at) == ',');
		     bits && count <= LINKAGE_NAME && at + (size_t)__builtin_ctz(bits) < site.len;
		     bits &= bits - 1)
			ends[count++] = at + (size_t)__builtin_ctz(bits);
	for (size_t at = site.len; count <= LINKAGE_NAME;)
		ends[count++] = at++;

	size_t len = (size_t)(prof_padded_copy(start, site) - start);
	memset(start + len, ',', PROF_SITE_GROWTH);
	if (drops_linkage_name && len > ends[LINKAGE_NAME - 1]) {
		memmove(start + ends[LINKAGE_NAME - 1] + 1, start + ends[LINKAGE_NAME],
			len - ends[LINKAGE_NAME]);
		len -= ends[LINKAGE_NAME] - ends[LINKAGE_NAME - 1] - 1;
	}
	size_t at = ends[FLAGS]; /* its letter is the last */
	if ((ends[0] || ends[MODULE] > ends[MODULE - 1] + 1) && start[at - 1] != 'g') {
		if (at < len)
			memmove(start + at + 1, start + at, len - at);
		start[at] = 'g';
		len = PROF_MAX(len, at) + 1;
	}
	while (len && start[len - 1] == ',')
		len--;
	return start + len;
}

const struct prof_site_text *prof_site_spell(const struct prof_frame *frame)
{
	static const uint32_t
		empty[(sizeof(struct prof_site_text) + PROF_PADDING) / sizeof(uint32_t)];
	struct prof_buf buffer = { 0 };
	char *spelled = prof_frame_has_site(frame)
				? prof_buf_reserve(&buffer, prof_site_room(frame))
				: NULL;
	size_t len = spelled ? (size_t)(prof_site_put(spelled, frame) - spelled) : 0;
	struct prof_site_text *text =
		len ? prof_pool_alloc(&prof_frame_pool, sizeof *text + len + PROF_PADDING) : NULL;
	if (text) {
		struct prof_text rest = { spelled, len };
		text->len = (uint32_t)len;
		text->file_end = (uint32_t)prof_text_cut(&rest, ',').len;
		text->module_start = text->file_end + (uint32_t)prof_text_cut(&rest, ',').len + 2;
		text->module_end = text->module_start + (uint32_t)prof_text_cut(&rest, ',').len;
		memcpy(text->data, spelled, len);
		/* Two threads may both get here; either text will do. */
		atomic_store_explicit(&((struct prof_frame *)frame)->site_text, text,
				      memory_order_release);
	}
	prof_buf_free(&buffer);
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
		const char *letter = memchr(flag_letters, field.data[i], sizeof flag_letters - 1);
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
	frame->home = take_name(&rest, scratch);
	if (!take_position(&rest, &frame->serial))
		return "serial";
	return rest.len ? "number of fields" : NULL;
}

bool prof_site_take_numbers(struct prof_text site, struct prof_frame *frame)
{
	prof_text_cut(&site, ',');
	bool is_good = take_position(&site, &frame->line);
	prof_text_cut(&site, ',');
	is_good &= take_address(&site, &frame->address);
	prof_text_cut(&site, ',');
	prof_text_cut(&site, ',');
	return is_good && take_position(&site, &frame->column);
}

unsigned prof_site_dittos(struct prof_text site)
{
	bool has_file = prof_text_is(prof_text_cut(&site, ','), "-");
	prof_text_cut(&site, ',');
	return (has_file ? PROF_DITTO_FILE : 0) |
	       (prof_text_is(prof_text_cut(&site, ','), "-") ? PROF_DITTO_MODULE : 0);
}

const struct prof_frame *prof_site_parse(const struct prof_name *name, struct prof_text site,
					 const struct prof_frame *before, struct prof_buf *scratch,
					 struct prof_error *err)
{
	struct prof_frame frame = { .name = name };
	const char *wrong = take_fields(site, &frame, scratch);
	unsigned dittos = before ? prof_site_dittos(site) : 0;
	frame.file = dittos & PROF_DITTO_FILE ? before->file : frame.file;
	frame.module = dittos & PROF_DITTO_MODULE ? before->module : frame.module;
	if (!wrong)
		return prof_frame(&frame);
	(void)prof_fail(err, "the site '%.*s' has a bad %s", PROF_QUOTE(site), wrong);
	return NULL;
}
