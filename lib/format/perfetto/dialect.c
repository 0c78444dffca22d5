#include "format/perfetto/dialect.h"

#include "base/find.h"

/* A slice that is no span has the uuid of its track, or the id of a legacy event. So has a legacy
 * flow event, and an end's flow is a mark without a name. */
static struct prof_mark_sense sense(const struct prof_record *mark)
{
	struct prof_mark_sense sense = { 0 };
	bool is_begin = prof_find_word(mark->attrs, "slice=begin;");
	if (!is_begin && !prof_find_word(mark->attrs, "slice=end;")) {
		if (prof_find_word(mark->attrs, "flow.role=") &&
		    (prof_text_is(mark->stack[0]->name->text, "(end)") ||
		     (prof_attrs_uint(mark->attrs, "id", &sense.operation) &&
		      !prof_text_starts(mark->attrs, "ph="))))
			sense.kind = PROF_SENSE_ONLY_FLOW;
		return sense;
	}
	sense.has_bare_end = prof_attrs_uint(mark->attrs, "track", &sense.operation);
	if ((sense.has_bare_end || prof_attrs_uint(mark->attrs, "id", &sense.operation)) &&
	    !prof_find_word(mark->attrs, ";stop:="))
		sense.kind = is_begin ? PROF_SENSE_BEGIN : PROF_SENSE_END;
	return sense;
}

const struct prof_dialect prof_perfetto_dialect = { .sense = sense };
