#include "format/otf2/encoder.h"

static void add_attribute(struct prof_otf2_encoder *encoder, struct prof_otf2_attribute attribute)
{
	struct prof_otf2_line *line = &encoder->line;
	uint32_t *count = &line->event.attribute_count;
	bool fits = *count < PROF_OTF2_MAX_ATTRIBUTES;
	for (uint32_t i = 0; fits && i < *count; i++)
		fits = line->attributes[i].id != attribute.id;
	if (fits)
		line->attributes[(*count)++] = attribute;
	else
		encoder->lost.attrs++;
}

static void add_new_attribute(struct prof_otf2_encoder *encoder, struct prof_text name,
			      enum prof_otf2_type type, uint64_t number)
{
	uint64_t id = prof_otf2_register_attribute(&encoder->registry, name, type);
	add_attribute(encoder, (struct prof_otf2_attribute){ (uint32_t)id, type, number });
}

void prof_otf2_add_text_attribute(struct prof_otf2_encoder *encoder, struct prof_text name,
				  struct prof_text text)
{
	add_new_attribute(encoder, name, PROF_OTF2_STRING,
			  prof_otf2_define_string(encoder->defs, text));
}

/* An attr that the archive does not define gets the first type that holds its value. */
static int sort_attribute(struct prof_otf2_encoder *encoder, struct prof_text key,
			  const struct prof_attr *attr, struct prof_error *err)
{
	static const enum prof_otf2_type numbers[] = { PROF_OTF2_INT64, PROF_OTF2_UINT64,
						       PROF_OTF2_DOUBLE };
	struct prof_otf2_attribute attribute;
	if (encoder->has_source && prof_otf2_parse_key(encoder->defs, key, &attribute)) {
		if (prof_otf2_parse_value(encoder->defs, attr, attribute.type, &attribute.number,
					  &encoder->value, err) < 0)
			return -1;
		add_attribute(encoder, attribute);
		return 0;
	}
	for (size_t i = 0; attr->is_json && i < PROF_COUNT_OF(numbers); i++) {
		if (prof_otf2_parse_number(attr->value, numbers[i], &attribute.number)) {
			add_new_attribute(encoder, key, numbers[i], attribute.number);
			return 0;
		}
	}
	prof_otf2_add_text_attribute(encoder, key, prof_unescape(attr->value, &encoder->value));
	return 0;
}

static int sort_meter(struct prof_otf2_encoder *encoder, const struct prof_attr *attr,
		      struct prof_error *err)
{
	struct prof_otf2_line *line = &encoder->line;
	const struct prof_otf2_meters *meters = &encoder->glossary.meters;
	uint64_t id;
	if (prof_otf2_parse_value(encoder->defs, attr, PROF_OTF2_METRIC, &id, &encoder->value,
				  err) < 0)
		return -1;
	const struct prof_otf2_def *def = prof_otf2_find(encoder->defs, PROF_OTF2_METRIC, id);
	if (!def || def->index >= meters->count || line->meter_count == PROF_OTF2_MAX_READINGS)
		return prof_fail(err, "%.*s: not a metric of the archive", PROF_QUOTE(attr->whole));
	line->meters[line->meter_count++] = &meters->all[def->index];
	return 0;
}

static int sort_raw(struct prof_otf2_line *line, const struct prof_attr *attr,
		    struct prof_error *err)
{
	struct prof_text rest = attr->value;
	uint64_t place;
	bool has_place = prof_parse_uint(prof_text_cut(&rest, ':'), &place);
	struct prof_otf2_reading reading = { prof_otf2_type_named(prof_text_cut(&rest, ':')), 0 };
	if (!has_place || place >= PROF_OTF2_MAX_READINGS || !rest.data ||
	    !prof_otf2_is_reading_type(reading.type) ||
	    !prof_otf2_parse_number(rest, reading.type, &reading.bits))
		return prof_fail(err, "%.*s: expected PLACE:TYPE:NUMBER", PROF_QUOTE(attr->whole));
	while (line->raw_end <= place)
		line->raw[line->raw_end++].type = PROF_OTF2_NONE;
	line->raw[place] = reading;
	return 0;
}

