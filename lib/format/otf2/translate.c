#include "format/otf2/translate.h"

#include <inttypes.h>

typedef struct prof_otf2_translator translator;

static inline int convert_time(const translator *self, uint64_t tick, struct prof_num *time,
			       struct prof_error *err)
{
	const struct prof_otf2_clock *clock = &self->glossary->defs->clock;
	if (!prof_otf2_time_since_offset(clock, tick, time) &&
	    !prof_otf2_time_of(clock, tick, time))
		return prof_fail(err, "its time does not fit in 64 bits of nanoseconds");
	return 0;
}

static inline void start_record(translator *self, struct prof_record *rec, enum prof_kind kind,
				struct prof_num time)
{
	*rec = self->blank;
	rec->kind = kind;
	self->attrs.text.len = 0;
	rec->time = time;
}

static int put_record(translator *self, struct prof_record *rec, struct prof_error *err)
{
	rec->attrs = prof_buf_text(&self->attrs.text);
	return prof_sink_put(self->sink, rec, err) < 0 ? prof_error_in(err, self->input_name) : 0;
}

/* Makes a value of a reading. Where that does not give the reading back, an attr holds it too:
 * raw=PLACE:TYPE:NUMBER, with its place among the line's readings. */
static void add_reading(translator *self, struct prof_record *rec,
			const struct prof_otf2_member *member, struct prof_otf2_reading reading,
			uint32_t place)
{
	struct prof_value *value = &self->values[rec->value_count];
	struct prof_otf2_reading back;
	bool fits = prof_otf2_amount_of(member, reading, &value->amount);
	value->metric = member->metric;
	rec->values = self->values;
	rec->value_count += fits;
	if (!(self->wants & PROF_WANT_EVENT_ATTRS) ||
	    (fits && prof_otf2_reading_of(member, value->amount, &back) &&
	     back.type == reading.type && back.bits == reading.bits))
		return;
	prof_buf_printf(&self->attrs.value, "%" PRIu32 ":%s:", place,
			prof_otf2_types[reading.type].name);
	prof_otf2_put_number(&self->attrs.value, reading.type, reading.bits);
	prof_otf2_put_text(&self->attrs, PROF_TEXT("raw"));
}

static void name_meter(translator *self, const struct prof_otf2_meter *meter)
{
	if (self->wants & PROF_WANT_EVENT_ATTRS)
		prof_otf2_put_value(&self->attrs, PROF_TEXT("metric"), PROF_OTF2_METRIC, meter->id);
}

static int put_metric_mark(translator *self, const struct prof_otf2_event *event,
			   const struct prof_otf2_meter *meter,
			   const struct prof_otf2_reading *readings, struct prof_error *err)
{
	struct prof_record rec;
	struct prof_num time;
	if (convert_time(self, event->tick, &time, err) < 0)
		return -1;
	start_record(self, &rec, PROF_MARK, time);
	rec.stack = &self->glossary->marks[PROF_OTF2_Metric];
	name_meter(self, meter);
	if (meter->scope.len && self->wants & PROF_WANT_EVENT_ATTRS) {
		prof_buf_put_text(&self->attrs.value, meter->scope);
		prof_otf2_put_text(&self->attrs, PROF_TEXT("scope"));
	}
	for (uint32_t i = 0; i < meter->count; i++)
		add_reading(self, &rec, &meter->members[i], readings[i], i);
	if (self->wants & PROF_WANT_EVENT_ATTRS)
		prof_otf2_put_attributes(&self->attrs, event);
	return put_record(self, &rec, err);
}

/* The held events found nothing to ride on. */
static int put_held_as_marks(translator *self, struct prof_error *err)
{
	const struct prof_otf2_event event = { .tick = self->held_tick };
	const struct prof_otf2_reading *readings = self->readings;
	for (uint32_t i = 0; i < self->meter_count; readings += self->meters[i++]->count)
		if (put_metric_mark(self, &event, self->meters[i], readings, err) < 0)
			return -1;
	self->meter_count = self->reading_count = 0;
	return 0;
}

