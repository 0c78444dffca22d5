#include "base/scan.h"
#include "format/index/packer.h"
#include "format/stream/stream.h"
#include "record/attrs.h"
#include "record/site.h"

/* Room for the kind, the separators, the time, column 4 and the attrs that are fields. */
#define FIXED_ROOM (64 + 3 * PROF_NUMBER_ROOM)

struct writer {
	struct prof_sink sink;
	struct prof_output *out; /* NULL in a fork, which collects its lines in `held` */
	struct writer *parent;
	struct prof_noted_text held;
	struct prof_index_packer *packer; /* or NULL */
	struct prof_buf *to;
	struct prof_noted_text *noted; /* which holds `to`, if the stream is indexed */
	bool header_due, was_opened;
	bool starts_input; /* a fork's first line is the first of an input */
};

static inline char *put_literal(char *to, const char *literal)
{
	return mempcpy(to, literal, strlen(literal));
}

static inline char *put_value(char *to, const struct prof_record *rec, uint32_t in_column)
{
	if (rec->kind == PROF_LEAVE && rec->has_duration)
		return put_literal(prof_format_num(to, rec->duration), "\ttime:ns");
	if (!in_column)
		return put_literal(to, "-\t-");
	to = prof_format_num(to, rec->values[0].amount);
	*to++ = '\t';
	return prof_padded_copy(to, rec->values[0].metric->column);
}

/* Each attr is followed by a semicolon. */
static inline char *put_attrs(char *to, const struct prof_record *rec, uint32_t in_column)
{
	if (rec->graph)
		to = put_literal(to, "graph:=true;");
	if (rec->kind == PROF_ARC && rec->calls >= 0) {
		to = prof_format_int(put_literal(to, "calls:="), rec->calls);
		*to++ = ';';
	}
	for (uint32_t i = in_column; i < rec->value_count; i++) {
		*to++ = '+';
		to = prof_padded_copy(to, rec->values[i].metric->column);
		*to++ = '=';
		to = prof_format_num(to, rec->values[i].amount);
		*to++ = ';';
	}
	if (rec->input) {
		to = prof_padded_copy(put_literal(to, PROF_INPUT_KEY "="), rec->input->escaped);
		*to++ = ';';
	}
	if (rec->attrs.len) {
		to = mempcpy(to, rec->attrs.data, rec->attrs.len);
		*to++ = ';';
	}
	return to;
}

/* Follows the attrs, and ends in a semicolon too. It adds nothing if every site is empty. */
static inline char *put_sites(char *start, const struct prof_record *rec, unsigned wants,
			      bool lacks_attrs)
{
	char *sites = lacks_attrs ? put_literal(start, "-;") : start, *to = sites;
	if (rec->spelled_sites.len) {
		sites[-1] = '\t';
		return put_literal(prof_padded_copy(to, rec->spelled_sites), ";");
	}
	for (uint32_t i = 0; i < rec->depth; i++) {
		const struct prof_frame *frame = rec->stack[i];
		bool is_full = !i || i + 1 == rec->depth || wants & PROF_WANT_FULL_SITES;
		if (!frame->id)
			to = prof_site_put(to, frame);
		else if (prof_frame_has_site(frame))
			to = prof_site_copy(to, frame, is_full ? NULL : rec->stack[i - 1]);
		*to++ = ';';
	}
	if (to == sites + rec->depth)
		return start;
	sites[-1] = '\t';
	return to;
}

static inline char *put_kind(char *to, enum prof_kind kind)
{
	static const unsigned char lengths[PROF_KIND_COUNT] = { 6, 3, 5, 5, 4, 4, 5 };
	memcpy(to, prof_kind_names[kind], sizeof prof_kind_names[kind]);
	return put_literal(to + lengths[kind], "\t");
}

/* The room that the line needs at most. *with_sites is cleared if no frame has a site. */
static inline size_t measure(const struct prof_record *rec, bool *with_sites)
{
	size_t room = FIXED_ROOM + rec->attrs.len + 2 * (size_t)rec->depth, sites = 0;
	room += rec->thread ? rec->thread->column.len : 0;
	room += rec->input ? sizeof PROF_INPUT_KEY + 1 + rec->input->escaped.len : 0;
	for (uint32_t i = 0; i < rec->value_count; i++)
		room += rec->values[i].metric->column.len + PROF_NUMBER_ROOM;
	for (uint32_t i = 0; i < rec->depth; i++) {
		const struct prof_frame *frame = rec->stack[i];
		room += frame->name->escaped.len;
		if (*with_sites && prof_frame_has_site(frame))
			sites += frame->id ? prof_site_text(frame).len : prof_site_room(frame);
	}
	sites += *with_sites ? rec->spelled_sites.len : 0;
	*with_sites = sites > 0;
	return room + sites + rec->spelled_stack.len;
}

