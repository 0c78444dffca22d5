#include "format/ftrace/text.h"

#include <inttypes.h>

#include "base/cutter.h"
#include "base/pipeline.h"
#include "base/scan.h"
#include "base/words.h"
#include "format/ftrace/line.h"
#include "format/sched-text.h"
#include "record/meta.h"

#define BLOCK_SIZE PROF_BUFFER_SIZE(256 << 10)
#define RECENT_THREADS 256
#define RECENT_NAMES 1024

/* Whole lines, and what was found in them. */
struct block {
	struct prof_buf text;
	struct prof_kernel_batch batch;
	uint64_t lines, events, malformed, overruns;
	uint64_t fault_line;
	const char *fault;

	size_t sighted[RECENT_THREADS]; /* by tid: 1 + the index of its last sighting, perhaps */
	const struct prof_name *names[RECENT_NAMES];
};

struct reader {
	struct prof_ftrace *ftrace;
	struct prof_cutter cutter;
	struct block *blocks[PROF_MAX_SLOTS];
};

/* The same few names come again and again, and interning costs more than this. */
static const struct prof_name *name_of(struct block *block, struct prof_text text)
{
	const struct prof_name **name =
		&block->names[prof_hash_int(prof_padded_fingerprint(text)) % RECENT_NAMES];
	if (!*name || (*name)->text.len != text.len ||
	    !prof_padded_equal((*name)->text.data, text.data, text.len))
		*name = prof_name(text);
	return *name;
}

static const struct prof_name *comm_of(struct block *block, struct prof_text text)
{
	return !text.len || prof_text_is(text, "<...>") ? NULL : name_of(block, text);
}

static void sight(struct block *block, const struct prof_ftrace_line *line)
{
	struct prof_kernel_batch *batch = &block->batch;
	const struct prof_kernel_sighting now = { line->tid, line->pid,
						  comm_of(block, line->comm) };
	size_t *number = &block->sighted[line->tid % RECENT_THREADS];
	const struct prof_kernel_sighting *last = *number ? &batch->sightings[*number - 1] : NULL;
	if ((!last || last->tid != now.tid || last->pid != now.pid || last->name != now.name) &&
	    PROF_GROW(batch->sightings, batch->sighting_capacity, batch->sighting_count + 1)) {
		batch->sightings[batch->sighting_count] = now;
		*number = ++batch->sighting_count;
	}
}

static void skip_line(struct block *block, const char *fault)
{
	if (!block->malformed++) {
		block->fault = fault;
		block->fault_line = block->lines;
	}
}

static void add_switch(struct block *block, struct prof_kernel_event *event, struct prof_text text)
{
	struct prof_sched_switch fields;
	if (!prof_sched_read_switch(text, &fields) || !fields.state.len) {
		skip_line(block, "a sched_switch without its two threads");
		return;
	}
	uint64_t bits; /* from trace-cmd report -R */
	bool is_number =
		prof_is_digit(*fields.state.data) &&
		(prof_parse_uint(fields.state, &bits) || prof_parse_hex(fields.state, &bits));
	event->kind = PROF_KERNEL_SWITCH;
	event->tid = fields.prev.tid;
	event->comm = comm_of(block, fields.prev.comm);
	event->state = is_number ? prof_kernel_state(bits) : name_of(block, fields.state);
	event->subject = fields.next.tid;
	event->name = comm_of(block, fields.next.comm);
	prof_kernel_batch_add(&block->batch, event);
}

static void add_wake(struct block *block, struct prof_kernel_event *event, struct prof_text text)
{
	struct prof_sched_task woken;
	if (!prof_sched_read_wake(text, &woken)) {
		skip_line(block, "a wake-up without its thread");
		return;
	}
	event->kind = PROF_KERNEL_WAKE;
	event->subject = woken.tid;
	event->name = comm_of(block, woken.comm);
	prof_kernel_batch_add(&block->batch, event);
}

/* The kernel names a print after its function, which is 0 or an address if it has no symbols. */
static bool names_marker(struct prof_text name)
{
	return prof_text_starts(name, "tracing_mark_write") || prof_text_is(name, "0") ||
	       prof_text_starts(name, "0x") || prof_text_ends(name, "_tracing_mark_write");
}

/* trace-cmd puts the event's name before that one, which is then taken off the text. */
static bool is_print(struct prof_ftrace_line *line)
{
	if (!prof_text_is(line->event, "print") && !prof_text_is(line->event, "bprint"))
		return names_marker(line->event);
	struct prof_text rest = line->text, function = prof_text_cut(&rest, ':');
	if (!rest.data || !names_marker(function))
		return line->event.data[0] == 'p';
	line->event = function;
	line->text = prof_text_trim(rest);
	return true;
}

