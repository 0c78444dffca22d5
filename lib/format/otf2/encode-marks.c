/* Marks that are no OTF2 event. Counters become Metric events, and flows and collectives MPI's. For
 * the rest OTF2 has no event that is just a name; the nearest is that a parameter takes the name as
 * its value. */
#include "format/otf2/encoder.h"

#define MARK PROF_TEXT("mark")

int prof_otf2_encode_foreign_mark(struct prof_otf2_encoder *encoder, const struct prof_record *rec,
				  struct prof_error *err)
{
	struct prof_text name = rec->depth ? rec->stack[rec->depth - 1]->name->text : PROF_TEXT("");
	struct prof_otf2_event *event = &encoder->line.event;
	rec = prof_upgrade_mark(&encoder->upgrade, rec);
	int is_linked = encoder->has_source || rec->value_count
				? 0
				: prof_otf2_traffic_note(&encoder->traffic, rec, encoder->location,
							 event->tick, err);
	if (is_linked < 0 ||
	    prof_otf2_sort_attrs(encoder, rec, PROF_OTF2_ParameterString, false, err) < 0)
		return -1;
	if (rec->value_count || is_linked)
		prof_otf2_add_text_attribute(encoder, MARK, name);
	if (rec->value_count)
		return prof_otf2_encode_readings(encoder, rec, err);

	PROF_OTF2_FIELD(event, ParameterString, parameter) =
		prof_otf2_register_parameter(&encoder->registry, MARK);
	PROF_OTF2_FIELD(event, ParameterString, value) =
		prof_otf2_define_string(encoder->defs, name);
	if (is_linked)
		*event = prof_otf2_traffic_stand_in(&encoder->traffic, event);
	return prof_otf2_add_event(encoder, event, err);
}
