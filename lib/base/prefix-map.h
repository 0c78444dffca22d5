/* Moves paths from where a program was built or run to where its files are now. Zeroed is empty. */
#ifndef PROF_BASE_PREFIX_MAP_H
#define PROF_BASE_PREFIX_MAP_H
#include "base/option.h"

struct prof_prefix_map {
	struct prof_prefix_rule {
		struct prof_text from, to;
	} * rules;
	size_t count, capacity;
};

/* A prefix matches whole components, so /src matches /src/a.c but not /src2/a.c, and an empty one
 * matches every relative path. The longest wins, and of equal ones the last. Returns the path
 * itself if none matches; otherwise the new one in scratch, which is emptied first. */
struct prof_text prof_prefix_map_apply(const struct prof_prefix_map *map, struct prof_text path,
				       struct prof_buf *scratch);

PROF_OPTION_PARSER(prof_option_prefix_map);
#define PROF_PREFIX_MAP_OPTION(map)                                          \
	{                                                                    \
		0, "prefix-map", "OLD=NEW", prof_option_prefix_map, map,     \
			"replace OLD at the start of paths; may be repeated" \
	}
#endif