static PROF_OUT_OF_LINE void add_held_readings(translator *self, struct prof_record *rec)
{
	bool needs_ids = false;
	for (uint32_t i = 0, place = 0; i < self->meter_count; i++) {
		const struct prof_otf2_meter *meter = self->meters[i];
		needs_ids |= meter->needs_id;
		for (uint32_t n = 0; n < meter->count; n++, place++)
			add_reading(self, rec, &meter->members[n], self->readings[place], place);
	}
	if (needs_ids || rec->value_count < self->reading_count)
		for (uint32_t i = 0; i < self->meter_count; i++)
			name_meter(self, self->meters[i]);
	self->meter_count = self->reading_count = 0;
}

/* A line has room for so many readings, and for each metric once. */
static bool can_join_held(const translator *self, const struct prof_otf2_meter *meter)
{
	for (uint32_t i = 0; i < self->meter_count; i++)
		for (uint32_t held = 0; held < self->meters[i]->count; held++)
			for (uint32_t n = 0; n < meter->count; n++)
				if (self->meters[i]->members[held].metric->name ==
				    meter->members[n].metric->name)
					return false;
	return self->reading_count + meter->count <= PROF_OTF2_MAX_READINGS;
}

static PROF_OUT_OF_LINE int translate_metric(translator *self, const struct prof_otf2_event *event,
					     struct prof_error *err)
{
	const struct prof_otf2_def *def = prof_otf2_find(self->glossary->defs, PROF_OTF2_METRIC,
							 PROF_OTF2_FIELD(event, Metric, metric));
	const struct prof_otf2_meter *meter = def ? &self->glossary->meters.all[def->index] : NULL;
	if (!meter || meter->count != PROF_OTF2_FIELD(event, Metric, count))
		return prof_fail(err, "its values do not match the members of a metric");
	bool rides = meter->rides && !event->attribute_count;
	if ((!rides || !can_join_held(self, meter)) && put_held_as_marks(self, err) < 0)
		return -1;

	const OTF2_Type *types = PROF_OTF2_ARRAY(event, Metric, types);
	const OTF2_MetricValue *values = PROF_OTF2_ARRAY(event, Metric, values);
	struct prof_otf2_reading *readings = &self->readings[self->reading_count];
	for (uint32_t i = 0; i < meter->count; i++) {
		if (!prof_otf2_is_reading_type(types[i]))
			return prof_fail(err, "a metric's value has the type %d", types[i]);
		readings[i] = (struct prof_otf2_reading){ types[i], values[i].unsigned_int };
	}
	if (!rides)
		return put_metric_mark(self, event, meter, readings, err);
	self->held_tick = event->tick;
	self->meters[self->meter_count++] = meter;
	self->reading_count += meter->count;
	return 0;
}

static void add_region_id(translator *self, const struct prof_otf2_def *region)
{
	if (region->needs_id)
		prof_attrs_add_uint(&self->attrs.text, PROF_TEXT("region"), prof_otf2_id(region));
}

static int open_span(translator *self, const struct prof_otf2_event *event,
		     const struct prof_otf2_def *region, struct prof_num start,
		     struct prof_error *err)
{
	if (self->depth == PROF_MAX_DEPTH)
		return prof_fail(err, "more than %d regions are open", PROF_MAX_DEPTH);
	if (!PROF_GROW(self->open, self->open_capacity, self->depth + 1))
		return prof_fail_memory(err);
	self->open[self->depth++] =
		(struct prof_otf2_open_span){ start, region->index, self->open_attrs.len };
	self->open_of_region[region->index]++;
	add_region_id(self, region);
	if (event->attribute_count)
		prof_otf2_put_attributes(&self->attrs, event);
	if (self->links.team_depth)
		prof_otf2_link_region(&self->links, region, &self->attrs.text);
	if (self->attrs.text.len)
		prof_buf_put_text(&self->open_attrs, prof_buf_text(&self->attrs.text));
	return 0;
}

/* Returns the attrs of the innermost span, which last until the next enter. */
static struct prof_text pop_span(translator *self)
{
	const struct prof_otf2_open_span *span = &self->open[--self->depth];
	struct prof_text all = prof_buf_text(&self->open_attrs);
	self->open_of_region[span->region]--;
	self->open_attrs.len = span->attrs_start;
	return prof_text_between(all.data + span->attrs_start, all.data + all.len);
}

