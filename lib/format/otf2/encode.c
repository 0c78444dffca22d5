#include "analysis/gap.h"
#include "base/note.h"
#include "format/one-clock.h"
#include "format/otf2/encoder.h"
#include "format/otf2/rewrite.h"
#include "format/otf2/write.h"
#include "record/meta.h"
#include "trace/apart.h"

/* Ticks have no sign. In a new archive this is the tick of time 0 until the earliest is known. */
#define ORIGIN (UINT64_C(1) << 63)

/* The headers of a chunk and of a string in it. */
#define STRING_OVERHEAD 33

struct encoding_sink {
	struct prof_sink sink;
	struct prof_otf2_archive *archive;
	const struct prof_otf2_destination *destination;
	struct prof_map kinds; /* by the id of a mark's name */
	uint64_t shift;
	struct prof_clock clock; /* of the stream */
	struct prof_otf2_encoder encoder;
};

static int find_location(struct prof_otf2_encoder *encoder, const struct prof_thread *thread,
			 struct prof_error *err)
{
	if (encoder->location && thread == encoder->thread)
		return 0;
	encoder->thread = thread;
	if (!thread)
		thread = prof_thread_parse(PROF_TEXT(""));
	struct prof_otf2_def *location = NULL;
	uint64_t id;
	if (!encoder->has_source)
		location = prof_otf2_register_thread(&encoder->registry, thread);
	else if (prof_parse_uint(thread->tid->text, &id))
		location = prof_otf2_find(encoder->defs, PROF_OTF2_LOCATION, id);
	encoder->location = location;
	if (!location)
		return prof_fail(err, "thread %.*s is not a location of the archive",
				 PROF_QUOTE(thread->column));
	prof_otf2_rename(&encoder->registry, location, thread->name->text);
	return PROF_GROW(encoder->pasts, encoder->past_capacity, location->index + 1)
		       ? 0
		       : prof_fail_memory(err);
}

/* Other formats may give samples and marks in any order, but never spans. */
static int check_order(struct prof_otf2_encoder *encoder, const struct prof_record *rec,
		       struct prof_error *err)
{
	uint64_t tick = encoder->line.event.tick,
		 *last = &encoder->pasts[encoder->location->index].tick;
	encoder->first_tick = PROF_MIN(encoder->first_tick, tick);
	if (!encoder->has_source && !prof_is_span(rec))
		return 0;
	if (tick < *last)
		return prof_fail(err, "time runs backwards on thread %.*s",
				 PROF_QUOTE(rec->thread ? rec->thread->column : PROF_TEXT("-")));
	*last = tick;
	return 0;
}

/* A span that is in a collective has it at its end. */
static int encode_membership(struct prof_otf2_encoder *encoder, const struct prof_record *leave,
			     struct prof_error *err)
{
	int is_member = prof_otf2_traffic_note(&encoder->traffic, leave, encoder->location,
					       encoder->line.event.tick, err);
	if (is_member <= 0)
		return is_member;
	struct prof_otf2_event event = prof_otf2_traffic_stand_in(&encoder->traffic, NULL);
	return prof_otf2_add_event(encoder, &event, err);
}

static int encode_span(struct prof_otf2_encoder *encoder, const struct prof_record *rec,
		       struct prof_error *err)
{
	struct prof_otf2_line *line = &encoder->line;
	if (rec->kind == PROF_LEAVE && rec->attrs.len && !encoder->has_source &&
	    encode_membership(encoder, rec, err) < 0)
		return -1;
	if (prof_otf2_sort_attrs(encoder, rec,
				 rec->kind == PROF_ENTER ? PROF_OTF2_Enter : PROF_OTF2_Leave,
				 encoder->has_source, err) < 0)
		return -1;
	uint64_t *region = &PROF_OTF2_FIELD(&line->event, Enter, region);
	*region = prof_otf2_register_region(
		&encoder->registry, rec->stack[0],
		line->given ? prof_otf2_find(encoder->defs, PROF_OTF2_REGION, *region) : NULL);
	if ((rec->value_count || line->meter_count) &&
	    prof_otf2_encode_readings(encoder, rec, err) < 0)
		return -1;
	return prof_otf2_add_event(encoder, &encoder->line.event, err);
}

