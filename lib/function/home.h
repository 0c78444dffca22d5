/* What a frame says about which function it is in, leaving out where in it. */
#ifndef PROF_FUNCTION_HOME_H
#define PROF_FUNCTION_HOME_H
#include "record/frame.h"

/* NULL and 0 mean unknown. Frames that agree up to `known_module` are in one function. */
struct prof_home {
	const struct prof_name *name, *file;
	const struct prof_name *module;	      /* only where there is no file */
	const struct prof_name *linkage_name; /* only where there is no start line */
	int32_t start_line;
	int32_t serial;

	const struct prof_name *known_module;
	const struct prof_name *parameters; /* as "(int)"; see prof_home_find_parameters */
};

#define PROF_HOME_KEY_SIZE offsetof(struct prof_home, known_module)

struct prof_home prof_home_of(const struct prof_name *name, const struct prof_site_home *site);
/* This demangles, so it is left until a name has a second home. */
void prof_home_find_parameters(struct prof_home *home);

/* True if, within one input, these cannot be the same function. */
bool prof_homes_differ(const struct prof_home *a, const struct prof_home *b);
/* By parameters, then by where in their file they start. */
int prof_homes_compare_starts(const struct prof_home *a, const struct prof_home *b);

/* The file, else the module, else empty. */
static inline struct prof_text prof_home_path(const struct prof_home *home)
{
	return prof_name_text(home->file ? home->file : home->module);
}

/* The last so many parts of a path. */
struct prof_text prof_path_tail(struct prof_text path, unsigned parts);
#endif
