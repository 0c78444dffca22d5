/* bpftrace's maps. A script may print one again and again, and unless it clears it in between,
 * each print repeats the counts of those before. Zeroed is empty. */
#ifndef PROF_FORMAT_DUMP_PRINTS_H
#define PROF_FORMAT_DUMP_PRINTS_H
#include "base/map.h"
#include "base/set.h"
#include "format/dump/dump.h"

struct prof_prints {
	struct prof_printed_map *maps;
	struct prof_printed_entry *entries;
	size_t map_capacity, entry_capacity;
	struct prof_map map_numbers; /* by the id of a name, from 1 */
	struct prof_set keys;	     /* of the entries: their map, frames and attrs */
	uint32_t open_map;	     /* the number of that which is being printed, or 0 */
};

/* Takes the dump's stack as an entry of the map. */
int prof_prints_add(struct prof_prints *prints, const struct prof_name *map, struct prof_dump *dump,
		    struct prof_num amount, struct prof_error *err);
/* Something else is printed, so a print has ended. */
void prof_prints_end(struct prof_prints *prints);
/* A sample for each entry: in the dump's metric for the first map, else in one named after it. */
int prof_prints_put(struct prof_prints *prints, struct prof_dump *dump, struct prof_error *err);
void prof_prints_free(struct prof_prints *prints);
#endif