void prof_stream_put_line(struct prof_buf *buf, const struct prof_record *rec, unsigned wants)
{
	bool with_sites = wants & PROF_WANT_SITES;
	char *to = prof_buf_reserve(buf, measure(rec, &with_sites));
	if (!to)
		return;
	uint32_t in_column = rec->value_count && !rec->no_default && !prof_is_span(rec);
	to = put_kind(to, rec->kind);
	to = rec->has_time ? prof_format_num(to, rec->time) : put_literal(to, "-");
	*to++ = '\t';
	to = rec->thread ? prof_padded_copy(to, rec->thread->column) : put_literal(to, "-");
	*to++ = '\t';
	to = put_value(to, rec, in_column);
	*to++ = '\t';
	if (!rec->depth) {
		to = rec->spelled_stack.len ? prof_padded_copy(to, rec->spelled_stack)
					    : put_literal(to, "-");
		*to++ = ';';
	}
	for (uint32_t i = 0; i < rec->depth; i++) {
		to = prof_padded_copy(to, rec->stack[i]->name->escaped);
		*to++ = ';';
	}
	/* Each list ends in a separator too many, which becomes the column's. */
	to[-1] = '\t';
	const char *attrs = to;
	to = put_attrs(to, rec, in_column);
	if (with_sites)
		to = put_sites(to, rec, wants, to == attrs);
	to[-1] = '\n';
	buf->len = (size_t)(to - buf->data);
}

static void put_comments(struct writer *writer, const char *lines)
{
	size_t start = writer->to->len;
	prof_buf_puts(writer->to, lines);
	if (writer->noted)
		prof_note_comments(writer->noted, writer->to->len - start);
}

static void put_header_if_due(struct writer *writer)
{
	if (writer->parent && !writer->to->len)
		writer->starts_input = writer->header_due;
	else if (writer->header_due)
		put_comments(writer, writer->parent || writer->was_opened
					     ? PROF_STREAM_BOUND PROF_STREAM_OPENING
					     : PROF_STREAM_OPENING);
	writer->header_due = false;
	writer->was_opened = true;
}

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct writer *writer = (struct writer *)self;
	if (writer->header_due)
		put_header_if_due(writer);
	size_t start = writer->to->len;
	prof_stream_put_line(writer->to, rec, self->wants);
	if (writer->noted)
		prof_note_record(writer->noted, rec, writer->to->len - start);
	return writer->packer ? prof_index_packer_drain(writer->packer, err)
	       : writer->out  ? prof_output_drain(writer->out, err)
			      : 0;
}

static int end_input(struct prof_sink *self, struct prof_error *err)
{
	(void)err;
	((struct writer *)self)->header_due = true;
	return 0;
}

/* A stream without records still says what it is. */
static int finish(struct prof_sink *self, struct prof_error *err)
{
	struct writer *writer = (struct writer *)self;
	put_comments(writer, writer->was_opened ? PROF_STREAM_BOUND
						: PROF_STREAM_OPENING PROF_STREAM_BOUND);
	return writer->packer ? prof_index_packer_finish(writer->packer, err) : 0;
}

static int join(struct prof_sink *self, struct prof_error *err)
{
	struct writer *fork = (struct writer *)self, *parent = fork->parent;
	if (fork->to->len) {
		parent->header_due |= fork->starts_input;
		put_header_if_due(parent);
	}
	parent->header_due |= fork->header_due;
	int result = parent->packer ? prof_index_packer_write(parent->packer, &fork->held, err)
				    : prof_output_write(parent->out, prof_buf_text(fork->to), err);
	fork->header_due = fork->starts_input = false;
	fork->to->len = fork->held.count = 0;
	return result;
}

static void release(struct prof_sink *self)
{
	struct writer *writer = (struct writer *)self;
	prof_noted_free(&writer->held);
	prof_index_packer_free(writer->packer);
}

static struct prof_sink *fork_writer(struct prof_sink *self)
{
	struct prof_sink methods = {
		.wants = self->wants,
		.allows = self->allows,
		.put = put,
		.end_input = end_input,
		.release = release,
		.finish = join,
	};
	struct writer *fork = prof_sink_new(sizeof *fork, &methods);
	if (!fork)
		return NULL;
	fork->parent = (struct writer *)self;
	fork->to = &fork->held.text;
	fork->noted = fork->parent->noted ? &fork->held : NULL;
	return &fork->sink;
}

static struct prof_sink *writer_new(struct prof_output *out, bool is_indexed)
{
	static const struct prof_sink methods = {
		.wants = PROF_WANT_ALL | PROF_WANT_INPUTS,
		.allows = PROF_ALLOW_LENT_FRAMES | PROF_ALLOW_SPELLED_STACKS,
		.put = put,
		.end_input = end_input,
		.finish = finish,
		.release = release,
		.fork = fork_writer,
	};
	struct writer *writer = prof_sink_new(sizeof *writer, &methods);
	if (!writer || (is_indexed && !(writer->packer = prof_index_packer_new(out)))) {
		free(writer);
		return NULL;
	}
	writer->out = out;
	writer->noted = is_indexed ? prof_index_packer_block(writer->packer) : NULL;
	writer->to = is_indexed ? &writer->noted->text : &out->buf;
	writer->header_due = true;
	return &writer->sink;
}

struct prof_sink *prof_stream_writer_new(struct prof_output *out)
{
	return writer_new(out, out->is_zstd);
}

struct prof_sink *prof_indexed_writer_new(struct prof_output *out)
{
	return writer_new(out, true);
}
