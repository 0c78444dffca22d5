#include <inttypes.h>

#include "base/json-fields.h"
#include "format/json-frame.h"
#include "format/speedscope/document.h"
#include "format/speedscope/speedscope.h"
#include "record/anonymous.h"
#include "record/meta.h"

struct reader {
	struct prof_json json;
	struct prof_speedscope_document document;
	bool has_profiles;
	uint64_t unknown_weights;
	/* One past the highest frame that is used, and where it was. */
	uint64_t frames_needed, needed_offset;

	/* What is being read. */
	struct prof_speedscope_profile *profile;
	struct prof_frame frame;
	struct prof_speedscope_event event;
	struct prof_speedscope_digits digits;
	bool has_type, has_frame;
	uint32_t *stack; /* its depth comes first */
	size_t stack_capacity;
};

static bool probe(const struct prof_input *in)
{
	static const char *const profile_keys[] = { "unit", "endValue", "events", "samples" };
	struct prof_text text = prof_input_window(in), inner;
	if (prof_json_find(text, "traceEvents", NULL))
		return false;
	if (prof_json_find(text, "shared", &inner) && prof_json_find(inner, "frames", NULL))
		return true;
	if (prof_json_find_array(text, "profiles", &inner))
		for (size_t i = 0; i < PROF_COUNT_OF(profile_keys); i++)
			if (prof_json_find(inner, profile_keys[i], NULL))
				return true;
	return prof_json_find(text, "$schema", &inner) &&
	       memmem(inner.data, PROF_MIN(inner.len, 64), "speedscope", strlen("speedscope"));
}

static int read_frame_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	if (prof_text_is(key, "name"))
		return prof_json_name(&r->json, &r->frame.name, err);
	if (prof_text_is(key, "file"))
		return prof_json_name(&r->json, &r->frame.file, err);
	if (prof_text_is(key, "line"))
		return prof_json_position(&r->json, 1, &r->frame.line, err);
	if (prof_text_is(key, "col"))
		return prof_json_position(&r->json, 1, &r->frame.column, err);
	return prof_json_skip(&r->json, err);
}

static int read_frame(void *context, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_speedscope_document *document = &r->document;
	r->frame = (struct prof_frame){ 0 };
	if (prof_json_each_member(&r->json, read_frame_member, r, err) < 0)
		return -1;
	if (!PROF_GROW(document->frames, document->frame_capacity, document->frame_count + 1))
		return prof_fail_memory(err);
	if (!r->frame.name)
		r->frame.name = prof_name_anonymous(r->frame.file, r->frame.line);
	document->frames[document->frame_count++] = prof_frame(&r->frame);
	return 0;
}

static int read_shared_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	return prof_text_is(key, "frames") ? prof_json_each_element(&r->json, read_frame, r, err)
					   : prof_json_skip(&r->json, err);
}

static inline int read_index(struct reader *r, uint32_t *index, struct prof_error *err)
{
	uint64_t offset = prof_json_offset(&r->json);
	int64_t value;
	if (prof_json_int(&r->json, &value, err) < 0)
		return -1;
	if (value < 0 || value >= UINT32_MAX)
		return prof_fail_byte(err, offset, "there is no frame %" PRId64, value);
	*index = (uint32_t)value;
	if (*index >= r->frames_needed) {
		r->frames_needed = *index + 1;
		r->needed_offset = offset;
	}
	return 0;
}

static int read_digits(struct reader *r, struct prof_error *err)
{
	struct prof_text text;
	if (prof_json_number(&r->json, &text, err) < 0)
		return -1;
	if (text.len > sizeof r->digits.bytes)
		return prof_json_fail(&r->json, err, "a number is longer than %d characters",
				      UINT8_MAX);
	r->digits.len = (uint8_t)text.len;
	memcpy(r->digits.bytes, text.data, text.len);
	return 0;
}

static int write_digits(struct reader *r, struct prof_tape *tape, struct prof_error *err)
{
	return prof_tape_write(&r->document.store, tape, &r->digits, 1 + (size_t)r->digits.len,
			       err);
}

static int read_stack_entry(void *context, struct prof_error *err)
{
	struct reader *r = context;
	uint32_t depth = ++r->stack[0];
	if (depth > PROF_MAX_DEPTH)
		return prof_json_fail(&r->json, err, "a stack is deeper than %d frames",
				      PROF_MAX_DEPTH);
	if (!PROF_GROW(r->stack, r->stack_capacity, depth + 1))
		return prof_fail_memory(err);
	return read_index(r, &r->stack[depth], err);
}

static int read_stack(void *context, struct prof_error *err)
{
	struct reader *r = context;
	if (!PROF_GROW(r->stack, r->stack_capacity, 1))
		return prof_fail_memory(err);
	r->stack[0] = 0;
	r->profile->stack_count++;
	if (prof_json_each_element(&r->json, read_stack_entry, r, err) < 0)
		return -1;
	return prof_tape_write(&r->document.store, &r->document.stacks, r->stack,
			       (1 + r->stack[0]) * sizeof *r->stack, err);
}

