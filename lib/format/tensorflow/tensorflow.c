#include "format/tensorflow/tensorflow.h"

#include "base/wire.h"
#include "format/tensorflow/device.h"
#include "format/tensorflow/kinds.h"
#include "format/tensorflow/ops.h"
#include "record/meta.h"
#include "trace/timeline.h"

enum {
	RUN_STEP_STATS = 1,
	RUN_PARTITION_GRAPH = 3,
	RUN_FUNCTION_GRAPHS = 4
};
enum {
	STEP_DEVICE = 1
};
enum {
	FUNCTION_PARTITION_GRAPH = 1
};
enum {
	ALL_TIME,
	COUNT,
	OP_TIME,
	METRIC_COUNT
};

/* The pseudo-devices of a GPU. Each repeats runs of those after it. */
enum row {
	NO_ROW,
	ALL_STREAMS,
	COPIES,
	ONE_STREAM,
};

struct reader {
	const struct prof_request *request;
	const char *origin;
	struct prof_sink *sink;
	struct prof_tf_ops ops;
	struct prof_text *devices;
	size_t device_count, device_capacity;
	/* The runs on GPUs, if repeats are to be recognised, and the best row that has each. */
	struct prof_set kernels;
	uint8_t *best_rows;
	size_t row_capacity;

	struct prof_value values[METRIC_COUNT];
	const struct prof_frame **stack;
	size_t stack_capacity;
	struct prof_buf attrs;

	struct prof_timeline spans;
	uint64_t backwards;
};

static bool probe(const struct prof_input *in)
{
	struct prof_text start = prof_input_window(in);
	return prof_tf_is_run_metadata(start) || prof_tf_text_format(start);
}

static int add_devices(struct reader *reader, struct prof_text step, struct prof_error *err)
{
	struct prof_text device;
	int got;
	while ((got = prof_wire_next_of(&step, STEP_DEVICE, reader->origin, &device, err)) > 0) {
		if (!PROF_GROW(reader->devices, reader->device_capacity, reader->device_count + 1))
			return prof_fail_memory(err);
		reader->devices[reader->device_count++] = device;
	}
	return got;
}

static int add_function_graphs(struct reader *reader, struct prof_text graphs,
			       struct prof_error *err)
{
	struct prof_text graph;
	int got;
	while ((got = prof_wire_next_of(&graphs, FUNCTION_PARTITION_GRAPH, reader->origin, &graph,
					err)) > 0)
		if (prof_tf_ops_read_graph(&reader->ops, graph, reader->origin, err) < 0)
			return -1;
	return got;
}

static int find_parts(struct reader *reader, struct prof_text rest, struct prof_error *err)
{
	struct prof_wire_field field;
	int got;
	while ((got = prof_wire_next(&rest, reader->origin, &field, err)) > 0) {
		if (field.number == RUN_STEP_STATS)
			got = add_devices(reader, field.bytes, err);
		else if (field.number == RUN_PARTITION_GRAPH)
			got = prof_tf_ops_read_graph(&reader->ops, field.bytes, reader->origin,
						     err);
		else if (field.number == RUN_FUNCTION_GRAPHS)
			got = add_function_graphs(reader, field.bytes, err);
		if (got < 0)
			return -1;
	}
	if (got == 0 && !reader->device_count)
		return prof_fail_byte(err, 0, "there are no step statistics; run with FULL_TRACE");
	return got;
}

/* The GPU that a pseudo-device belongs to: its name up to the last slash. */
static struct prof_text gpu_of(const struct prof_tf_device *device)
{
	return prof_text_between(device->name.data, prof_text_base_name(device->name).data);
}

static enum row row_of(const struct prof_tf_device *device)
{
	struct prof_text name = prof_text_base_name(device->name);
	if (prof_text_starts(name, "stream:"))
		return prof_text_is(name, "stream:all") ? ALL_STREAMS : ONE_STREAM;
	return prof_text_is(name, "memcpy") ? COPIES : NO_ROW;
}

static struct prof_text kernel_key(struct reader *reader, const struct prof_tf_device *device,
				   const struct prof_tf_run *run)
{
	int64_t times[] = { run->start, run->all_time };
	reader->attrs.len = 0;
	prof_buf_put(&reader->attrs, times, sizeof times);
	prof_buf_put_text(&reader->attrs, gpu_of(device));
	prof_buf_put_text(&reader->attrs, run->node);
	return prof_buf_text(&reader->attrs);
}

