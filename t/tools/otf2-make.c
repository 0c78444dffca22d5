/* Writes DIR/traces.otf2 through libotf2 alone.
 *
 *   otf2-make DIR solver RANKS STEPS   an MPI ring with a cycle counter, at 2.5 GHz; the manual's
 *                                      example is `solver 4 3`
 *   otf2-make DIR oddities HERTZ       values and names that are hard to carry through text
 */
#include <math.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define START UINT64_C(7000000000000000)
#define NONE OTF2_UNDEFINED_UINT32
#define MAX_RANKS 10000
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static OTF2_Archive *archive;
static OTF2_GlobalDefWriter *defs;
static OTF2_EvtWriter *events;
static uint64_t now, latest, counts[MAX_RANKS], members[MAX_RANKS];

static OTF2_StringRef string(const char *text)
{
	static OTF2_StringRef next;
	OTF2_GlobalDefWriter_WriteString(defs, next, text);
	return next++;
}

static void start_rank(uint32_t rank)
{
	events = OTF2_Archive_GetEvtWriter(archive, rank);
	now = START;
}

static void end_rank(uint32_t rank)
{
	OTF2_EvtWriter_GetNumberOfEvents(events, &counts[rank]);
	OTF2_Archive_CloseEvtWriter(archive, events);
	OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, rank));
	latest = now > latest ? now : latest;
}

static void define_ranks(uint64_t hertz, uint32_t ranks)
{
	OTF2_GlobalDefWriter_WriteClockProperties(defs, hertz, START, latest - START,
						  OTF2_UNDEFINED_TIMESTAMP);
	OTF2_StringRef node = string("node"), thread = string("Master thread");
	OTF2_GlobalDefWriter_WriteSystemTreeNode(defs, 0, node, node, NONE);
	for (uint32_t rank = 0; rank < ranks; rank++) {
		char name[32];
		snprintf(name, sizeof name, "MPI Rank %u", rank);
		OTF2_GlobalDefWriter_WriteLocationGroup(defs, rank, string(name),
							OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, NONE);
		OTF2_GlobalDefWriter_WriteLocation(
			defs, rank, thread, OTF2_LOCATION_TYPE_CPU_THREAD, counts[rank], rank);
		members[rank] = rank;
	}
	OTF2_StringRef world = string("MPI_COMM_WORLD");
	OTF2_GlobalDefWriter_WriteGroup(defs, 0, world, OTF2_GROUP_TYPE_COMM_LOCATIONS,
					OTF2_PARADIGM_MPI, 0, ranks, members);
	OTF2_GlobalDefWriter_WriteGroup(defs, 1, world, OTF2_GROUP_TYPE_COMM_GROUP,
					OTF2_PARADIGM_MPI, 0, ranks, members);
	OTF2_GlobalDefWriter_WriteComm(defs, 0, world, 1, NONE, 0);
}

static void define_region(uint32_t id, const char *name)
{
	bool is_mpi = strncmp(name, "MPI_", 4) == 0;
	OTF2_StringRef text = string(name), file = string(is_mpi ? "MPI" : "solver.c");
	OTF2_GlobalDefWriter_WriteRegion(defs, id, text, text, NONE,
					 is_mpi ? OTF2_REGION_ROLE_POINT2POINT
						: OTF2_REGION_ROLE_FUNCTION,
					 is_mpi ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_COMPILER, 0,
					 file, is_mpi ? 0 : 10 + 20 * id, 0);
}

static void define_counter(uint32_t id, const char *name, OTF2_Type type, int64_t exponent)
{
	OTF2_StringRef text = string(name), unit = string("#");
	OTF2_GlobalDefWriter_WriteMetricMember(defs, id, text, text, OTF2_METRIC_TYPE_PAPI,
					       OTF2_METRIC_ACCUMULATED_START, type,
					       OTF2_BASE_DECIMAL, exponent, unit);
	OTF2_GlobalDefWriter_WriteMetricClass(defs, id, 1, &id, OTF2_METRIC_SYNCHRONOUS_STRICT,
					      OTF2_RECORDER_KIND_CPU);
}

static void read_counter(uint32_t id, OTF2_Type type, OTF2_MetricValue value)
{
	OTF2_EvtWriter_Metric(events, NULL, now, id, 1, &type, &value);
}

enum {
	MAIN,
	STEP,
	RELAX,
	TINY_HELPER,
	SEND,
	RECEIVE
};

