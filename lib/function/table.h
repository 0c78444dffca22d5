/* Decides which frames are in one function. The first function of a name is that name, and each
 * further one a twin of it (see record/frame.h), so that whatever sums by name keeps them apart.
 *
 * Two functions are two only if one input tells them apart, or their files have nothing in common.
 * A frame that may yet turn out either way is in doubt until its input ends. Zeroed is empty. */
#ifndef PROF_FUNCTION_TABLE_H
#define PROF_FUNCTION_TABLE_H
#include "base/set.h"
#include "function/home.h"

struct prof_functions {
	uint32_t input; /* how many have ended */
	struct prof_set keys;
	struct prof_variant *variants; /* beside the keys */
	struct prof_family *families;  /* by the id of a name */
	size_t variant_capacity, family_capacity;
	struct prof_name_list {
		const struct prof_name **names;
		size_t count, capacity;
	} in_doubt, shared;

	/* By the id of a name. Most have one home, and so need none of the above. */
	struct prof_sole_home {
		uint32_t site;	/* among the sites, from 1; 0 if there is none, or were several */
		uint32_t input; /* the latest that has it, from 1 */
	} * sole_homes;
	struct prof_site_home *sites;
	size_t sole_capacity, site_count, site_capacity;
};

/* The function with that name and site, or NULL while that is in doubt. */
const struct prof_name *prof_functions_find(struct prof_functions *functions,
					    const struct prof_name *name,
					    const struct prof_site_home *site);
/* Settles all doubt. Frames of the input can be found until the next is begun. */
void prof_functions_settle(struct prof_functions *functions);
void prof_functions_begin_input(struct prof_functions *functions);
/* Gives the namesakes so far their labels, which last until the table is freed. */
void prof_functions_label(struct prof_functions *functions);
/* For a frame whose name is its function: one with the true name, and with a site that shows which
 * function it is even among the frames of other builds. */
const struct prof_frame *prof_functions_spell(const struct prof_functions *functions,
					      const struct prof_frame *frame);
void prof_functions_free(struct prof_functions *functions);
#endif
