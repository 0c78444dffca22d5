#include "format/lnt/lnt.h"

#include "format/lnt/read.h"

static bool probe(const struct prof_input *in)
{
	struct prof_text start = prof_input_window(in);
	return prof_lnt_is_v1(start) || prof_lnt_is_v2(start) || prof_lnt_is_report(start) ||
	       prof_lnt_is_yaml(start);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	struct prof_lnt_target target = { .sink = sink,
					  .file = in->name,
					  .values = (enum prof_lnt_values)request->lnt_values };
	if (prof_input_fill(in, PROF_PROBE_SIZE, err) < 0)
		return -1;
	if (prof_lnt_is_report(prof_input_window(in)))
		return prof_lnt_read_report(in, &target, err);
	if (prof_input_fill_all(in, err) < 0)
		return -1;
	struct prof_text file = prof_input_window(in);
	if (prof_lnt_is_v1(file))
		return prof_lnt_read_v1(file, &target, err);
	if (prof_lnt_is_v2(file))
		return prof_lnt_read_v2(file, &target, err);
	return prof_lnt_read_yaml(file, &target, err);
}

static struct prof_sink *emit(struct prof_output *out)
{
	return prof_lnt_emitter_new(&(struct prof_lnt_options){ 0 }, out);
}

const struct prof_format prof_lnt_format = {
	.name = "lnt",
	.probe = probe,
	.decode = decode,
	.emit = emit,
	.options = "lnt-values",
	.file_names = "*.lntprof",
	.what = "an LNT profile",
	.extension = "lntprof",
	.is_binary = true,
};
