/* Flame charts: a strip for each thread, with time running from left to right. */
#ifndef PROF_REPORT_FLAME_CHART_H
#define PROF_REPORT_FLAME_CHART_H
#include "report/flame/flame.h"

struct prof_sink *prof_flame_chart_new(const struct prof_flame_options *options,
				       const struct prof_metric_choice *choice,
				       struct prof_output *out);
#endif
