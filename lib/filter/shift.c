/* Any later record may change a shift other than --by. So all is queued while the shifts are worked
 * out, and moved on its way out of the queue. */
#include "filter/shift.h"

#include "analysis/spans.h"
#include "analysis/time-range.h"
#include "base/note.h"
#include "base/unit.h"
#include "format/one-clock.h"
#include "record/inputs.h"
#include "record/queue.h"
#include "trace/causal.h"

struct process {
	const struct prof_known_input *input;
	const struct prof_name *pid;
	struct prof_time_range range;
	bool is_announced;
};

/* The first span of an input that --align names. */
struct anchor {
	bool is_known;
	struct prof_num start, end;
};

/* It has no `next`, since the ends of inputs wait in the queue too. */
struct shift {
	struct prof_sink sink;
	struct prof_shift_options *options;
	struct prof_sink *out;
	bool is_queueing, has_records, has_times;
	struct prof_store store;
	struct prof_queue queue;

	struct prof_inputs inputs, queued_inputs;
	struct process *processes;
	struct prof_num *shifts;
	size_t process_capacity;
	struct prof_map by_pid; /* by input and pid, a place plus one */

	struct prof_spans spans;
	struct prof_map verdicts; /* by a name's id, 1 plus whether --align names it */
	struct anchor *anchors;	  /* by input */
	size_t anchor_capacity;
	const struct prof_known_input *input; /* of the record in hand */
	struct prof_messages messages;

	struct prof_num zero; /* the time that --to-zero makes 0 */
	bool has_clock;	      /* the input that is being moved */
};

static const struct prof_name *pid_of(const struct prof_record *rec)
{
	return rec->thread ? rec->thread->pid : prof_name(PROF_TEXT(""));
}

/* A place in `processes` and `shifts`, or -1 if there is none. */
static int64_t find_process(const struct shift *self, const struct prof_record *rec)
{
	uint64_t key = prof_map_pair(self->input->index, pid_of(rec)->id);
	return (int64_t)prof_map_get(&self->by_pid, key) - 1;
}

static int64_t add_process(struct shift *self, const struct prof_record *rec)
{
	size_t count = self->by_pid.count;
	const struct prof_name *pid = pid_of(rec);
	if (!PROF_GROW(self->processes, self->process_capacity, count + 1) ||
	    !prof_map_put(&self->by_pid, prof_map_pair(self->input->index, pid->id), count + 1))
		return -1;
	self->processes[count] = (struct process){ .input = self->input, .pid = pid };
	return (int64_t)count;
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	struct shift *self = context;
	const struct prof_name *name = leave->stack[0]->name;
	int64_t matches = (int64_t)prof_map_get(&self->verdicts, name->id) - 1;
	if (matches < 0) {
		if ((matches = prof_patterns_match(&self->options->align, name->text, err)) < 0)
			return -1;
		prof_map_put(&self->verdicts, name->id, (uint64_t)matches + 1);
	}
	if (!matches || repaired)
		return 0;
	if (!PROF_GROW(self->anchors, self->anchor_capacity, (size_t)self->input->index + 1))
		return prof_fail_memory(err);
	struct anchor *anchor = &self->anchors[self->input->index];
	struct prof_num start = track->spans[track->depth - 1].start;
	int order = anchor->is_known ? prof_num_compare(start, anchor->start) : -1;
	if (order < 0 || (order == 0 && prof_num_less(anchor->end, leave->time)))
		*anchor = (struct anchor){ true, start, leave->time };
	return 0;
}

static int survey(struct shift *self, const struct prof_record *rec, struct prof_error *err)
{
	int64_t place = find_process(self, rec);
	if (place < 0 && (place = add_process(self, rec)) < 0)
		return prof_fail_memory(err);
	prof_time_range_add(&self->processes[place].range, rec);
	if (self->options->align.count && prof_spans_put(&self->spans, rec, err) < 0)
		return -1;
	return self->options->causal ? prof_messages_add(&self->messages, rec, (uint32_t)place, err)
				     : 0;
}

