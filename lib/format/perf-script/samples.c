#include "format/perf-script/samples.h"

#include "base/pipeline.h"
#include "base/words.h"
#include "format/perf-script/frame.h"
#include "record/meta.h"
#include "record/perf-event.h"

/* Bytes of frame lines that all threads together remember. */
#define MEMO_BUDGET ((size_t)12 << 20)

struct prof_script_thread {
	struct prof_text who;
	const struct prof_thread *thread;
};

struct prof_script_event {
	struct prof_text name;
	const struct prof_metric *period, *occurrences, *samples;
};

/* Few frame lines are distinct, and each is mostly followed by the same one, so the usual line
 * costs one comparison with the line that came next last time. */
struct frame_line {
	struct prof_text text;
	struct frame_line *next;
	struct prof_script_frames frames;
	uint32_t lines;
};

static struct prof_text peek_line(const char *at, const char *end)
{
	struct prof_text rest = prof_text_between(at, end);
	return prof_text_cut(&rest, '\n');
}

static inline bool may_be_source(const char *line)
{
	return line[0] == ' ' && line[1] == ' ' && line[2] != ' ';
}

static inline bool comes_next(const struct frame_line *line, const char *at, const char *end)
{
	size_t len = line->text.len;
	return len <= (size_t)(end - at) && !memcmp(at, line->text.data, len) &&
	       !may_be_source(at + len);
}

static inline int push(struct prof_script_reader *reader, const struct prof_script_frames *frames,
		       struct prof_error *err)
{
	size_t depth = reader->depth + 1 + frames->caller_count;
	if (depth > PROF_MAX_DEPTH)
		return prof_fail(err, "a stack has more than %d frames", PROF_MAX_DEPTH);
	if (!PROF_GROW(reader->stack, reader->stack_capacity, depth))
		return prof_fail_memory(err);
	reader->stack[reader->depth] = frames->leaf;
	for (uint32_t i = 0; i < frames->caller_count; i++)
		reader->stack[reader->depth + 1 + i] = frames->callers[i];
	reader->depth = depth;
	reader->lacks_host |= frames->lacks_host;
	return 0;
}

