/* The context and generator that a sample's attrs name count as long as its stack and its value
 * have not been edited. */
#include "base/unit.h"
#include "format/otf2/encoder.h"

#define FIELD(key) PROF_OTF2_FIELD(&encoder->line.event, CallingContextSample, key)
#define IS_GIVEN(key) prof_otf2_is_given(&encoder->line, PROF_OTF2_CallingContextSample_##key)

static bool context_matches(const struct prof_otf2_encoder *encoder, const struct prof_record *rec)
{
	const struct prof_otf2_def *def =
		prof_otf2_find(encoder->defs, PROF_OTF2_CALLING_CONTEXT, FIELD(context));
	if (!def || def->index >= encoder->glossary.context_count)
		return !def && !rec->depth;
	const struct prof_otf2_context *context = &encoder->glossary.contexts[def->index];
	if (context->depth != rec->depth)
		return false;
	while (context && context->frame->name == rec->stack[context->depth - 1]->name)
		context = context->parent;
	return !context;
}

/* How many frames of the chain were entered since the last sample. A frame at another line has
 * not been left, but what it calls is new. */
static uint32_t count_new_frames(const struct prof_otf2_encoder *encoder,
				 struct prof_otf2_past last, uint32_t depth)
{
	const struct prof_otf2_def *parted = NULL;
	while (last.depth > depth ||
	       (last.depth && encoder->chain[last.depth - 1] != last.context)) {
		parted = prof_otf2_find(encoder->defs, PROF_OTF2_CALLING_CONTEXT, last.context);
		if (!parted)
			return depth;
		last.context = (uint32_t)PROF_OTF2_FIELD(parted, CallingContext, parent);
		last.depth--;
	}
	const struct prof_otf2_def *next =
		parted && last.depth < depth
			? prof_otf2_find(encoder->defs, PROF_OTF2_CALLING_CONTEXT,
					 encoder->chain[last.depth])
			: NULL;
	bool went_on = next && PROF_OTF2_FIELD(next, CallingContext, region) ==
				       PROF_OTF2_FIELD(parted, CallingContext, region);
	return depth - last.depth - went_on;
}

static int choose_context(struct prof_otf2_encoder *encoder, const struct prof_record *rec,
			  struct prof_error *err)
{
	if (!PROF_GROW(encoder->chain, encoder->chain_capacity, rec->depth))
		return prof_fail_memory(err);
	struct prof_otf2_past *last = &encoder->pasts[encoder->location->index];
	if (!IS_GIVEN(context) || !IS_GIVEN(unwind) || !context_matches(encoder, rec)) {
		uint64_t context = OTF2_UNDEFINED_CALLING_CONTEXT;
		for (uint32_t i = 0; i < rec->depth; i++) {
			context = prof_otf2_register_context(&encoder->registry, context,
							     rec->stack[i]);
			encoder->chain[i] = (uint32_t)context;
		}
		FIELD(context) = context;
		FIELD(unwind) = count_new_frames(encoder, *last, rec->depth) + 1;
	}
	last->context = (uint32_t)FIELD(context);
	last->depth = rec->depth;
	return 0;
}

/* The value that the named generator stands for, or NULL. */
static const struct prof_value *find_period(const struct prof_otf2_encoder *encoder,
					    const struct prof_record *rec)
{
	const struct prof_otf2_def *def =
		prof_otf2_find(encoder->defs, PROF_OTF2_INTERRUPT_GENERATOR, FIELD(generator));
	struct prof_value period = def && def->index < encoder->glossary.period_count
					   ? encoder->glossary.periods[def->index]
					   : prof_otf2_generator_period(def);
	for (uint32_t i = 0; i < rec->value_count; i++)
		if (rec->values[i].metric == period.metric &&
		    prof_num_compare(rec->values[i].amount, period.amount) == 0)
			return &rec->values[i];
	return NULL;
}

static int make_generator(struct prof_otf2_encoder *encoder, struct prof_value weight,
			  struct prof_error *err)
{
	struct prof_text unit_name = weight.metric->unit->text;
	const struct prof_unit *unit =
		prof_text_is(unit_name, "count") ? NULL : prof_unit_find(unit_name);
	bool is_time = unit && unit->dimension == PROF_TIME;
	if (weight.amount.whole < 0)
		return prof_fail(err, "OTF2 cannot hold a negative sample");
	if (is_time && !prof_num_scale(&weight.amount, unit->factor, 1))
		return prof_fail(err, "the value does not fit in 64 bits of nanoseconds");
	encoder->lost.units += !is_time && unit_name.len && !prof_text_is(unit_name, "count");
	FIELD(generator) = prof_otf2_register_generator(
		&encoder->registry, weight.metric->name->text, is_time, weight.amount);
	return 0;
}

/* The event itself says this much. */
static bool counts_one_sample(const struct prof_value *value)
{
	return prof_text_starts(value->metric->name->text, "samples") &&
	       prof_num_compare(value->amount, prof_num_of(1)) == 0;
}

int prof_otf2_encode_sample(struct prof_otf2_encoder *encoder, const struct prof_record *rec,
			    struct prof_error *err)
{
	if (prof_otf2_sort_attrs(encoder, rec, PROF_OTF2_CallingContextSample, encoder->has_source,
				 err) < 0 ||
	    choose_context(encoder, rec, err) < 0)
		return -1;
	const struct prof_value *weight = IS_GIVEN(generator) ? find_period(encoder, rec) : NULL;
	if (!weight) {
		FIELD(generator) = OTF2_UNDEFINED_INTERRUPT_GENERATOR;
		weight = rec->values;
		if (rec->value_count && make_generator(encoder, *weight, err) < 0)
			return -1;
	}
	for (uint32_t i = 0; i < rec->value_count; i++)
		encoder->lost.values +=
			&rec->values[i] != weight && !counts_one_sample(&rec->values[i]);
	return prof_otf2_add_event(encoder, &encoder->line.event, err);
}
