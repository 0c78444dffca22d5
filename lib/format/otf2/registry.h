/* Finds the definition for what a record names, and makes it if the archive has none. A function
 * that cannot, for want of memory, returns NULL or the reference to nothing. */
#ifndef PROF_FORMAT_OTF2_REGISTRY_H
#define PROF_FORMAT_OTF2_REGISTRY_H
#include "format/otf2/meters.h"
#include "record/record.h"

/* Zero it and set defs. */
struct prof_otf2_registry {
	struct prof_otf2_defs *defs;

	struct prof_set keys; /* of what was made */
	struct prof_otf2_def **made;
	size_t made_capacity;
	struct prof_map regions, contexts;
	struct prof_buf key;
};

void prof_otf2_registry_free(struct prof_otf2_registry *registry);

/* The clock and the machine of an archive that is made from nothing. A tick is a nanosecond. */
void prof_otf2_register_machine(struct prof_otf2_registry *registry);
struct prof_otf2_def *prof_otf2_register_process(struct prof_otf2_registry *registry,
						 const struct prof_name *pid);
struct prof_otf2_def *prof_otf2_register_thread(struct prof_otf2_registry *registry,
						const struct prof_thread *thread);
/* For a location or a location group. An empty name changes nothing. */
void prof_otf2_rename(struct prof_otf2_registry *registry, struct prof_otf2_def *def,
		      struct prof_text name);

/* The region of the frame's name. A new one takes after `model`, if that is not NULL. */
uint64_t prof_otf2_register_region(struct prof_otf2_registry *registry,
				   const struct prof_frame *frame,
				   const struct prof_otf2_def *model);
uint64_t prof_otf2_register_context(struct prof_otf2_registry *registry, uint64_t parent,
				    const struct prof_frame *frame);
uint64_t prof_otf2_register_generator(struct prof_otf2_registry *registry, struct prof_text name,
				      bool is_time, struct prof_num period);
uint64_t prof_otf2_register_attribute(struct prof_otf2_registry *registry, struct prof_text name,
				      enum prof_otf2_type type);
uint64_t prof_otf2_register_parameter(struct prof_otf2_registry *registry, struct prof_text name);
/* A class of this one member, recorded by the location. */
uint64_t prof_otf2_register_meter(struct prof_otf2_registry *registry,
				  const struct prof_otf2_member *member, bool accumulates,
				  uint64_t location);
#endif