static int align(struct shift *self, struct prof_error *err)
{
	if (!PROF_GROW(self->anchors, self->anchor_capacity, self->inputs.count))
		return prof_fail_memory(err);
	struct prof_num latest = prof_num_of(INT64_MIN);
	bool has_several = false;
	for (size_t i = 0; i < self->by_pid.count; i++) {
		const struct prof_known_input *input = self->processes[i].input;
		const struct anchor *anchor = &self->anchors[input->index];
		if (!anchor->is_known)
			return prof_fail(err, "no span that --align names ends in %.*s",
					 PROF_QUOTE(input->name->text));
		latest = prof_num_less(latest, anchor->end) ? anchor->end : latest;
		has_several |= input != self->processes[0].input;
	}
	prof_warn(!has_several, "--align moves inputs, and there is only one; --causal moves the "
				"processes within it");
	for (size_t i = 0; i < self->by_pid.count; i++) {
		self->shifts[i] = latest;
		if (!prof_num_subtract(&self->shifts[i],
				       self->anchors[self->processes[i].input->index].end))
			return prof_fail_overflow(err);
	}
	return 0;
}

static void name_process(const struct shift *self, uint32_t place, struct prof_buf *to)
{
	const struct process *process = &self->processes[place];
	prof_buf_printf(to, "process %.*s", PROF_QUOTE(process->pid->text));
	if (self->inputs.with_records > 1)
		prof_buf_printf(to, " of %.*s", PROF_QUOTE(process->input->name->text));
}

static int fail_paradox(const struct shift *self, const struct prof_paradox *paradox,
			struct prof_error *err)
{
	struct prof_buf text = { 0 };
	bool is_round = paradox->process_count > 1;
	prof_buf_puts(&text, is_round ? "messages from " : "a message within ");
	name_process(self, paradox->first, &text);
	if (is_round) {
		prof_buf_puts(&text, " to ");
		name_process(self, paradox->second, &text);
		prof_buf_puts(&text, paradox->process_count > 2 ? ", on through others," : "");
	}
	prof_buf_puts(&text, is_round ? " and back take " : " takes ");
	prof_buf_put_quantity(&text, paradox->excess, PROF_TEXT("ns"));
	int result = prof_fail(err, "no constant shift can do it: %s less than no time%s",
			       prof_buf_string(&text),
			       is_round ? "; if the clocks drift, cut a shorter window" : "");
	prof_buf_free(&text);
	return result;
}

static int make_causal(struct shift *self, struct prof_error *err)
{
	struct prof_paradox paradox;
	int result = prof_causal_shifts(&self->messages, self->shifts, (uint32_t)self->by_pid.count,
					&paradox, err);
	if (result == 0 && !self->messages.count)
		return prof_fail(err, "--causal needs messages, and no flow has both its ends in "
				      "the input; record MPI's sends and receives, or flow events");
	return result > 0 ? fail_paradox(self, &paradox, err) : result;
}

static int find_zero(struct shift *self, struct prof_error *err)
{
	for (size_t i = 0; i < self->by_pid.count; i++) {
		struct prof_num first = self->processes[i].range.first;
		if (!prof_num_add(&first, self->shifts[i]))
			return prof_fail_overflow(err);
		if (i == 0 || prof_num_less(first, self->zero))
			self->zero = first;
	}
	return 0;
}

/* The base moves against the times, so that --to-zero changes no record's moment. */
static int put_clock(struct shift *self, const struct prof_record *rec, struct prof_clock clock,
		     struct prof_error *err)
{
	self->has_clock = true;
	return prof_num_add(&clock.base, self->zero)
		       ? prof_put_clock(self->out, rec->input, clock, err)
		       : prof_fail_overflow(err);
}

static int announce(struct shift *self, int64_t place, const struct prof_record *rec,
		    struct prof_error *err)
{
	self->processes[place].is_announced = true;
	if (prof_num_is_zero(self->shifts[place]))
		return 0;
	struct prof_buf attrs = { 0 };
	prof_attrs_add_num(&attrs, PROF_TEXT("by"), self->shifts[place]);
	const struct prof_frame *name = prof_frame_named(PROF_TEXT("shift"));
	const struct prof_record meta = {
		.kind = PROF_META,
		.thread = prof_thread(pid_of(rec)->text, PROF_TEXT(""), PROF_TEXT("")),
		.depth = 1,
		.stack = &name,
		.attrs = prof_buf_text(&attrs),
		.input = rec->input,
	};
	int result = prof_sink_put(self->out, &meta, err);
	prof_buf_free(&attrs);
	return result;
}

