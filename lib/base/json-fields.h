/* Steps that decoders of JSON have in common. */
#ifndef PROF_BASE_JSON_FIELDS_H
#define PROF_BASE_JSON_FIELDS_H
#include "base/json.h"

/* Reads an object, calling read_member for each value. The key is valid until that reads on. */
static inline int prof_json_each_member(struct prof_json *json,
					int (*read_member)(void *context, struct prof_text key,
							   struct prof_error *err),
					void *context, struct prof_error *err)
{
	struct prof_text key;
	int more = prof_json_object(json, err);
	while (more >= 0 && (more = prof_json_member(json, &key, err)) > 0)
		more = read_member(context, key, err);
	return more;
}

/* Reads an array likewise. null counts as an empty one. */
static inline int prof_json_each_element(struct prof_json *json,
					 int (*read_element)(void *context, struct prof_error *err),
					 void *context, struct prof_error *err)
{
	if (prof_json_peek(json, err) == PROF_JSON_NULL)
		return prof_json_skip(json, err);
	int more = prof_json_array(json, err);
	while (more >= 0 && (more = prof_json_element(json, err)) > 0)
		more = read_element(context, err);
	return more;
}

/* For probes: true if text starts an object with this member, whose value is an array. Then *first
 * is the text from its first element on. */
static inline bool prof_json_find_array(struct prof_text text, const char *key,
					struct prof_text *first)
{
	if (!prof_json_find(text, key, first))
		return false;
	*first = prof_text_trim(*first);
	bool is_array = prof_text_skip(first, "[");
	*first = prof_text_trim(*first);
	return is_array;
}
#endif
