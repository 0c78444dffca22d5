/* --to, for filters that can write any format that has an emitter. */
#ifndef PROF_FORMAT_EMIT_OPTION_H
#define PROF_FORMAT_EMIT_OPTION_H
#include "format/format.h"

PROF_OPTION_PARSER(prof_option_emitted_format); /* const struct prof_format * */
#define PROF_TO_OPTION(format)                                         \
	{                                                              \
		0, "to", "FORMAT", prof_option_emitted_format, format, \
			"write this format, not a stream"              \
	}

/* What a file in an emitted format is like. */
struct prof_file_type {
	const char *format, *extension;
	bool is_binary, is_gzipped;
};

const struct prof_file_type *prof_file_type_of(const struct prof_format *format);
#endif