/* A stack, or any text with a newline in it, goes on over lines that are no events. */
static void take_further_lines(struct block *block, struct prof_text *text, struct prof_text *rest)
{
	struct prof_ftrace_line ignored;
	for (struct prof_text after = *rest; after.len; *rest = after, block->lines++) {
		struct prof_text line = prof_text_cut(&after, '\n');
		/* An event that is damaged is not to pass for text. */
		if (prof_ftrace_read_line(line, &ignored) != PROF_FTRACE_OTHER ||
		    prof_text_holds(line, "sched_switch:") ||
		    prof_text_holds(line, "tracing_mark_write:"))
			break;
		*text = prof_text_between(text->data, line.data + line.len);
		text->len -= prof_text_ends(line, "\r");
	}
}

static void add_point(struct block *block, struct prof_kernel_event *event,
		      const struct prof_ftrace_line *line, unsigned wants)
{
	struct prof_buf *attrs = &block->batch.attrs;
	attrs->len = 0;
	if (wants & PROF_WANT_EVENT_ATTRS && line->text.len) {
		prof_buf_puts(attrs, "text=");
		for (struct prof_text rest = prof_text_trim(line->text); rest.data;) {
			struct prof_text part = prof_text_cut(&rest, '\n');
			part.len -= prof_text_ends(part, "\r");
			prof_escape(attrs, part, PROF_ESCAPE_SEMICOLON);
			if (rest.data)
				prof_escape_byte(attrs, '\n');
		}
	}
	event->kind = PROF_KERNEL_POINT;
	event->name = name_of(block, line->event);
	event->attrs = prof_buf_text(attrs);
	prof_kernel_batch_add(&block->batch, event);
}

/* False for any other event, and for a print that is no mark. */
static bool add_known(struct block *block, struct prof_kernel_event *event,
		      struct prof_ftrace_line *line)
{
	if (prof_text_is(line->event, "sched_switch"))
		add_switch(block, event, line->text);
	else if (prof_text_is(line->event, "sched_waking") ||
		 prof_text_is(line->event, "sched_wakeup") ||
		 prof_text_is(line->event, "sched_wakeup_new"))
		add_wake(block, event, line->text);
	else if (prof_text_starts(line->event, "funcgraph_"))
		skip_line(block, PROF_FTRACE_NO_GRAPH);
	else
		return is_print(line) && prof_kernel_batch_mark(&block->batch, event, line->text);
	return true;
}

static bool tells_interrupt(struct prof_text flags)
{
	return flags.len && flags.data[2] != '.';
}

/* The loss of a CPU's events is told before its next, and so that gives the time. */
static void add_loss(struct block *block, uint16_t cpu, struct prof_text rest)
{
	struct prof_ftrace_line next;
	if (rest.len &&
	    prof_ftrace_read_line(prof_text_cut(&rest, '\n'), &next) == PROF_FTRACE_EVENT)
		prof_kernel_batch_add(&block->batch,
				      &(struct prof_kernel_event){ .kind = PROF_KERNEL_LOSS,
								   .time = next.time,
								   .cpu = cpu,
								   .tid = PROF_KERNEL_UNKNOWN });
	else
		block->overruns++;
}

static void read_block(struct block *block, unsigned wants)
{
	for (struct prof_text rest = prof_buf_text(&block->text); rest.len;) {
		struct prof_ftrace_line line;
		enum prof_ftrace_line_kind kind =
			prof_ftrace_read_line(prof_text_cut(&rest, '\n'), &line);
		block->lines++;
		if (kind == PROF_FTRACE_EVENT) {
			const struct prof_kernel_event common = { .time = line.time,
								  .cpu = line.cpu,
								  .tid = line.tid,
								  .in_interrupt = tells_interrupt(
									  line.flags) };
			struct prof_kernel_event event = common;
			block->events++;
			sight(block, &line);
			if (add_known(block, &event, &line))
				continue;
			event = common;
			take_further_lines(block, &line.text, &rest);
			add_point(block, &event, &line, wants);
		} else if (kind == PROF_FTRACE_LOSS) {
			add_loss(block, line.cpu, rest);
		} else if (kind == PROF_FTRACE_OVERRUN) {
			block->overruns++;
		} else if (kind != PROF_FTRACE_NOTHING) {
			skip_line(block, kind == PROF_FTRACE_TICKS
						 ? "the clock counts ticks; record with the "
						   "trace_clock mono or boot"
						 : "not an event of ftrace");
		}
	}
}

