/* Which input a record came from, and what that input is called: see INPUTS in prof-stream(5).
 * A record says so itself only in a stream of several inputs. Otherwise it belongs to the input
 * that the `input` meta before it began, so show every record and every end of an input, in order.
 */
#ifndef PROF_RECORD_INPUTS_H
#define PROF_RECORD_INPUTS_H
#include "base/map.h"
#include "base/set.h"
#include "record/sink.h"

/* One run or rank. The pieces of a split and the shards of an archive are parts of one. */
struct prof_known_input {
	/* "rank 3", a path or "input 2", and no other input's. A rank may become known late. */
	const struct prof_name *name;
	uint32_t index; /* in the order in which they began; there may be gaps */
	bool is_rank, is_nameless;
	bool has_records; /* other than metas */
	bool is_tagged;	  /* records have named it */

	struct prof_known_input *whole; /* what it turned out to be a part of, or NULL */
};

/* Zeroed is empty. */
struct prof_inputs {
	const char *path;      /* of the stream that is being read, to name inputs after; or NULL */
	uint32_t with_records; /* how many have some */

	struct prof_known_input **items, *current, *last_tagged;
	size_t count, capacity;
	uint32_t parts_joined;
	const struct prof_name *last_tag;
	struct prof_map by_tag, by_name, by_whole;
	struct prof_set parts;
};

const struct prof_known_input *prof_inputs_look_up(struct prof_inputs *inputs,
						   const struct prof_record *rec);

/* The record's input, which lasts until prof_inputs_free. NULL for a meta without a thread that
 * comes before anything else of its input. */
static inline const struct prof_known_input *prof_inputs_see(struct prof_inputs *inputs,
							     const struct prof_record *rec)
{
	const struct prof_known_input *input = !rec->input ? inputs->current
					       : rec->input == inputs->last_tag
						       ? inputs->last_tagged
						       : NULL;
	return input && input->has_records && rec->kind != PROF_META
		       ? input
		       : prof_inputs_look_up(inputs, rec);
}

static inline void prof_inputs_end_input(struct prof_inputs *inputs)
{
	inputs->current = NULL;
}

void prof_inputs_free(struct prof_inputs *inputs);

/* For decoders. The first begins an input, and the others tell more of it. */
int prof_put_input(struct prof_sink *sink, const char *path, struct prof_error *err);
int prof_put_input_rank(struct prof_sink *sink, uint64_t rank, struct prof_error *err);
int prof_put_input_part(struct prof_sink *sink, struct prof_text whole, struct prof_text part,
			struct prof_error *err);
#endif
