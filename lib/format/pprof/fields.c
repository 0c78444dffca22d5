#include "format/pprof/fields.h"

#include "base/unit.h"
#include "record/anonymous.h"

struct prof_text prof_pprof_unit(struct prof_text unit)
{
	const struct prof_unit *known = prof_unit_find(unit);
	return known ? prof_text_of(known->long_name) : unit;
}

const struct prof_name *prof_pprof_nameless(const struct prof_frame *frame)
{
	return frame->file ? prof_name_anonymous(frame->file, frame->start_line)
			   : prof_name_unresolved(prof_name_text(frame->module));
}
