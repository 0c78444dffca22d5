/* A Chrome trace's V8 CPU profile is in the stream twice: as samples, and as the marks that they
 * were decoded from. No filter can edit those marks, and a part of them cannot be read. So a filter
 * that may change the samples drops the marks, and prof-emit-chrome then draws the samples. */
#ifndef PROF_FILTER_EMBEDDED_H
#define PROF_FILTER_EMBEDDED_H
#include "format/chrome/vocabulary.h"

static inline bool prof_is_embedded_profile(const struct prof_record *rec)
{
	static const char member[] = "\"cpuProfile\"";
	return rec->kind == PROF_MARK && rec->depth == 1 && rec->attrs.len &&
	       prof_chrome_is_profile_name(rec->stack[0]->name->text) &&
	       (prof_text_starts(rec->attrs, "ph=P;") ||
		memmem(rec->attrs.data, rec->attrs.len, member, strlen(member)));
}
#endif