/* There are two cycles to a tick. */
static void cross(uint32_t region, bool is_enter, uint64_t ticks_before)
{
	now += ticks_before;
	read_counter(0, OTF2_TYPE_UINT64, (OTF2_MetricValue){ .unsigned_int = 2 * (now - START) });
	(is_enter ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(events, NULL, now, region);
}

/* Rank R relaxes for R + 1 units of time, and then waits for the slowest. */
static void run_step(uint32_t rank, uint32_t ranks)
{
	const uint64_t unit = 250000;
	cross(STEP, true, 1000);
	cross(RELAX, true, 1000);
	for (int call = 0; call < 2; call++) {
		cross(TINY_HELPER, true, 500);
		cross(TINY_HELPER, false, 101);
	}
	cross(RELAX, false, unit * (rank + 1));
	cross(SEND, true, 1000);
	OTF2_EvtWriter_MpiSend(events, NULL, now += 500, (rank + 1) % ranks, 0, 7, 4096);
	cross(SEND, false, 2000);
	cross(RECEIVE, true, 1000);
	now += unit * (ranks - rank);
	OTF2_EvtWriter_MpiRecv(events, NULL, now, (rank + ranks - 1) % ranks, 0, 7, 4096);
	cross(RECEIVE, false, 500);
	cross(STEP, false, 1000);
}

static void make_solver(uint32_t ranks, uint64_t steps)
{
	static const char *const names[] = { "main",	    "time_step", "relax",
					     "tiny_helper", "MPI_Send",	 "MPI_Recv" };
	for (uint32_t rank = 0; rank < ranks; rank++) {
		start_rank(rank);
		cross(MAIN, true, 0);
		for (uint64_t step = 0; step < steps; step++)
			run_step(rank, ranks);
		cross(MAIN, false, 1000);
		end_rank(rank);
	}
	define_ranks(2500000000, ranks);
	for (uint32_t id = 0; id < COUNT_OF(names); id++)
		define_region(id, names[id]);
	define_counter(0, "PAPI_TOT_CYC", OTF2_TYPE_UINT64, 0);
}

static const char *const odd_names[] = { "",	"-", "a;b\tc\\x41", "end.x",  "+plus", "region",
					 "x#1", "x", "x",	    "colon:", "a=b",   "\xff\xfe" };
static const double odd_reals[] = { 0.1,
				    -0.0,
				    1e300,
				    5e-324,
				    1.0 / 3,
				    INFINITY,
				    -INFINITY,
				    NAN,
				    -NAN,
				    1e-10,
				    123456789.123456789,
				    9007199254740994.0 };
/* What define_ranks has used up, for one rank. */
#define FIRST_ODD_STRING 4

static void write_odd_span(uint32_t i, OTF2_AttributeList *list, bool is_enter)
{
	uint32_t count = COUNT_OF(odd_names);
	now += 1 + (UINT64_C(987654321) << i) % 1000003;
	read_counter(0, OTF2_TYPE_DOUBLE, (OTF2_MetricValue){ .floating_point = odd_reals[i] });
	read_counter(1, OTF2_TYPE_UINT64, (OTF2_MetricValue){ .unsigned_int = UINT64_MAX >> i });
	/* Two classes of one name, the second read in a type that is not its own. */
	read_counter(2 + i % 2, OTF2_TYPE_INT64,
		     (OTF2_MetricValue){ .signed_int = 7 - (int64_t)i });
	OTF2_AttributeList_AddDouble(list, i, odd_reals[i]);
	OTF2_AttributeList_AddFloat(list, (i + 1) % count, i == 2 ? 3e38f : (float)odd_reals[i]);
	OTF2_AttributeList_AddStringRef(list, (i + 2) % count, FIRST_ODD_STRING + i);
	OTF2_AttributeList_AddRegionRef(list, (i + 3) % count, is_enter ? i : NONE);
	(is_enter ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(events, list, now, i);
}

static void make_oddities(uint64_t hertz)
{
	OTF2_AttributeList *list = OTF2_AttributeList_New();
	start_rank(0);
	now = START - 2000000; /* clock offsets can put events before the start */
	for (uint32_t i = 0; i < COUNT_OF(odd_names); i++) {
		write_odd_span(i, list, true);
		OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, now, 200, NONE, NONE, UINT64_MAX, 0);
		OTF2_EvtWriter_RmaGroupSync(events, NULL, now, 0x80000001, NONE, i % 2);
		write_odd_span(i, list, false);
		now += hertz * (i % 4 ? 0 : 1001);
		read_counter(1, OTF2_TYPE_UINT64, (OTF2_MetricValue){ .unsigned_int = i });
	}
	OTF2_AttributeList_Delete(list);
	end_rank(0);
	define_ranks(hertz, 1);
	for (uint32_t id = 0; id < COUNT_OF(odd_names); id++)
		OTF2_GlobalDefWriter_WriteAttribute(defs, id, string(odd_names[id]), NONE,
						    OTF2_TYPE_DOUBLE);
	for (uint32_t id = 0; id < COUNT_OF(odd_names); id++)
		define_region(id, odd_names[id]);
	define_counter(0, "energy", OTF2_TYPE_DOUBLE, -3);
	define_counter(1, "huge", OTF2_TYPE_UINT64, 0);
	define_counter(2, "twin", OTF2_TYPE_INT64, -12);
	define_counter(3, "twin", OTF2_TYPE_UINT64, 3);
}

static OTF2_FlushType flush(void *data, OTF2_FileType type, OTF2_LocationRef location, void *caller,
			    bool is_final)
{
	(void)data, (void)type, (void)location, (void)caller, (void)is_final;
	return OTF2_FLUSH;
}

int main(int argc, char **argv)
{
	static const OTF2_FlushCallbacks flushing = { flush, NULL };
	bool is_solver = argc == 5 && strcmp(argv[2], "solver") == 0;
	uint64_t number = argc > 3 ? strtoull(argv[3], NULL, 10) : 0;
	if (!number || (is_solver && number > MAX_RANKS))
		return 2;
	archive =
		OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
				  OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
	OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
	if (OTF2_Archive_SetSerialCollectiveCallbacks(archive))
		return 1;
	OTF2_Archive_SetCreator(archive, "otf2-make");
	OTF2_Archive_OpenEvtFiles(archive);
	OTF2_Archive_OpenDefFiles(archive);
	defs = OTF2_Archive_GetGlobalDefWriter(archive);
	if (is_solver)
		make_solver((uint32_t)number, strtoull(argv[4], NULL, 10));
	else
		make_oddities(number);
	return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
