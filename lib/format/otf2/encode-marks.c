/* Marks that are no OTF2 event. Those with numbers become Metric events. For the rest OTF2 has no
 * event that is just a name; the nearest is that a parameter takes the name as its value. */
#include "base/json.h"
#include "format/otf2/encoder.h"

#define MARK PROF_TEXT("mark")

/* A series of a counter, as the metric "COUNTER: SERIES". Some writers quote the number. */
static bool read_series(struct prof_json *json, struct prof_text series, struct prof_buf *name,
			struct prof_value *value)
{
	struct prof_error ignored;
	struct prof_text digits;
	size_t counter_len = name->len;
	prof_buf_puts(name, ": ");
	prof_buf_put_text(name, series);
	value->metric = prof_metric(prof_buf_text(name), PROF_TEXT("count"));
	name->len = counter_len;
	bool is_quoted = prof_json_peek(json, &ignored) == PROF_JSON_STRING;
	return (is_quoted ? prof_json_string : prof_json_number)(json, &digits, &ignored) == 0 &&
	       prof_num_parse(digits, 0, &value->amount) < PROF_PARSE_RANGE;
}

/* A trace's counter, ph=C, has its numbers in `args`. Returns how many, or 0 if not all are. */
static uint32_t read_counter(struct prof_otf2_encoder *encoder, struct prof_text counter,
			     struct prof_text attrs, struct prof_value *values)
{
	if (!prof_text_is(prof_attrs_text(attrs, "ph", &encoder->value), "C"))
		return 0;
	struct prof_buf *name = &encoder->key;
	struct prof_text id = prof_attrs_text(attrs, "id", &encoder->value);
	name->len = 0;
	prof_buf_put_text(name, counter);
	if (id.len)
		prof_buf_printf(name, " %.*s", PROF_QUOTE(id));

	struct prof_text args = prof_attrs_text(attrs, "args", &encoder->value), series;
	struct prof_error ignored;
	struct prof_json json;
	if (!args.len)
		return 0;
	prof_json_open_text(&json, args, 0);
	uint32_t count = 0;
	int more = prof_json_object(&json, &ignored);
	while (more >= 0 && (more = prof_json_member(&json, &series, &ignored)) > 0)
		if (count == PROF_OTF2_MAX_READINGS ||
		    !read_series(&json, series, name, &values[count++]))
			more = -1;
	prof_json_close(&json);
	return more < 0 ? 0 : count;
}

static struct prof_text attrs_besides_counter(struct prof_text attrs, struct prof_buf *rest)
{
	rest->len = 0;
	for (struct prof_attr attr; prof_attrs_next(&attrs, &attr);)
		if (!prof_text_is(attr.key, "ph") && !prof_text_is(attr.key, "args"))
			prof_attrs_append(rest, attr.whole);
	return prof_buf_text(rest);
}

int prof_otf2_encode_foreign_mark(struct prof_otf2_encoder *encoder, const struct prof_record *rec,
				  struct prof_error *err)
{
	struct prof_text name = rec->depth ? rec->stack[rec->depth - 1]->name->text : PROF_TEXT("");
	struct prof_value series[PROF_OTF2_MAX_READINGS];
	struct prof_record mark = *rec;
	if (!mark.value_count &&
	    (mark.value_count = read_counter(encoder, name, rec->attrs, series))) {
		mark.values = series;
		mark.attrs = attrs_besides_counter(rec->attrs, &encoder->attrs);
	}
	if (prof_otf2_sort_attrs(encoder, &mark, PROF_OTF2_ParameterString, false, err) < 0)
		return -1;
	if (rec->value_count)
		prof_otf2_add_text_attribute(encoder, MARK, name);
	if (mark.value_count)
		return prof_otf2_encode_readings(encoder, &mark, err);

	struct prof_otf2_event *event = &encoder->line.event;
	encoder->lost.messages += prof_attrs_text(rec->attrs, "peer", &encoder->value).data != NULL;
	PROF_OTF2_FIELD(event, ParameterString, parameter) =
		prof_otf2_register_parameter(&encoder->registry, MARK);
	PROF_OTF2_FIELD(event, ParameterString, value) =
		prof_otf2_define_string(encoder->defs, name);
	return prof_otf2_add_event(encoder, event, err);
}
