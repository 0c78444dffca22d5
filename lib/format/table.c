#include "format/format.h"
#include "format/stream/stream.h"

#if __has_include("format/otf2/otf2.h")
#include "format/otf2/otf2.h"
#define HAS_otf2
#endif
#if __has_include("format/perf-data/perf-data.h")
#include "format/perf-data/perf-data.h"
#define HAS_perf_data
#endif
#if __has_include("format/gperftools/gperftools.h")
#include "format/gperftools/gperftools.h"
#define HAS_gperftools
#endif
#if __has_include("format/lnt/lnt.h")
#include "format/lnt/lnt.h"
#define HAS_lnt
#endif
#if __has_include("format/speedscope/speedscope.h")
#include "format/speedscope/speedscope.h"
#define HAS_speedscope
#endif
#if __has_include("format/cpuprofile/cpuprofile.h")
#include "format/cpuprofile/cpuprofile.h"
#define HAS_cpuprofile
#endif
#if __has_include("format/chrome/chrome.h")
#include "format/chrome/chrome.h"
#define HAS_chrome
#endif
#if __has_include("format/tensorflow/tensorflow.h")
#include "format/tensorflow/tensorflow.h"
#define HAS_tensorflow
#endif
#if __has_include("format/pprof/pprof.h")
#include "format/pprof/pprof.h"
#define HAS_pprof
#endif
#if __has_include("format/ptrace-sampler/ptrace-sampler.h")
#include "format/ptrace-sampler/ptrace-sampler.h"
#define HAS_ptrace_sampler
#endif
#if __has_include("format/callgrind/callgrind.h")
#include "format/callgrind/callgrind.h"
#define HAS_callgrind
#endif
#if __has_include("format/perf-script/perf-script.h")
#include "format/perf-script/perf-script.h"
#define HAS_perf_script
#endif
#if __has_include("format/folded/folded.h")
#include "format/folded/folded.h"
#define HAS_folded
#endif

/* The first probe to accept the leading bytes wins, so the looser a probe, the later its row. */
const struct prof_format *const prof_formats[] = {
	&prof_stream_format,
#ifdef HAS_otf2
	&prof_otf2_format,
#endif
#ifdef HAS_perf_data
	&prof_perf_data_format,
#endif
#ifdef HAS_gperftools
	&prof_gperftools_format,
#endif
#ifdef HAS_lnt
	&prof_lnt_format,
#endif
#ifdef HAS_speedscope
	&prof_speedscope_format,
#endif
#ifdef HAS_cpuprofile
	&prof_cpuprofile_format,
#endif
#ifdef HAS_chrome
	&prof_chrome_format,
#endif
#ifdef HAS_tensorflow
	&prof_tensorflow_format,
#endif
#ifdef HAS_pprof
	&prof_pprof_format,
#endif
#ifdef HAS_ptrace_sampler
	&prof_ptrace_sampler_format,
#endif
#ifdef HAS_callgrind
	&prof_callgrind_format,
#endif
#ifdef HAS_perf_script
	&prof_perf_script_format,
#endif
#ifdef HAS_folded
	&prof_folded_format,
#endif
	NULL,
};
