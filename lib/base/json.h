/* A pull reader of JSON (RFC 8259), over an input of any size or over memory:
 *
 *	if (prof_json_object(&json, err) < 0)
 *		return -1;
 *	while ((more = prof_json_member(&json, &key, err)) > 0)
 *		if ((prof_text_is(key, "n") ? prof_json_int(&json, &n, err)
 *					    : prof_json_skip(&json, err)) < 0)
 *			return -1;
 *	return more;
 *
 * After each member or element, read or skip exactly one value. Text that a call returns is valid
 * until the next call. Errors give the byte offset. Bytes that are not UTF-8 pass through.
 *
 * Many profilers print their JSON by hand, so this also reads control bytes in strings, backslashes
 * that start no escape, numbers in quotes, and NaN, Infinity and their like, whose type is null. */
#ifndef PROF_BASE_JSON_H
#define PROF_BASE_JSON_H
#include "base/input.h"

/* Arrays and objects inside one skipped or raw value. */
#define PROF_JSON_MAX_DEPTH 10000
/* One string, number or raw value. A value that is skipped may have any size. */
#define PROF_JSON_MAX_VALUE ((size_t)64 << 20)

#define PROF_JSON_SECOND_DOCUMENT \
	"a second JSON document starts here; give each file as an input of its own"

enum prof_json_type {
	PROF_JSON_END, /* nothing but white space is left */
	PROF_JSON_OBJECT,
	PROF_JSON_ARRAY,
	PROF_JSON_STRING,
	PROF_JSON_NUMBER,
	PROF_JSON_BOOL,
	PROF_JSON_NULL,
};

struct prof_json {
	bool was_cut;	    /* the failure was that the text ended early */
	bool was_malformed; /* it was the text's grammar */

	const char *at, *end;
	uint64_t end_offset;
	struct prof_input *in; /* NULL for memory */
	const char *kept;      /* the start of a raw value that is being read, or NULL */
	bool may_drop;	       /* that value is to be skipped if it proves too long */
	bool is_first;	       /* no member or element of the innermost container has been read */
	struct prof_buf scratch;
};

/* Reads on from in->at. Leave the input alone until prof_json_close, which moves it past what was
 * read. */
void prof_json_open(struct prof_json *json, struct prof_input *in);
/* Reads text, which needs no padding and stands at `offset` in its file. */
void prof_json_open_text(struct prof_json *json, struct prof_text text, uint64_t offset);
void prof_json_close(struct prof_json *json);

/* Of the next byte; after prof_json_peek, of the next value. */
static inline uint64_t prof_json_offset(const struct prof_json *json)
{
	return json->end_offset - (uint64_t)(json->end - json->at);
}

#define prof_json_fail(json, err, ...) prof_fail_byte(err, prof_json_offset(json), __VA_ARGS__)

/* The type of the next value, which is not consumed, or -1. */
int prof_json_peek(struct prof_json *json, struct prof_error *err);

/* These open a container. */
int prof_json_object(struct prof_json *json, struct prof_error *err);
int prof_json_array(struct prof_json *json, struct prof_error *err);
/* These move to its next value: 1, or 0 after closing the container, or -1. */
int prof_json_member(struct prof_json *json, struct prof_text *key, struct prof_error *err);
int prof_json_element(struct prof_json *json, struct prof_error *err);

/* These read one value, and fail if it has another type. */
int prof_json_string(struct prof_json *json, struct prof_text *unescaped, struct prof_error *err);
int prof_json_number(struct prof_json *json, struct prof_text *digits, struct prof_error *err);
/* Exactly, times 10^shift: see prof_num_parse. */
int prof_json_num(struct prof_json *json, int shift, struct prof_num *value,
		  struct prof_error *err);
/* Any spelling of a whole number: 3, 3.0, 3e2. */
int prof_json_int(struct prof_json *json, int64_t *value, struct prof_error *err);

/* These check and pass one value of any type; the second gives its text as it stands. */
int prof_json_skip(struct prof_json *json, struct prof_error *err);
int prof_json_raw(struct prof_json *json, struct prof_text *text, struct prof_error *err);
/* The same, but a value past PROF_JSON_MAX_VALUE is skipped, and text->data is NULL. */
int prof_json_raw_if_short(struct prof_json *json, struct prof_text *text, struct prof_error *err);

/* Fails unless only white space is left. */
int prof_json_end(struct prof_json *json, struct prof_error *err);

/* After was_malformed, moves on to where this key is next spelled, so that prof_json_member reads
 * it: 1, or 0 if the text ends first. */
int prof_json_resume_at(struct prof_json *json, const char *quoted_key, struct prof_error *err);

/* True if text is one value by RFC 8259 alone, with or without white space around it. */
bool prof_json_is_valid(struct prof_text text);
/* Appends a value that was read, as valid JSON without white space between its tokens. NaN and its
 * like become strings, as in Chrome's own traces. */
void prof_json_compact(struct prof_buf *to, struct prof_text value);
/* The bytes that a string, read with its quotes, stands for. They lie in the string itself
 * or in scratch, which is emptied first. */
struct prof_text prof_json_unquote(struct prof_text quoted, struct prof_buf *scratch);

/* For probes: true if text starts an object that has this member before the text ends or goes
 * wrong. Then *rest, unless it is NULL, is the text from the member's value on, so that calls can
 * descend. */
bool prof_json_find(struct prof_text text, const char *key, struct prof_text *rest);
#endif