/* As where spans become cost, a leave closes its region's innermost span and all above it. */
static void close_span(translator *self, const struct prof_otf2_def *region, struct prof_num time,
		       struct prof_record *rec)
{
	if (!self->open_of_region[region->index]) {
		add_region_id(self, region);
		return;
	}
	struct prof_text attrs;
	do
		attrs = pop_span(self);
	while (self->open[self->depth].region != region->index);
	if (attrs.len)
		prof_buf_put_text(&self->attrs.text, attrs);
	rec->has_duration = prof_num_subtract(&time, self->open[self->depth].start);
	rec->duration = time;
}

static int translate_span(translator *self, const struct prof_otf2_event *event,
			  struct prof_error *err)
{
	bool is_enter = event->kind == PROF_OTF2_Enter;
	const struct prof_otf2_def *region = prof_otf2_find(self->glossary->defs, PROF_OTF2_REGION,
							    PROF_OTF2_FIELD(event, Enter, region));
	struct prof_record rec;
	struct prof_num time;
	if (!region)
		return prof_fail(err, "it has no region");
	if (convert_time(self, event->tick, &time, err) < 0)
		return -1;
	start_record(self, &rec, is_enter ? PROF_ENTER : PROF_LEAVE, time);
	rec.stack = &self->glossary->regions[region->index];
	/* Pairing serves only to give a leave its attrs and its duration. */
	if (self->wants & PROF_WANT_EVENT_ATTRS) {
		if (!is_enter)
			close_span(self, region, time, &rec);
		else if (open_span(self, event, region, time, err) < 0)
			return -1;
	}

	if (self->meter_count || event->attribute_count) {
		self->attrs.prefix = is_enter ? NULL : "end.";
		if (!is_enter && self->wants & PROF_WANT_EVENT_ATTRS)
			prof_otf2_put_attributes(&self->attrs, event);
		add_held_readings(self, &rec);
		self->attrs.prefix = NULL;
	}
	return put_record(self, &rec, err);
}

static void add_fields(translator *self, const struct prof_otf2_event *event)
{
	const struct prof_otf2_kind_info *kind = &prof_otf2_kinds[event->kind];
	for (unsigned i = 0; i < kind->field_count; i++) {
		const struct prof_otf2_field *field = &kind->fields[i];
		if (field->type == PROF_OTF2_STRINGS)
			for (uint64_t n = 0; n < event->fields[i - 1].number; n++)
				prof_otf2_put_value(&self->attrs, field->key, PROF_OTF2_STRING,
						    ((const uint32_t *)event->fields[i].array)[n]);
		else if (prof_otf2_types[field->type].form != PROF_OTF2_IS_COUNT)
			prof_otf2_put_value(&self->attrs, field->key, field->type,
					    event->fields[i].number);
	}
}

static void add_attrs(translator *self, const struct prof_otf2_event *event, bool is_mark)
{
	add_fields(self, event);
	const struct prof_otf2_def *peer = prof_otf2_links_peer(&self->links, event);
	if (peer) {
		prof_otf2_put_identity(&self->attrs.value, peer);
		prof_otf2_put_text(&self->attrs, PROF_TEXT("peer"));
	}
	prof_otf2_put_attributes(&self->attrs, event);
	if (is_mark)
		prof_otf2_link_mark(&self->links, event, peer, &self->attrs.text);
}

static int add_stack_and_period(translator *self, const struct prof_otf2_event *event,
				struct prof_record *rec, struct prof_error *err)
{
	const struct prof_otf2_glossary *glossary = self->glossary;
	const struct prof_otf2_def *leaf =
		prof_otf2_find(glossary->defs, PROF_OTF2_CALLING_CONTEXT,
			       PROF_OTF2_FIELD(event, CallingContextSample, context));
	const struct prof_otf2_context *context = leaf ? &glossary->contexts[leaf->index] : NULL;
	rec->depth = context ? context->depth : 0;
	if (rec->depth > PROF_MAX_DEPTH)
		return prof_fail(err, "its stack has more than %d frames", PROF_MAX_DEPTH);
	if (!PROF_GROW(self->stack, self->stack_capacity, rec->depth))
		return prof_fail_memory(err);
	for (; context; context = context->parent)
		self->stack[context->depth - 1] = context->frame;
	rec->stack = self->stack;

