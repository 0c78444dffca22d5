/* Tells an input's format by its content, and decodes it. */
#include "format/foreign.h"
#include "format/format.h"
#include "format/stream/stream.h"
#include "record/inputs.h"
#include "record/meta.h"

static const struct prof_format *probe(const struct prof_input *in, bool only_live)
{
	for (const struct prof_format *const *row = prof_formats; *row; row++) {
		const struct prof_format *format = *row;
		if ((format->live || !only_live) &&
		    (format->reads_directories || !in->is_directory) && format->probe(in))
			return format;
	}
	return NULL;
}

/* Fills the window for the probes, unless a slow pipe is recognised sooner. */
static int look_ahead(struct prof_input *in, const struct prof_format **format,
		      struct prof_error *err)
{
	while (!in->ended && prof_input_window(in).len < PROF_PROBE_SIZE) {
		if (prof_input_is_idle(in)) {
			if (!*format)
				*format = probe(in, true);
			if (*format && (*format)->live)
				return 0;
		}
		if (prof_input_fill(in, prof_input_window(in).len + 1, err) < 0)
			return -1;
	}
	if (!*format)
		*format = probe(in, false);
	return 0;
}

static bool is_utf16(struct prof_text start)
{
	if (prof_text_starts(start, "\xff\xfe") || prof_text_starts(start, "\xfe\xff"))
		return true;
	if (start.len < 16)
		return false;
	size_t zero = start.data[0] != '\0';
	for (size_t i = 0; i < 16; i++)
		if (i % 2 == zero ? start.data[i] != '\0' : start.data[i] < '\t')
			return false;
	return true;
}

/* Read as one line, such text would give a wrong number. JSON and binary data may hold any CR. */
static bool has_bare_returns(struct prof_text start, const struct prof_format *format)
{
	start = prof_text_trim(start);
	return (!format || format->is_lines) && memchr(start.data, '\r', start.len) &&
	       !memchr(start.data, '\n', start.len) && !memchr(start.data, '\0', start.len);
}

/* True if it holds only blank lines and comments, as is left when grep finds no record. */
static bool holds_nothing(const struct prof_input *in)
{
	for (struct prof_text rest = prof_input_window(in); rest.data;) {
		struct prof_text line = prof_text_trim(prof_text_cut(&rest, '\n'));
		if (line.len && line.data[0] != '#')
			return false;
	}
	return in->ended;
}

static int choose_format(struct prof_input *in, const struct prof_format **format,
			 struct prof_error *err)
{
	/* A cut in the packed data is for the decoder to allow, so here it is only noticed. */
	in->allow_cut = true;
	if (look_ahead(in, format, err) < 0)
		return -1;
	in->allow_cut = false;
	struct prof_text start = prof_input_window(in);
	if (in->is_directory)
		return *format && (*format)->reads_directories
			       ? 0
			       : prof_fail_file(err, in->name,
						"is a directory, with no trace in it");
	if ((!*format || !start.len) && prof_input_check_cut(in, err) < 0)
		return -1;
	if (!prof_text_trim(start).len && in->ended)
		return prof_fail_byte(err, 0,
				      in->is_regular ? "the file is empty"
						     : "nothing came: the program before this one "
						       "failed, or let no line through");
	if (is_utf16(start))
		return prof_fail_byte(
			err, 0, "the text is UTF-16; convert it with iconv -f UTF-16 -t UTF-8");
	if (has_bare_returns(start, *format))
		return prof_fail_line(err, 1,
				      "lines end in CR alone; convert them with tr '\\r' '\\n'");
	if (!*format && holds_nothing(in))
		*format = &prof_stream_format;
	if (*format)
		return 0;
	const struct prof_foreign *foreign = prof_foreign_like(start);
	return foreign ? prof_foreign_fail(foreign, err)
		       : prof_fail_byte(err, 0,
					"not a known profile or trace format (--from names one)");
}

/* A stream says these things itself. */
static int introduce(const struct prof_input *in, const struct prof_format *format,
		     struct prof_sink *sink, struct prof_error *err)
{
	if (format == &prof_stream_format)
		return 0;
	if (prof_put_meta_text(sink, "format", NULL, "name", prof_text_of(format->name), err) < 0)
		return -1;
	return in->path ? prof_put_input(sink, in->path, err) : 0;
}

const struct prof_format *prof_decode(struct prof_input *in, const struct prof_request *request,
				      struct prof_sink *sink, struct prof_error *err)
{
	const struct prof_format *format = request->format;
	if (choose_format(in, &format, err) < 0) {
		prof_error_in(err, in->name);
		return NULL;
	}
	const struct prof_foreign *foreign =
		request->format ? NULL : prof_foreign_like(prof_input_window(in));
	if (introduce(in, format, sink, err) == 0 && format->decode(in, request, sink, err) >= 0 &&
	    prof_input_check_cut(in, err) == 0 && prof_sink_end_input(sink, err) == 0 &&
	    prof_memory_check(err) == 0)
		return format;
	if (foreign && *foreign->starts && !err->file[0])
		prof_foreign_fail(foreign, err);
	/* A cut or a failed allocation is the true cause of whatever went wrong after it. */
	prof_input_check_cut(in, err);
	if (prof_memory_check(err) < 0 || in->is_directory)
		prof_error_at(err, PROF_PLACE_NONE, 0);
	else if (in->line)
		prof_error_at(err, PROF_PLACE_LINE, in->line);
	prof_error_at(err, PROF_PLACE_BYTE, prof_input_offset(in));
	prof_error_in(err, in->name);
	return NULL;
}
