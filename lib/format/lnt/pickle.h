/* Reads the data in a Python pickle, protocols 0 to 5. It knows no opcode that names a class or
 * calls anything. Positions in errors are offsets in the pickle. */
#ifndef PROF_FORMAT_LNT_PICKLE_H
#define PROF_FORMAT_LNT_PICKLE_H
#include "base/buf.h"

enum prof_pickle_opcode {
	PROF_PICKLE_MARK = '(',
	PROF_PICKLE_EMPTY_TUPLE = ')',
	PROF_PICKLE_STOP = '.',
	PROF_PICKLE_FLOAT = 'F',
	PROF_PICKLE_BINFLOAT = 'G',
	PROF_PICKLE_INT = 'I',
	PROF_PICKLE_BININT = 'J',
	PROF_PICKLE_BININT1 = 'K',
	PROF_PICKLE_LONG = 'L',
	PROF_PICKLE_BININT2 = 'M',
	PROF_PICKLE_NONE = 'N',
	PROF_PICKLE_STRING = 'S',
	PROF_PICKLE_BINSTRING = 'T',
	PROF_PICKLE_SHORT_BINSTRING = 'U',
	PROF_PICKLE_UNICODE = 'V',
	PROF_PICKLE_BINUNICODE = 'X',
	PROF_PICKLE_EMPTY_LIST = ']',
	PROF_PICKLE_APPEND = 'a',
	PROF_PICKLE_DICT = 'd',
	PROF_PICKLE_APPENDS = 'e',
	PROF_PICKLE_GET = 'g',
	PROF_PICKLE_BINGET = 'h',
	PROF_PICKLE_LONG_BINGET = 'j',
	PROF_PICKLE_LIST = 'l',
	PROF_PICKLE_PUT = 'p',
	PROF_PICKLE_BINPUT = 'q',
	PROF_PICKLE_LONG_BINPUT = 'r',
	PROF_PICKLE_SETITEM = 's',
	PROF_PICKLE_TUPLE = 't',
	PROF_PICKLE_SETITEMS = 'u',
	PROF_PICKLE_EMPTY_DICT = '}',
	PROF_PICKLE_PROTO = 0x80,
	PROF_PICKLE_TUPLE1 = 0x85,
	PROF_PICKLE_TUPLE2 = 0x86,
	PROF_PICKLE_TUPLE3 = 0x87,
	PROF_PICKLE_NEWTRUE = 0x88,
	PROF_PICKLE_NEWFALSE = 0x89,
	PROF_PICKLE_LONG1 = 0x8a,
	PROF_PICKLE_SHORT_BINUNICODE = 0x8c,
	PROF_PICKLE_MEMOIZE = 0x94,
	PROF_PICKLE_FRAME = 0x95,
};

/* Four bytes, since a profile has millions. Even: twice the offset of a scalar, which is decoded
 * when it is asked for. Odd: 1 + twice the index of a container. */
typedef uint32_t prof_pickle_value;

struct prof_pickle_words {
	uint32_t *items;
	size_t count, capacity;
};

struct prof_pickle_container {
	uint32_t first; /* in prof_pickle.items; a dict has keys and values in turn */
	uint32_t count : 29;
	uint32_t is_dict : 1;
	uint32_t has_room : 1; /* up to the next power of two */
	uint32_t was_fetched : 1;
};

struct prof_pickle {
	struct prof_text bytes;
	prof_pickle_value root;
	struct prof_pickle_container *containers;
	size_t container_count, container_capacity;
	struct prof_pickle_words items;
};

/* The content of a list, a tuple or a dict. */
struct prof_pickle_items {
	const prof_pickle_value *values;
	size_t count;
	bool is_dict;
};

/* The low 64 bits of a little-endian number. */
static inline uint64_t prof_pickle_unsigned(struct prof_text bytes)
{
	uint64_t value = 0;
	for (size_t i = bytes.len; i--;)
		value = value << 8 | (uint8_t)bytes.data[i];
	return value;
}

/* The bytes, less than 2 GiB, must outlive the pickle. Free it even after a failure. */
int prof_pickle_load(struct prof_pickle *pickle, struct prof_text bytes, struct prof_error *err);
void prof_pickle_free(struct prof_pickle *pickle);

/* A scalar's opcode and what follows it, less any length or newline. 0 for a container. */
uint8_t prof_pickle_scalar(const struct prof_pickle *pickle, prof_pickle_value value,
			   struct prof_text *argument);

/* Each of these is false for a value of another type. */
static inline bool prof_pickle_items(const struct prof_pickle *pickle, prof_pickle_value value,
				     struct prof_pickle_items *items)
{
	if (!(value & 1))
		return false;
	struct prof_pickle_container container = pickle->containers[value >> 1];
	*items = (struct prof_pickle_items){ container.count ? pickle->items.items + container.first
							     : NULL,
					     container.count, container.is_dict };
	return true;
}
/* The text lies in the pickle or, if it had to be unescaped, in the arena. */
bool prof_pickle_string(const struct prof_pickle *pickle, prof_pickle_value value,
			struct prof_arena *arena, struct prof_text *text);
/* Of up to nine bytes, which is what a 64-bit address takes. */
bool prof_pickle_integer(const struct prof_pickle *pickle, prof_pickle_value value,
			 prof_wide *integer);
/* A float or an integer. */
bool prof_pickle_real(const struct prof_pickle *pickle, prof_pickle_value value, double *real);
#endif
