/* Turns records into events: the way back from translate.c, and the way in for other formats. */
#ifndef PROF_FORMAT_OTF2_ENCODER_H
#define PROF_FORMAT_OTF2_ENCODER_H
#include "format/otf2/glossary.h"
#include "format/otf2/registry.h"
#include "format/otf2/sorter.h"
#include "format/otf2/traffic.h"
#include "format/otf2/values.h"
#include "format/stream/upgrade.h"

/* A record's attrs, sorted into what they stand for. */
struct prof_otf2_line {
	struct prof_otf2_event event;
	unsigned given; /* a bit for each field of the event */
	struct prof_buf arguments;
	struct prof_otf2_attribute attributes[PROF_OTF2_MAX_ATTRIBUTES];

	uint32_t meter_count, raw_end;
	const struct prof_otf2_meter *meters[PROF_OTF2_MAX_READINGS];
	struct prof_otf2_reading raw[PROF_OTF2_MAX_READINGS]; /* of type NONE where not given */
};

/* What a location's next event has to agree with. */
struct prof_otf2_past {
	uint64_t tick;
	uint32_t context, depth; /* of the last sample */
};

struct prof_otf2_encoder {
	struct prof_otf2_defs *defs;
	/* The definitions are an archive's, so marks and attrs mean what translate.c means. */
	bool has_source;
	struct prof_otf2_glossary glossary; /* of those definitions only */
	struct prof_otf2_registry registry;
	struct prof_otf2_sorter sorter;
	struct prof_otf2_traffic traffic; /* only without a source */
	struct prof_upgrade upgrade;
	uint64_t first_tick;

	struct prof_otf2_line line;
	const struct prof_thread *thread; /* of the last record */
	const struct prof_otf2_def *location;
	struct prof_buf key, value;   /* scratch */
	struct prof_otf2_past *pasts; /* by the index of the location */
	uint32_t *chain;
	size_t past_capacity, chain_capacity;

	struct {
		uint64_t attrs, values, units;
	} lost;
};

/* These add the events of the record, at the tick in line.event, to `location`. */
int prof_otf2_encode_sample(struct prof_otf2_encoder *encoder, const struct prof_record *rec,
			    struct prof_error *err);
int prof_otf2_encode_foreign_mark(struct prof_otf2_encoder *encoder, const struct prof_record *rec,
				  struct prof_error *err);
/* The readings that ride on a span, or those of a mark, which also get the line's attributes. */
int prof_otf2_encode_readings(struct prof_otf2_encoder *encoder, const struct prof_record *rec,
			      struct prof_error *err);

/* Fills encoder->line, but for the tick, as for an event of this kind. */
int prof_otf2_sort_attrs(struct prof_otf2_encoder *encoder, const struct prof_record *rec,
			 enum prof_otf2_kind kind, bool has_fields, struct prof_error *err);
/* Adds an attribute that is text to the line. */
void prof_otf2_add_text_attribute(struct prof_otf2_encoder *encoder, struct prof_text name,
				  struct prof_text text);

static inline int prof_otf2_add_event(struct prof_otf2_encoder *encoder,
				      const struct prof_otf2_event *event, struct prof_error *err)
{
	return prof_otf2_sorter_add(&encoder->sorter, encoder->location, event, err);
}

static inline bool prof_otf2_is_given(const struct prof_otf2_line *line, unsigned field)
{
	return line->given >> field & 1;
}
#endif
