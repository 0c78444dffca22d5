/* Name compression: "(7) main" defines a number, and "(7)" uses it. */
#ifndef PROF_FORMAT_CALLGRIND_NAMES_H
#define PROF_FORMAT_CALLGRIND_NAMES_H
#include "base/map.h"
#include "record/frame.h"

/* Objects, files and functions each have a table. Zeroed is empty. */
struct prof_callgrind_names {
	bool are_functions;
	bool was_deeper; /* the name that was read last was a further level of a recursion */
	struct prof_map numbers;
	struct prof_callgrind_entry {
		const struct prof_name *name;
		bool is_chain; /* made of other entries */
		bool is_deeper;
	} * entries;
	size_t count, capacity;
	struct prof_buf chain, stripped, unescaped;
};

/* Reads what follows the "=". *name becomes NULL for what is unknown. */
int prof_callgrind_name(struct prof_callgrind_names *table, struct prof_text text, bool escaped,
			const struct prof_name **name, struct prof_error *err);
void prof_callgrind_names_free(struct prof_callgrind_names *table);
/* The "'2" of "f'2" or "f'2'caller"; empty if there is none. */
struct prof_text prof_callgrind_recursion_mark(struct prof_text name);
#endif