static int remember_kernels(struct reader *reader, struct prof_tf_device *device, size_t index,
			    struct prof_error *err)
{
	(void)index;
	uint8_t row = row_of(device);
	if (row <= ALL_STREAMS)
		return 0;
	struct prof_tf_run run;
	int got;
	while ((got = prof_tf_device_next(device, &run, err)) > 0) {
		struct prof_text key = kernel_key(reader, device, &run);
		uint32_t number = prof_set_add(&reader->kernels, key.data, key.len);
		if (number == PROF_SET_NONE ||
		    !PROF_GROW(reader->best_rows, reader->row_capacity, (size_t)number + 1))
			return prof_fail_memory(err);
		reader->best_rows[number] = PROF_MAX(reader->best_rows[number], row);
	}
	return got;
}

static int put_sample(struct reader *reader, const struct prof_tf_run *run,
		      const struct prof_tf_traceback *traceback, const struct prof_frame *node,
		      struct prof_error *err)
{
	uint32_t depth = traceback ? traceback->depth : 0;
	if (!PROF_GROW(reader->stack, reader->stack_capacity, depth + 1))
		return prof_fail_memory(err);
	if (depth)
		memcpy(reader->stack, traceback->frames, depth * sizeof *reader->stack);
	reader->stack[depth] = node;
	reader->values[ALL_TIME].amount = prof_num_of(run->all_time);
	reader->values[OP_TIME].amount = prof_num_of(run->op_time);
	struct prof_record rec = {
		.kind = PROF_SAMPLE,
		.has_time = true,
		.time = prof_num_of(run->start),
		.thread = run->thread,
		.values = reader->values,
		.value_count = METRIC_COUNT,
		.stack = reader->stack,
		.depth = depth + 1,
		.attrs = prof_buf_text(&reader->attrs),
	};
	return prof_sink_put(reader->sink, &rec, err);
}

/* A run inside another is not a part of it, so each is a group of its own and none nest. */
static int add_span(struct reader *reader, const struct prof_tf_run *run,
		    const struct prof_frame *node, struct prof_error *err)
{
	reader->backwards += run->all_time < 0;
	struct prof_interval span = {
		.times = { prof_num_of(run->start),
			   prof_num_of(run->start + PROF_MAX(run->all_time, 0)) },
		.frame = node,
		.attrs = prof_buf_text(&reader->attrs),
		.thread = run->thread,
		.group = run->offset,
	};
	return prof_timeline_add(&reader->spans, &span, err);
}

static int put_run(struct reader *reader, const struct prof_tf_run *run, struct prof_error *err)
{
	const struct prof_tf_op *op = prof_tf_ops_find(&reader->ops, run->op);
	struct prof_text type = op && op->type ? op->type->text : run->type;
	bool as_spans = reader->request->spans;
	reader->attrs.len = 0;
	if (reader->sink->wants & (as_spans ? PROF_WANT_EVENT_ATTRS : PROF_WANT_ATTRS)) {
		prof_attrs_add_text(&reader->attrs, PROF_TEXT("node_name"), run->node);
		if (type.len)
			prof_attrs_add_text(&reader->attrs, PROF_TEXT("op_type"), type);
	}
	const struct prof_frame *node = run->node.len ? prof_frame_named(run->node)
						      : &prof_name_unresolved(run->node)->bare;
	return as_spans ? add_span(reader, run, node, err)
			: put_sample(reader, run, op ? op->traceback : NULL, node, err);
}

static int describe_device(struct reader *reader, const struct prof_tf_device *device, size_t index,
			   struct prof_error *err)
{
	struct prof_buf *text = &reader->attrs;
	text->len = 0;
	prof_attrs_add_text(text, PROF_TEXT("name"), device->name);
	/* A node runs on whichever thread is free. */
	prof_attrs_add_json(text, PROF_TEXT("pooled"), PROF_TEXT("true"));
	if (prof_put_meta(reader->sink, "process", device->process, prof_buf_text(text), err) < 0)
		return -1;
	text->len = 0;
	prof_buf_printf(text, "Device %zu of %zu: ", index + 1, reader->device_count);
	prof_buf_put_text(text, device->name);
	return prof_put_meta_text(reader->sink, "comment", device->process, "text",
				  prof_buf_text(text), err);
}

