/* Reads the data that Python's marshal writes, in versions 2 and 3. Nothing in it is run. */
#ifndef PROF_FORMAT_PSTATS_MARSHAL_H
#define PROF_FORMAT_PSTATS_MARSHAL_H
#include "record/frame.h"

struct prof_marshal_value {
	enum prof_marshal_kind {
		PROF_MARSHAL_OTHER,
		PROF_MARSHAL_NUMBER,
		PROF_MARSHAL_STRING,
		PROF_MARSHAL_TUPLE,
		PROF_MARSHAL_DICT, /* its items are keys and values in turn */
	} kind;
	uint32_t count;
	union {
		double number;
		const struct prof_name *string; /* of a code object, its name */
		const struct prof_marshal_value *items;
	};
};

/* Set the first, and zero the rest. */
struct prof_marshal {
	struct prof_text file;

	size_t at;
	struct prof_marshal_list {
		struct prof_marshal_value *items;
		size_t count, capacity;
	} references, interned, open;
	struct prof_arena arena;
};

/* The value at `at`, which lasts until the reader is freed. Errors give the byte. */
int prof_marshal_read(struct prof_marshal *marshal, struct prof_marshal_value *value,
		      struct prof_error *err);
void prof_marshal_free(struct prof_marshal *marshal);
#endif
