#include "format/otf2/meters.h"

#include "base/unit.h"
#include "format/otf2/values.h"

static void set_scale(struct prof_otf2_member *member, uint64_t base, int64_t exponent)
{
	int64_t power = 1;
	for (int64_t left = exponent; left && power; left -= left < 0 ? -1 : 1)
		if (__builtin_mul_overflow(power, base == OTF2_BASE_BINARY ? 2 : 10, &power))
			power = 0;
	member->times = exponent < 0 ? power != 0 : power;
	member->over = exponent < 0 ? power : power != 0;
}

static struct prof_text spell_unit(struct prof_text unit)
{
	if (!unit.len || prof_text_is(unit, "#"))
		return PROF_TEXT("count");
	/* Among sensors, a lone K is not a kibibyte. */
	const struct prof_unit *known = unit.len > 1 ? prof_unit_find(unit) : NULL;
	return known ? prof_text_of(known->symbol) : unit;
}

static struct prof_text scope_of(const struct prof_otf2_defs *defs,
				 const struct prof_otf2_def *instance)
{
	static const enum prof_otf2_type scopes[] = {
		[OTF2_SCOPE_LOCATION] = PROF_OTF2_LOCATION,
		[OTF2_SCOPE_LOCATION_GROUP] = PROF_OTF2_LOCATION_GROUP,
		[OTF2_SCOPE_SYSTEM_TREE_NODE] = PROF_OTF2_SYSTEM_TREE_NODE,
		[OTF2_SCOPE_GROUP] = PROF_OTF2_GROUP,
	};
	uint64_t type = PROF_OTF2_FIELD(instance, MetricInstance, scope_type);
	return prof_otf2_name(defs, type < PROF_COUNT_OF(scopes) ? scopes[type] : PROF_OTF2_NONE,
			      PROF_OTF2_FIELD(instance, MetricInstance, scope));
}

/* A class with a member that is not defined gets none, so that its events are refused. */
static void describe_class(struct prof_otf2_meter *meter, const struct prof_otf2_defs *defs,
			   const struct prof_otf2_def *class, struct prof_arena *arena)
{
	uint32_t count = (uint32_t)PROF_OTF2_FIELD(class, MetricClass, count);
	const uint32_t *ids = PROF_OTF2_ARRAY(class, MetricClass, members);
	bool rides = count > 0;
	meter->members = prof_arena_alloc(arena, count * sizeof *meter->members);
	for (uint32_t i = 0; i < count; i++) {
		const struct prof_otf2_def *def =
			prof_otf2_find(defs, PROF_OTF2_METRIC_MEMBER, ids[i]);
		if (!def || !meter->members)
			return;
		struct prof_otf2_member *member = &meter->members[i];
		struct prof_text unit = prof_otf2_name(defs, PROF_OTF2_STRING,
						       PROF_OTF2_FIELD(def, MetricMember, unit));
		uint64_t type = PROF_OTF2_FIELD(def, MetricMember, type);
		member->metric = prof_metric(def->name, spell_unit(unit));
		member->type = prof_otf2_is_reading_type(type) ? type : PROF_OTF2_UINT64;
		set_scale(member, PROF_OTF2_FIELD(def, MetricMember, base),
			  (int64_t)PROF_OTF2_FIELD(def, MetricMember, exponent));
		rides &= (PROF_OTF2_FIELD(def, MetricMember, mode) & OTF2_METRIC_VALUE_MASK) ==
				 OTF2_METRIC_VALUE_ACCUMULATED &&
			 !prof_text_is(def->name, "time");
		for (uint32_t earlier = 0; earlier < i; earlier++)
			rides &= meter->members[earlier].metric->name != member->metric->name;
	}
	meter->count = count;
	meter->rides = rides;
}

static void register_first_metric(struct prof_otf2_meters *meters, uint32_t index)
{
	uint64_t key = meters->all[index].members[0].metric->id;
	uint64_t rival = prof_map_get(&meters->by_first_metric, key);
	if (rival)
		meters->all[index].needs_id = meters->all[rival - 1].needs_id = true;
	else
		prof_map_put(&meters->by_first_metric, key, index + 1);
}

