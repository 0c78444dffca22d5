#include "format/stream/line-reader.h"

#include "base/digits.h"
#include "base/scan.h"
#include "record/attrs.h"
#include "record/site.h"

#define TAILS PROF_BUFFER_SIZE(4096)
#define LONGEST_TAIL 1024

struct prof_span_tail {
	struct prof_buf text;
	const struct prof_frame *frame;
	const struct prof_name *input;
	uint32_t attrs_start, attrs_len;
};

static inline bool same_text(struct prof_text interned, struct prof_text column)
{
	return interned.len == column.len &&
	       prof_padded_equal(interned.data, column.data, column.len);
}

static inline const struct prof_thread *read_thread(struct prof_line_reader *reader,
						    struct prof_text column)
{
	if (reader->last_thread && same_text(reader->last_thread->column, column))
		return reader->last_thread;
	return reader->last_thread = prof_thread_parse(column);
}

static inline int read_amount(struct prof_line_reader *reader, struct prof_text text,
			      struct prof_num *amount, struct prof_error *err)
{
	enum prof_parse parsed = prof_padded_parse_num(text, amount);
	if (parsed == PROF_PARSE_MALFORMED) /* printf's %10d, or an editor, may have added spaces */
		parsed = prof_num_parse(prof_text_trim(text), 0, amount);
	reader->exponents += parsed == PROF_PARSE_EXPONENT;
	if (parsed == PROF_PARSE_RANGE)
		return prof_fail(err, "value does not fit in 64 bits: '%.*s'", PROF_QUOTE(text));
	if (parsed == PROF_PARSE_MALFORMED)
		return prof_fail(err, "value is not a number: '%.*s'", PROF_QUOTE(text));
	return 0;
}

static inline int add_value(struct prof_line_reader *reader, struct prof_text metric,
			    struct prof_text amount, struct prof_error *err)
{
	uint32_t index = reader->rec.value_count++;
	if (!PROF_GROW(reader->values, reader->value_capacity, index + 1) ||
	    !PROF_GROW(reader->metrics, reader->metric_capacity, index + 1))
		return prof_fail_memory(err);
	const struct prof_metric **guess = &reader->metrics[index];
	if (!*guess || !same_text((*guess)->column, metric))
		*guess = metric.len ? prof_metric_parse(metric) : prof_metric_samples();
	reader->values[index].metric = *guess;
	return read_amount(reader, amount, &reader->values[index].amount, err);
}

PROF_OUT_OF_LINE static const struct prof_name *read_input(struct prof_text name)
{
	struct prof_buf scratch = { 0 };
	const struct prof_name *input = prof_name_or_null(prof_unescape(name, &scratch));
	prof_buf_free(&scratch);
	return input;
}

/* 1 if the attr is one that a record keeps as a field. */
static inline int lift_attr(struct prof_line_reader *reader, struct prof_text attr,
			    struct prof_error *err)
{
	struct prof_record *rec = &reader->rec;
	if (prof_text_skip(&attr, "+")) {
		struct prof_text metric = attr;
		while (metric.len && metric.data[--metric.len] != '=')
			continue;
		if (!metric.len)
			return prof_fail(err, "the metric '+%.*s' has no value", PROF_QUOTE(attr));
		struct prof_text amount = { attr.data + metric.len + 1, attr.len - metric.len - 1 };
		return add_value(reader, metric, amount, err) < 0 ? -1 : 1;
	}
	if (prof_text_skip(&attr, PROF_INPUT_KEY "=")) {
		if (!reader->last_input || !same_text(reader->last_input->escaped, attr))
			reader->last_input = read_input(attr);
		rec->input = reader->last_input;
		return 1;
	}
	if (rec->kind == PROF_SAMPLE && prof_text_is(attr, "graph:=true"))
		return rec->graph = true;
	if (rec->kind != PROF_ARC || rec->calls >= 0 || !prof_text_skip(&attr, "calls:="))
		return 0;
	if (!prof_parse_int(attr, &rec->calls) || rec->calls < 0)
		return prof_fail(err, "calls is not a count: '%.*s'", PROF_QUOTE(attr));
	return 1;
}

