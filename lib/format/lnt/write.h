/* The writers of LNT's encodings. The model's text must be valid UTF-8, its counters in the order
 * of their names, each with a total, its shares in the order of their counters, and nothing
 * negative. */
#ifndef PROF_FORMAT_LNT_WRITE_H
#define PROF_FORMAT_LNT_WRITE_H
#include "base/output.h"
#include "format/lnt/model.h"

int prof_lnt_write_v1(const struct prof_lnt_model *model, struct prof_output *out,
		      struct prof_error *err);
/* No text may hold a newline, addresses may not fall, and a row may have only its function's
 * counters. */
int prof_lnt_write_v2(const struct prof_lnt_model *model, struct prof_output *out,
		      struct prof_error *err);
int prof_lnt_write_yaml(const struct prof_lnt_model *model, struct prof_output *out,
			struct prof_error *err);
#endif
