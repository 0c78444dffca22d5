#include "format/foreign.h"

#include "base/memory.h"

#define SOON 4096

#define UNPACK "unpack it first"
#define TO_PROTO "convert it with pprof -proto"

static const struct prof_foreign signed_files[] = {
	{ "\3757zXZ", "", "xz data", UNPACK },
	{ "BZh", "1AY&SY", "bzip2 data", UNPACK },
	{ "PK\3\4", "", "a zip archive", UNPACK },
	{ "\4\"M\30", "", "lz4 data", UNPACK },
	{ "\37\213", "", "gzipped twice", UNPACK },
	{ "\177ELF", "", "a program", "name its profile" },
	{ "JAVA PROFILE", "", "a Java heap dump", NULL },
	{ "NVIDIA Tegra Profiler Report", "", "an Nsight Systems report",
	  "export it with nsys export --type sqlite FILE" },
	{ "Nettrace", "", "a .NET trace",
	  "convert it with dotnet-trace convert --format Chromium" },
	{ "gmon", "", "a gprof profile", NULL },
	{ "memray", "", "a Memray capture", NULL },
	{ "\201rforpl\377", "", "an LLVM instrumentation profile", NULL },
	{ "\27\10Dtracing", "", "a trace-cmd recording",
	  "convert it with trace-cmd report -t FILE" },
	{ "*version\n", "", "an Android method trace", NULL },
	{ "v8-version,", "", "a V8 log", "record with node --cpu-prof" },
	{ "<?xml", "<svg", "an SVG picture", "name the profile that it shows" },
	{ "--- contention", "", "a contention profile in text", TO_PROTO },
	{ "--- mutex:", "", "a contention profile in text", TO_PROTO },
	{ "--- heapz ", "", "a legacy Java profile", TO_PROTO },
	{ "--- threadz ", "", "a legacy thread profile", TO_PROTO },
	{ "{\"snapshot\":", "", "a V8 heap snapshot", NULL },
	{ "", "ustar  ", "a tar archive", UNPACK },
};

const struct prof_foreign *prof_foreign_like(struct prof_text start)
{
	struct prof_text soon = { start.data, PROF_MIN(start.len, SOON) };
	for (size_t i = 0; i < PROF_COUNT_OF(signed_files); i++)
		if (prof_text_starts(soon, signed_files[i].starts) &&
		    prof_text_holds(soon, signed_files[i].holds))
			return &signed_files[i];
	return NULL;
}

int prof_foreign_fail(const struct prof_foreign *foreign, struct prof_error *err)
{
	return prof_fail_byte(err, 0, "this is %s%s%s", foreign->what,
			      foreign->advice ? "; " : ", which prof does not read",
			      foreign->advice ? foreign->advice : "");
}
