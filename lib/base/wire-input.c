#include "base/wire-input.h"

#define LONGEST_HEAD ((size_t)2 * PROF_WIRE_MAX_VARINT)

int prof_wire_read_head(struct prof_input *in, uint64_t end, struct prof_wire_head *head,
			struct prof_error *err)
{
	uint64_t offset = prof_input_offset(in);
	*head = (struct prof_wire_head){ .offset = offset };
	if (offset >= end)
		return PROF_WIRE_END;
	if (prof_input_window(in).len < LONGEST_HEAD && prof_input_fill(in, LONGEST_HEAD, err) < 0)
		return -1;
	struct prof_text rest = prof_input_window(in);
	struct prof_wire_field field;
	enum prof_wire_status status = prof_wire_take(&rest, &field);
	if (status == PROF_WIRE_END)
		return end == PROF_WIRE_WHOLE_INPUT ? PROF_WIRE_END : PROF_WIRE_CUT;
	if (status == PROF_WIRE_MALFORMED)
		return prof_wire_fail(status, offset, err);
	bool has_length = field.type == PROF_WIRE_BYTES && field.value;
	if (status == PROF_WIRE_CUT && !has_length)
		return PROF_WIRE_CUT;
	in->at = has_length ? field.bytes.data : rest.data;
	*head = (struct prof_wire_head){ field.number, field.type, field.value, offset,
					 prof_input_offset(in) };
	if (head->end > end || (has_length && field.value > end - head->end))
		return prof_fail_byte(err, offset,
				      "corrupt: a field runs past the end of its message");
	head->end += has_length ? field.value : 0;
	return PROF_WIRE_FIELD;
}

int prof_wire_read_bytes(struct prof_input *in, const struct prof_wire_head *head,
			 struct prof_text *bytes, struct prof_error *err)
{
	uint64_t len = head->end - prof_input_offset(in);
	if (len > PROF_WIRE_MAX_TAKEN)
		return prof_fail_byte(err, head->offset,
				      "corrupt, or a field is longer than the limit of %zu MiB",
				      PROF_WIRE_MAX_TAKEN >> 20);
	int is_whole = prof_input_window(in).len >= len ? 1 : prof_input_fill(in, len, err);
	if (is_whole <= 0)
		return is_whole < 0 ? -1 : PROF_WIRE_CUT;
	*bytes = (struct prof_text){ in->at, len };
	in->at += len;
	return PROF_WIRE_FIELD;
}

int prof_wire_skip(struct prof_input *in, const struct prof_wire_head *head, struct prof_error *err)
{
	while (in->end_offset < head->end) {
		in->at = in->end;
		int has_more = prof_input_fill(in, 1, err);
		if (has_more <= 0)
			return has_more < 0 ? -1 : PROF_WIRE_CUT;
	}
	in->at += head->end - prof_input_offset(in);
	return PROF_WIRE_FIELD;
}
