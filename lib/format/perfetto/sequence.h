/* What the packets of one writer leave for its later ones: interned entries and defaults. */
#ifndef PROF_FORMAT_PERFETTO_SEQUENCE_H
#define PROF_FORMAT_PERFETTO_SEQUENCE_H
#include "format/perfetto/clocks.h"
#include "format/perfetto/packets.h"
#include "format/perfetto/tracks.h"

/* Perfetto's own limit. */
#define PROF_PERFETTO_MOST_EXTRA_COUNTERS 8

enum prof_perfetto_table {
	TABLE_CATEGORIES,
	TABLE_EVENT_NAMES,
	TABLE_ANNOTATION_NAMES,
	TABLE_ANNOTATION_STRINGS,
	TABLE_CORRELATION_TEXTS,
	TABLE_LOG_BODIES,
	TABLE_FUNCTION_NAMES,
	TABLE_BUILD_IDS,
	TABLE_MAPPING_PATHS,
	TABLE_SOURCE_PATHS,
	TABLE_SOURCE_LOCATIONS, /* this and what follows are messages, not texts */
	TABLE_MAPPINGS,
	TABLE_FRAMES,
	TABLE_CALLSTACKS,
	TABLE_COUNT,
};

struct prof_perfetto_entry {
	/* What its user has made of it; zero until then. */
	union {
		const void *made;
		uint32_t number;
	};
	struct prof_text bytes;
};

/* A counter as this sequence has written it. */
struct prof_perfetto_tally {
	struct prof_perfetto_track *track;
	struct prof_num sum; /* of the values, which is the reading if the counter is incremental */
};

struct prof_perfetto_extras {
	size_t count;
	struct prof_perfetto_tally *tallies[PROF_PERFETTO_MOST_EXTRA_COUNTERS];
};

/* Zeroed but for the id. */
struct prof_perfetto_sequence {
	uint32_t id;
	uint32_t generation; /* changes with the meaning of an id */
	bool has_state;	     /* it has been cleared, and no packet was lost since */
	bool has_packets;

	/* The defaults. A pointer may be NULL. */
	struct prof_perfetto_clock *clock;
	struct prof_perfetto_track *track;
	struct prof_perfetto_extras extras, double_extras;
	struct prof_perfetto_entry sampling; /* PerfSampleDefaults */

	struct prof_perfetto_writer writer;
	struct prof_map tables[TABLE_COUNT], tallies;
	struct prof_arena arena;	   /* lasts until the state is cleared */
	struct prof_buf unended_heap_dump; /* outlasts that */
};

/* These read one message, and are false if that is malformed. */
bool prof_perfetto_read_interned(struct prof_perfetto_sequence *sequence,
				 struct prof_text interned);
bool prof_perfetto_intern(struct prof_perfetto_sequence *sequence, enum prof_perfetto_table table,
			  struct prof_text entry);
bool prof_perfetto_read_defaults(struct prof_perfetto_sequence *sequence, struct prof_text defaults,
				 struct prof_perfetto_clocks *clocks,
				 struct prof_perfetto_tracks *tracks);
/* Appends the counter of each uuid in the field. */
void prof_perfetto_add_extras(struct prof_perfetto_sequence *sequence,
			      struct prof_perfetto_extras *extras, struct prof_perfetto_field uuids,
			      struct prof_perfetto_tracks *tracks);
/* Made if need be; NULL if memory ran out. */
struct prof_perfetto_tally *prof_perfetto_tally(struct prof_perfetto_sequence *sequence,
						struct prof_perfetto_track *track);
void prof_perfetto_sequence_clear(struct prof_perfetto_sequence *sequence);

/* NULL if there is none. */
static inline struct prof_perfetto_entry *
prof_perfetto_entry(const struct prof_perfetto_sequence *sequence, enum prof_perfetto_table table,
		    uint64_t iid)
{
	return prof_map_get_pointer(&sequence->tables[table], iid);
}

/* Empty if there is none. */
static inline struct prof_text prof_perfetto_text(const struct prof_perfetto_sequence *sequence,
						  enum prof_perfetto_table table, uint64_t iid)
{
	const struct prof_perfetto_entry *entry = prof_perfetto_entry(sequence, table, iid);
	return entry ? entry->bytes : PROF_TEXT("");
}

/* The text as a name; NULL if it is empty or there is none. */
static inline const struct prof_name *
prof_perfetto_name(const struct prof_perfetto_sequence *sequence, enum prof_perfetto_table table,
		   uint64_t iid)
{
	struct prof_perfetto_entry *entry = prof_perfetto_entry(sequence, table, iid);
	if (entry && !entry->made)
		entry->made = prof_name_or_null(entry->bytes);
	return entry ? entry->made : NULL;
}
#endif
