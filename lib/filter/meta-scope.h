/* Whom a meta that has a thread describes. */
#ifndef PROF_FILTER_META_SCOPE_H
#define PROF_FILTER_META_SCOPE_H
#include "record/meta.h"

/* False if it describes the thread's whole process, as `process` and Chrome's process_name do. */
static inline bool prof_meta_describes_thread(const struct prof_record *rec)
{
	struct prof_attr name;
	if (!rec->thread || !rec->thread->tid->text.len || prof_meta_is(rec, "process"))
		return false;
	return !prof_attrs_find(rec->attrs, "name", &name) ||
	       prof_text_starts(name.value, "thread_");
}
#endif
