/* otf2-bits ANCHOR: prints, through libotf2 alone, the tick and the exact bits of every attribute
 * of an enter or leave and of every metric value. otf2-print rounds floats. */
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>

static OTF2_CallbackCode on_span(OTF2_LocationRef location, OTF2_TimeStamp tick, void *data,
				 OTF2_AttributeList *list, OTF2_RegionRef region)
{
	OTF2_AttributeRef id;
	OTF2_Type type;
	OTF2_AttributeValue value;
	(void)data;
	printf("%" PRIu64 " %" PRIu64 " region %" PRIu32, location, tick, region);
	while (OTF2_AttributeList_GetNumberOfElements(list)) {
		OTF2_AttributeList_PopAttribute(list, &id, &type, &value);
		if (type == OTF2_TYPE_FLOAT)
			printf(" float:%" PRIx32, value.uint32);
		if (type == OTF2_TYPE_DOUBLE)
			printf(" double:%" PRIx64, value.uint64);
	}
	putchar('\n');
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric(OTF2_LocationRef location, OTF2_TimeStamp tick, void *data,
				   OTF2_AttributeList *list, OTF2_MetricRef metric, uint8_t count,
				   const OTF2_Type *types, const OTF2_MetricValue *values)
{
	(void)data, (void)list;
	printf("%" PRIu64 " %" PRIu64 " metric %" PRIu32, location, tick, metric);
	for (unsigned i = 0; i < count; i++)
		printf(" %d:%" PRIx64, types[i], values[i].unsigned_int);
	putchar('\n');
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location(void *reader, OTF2_LocationRef id, OTF2_StringRef name,
				     OTF2_LocationType type, uint64_t events,
				     OTF2_LocationGroupRef group)
{
	uint64_t count;
	(void)name, (void)type, (void)group;
	if (!events)
		return OTF2_CALLBACK_SUCCESS;
	OTF2_Reader_SelectLocation(reader, id);
	OTF2_DefReader *tables = OTF2_Reader_GetDefReader(reader, id);
	return OTF2_Reader_ReadAllLocalDefinitions(reader, tables, &count) ||
			       OTF2_Reader_CloseDefReader(reader, tables) ||
			       !OTF2_Reader_GetEvtReader(reader, id)
		       ? OTF2_CALLBACK_ERROR
		       : OTF2_CALLBACK_SUCCESS;
}

int main(int argc, char **argv)
{
	uint64_t count;
	OTF2_Reader *reader = argc == 2 ? OTF2_Reader_Open(argv[1]) : NULL;
	if (!reader || OTF2_Reader_SetSerialCollectiveCallbacks(reader))
		return 1;
	OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
	OTF2_GlobalDefReaderCallbacks *locations = OTF2_GlobalDefReaderCallbacks_New();
	OTF2_GlobalDefReaderCallbacks_SetLocationCallback(locations, on_location);
	OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, locations, reader);
	OTF2_GlobalDefReaderCallbacks_Delete(locations);
	if (OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count))
		return 1;

	OTF2_GlobalEvtReader *events = OTF2_Reader_GetGlobalEvtReader(reader);
	OTF2_GlobalEvtReaderCallbacks *callbacks = OTF2_GlobalEvtReaderCallbacks_New();
	OTF2_GlobalEvtReaderCallbacks_SetEnterCallback(callbacks, on_span);
	OTF2_GlobalEvtReaderCallbacks_SetLeaveCallback(callbacks, on_span);
	OTF2_GlobalEvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
	OTF2_Reader_RegisterGlobalEvtCallbacks(reader, events, callbacks, NULL);
	OTF2_GlobalEvtReaderCallbacks_Delete(callbacks);
	return OTF2_Reader_ReadAllGlobalEvents(reader, events, &count) || OTF2_Reader_Close(reader);
}
