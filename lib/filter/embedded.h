/* A Chrome trace's CPU profile is in the stream twice: as samples, and as the marks or metas that
 * they were decoded from. No filter can edit those, and a part of them cannot be read. So a filter
 * that may change the samples drops them, and prof-emit-chrome then draws the samples. */
#ifndef PROF_FILTER_EMBEDDED_H
#define PROF_FILTER_EMBEDDED_H
#include "format/chrome/vocabulary.h"
#include "record/meta.h"

static inline bool prof_is_embedded_profile(const struct prof_record *rec)
{
	static const char member[] = "\"cpuProfile\"";
	if (rec->kind == PROF_META)
		return prof_meta_is(rec, "trace") &&
		       (prof_text_starts(rec->attrs, "samples:=") ||
			prof_text_starts(rec->attrs, "stackFrames:="));
	return rec->kind == PROF_MARK && rec->depth == 1 && rec->attrs.len &&
	       prof_chrome_is_profile_name(rec->stack[0]->name->text) &&
	       (prof_text_starts(rec->attrs, "ph=P;") || prof_text_holds(rec->attrs, member));
}
#endif
