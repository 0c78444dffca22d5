#include "format/otf2/registry.h"

typedef struct prof_otf2_registry registry;

#define NOTHING OTF2_UNDEFINED_UINT32
#define SET(kind, key) [PROF_OTF2_##kind##_##key].number

/* The place for the definition that a kind, two numbers and a text identify; it holds NULL until
 * that is made, and moves with the next call. NULL if memory ran out. */
static struct prof_otf2_def **place_of(registry *self, enum prof_otf2_kind kind, uint64_t a,
				       uint64_t b, struct prof_text text)
{
	const uint64_t numbers[] = { kind, a, b };
	self->key.len = 0;
	prof_buf_put(&self->key, numbers, sizeof numbers);
	prof_buf_put_text(&self->key, text);
	uint32_t number = prof_set_add(&self->keys, prof_buf_text(&self->key).data, self->key.len);
	if (number == PROF_SET_NONE || !PROF_GROW(self->made, self->made_capacity, number + 1))
		return NULL;
	return &self->made[number];
}

static uint64_t id_at(struct prof_otf2_def *const *place)
{
	return place && *place ? prof_otf2_id(*place) : NOTHING;
}

static uint64_t string(registry *self, struct prof_text text)
{
	return prof_otf2_define_string(self->defs, text);
}

void prof_otf2_register_machine(registry *self)
{
	const union prof_otf2_cell clock[PROF_OTF2_MAX_FIELDS] = {
		SET(ClockProperties, resolution) = PROF_BILLION,
		SET(ClockProperties, date) = OTF2_UNDEFINED_TIMESTAMP,
	};
	prof_otf2_defs_add(self->defs, PROF_OTF2_ClockProperties, clock);
	uint64_t machine = string(self, PROF_TEXT("machine"));
	union prof_otf2_cell node[] = {
		SET(SystemTreeNode, name) = machine,
		SET(SystemTreeNode, class) = machine,
		SET(SystemTreeNode, parent) = NOTHING,
	};
	prof_otf2_define(self->defs, PROF_OTF2_SystemTreeNode, node);
}

/* Ids are counted from 0, so the stream's own go in a property. */
static void add_property(registry *self, enum prof_otf2_kind kind,
			 const struct prof_otf2_def *owner, const char *name,
			 const struct prof_name *value)
{
	if (!owner || !value->text.len)
		return;
	uint64_t name_id = string(self, prof_text_of(name));
	const union prof_otf2_cell property[] = {
		{ prof_otf2_id(owner) },
		{ name_id },
		{ OTF2_TYPE_STRING },
		{ .value.stringRef = (uint32_t)string(self, value->text) },
	};
	prof_otf2_defs_add(self->defs, kind, property);
}

struct prof_otf2_def *prof_otf2_register_process(registry *self, const struct prof_name *pid)
{
	struct prof_otf2_def **place = place_of(self, PROF_OTF2_LocationGroup, 0, 0, pid->text);
	if (!place || *place)
		return place ? *place : NULL;
	union prof_otf2_cell group[] = {
		SET(LocationGroup, name) = string(self, pid->text),
		SET(LocationGroup, type) = OTF2_LOCATION_GROUP_TYPE_PROCESS,
		SET(LocationGroup, node) = 0,
		SET(LocationGroup, creator) = NOTHING,
	};
	*place = prof_otf2_define(self->defs, PROF_OTF2_LocationGroup, group);
	add_property(self, PROF_OTF2_LocationGroupProperty, *place, "pid", pid);
	return *place;
}

struct prof_otf2_def *prof_otf2_register_thread(registry *self, const struct prof_thread *thread)
{
	const struct prof_otf2_def *group = prof_otf2_register_process(self, thread->pid);
	struct prof_otf2_def **place =
		group ? place_of(self, PROF_OTF2_Location, group->index, 0, thread->tid->text)
		      : NULL;
	if (!place || *place)
		return place ? *place : NULL;
	const struct prof_name *name = thread->name->text.len ? thread->name : thread->tid;
	union prof_otf2_cell location[] = {
		SET(Location, name) = string(self, name->text),
		SET(Location, type) = OTF2_LOCATION_TYPE_CPU_THREAD,
		SET(Location, group) = prof_otf2_id(group),
	};
	*place = prof_otf2_define(self->defs, PROF_OTF2_Location, location);
	add_property(self, PROF_OTF2_LocationProperty, *place, "tid", thread->tid);
	return *place;
}

void prof_otf2_rename(registry *self, struct prof_otf2_def *def, struct prof_text name)
{
	uint64_t *id = &PROF_OTF2_FIELD(def, Location, name);
	if (name.len && !prof_text_equal(name, prof_otf2_name(self->defs, PROF_OTF2_STRING, *id)))
		*id = string(self, name);
}

