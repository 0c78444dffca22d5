#include "format/callgrind/body.h"

#include "analysis/arc-totals.h"
#include "format/callgrind/numbers.h"

/* Completes *site and returns the frame to put. */
static const struct prof_frame *frame_at(const struct prof_callgrind_body *body,
					 struct prof_frame *site, const struct prof_name *function,
					 const uint64_t *position)
{
	site->name = function ? function : prof_name_unresolved(prof_name_text(site->module));
	bool is_lent = body->sink->allows & PROF_ALLOW_LENT_FRAMES;
	if (!(body->sink->wants & PROF_WANT_SITES))
		return is_lent && body->sink->wants & PROF_WANT_HOMES
			       ? site
			       : prof_frame_as_wanted(site, body->sink->wants);
	site->address = 0;
	site->line = 0;
	for (uint32_t i = 0; i < body->header->position_count; i++) {
		if (body->header->positions[i] == PROF_CALLGRIND_INSTRUCTION)
			site->address = position[i];
		else if (body->header->positions[i] == PROF_CALLGRIND_LINE)
			site->line = position[i] <= INT32_MAX ? (int32_t)position[i] : 0;
	}
	return is_lent ? site : prof_frame(site);
}

static const struct prof_frame *frame_here(struct prof_callgrind_body *body)
{
	struct prof_frame *here = &body->here;
	/* Cachegrind lists a function again under each file that was inlined into it. */
	const struct prof_name *home =
		body->header->creator == PROF_CALLGRIND_BY_CACHEGRIND ? NULL : body->function_file;
	here->home = home == here->file ? NULL : home;
	here->flags = !here->file || here->home ? 0
		      : home			? PROF_FRAME_DECLARED
						: PROF_FRAME_BORROWED;
	return frame_at(body, here, body->function, body->position);
}

/* Moves the first `count` sums into the record. A sample leaves out further events that it has no
 * cost in; an arc keeps them all, so that its calls count in each. */
static int take_values(struct prof_callgrind_body *body, uint32_t count, struct prof_record *rec,
		       struct prof_error *err)
{
	rec->values = body->values;
	for (uint32_t i = 0; i < count; i++) {
		const struct prof_callgrind_event *event = &body->header->events[i];
		struct prof_callgrind_sum *sum = &body->sums[i];
		if (i && !sum->is_used && rec->kind == PROF_SAMPLE)
			continue;
		if (event->factor != 1 && !prof_num_scale(&sum->amount, event->factor, 1))
			return prof_fail_overflow(err);
		body->values[rec->value_count++] =
			(struct prof_value){ event->metric, sum->amount };
		*sum = (struct prof_callgrind_sum){ 0 };
	}
	body->pending = 0;
	return 0;
}

int prof_callgrind_flush(struct prof_callgrind_body *body, struct prof_error *err)
{
	if (!body->pending)
		return 0;
	const struct prof_frame *frame = frame_here(body);
	struct prof_record sample = {
		.graph = true, .depth = 1, .stack = &frame, .thread = body->header->thread
	};
	if (take_values(body, body->pending, &sample, err) < 0)
		return -1;
	return prof_sink_put(body->sink, &sample, err);
}

static int put_arc(struct prof_callgrind_body *body, struct prof_error *err)
{
	if (!body->has_target_object)
		body->target.module = body->here.module;
	if (!body->has_target_file)
		body->target.file = body->here.file;
	/* Old versions of Xdebug never say where a callee is. */
	bool is_guess = !body->has_target_file && body->target.file &&
			body->header->creator == PROF_CALLGRIND_BY_XDEBUG;
	body->target.flags = is_guess		 ? PROF_FRAME_BORROWED
			     : body->target.file ? PROF_FRAME_DECLARED
						 : 0;
	const struct prof_frame *stack[] = {
		frame_here(body),
		frame_at(body, &body->target, body->callee, body->target_position),
	};
	struct prof_record arc = {
		.kind = PROF_ARC,
		.depth = 2,
		.stack = stack,
		.thread = body->header->thread,
		.calls = body->header->calls_uncounted ? -1 : body->calls,
	};
	/* A call of a function to itself needs no mark. */
	if (body->is_recursive && stack[0]->name != stack[1]->name)
		arc.attrs = PROF_TEXT(PROF_RECURSIVE_ARC);
	body->is_recursive &= body->header->creator != PROF_CALLGRIND_BY_PROF;
	bool skip = body->skip_call;
	body->in_call = body->skip_call = body->has_target_object = body->has_target_file = false;
	if (take_values(body, body->header->event_count, &arc, err) < 0)
		return -1;
	return skip ? 0 : prof_sink_put(body->sink, &arc, err);
}

static inline const char *read_position(uint32_t count, const char *at, uint64_t *position,
					struct prof_error *err)
{
	for (uint32_t i = 0; i < count && at; i++)
		at = prof_callgrind_position(at, &position[i], err);
	return at;
}