static int put_device(struct reader *reader, struct prof_tf_device *device, size_t index,
		      struct prof_error *err)
{
	enum row row = row_of(device);
	bool may_repeat = reader->kernels.count && (row == ALL_STREAMS || row == COPIES);
	bool is_described = false;
	struct prof_tf_run run;
	int got;
	while ((got = prof_tf_device_next(device, &run, err)) > 0) {
		if (may_repeat) {
			struct prof_text key = kernel_key(reader, device, &run);
			uint32_t number = prof_set_find(&reader->kernels, key.data, key.len);
			if (number != PROF_SET_NONE && reader->best_rows[number] > row)
				continue;
		}
		if ((!is_described && describe_device(reader, device, index, err) < 0) ||
		    put_run(reader, &run, err) < 0)
			return prof_error_at(err, PROF_PLACE_BYTE, run.offset);
		is_described = true;
	}
	return got;
}

static int for_each_device(struct reader *reader,
			   int (*visit)(struct reader *reader, struct prof_tf_device *device,
					size_t index, struct prof_error *err),
			   struct prof_error *err)
{
	int result = 0;
	for (size_t i = 0; i < reader->device_count && result == 0; i++) {
		struct prof_tf_device device;
		result = prof_tf_device_open(&device, reader->devices[i], reader->origin, err);
		if (result == 0)
			result = visit(reader, &device, i, err);
		prof_tf_device_close(&device);
	}
	return result;
}

static int put_samples(struct reader *reader, struct prof_error *err)
{
	struct prof_value *values = reader->values;
	values[COUNT].metric = prof_metric(PROF_TEXT("count"), PROF_TEXT("count"));
	values[COUNT].amount = prof_num_of(1);
	values[ALL_TIME].metric = prof_metric(PROF_TEXT("all_time"), PROF_TEXT("ns"));
	values[OP_TIME].metric = prof_metric(PROF_TEXT("op_time"), PROF_TEXT("ns"));
	if (prof_put_meta_metric(reader->sink, values[COUNT].metric, err) < 0 ||
	    prof_put_meta_metric(reader->sink, values[ALL_TIME].metric, err) < 0 ||
	    prof_put_meta_metric(reader->sink, values[OP_TIME].metric, err) < 0)
		return -1;
	return for_each_device(reader, put_device, err);
}

static int put_spans(struct reader *reader, const char *file, struct prof_error *err)
{
	reader->spans.sink = reader->sink;
	if (for_each_device(reader, put_device, err) < 0 ||
	    prof_timeline_finish(&reader->spans, err) < 0)
		return -1;
	return prof_put_warning(reader->sink, file, "repaired", reader->backwards, err,
				"a run that ends before it starts is given no length");
}

static int read_step(struct reader *reader, const struct prof_input *in, struct prof_error *err)
{
	struct prof_text file = prof_input_window(in);
	if (prof_tf_refuse_text_format(file, err) < 0)
		return -1;
	for (size_t i = 0; i < PROF_MAX_OPS_FILES && reader->request->ops[i]; i++)
		if (prof_tf_ops_load(&reader->ops, reader->request->ops[i], err) < 0)
			return -1;
	if (find_parts(reader, file, err) < 0 ||
	    (!reader->request->stream_all && for_each_device(reader, remember_kernels, err) < 0))
		return -1;
	return reader->request->spans ? put_spans(reader, in->name, err) : put_samples(reader, err);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	if (prof_input_fill_all(in, err) < 0)
		return -1;
	struct reader reader = { .request = request, .origin = in->at, .sink = sink };
	int result = read_step(&reader, in, err);
	prof_tf_ops_free(&reader.ops);
	free(reader.devices);
	prof_set_free(&reader.kernels);
	free(reader.best_rows);
	prof_timeline_free(&reader.spans);
	free(reader.stack);
	prof_buf_free(&reader.attrs);
	in->at = in->end;
	return result;
}

const struct prof_format prof_tensorflow_format = {
	.name = "tensorflow",
	.probe = probe,
	.decode = decode,
	.options = "ops spans stream-all",
};
