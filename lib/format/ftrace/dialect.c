#include "format/ftrace/dialect.h"

#include "base/find.h"
#include "base/hash.h"

/* An operation is known by its cookie, and by its track or else its name. */
static struct prof_mark_sense sense(const struct prof_record *mark)
{
	struct prof_attr edge, cookie, track = { .value = mark->stack[0]->name->text };
	if (!prof_find_word(mark->attrs, ";cookie:=") ||
	    !prof_attrs_find(mark->attrs, "async", &edge) ||
	    !prof_attrs_find(mark->attrs, "cookie", &cookie))
		return (struct prof_mark_sense){ 0 };
	if (prof_find_word(mark->attrs, ";track="))
		prof_attrs_find(mark->attrs, "track", &track);
	return (struct prof_mark_sense){
		.kind = prof_text_is(edge.value, "begin") ? PROF_SENSE_BEGIN : PROF_SENSE_END,
		.has_bare_end = true,
		.operation = prof_hash_int(prof_hash(cookie.value.data, cookie.value.len)) ^
			     prof_hash(track.value.data, track.value.len),
	};
}

const struct prof_dialect prof_ftrace_dialect = { .sense = sense };
