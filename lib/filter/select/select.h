/* Selects records by their thread and attrs, and takes attrs off them. */
#ifndef PROF_FILTER_SELECT_SELECT_H
#define PROF_FILTER_SELECT_SELECT_H
#include "filter/patterns.h"
#include "record/sink.h"

struct prof_selection {
	struct prof_patterns threads;	    /* one must match */
	struct prof_patterns attrs;	    /* all must match */
	struct prof_patterns dropped_attrs; /* KEY=RE drops the record, and KEY only the attr */
};

/* The patterns are compiled, and must outlive the sink. Without any it returns `next` itself. */
struct prof_sink *prof_select_new(struct prof_selection *selection, struct prof_sink *next);
/* 1 or 0. It suits a request's wants_thread. */
int prof_selection_has_thread(void *selection, const struct prof_thread *thread,
			      struct prof_error *err);
#endif