	const struct prof_otf2_def *generator =
		prof_otf2_find(glossary->defs, PROF_OTF2_INTERRUPT_GENERATOR,
			       PROF_OTF2_FIELD(event, CallingContextSample, generator));
	if (generator)
		self->values[rec->value_count++] = glossary->periods[generator->index];
	if (!generator || !glossary->counts_samples)
		self->values[rec->value_count++] =
			(struct prof_value){ glossary->samples, prof_num_of(1) };
	rec->values = self->values;
	return 0;
}

static PROF_OUT_OF_LINE int translate_other(translator *self, const struct prof_otf2_event *event,
					    struct prof_error *err)
{
	bool is_sample = event->kind == PROF_OTF2_CallingContextSample;
	struct prof_record rec;
	struct prof_num time;
	if (convert_time(self, event->tick, &time, err) < 0)
		return -1;
	start_record(self, &rec, is_sample ? PROF_SAMPLE : PROF_MARK, time);
	rec.stack = &self->glossary->marks[event->kind];
	if (is_sample && add_stack_and_period(self, event, &rec, err) < 0)
		return -1;
	if (self->wants & (is_sample ? PROF_WANT_ATTRS : PROF_WANT_EVENT_ATTRS))
		add_attrs(self, event, !is_sample);
	return put_record(self, &rec, err);
}

static PROF_OUT_OF_LINE int translate_any(translator *self, const struct prof_otf2_event *event,
					  struct prof_error *err)
{
	bool is_span = prof_otf2_is_span(event->kind);
	bool is_metric = event->kind == PROF_OTF2_Metric;
	if (self->meter_count && (event->tick != self->held_tick || !(is_span || is_metric)) &&
	    put_held_as_marks(self, err) < 0)
		return -1;
	if (is_span)
		return translate_span(self, event, err);
	return is_metric ? translate_metric(self, event, err) : translate_other(self, event, err);
}

/* For a sink that wants no attrs, most events only change three fields of one record. */
int prof_otf2_translate(void *context, const struct prof_otf2_event *event, struct prof_error *err)
{
	translator *self = context;
	uint64_t region = PROF_OTF2_FIELD(event, Enter, region);
	struct prof_record *rec = &self->plain_span;
	if (!prof_otf2_is_span(event->kind) || region >= self->plain_regions || self->meter_count ||
	    !prof_otf2_time_since_offset(&self->glossary->defs->clock, event->tick, &rec->time))
		return translate_any(self, event, err);
	rec->kind = event->kind == PROF_OTF2_Enter ? PROF_ENTER : PROF_LEAVE;
	rec->stack = &self->glossary->regions[region];
	return prof_sink_put(self->sink, rec, err) < 0 ? prof_error_in(err, self->input_name) : 0;
}

int prof_otf2_translator_start(translator *self, const struct prof_otf2_glossary *glossary,
			       const struct prof_otf2_def *location, struct prof_error *err)
{
	self->glossary = glossary;
	self->attrs.defs = glossary->defs;
	prof_otf2_links_start(&self->links, &glossary->ranks, location);
	self->blank = (struct prof_record){ .has_time = true,
					    .depth = 1,
					    .thread = prof_otf2_thread(location) };
	self->plain_span = self->blank;
	self->plain_span.attrs = PROF_TEXT("");
	if (!(self->wants & PROF_WANT_EVENT_ATTRS))
		self->plain_regions = glossary->defs->spaces[PROF_OTF2_REGION].dense_count;
	if (!self->open_of_region)
		self->open_of_region =
			prof_alloc(glossary->defs->spaces[PROF_OTF2_REGION].count + 1,
				   sizeof *self->open_of_region);
	return self->open_of_region ? 0 : prof_fail_memory(err);
}

int prof_otf2_translator_end(translator *self, struct prof_error *err)
{
	while (self->depth)
		pop_span(self);
	return put_held_as_marks(self, err);
}

void prof_otf2_translator_free(translator *self)
{
	prof_otf2_attrs_free(&self->attrs);
	prof_otf2_links_free(&self->links);
	prof_buf_free(&self->open_attrs);
	free(self->stack);
	free(self->open);
	free(self->open_of_region);
}
