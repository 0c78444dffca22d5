/* The values of a line go to the meters that its attrs name. The rest find an archive's meter by
 * their metric, or get one each. */
#include "format/otf2/encoder.h"

/* Doubles hold the whole numbers up to here. */
#define MOST_EXACT ((int64_t)1 << 53)

struct values {
	const struct prof_record *rec;
	bool used[PROF_OTF2_MAX_READINGS];
	uint32_t first_unused, place;
};

/* The index of an unused value of this metric, or value_count. */
static uint32_t find_value(const struct values *values, const struct prof_metric *metric)
{
	uint32_t i = values->first_unused;
	while (i < values->rec->value_count &&
	       (values->used[i] || values->rec->values[i].metric != metric))
		i++;
	return i;
}

static const struct prof_value *use_value(struct values *values, uint32_t index)
{
	if (index == values->rec->value_count)
		return NULL;
	values->used[index] = true;
	while (values->first_unused < values->rec->value_count &&
	       values->used[values->first_unused])
		values->first_unused++;
	return &values->rec->values[index];
}

/* The raw reading counts as long as the value has not been edited. */
static int choose_reading(const struct prof_otf2_member *member, const struct prof_value *value,
			  struct prof_otf2_reading *reading, struct prof_error *err)
{
	struct prof_num amount;
	bool has_raw = reading->type != PROF_OTF2_NONE;
	if (!value)
		return has_raw ? 0
			       : prof_fail(err, "the value of %.*s is missing",
					   PROF_QUOTE(member->metric->column));
	if ((has_raw && prof_otf2_amount_of(member, *reading, &amount) &&
	     prof_num_compare(amount, value->amount) == 0) ||
	    prof_otf2_reading_of(member, value->amount, reading))
		return 0;
	return prof_fail(err, "the value of %.*s does not fit its type, %s",
			 PROF_QUOTE(member->metric->column), prof_otf2_types[member->type].name);
}

static int read_meter(struct prof_otf2_encoder *encoder, const struct prof_otf2_meter *meter,
		      struct values *values, struct prof_error *err)
{
	const struct prof_otf2_line *line = &encoder->line;
	OTF2_Type types[PROF_OTF2_MAX_READINGS];
	uint64_t bits[PROF_OTF2_MAX_READINGS];
	for (uint32_t i = 0; i < meter->count; i++, values->place++) {
		const struct prof_otf2_member *member = &meter->members[i];
		struct prof_otf2_reading reading = { 0 };
		if (values->place < line->raw_end)
			reading = line->raw[values->place];
		if (choose_reading(member, use_value(values, find_value(values, member->metric)),
				   &reading, err) < 0)
			return -1;
		types[i] = (OTF2_Type)reading.type;
		bits[i] = reading.bits;
	}
	const struct prof_otf2_event event = {
		.kind = PROF_OTF2_Metric,
		.attribute_count = prof_is_span(values->rec) ? 0 : line->event.attribute_count,
		.attributes = line->attributes,
		.tick = line->event.tick,
		.fields = { { meter->id },
			    { meter->count },
			    { .array = types },
			    { .array = bits } },
	};
	return prof_otf2_add_event(encoder, &event, err);
}

static const struct prof_otf2_meter *find_meter(const struct prof_otf2_encoder *encoder,
						const struct values *values)
{
	const struct prof_otf2_meter *meter = prof_otf2_meter_starting(
		&encoder->glossary.meters, values->rec->values[values->first_unused].metric);
	for (uint32_t i = 1; meter && i < meter->count; i++)
		if (find_value(values, meter->members[i].metric) == values->rec->value_count)
			return NULL;
	return meter;
}

static int add_to_new_meter(struct prof_otf2_encoder *encoder, struct values *values,
			    struct prof_error *err)
{
	const struct prof_value *value = &values->rec->values[values->first_unused];
	bool accumulates = prof_is_span(values->rec);
	/* A gauge that is whole now may not be so next time. */
	bool is_real =
		value->amount.billionths || (!accumulates && value->amount.whole > -MOST_EXACT &&
					     value->amount.whole < MOST_EXACT);
	struct prof_otf2_member member = { value->metric,
					   is_real ? PROF_OTF2_DOUBLE : PROF_OTF2_INT64, 1, 1 };
	const struct prof_otf2_meter meter = {
		.id = (uint32_t)prof_otf2_register_meter(&encoder->registry, &member, accumulates,
							 prof_otf2_id(encoder->location)),
		.count = 1,
		.members = &member,
	};
	return read_meter(encoder, &meter, values, err);
}

int prof_otf2_encode_readings(struct prof_otf2_encoder *encoder, const struct prof_record *rec,
			      struct prof_error *err)
{
	const struct prof_otf2_line *line = &encoder->line;
	struct values values = { .rec = rec };
	if (rec->value_count > PROF_OTF2_MAX_READINGS)
		return prof_fail(err, "more than %d metrics", PROF_OTF2_MAX_READINGS);
	for (uint32_t i = 0; i < line->meter_count; i++)
		if (read_meter(encoder, line->meters[i], &values, err) < 0)
			return -1;
	while (values.first_unused < rec->value_count) {
		const struct prof_otf2_meter *meter = find_meter(encoder, &values);
		if ((meter ? read_meter(encoder, meter, &values, err)
			   : add_to_new_meter(encoder, &values, err)) < 0)
			return -1;
	}
	return 0;
}