/* Adds the rest of the line to the sums, and returns the start of the next. */
static inline const char *add_costs(struct prof_callgrind_body *body, const char *at,
				    struct prof_error *err)
{
	for (uint32_t i = 0; *(at = prof_callgrind_skip_blanks(at)) != '\n'; i++) {
		struct prof_num cost;
		if (i == body->header->event_count) {
			prof_fail(err, "line has more costs than there are events");
			return NULL;
		}
		at = prof_callgrind_cost(at, &cost, err);
		if (!at)
			return NULL;
		if (prof_num_is_zero(cost))
			continue;
		if (!prof_num_add(&body->sums[i].amount, cost)) {
			prof_fail_overflow(err);
			return NULL;
		}
		body->sums[i].is_used = true;
		body->pending = PROF_MAX(body->pending, i + 1);
		if (!i && !body->in_call)
			body->total += cost.whole;
	}
	return at + 1;
}

const char *prof_callgrind_read_costs(struct prof_callgrind_body *body, const char *at,
				      const char *end, uint64_t *line, struct prof_error *err)
{
	/* A sink that wants neither only sums. */
	bool line_by_line = body->sink->wants & (PROF_WANT_SITES | PROF_WANT_EVENT_ATTRS);
	body->file_has_cost = true;
	for (;; ++*line) {
		at = read_position(body->header->position_count, at, body->position, err);
		if (!at || !(at = add_costs(body, at, err)))
			return NULL;
		if (body->in_call ? put_arc(body, err) < 0
				  : line_by_line && prof_callgrind_flush(body, err) < 0)
			return NULL;
		if (at == end || !prof_callgrind_is_cost(*at))
			return at;
	}
}

/* "COUNT POSITION". The position is relative to the last cost line, but does not move it. */
static int read_call(struct prof_callgrind_body *body, const char *at, struct prof_error *err)
{
	struct prof_num count;
	if (!body->has_callee)
		return prof_fail(err, "a call has no \"cfn=\" line");
	at = prof_callgrind_cost(at, &count, err);
	if (!at)
		return -1;
	if (count.whole < 0 || count.billionths)
		return prof_fail(err, "the number of calls is not a count");
	body->calls = body->skip_count ? 0 : count.whole;
	body->skip_count = false;
	body->in_call = true;
	for (uint32_t i = 0; i < body->header->position_count; i++) {
		at = prof_callgrind_skip_blanks(at);
		body->target_position[i] = *at == '\n' ? 0 : body->position[i];
		if (*at != '\n' &&
		    !(at = prof_callgrind_position(at, &body->target_position[i], err)))
			return -1;
	}
	return 0;
}

static int read_name(struct prof_callgrind_body *body, struct prof_callgrind_names *table,
		     struct prof_text text, const struct prof_name **name, struct prof_error *err)
{
	return prof_callgrind_name(table, text, body->header->creator == PROF_CALLGRIND_BY_PROF,
				   name, err);
}

/* What says where the following costs are. */
static int read_place(struct prof_callgrind_body *body, struct prof_text line,
		      struct prof_error *err)
{
	if (prof_text_skip(&line, "fn=")) {
		/* Inlined code ends with its function, but Python's writers use fi= for fl=. */
		if (body->file_has_cost)
			body->here.file = body->function_file;
		body->function_file = body->here.file;
		return read_name(body, &body->functions, line, &body->function, err);
	}
	if (prof_text_skip(&line, "ob="))
		return read_name(body, &body->objects, line, &body->here.module, err);
	if (!prof_text_skip(&line, "fl=") && !prof_text_skip(&line, "fi=") &&
	    !prof_text_skip(&line, "fe=")) {
		line = prof_text_trim(line);
		return prof_fail(err, "line is not callgrind's: %.*s", PROF_QUOTE(line));
	}
	body->file_has_cost = false;
	return read_name(body, &body->files, line, &body->here.file, err);
}

int prof_callgrind_read_spec(struct prof_callgrind_body *body, struct prof_text line,
			     struct prof_error *err)
{
	const struct prof_name *unused;
	if (prof_text_starts(line, "jcnd=") || prof_text_starts(line, "jump="))
		return 0;
	if (prof_text_skip(&line, "cfn=")) {
		body->has_callee = true;
		int result = read_name(body, &body->functions, line, &body->callee, err);
		/* Our own files use levels for more than recursion, so they say it in a comment. */
		if (body->header->creator != PROF_CALLGRIND_BY_PROF)
			body->is_recursive = body->functions.was_deeper;
		return result;
	}
	if (prof_text_skip(&line, "cfi=") || prof_text_skip(&line, "cfl=")) {
		body->has_target_file = true;
		return read_name(body, &body->files, line, &body->target.file, err);
	}
	if (prof_text_skip(&line, "cob=")) {
		body->has_target_object = true;
		return read_name(body, &body->objects, line, &body->target.module, err);
	}
	/* The target of a jump may define a number that is used later. */
	if (prof_text_skip(&line, "jfi="))
		return read_name(body, &body->files, line, &unused, err);
	if (prof_text_skip(&line, "jfn=") || prof_text_skip(&line, "frfn="))
		return read_name(body, &body->functions, line, &unused, err);
	if (prof_text_starts(line, "rec=") || prof_text_starts(line, "bb=") ||
	    prof_text_starts(line, "ln="))
		return 0;
	if (prof_callgrind_flush(body, err) < 0)
		return -1;
	if (prof_text_skip(&line, "calls=") || prof_text_skip(&line, "rcalls="))
		return read_call(body, line.data, err);
	return read_place(body, line, err);
}

void prof_callgrind_body_free(struct prof_callgrind_body *body)
{
	prof_callgrind_names_free(&body->objects);
	prof_callgrind_names_free(&body->files);
	prof_callgrind_names_free(&body->functions);
}