int prof_otf2_meters_init(struct prof_otf2_meters *meters, const struct prof_otf2_defs *defs,
			  struct prof_error *err)
{
	const struct prof_otf2_space *space = &defs->spaces[PROF_OTF2_METRIC];
	*meters = (struct prof_otf2_meters){ .all = prof_alloc(space->count + 1,
							       sizeof *meters->all) };
	if (!meters->all)
		return prof_fail_memory(err);
	meters->count = space->count;
	for (uint32_t i = 0; i < space->count; i++)
		if (space->defs[i]->kind == PROF_OTF2_MetricClass)
			describe_class(&meters->all[i], defs, space->defs[i], &meters->arena);
	for (uint32_t i = 0; i < space->count; i++) {
		const struct prof_otf2_def *def = space->defs[i];
		struct prof_otf2_meter *meter = &meters->all[i];
		if (def->kind == PROF_OTF2_MetricInstance) {
			const struct prof_otf2_def *class =
				prof_otf2_find(defs, PROF_OTF2_METRIC,
					       PROF_OTF2_FIELD(def, MetricInstance, class));
			if (class && class->kind == PROF_OTF2_MetricClass)
				*meter = meters->all[class->index];
			meter->scope = scope_of(defs, def);
		}
		meter->id = (uint32_t)prof_otf2_id(def);
		if (meter->rides)
			register_first_metric(meters, i);
	}
	return prof_memory_check(err);
}

void prof_otf2_meters_free(struct prof_otf2_meters *meters)
{
	free(meters->all);
	prof_map_free(&meters->by_first_metric);
	prof_arena_free(&meters->arena);
}

const struct prof_otf2_meter *prof_otf2_meter_starting(const struct prof_otf2_meters *meters,
						       const struct prof_metric *metric)
{
	uint64_t place = prof_map_get(&meters->by_first_metric, metric->id);
	return place ? &meters->all[place - 1] : NULL;
}

bool prof_otf2_amount_of(const struct prof_otf2_member *member, struct prof_otf2_reading reading,
			 struct prof_num *amount)
{
	if (!member->over)
		return false;
	if (reading.type == PROF_OTF2_DOUBLE)
		return prof_num_from_double(prof_otf2_double(reading.bits) * (double)member->times /
						    (double)member->over,
					    amount);
	*amount = prof_num_of((int64_t)reading.bits);
	if (amount->whole < 0 && prof_otf2_types[reading.type].form != PROF_OTF2_IS_SIGNED)
		return false;
	return member->times == member->over || prof_num_scale(amount, member->times, member->over);
}

bool prof_otf2_reading_of(const struct prof_otf2_member *member, struct prof_num amount,
			  struct prof_otf2_reading *reading)
{
	if (!member->over)
		return false;
	reading->type = member->type;
	if (member->type == PROF_OTF2_DOUBLE) {
		double value = amount.billionths ? (double)prof_num_to_wide(amount) / PROF_BILLION
						 : (double)amount.whole;
		reading->bits =
			prof_otf2_double_bits(value * (double)member->over / (double)member->times);
		return true;
	}
	if (member->times != member->over && !prof_num_scale(&amount, member->over, member->times))
		return false;
	reading->bits = (uint64_t)amount.whole;
	return !amount.billionths && (amount.whole >= 0 || member->type == PROF_OTF2_INT64);
}

struct prof_value prof_otf2_generator_period(const struct prof_otf2_def *generator)
{
	struct prof_value unknown = { prof_metric_samples(), prof_num_of(1) };
	if (!generator || PROF_OTF2_FIELD(generator, InterruptGenerator, period) > INT64_MAX)
		return unknown;
	bool is_time = PROF_OTF2_FIELD(generator, InterruptGenerator, mode) ==
		       OTF2_INTERRUPT_GENERATOR_MODE_TIME;
	struct prof_otf2_member scale;
	set_scale(&scale, PROF_OTF2_FIELD(generator, InterruptGenerator, base),
		  (int64_t)PROF_OTF2_FIELD(generator, InterruptGenerator, exponent));
	prof_wide billionths = (prof_wide)PROF_OTF2_FIELD(generator, InterruptGenerator, period) *
			       PROF_BILLION * (is_time ? PROF_BILLION : 1);
	struct prof_value period = { .metric = prof_metric(generator->name,
							   is_time ? PROF_TEXT("ns")
								   : PROF_TEXT("count")) };
	if (!scale.over || __builtin_mul_overflow(billionths, scale.times, &billionths) ||
	    !prof_num_from_wide(billionths / scale.over, &period.amount))
		return unknown;
	return period;
}
