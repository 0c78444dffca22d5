/* OTF2's metric classes and interrupt generators as the stream's metrics. A meter is what one
 * Metric event reads: the members of a class. */
#ifndef PROF_FORMAT_OTF2_METERS_H
#define PROF_FORMAT_OTF2_METERS_H
#include "format/otf2/definitions.h"
#include "record/metric.h"

/* In one event, and so on one line. */
#define PROF_OTF2_MAX_READINGS UINT8_MAX

struct prof_otf2_member {
	const struct prof_metric *metric;
	enum prof_otf2_type type;
	int64_t times, over; /* from a reading to the unit; 0 if that is out of range */
};

struct prof_otf2_meter {
	uint32_t id, count;
	struct prof_otf2_member *members;
	struct prof_text scope; /* what an instance measures */
	bool rides;    /* on an enter or leave: its members are distinct running counters */
	bool needs_id; /* another that rides has the same first member */
};

struct prof_otf2_meters {
	struct prof_otf2_meter *all; /* by the index of the definition */
	uint32_t count;
	struct prof_map by_first_metric;
	struct prof_arena arena;
};

/* A value as an event holds it. */
struct prof_otf2_reading {
	enum prof_otf2_type type;
	uint64_t bits;
};

static inline bool prof_otf2_is_reading_type(uint64_t type)
{
	return type == PROF_OTF2_UINT64 || type == PROF_OTF2_INT64 || type == PROF_OTF2_DOUBLE;
}

/* Free them even after a failure. */
int prof_otf2_meters_init(struct prof_otf2_meters *meters, const struct prof_otf2_defs *defs,
			  struct prof_error *err);
void prof_otf2_meters_free(struct prof_otf2_meters *meters);
/* The first that rides and starts with this metric, or NULL. */
const struct prof_otf2_meter *prof_otf2_meter_starting(const struct prof_otf2_meters *meters,
						       const struct prof_metric *metric);

/* Both are false if there is no such number. A float comes back as the nearest. */
bool prof_otf2_amount_of(const struct prof_otf2_member *member, struct prof_otf2_reading reading,
			 struct prof_num *amount);
bool prof_otf2_reading_of(const struct prof_otf2_member *member, struct prof_num amount,
			  struct prof_otf2_reading *reading);

/* What one sample of an interrupt generator stands for. One of `samples` if that is unknown. */
struct prof_value prof_otf2_generator_period(const struct prof_otf2_def *generator);
#endif