static struct prof_text take_last_line(struct prof_text *lines)
{
	const char *newline = memrchr(lines->data, '\n', lines->len - 1);
	struct prof_text line = prof_text_between(newline ? newline + 1 : lines->data,
						  lines->data + lines->len - 1);
	lines->len -= line.len + 1;
	return line;
}

/* Up to the last event, which further lines may follow, and any loss that is told before it. */
static size_t whole_records(const void *context, struct prof_text text)
{
	(void)context;
	const char *newline = memrchr(text.data, '\n', text.len);
	struct prof_text lines = prof_text_between(text.data, newline ? newline + 1 : text.data);
	struct prof_ftrace_line line;
	while (lines.len &&
	       prof_ftrace_read_line(take_last_line(&lines), &line) > PROF_FTRACE_TICKS)
		continue;
	size_t whole = lines.len;
	if (whole && prof_ftrace_read_line(take_last_line(&lines), &line) == PROF_FTRACE_LOSS)
		whole = lines.len;
	return whole;
}

static int take(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct reader *reader = context;
	struct block **block = &reader->blocks[task->slot];
	if (!*block && !(*block = prof_alloc(1, sizeof **block)))
		return prof_fail_memory(err);
	struct prof_buf *text = &(*block)->text;
	int cut = prof_cutter_take(&reader->cutter, text, err);
	if (cut == PROF_CUT_TOO_LONG)
		return prof_fail(err, "no event of ftrace in %zu MiB", PROF_MAX_LINE >> 20);
	reader->ftrace->is_cut |= text->len && text->data[text->len - 1] != '\n';
	return cut < 0 ? -1 : text->len || cut == PROF_CUT_IDLE;
}

static int work(void *context, const struct prof_task *task, struct prof_error *err)
{
	const struct reader *reader = context;
	struct block *block = reader->blocks[task->slot];
	block->lines = block->events = block->malformed = block->overruns = 0;
	memset(block->sighted, 0, sizeof block->sighted);
	read_block(block, reader->ftrace->wants);
	prof_kernel_batch_sort(&block->batch);
	return prof_memory_check(err);
}

static int commit(void *context, const struct prof_task *task, struct prof_error *err)
{
	const struct reader *reader = context;
	struct prof_ftrace *ftrace = reader->ftrace;
	struct block *block = reader->blocks[task->slot];
	if (block->malformed && !ftrace->malformed)
		prof_error_set(&ftrace->first_fault, PROF_PLACE_LINE,
			       ftrace->lines + block->fault_line, "%s", block->fault);
	ftrace->lines += block->lines;
	ftrace->events += block->events;
	ftrace->malformed += block->malformed;
	ftrace->kernel.losses += block->overruns;
	return prof_kernel_take(&ftrace->kernel, &block->batch, err);
}

int prof_ftrace_read(struct prof_ftrace *ftrace, struct prof_input *in, struct prof_error *err)
{
	struct reader reader = {
		.ftrace = ftrace,
		.cutter = { .in = in, .size = BLOCK_SIZE, .whole_records = whole_records },
	};
	const struct prof_pipeline pipeline = { &reader, take, work, commit };
	int result = prof_pipeline_run(&pipeline, err);
	for (size_t i = 0; i < PROF_MAX_SLOTS && reader.blocks[i]; i++) {
		prof_buf_free(&reader.blocks[i]->text);
		prof_kernel_batch_free(&reader.blocks[i]->batch);
		free(reader.blocks[i]);
	}
	prof_buf_free(&reader.cutter.carried);
	return result;
}

int prof_ftrace_read_part(struct prof_ftrace *ftrace, prof_reader *read, void *context,
			  bool is_zlib, struct prof_error *err)
{
	struct prof_input part;
	int result = prof_input_open_part(&part, ftrace->kernel.file, read, context, err);
	part.allow_cut = true;
	if (result == 0 && is_zlib)
		result = prof_input_unpack(&part, err);
	if (result == 0)
		result = prof_ftrace_read(ftrace, &part, err);
	ftrace->is_cut |= part.was_cut;
	prof_input_close(&part);
	return result;
}

int prof_ftrace_put_rest(struct prof_ftrace *ftrace, const struct prof_timeline *timeline,
			 struct prof_error *err)
{
	if (prof_kernel_put_rest(&ftrace->kernel, timeline, err) < 0)
		return -1;
	return prof_put_warning(timeline->sink, ftrace->kernel.file, "lost", ftrace->malformed, err,
				"%sline %" PRIu64 ": %s; such lines were skipped",
				ftrace->where ? ftrace->where : "", ftrace->first_fault.position,
				ftrace->first_fault.cause);
}
