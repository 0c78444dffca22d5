/* The order of a pprof file's parts, and its samples. */
#include "format/pprof/writer.h"

#include "base/note.h"
#include "format/pprof/fields.h"

static int compare_columns(const void *left, const void *right)
{
	const struct prof_pprof_column *a = left, *b = right;
	int order = PROF_ORDER(a->type.order, b->type.order);
	return order ? order : PROF_ORDER(a->sums_column, b->sums_column);
}

/* Without samples they are the declared metrics, and pprof needs at least one. */
static int choose_columns(struct prof_pprof_writer *writer, struct prof_error *err)
{
	const struct prof_pprof_description *about = &writer->summary->about;
	struct prof_sums *sums = &writer->summary->stacks.sums;
	if (!sums->column_count)
		for (size_t i = 0; i < about->type_count; i++)
			prof_sums_column(sums, about->types[i].metric);
	if (!sums->column_count)
		prof_sums_column(sums, prof_metric_samples());

	if (!(writer->columns = prof_alloc(sums->column_count, sizeof *writer->columns)))
		return prof_fail_memory(err);
	writer->column_count = sums->column_count;
	for (uint32_t i = 0; i < sums->column_count; i++) {
		writer->columns[i].type = prof_pprof_type(about, sums->columns[i].metric);
		writer->columns[i].sums_column = i;
	}
	qsort(writer->columns, writer->column_count, sizeof *writer->columns, compare_columns);
	return prof_memory_check(err);
}

int prof_pprof_writer_init(struct prof_pprof_writer *writer, struct prof_pprof_summary *summary,
			   struct prof_error *err)
{
	*writer = (struct prof_pprof_writer){
		.summary = summary,
		.rows = prof_stacks_sorted(&summary->stacks),
		.labels_by_tag = prof_alloc(summary->labels.tags.count, sizeof(struct prof_text)),
	};
	if (!writer->rows || !writer->labels_by_tag ||
	    !prof_pprof_locations_init(&writer->locations, &summary->stacks))
		return prof_fail_memory(err);
	prof_mappings_sort(&summary->about.mappings);
	return choose_columns(writer, err);
}

static void put_thread_labels(struct prof_pprof_writer *writer, const struct prof_thread *thread,
			      struct prof_buf *to)
{
	struct prof_pprof_description *about = &writer->summary->about;
	int64_t process = prof_pprof_process(about, thread);
	if (!writer->process && process >= 0) {
		const struct prof_name *name = about->processes[process].name;
		prof_pprof_put_id_label("pid", thread->pid->text, &writer->strings, to);
		if (name != thread->pid)
			prof_pprof_put_text_label("process", prof_name_text(name), &writer->strings,
						  to);
	}
	prof_pprof_put_id_label("tid", thread->tid->text, &writer->strings, to);
	prof_pprof_put_text_label("thread", thread->name->text, &writer->strings, to);
}

/* A tag has one process, and so it is never written with the strings of two files. */
static struct prof_text labels_of(struct prof_pprof_writer *writer, uint32_t tag)
{
	struct prof_text *known = &writer->labels_by_tag[tag];
	if (known->data)
		return *known;
	struct prof_pprof_labels *labels = &writer->summary->labels;
	const struct prof_thread *thread = prof_pprof_tag_thread(labels, tag);
	writer->part.len = 0;
	prof_pprof_put_attr_labels(labels, tag, &writer->strings, &writer->part);
	if (thread)
		put_thread_labels(writer, thread, &writer->part);
	return *known = prof_arena_copy(&writer->label_arena, prof_buf_text(&writer->part));
}

static struct prof_text values_of(struct prof_pprof_writer *writer, uint32_t row)
{
	writer->part.len = 0;
	char *start = prof_buf_reserve(&writer->part,
				       (size_t)writer->column_count * PROF_WIRE_MAX_VARINT);
	if (!start)
		return PROF_TEXT("");
	char *p = start;
	for (uint32_t i = 0; i < writer->column_count; i++) {
		struct prof_pprof_column *column = &writer->columns[i];
		struct prof_num sum =
			prof_sums_get(&writer->summary->stacks.sums, row, column->sums_column);
		p = prof_wire_format_varint(p, (uint64_t)prof_rounder_next(&column->rounder, sum));
	}
	return prof_text_between(start, p);
}

static int write_sample(struct prof_pprof_writer *writer, uint32_t row, struct prof_error *err)
{
	struct prof_stack stack = prof_stacks_get(&writer->summary->stacks, row);
	struct prof_buf *sample = &writer->sample;
	sample->len = 0;
	if (stack.depth)
		prof_wire_put_bytes(sample, PROF_PPROF_SAMPLE_LOCATION,
				    prof_pprof_location_ids(&writer->locations, stack));
	prof_wire_put_bytes(sample, PROF_PPROF_SAMPLE_VALUE, values_of(writer, row));
	prof_buf_put_text(sample, labels_of(writer, stack.tag));
	prof_wire_put_bytes(&writer->out->buf, PROF_PPROF_SAMPLE, prof_buf_text(sample));
	return prof_output_drain(writer->out, err);
}

static int write_strings(struct prof_pprof_writer *writer, struct prof_error *err)
{
	struct prof_output *out = writer->out;
	prof_wire_put_bytes(&out->buf, PROF_PPROF_STRING, PROF_TEXT(""));
	for (uint32_t i = 0; i < writer->strings.count; i++) {
		prof_wire_put_bytes(&out->buf, PROF_PPROF_STRING, writer->strings.keys[i]);
		if (prof_output_drain(out, err) < 0)
			return -1;
	}
	return 0;
}

int prof_pprof_write(struct prof_pprof_writer *writer, const uint32_t *rows, size_t count,
		     const struct prof_pprof_process *process, struct prof_output *out,
		     struct prof_error *err)
{
	writer->out = out;
	writer->process = process;
	prof_set_free(&writer->strings);
	prof_pprof_locations_restart(&writer->locations);
	if (prof_pprof_write_header(writer, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++) {
		prof_stacks_prefetch(&writer->summary->stacks, rows + i, count - i);
		if (write_sample(writer, rows[i], err) < 0)
			return -1;
	}
	for (uint32_t i = 0; i < writer->column_count; i++) {
		prof_warn(prof_rounder_losses(&writer->columns[i].rounder),
			  "pprof holds no fractions: a value is rounded, keeping the total");
		writer->columns[i].rounder = (struct prof_rounder){ 0 };
	}
	return prof_pprof_write_tables(writer, err) < 0 ? -1 : write_strings(writer, err);
}

void prof_pprof_writer_free(struct prof_pprof_writer *writer)
{
	prof_pprof_locations_free(&writer->locations);
	free(writer->rows);
	free(writer->columns);
	free(writer->labels_by_tag);
	prof_arena_free(&writer->label_arena);
	prof_buf_free(&writer->sample);
	prof_buf_free(&writer->part);
	prof_set_free(&writer->strings);
}