static int encode_event(struct prof_otf2_encoder *encoder, const struct prof_record *rec,
			enum prof_otf2_kind kind, struct prof_error *err)
{
	const struct prof_otf2_kind_info *info = &prof_otf2_kinds[kind];
	if (prof_otf2_sort_attrs(encoder, rec, kind, true, err) < 0)
		return -1;
	if (kind == PROF_OTF2_Metric)
		return prof_otf2_encode_readings(encoder, rec, err);
	for (unsigned i = 0; i < info->field_count; i++) {
		enum prof_otf2_form form = prof_otf2_types[info->fields[i].type].form;
		if (!prof_otf2_is_given(&encoder->line, i) && form != PROF_OTF2_IS_COUNT &&
		    form != PROF_OTF2_IS_ARRAY)
			return prof_fail(err, "%s needs the attr %.*s", info->name,
					 PROF_QUOTE(info->fields[i].key));
	}
	encoder->lost.values += rec->value_count;
	return prof_otf2_add_event(encoder, &encoder->line.event, err);
}

static void note_process_name(struct prof_otf2_encoder *encoder, const struct prof_record *rec)
{
	if (encoder->has_source || !rec->thread || !prof_meta_is(rec, "process"))
		return;
	struct prof_otf2_def *group =
		prof_otf2_register_process(&encoder->registry, rec->thread->pid);
	if (group)
		prof_otf2_rename(&encoder->registry, group,
				 prof_attrs_text(rec->attrs, "name", &encoder->value));
}

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct encoding_sink *sink = (struct encoding_sink *)self;
	struct prof_otf2_encoder *encoder = &sink->encoder;
	uint64_t *tick = &encoder->line.event.tick;
	if (rec->kind == PROF_META) {
		if (!prof_clock_is_unix(sink->clock))
			prof_clock_of(rec, &sink->clock);
		note_process_name(encoder, rec);
		return 0;
	}
	if (rec->has_time && prof_is_gap(rec))
		return 0;
	if (rec->kind == PROF_ARC || rec->graph)
		return prof_fail(err, "OTF2 holds events in time, not a call graph");
	if (!rec->has_time)
		return prof_fail(err, "OTF2 holds events in time, and this %s has no time",
				 prof_kind_names[rec->kind]);
	if (!prof_otf2_tick_of(&encoder->defs->clock, rec->time, tick))
		return prof_fail(err, "the time is outside the archive's clock");
	if (find_location(encoder, rec->thread, err) < 0 || check_order(encoder, rec, err) < 0)
		return -1;

	if (prof_is_span(rec))
		return encode_span(encoder, rec, err);
	if (rec->kind == PROF_SAMPLE)
		return prof_otf2_encode_sample(encoder, rec, err);
	uint64_t kind = rec->depth == 1 ? prof_map_get(&sink->kinds, rec->stack[0]->name->id) : 0;
	return kind ? encode_event(encoder, rec, kind - 1, err)
		    : prof_otf2_encode_foreign_mark(encoder, rec, err);
}

static int supply(void *context, const struct prof_otf2_def *location, prof_otf2_visit *visit,
		  void *visitor, struct prof_error *err)
{
	const struct encoding_sink *sink = context;
	struct prof_otf2_traffic_visit replacing = { &sink->encoder.traffic, visit, visitor };
	if (replacing.traffic->count) {
		visit = prof_otf2_traffic_replace;
		visitor = &replacing;
	}
	return prof_otf2_sorter_read(&sink->encoder.sorter, location, sink->shift, visit, visitor,
				     err);
}

static void warn_of_losses(const struct prof_otf2_encoder *encoder)
{
	prof_warn(encoder->lost.attrs, "dropped an attr that is repeated, or past the first %d",
		  PROF_OTF2_MAX_ATTRIBUTES);
	prof_warn(encoder->lost.values, "dropped a value that its OTF2 event cannot hold");
	prof_warn(encoder->lost.units,
		  "wrote a sample as a count: OTF2 has no other unit but time");
}

/* A string has to fit in a chunk. Only a new archive is free to have larger ones. */
static int fit_strings(struct encoding_sink *sink, struct prof_error *err)
{
	const struct prof_otf2_space *strings = &sink->archive->defs.spaces[PROF_OTF2_STRING];
	uint64_t *chunk_size = &sink->archive->definition_chunk_size;
	for (uint32_t i = 0; i < strings->count; i++) {
		struct prof_text text = strings->defs[i]->name;
		if (text.len + STRING_OVERHEAD > *chunk_size && !sink->encoder.has_source)
			*chunk_size = OTF2_CHUNK_SIZE_MAX;
		if (text.len + STRING_OVERHEAD > *chunk_size)
			return prof_fail_file(
				err, sink->destination->directory,
				"a text of %zu bytes is too long for the archive: %.40s...",
				text.len, text.data);
	}
	return 0;
}

