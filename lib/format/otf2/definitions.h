/* The global definitions of an archive, in their order, and found by id or by name. */
#ifndef PROF_FORMAT_OTF2_DEFINITIONS_H
#define PROF_FORMAT_OTF2_DEFINITIONS_H
#include "base/map.h"
#include "base/set.h"
#include "format/otf2/clock.h"
#include "format/otf2/kinds.h"
#include "record/sink.h"

struct prof_otf2_def {
	enum prof_otf2_kind kind;
	uint32_t index;	       /* in its space */
	struct prof_text name; /* empty if it has none */
	bool needs_id;	       /* its name alone does not identify it */
	union prof_otf2_cell fields[];
};

/* The definitions that one type of reference can mean. */
struct prof_otf2_space {
	struct prof_otf2_def **defs;
	uint32_t count;
	uint32_t dense_count; /* so many at the start have their index as their id */
	uint64_t next_id;

	size_t capacity, first_capacity;
	struct prof_map by_id;
	struct prof_set names;
	uint32_t *first_of_name;
};

/* Zeroed is empty. */
struct prof_otf2_defs {
	struct prof_otf2_def **all;
	size_t count, capacity;
	struct prof_otf2_space spaces[PROF_OTF2_LAST_REFERENCE + 1];
	struct prof_otf2_def *clock_properties;
	struct prof_otf2_clock clock;
	struct prof_arena arena;
};

/* Appends a copy of the fields and their arrays. NULL if memory ran out. */
struct prof_otf2_def *prof_otf2_defs_add(struct prof_otf2_defs *defs, enum prof_otf2_kind kind,
					 const union prof_otf2_cell *fields);
/* For when all are added: names them, sets the clock, and refuses what cannot be used. */
int prof_otf2_defs_complete(struct prof_otf2_defs *defs, struct prof_error *err);
/* The `clock` meta: the archive's date, or else its global offset unless that is 0. */
int prof_otf2_put_clock(const struct prof_otf2_defs *defs, struct prof_sink *sink,
			struct prof_error *err);
void prof_otf2_defs_free(struct prof_otf2_defs *defs);

/* NULL if there is none. */
static inline struct prof_otf2_def *prof_otf2_find(const struct prof_otf2_defs *defs,
						   enum prof_otf2_type type, uint64_t id)
{
	const struct prof_otf2_space *space = &defs->spaces[type];
	if (id < space->dense_count)
		return space->defs[id];
	uint64_t place = prof_map_get(&space->by_id, id);
	return place ? space->defs[place - 1] : NULL;
}

static inline uint64_t prof_otf2_id(const struct prof_otf2_def *def)
{
	return def->fields[0].number;
}

/* A line number as a frame holds it. */
static inline int32_t prof_otf2_line(uint64_t line)
{
	return line <= INT32_MAX ? (int32_t)line : 0;
}

/* The first with this name, or NULL. */
struct prof_otf2_def *prof_otf2_find_named(const struct prof_otf2_defs *defs,
					   enum prof_otf2_type type, struct prof_text name);
/* The text of a string, or the name of another definition; empty if there is none. */
struct prof_text prof_otf2_name(const struct prof_otf2_defs *defs, enum prof_otf2_type type,
				uint64_t id);

/* Fails if a field or an attribute refers to a definition that is not there. */
int prof_otf2_check_event(const struct prof_otf2_defs *defs, const struct prof_otf2_event *event,
			  struct prof_error *err);
/* How many definitions do so. */
uint64_t prof_otf2_count_dangling(const struct prof_otf2_defs *defs);

/* Adds a definition under a new id, which replaces fields[0]. NULL if memory or ids ran out. */
struct prof_otf2_def *prof_otf2_define(struct prof_otf2_defs *defs, enum prof_otf2_kind kind,
				       union prof_otf2_cell *fields);
/* The id of a string with this text, up to any NUL, which is added if need be. */
uint64_t prof_otf2_define_string(struct prof_otf2_defs *defs, struct prof_text text);
#endif
