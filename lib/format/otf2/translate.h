/* Turns the events of one location into records. */
#ifndef PROF_FORMAT_OTF2_TRANSLATE_H
#define PROF_FORMAT_OTF2_TRANSLATE_H
#include "format/otf2/glossary.h"
#include "format/otf2/links.h"
#include "format/otf2/values.h"
#include "record/sink.h"

/* Zeroed is free. */
struct prof_otf2_translator {
	struct prof_sink *sink; /* may change between events */
	unsigned wants;
	const char *input_name; /* for the sink's errors, which are no fault of the event's */

	const struct prof_otf2_glossary *glossary;
	struct prof_record blank; /* copying it is faster than clearing a record */
	struct prof_record plain_span;
	uint32_t plain_regions; /* the ids below this can go in it */
	struct prof_otf2_attrs attrs;
	struct prof_otf2_links links; /* set its `matching` */
	const struct prof_frame **stack;
	size_t stack_capacity;

	struct prof_otf2_open_span {
		struct prof_num start;
		uint32_t region;
		size_t attrs_start;
	} * open;
	size_t depth, open_capacity;
	struct prof_buf open_attrs;
	uint32_t *open_of_region; /* a count, so that a stray leave costs no search */

	/* Metric events that will ride on an enter or leave, if one comes next. */
	uint64_t held_tick;
	uint32_t meter_count, reading_count;
	const struct prof_otf2_meter *meters[PROF_OTF2_MAX_READINGS];
	struct prof_otf2_reading readings[PROF_OTF2_MAX_READINGS];
	struct prof_value values[PROF_OTF2_MAX_READINGS];
};

/* A translator that has ended one location can start another of the same archive. */
int prof_otf2_translator_start(struct prof_otf2_translator *translator,
			       const struct prof_otf2_glossary *glossary,
			       const struct prof_otf2_def *location, struct prof_error *err);
/* A prof_otf2_visit, whose context is the translator. */
int prof_otf2_translate(void *context, const struct prof_otf2_event *event, struct prof_error *err);
int prof_otf2_translator_end(struct prof_otf2_translator *translator, struct prof_error *err);
void prof_otf2_translator_free(struct prof_otf2_translator *translator);
#endif