/* A new archive starts at its first event. The stream's base goes into its date or its ticks. */
static void set_clock(struct encoding_sink *sink)
{
	const struct prof_otf2_encoder *encoder = &sink->encoder;
	struct prof_otf2_def *properties = encoder->defs->clock_properties;
	uint64_t first = encoder->first_tick == UINT64_MAX ? ORIGIN : encoder->first_tick;
	uint64_t base = (uint64_t)PROF_MAX(prof_num_round(sink->clock.base), 0);
	bool has_date = prof_clock_is_unix(sink->clock);
	/* The library writes a broken chunk if one starts at tick 0. */
	sink->shift = PROF_MIN(first - (first > 0), ORIGIN - (has_date ? 0 : base));
	PROF_OTF2_FIELD(properties, ClockProperties, offset) = first - sink->shift;
	if (has_date && first >= ORIGIN - base)
		PROF_OTF2_FIELD(properties, ClockProperties, date) = first - (ORIGIN - base);
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	struct encoding_sink *sink = (struct encoding_sink *)self;
	struct prof_otf2_encoder *encoder = &sink->encoder;
	const struct prof_otf2_supplier supplier = { .context = sink, .supply = supply };
	if (!encoder->has_source) {
		/* Readers refuse an archive without a location. */
		if (!encoder->location && find_location(encoder, NULL, err) < 0)
			return -1;
		set_clock(sink);
	}
	warn_of_losses(encoder);
	if (prof_otf2_traffic_join(&encoder->traffic, encoder->defs, err) < 0 ||
	    fit_strings(sink, err) < 0 || prof_sorter_flush(&encoder->sorter.events, err) < 0)
		return -1;
	return prof_otf2_write(sink->archive, &supplier, sink->destination, err);
}

static void release(struct prof_sink *self)
{
	struct encoding_sink *sink = (struct encoding_sink *)self;
	struct prof_otf2_encoder *encoder = &sink->encoder;
	prof_map_free(&sink->kinds);
	prof_otf2_glossary_free(&encoder->glossary);
	prof_otf2_registry_free(&encoder->registry);
	prof_otf2_sorter_free(&encoder->sorter);
	prof_buf_free(&encoder->line.arguments);
	prof_otf2_traffic_free(&encoder->traffic);
	prof_upgrade_free(&encoder->upgrade);
	prof_buf_free(&encoder->key);
	prof_buf_free(&encoder->value);
	free(encoder->pasts);
	free(encoder->chain);
}

static int start(struct encoding_sink *sink, struct prof_error *err)
{
	struct prof_otf2_encoder *encoder = &sink->encoder;
	struct prof_otf2_archive *archive = sink->archive;
	encoder->defs = encoder->registry.defs = &archive->defs;
	encoder->has_source = archive->reader != NULL;
	encoder->first_tick = UINT64_MAX;
	if (!encoder->has_source) {
		archive->event_chunk_size = OTF2_CHUNK_SIZE_EVENTS_DEFAULT;
		archive->definition_chunk_size = OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT;
		archive->defs.clock = prof_otf2_clock(PROF_BILLION, ORIGIN);
		prof_otf2_register_machine(&encoder->registry);
		return prof_memory_check(err);
	}
	if (prof_otf2_glossary_init(&encoder->glossary, encoder->defs, err) < 0)
		return -1;
	for (unsigned kind = 0; kind < PROF_OTF2_EVENT_COUNT; kind++)
		prof_map_put(&sink->kinds, encoder->glossary.marks[kind]->name->id, kind + 1);
	return 0;
}

struct prof_sink *prof_otf2_encoder_new(struct prof_otf2_archive *archive,
					const struct prof_otf2_destination *destination)
{
	static const struct prof_sink methods = {
		.wants = PROF_WANT_ALL,
		.put = put,
		.finish = finish,
		.release = release,
	};
	struct encoding_sink *sink = prof_sink_new(sizeof *sink, &methods);
	if (!sink)
		return NULL;
	sink->archive = archive;
	sink->destination = destination;
	/* The archive that is edited counts as the first input, and so keeps its base. */
	struct prof_sink *first = prof_one_clock_new(
		archive->reader ? &sink->sink
				: prof_inputs_apart_new(PROF_APART_NAME_MOVED, &sink->sink));
	struct prof_error ignored = { 0 };
	if (first && start(sink, &ignored) == 0 &&
	    (!archive->reader || prof_otf2_put_clock(&archive->defs, first, &ignored) == 0) &&
	    prof_sink_end_input(first, &ignored) == 0)
		return first;
	prof_sink_destroy(first);
	return NULL;
}
