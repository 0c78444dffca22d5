/* The keys that users give. `args.detail` is the attr of that name, or if there is none, the member
 * `detail` of the JSON attr `args`. A member's name may hold dots too, and a number picks an
 * element of an array, from 0. */
#ifndef PROF_RECORD_ATTR_PATH_H
#define PROF_RECORD_ATTR_PATH_H
#include "base/set.h"
#include "record/attrs.h"

/* Zeroed is empty. What is found lies in it, or in the attrs, until the next search. */
struct prof_attr_search {
	struct prof_text value; /* unescaped, and a member that is a string without its quotes */
	bool is_json;
	bool is_member; /* and not a whole attr */

	struct prof_buf json, string;
};

/* The first value that the key leads to. */
bool prof_attr_search(struct prof_attr_search *search, struct prof_text attrs,
		      struct prof_text key);
/* Appends the attr without the member that the key leads to. False, and nothing, if there is none.
 */
bool prof_attr_append_without(struct prof_attr_search *search, struct prof_buf *attrs,
			      const struct prof_attr *attr, struct prof_text key);
void prof_attr_search_free(struct prof_attr_search *search);

#define PROF_MOST_KEYS 200

/* The keys that records have, with the paths to members of objects. Zeroed is empty. */
struct prof_attr_keys {
	struct prof_set keys; /* the first PROF_MOST_KEYS */
	bool has_more;

	struct prof_buf path, json, last;
};

void prof_attr_keys_add(struct prof_attr_keys *keys, struct prof_text attrs);
/* Fills `sorted`, and returns how many. */
size_t prof_attr_keys_sort(const struct prof_attr_keys *keys,
			   struct prof_text sorted[PROF_MOST_KEYS]);
void prof_attr_keys_free(struct prof_attr_keys *keys);
#endif
