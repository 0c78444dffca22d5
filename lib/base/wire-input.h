/* The fields of a protocol buffer of any size, as they come from an input. After the head of a
 * string or message, take its bytes, skip them, or go on with the heads of the fields inside it.
 *
 * A field that the input ends in gives PROF_WIRE_CUT, for the caller to allow or not. -1 is an
 * error, which has its place. */
#ifndef PROF_BASE_WIRE_INPUT_H
#define PROF_BASE_WIRE_INPUT_H
#include "base/input.h"
#include "base/wire.h"

/* The `end` of the outermost message. */
#define PROF_WIRE_WHOLE_INPUT UINT64_MAX
/* The longest string or message whose bytes can be taken. */
#define PROF_WIRE_MAX_TAKEN PROF_MAX_LINE

struct prof_wire_head {
	uint32_t number;
	enum prof_wire_type type;
	uint64_t value;	      /* a number's bits, or the length of a string or message */
	uint64_t offset, end; /* of the whole field, in the input */
};

/* Consumes the next number, or the key and length of the next string or message, in a message that
 * ends at the offset `end`. Returns PROF_WIRE_FIELD, PROF_WIRE_END, PROF_WIRE_CUT or -1. */
int prof_wire_read_head(struct prof_input *in, uint64_t end, struct prof_wire_head *head,
			struct prof_error *err);
/* These consume what is left of that field, and return PROF_WIRE_FIELD, PROF_WIRE_CUT or -1. The
 * bytes are padded, and last until the input is next read. */
int prof_wire_read_bytes(struct prof_input *in, const struct prof_wire_head *head,
			 struct prof_text *bytes, struct prof_error *err);
int prof_wire_skip(struct prof_input *in, const struct prof_wire_head *head,
		   struct prof_error *err);
#endif