/* Writers put the fields first, so the other attrs can mostly stay where they are. */
static inline int read_attrs(struct prof_line_reader *reader, struct prof_text column,
			     struct prof_error *err)
{
	struct prof_text *kept = &reader->rec.attrs;
	bool has_gap = false;
	for (const char *at = column.data, *end = at + column.len; at < end;) {
		struct prof_text attr = prof_text_between(at, prof_padded_find(at, end, ';'));
		at += attr.len + 1;
		int lifted = attr.len ? lift_attr(reader, attr, err) : 1;
		if (lifted < 0)
			return -1;
		if (lifted) {
			if (kept->len && !has_gap) {
				reader->attrs.len = 0;
				prof_buf_put_text(&reader->attrs, *kept);
				has_gap = true;
			}
		} else if (has_gap) {
			prof_attrs_append(&reader->attrs, attr);
		} else {
			*kept = prof_text_between(kept->len ? kept->data : attr.data,
						  attr.data + attr.len);
		}
	}
	if (has_gap)
		*kept = prof_buf_text(&reader->attrs);
	return 0;
}

static inline int read_time(struct prof_record *rec, struct prof_text column,
			    struct prof_error *err)
{
	rec->has_time = column.len > 0;
	rec->time = prof_num_of(0);
	enum prof_parse parsed =
		column.len ? prof_padded_parse_num(column, &rec->time) : PROF_PARSE_PLAIN;
	if (parsed == PROF_PARSE_EXPONENT)
		return prof_fail(err, "time has an exponent: '%.*s' (give awk -v CONVFMT=%%.17g)",
				 PROF_QUOTE(column));
	if (parsed != PROF_PARSE_PLAIN)
		return prof_fail(err, "time is not a 64-bit number: '%.*s'", PROF_QUOTE(column));
	return 0;
}

static inline int read_value(struct prof_line_reader *reader, struct prof_text amount,
			     struct prof_text metric, struct prof_error *err)
{
	struct prof_record *rec = &reader->rec;
	rec->has_duration = rec->kind == PROF_LEAVE && amount.len &&
			    (!metric.len || prof_text_is(metric, "time:ns"));
	if (rec->has_duration)
		return read_amount(reader, amount, &rec->duration, err);
	return amount.len ? add_value(reader, metric, amount, err) : 0;
}

static inline int check_shape(const struct prof_record *rec, struct prof_error *err)
{
	const char *kind = prof_kind_names[rec->kind];
	if (prof_is_span(rec) && !rec->has_time)
		return prof_fail(err, "the %s has no time", kind);
	if (prof_is_span(rec) && rec->depth != 1)
		return prof_fail(err, "the %s needs one name as its stack, and has %u", kind,
				 rec->depth);
	if (rec->kind == PROF_ARC && rec->depth != 2)
		return prof_fail(err, "the arc needs a caller and a callee as its stack");
	if (rec->kind <= PROF_ARC && !rec->value_count)
		return prof_fail(err, "the %s has no value", kind);
	return 0;
}

static inline struct prof_span_tail *place_of_tail(const struct prof_line_reader *reader,
						   struct prof_text tail)
{
	return &reader->tails[prof_hash_int(prof_padded_fingerprint(tail)) % TAILS];
}

/* Past the literal, or NULL. It cannot pass the line's end, since none holds a CR or LF. */
static inline const char *past(const char *p, const char *literal)
{
	return p && memcmp(p, literal, strlen(literal)) == 0 ? p + strlen(literal) : NULL;
}

static inline const char *past_thread(struct prof_line_reader *reader, const char *p,
				      const char *end)
{
	const struct prof_thread *last = reader->last_thread;
	if (last && last->column.len < (size_t)(end - p) && p[last->column.len] == '\t' &&
	    prof_padded_equal(p, last->column.data, last->column.len))
		return p + last->column.len + 1;
	struct prof_text column = prof_text_between(p, prof_padded_find(p, end, '\t'));
	if (column.len < 2)
		return NULL;
	read_thread(reader, column);
	return past(p + column.len, "\t");
}

static inline const struct prof_span_tail *known_tail(const struct prof_line_reader *reader,
						      struct prof_text text)
{
	const struct prof_span_tail *tail = reader->tails ? place_of_tail(reader, text) : NULL;
	return tail && tail->frame &&
			       same_text((struct prof_text){ tail->text.data, tail->text.len },
					 text)
		       ? tail
		       : NULL;
}

/* True if no column follows these attrs, and none of them is empty or a record's field. The byte
 * before them is a separator. */
static inline bool are_plain_to_the_end(const char *p, const char *end)
{
	for (p--; p < end; p += PROF_VECTOR_SIZE) {
		prof_vector bytes = prof_vector_at(p), next = prof_vector_at(p + 1);
		uint32_t odd = prof_vector_bits((next == '\t') |
						(((bytes == ';') | (bytes == '\t')) &
						 ((next == '+') | (next == '@') | (next <= ' ') |
						  (next == ';') | (next == '-'))));
		if (odd)
			return p + __builtin_ctz(odd) >= end;
	}
	return true;
}

