#include "format/callgrind/callgrind.h"
#include "format/chrome/chrome.h"
#include "format/chrome/dialect.h"
#include "format/cpuprofile/cpuprofile.h"
#include "format/dhat/dhat.h"
#include "format/dump/formats.h"
#include "format/firefox/firefox.h"
#include "format/folded/folded.h"
#include "format/format.h"
#include "format/ftrace/dialect.h"
#include "format/ftrace/ftrace.h"
#include "format/gperftools/gperftools.h"
#include "format/heap-text/heap-text.h"
#include "format/heapprofile/heapprofile.h"
#include "format/heaptrack/heaptrack.h"
#include "format/jfr/jfr.h"
#include "format/lnt/lnt.h"
#include "format/massif/massif.h"
#include "format/ninja/ninja.h"
#include "format/nsys/nsys.h"
#include "format/otf2/dialect.h"
#include "format/otf2/otf2.h"
#include "format/perf-data/perf-data.h"
#include "format/perf-event.h"
#include "format/perf-script/perf-script.h"
#include "format/perfetto/dialect.h"
#include "format/perfetto/perfetto.h"
#include "format/pprof/pprof.h"
#include "format/pstats/pstats.h"
#include "format/ptrace-sampler/ptrace-sampler.h"
#include "format/speedscope/speedscope.h"
#include "format/stream/stream.h"
#include "format/tensorflow/tensorflow.h"
#include "format/xspace/xspace.h"

/* The first probe to accept the leading bytes wins, so the looser a probe, the later its row. */
const struct prof_format *const prof_formats[] = {
	&prof_stream_format,
	&prof_otf2_format,
	&prof_perf_data_format,
	&prof_jfr_format,
	&prof_nsys_format,
	&prof_xspace_format,
	&prof_gperftools_format,
	&prof_pstats_format,
	&prof_perfetto_format,
	&prof_lnt_format,
	&prof_dhat_format,
	&prof_heapprofile_format,
	&prof_firefox_format,
	&prof_gecko_format,
	&prof_speedscope_format,
	&prof_cpuprofile_format,
	&prof_chrome_format,
	&prof_tensorflow_format,
	&prof_pprof_format,
	&prof_ninja_format,
	&prof_heaptrack_format,
	&prof_heap_text_format,
	&prof_massif_format,
	&prof_ftrace_format,
	&prof_ptrace_sampler_format,
	&prof_callgrind_format,
	&prof_goroutine_format,
	&prof_jstack_format,
	&prof_gdb_format,
	&prof_bpftrace_format,
	&prof_dtrace_format,
	&prof_bcc_format,
	&prof_perf_script_format,
	&prof_folded_format,
	NULL, /* the end */
};

const struct prof_dialect *const prof_dialects[] = {
	&prof_chrome_dialect,
	&prof_ftrace_dialect,
	&prof_otf2_dialect,
	&prof_perfetto_dialect,
	&prof_perf_dialect,
	&prof_pprof_dialect,
	NULL,
};

const struct prof_format *prof_format_named(const char *name)
{
	const struct prof_format *const *format = prof_formats;
	while (*format && strcmp((*format)->name, name) != 0)
		format++;
	return *format;
}

const char *prof_formats_list(struct prof_buf *list, bool only_emitted, const char *separator)
{
	size_t start = list->len;
	for (const struct prof_format *const *row = prof_formats; *row; row++)
		if ((*row)->emit || !only_emitted)
			prof_buf_printf(list, "%s%s", list->len > start ? separator : "",
					(*row)->name);
	return prof_buf_string(list);
}

static int parse_name(const struct prof_format **target, const char *text, bool only_emitted,
		      struct prof_error *err)
{
	const struct prof_format *format = prof_format_named(text);
	if (format && (format->emit || !only_emitted)) {
		*target = format;
		return 0;
	}
	struct prof_buf list = { 0 };
	int result = prof_fail(err, "'%s' is not one of %s", text,
			       prof_formats_list(&list, only_emitted, ", "));
	prof_buf_free(&list);
	return result;
}

PROF_OPTION_PARSER(prof_option_format)
{
	return parse_name(option->target, text, false, err);
}

PROF_OPTION_PARSER(prof_option_emitted_format)
{
	return parse_name(option->target, text, true, err);
}
