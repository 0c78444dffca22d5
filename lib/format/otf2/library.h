/* libotf2's function for each kind of record, behind one call for all kinds, and its errors. */
#ifndef PROF_FORMAT_OTF2_LIBRARY_H
#define PROF_FORMAT_OTF2_LIBRARY_H
#include "base/error.h"
#include "format/otf2/kinds.h"

/* Keeps the library from printing, and forgets what it has told this thread so far. */
void prof_otf2_listen(void);
/* Fails with the first complaint since then. Some failed writes are reported in no other way. */
int prof_otf2_check(OTF2_ErrorCode code, struct prof_error *err);

/* These start the user data of the callbacks. Arrays are lent for the call. */
struct prof_otf2_event_receiver {
	/* The event is whole but for its attributes. */
	OTF2_CallbackCode (*receive)(struct prof_otf2_event_receiver *self,
				     struct prof_otf2_event *event, OTF2_AttributeList *attributes);
};
struct prof_otf2_definition_receiver {
	OTF2_CallbackCode (*receive)(struct prof_otf2_definition_receiver *self,
				     enum prof_otf2_kind kind, const union prof_otf2_cell *fields);
};

OTF2_ErrorCode prof_otf2_receive_events(OTF2_EvtReader *reader,
					struct prof_otf2_event_receiver *receiver);
OTF2_ErrorCode prof_otf2_receive_definitions(OTF2_GlobalDefReader *reader,
					     struct prof_otf2_definition_receiver *receiver);

/* `list` is empty, and is so again afterwards. */
OTF2_ErrorCode prof_otf2_write_event(OTF2_EvtWriter *writer, OTF2_AttributeList *list,
				     const struct prof_otf2_event *event);
OTF2_ErrorCode prof_otf2_write_definition(OTF2_GlobalDefWriter *writer, enum prof_otf2_kind kind,
					  const union prof_otf2_cell *fields);
#endif
