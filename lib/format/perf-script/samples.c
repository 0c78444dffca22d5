#include "format/perf-script/samples.h"

#include "base/words.h"
#include "format/perf-event.h"
#include "format/perf-script/clocks.h"
#include "record/meta.h"

/* Frames whose rows of the cache are fetched side by side. */
#define BATCH 32

struct prof_script_thread {
	struct prof_text who;
	const struct prof_thread *thread;
};

struct prof_script_event {
	struct prof_text name;
	struct prof_perf_values with_period, without_period;
	int64_t frequency; /* that is printed in place of a clock's period, or 0 */
	enum prof_perf_topic topic;
};

static inline struct prof_text peek_line(const char *at, const char *end)
{
	struct prof_text rest = prof_text_between(at, end);
	return prof_text_cut(&rest, '\n');
}

/* The frame that starts with this text, in a line that ends before `next`. */
static inline struct prof_script_frame_text find_frame(const struct prof_script_reader *reader,
						       struct prof_text text, const char *next)
{
	uint32_t lines = 1, skipped = 0;
	for (;
	     next < reader->end && (*next == '\n' || *next == '\r') && reader->layout->has_headers;
	     next++)
		skipped += *next == '\n';
	if (next < reader->end && next[0] == ' ' && next[1] == ' ' && next[2] != ' ') {
		struct prof_text source = peek_line(next, reader->end);
		if (prof_script_is_source(source)) {
			text = prof_text_between(text.data, source.data + source.len);
			lines += skipped + 1;
		}
	}
	return (struct prof_script_frame_text){ text, lines,
						prof_script_cache_key(&reader->cache, text) };
}

/* `known` is what the cache has for it. */
static inline int push_frame(struct prof_script_reader *reader,
			     const struct prof_script_frame_text *frame,
			     const struct prof_frame *known, struct prof_error *err)
{
	struct prof_script_stack *stack = &reader->stack;
	if (known)
		return prof_script_push(stack, known, err);
	size_t depth = stack->depth;
	if (prof_script_read_frames(frame->text, reader->sink->wants, stack, err) < 0)
		return -1;
	if (stack->depth == depth + 1)
		prof_script_cache_put(&reader->cache, frame->key, stack->frames[depth]);
	return 0;
}

/* It is looked up when the sample is put. By then its row of the cache has arrived, and a call
 * chain has shown whether it was only a data address. */
static void note_own_frame(struct prof_script_reader *reader, struct prof_text text)
{
	reader->own_frame.lines = 0;
	if (!text.len)
		return;
	struct prof_script_frame_text *frame = &reader->own_frame;
	*frame = find_frame(reader, text, reader->at);
	if (frame->lines > 1) {
		reader->at = frame->text.data + frame->text.len + 1;
		reader->block->lines += frame->lines - 1;
	}
}

static int find_thread(struct prof_script_reader *reader, const struct prof_script_header *header,
		       struct prof_error *err)
{
	if (!reader->thread || !prof_text_equal(reader->thread->who, header->who)) {
		reader->thread =
			prof_memo_get(&reader->threads, header->who, sizeof *reader->thread);
		if (!reader->thread)
			return prof_fail_memory(err);
		if (!reader->thread->thread && header->who.len)
			reader->thread->thread =
				prof_thread(header->pid, header->tid, header->comm);
	}
	reader->sample.thread = reader->thread->thread;
	return 0;
}

static void describe_event(const struct prof_script_layout *layout, struct prof_text text,
			   struct prof_script_event *event)
{
	const struct prof_name *name = prof_name(text.len ? text : PROF_TEXT("period"));
	const struct prof_name *on_any_core = prof_perf_event_on_any_core(name);
	const struct prof_script_clock *clock = prof_script_clock_of(layout, name);
	/* Text cannot be searched ahead for other events, so the first is `samples`. */
	bool is_first =
		text.len
			? on_any_core == prof_perf_event_on_any_core(prof_name(layout->first_event))
			: !layout->first_event.len;
	event->topic = prof_perf_topic_of(text);
	event->frequency = clock ? clock->frequency : 0;
	event->with_period = prof_perf_values_of(name, on_any_core,
						 clock || prof_perf_event_is_time(text), is_first);
	event->without_period = prof_perf_values_of(name, on_any_core, false, is_first);
	if (!text.len)
		event->without_period =
			(struct prof_perf_values){ { event->with_period.list[1] }, 1, 0 };
}

static int find_event(struct prof_script_reader *reader, struct prof_text name,
		      struct prof_error *err)
{
	if (reader->event && prof_text_equal(reader->event->name, name))
		return 0;
	struct prof_script_event *event = prof_memo_get(&reader->events, name, sizeof *event);
	if (!event)
		return prof_fail_memory(err);
	if (!event->with_period.count)
		describe_event(reader->layout, name, event);
	reader->event = event;
	return 0;
}

