#include "format/perfetto/sequence.h"

typedef struct prof_perfetto_sequence sequence_type;

bool prof_perfetto_intern(sequence_type *sequence, enum prof_perfetto_table table,
			  struct prof_text message)
{
	struct prof_wire_field fields[ENTRY_TEXT + 1];
	if (!prof_wire_index(message, fields, PROF_COUNT_OF(fields)))
		return false;
	struct prof_text bytes =
		table < TABLE_SOURCE_LOCATIONS ? fields[ENTRY_TEXT].bytes : message;
	struct prof_perfetto_entry *entry =
		prof_perfetto_entry(sequence, table, fields[ENTRY_IID].value);
	if (entry && prof_text_equal(entry->bytes, bytes))
		return true;
	sequence->generation += entry != NULL;
	if (!(entry = prof_arena_alloc(&sequence->arena, sizeof *entry)))
		return false;
	entry->bytes = prof_arena_copy(&sequence->arena, bytes);
	return prof_map_put(&sequence->tables[table], fields[ENTRY_IID].value, (uintptr_t)entry);
}

bool prof_perfetto_read_interned(sequence_type *sequence, struct prof_text interned)
{
	static const uint32_t numbers[TABLE_COUNT] = {
		[TABLE_CATEGORIES] = INTERNED_CATEGORIES,
		[TABLE_EVENT_NAMES] = INTERNED_EVENT_NAMES,
		[TABLE_ANNOTATION_NAMES] = INTERNED_ANNOTATION_NAMES,
		[TABLE_ANNOTATION_STRINGS] = INTERNED_ANNOTATION_STRINGS,
		[TABLE_CORRELATION_TEXTS] = INTERNED_CORRELATION_TEXTS,
		[TABLE_LOG_BODIES] = INTERNED_LOG_BODIES,
		[TABLE_FUNCTION_NAMES] = INTERNED_FUNCTION_NAMES,
		[TABLE_BUILD_IDS] = INTERNED_BUILD_IDS,
		[TABLE_MAPPING_PATHS] = INTERNED_MAPPING_PATHS,
		[TABLE_SOURCE_PATHS] = INTERNED_SOURCE_PATHS,
		[TABLE_SOURCE_LOCATIONS] = INTERNED_SOURCE_LOCATIONS,
		[TABLE_MAPPINGS] = INTERNED_MAPPINGS,
		[TABLE_FRAMES] = INTERNED_FRAMES,
		[TABLE_CALLSTACKS] = INTERNED_CALLSTACKS,
	};
	bool is_sound = true;
	struct prof_wire_field field;
	while (prof_wire_take(&interned, &field) == PROF_WIRE_FIELD)
		for (enum prof_perfetto_table table = 0; table < TABLE_COUNT; table++)
			if (numbers[table] == field.number)
				is_sound &= prof_perfetto_intern(sequence, table, field.bytes);
	return is_sound && !interned.len;
}

struct prof_perfetto_tally *prof_perfetto_tally(sequence_type *sequence,
						struct prof_perfetto_track *track)
{
	struct prof_perfetto_tally *tally =
		prof_map_get_pointer(&sequence->tallies, (uintptr_t)track);
	if (tally || !track || !(tally = prof_arena_alloc(&sequence->arena, sizeof *tally)))
		return tally;
	tally->track = track;
	return prof_map_put(&sequence->tallies, (uintptr_t)track, (uintptr_t)tally) ? tally : NULL;
}

void prof_perfetto_add_extras(sequence_type *sequence, struct prof_perfetto_extras *extras,
			      struct prof_perfetto_field uuids, struct prof_perfetto_tracks *tracks)
{
	for (uint64_t uuid; extras->count < PROF_COUNT_OF(extras->tallies) &&
			    prof_perfetto_next_number(&uuids, PROF_WIRE_VARINT, &uuid);) {
		extras->tallies[extras->count] =
			prof_perfetto_tally(sequence, prof_perfetto_track(tracks, uuid));
		extras->count += extras->tallies[extras->count] != NULL;
	}
}

static void clear_defaults(sequence_type *sequence)
{
	sequence->clock = NULL;
	sequence->track = NULL;
	sequence->extras.count = sequence->double_extras.count = 0;
	sequence->sampling = (struct prof_perfetto_entry){ 0 };
}

static bool read_event_defaults(sequence_type *sequence, struct prof_text defaults,
				struct prof_perfetto_tracks *tracks)
{
	struct prof_wire_field field;
	while (prof_wire_take(&defaults, &field) == PROF_WIRE_FIELD) {
		if (field.number == EVENT_TRACK_UUID && field.value)
			sequence->track = prof_perfetto_track(tracks, field.value);
		if (field.number == EVENT_EXTRA_TRACKS || field.number == EVENT_EXTRA_DOUBLE_TRACKS)
			prof_perfetto_add_extras(sequence,
						 field.number == EVENT_EXTRA_TRACKS
							 ? &sequence->extras
							 : &sequence->double_extras,
						 prof_perfetto_field_of(&field), tracks);
	}
	return !defaults.len;
}

bool prof_perfetto_read_defaults(sequence_type *sequence, struct prof_text defaults,
				 struct prof_perfetto_clocks *clocks,
				 struct prof_perfetto_tracks *tracks)
{
	clear_defaults(sequence);
	struct prof_wire_field field;
	while (prof_wire_take(&defaults, &field) == PROF_WIRE_FIELD) {
		if (field.number == DEFAULTS_CLOCK_ID && field.value)
			sequence->clock =
				prof_perfetto_clock(clocks, sequence->id, (uint32_t)field.value);
		if (field.number == DEFAULTS_PERF_SAMPLE)
			sequence->sampling.bytes = prof_arena_copy(&sequence->arena, field.bytes);
		if (field.number == DEFAULTS_TRACK_EVENT &&
		    !read_event_defaults(sequence, field.bytes, tracks))
			return false;
	}
	return !defaults.len;
}

void prof_perfetto_sequence_clear(sequence_type *sequence)
{
	clear_defaults(sequence);
	sequence->generation++;
	for (size_t i = 0; i < TABLE_COUNT; i++)
		prof_map_free(&sequence->tables[i]);
	prof_map_free(&sequence->tallies);
	prof_arena_free(&sequence->arena);
}
