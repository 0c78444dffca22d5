#include "format/callgrind/callgrind.h"
#include "format/chrome/chrome.h"
#include "format/cpuprofile/cpuprofile.h"
#include "format/folded/folded.h"
#include "format/format.h"
#include "format/gperftools/gperftools.h"
#include "format/lnt/lnt.h"
#include "format/otf2/otf2.h"
#include "format/perf-data/perf-data.h"
#include "format/perf-script/perf-script.h"
#include "format/pprof/pprof.h"
#include "format/ptrace-sampler/ptrace-sampler.h"
#include "format/speedscope/speedscope.h"
#include "format/stream/stream.h"
#include "format/tensorflow/tensorflow.h"

/* The first probe to accept the leading bytes wins, so the looser a probe, the later its row. */
const struct prof_format *const prof_formats[] = {
	&prof_stream_format,
	&prof_otf2_format,
	&prof_perf_data_format,
	&prof_gperftools_format,
	&prof_lnt_format,
	&prof_speedscope_format,
	&prof_cpuprofile_format,
	&prof_chrome_format,
	&prof_tensorflow_format,
	&prof_pprof_format,
	&prof_ptrace_sampler_format,
	&prof_callgrind_format,
	&prof_perf_script_format,
	&prof_folded_format,
	NULL, /* the end */
};
