/* The profiles of LLVM's LNT: V1, V2, the same model as YAML, and reports that hold profiles. */
#ifndef PROF_FORMAT_LNT_LNT_H
#define PROF_FORMAT_LNT_LNT_H
#include "format/format.h"

enum prof_lnt_encoding {
	PROF_LNT_V2,
	PROF_LNT_V1,
	PROF_LNT_YAML,
};

/* Zeroed is the default. */
struct prof_lnt_options {
	enum prof_lnt_encoding encoding;
	double min_share; /* the share of some total below which a function is left out */
	const char *objdump;
};

extern const struct prof_format prof_lnt_format;

struct prof_sink *prof_lnt_emitter_new(const struct prof_lnt_options *options,
				       struct prof_output *out);
#endif