/* Readings, arguments and the ids of flows need not repeat, but the name before them does. Returns
 * its tail. */
static inline const struct prof_span_tail *recall_name(struct prof_line_reader *reader,
						       const char *p, const char *end, bool is_mark)
{
	struct prof_text name = prof_text_between(p, prof_padded_find(p, end, '\t'));
	if (!(p = past(p + name.len, "\t")) || (*p == '+' && is_mark))
		return NULL;
	uint32_t count = 0;
	for (; *p == '+'; count++) {
		const struct prof_metric *metric =
			count < reader->metric_capacity ? reader->metrics[count] : NULL;
		if (!metric || metric->column.len >= (size_t)(end - ++p) ||
		    !prof_padded_equal(p, metric->column.data, metric->column.len) ||
		    !(p = past(p + metric->column.len, "=")) ||
		    !(p = prof_padded_scan_num(p, &reader->values[count].amount)) ||
		    (p < end && *p++ != ';'))
			return NULL;
		reader->values[count].metric = metric;
	}
	if (p < end && !are_plain_to_the_end(p, end))
		return NULL;
	reader->rec.values = reader->values;
	reader->rec.value_count = count;
	reader->rec.attrs = prof_text_between(p, reader->skips_event_attrs ? p : end);
	return known_tail(reader, name);
}

bool prof_line_recall_span(struct prof_line_reader *reader, struct prof_text line)
{
	struct prof_record *rec = &reader->rec;
	const char *end = line.data + line.len, *p = past(line.data, "leave\t");
	enum prof_kind kind = p ? PROF_LEAVE : PROF_ENTER;
	reader->unknown_tail.len = 0;
	/* A mark that keeps its attrs may be verbatim. */
	if (!p && !(p = past(line.data, "enter\t")) && reader->skips_event_attrs) {
		p = past(line.data, "mark\t");
		kind = PROF_MARK;
	}
	if (!p || !(p = past(prof_padded_scan_num(p, &rec->time), "\t")) ||
	    !(p = past_thread(reader, p, end)) ||
	    !(p = kind == PROF_LEAVE ? past(prof_padded_scan_num(p, &rec->duration), "\ttime:ns\t")
				     : past(p, "-\t-\t")))
		return false;
	const struct prof_span_tail *tail = NULL;
	if (kind == PROF_MARK || reader->recalls_names)
		tail = recall_name(reader, p, end, kind == PROF_MARK);
	if (!tail) {
		reader->unknown_tail = prof_text_between(p, end);
		if (kind == PROF_MARK || !(tail = known_tail(reader, reader->unknown_tail)))
			return false;
		rec->value_count = 0;
		rec->attrs = (struct prof_text){ p + tail->attrs_start, tail->attrs_len };
	}
	rec->kind = kind;
	rec->has_time = true;
	rec->has_duration = kind == PROF_LEAVE;
	rec->graph = rec->no_default = false;
	rec->thread = reader->last_thread;
	rec->input = tail->input;
	rec->depth = 1;
	rec->stack = &tail->frame;
	rec->spelled_stack.len = rec->spelled_sites.len = 0;
	return true;
}

/* Unless its attrs had to be moved. Where recall_name can read the rest, only the name. */
static void remember_tail(struct prof_line_reader *reader, bool has_attrs, bool has_sites)
{
	const struct prof_record *rec = &reader->rec;
	struct prof_text text = reader->unknown_tail;
	bool only_name = rec->value_count || rec->kind == PROF_MARK ||
			 (has_attrs && !has_sites && !rec->input);
	reader->recalls_names |= only_name && prof_is_span(rec);
	if (only_name)
		text = prof_text_cut(&text, '\t');
	if ((only_name ? has_sites || rec->depth != 1 : rec->attrs.data == reader->attrs.data) ||
	    text.len > LONGEST_TAIL ||
	    (!reader->tails && !(reader->tails = prof_alloc(TAILS, sizeof *reader->tails))))
		return;
	struct prof_span_tail *tail = place_of_tail(reader, text);
	tail->text.len = 0;
	prof_buf_put_text(&tail->text, text);
	tail->frame = rec->stack[0];
	tail->input = only_name ? NULL : rec->input;
	tail->attrs_len = only_name ? 0 : (uint32_t)rec->attrs.len;
	tail->attrs_start = tail->attrs_len ? (uint32_t)(rec->attrs.data - text.data) : 0;
}

