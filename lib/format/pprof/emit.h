/* The pprof emitters. Open their outputs with gzip. */
#ifndef PROF_FORMAT_PPROF_EMIT_H
#define PROF_FORMAT_PPROF_EMIT_H
#include "base/files.h"
#include "record/sink.h"

struct prof_sink *prof_pprof_emitter_new(struct prof_output *out);

/* A file for each process. Zero it and set the directory, which is made if need be. */
struct prof_pprof_split {
	const char *directory;
	struct prof_files files;
};

/* When it finishes, the files are written beside their places. */
struct prof_sink *prof_pprof_splitter_new(struct prof_pprof_split *split);
#endif
