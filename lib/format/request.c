#include "format/request.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/sorter.h"
#include "format/format.h"
#include "symbol/locate.h"

static PROF_OPTION_PARSER(parse_directory)
{
	struct stat status;
	if (stat(text, &status) < 0)
		return prof_fail(err, "%s: %s", text, strerror(errno));
	if (!S_ISDIR(status.st_mode))
		return prof_fail(err, "%s: %s", text, strerror(ENOTDIR));
	return prof_option_string(option, text, err);
}

static PROF_OPTION_PARSER(parse_shard)
{
	struct prof_shard *shard = option->target;
	struct prof_text count = prof_text_of(text), number = prof_text_cut(&count, '/');
	if (!count.data || !prof_parse_uint(number, &shard->number) ||
	    !prof_parse_uint(count, &shard->count) || !shard->count || shard->number > shard->count)
		return prof_fail(err, "expected K/N, with K from 1 to N");
	return 0;
}

static PROF_OPTION_PARSER(add_ops_path)
{
	const char **paths = option->target;
	for (size_t i = 0; i < PROF_MAX_OPS_FILES; i++) {
		if (!paths[i]) {
			paths[i] = text;
			return 0;
		}
	}
	return prof_fail(err, "can be given at most %d times", PROF_MAX_OPS_FILES);
}

/* --symfs and --sort-memory hold for filters and reports too, so they are set for the process. */
struct prof_request_options prof_request_options(struct prof_request *request)
{
	return (struct prof_request_options){ {
		{ 0, "from", "FORMAT", prof_option_format, &request->format,
		  "the input's format, if its content does not tell" },
		{ 0, "lines", NULL, prof_option_flag, &request->lines,
		  "find files, lines and inlined frames for addresses" },
		{ 0, "symfs", "DIR", parse_directory, &prof_symfs,
		  "look for the profiled programs' files under DIR" },
		{ 0, "file-order", NULL, prof_option_flag, &request->file_order,
		  "Chrome: take events in file order, as they arrive" },
		{ 0, "async", NULL, prof_option_flag, &request->async,
		  "traces: make spans of async pairs" },
		{ 0, "devices", NULL, prof_option_flag, &request->devices,
		  "Nsight Systems, XSpace: only what GPUs and TPUs did" },
		{ 0, "event", "METRIC", prof_option_string, &request->event,
		  "JFR: read only the events that have this metric" },
		{ 0, "sort-memory", "SIZE", prof_option_size, &prof_sort_budget,
		  "sort this much in memory, the rest in TMPDIR" },
		{ 0, "shard", "K/N", parse_shard, &request->shard,
		  "OTF2: take every Nth location, from the Kth" },
		{ 0, "ops", "FILE", add_ops_path, request->ops,
		  "TensorFlow: op types and tracebacks" },
		{ 0, "spans", NULL, prof_option_flag, &request->spans,
		  "TensorFlow: give the runs as a timeline" },
		{ 0, "stream-all", NULL, prof_option_flag, &request->stream_all,
		  "TensorFlow: keep what stream:all and memcpy repeat" },
		{ 0, "lnt-values", "auto|percent|absolute", prof_option_choice,
		  &request->lnt_values, "what an LNT profile's functions and rows hold (auto)" },
		{ 0, "folded-counts", "auto|1|2", prof_option_choice, &request->folded_counts,
		  "numbers at the end of a folded line (auto)" },
	} };
}
