#include "format/json-frame.h"

int prof_json_name(struct prof_json *json, const struct prof_name **name, struct prof_error *err)
{
	struct prof_text text;
	int type = prof_json_peek(json, err);
	if (type == PROF_JSON_NULL)
		return prof_json_skip(json, err);
	if ((type == PROF_JSON_NUMBER ? prof_json_number : prof_json_string)(json, &text, err) < 0)
		return -1;
	*name = prof_name_or_null(text);
	return 0;
}

int prof_json_position(struct prof_json *json, int first, int32_t *position, struct prof_error *err)
{
	int64_t value;
	if (prof_json_peek(json, err) == PROF_JSON_NULL)
		return prof_json_skip(json, err);
	if (prof_json_int(json, &value, err) < 0)
		return -1;
	*position = value >= first && value < INT32_MAX ? (int32_t)value + 1 - first : 0;
	return 0;
}
