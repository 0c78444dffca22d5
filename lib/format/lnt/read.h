/* The readers of LNT's encodings. Each turns its input into a model, and that into records. */
#ifndef PROF_FORMAT_LNT_READ_H
#define PROF_FORMAT_LNT_READ_H
#include "base/input.h"
#include "format/lnt/model.h"
#include "record/sink.h"

#define prof_lnt_fail_joined(err, offset) \
	prof_fail_byte(err, offset,       \
		       "other data follows the profile; give each as a file of its own")

enum prof_lnt_values {
	PROF_LNT_VALUES_AUTO,
	PROF_LNT_VALUES_PERCENT,
	PROF_LNT_VALUES_ABSOLUTE,
};

/* Where a profile's records go. */
struct prof_lnt_target {
	struct prof_sink *sink;
	const char *file;		  /* for warnings */
	const struct prof_thread *thread; /* or NULL */
	enum prof_lnt_values values;
};

int prof_lnt_put_records(const struct prof_lnt_model *model, const struct prof_lnt_target *target,
			 struct prof_error *err);

bool prof_lnt_is_v1(struct prof_text start);
int prof_lnt_read_v1(struct prof_text file, const struct prof_lnt_target *target,
		     struct prof_error *err);

bool prof_lnt_is_v2(struct prof_text start);
int prof_lnt_read_v2(struct prof_text file, const struct prof_lnt_target *target,
		     struct prof_error *err);

bool prof_lnt_is_yaml(struct prof_text start);
int prof_lnt_read_yaml(struct prof_text file, const struct prof_lnt_target *target,
		       struct prof_error *err);

bool prof_lnt_is_report(struct prof_text start);
int prof_lnt_read_report(struct prof_input *in, const struct prof_lnt_target *target,
			 struct prof_error *err);
#endif