static int read_values(struct prof_script_reader *reader, const struct prof_script_header *header,
		       struct prof_error *err)
{
	if (find_event(reader, header->event, err) < 0)
		return -1;
	struct prof_script_event *event = reader->event;
	int64_t period = 1;
	if (header->period.len && !prof_parse_int(header->period, &period))
		return prof_fail(err, "period does not fit in 64 bits: %.*s",
				 PROF_QUOTE(header->period));
	struct prof_perf_values *values =
		header->period.len ? &event->with_period : &event->without_period;
	if (period == event->frequency && header->period.len)
		period = (int64_t)prof_perf_clock_period((uint64_t)period);
	prof_perf_values_set(values, period);
	reader->sample.values = values->list;
	reader->sample.value_count = values->count;
	return 0;
}

static int open_sample(struct prof_script_reader *reader, const struct prof_script_header *header,
		       struct prof_error *err)
{
	struct prof_record *sample = &reader->sample;
	*sample =
		(struct prof_record){ .has_time = header->time.len, .line = reader->block->lines };
	reader->is_open = true;
	reader->stack.depth = reader->attrs.len = 0;
	if (sample->has_time &&
	    prof_num_parse(header->time, 9, &sample->time) != PROF_PARSE_PLAIN) {
		/* --off-cpu makes up samples whose times are beyond any clock's. */
		if (!prof_text_starts(header->event, PROF_PERF_OFF_CPU))
			return prof_fail(err, "time does not fit in 64 bits: %.*s",
					 PROF_QUOTE(header->time));
		*sample = (struct prof_record){ .line = sample->line };
	}
	if (find_thread(reader, header, err) < 0 || read_values(reader, header, err) < 0)
		return -1;
	if (reader->sink->wants & PROF_WANT_ATTRS) {
		uint64_t cpu;
		if (header->cpu.len && prof_parse_uint(header->cpu, &cpu))
			prof_attrs_add_uint(&reader->attrs, PROF_TEXT("cpu"), cpu);
		if (header->detail.len)
			prof_attrs_add_text(&reader->attrs, PROF_TEXT("trace"), header->detail);
	}
	if (reader->needs_marks)
		prof_script_sched_open(&reader->sched, reader->event->topic, header);
	note_own_frame(reader, header->frame);
	return 0;
}

static int put_sample(struct prof_script_reader *reader, bool is_last, struct prof_error *err)
{
	if (!reader->is_open)
		return 0;
	reader->is_open = false;
	const struct prof_script_frame_text *own = &reader->own_frame;
	if (own->lines && !reader->stack.depth &&
	    push_frame(reader, own, prof_script_cache_get(own->key), err) < 0)
		return -1;
	prof_script_finish_stack(&reader->stack);
	uint32_t root = reader->stack.depth ? reader->stack.frames[0]->name->id + 2 : 1;
	if (is_last && reader->is_in_chain)
		reader->loose_root = root;
	else if (PROF_GROW(reader->is_root, reader->root_capacity, (size_t)root + 1))
		reader->is_root[root] = true;
	reader->sample.stack = reader->stack.frames;
	reader->sample.depth = (uint32_t)reader->stack.depth;
	if (reader->sched.fields.topic)
		return prof_script_sched_put_sample(&reader->sched, reader->sink, &reader->sample,
						    &reader->attrs, err);
	reader->sample.attrs = prof_buf_text(&reader->attrs);
	return prof_sink_put(reader->sink, &reader->sample, err);
}

static int put_switch(struct prof_script_reader *reader, const struct prof_script_header *header,
		      struct prof_error *err)
{
	if (put_sample(reader, false, err) < 0 || find_thread(reader, header, err) < 0)
		return -1;
	reader->sample.line = reader->block->lines;
	return prof_script_sched_put_switch(&reader->sched, reader->sink, header, &reader->sample,
					    err);
}

static int open_bare_sample(struct prof_script_reader *reader, struct prof_error *err)
{
	static const struct prof_script_header none;
	if (reader->layout->has_headers)
		return prof_fail(err,
				 "a frame belongs to no sample: the text starts or is cut here");
	return open_sample(reader, &none, err);
}

static bool is_frame(const struct prof_script_reader *reader,
		     const struct prof_script_frame_text *frame)
{
	struct prof_script_header header;
	struct prof_text rest = frame->text;
	return prof_script_classify(reader->layout, prof_text_cut(&rest, '\n'), &header) ==
	       PROF_SCRIPT_FRAME;
}

/* Goes on to the outermost frame, which is needed to tell whether the last chain is whole. */
static void skip_inner_frames(struct prof_script_reader *reader)
{
	while (*reader->at == '\t') {
		const char *next = reader->at + peek_line(reader->at, reader->end).len + 1;
		if (next == reader->end || *next != '\t')
			break;
		reader->at = next;
		reader->block->lines++;
	}
}

/* Reads frames from `at`, where there is one, for as long as the lines are indented alike. */
static int read_chain(struct prof_script_reader *reader, struct prof_error *err)
{
	struct prof_script_frame_text batch[BATCH];
	size_t count = 0;
	for (const char *at = reader->at; count < BATCH && at < reader->end && *at == *reader->at;
	     count++) {
		struct prof_text line = peek_line(at, reader->end);
		batch[count] = find_frame(reader, line, at + line.len + 1);
		at += batch[count].text.len + 1;
	}
	for (const struct prof_script_frame_text *frame = batch; frame < batch + count; frame++) {
		const struct prof_frame *known = prof_script_cache_get(frame->key);
		if (!known && !is_frame(reader, frame))
			break;
		reader->at += frame->text.len + 1;
		reader->block->lines += frame->lines;
		if (push_frame(reader, frame, known, err) < 0)
			return -1;
	}
	return 0;
}