/* A call graph has each site once, so only its functions are interned. False if the columns have to
 * be read in the usual way, which tells what is wrong with them. */
static bool lend_frames(struct prof_line_reader *reader, struct prof_text stack,
			struct prof_text sites)
{
	struct prof_record *rec = &reader->rec;
	struct prof_error unused;
	reader->functions.wants_only_homes = true;
	reader->functions.ignored_sites = 0;
	if (prof_stack_read(&reader->functions, stack, sites, rec, &unused) < 0 ||
	    reader->functions.ignored_sites || rec->depth != (rec->graph ? 1 : 2))
		return false;
	for (uint32_t i = 0; i < rec->depth; i++) {
		struct prof_text site = prof_text_cut(&sites, ';');
		reader->lent[i] = prof_frame_draft(rec->stack[i]);
		reader->lent_stack[i] = site.len ? &reader->lent[i] : rec->stack[i];
		if (!prof_site_take_numbers(site, &reader->lent[i]))
			return false;
	}
	rec->stack = reader->lent_stack;
	return true;
}

int prof_line_read(struct prof_line_reader *reader, enum prof_kind kind,
		   const struct prof_text columns[PROF_STREAM_COLUMNS],
		   const struct prof_sink *sink, struct prof_error *err)
{
	struct prof_record *rec = &reader->rec;
	struct prof_text thread = columns[PROF_THREAD_COLUMN], sites = columns[PROF_SITES_COLUMN];
	struct prof_text stack = columns[PROF_STACK_COLUMN];
	unsigned wants = sink->wants;
	uint64_t ignored_sites = reader->stacks.ignored_sites;
	rec->kind = kind;
	rec->graph = false;
	rec->input = NULL;
	rec->calls = -1;
	rec->value_count = 0;
	rec->attrs = PROF_TEXT("");
	rec->thread = thread.len ? read_thread(reader, thread) : NULL;
	if (!(wants & (PROF_WANT_SITES | PROF_WANT_HOMES)))
		sites.len = 0;
	reader->skips_event_attrs = !(wants & PROF_WANT_EVENT_ATTRS);
	reader->stacks.wants_only_homes = !(wants & PROF_WANT_SITES);
	rec->spelled_stack.len = rec->spelled_sites.len = 0;
	if (kind == PROF_SAMPLE && sink->allows & PROF_ALLOW_SPELLED_STACKS && stack.len) {
		rec->spelled_stack = stack;
		rec->spelled_sites = sites;
		stack.len = sites.len = 0;
	}
	if (read_time(rec, columns[PROF_TIME_COLUMN], err) < 0 ||
	    read_value(reader, columns[PROF_VALUE_COLUMN], columns[PROF_METRIC_COLUMN], err) < 0 ||
	    read_attrs(reader, columns[PROF_ATTRS_COLUMN], err) < 0)
		return -1;
	bool may_lend = sites.len && (rec->graph || kind == PROF_ARC) && wants & PROF_WANT_SITES &&
			sink->allows & PROF_ALLOW_LENT_FRAMES;
	if (!(may_lend && lend_frames(reader, stack, sites)) &&
	    prof_stack_read(&reader->stacks, stack, sites, rec, err) < 0)
		return -1;
	rec->values = reader->values;
	rec->no_default = rec->value_count && !columns[PROF_VALUE_COLUMN].len && !prof_is_span(rec);
	if (kind < PROF_META && kind != PROF_ARC &&
	    !(wants & (kind == PROF_SAMPLE ? PROF_WANT_ATTRS : PROF_WANT_EVENT_ATTRS)))
		rec->attrs.len = 0;
	if (check_shape(rec, err) < 0)
		return -1;
	if (reader->unknown_tail.len && reader->stacks.ignored_sites == ignored_sites)
		remember_tail(reader, columns[PROF_ATTRS_COLUMN].len > 0,
			      columns[PROF_SITES_COLUMN].len > 0);
	return 0;
}

void prof_line_reader_free(struct prof_line_reader *reader)
{
	prof_stack_reader_free(&reader->stacks);
	prof_stack_reader_free(&reader->functions);
	for (size_t i = 0; reader->tails && i < TAILS; i++)
		prof_buf_free(&reader->tails[i].text);
	free(reader->tails);
	free(reader->values);
	free(reader->metrics);
	prof_buf_free(&reader->attrs);
}
