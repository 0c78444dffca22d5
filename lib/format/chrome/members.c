#include "format/chrome/members.h"

#include "base/json.h"
#include "base/quote.h"
#include "base/scan.h"
#include "trace/flow.h"

#define BIT PROF_CHROME_BIT
#define LONGEST_KEPT 512

static bool is_long_ascii(struct prof_text text)
{
	if (text.len < PROF_VECTOR_SIZE)
		return false;
	prof_vector all = prof_vector_at(text.data + text.len - PROF_VECTOR_SIZE);
	for (size_t at = 0; at + PROF_VECTOR_SIZE < text.len; at += PROF_VECTOR_SIZE)
		all |= prof_vector_at(text.data + at);
	return !prof_vector_bits(all < 0);
}

/* Valid JSON can have bytes that are no UTF-8 only inside its strings. */
static void put_json(struct prof_buf *to, struct prof_text json)
{
	size_t done = 0;
	for (size_t at = is_long_ascii(json) ? json.len : 0; at < json.len; at++) {
		if ((unsigned char)json.data[at] < 0x80)
			continue;
		size_t len = prof_utf8_length((struct prof_text){ json.data + at, json.len - at });
		if (len) {
			at += len - 1;
			continue;
		}
		prof_buf_put(to, json.data + done, at - done);
		prof_buf_printf(to, "\\\\x%02x", (unsigned char)json.data[at]);
		done = at + 1;
	}
	prof_buf_put(to, json.data + done, json.len - done);
}

static void put_value(struct prof_chrome_members *members, struct prof_buf *to,
		      const struct prof_attr *attr)
{
	struct prof_text value = prof_unescape(attr->value, &members->scratch);
	if (attr->is_json && prof_json_is_valid(value))
		put_json(to, prof_text_trim(value));
	else
		prof_quote_json(to, value);
}

void prof_chrome_put_member(struct prof_chrome_members *members, struct prof_buf *to,
			    const struct prof_attr *attr)
{
	prof_buf_putc(to, ',');
	prof_quote_json(to, prof_unescape(attr->key, &members->key_scratch));
	prof_buf_putc(to, ':');
	put_value(members, to, attr);
}

/* The value of `args`, with the extra ones, which start with a comma, put in first. */
static void put_args(struct prof_buf *to, struct prof_text args, struct prof_text extra)
{
	if (!args.len && !extra.len)
		return;
	prof_buf_puts(to, ",\"args\":");
	if (!prof_text_skip(&extra, ",")) {
		prof_buf_put_text(to, args);
		return;
	}
	prof_buf_putc(to, '{');
	prof_buf_put_text(to, extra);
	if (prof_text_skip(&args, "{")) {
		args = prof_text_trim((struct prof_text){ args.data, args.len - 1 });
		prof_buf_put(to, ",", args.len > 0);
	} else if (args.len) {
		prof_buf_puts(to, ",\"args\":");
	}
	prof_buf_put_text(to, args);
	prof_buf_putc(to, '}');
}

/* The phase of a record's event, or 0 if its attrs give that. */
static char phase_of(const struct prof_record *rec)
{
	char given = prof_chrome_phase_of(rec->attrs);
	bool is_enter = rec->kind == PROF_ENTER;
	if (!prof_is_span(rec))
		return given || rec->kind == PROF_META ? '\0' : 'i';
	switch (given) {
	case 'X':
		return 'X';
	case 'b':
		return is_enter ? 'b' : 'e';
	case 'S':
		return is_enter ? 'S' : 'F';
	default:
		return is_enter ? 'B' : 'E';
	}
}

static bool is_null(const struct prof_attr *attr)
{
	return attr->is_json && prof_text_is(attr->value, "null");
}

