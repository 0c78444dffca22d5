/* What an archive's definitions are called in the stream. It is only read once it is made, so
 * threads share it. */
#ifndef PROF_FORMAT_OTF2_GLOSSARY_H
#define PROF_FORMAT_OTF2_GLOSSARY_H
#include "format/otf2/meters.h"
#include "format/otf2/ranks.h"
#include "record/thread.h"

/* The arrays go by the index of the definition. */
struct prof_otf2_glossary {
	const struct prof_otf2_defs *defs;
	const struct prof_frame **regions;
	struct prof_otf2_context {
		const struct prof_frame *frame;
		const struct prof_otf2_context *parent;
		uint32_t depth;
	} * contexts;
	struct prof_value *periods; /* of the interrupt generators */
	bool has_namesakes;	    /* regions with one name and different sites */
	uint32_t context_count, period_count;
	bool counts_samples; /* a generator has that name, so the others measure something else */
	const struct prof_frame *marks[PROF_OTF2_EVENT_COUNT];
	const struct prof_metric *samples;
	struct prof_otf2_meters meters;
	struct prof_otf2_ranks ranks;
};

/* Free it even after a failure. */
int prof_otf2_glossary_init(struct prof_otf2_glossary *glossary, struct prof_otf2_defs *defs,
			    struct prof_error *err);
void prof_otf2_glossary_free(struct prof_otf2_glossary *glossary);

/* Appends a location's PID/TID: the ids of its group and of itself. */
void prof_otf2_put_identity(struct prof_buf *to, const struct prof_otf2_def *location);
const struct prof_thread *prof_otf2_thread(const struct prof_otf2_def *location);
#endif
