/* otf2-loop ANCHOR [DIR]: the least that a program on libotf2 can do. On one thread it reads each
 * location's events and counts them, or with DIR copies them. It knows only the kinds of event in
 * the benchmark's trace, and writes no definitions. */
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>

#define MAX_LOCATIONS 4096
#define BARE(...) __VA_ARGS__

static OTF2_LocationRef locations[MAX_LOCATIONS];
static size_t location_count;
static uint64_t events;

#define CALLBACK(kind, parameters, arguments)                                              \
	static OTF2_CallbackCode on_##kind(OTF2_LocationRef location, OTF2_TimeStamp time, \
					   uint64_t position, void *writer,                \
					   OTF2_AttributeList *list BARE parameters)       \
	{                                                                                  \
		(void)location, (void)position;                                            \
		events++;                                                                  \
		if (writer)                                                                \
			OTF2_EvtWriter_##kind(writer, list, time BARE arguments);          \
		return OTF2_CALLBACK_SUCCESS;                                              \
	}
#define KINDS(X)                                                                   \
	X(Enter, (, uint32_t region), (, region))                                  \
	X(Leave, (, uint32_t region), (, region))                                  \
	X(MpiSend, (, uint32_t to, uint32_t comm, uint32_t tag, uint64_t size),    \
	  (, to, comm, tag, size))                                                 \
	X(MpiRecv, (, uint32_t from, uint32_t comm, uint32_t tag, uint64_t size),  \
	  (, from, comm, tag, size))                                               \
	X(MpiCollectiveBegin, (), ())                                              \
	X(MpiCollectiveEnd,                                                        \
	  (, uint8_t op, uint32_t comm, uint32_t root, uint64_t out, uint64_t in), \
	  (, op, comm, root, out, in))
KINDS(CALLBACK)

static OTF2_CallbackCode on_location(void *reader, OTF2_LocationRef id, OTF2_StringRef name,
				     OTF2_LocationType type, uint64_t count,
				     OTF2_LocationGroupRef group)
{
	(void)name, (void)type, (void)count, (void)group;
	if (location_count == MAX_LOCATIONS)
		return OTF2_CALLBACK_INTERRUPT;
	locations[location_count++] = id;
	OTF2_Reader_SelectLocation(reader, id);
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_ErrorCode find_locations(OTF2_Reader *reader)
{
	uint64_t count;
	OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
	OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
	OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
	OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, reader);
	OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
	return OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count);
}

static OTF2_FlushType flush(void *data, OTF2_FileType type, OTF2_LocationRef location, void *caller,
			    bool is_final)
{
	(void)data, (void)type, (void)location, (void)caller, (void)is_final;
	return OTF2_FLUSH;
}

static OTF2_Archive *open_copy(const char *directory)
{
	static const OTF2_FlushCallbacks flushing = { flush, NULL };
	OTF2_Archive *copy = OTF2_Archive_Open(
		directory, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
		OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
	OTF2_Archive_SetFlushCallbacks(copy, &flushing, NULL);
	if (OTF2_Archive_SetSerialCollectiveCallbacks(copy) || OTF2_Archive_OpenEvtFiles(copy))
		return NULL;
	return copy;
}

static OTF2_ErrorCode read_location(OTF2_Reader *reader, OTF2_LocationRef id, OTF2_Archive *copy)
{
	uint64_t count;
	OTF2_EvtReader *from = OTF2_Reader_GetEvtReader(reader, id);
	OTF2_EvtWriter *to = copy ? OTF2_Archive_GetEvtWriter(copy, id) : NULL;
	OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
#define SET(kind, ...) OTF2_EvtReaderCallbacks_Set##kind##Callback(callbacks, on_##kind);
	KINDS(SET)
	OTF2_Reader_RegisterEvtCallbacks(reader, from, callbacks, to);
	OTF2_EvtReaderCallbacks_Delete(callbacks);
	OTF2_ErrorCode code = OTF2_Reader_ReadAllLocalEvents(reader, from, &count);
	OTF2_Reader_CloseEvtReader(reader, from);
	return code || !to ? code : OTF2_Archive_CloseEvtWriter(copy, to);
}

int main(int argc, char **argv)
{
	OTF2_Reader *reader = argc > 1 ? OTF2_Reader_Open(argv[1]) : NULL;
	OTF2_Archive *copy = argc > 2 ? open_copy(argv[2]) : NULL;
	if (!reader || (argc > 2 && !copy) || OTF2_Reader_SetSerialCollectiveCallbacks(reader) ||
	    find_locations(reader) || OTF2_Reader_OpenEvtFiles(reader))
		return 1;
	for (size_t i = 0; i < location_count; i++)
		if (read_location(reader, locations[i], copy))
			return 1;
	printf("%" PRIu64 " events\n", events);
	return OTF2_Reader_Close(reader) || (copy && OTF2_Archive_Close(copy));
}