/* Sorts the attrs into members->last, args and extra_args. Returns the known keys among them. */
static unsigned sort_attrs(struct prof_chrome_members *members, const struct prof_record *rec,
			   char phase)
{
	bool is_leave = rec->kind == PROF_LEAVE, are_members = rec->kind == PROF_META;
	/* An E closes the B of its own thread, whatever an edit has left among its attrs. */
	unsigned ignored = (phase ? BIT(PH) : 0) | (phase == 'E' ? BIT(PID) | BIT(TID) : 0);
	unsigned omissible = BIT(NAME) | BIT(TTS) | (is_leave ? BIT(CAT) : 0), given = 0;
	struct prof_attr attr, category = { 0 };
	bool is_flow = rec->kind == PROF_MARK && prof_flow_of(rec, &(struct prof_flow){ 0 });
	for (struct prof_text rest = rec->attrs; prof_attrs_next(&rest, &attr);) {
		if (is_leave && !prof_text_skip(&attr.key, PROF_CHROME_END_PREFIX)) {
			if (prof_text_is(attr.key, "cat"))
				category = attr;
			continue;
		}
		unsigned bit = 1u << prof_chrome_key_named(attr.key);
		are_members |= bit == BIT(PH);
		/* A flow is drawn, and an event gives its collective again when it is read. */
		if (bit == BIT(KEY_COUNT) && prof_is_flow_key(attr.key) &&
		    (is_flow || (are_members && prof_text_starts(attr.key, "collective")) ||
		     prof_args_have_collective(rec->attrs)))
			continue;
		bool is_member = are_members || bit & (BIT(CAT) | BIT(ARGS)) ||
				 (is_leave && bit == BIT(NAME));
		if (!is_member) {
			prof_chrome_put_member(members, &members->extra_args, &attr);
		} else if (!(bit & (ignored | given))) {
			given |= bit & ~BIT(KEY_COUNT);
			if (bit == BIT(ARGS))
				put_value(members, &members->args, &attr);
			else if (!(bit & omissible) || !is_null(&attr))
				prof_chrome_put_member(members, &members->last, &attr);
		}
	}
	if (category.whole.len && !(given & BIT(CAT)))
		prof_chrome_put_member(members, &members->last, &category);
	return given;
}

static void render(struct prof_chrome_members *members, const struct prof_record *rec,
		   const struct prof_name *name, struct prof_chrome_rendering *rendering)
{
	struct prof_buf *text = &rendering->text;
	members->last.len = members->args.len = members->extra_args.len = text->len = 0;
	rendering->phase = phase_of(rec);
	rendering->given = sort_attrs(members, rec, rendering->phase);
	if (rec->kind != PROF_META && !(rendering->given & BIT(NAME))) {
		prof_buf_puts(text, ",\"name\":");
		prof_quote_json(text, prof_name_text(name));
	}
	if (rendering->phase) {
		prof_buf_puts(text, ",\"ph\":\"");
		prof_buf_putc(text, rendering->phase);
		prof_buf_puts(text, rendering->phase == 'i' ? "\",\"s\":\"t\"" : "\"");
	}
	prof_buf_put_text(text, prof_buf_text(&members->last));
	rendering->head_len = text->len;
	put_args(text, prof_buf_text(&members->args), prof_buf_text(&members->extra_args));
}

const struct prof_chrome_rendering *prof_chrome_render(struct prof_chrome_members *members,
						       const struct prof_record *rec)
{
	const struct prof_name *name = rec->depth ? rec->stack[rec->depth - 1]->name : NULL;
	if (!name || name->text.len + rec->attrs.len > LONGEST_KEPT) {
		render(members, rec, name, &members->other);
		return &members->other;
	}
	struct prof_chrome_rendering *kept =
		&members->kept[(2 * name->id + (rec->kind == PROF_LEAVE)) % PROF_CHROME_RENDERINGS];
	if (kept->name != name || kept->kind != rec->kind ||
	    !prof_text_equal(prof_buf_text(&kept->attrs), rec->attrs)) {
		render(members, rec, name, kept);
		kept->name = name;
		kept->kind = rec->kind;
		kept->attrs.len = 0;
		prof_buf_put_text(&kept->attrs, rec->attrs);
	}
	return kept;
}

void prof_chrome_members_free(struct prof_chrome_members *members)
{
	for (size_t i = 0; i < PROF_CHROME_RENDERINGS; i++) {
		prof_buf_free(&members->kept[i].text);
		prof_buf_free(&members->kept[i].attrs);
	}
	prof_buf_free(&members->other.text);
	prof_buf_free(&members->last);
	prof_buf_free(&members->extra_args);
	prof_buf_free(&members->args);
	prof_buf_free(&members->key_scratch);
	prof_buf_free(&members->scratch);
}
