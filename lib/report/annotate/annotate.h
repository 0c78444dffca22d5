/* The hottest functions, instruction by instruction or line by line. */
#ifndef PROF_REPORT_ANNOTATE_ANNOTATE_H
#define PROF_REPORT_ANNOTATE_ANNOTATE_H
#include "base/output.h"
#include "base/pattern.h"
#include "base/prefix-map.h"
#include "record/sink.h"

struct prof_annotate_options {
	enum {
		PROF_ANNOTATE_AUTO,
		PROF_ANNOTATE_INSTRUCTIONS,
		PROF_ANNOTATE_LINES,
	} view;
	enum {
		PROF_ANNOTATE_TEXT,
		PROF_ANNOTATE_TSV,
	} format;
	struct prof_pattern *functions; /* or NULL for all */
	uint64_t most_functions;	/* 0 for all */
	const char *metric;		/* to rank by, or NULL for the default */
	double min_share;		/* the share of its function that makes a row hot */
	uint64_t context;		/* rows shown around a hot one */
	bool shows_all;
	bool has_one_input;

	const char *objdump, *source_root; /* or NULL */
	struct prof_prefix_map prefixes;
};

/* The options must outlive the sink. */
struct prof_sink *prof_annotate_new(const struct prof_annotate_options *options,
				    struct prof_output *out);
#endif
