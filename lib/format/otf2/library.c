#include "format/otf2/library.h"

#include <pthread.h>

/* Old archives hold the Omp events and Callsite, and so must their copies. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static _Thread_local OTF2_ErrorCode first_complaint;

static OTF2_ErrorCode hear_complaint(void *context, const char *file, uint64_t line,
				     const char *function, OTF2_ErrorCode code, const char *format,
				     va_list arguments)
{
	(void)context, (void)file, (void)line, (void)function, (void)format, (void)arguments;
	/* Warnings have negative codes. */
	if (first_complaint == OTF2_SUCCESS && code > OTF2_SUCCESS)
		first_complaint = code;
	return code;
}

static void take_over_complaints(void)
{
	OTF2_Error_RegisterCallback(hear_complaint, NULL);
}

void prof_otf2_listen(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, take_over_complaints);
	first_complaint = OTF2_SUCCESS;
}

int prof_otf2_check(OTF2_ErrorCode code, struct prof_error *err)
{
	if (first_complaint != OTF2_SUCCESS)
		code = first_complaint;
	return code == OTF2_SUCCESS ? 0 : prof_fail(err, "%s", OTF2_Error_GetDescription(code));
}

#define CONVERSIONS(name, c_type, member, stored, form)                                  \
	typedef c_type c_##name;                                                         \
	__attribute__((unused)) static union prof_otf2_cell pack_##name(c_##name field)  \
	{                                                                                \
		return (union prof_otf2_cell){ .member = field };                        \
	}                                                                                \
	__attribute__((unused)) static c_##name unpack_##name(union prof_otf2_cell cell) \
	{                                                                                \
		return cell.member;                                                      \
	}
PROF_OTF2_TYPES(CONVERSIONS)

#define PARAMETER(kind, index, type, key) , c_##type field##index
#define PACK(kind, index, type, key) fields[index] = pack_##type(field##index);
#define ARGUMENT(kind, index, type, key) , unpack_##type(fields[index])

#define EVENT_CALLBACK(name, ...)                                                              \
	static OTF2_CallbackCode on_##name(                                                    \
		OTF2_LocationRef location, OTF2_TimeStamp tick, uint64_t position, void *data, \
		OTF2_AttributeList *list PROF_OTF2_EACH(PARAMETER, name, __VA_ARGS__))         \
	{                                                                                      \
		struct prof_otf2_event_receiver *receiver = data;                              \
		struct prof_otf2_event event = { .kind = PROF_OTF2_##name, .tick = tick };     \
		union prof_otf2_cell *fields = event.fields;                                   \
		(void)location, (void)position, (void)fields;                                  \
		PROF_OTF2_EACH(PACK, name, __VA_ARGS__)                                        \
		return receiver->receive(receiver, &event, list);                              \
	}
PROF_OTF2_EVENTS(EVENT_CALLBACK)

#define DEFINITION_CALLBACK(name, number, layout, ...)                        \
	static OTF2_CallbackCode on_##name(                                   \
		void *data PROF_OTF2_EACH(PARAMETER, name, __VA_ARGS__))      \
	{                                                                     \
		struct prof_otf2_definition_receiver *receiver = data;        \
		union prof_otf2_cell fields[PROF_OTF2_MAX_FIELDS];            \
		PROF_OTF2_EACH(PACK, name, __VA_ARGS__)                       \
		return receiver->receive(receiver, PROF_OTF2_##name, fields); \
	}
PROF_OTF2_DEFINITIONS(DEFINITION_CALLBACK)

OTF2_ErrorCode prof_otf2_receive_events(OTF2_EvtReader *reader,
					struct prof_otf2_event_receiver *receiver)
{
	OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
	if (!callbacks)
		return OTF2_ERROR_ENOMEM;
#define SET_EVENT(name, ...) OTF2_EvtReaderCallbacks_Set##name##Callback(callbacks, on_##name);
	PROF_OTF2_EVENTS(SET_EVENT)
	OTF2_ErrorCode code = OTF2_EvtReader_SetCallbacks(reader, callbacks, receiver);
	OTF2_EvtReaderCallbacks_Delete(callbacks);
	return code;
}

OTF2_ErrorCode prof_otf2_receive_definitions(OTF2_GlobalDefReader *reader,
					     struct prof_otf2_definition_receiver *receiver)
{
	OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
	if (!callbacks)
		return OTF2_ERROR_ENOMEM;
#define SET_DEFINITION(name, ...) \
	OTF2_GlobalDefReaderCallbacks_Set##name##Callback(callbacks, on_##name);
	PROF_OTF2_DEFINITIONS(SET_DEFINITION)
	OTF2_ErrorCode code = OTF2_GlobalDefReader_SetCallbacks(reader, callbacks, receiver);
	OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
	return code;
}

OTF2_ErrorCode prof_otf2_write_event(OTF2_EvtWriter *writer, OTF2_AttributeList *list,
				     const struct prof_otf2_event *event)
{
	for (uint32_t i = 0; i < event->attribute_count; i++) {
		const struct prof_otf2_attribute *attribute = &event->attributes[i];
		OTF2_ErrorCode code = OTF2_AttributeList_AddAttribute(
			list, attribute->id, (OTF2_Type)attribute->type,
			prof_otf2_number_value(attribute->type, attribute->number));
		if (code != OTF2_SUCCESS)
			return code;
	}
	if (!event->attribute_count)
		list = NULL;

	const union prof_otf2_cell *fields = event->fields;
	switch (event->kind) {
#define WRITE_EVENT(name, ...)                \
	case PROF_OTF2_##name:                \
		return OTF2_EvtWriter_##name( \
			writer, list, event->tick PROF_OTF2_EACH(ARGUMENT, name, __VA_ARGS__));
		PROF_OTF2_EVENTS(WRITE_EVENT)
	default:
		return OTF2_ERROR_INVALID_RECORD;
	}
}

OTF2_ErrorCode prof_otf2_write_definition(OTF2_GlobalDefWriter *writer, enum prof_otf2_kind kind,
					  const union prof_otf2_cell *fields)
{
	switch (kind) {
#define WRITE_DEFINITION(name, number, layout, ...)      \
	case PROF_OTF2_##name:                           \
		return OTF2_GlobalDefWriter_Write##name( \
			writer PROF_OTF2_EACH(ARGUMENT, name, __VA_ARGS__));
		PROF_OTF2_DEFINITIONS(WRITE_DEFINITION)
	default:
		return OTF2_ERROR_INVALID_RECORD;
	}
}
