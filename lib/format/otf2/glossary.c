#include "format/otf2/glossary.h"

#include "format/otf2/values.h"

static const struct prof_name *string_or_null(const struct prof_otf2_defs *defs, uint64_t id)
{
	return prof_name_or_null(prof_otf2_name(defs, PROF_OTF2_STRING, id));
}

static const struct prof_frame *region_frame(const struct prof_otf2_defs *defs,
					     const struct prof_otf2_def *region)
{
	struct prof_frame frame = {
		.name = prof_name(region->name),
		.file = string_or_null(defs, PROF_OTF2_FIELD(region, Region, file)),
		.line = prof_otf2_line(PROF_OTF2_FIELD(region, Region, begin)),
		.linkage_name = string_or_null(defs, PROF_OTF2_FIELD(region, Region, canonical)),
	};
	frame.start_line = frame.line;
	if (frame.linkage_name == frame.name)
		frame.linkage_name = NULL;
	return prof_frame(&frame);
}

static const struct prof_frame *context_frame(const struct prof_otf2_glossary *glossary,
					      const struct prof_otf2_def *context)
{
	const struct prof_otf2_defs *defs = glossary->defs;
	const struct prof_otf2_def *region = prof_otf2_find(
		defs, PROF_OTF2_REGION, PROF_OTF2_FIELD(context, CallingContext, region));
	const struct prof_otf2_def *source =
		prof_otf2_find(defs, PROF_OTF2_SOURCE_CODE_LOCATION,
			       PROF_OTF2_FIELD(context, CallingContext, source));
	const struct prof_frame *function = region ? glossary->regions[region->index]
						   : &prof_name_unresolved(PROF_TEXT(""))->bare;
	if (!source)
		return function;
	const struct prof_name *file =
		string_or_null(defs, PROF_OTF2_FIELD(source, SourceCodeLocation, file));
	return prof_frame(&(struct prof_frame){
		.name = function->name,
		.file = file,
		.home = file == function->file ? NULL : function->file,
		.flags = file && !function->file ? PROF_FRAME_BORROWED : 0,
		.line = prof_otf2_line(PROF_OTF2_FIELD(source, SourceCodeLocation, line)),
		.start_line = function->line,
		.linkage_name = function->linkage_name,
	});
}

static void describe_contexts(struct prof_otf2_glossary *glossary)
{
	const struct prof_otf2_space *space = &glossary->defs->spaces[PROF_OTF2_CALLING_CONTEXT];
	for (uint32_t i = 0; i < space->count; i++) {
		struct prof_otf2_context *context = &glossary->contexts[i];
		const struct prof_otf2_def *parent =
			prof_otf2_find(glossary->defs, PROF_OTF2_CALLING_CONTEXT,
				       PROF_OTF2_FIELD(space->defs[i], CallingContext, parent));
		context->frame = context_frame(glossary, space->defs[i]);
		context->parent = parent ? &glossary->contexts[parent->index] : NULL;
		context->depth = parent ? context->parent->depth + 1 : 1;
	}
}

int prof_otf2_glossary_init(struct prof_otf2_glossary *glossary, struct prof_otf2_defs *defs,
			    struct prof_error *err)
{
	const struct prof_otf2_space *regions = &defs->spaces[PROF_OTF2_REGION];
	const struct prof_otf2_space *generators = &defs->spaces[PROF_OTF2_INTERRUPT_GENERATOR];
	*glossary = (struct prof_otf2_glossary){
		.defs = defs,
		.regions = prof_alloc(regions->count + 1, sizeof *glossary->regions),
		.contexts = prof_alloc(defs->spaces[PROF_OTF2_CALLING_CONTEXT].count + 1,
				       sizeof *glossary->contexts),
		.periods = prof_alloc(generators->count + 1, sizeof *glossary->periods),
		.context_count = defs->spaces[PROF_OTF2_CALLING_CONTEXT].count,
		.period_count = generators->count,
		.samples = prof_metric_samples(),
	};
	if (!glossary->regions || !glossary->contexts || !glossary->periods)
		return prof_fail_memory(err);
	prof_otf2_reserve_keys(defs);
	prof_otf2_ranks_init(&glossary->ranks, defs);
	for (unsigned kind = 0; kind < PROF_OTF2_EVENT_COUNT; kind++)
		glossary->marks[kind] = prof_frame_named(prof_text_of(prof_otf2_kinds[kind].name));
	struct prof_map by_name = { 0 };
	for (uint32_t i = 0; i < regions->count; i++) {
		const struct prof_frame *frame = glossary->regions[i] =
			region_frame(defs, regions->defs[i]);
		const struct prof_frame *other = prof_map_get_pointer(&by_name, frame->name->id);
		glossary->has_namesakes |= other && other != frame;
		prof_map_put(&by_name, frame->name->id, (uintptr_t)frame);
	}
	prof_map_free(&by_name);
	for (uint32_t i = 0; i < generators->count; i++) {
		glossary->periods[i] = prof_otf2_generator_period(generators->defs[i]);
		glossary->counts_samples |=
			glossary->periods[i].metric->name == glossary->samples->name;
	}
	describe_contexts(glossary);
	return prof_otf2_meters_init(&glossary->meters, defs, err);
}

void prof_otf2_glossary_free(struct prof_otf2_glossary *glossary)
{
	free(glossary->regions);
	free(glossary->contexts);
	free(glossary->periods);
	prof_otf2_meters_free(&glossary->meters);
}

void prof_otf2_put_identity(struct prof_buf *to, const struct prof_otf2_def *location)
{
	if (PROF_OTF2_FIELD(location, Location, group) != OTF2_UNDEFINED_LOCATION_GROUP)
		prof_buf_put_uint(to, PROF_OTF2_FIELD(location, Location, group));
	prof_buf_putc(to, '/');
	prof_buf_put_uint(to, prof_otf2_id(location));
}

const struct prof_thread *prof_otf2_thread(const struct prof_otf2_def *location)
{
	struct prof_buf identity = { 0 };
	prof_otf2_put_identity(&identity, location);
	struct prof_text tid = prof_buf_text(&identity), pid = prof_text_cut(&tid, '/');
	const struct prof_thread *thread = prof_thread(pid, tid, location->name);
	prof_buf_free(&identity);
	return thread;
}
