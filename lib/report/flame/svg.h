#ifndef PROF_REPORT_FLAME_SVG_H
#define PROF_REPORT_FLAME_SVG_H
#include "report/flame/flame.h"
#include "report/flame/layout.h"

/* An empty layout that drops what the options call too thin. */
struct prof_flame_layout prof_flame_layout_for(const struct prof_flame_options *options);
/* Finishes the layout and writes the page. The metric is NULL for empty input. */
int prof_flame_write_svg(struct prof_flame_layout *layout, const struct prof_flame_options *options,
			 const struct prof_metric *metric, struct prof_output *out,
			 struct prof_error *err);
#endif
