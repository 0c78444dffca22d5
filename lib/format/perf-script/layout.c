#include "format/perf-script/layout.h"

#include "base/number.h"
#include "base/words.h"
#include "format/perf-script/frame.h"

#define ADDRESS_WIDTH 16
#define TID_WIDTH 5

static struct prof_text without_cr(struct prof_text line)
{
	line.len -= prof_text_ends(line, "\r");
	return line;
}

bool prof_script_is_source(struct prof_text line)
{
	struct prof_script_source source;
	struct prof_script_header header;
	/* A command of 14 letters is indented alike. */
	return line.len > 2 && prof_text_starts(line, "  ") && !prof_is_blank(line.data[2]) &&
	       prof_script_read_source(line, &source) && !prof_script_header_timed(line, &header);
}

static bool is_frame(struct prof_text line)
{
	struct prof_text rest = line, word = prof_first_word(&rest);
	uint64_t address;
	if (!prof_parse_hex(word, &address))
		return false;
	rest = prof_text_trim(rest);
	if (line.data[0] == '\t')
		return true;
	if (prof_text_starts(rest, "PERF_RECORD_")) /* after a thread id */
		return false;
	if (word.data > line.data)
		return prof_text_ends(rest, ")") ||
		       (rest.len && word.data + word.len - line.data >= ADDRESS_WIDTH);
	/* Pasted text may have lost its indentation. */
	return prof_text_ends(rest, ")") && prof_script_find_module(rest) &&
	       !prof_is_digit(rest.data[0]);
}

static bool is_extra(struct prof_text line)
{
	return line.data[0] == '|' || prof_text_starts(line, "\t\t") ||
	       prof_text_starts(line, " 0x") || !prof_script_without_extras(line).len ||
	       prof_script_is_source(line);
}

/* Tells a thread id from the end of a name like "worker 3". */
static bool is_padded(const struct prof_script_header *header)
{
	return header->pid.len || !header->comm.len ||
	       header->who.len - header->comm.len > TID_WIDTH;
}

static enum prof_script_line kind_of(const struct prof_script_header *header)
{
	return header->side_band.len ? PROF_SCRIPT_SIDE_BAND : PROF_SCRIPT_HEADER;
}

/* Reads the line as a header without a time. True if it has the fields of the layout. */
static bool fits_untimed(const struct prof_script_layout *layout, struct prof_text line,
			 struct prof_script_header *header)
{
	prof_script_header_untimed(line, header);
	if (!layout->has_tid && !is_padded(header)) {
		header->comm = header->who;
		header->tid.len = 0;
	}
	return layout->has_headers && !layout->has_time && line.data[0] != '\t' &&
	       (header->event.len || !layout->has_event) && (header->tid.len || !layout->has_tid);
}

bool prof_script_comment_is_header(const struct prof_script_layout *layout, struct prof_text line,
				   struct prof_text next, struct prof_script_header *header)
{
	if (!prof_text_starts(next, "\t") || !is_frame(without_cr(next)))
		return false;
	line = without_cr(line);
	return layout->has_time ? prof_script_header_timed(line, header)
				: fits_untimed(layout, line, header);
}

enum prof_script_line prof_script_classify(const struct prof_script_layout *layout,
					   struct prof_text line, struct prof_script_header *header)
{
	line = without_cr(line);
	if (!line.len || !prof_text_trim(line).len)
		return PROF_SCRIPT_BLANK;
	if (line.data[0] == '\t' && is_frame(line))
		return PROF_SCRIPT_FRAME;
	if (prof_text_starts(line, "# ") || prof_text_is(line, "#"))
		return PROF_SCRIPT_COMMENT;
	if (layout->has_time && line.data[0] != '|' && prof_script_header_timed(line, header))
		return kind_of(header);
	if (line.data[0] == '#')
		return PROF_SCRIPT_COMMENT;
	if (is_extra(line))
		return PROF_SCRIPT_EXTRA;
	if ((layout->has_time || layout->has_chains) && is_frame(line))
		return PROF_SCRIPT_FRAME;