/* Pushes a frame of the line just read, taking in a source line if one follows. */
static struct frame_line *read_frame(struct prof_script_reader *reader, struct prof_text text,
				     struct prof_error *err)
{
	uint32_t lines = 1;
	if (reader->at < reader->end && may_be_source(reader->at)) {
		struct prof_text next = peek_line(reader->at, reader->end);
		if (prof_script_is_source(next)) {
			reader->at += next.len + 1;
			reader->block->lines++;
			text = prof_text_between(text.data, reader->at);
			lines = 2;
		}
	}
	struct frame_line *line = prof_memo_get(&reader->frames, text, sizeof *line);
	if (!line) {
		prof_fail_memory(err);
		return NULL;
	}
	if (!line->lines && prof_script_read_frames(text, reader->sink->wants & PROF_WANT_SITES,
						    &reader->frames.arena, &line->frames, err) < 0)
		return NULL;
	line->lines = lines;
	return push(reader, &line->frames, err) < 0 ? NULL : line;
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

static int find_event(struct prof_script_reader *reader, struct prof_text name,
		      struct prof_error *err)
{
	if (reader->event && prof_text_equal(reader->event->name, name))
		return 0;
	struct prof_script_event *event = prof_memo_get(&reader->events, name, sizeof *event);
	if (!event)
		return prof_fail_memory(err);
	if (!event->period) {
		/* Text cannot be searched ahead for other events, so the first is `samples`. */
		bool is_first = prof_text_equal(name, reader->layout->first_event);
		event->period = prof_perf_event_metric(name.len ? name : PROF_TEXT("period"));
		event->occurrences = name.len ? prof_metric(name, PROF_TEXT("count")) : NULL;
		event->samples = is_first ? prof_metric_samples() : prof_perf_event_samples(name);
	}
	reader->event = event;
	return 0;
}

static int read_values(struct prof_script_reader *reader, const struct prof_script_header *header,
		       struct prof_error *err)
{
	if (find_event(reader, header->event, err) < 0)
		return -1;
	const struct prof_script_event *event = reader->event;
	int64_t period = 1;
	if (header->period.len && !prof_parse_int(header->period, &period))
		return prof_fail(err, "period does not fit in 64 bits: %.*s",
				 PROF_QUOTE(header->period));
	const struct prof_metric *metric = header->period.len ? event->period : event->occurrences;
	uint32_t count = 0;
	if (metric && metric != event->samples)
		reader->values[count++] = (struct prof_value){ metric, prof_num_of(period) };
	reader->values[count++] = (struct prof_value){ event->samples, prof_num_of(1) };
	reader->sample.values = reader->values;
	reader->sample.value_count = count;
	return 0;
}

static int open_sample(struct prof_script_reader *reader, const struct prof_script_header *header,
		       struct prof_error *err)
{
	struct prof_record *sample = &reader->sample;
	*sample =
		(struct prof_record){ .has_time = header->time.len, .line = reader->block->lines };
	reader->is_open = true;
	reader->has_chain = reader->lacks_host = false;
	reader->depth = reader->attrs.len = 0;
	if (sample->has_time && prof_num_parse(header->time, 9, &sample->time) != PROF_PARSE_PLAIN)
		return prof_fail(err, "time does not fit in 64 bits: %.*s",
				 PROF_QUOTE(header->time));
	if (find_thread(reader, header, err) < 0 || read_values(reader, header, err) < 0)
		return -1;
	if (reader->sink->wants & PROF_WANT_ATTRS) {
		uint64_t cpu;
		if (header->cpu.len && prof_parse_uint(header->cpu, &cpu))
			prof_attrs_add_uint(&reader->attrs, PROF_TEXT("cpu"), cpu);
		if (header->detail.len)
			prof_attrs_add_text(&reader->attrs, PROF_TEXT("trace"), header->detail);
	}
	return header->frame.len && !read_frame(reader, header->frame, err) ? -1 : 0;
}

static int put_sample(struct prof_script_reader *reader, struct prof_error *err)
{
	if (!reader->is_open)
		return 0;
	reader->is_open = false;
	const struct prof_frame **stack = reader->stack;
	for (size_t low = 0, high = reader->depth; low + 1 < high; low++, high--) {
		const struct prof_frame *frame = stack[low];
		stack[low] = stack[high - 1];
		stack[high - 1] = frame;
	}
	if (reader->lacks_host)
		prof_script_find_hosts(stack, reader->depth);
	reader->sample.stack = stack;
	reader->sample.depth = (uint32_t)reader->depth;
	reader->sample.attrs = prof_buf_text(&reader->attrs);
	return prof_sink_put(reader->sink, &reader->sample, err);
}

static int start_chain(struct prof_script_reader *reader, struct prof_error *err)
{
	static const struct prof_script_header none;
	if (!reader->is_open && reader->layout->has_headers)
		return prof_fail(err,
				 "a frame belongs to no sample: the text starts or is cut here");
	if (!reader->is_open && open_sample(reader, &none, err) < 0)
		return -1;
	/* What passed for the header's frame was a data address. */
	reader->depth = 0;
	reader->has_chain = true;
	return 0;
}

/* Reads the frame just classified, and those after it for as long as they start with a tab. */
static int read_chain(struct prof_script_reader *reader, struct prof_text text,
		      struct prof_error *err)
{
	if ((!reader->is_open || !reader->has_chain) && start_chain(reader, err) < 0)
		return -1;
	for (struct frame_line *last = NULL;;) {
		struct frame_line *line =
			read_frame(reader, prof_text_between(text.data, reader->at), err);
		if (!line)
			return -1;
		if (last)
			last->next = line;
		const char *at = reader->at, *end = reader->end;
		for (last = line; (line = last->next) && comes_next(line, at, end); last = line) {
			at += line->text.len;
			reader->block->lines += line->lines;
			if (push(reader, &line->frames, err) < 0)
				return -1;
		}
		reader->at = at;
		text = peek_line(at, end);
		if (!prof_script_is_frame(text) ||
		    (text.data[0] != '\t' && !reader->layout->has_chains))
			return 0;
		reader->at += text.len + 1;
		reader->block->lines++;
	}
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

/* perf ends every line, so without a newline only a module's parenthesis shows that it is whole. */
static bool is_cut(const struct prof_script_reader *reader)
{
	struct prof_text text = reader->block->text;
	text.len--;
	return reader->block->unended && reader->layout->has_modules &&
	       !prof_text_ends(prof_text_trim(text), ")");
}

static int read_line(struct prof_script_reader *reader, struct prof_error *err)
{
	struct prof_text line = peek_line(reader->at, reader->end);
	reader->at += line.len + 1;
	reader->block->lines++;
	struct prof_script_header header;
	switch (prof_script_classify(reader->layout, line, &header)) {
	case PROF_SCRIPT_BLANK:
		return reader->layout->has_headers ? 0 : put_sample(reader, err);
	case PROF_SCRIPT_COMMENT:
		return put_comment(reader->sink, line, err);
	case PROF_SCRIPT_HEADER:
		return put_sample(reader, err) < 0 ? -1 : open_sample(reader, &header, err);
	case PROF_SCRIPT_SIDE_BAND:
		count_lost(reader, header.side_band);
		return 0;
	case PROF_SCRIPT_FRAME:
		return read_chain(reader, line, err);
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
	if (reader->frames.arena.total > MEMO_BUDGET / prof_jobs())
		prof_memo_clear(&reader->frames);

	bool cut = is_cut(reader);
	if (cut) {
		const char *newline = memrchr(reader->at, '\n', block->text.len - 1);
		reader->end = newline ? newline + 1 : reader->at;
	}
	while (reader->at < reader->end)
		if (read_line(reader, err) < 0)
			return -1;
	if (cut) {
		block->lines++;
		return prof_fail(err, "the text is cut short in the middle of a line");
	}
	return put_sample(reader, err);
}

void prof_script_reader_free(struct prof_script_reader *reader)
{
	prof_memo_clear(&reader->frames);
	prof_memo_clear(&reader->threads);
	prof_memo_clear(&reader->events);
	prof_buf_free(&reader->attrs);
	free(reader->stack);
}
