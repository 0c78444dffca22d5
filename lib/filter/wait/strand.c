#include "filter/wait/strand.h"

static inline int read_edge(struct prof_strand_reader *reader, struct prof_error *err)
{
	struct prof_tape *tape = &reader->strand->edges;
	if (!reader->edges_left) {
		reader->next_edge = PROF_NEVER;
		return 0;
	}
	if (tape->at == tape->head.len && prof_tape_advance(reader->store, tape, err) < 0)
		return -1;
	const char *p = tape->head.data + tape->at, *end = tape->head.data + tape->head.len;
	uint64_t code, step;
	uint32_t billionths;
	if (!(p = prof_wire_varint(p, end, &code)) || !(p = prof_wire_varint(p, end, &step)))
		return prof_fail(err, "a temporary file is damaged");
	memcpy(&billionths, p, sizeof billionths);
	tape->at = (size_t)(p - tape->head.data) + (code & 1) * sizeof billionths;
	reader->next_frame = code >> 1;
	reader->next_edge.whole = (int64_t)((uint64_t)reader->next_edge.whole + step);
	reader->next_edge.billionths = code & 1 ? billionths : 0;
	return 0;
}

int prof_strand_open(struct prof_strand_reader *reader, struct prof_strand *strand,
		     struct prof_error *err)
{
	reader->strand = strand;
	reader->depth = 0;
	reader->edges_left = strand->edge_count;
	reader->next_edge = PROF_LONG_AGO;
	return read_edge(reader, err);
}

int prof_strand_seek(struct prof_strand_reader *reader, struct prof_num time,
		     struct prof_error *err)
{
	while (reader->edges_left && !prof_num_less(time, reader->next_edge)) {
		if (!reader->next_frame)
			reader->depth--;
		else if (PROF_GROW(reader->stack, reader->capacity, reader->depth + 1))
			reader->stack[reader->depth++] = reader->frames[reader->next_frame - 1];
		else
			return prof_fail_memory(err);
		reader->edges_left--;
		if (read_edge(reader, err) < 0)
			return -1;
	}
	return 0;
}