static int read_weight(void *context, struct prof_error *err)
{
	struct reader *r = context;
	r->profile->weight_count++;
	bool is_unknown = prof_json_peek(&r->json, err) == PROF_JSON_NULL;
	r->unknown_weights += is_unknown;
	r->digits.len = 0;
	if ((is_unknown ? prof_json_skip(&r->json, err) : read_digits(r, err)) < 0)
		return -1;
	return write_digits(r, &r->document.weights, err);
}

static int read_event_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	if (prof_text_is(key, "at"))
		return read_digits(r, err);
	if (prof_text_is(key, "frame")) {
		r->has_frame = true;
		return read_index(r, &r->event.frame, err);
	}
	if (!prof_text_is(key, "type"))
		return prof_json_skip(&r->json, err);
	struct prof_text type;
	if (prof_json_string(&r->json, &type, err) < 0)
		return -1;
	r->event.is_close = prof_text_is(type, "C");
	r->has_type = r->event.is_close || prof_text_is(type, "O");
	return 0;
}

static int read_event(void *context, struct prof_error *err)
{
	struct reader *r = context;
	r->event.offset = prof_json_offset(&r->json);
	r->has_type = r->has_frame = false;
	r->digits.len = 0;
	r->profile->event_count++;
	if (prof_json_each_member(&r->json, read_event_member, r, err) < 0)
		return -1;
	if (!r->has_type || !r->has_frame || !r->digits.len)
		return prof_fail_byte(err, r->event.offset,
				      "an event needs a type (O or C), at and frame");
	if (prof_tape_write(&r->document.store, &r->document.events, &r->event, sizeof r->event,
			    err) < 0)
		return -1;
	return write_digits(r, &r->document.events, err);
}

static int read_bound(struct reader *r, struct prof_text *bound, struct prof_error *err)
{
	if (prof_json_peek(&r->json, err) == PROF_JSON_NULL)
		return prof_json_skip(&r->json, err);
	if (prof_json_number(&r->json, bound, err) < 0)
		return -1;
	*bound = prof_arena_copy(&r->document.digits, *bound);
	return 0;
}

static int read_profile_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	if (prof_text_is(key, "name"))
		return prof_json_name(&r->json, &r->profile->name, err);
	if (prof_text_is(key, "unit"))
		return prof_json_name(&r->json, &r->profile->unit, err);
	if (prof_text_is(key, "startValue"))
		return read_bound(r, &r->profile->start, err);
	if (prof_text_is(key, "endValue"))
		return read_bound(r, &r->profile->end, err);
	if (prof_text_is(key, "samples"))
		return prof_json_each_element(&r->json, read_stack, r, err);
	if (prof_text_is(key, "weights"))
		return prof_json_each_element(&r->json, read_weight, r, err);
	if (prof_text_is(key, "events"))
		return prof_json_each_element(&r->json, read_event, r, err);
	return prof_json_skip(&r->json, err);
}

static int read_profile(void *context, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_speedscope_document *document = &r->document;
	if (!PROF_GROW(document->profiles, document->profile_capacity, document->profile_count + 1))
		return prof_fail_memory(err);
	struct prof_speedscope_profile *profile = &document->profiles[document->profile_count++];
	r->profile = profile;
	profile->offset = prof_json_offset(&r->json);
	if (prof_json_each_member(&r->json, read_profile_member, r, err) < 0)
		return -1;
	if (profile->stack_count != profile->weight_count)
		return prof_fail_byte(err, profile->offset,
				      "a profile has %" PRIu64 " samples but %" PRIu64 " weights",
				      profile->stack_count, profile->weight_count);
	return 0;
}

static int read_file_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	if (prof_text_is(key, "shared"))
		return prof_json_each_member(&r->json, read_shared_member, r, err);
	if (!prof_text_is(key, "profiles"))
		return prof_json_skip(&r->json, err);
	r->has_profiles = true;
	return prof_json_each_element(&r->json, read_profile, r, err);
}

static int read_file(struct reader *r, struct prof_error *err)
{
	if (prof_json_each_member(&r->json, read_file_member, r, err) < 0 ||
	    prof_json_end(&r->json, err) < 0)
		return -1;
	if (!r->has_profiles)
		return prof_fail_byte(err, 0, "no profiles: this is no speedscope file");
	if (r->frames_needed > r->document.frame_count)
		return prof_fail_byte(err, r->needed_offset, "there is no frame %" PRIu64,
				      r->frames_needed - 1);
	return 0;
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	struct reader r = { 0 };
	prof_json_open(&r.json, in);
	int result = read_file(&r, err) < 0
			     ? -1
			     : prof_speedscope_replay(&r.document, in->name, sink, err);
	if (result == 0)
		result = prof_put_warning(sink, in->name, "lost", r.unknown_weights, err,
					  "a weight that is null or NaN counts as 0");
	prof_json_close(&r.json);
	free(r.stack);
	free(r.document.frames);
	free(r.document.profiles);
	prof_arena_free(&r.document.digits);
	prof_tape_free(&r.document.stacks);
	prof_tape_free(&r.document.weights);
	prof_tape_free(&r.document.events);
	prof_store_free(&r.document.store);
	return result;
}

const struct prof_format prof_speedscope_format = {
	.name = "speedscope",
	.probe = probe,
	.decode = decode,
};
