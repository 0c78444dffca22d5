/* A record keeps its attrs as the stream spells them, `key=text;key:=JSON`, so that most programs
 * pass them on as bytes. These functions build and read that text. */
#ifndef PROF_RECORD_ATTRS_H
#define PROF_RECORD_ATTRS_H
#include "record/escape.h"

/* The key under which the stream spells a record's `input`. */
#define PROF_INPUT_KEY "@input"

struct prof_attr {
	struct prof_text key, value; /* still escaped: see prof_unescape */
	bool is_json;		     /* nothing has checked that it is valid */
	struct prof_text whole;
};

/* Each appends one attr to a buffer that holds nothing but attrs. */
void prof_attrs_add_text(struct prof_buf *attrs, struct prof_text key, struct prof_text text);
void prof_attrs_add_json(struct prof_buf *attrs, struct prof_text key, struct prof_text json);
void prof_attrs_add_int(struct prof_buf *attrs, struct prof_text key, int64_t value);
void prof_attrs_add_uint(struct prof_buf *attrs, struct prof_text key, uint64_t value);
void prof_attrs_add_num(struct prof_buf *attrs, struct prof_text key, struct prof_num value);
/* Appends attrs that are already spelled out, such as a prof_attr's `whole`. */
void prof_attrs_append(struct prof_buf *attrs, struct prof_text more);

/* Takes the next attr off *rest. False at the end. */
bool prof_attrs_next(struct prof_text *rest, struct prof_attr *attr);
/* The first attr with this key, which is given unescaped. */
bool prof_attrs_find(struct prof_text attrs, const char *key, struct prof_attr *attr);
/* Its unescaped value, as prof_unescape gives it; data is NULL if there is none. */
struct prof_text prof_attrs_text(struct prof_text attrs, const char *key, struct prof_buf *scratch);
/* Its value as a decimal or 0x number. False if there is none. */
bool prof_attrs_uint(struct prof_text attrs, const char *key, uint64_t *value);
bool prof_attrs_int(struct prof_text attrs, const char *key, int64_t *value);
#endif
