/* What a format offers. Each has a folder that defines one of these, and format/table.c lists
 * them all: detection, --from, --help, round trips and fuzzing walk that table. */
#ifndef PROF_FORMAT_FORMAT_H
#define PROF_FORMAT_FORMAT_H
#include "base/input.h"
#include "base/option.h"
#include "base/output.h"
#include "record/sink.h"

#define PROF_PROBE_SIZE PROF_BUFFER_SIZE(256 << 10)

struct prof_format {
	const char *name;
	/* Looks at the window, which holds PROF_PROBE_SIZE bytes or more unless the input has
	 * ended. It is empty for a directory. A probe may accept a file only to explain why not to
	 * read it. */
	bool (*probe)(const struct prof_input *in);
	/* Puts the input's records, without ending the input. An error needs no file name. */
	int (*decode)(struct prof_input *in, struct prof_sink *sink, struct prof_error *err);
	/* The emitter with its default options, or NULL. */
	struct prof_sink *(*emit)(struct prof_output *out);
	/* Options that every program takes for this input, or NULL. Formats may share a table. */
	const struct prof_option *options;
	bool reads_directories;
	bool is_lines; /* of text, each ended by LF or CRLF */
	/* Its probe is sure from a few bytes, so a slow pipe need not deliver PROF_PROBE_SIZE. */
	bool live;
};

/* Ends in NULL. */
extern const struct prof_format *const prof_formats[];

const struct prof_format *prof_format_named(const char *name);
/* Decodes an open input as `format`, or if that is NULL as its content says, and ends it. */
int prof_decode(struct prof_input *in, const struct prof_format *format, struct prof_sink *sink,
		struct prof_error *err);
#endif