	if (fits_untimed(layout, line, header) || header->side_band.len)
		return kind_of(header);
	/* perf appends further fields to a call chain after one space. */
	if (line.data[0] == ' ' && layout->has_chains)
		return PROF_SCRIPT_EXTRA;
	return PROF_SCRIPT_MALFORMED;
}

/* The next line that is not blank; its data is NULL if no whole one is left. */
static struct prof_text next_line(struct prof_text *rest, bool ended)
{
	while (rest->data) {
		struct prof_text line = without_cr(prof_text_cut(rest, '\n'));
		if (prof_text_trim(line).len && (rest->data || ended))
			return line;
	}
	return *rest;
}

/* Fills in the layout from a sample's first line and the next. False if they are not perf's. */
static bool learn(struct prof_text line, struct prof_text next, struct prof_script_layout *layout)
{
	struct prof_script_header header, other;
	bool has_time = prof_script_header_timed(line, &header);
	if (!has_time)
		prof_script_header_untimed(line, &header);
	bool chain_follows = next.data && is_frame(next) &&
			     !prof_script_header_timed(next, &other) &&
			     (next.data[0] == '\t' || (!header.frame.len && line.data[0] != ' '));
	*layout = (struct prof_script_layout){
		.has_headers = true,
		.has_time = has_time,
		.has_event = header.event.len > 0,
		.has_tid = header.tid.len && (has_time || is_padded(&header)),
		.has_chains = chain_follows || (!header.frame.len && line.data[0] != ' '),
		.has_modules = prof_text_ends(prof_text_trim(chain_follows ? next : line), ")"),
		.first_event = header.event,
	};
	if (has_time && header.event.len && header.tid.len)
		return true;
	if (chain_follows)
		return has_time || header.event.len || next.data[0] == '\t';
	return header.frame.len &&
	       (has_time || line.data[0] == ' ' || header.tid.len || header.event.len);
}

enum prof_script_guess prof_script_layout_find(struct prof_text text, bool ended,
					       struct prof_script_layout *layout)
{
	static const struct prof_script_layout any = { .has_headers = true, .has_time = true };
	enum prof_script_guess guess = PROF_SCRIPT_UNDECIDED;
	unsigned bare_chains = 0;
	*layout = any;
	for (const char *previous_end = NULL;;) {
		struct prof_text line = next_line(&text, ended);
		if (!line.data)
			return bare_chains && ended ? PROF_SCRIPT_FOUND : guess;
		struct prof_script_header header;
		enum prof_script_line kind = prof_script_classify(&any, line, &header);
		/* A thread's name that starts with "#". perf's own comments start with "# ". */
		if (kind == PROF_SCRIPT_COMMENT && text.data && prof_text_starts(text, "\t") &&
		    line.len > 1 &&
		    (line.data[1] != ' ' || prof_script_header_timed(line, &header)))
			kind = PROF_SCRIPT_HEADER;
		if (kind == PROF_SCRIPT_FRAME && line.data[0] == '\t') {
			/* One chain without a header may be the end of a sample that was cut. */
			bare_chains += !previous_end || line.data - previous_end > 2 ||
				       prof_text_starts(prof_text_between(previous_end, line.data),
							"\n\n");
			*layout = (struct prof_script_layout){ .has_chains = true,
							       .has_modules =
								       prof_text_ends(line, ")") };
			if (bare_chains == 2)
				return PROF_SCRIPT_FOUND;
		} else if (kind == PROF_SCRIPT_SIDE_BAND || prof_text_is(line, "# ========")) {
			guess = PROF_SCRIPT_EMPTY;
		} else if (kind != PROF_SCRIPT_COMMENT && kind != PROF_SCRIPT_EXTRA) {
			struct prof_text next = next_line(&text, ended);
			if (!next.data && !ended)
				return guess;
			return learn(line, next, layout) || guess == PROF_SCRIPT_EMPTY
				       ? PROF_SCRIPT_FOUND
				       : PROF_SCRIPT_FOREIGN;
		}
		previous_end = line.data + line.len;
	}
}
