/* The table of prof-busy. */
#ifndef PROF_REPORT_BUSY_H
#define PROF_REPORT_BUSY_H
#include "base/pattern.h"
#include "record/sink.h"
#include "report/table.h"

struct prof_busy_options {
	enum {
		PROF_BUSY_BY_THREAD,
		PROF_BUSY_BY_PROCESS,
		PROF_BUSY_BY_INPUT,
		PROF_BUSY_BY_DEFAULT
	} by;
	struct prof_pattern *overlap; /* or NULL */
	enum prof_table_format format;
};

struct prof_sink *prof_busy_report_new(const struct prof_busy_options *options,
				       struct prof_output *out);
#endif
