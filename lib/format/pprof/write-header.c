/* A pprof file's sample types, period, times and comments. */
#include "format/pprof/fields.h"
#include "format/pprof/writer.h"

static void put_type(struct prof_pprof_writer *writer, uint32_t field,
		     const struct prof_pprof_type *type)
{
	Prof__Pprof__ValueType message = PROF__PPROF__VALUE_TYPE__INIT;
	message.type = prof_pprof_add_name(writer, type->type);
	message.unit = prof_pprof_add_name(writer, type->unit);
	prof_wire_put_message(&writer->out->buf, field, &message.base);
}

static void put_comment(struct prof_pprof_writer *writer, const struct prof_pprof_comment *comment)
{
	int64_t text = prof_pprof_add_name(writer, comment->text);
	Prof__Pprof__Header header = PROF__PPROF__HEADER__INIT;
	header.n_comment = 1;
	header.comment = &text;
	prof_wire_put_fields(&writer->out->buf, &header.base);
}

static void put_comments_on(struct prof_pprof_writer *writer,
			    const struct prof_pprof_process *process)
{
	const struct prof_pprof_comment *comments = writer->summary->about.comments;
	for (size_t next = process->first_comment; next; next = comments[next - 1].next)
		put_comment(writer, &comments[next - 1]);
}

static void put_comments(struct prof_pprof_writer *writer)
{
	const struct prof_pprof_description *about = &writer->summary->about;
	if (!writer->process) {
		for (size_t i = 0; i < about->comment_count; i++)
			put_comment(writer, &about->comments[i]);
		return;
	}
	uint64_t general = prof_map_get(&about->process_by_pid, prof_name(PROF_TEXT(""))->id);
	if (general && writer->process != &about->processes[general - 1])
		put_comments_on(writer, &about->processes[general - 1]);
	put_comments_on(writer, writer->process);
}

/* Unless it is told otherwise, pprof shows the last type. */
static const struct prof_name *default_type(const struct prof_pprof_writer *writer)
{
	const struct prof_pprof_summary *summary = writer->summary;
	const struct prof_metric *metric = summary->default_metric;
	if (!metric)
		return summary->about.default_metric;
	if (metric == writer->columns[writer->column_count - 1].type.metric &&
	    metric->name != summary->about.default_metric)
		return NULL;
	return prof_pprof_type(&summary->about, metric).type;
}

int prof_pprof_write_header(struct prof_pprof_writer *writer, struct prof_error *err)
{
	const struct prof_pprof_description *about = &writer->summary->about;
	for (uint32_t i = 0; i < writer->column_count; i++)
		put_type(writer, PROF_PPROF_SAMPLE_TYPE, &writer->columns[i].type);
	if (about->period_type.metric)
		put_type(writer, PROF_PPROF_PERIOD_TYPE, &about->period_type);

	Prof__Pprof__Header header = PROF__PPROF__HEADER__INIT;
	header.period = about->period;
	header.time_nanos = about->start;
	header.duration_nanos = about->duration;
	header.default_sample_type = prof_pprof_add_name(writer, default_type(writer));
	header.doc_url = prof_pprof_add_name(writer, about->doc_url);
	if (prof_pprof_is_only_source(about)) {
		header.drop_frames = prof_pprof_add_name(writer, about->drop_frames);
		header.keep_frames = prof_pprof_add_name(writer, about->keep_frames);
	}
	prof_wire_put_fields(&writer->out->buf, &header.base);
	put_comments(writer);
	return prof_output_drain(writer->out, err);
}