static struct prof_otf2_def *make_region(registry *self, const struct prof_frame *frame,
					 const struct prof_otf2_def *model)
{
	int32_t begin = frame->start_line ? frame->start_line : frame->line;
	union prof_otf2_cell region[PROF_OTF2_MAX_FIELDS] = {
		SET(Region, role) = OTF2_REGION_ROLE_FUNCTION,
		SET(Region, paradigm) = OTF2_PARADIGM_USER,
		SET(Region, begin) = (uint64_t)PROF_MAX(begin, 0),
	};
	if (model) {
		memcpy(region, model->fields, sizeof region);
	} else {
		region[PROF_OTF2_Region_description].number = string(self, PROF_TEXT(""));
		/* A region has no module, so that stands in to part namesakes. */
		const struct prof_name *home = prof_frame_home(frame);
		region[PROF_OTF2_Region_file].number =
			string(self, prof_name_text(home ? home : frame->module));
	}
	region[PROF_OTF2_Region_name].number = string(self, frame->name->text);
	region[PROF_OTF2_Region_canonical].number =
		string(self, (frame->linkage_name ? frame->linkage_name : frame->name)->text);
	return prof_otf2_define(self->defs, PROF_OTF2_Region, region);
}

uint64_t prof_otf2_register_region(registry *self, const struct prof_frame *frame,
				   const struct prof_otf2_def *model)
{
	uint64_t key = model ? prof_map_pair(frame->name->id, model->index + 1)
			     : prof_map_pair(frame->id, 0);
	uint64_t function = key, known = prof_map_get(&self->regions, key);
	if (!known && !model) {
		function = prof_map_pair(prof_frame_of_function(frame)->id, 0);
		if ((known = prof_map_get(&self->regions, function)))
			prof_map_put(&self->regions, key, known);
	}
	if (known)
		return known - 1;
	const struct prof_otf2_def *region =
		model && prof_text_equal(model->name, frame->name->text)
			? model
			: prof_otf2_find_named(self->defs, PROF_OTF2_REGION, frame->name->text);
	if (!region && !(region = make_region(self, frame, model)))
		return NOTHING;
	prof_map_put(&self->regions, function, prof_otf2_id(region) + 1);
	return prof_otf2_id(region);
}

static uint64_t register_source(registry *self, const struct prof_frame *frame)
{
	if (!frame->file && frame->line <= 0)
		return NOTHING;
	uint64_t line = (uint64_t)PROF_MAX(frame->line, 0);
	struct prof_text file = prof_name_text(frame->file);
	struct prof_otf2_def **place = place_of(self, PROF_OTF2_SourceCodeLocation, line, 0, file);
	if (place && !*place)
		*place =
			prof_otf2_define(self->defs, PROF_OTF2_SourceCodeLocation,
					 (union prof_otf2_cell[]){
						 SET(SourceCodeLocation, file) = string(self, file),
						 SET(SourceCodeLocation, line) = line });
	return id_at(place);
}

uint64_t prof_otf2_register_context(registry *self, uint64_t parent, const struct prof_frame *frame)
{
	uint64_t key = prof_map_pair((uint32_t)parent, frame->id);
	uint64_t known = prof_map_get(&self->contexts, key);
	if (known)
		return known - 1;
	/* Frames that differ only in their addresses share a context. */
	uint64_t region = prof_otf2_register_region(self, frame, NULL);
	uint64_t source = register_source(self, frame);
	struct prof_otf2_def **place =
		place_of(self, PROF_OTF2_CallingContext, parent,
			 prof_map_pair((uint32_t)region, (uint32_t)source), PROF_TEXT(""));
	union prof_otf2_cell context[] = {
		SET(CallingContext, region) = region,
		SET(CallingContext, source) = source,
		SET(CallingContext, parent) = parent,
	};
	if (place && !*place)
		*place = prof_otf2_define(self->defs, PROF_OTF2_CallingContext, context);
	prof_map_put(&self->contexts, key, id_at(place) + 1);
	return id_at(place);
}

