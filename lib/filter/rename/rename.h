/* Changes the names of functions, spans and marks, and the paths of files and modules. */
#ifndef PROF_FILTER_RENAME_RENAME_H
#define PROF_FILTER_RENAME_RENAME_H
#include "base/prefix-map.h"
#include "filter/rename/steps.h"
#include "record/sink.h"

/* The steps and the map must outlive the sink. Frames that a rule hides get the name
 * steps->hidden, for filter/select/trim.h to take out. */
struct prof_sink *prof_rename_new(struct prof_rename_steps *steps,
				  const struct prof_prefix_map *paths, struct prof_sink *next);
#endif