static int put_comment(struct prof_sink *sink, struct prof_text line, struct prof_error *err)
{
	prof_text_skip(&line, "#");
	line = prof_text_trim(line);
	if (!line.len || line.data[0] == '=')
		return 0;
	return prof_put_meta_text(sink, "comment", NULL, "text", line, err);
}

static void count_lost(struct prof_script_reader *reader, struct prof_text side_band)
{
	uint64_t count;
	if (prof_text_skip(&side_band, "PERF_RECORD_LOST lost ") &&
	    prof_parse_uint(prof_first_word(&side_band), &count))
		reader->lost += count;
}

/* Where a line starts that was cut short, or NULL. perf ends every line, so without a newline only
 * a module's parenthesis shows that a frame is whole. */
static const char *find_cut(const struct prof_script_reader *reader)
{
	struct prof_text text = reader->block->text;
	if (!reader->block->unended || !reader->layout->has_modules)
		return NULL;
	const char *newline = memrchr(text.data, '\n', text.len - 1);
	struct prof_text line = peek_line(newline ? newline + 1 : text.data, reader->end);
	struct prof_text trimmed = prof_text_trim(line);
	if (!trimmed.len)
		return line.data[0] == '\t' ? line.data : NULL;
	bool has_module = prof_text_ends(trimmed, ")") && prof_text_holds(line, " (");
	return has_module || line.data[0] == '#' || prof_script_is_source(line) ? NULL : line.data;
}

static int read_line(struct prof_script_reader *reader, struct prof_error *err)
{
	struct prof_text line = peek_line(reader->at, reader->end);
	reader->at += line.len + 1;
	reader->block->lines++;
	struct prof_script_header header;
	enum prof_script_line kind = prof_script_classify(reader->layout, line, &header);
	if (kind == PROF_SCRIPT_COMMENT && reader->at < reader->end &&
	    prof_script_comment_is_header(reader->layout, line, peek_line(reader->at, reader->end),
					  &header))
		kind = PROF_SCRIPT_HEADER;
	reader->is_in_chain =
		kind == PROF_SCRIPT_FRAME ||
		(kind == PROF_SCRIPT_HEADER && reader->layout->has_chains && !header.frame.len);
	switch (kind) {
	case PROF_SCRIPT_BLANK:
		return reader->layout->has_headers ? 0 : put_sample(reader, false, err);
	case PROF_SCRIPT_COMMENT:
		return put_comment(reader->sink, line, err);
	case PROF_SCRIPT_HEADER:
		return put_sample(reader, false, err) < 0 ? -1 : open_sample(reader, &header, err);
	case PROF_SCRIPT_SIDE_BAND:
		count_lost(reader, header.side_band);
		return reader->needs_marks && prof_script_is_switch(&header)
			       ? put_switch(reader, &header, err)
			       : 0;
	case PROF_SCRIPT_FRAME:
		if (!reader->is_open && open_bare_sample(reader, err) < 0)
			return -1;
		reader->at = line.data;
		reader->block->lines--;
		/* A thread that left the processor before a window may still be away in it. */
		if (reader->sample.has_time && !reader->sched.fields.topic &&
		    !prof_request_covers(reader->request, reader->sample.time))
			skip_inner_frames(reader);
		return read_chain(reader, err);
	case PROF_SCRIPT_EXTRA:
		return 0;
	default:
		line = prof_text_trim(line);
		return prof_fail(err, "line is neither a sample nor a frame: %.*s",
				 PROF_QUOTE(line));
	}
}

int prof_script_read_block(struct prof_script_reader *reader,
			   const struct prof_script_layout *layout, struct prof_block *block,
			   struct prof_sink *sink, struct prof_error *err)
{
	reader->layout = layout;
	reader->sink = sink;
	reader->block = block;
	reader->at = block->text.data;
	reader->end = reader->at + block->text.len;
	reader->is_open = false;
	if (!prof_script_cache_prepare(&reader->cache))
		return prof_fail_memory(err);

	const char *cut = find_cut(reader);
	if (cut)
		reader->end = cut;
	while (reader->at < reader->end)
		if (read_line(reader, err) < 0)
			return -1;
	if (cut) {
		block->lines++;
		return prof_fail(err, "the text is cut short in the middle of a line");
	}
	return put_sample(reader, block->is_last, err);
}

void prof_script_reader_free(struct prof_script_reader *reader)
{
	prof_script_cache_free(&reader->cache);
	prof_memo_clear(&reader->threads);
	prof_memo_clear(&reader->events);
	prof_buf_free(&reader->attrs);
	prof_script_sched_free(&reader->sched);
	prof_map_free(&reader->stack.functions);
	free(reader->stack.frames);
	free(reader->is_root);
}