/* A sample has no weight but the period of its generator, so each weight needs one. */
uint64_t prof_otf2_register_generator(registry *self, struct prof_text name, bool is_time,
				      struct prof_num period)
{
	struct prof_otf2_def **place =
		place_of(self, PROF_OTF2_InterruptGenerator, (uint64_t)period.whole,
			 prof_map_pair(is_time, (uint32_t)period.billionths), name);
	if (!place || *place)
		return id_at(place);
	bool is_fine = period.billionths && prof_num_to_wide(period) <= INT64_MAX;
	union prof_otf2_cell generator[] = {
		SET(InterruptGenerator, name) = string(self, name),
		SET(InterruptGenerator, mode) = is_time ? OTF2_INTERRUPT_GENERATOR_MODE_TIME
							: OTF2_INTERRUPT_GENERATOR_MODE_COUNT,
		SET(InterruptGenerator, base) = OTF2_BASE_DECIMAL,
		SET(InterruptGenerator, exponent) = (uint64_t)(-9 * (int64_t)(is_time + is_fine)),
		SET(InterruptGenerator, period) =
			(uint64_t)(is_fine ? prof_num_to_wide(period) : prof_num_round(period)),
	};
	*place = prof_otf2_define(self->defs, PROF_OTF2_InterruptGenerator, generator);
	return id_at(place);
}

uint64_t prof_otf2_register_attribute(registry *self, struct prof_text name,
				      enum prof_otf2_type type)
{
	struct prof_otf2_def **place = place_of(self, PROF_OTF2_Attribute, type, 0, name);
	if (!place || *place)
		return id_at(place);
	uint64_t description = string(self, PROF_TEXT(""));
	union prof_otf2_cell attribute[] = {
		SET(Attribute, name) = string(self, name),
		SET(Attribute, description) = description,
		SET(Attribute, type) = type,
	};
	*place = prof_otf2_define(self->defs, PROF_OTF2_Attribute, attribute);
	return id_at(place);
}

uint64_t prof_otf2_register_parameter(registry *self, struct prof_text name)
{
	struct prof_otf2_def **place = place_of(self, PROF_OTF2_Parameter, 0, 0, name);
	if (place && !*place)
		*place = prof_otf2_define(
			self->defs, PROF_OTF2_Parameter,
			(union prof_otf2_cell[]){ SET(Parameter, name) = string(self, name),
						  SET(Parameter, type) =
							  OTF2_PARAMETER_TYPE_STRING });
	return id_at(place);
}

static struct prof_otf2_def *make_class(registry *self, const struct prof_otf2_member *member,
					bool accumulates)
{
	struct prof_text unit = member->metric->unit->text;
	uint64_t name = string(self, member->metric->name->text);
	uint64_t description = string(self, PROF_TEXT(""));
	union prof_otf2_cell fields[] = {
		SET(MetricMember, name) = name,
		SET(MetricMember, description) = description,
		SET(MetricMember, source) = OTF2_METRIC_TYPE_OTHER,
		SET(MetricMember, mode) =
			accumulates ? OTF2_METRIC_ACCUMULATED_START : OTF2_METRIC_ABSOLUTE_NEXT,
		SET(MetricMember, type) = member->type,
		SET(MetricMember, base) = OTF2_BASE_DECIMAL,
		SET(MetricMember, unit) =
			string(self, prof_text_is(unit, "count") ? PROF_TEXT("#") : unit),
	};
	const struct prof_otf2_def *def =
		prof_otf2_define(self->defs, PROF_OTF2_MetricMember, fields);
	if (!def)
		return NULL;
	uint32_t id = (uint32_t)prof_otf2_id(def);
	union prof_otf2_cell class[] = {
		SET(MetricClass, count) = 1,
		[PROF_OTF2_MetricClass_members].array = &id,
		SET(MetricClass, occurrence) =
			accumulates ? OTF2_METRIC_SYNCHRONOUS : OTF2_METRIC_ASYNCHRONOUS,
		SET(MetricClass, recorder) = OTF2_RECORDER_KIND_CPU,
	};
	return prof_otf2_define(self->defs, PROF_OTF2_MetricClass, class);
}

uint64_t prof_otf2_register_meter(registry *self, const struct prof_otf2_member *member,
				  bool accumulates, uint64_t location)
{
	struct prof_otf2_def **place = place_of(self, PROF_OTF2_MetricClass, member->type,
						accumulates, member->metric->column);
	if (place && !*place)
		*place = make_class(self, member, accumulates);
	uint64_t class = id_at(place);
	place = place_of(self, PROF_OTF2_MetricClassRecorder, class, location, PROF_TEXT(""));
	if (place && !*place)
		*place = prof_otf2_defs_add(self->defs, PROF_OTF2_MetricClassRecorder,
					    (union prof_otf2_cell[]){ { class }, { location } });
	return class;
}

void prof_otf2_registry_free(registry *self)
{
	prof_set_free(&self->keys);
	prof_map_free(&self->regions);
	prof_map_free(&self->contexts);
	prof_buf_free(&self->key);
	free(self->made);
}