static int move(struct shift *self, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_clock clock;
	if (rec->kind == PROF_META && prof_clock_of(rec, &clock))
		return put_clock(self, rec, clock, err);
	if (!rec->has_time)
		return prof_sink_put(self->out, rec, err);
	if (self->options->to_zero && !self->has_clock && prof_is_unix_time(rec->time) &&
	    put_clock(self, rec, prof_unix_clock(prof_num_of(0)), err) < 0)
		return -1;
	struct prof_num by = self->options->by;
	int64_t place = self->shifts && self->input ? find_process(self, rec) : -1;
	if (place >= 0 && !self->processes[place].is_announced && announce(self, place, rec, err))
		return -1;
	if (!prof_num_subtract(&by, self->zero) ||
	    (place >= 0 && !prof_num_add(&by, self->shifts[place])))
		return prof_fail_overflow(err);
	return prof_put_moved(self->out, rec, by, err);
}

static struct prof_inputs *inputs_in_hand(struct shift *self)
{
	return self->is_queueing ? &self->inputs : &self->queued_inputs;
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct shift *self = (struct shift *)sink;
	bool is_timed = rec->has_time && rec->kind != PROF_META;
	self->has_records |= rec->kind != PROF_META;
	self->has_times |= is_timed;
	self->input = prof_inputs_see(inputs_in_hand(self), rec);
	if (!self->is_queueing)
		return move(self, rec, err);
	if (is_timed && survey(self, rec, err) < 0)
		return -1;
	return prof_queue_add(&self->store, &self->queue, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct shift *self = (struct shift *)sink;
	prof_inputs_end_input(inputs_in_hand(self));
	self->has_clock = false;
	if (!self->is_queueing)
		return prof_sink_end_input(self->out, err);
	if (prof_spans_end_input(&self->spans, err) < 0)
		return -1;
	return prof_queue_end_input(&self->store, &self->queue, err);
}

static int move_queue(struct shift *self, struct prof_error *err)
{
	const struct prof_shift_options *options = self->options;
	if (!(self->shifts = prof_alloc(self->by_pid.count + 1, sizeof *self->shifts)))
		return prof_fail_memory(err);
	if ((options->align.count && align(self, err) < 0) ||
	    (options->causal && make_causal(self, err) < 0) ||
	    (options->to_zero && find_zero(self, err) < 0))
		return -1;
	self->is_queueing = false;
	return prof_queue_drain(&self->store, &self->queue, &self->sink, err);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	struct shift *self = (struct shift *)sink;
	if (!self->has_times && (self->has_records || self->options->align.count))
		return prof_fail(err, "nothing in the input has a time, so nothing can be moved");
	if (self->is_queueing && move_queue(self, err) < 0)
		return -1;
	return prof_sink_finish(self->out, err);
}

static void release(struct prof_sink *sink)
{
	struct shift *self = (struct shift *)sink;
	prof_sink_destroy(self->out);
	prof_queue_free(&self->queue);
	prof_store_free(&self->store);
	prof_inputs_free(&self->inputs);
	prof_inputs_free(&self->queued_inputs);
	prof_map_free(&self->by_pid);
	prof_map_free(&self->verdicts);
	prof_spans_free(&self->spans);
	prof_messages_free(&self->messages);
	free(self->processes);
	free(self->shifts);
	free(self->anchors);
}

struct prof_sink *prof_shift_new(struct prof_shift_options *options, struct prof_sink *next)
{
	const struct prof_sink methods = { .wants = options->causal ? PROF_WANT_EVENT_ATTRS : 0,
					   .put = put,
					   .end_input = end_input,
					   .finish = finish,
					   .release = release };
	struct shift *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->sink.next = NULL;
	self->options = options;
	self->out = next;
	self->is_queueing = options->align.count || options->causal || options->to_zero;
	self->spans.handler = (struct prof_span_handler){ .context = self, .close = close_span };
	return prof_one_clock_new(&self->sink);
}
