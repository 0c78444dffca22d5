/* Flame graphs and flame charts as SVG. */
#ifndef PROF_REPORT_FLAME_FLAME_H
#define PROF_REPORT_FLAME_FLAME_H
#include "analysis/cost.h"
#include "base/output.h"
#include "report/sides.h"

struct prof_flame_options {
	const char *title; /* or NULL */
	uint64_t width;	   /* pixels */
	double min_width;  /* pixels */
	bool inverted;	   /* roots at the top */
	bool reverse;	   /* stacks are joined from the leaf */
	bool differential; /* there is a base */
	bool normalize;
	bool chart;
};

#define PROF_FLAME_DEFAULTS                     \
	{                                       \
		.width = 1200, .min_width = 0.1 \
	}

/* The sink for one profile. Put it behind prof_cost_of_one with the same choice. */
struct prof_sink *prof_flame_new(const struct prof_flame_options *options,
				 const struct prof_metric_choice *choice, struct prof_output *out);
/* Draws stacks that are already summed by name. */
int prof_flame_write(const struct prof_flame_options *options, struct prof_sides *sides,
		     const struct prof_metric *metric, struct prof_output *out,
		     struct prof_error *err);
#endif
