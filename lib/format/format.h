/* What a format offers. Each has a folder that defines one of these, and format/table.c lists
 * them all: detection, --from, --help, round trips and fuzzing walk that table. */
#ifndef PROF_FORMAT_FORMAT_H
#define PROF_FORMAT_FORMAT_H
#include "base/input.h"
#include "base/output.h"
#include "format/request.h"
#include "record/sink.h"

#define PROF_PROBE_SIZE PROF_BUFFER_SIZE(256 << 10)

struct prof_format {
	const char *name;
	/* Looks at the window, which holds PROF_PROBE_SIZE bytes or more unless the input has
	 * ended. It is empty for a directory. A probe may accept a file only to explain why not to
	 * read it. */
	bool (*probe)(const struct prof_input *in);
	/* Puts the input's records, without ending the input. An error needs no file name. */
	int (*decode)(struct prof_input *in, const struct prof_request *request,
		      struct prof_sink *sink, struct prof_error *err);
	/* The emitter with its default options, or NULL. */
	struct prof_sink *(*emit)(struct prof_output *out);
	/* The input options that it follows, as names between spaces; or NULL. */
	const char *options;
	/* A pattern for the names that say a file is in this format, or NULL. Unless `what` is
	 * NULL, nothing else is written to such a name. */
	const char *file_names, *what;
	const char *extension;	    /* for the files that we name, if it has an emitter */
	bool is_binary, is_gzipped; /* as emitted */
	bool has_vague_addresses;   /* they may be offsets in a file, and nothing says so */
	bool reads_directories;
	bool is_lines; /* of text, each ended by LF or CRLF */
	/* Its probe is sure from a few bytes, so a slow pipe need not deliver PROF_PROBE_SIZE. */
	bool live;
};

/* Ends in NULL. */
extern const struct prof_format *const prof_formats[];

const struct prof_format *prof_format_named(const char *name);
/* Appends the names of the formats, or of those that have an emitter, and returns the string. */
const char *prof_formats_list(struct prof_buf *list, bool only_emitted, const char *separator);
/* Parsers of a const struct prof_format *. */
PROF_OPTION_PARSER(prof_option_format);
PROF_OPTION_PARSER(prof_option_emitted_format);
#define PROF_TO_OPTION(format)                                         \
	{                                                              \
		0, "to", "FORMAT", prof_option_emitted_format, format, \
			"write this format, not a stream"              \
	}

/* Decodes an open input, and ends it. Returns its format, or NULL on failure. */
const struct prof_format *prof_decode(struct prof_input *in, const struct prof_request *request,
				      struct prof_sink *sink, struct prof_error *err);
#endif