static int sort_field(struct prof_otf2_encoder *encoder, unsigned index,
		      const struct prof_attr *attr, struct prof_error *err)
{
	struct prof_otf2_line *line = &encoder->line;
	union prof_otf2_cell *fields = line->event.fields;
	enum prof_otf2_type type = prof_otf2_kinds[line->event.kind].fields[index].type;
	if (type != PROF_OTF2_STRINGS) {
		line->given |= 1u << index;
		return prof_otf2_parse_value(encoder->defs, attr, type, &fields[index].number,
					     &encoder->value, err);
	}
	uint64_t id;
	if (prof_otf2_parse_value(encoder->defs, attr, PROF_OTF2_STRING, &id, &encoder->value,
				  err) < 0)
		return -1;
	prof_buf_put(&line->arguments, &(uint32_t){ (uint32_t)id }, sizeof(uint32_t));
	fields[index - 1].number = line->arguments.len / sizeof(uint32_t);
	fields[index].array = line->arguments.data;
	return 0;
}

static int sort_attr(struct prof_otf2_encoder *encoder, const struct prof_record *rec,
		     struct prof_text key, const struct prof_attr *attr, struct prof_error *err)
{
	enum prof_otf2_kind kind = encoder->line.event.kind;
	if (kind == PROF_OTF2_Metric || prof_is_span(rec)) {
		if (prof_text_is(key, "metric"))
			return sort_meter(encoder, attr, err);
		if (prof_text_is(key, "raw"))
			return sort_raw(&encoder->line, attr, err);
	}
	/* These follow from the definitions. */
	if (kind == PROF_OTF2_Metric ? prof_text_is(key, "scope")
				     : prof_otf2_is_message(kind) && prof_text_is(key, "peer"))
		return 0;
	const struct prof_otf2_kind_info *info = &prof_otf2_kinds[kind];
	for (unsigned i = 0; kind != PROF_OTF2_Metric && i < info->field_count; i++)
		if (prof_text_equal(key, info->fields[i].key) &&
		    prof_otf2_types[info->fields[i].type].form != PROF_OTF2_IS_COUNT)
			return sort_field(encoder, i, attr, err);
	return sort_attribute(encoder, key, attr, err);
}

static bool is_linked(const struct prof_record *rec)
{
	return prof_flow_of(rec, &(struct prof_flow){ 0 }) ||
	       prof_collective_of(rec, &(struct prof_collective){ 0 });
}

int prof_otf2_sort_attrs(struct prof_otf2_encoder *encoder, const struct prof_record *rec,
			 enum prof_otf2_kind kind, bool has_fields, struct prof_error *err)
{
	struct prof_otf2_line *line = &encoder->line;
	line->event =
		(struct prof_otf2_event){ kind, 0, line->attributes, line->event.tick, { { 0 } } };
	line->given = line->meter_count = line->raw_end = 0;
	line->arguments.len = 0;
	struct prof_attr attr;
	for (struct prof_text rest = rec->attrs; rest.len && prof_attrs_next(&rest, &attr);) {
		struct prof_text key = prof_unescape(attr.key, &encoder->key);
		/* A leave repeats the attrs of its enter, and needs only the region from them. */
		if (rec->kind == PROF_LEAVE && !prof_text_skip(&key, "end.") &&
		    !(has_fields && prof_text_is(key, "region")))
			continue;
		/* These follow from the events, or become events. */
		if (prof_is_flow_key(key) && (encoder->has_source || is_linked(rec)))
			continue;
		if ((has_fields ? sort_attr(encoder, rec, key, &attr, err)
				: sort_attribute(encoder, key, &attr, err)) < 0)
			return -1;
	}
	return 0;
}
