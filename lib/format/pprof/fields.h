/* What pprof's decoder and emitter agree on. Besides the metas of record/meta.h they know:
 *
 *   profile  start:=NS;duration:=NS;doc_url=...;default_metric=NAME;system_names=same;
 *            drop_frames=RE;keep_frames=RE
 *   metric, period   pprof_type=...;pprof_unit=...   where the file spelled them otherwise
 *   process  pooled:=true   its threads are interchangeable, and get no labels
 *   mapping  has=LETTERS    pprof's flags, unless they follow from the frames
 */
#ifndef PROF_FORMAT_PPROF_FIELDS_H
#define PROF_FORMAT_PPROF_FIELDS_H
#include "base/wire.h"
#include "format/pprof/profile.pb-c.h"
#include "record/frame.h"

enum prof_pprof_profile_field {
	PROF_PPROF_SAMPLE_TYPE = 1,
	PROF_PPROF_SAMPLE = 2,
	PROF_PPROF_MAPPING = 3,
	PROF_PPROF_LOCATION = 4,
	PROF_PPROF_FUNCTION = 5,
	PROF_PPROF_STRING = 6,
	PROF_PPROF_PERIOD_TYPE = 11,
	PROF_PPROF_COMMENT = 13,
	PROF_PPROF_LAST_FIELD = 15,
};

enum prof_pprof_sample_field {
	PROF_PPROF_SAMPLE_LOCATION = 1,
	PROF_PPROF_SAMPLE_VALUE = 2,
	PROF_PPROF_SAMPLE_LABEL = 3,
};

/* A mapping's flags. In its meta, bit N is letter N. */
enum prof_pprof_has {
	PROF_PPROF_HAS_FUNCTIONS = 1,
	PROF_PPROF_HAS_FILES = 2,
	PROF_PPROF_HAS_LINES = 4,
	PROF_PPROF_HAS_INLINING = 8,
};
#define PROF_PPROF_HAS_LETTERS "nfli"

/* The attr after a numeric label KEY that holds its unit is KEY followed by this. */
#define PROF_PPROF_UNIT_SUFFIX ".unit"

/* The module of a location without a mapping, if a mapping without a file could be taken for its.
 */
#define PROF_PPROF_UNMAPPED "[unknown]"

/* pprof's spelling of one of our units. */
struct prof_text prof_pprof_unit(struct prof_text unit);
/* What we call a frame whose function has no name. */
const struct prof_name *prof_pprof_nameless(const struct prof_frame *frame);

/* As a start line: the function has code from this file, but is not declared there. */
#define PROF_PPROF_BORROWED_FILE (-1)
#endif
