/* The types and tracebacks in TensorFlow's own messages. */
#include "base/map.h"
#include "base/wire.h"
#include "format/tensorflow/messages.pb-c.h"
#include "format/tensorflow/ops.h"

enum {
	GRAPH_NODE = 1,
	GRAPH_DEBUG_INFO = 5
};

static int add_node(struct prof_tf_ops *ops, struct prof_text message, const char *origin,
		    struct prof_error *err)
{
	Prof__Tf__NodeDef *node =
		prof_wire_unpack(&prof__tf__node_def__descriptor, message, origin, err);
	if (!node)
		return -1;
	prof_tf_ops_set_type(ops, prof_wire_text(node->name), prof_wire_text(node->op));
	prof_wire_free(node);
	return 0;
}

int prof_tf_ops_read_graph(struct prof_tf_ops *ops, struct prof_text message, const char *origin,
			   struct prof_error *err)
{
	struct prof_wire_field field;
	int got;
	while ((got = prof_wire_next(&message, origin, &field, err)) > 0)
		if ((field.number == GRAPH_NODE && add_node(ops, field.bytes, origin, err) < 0) ||
		    (field.number == GRAPH_DEBUG_INFO &&
		     prof_tf_ops_read_debug_info(ops, field.bytes, origin, err) < 0))
			return -1;
	return got;
}

struct debug_info {
	struct prof_tf_ops *ops;
	Prof__Tf__GraphDebugInfo *message;
	struct prof_map frame_rows, stack_rows; /* from an id to a row + 1 */
	const struct prof_tf_traceback **tracebacks;
};

static int add_debug_frame(struct debug_info *info, const Prof__Tf__Frame *frame,
			   struct prof_error *err)
{
	if (!frame)
		return prof_fail(err, "corrupt: a traceback refers to a frame that is not there");
	bool has_file = frame->file_index >= 0 && (size_t)frame->file_index < info->message->n_file;
	prof_tf_ops_add_frame(info->ops, prof_wire_text(frame->function),
			      has_file ? prof_wire_text(info->message->file[frame->file_index])
				       : PROF_TEXT(""),
			      (struct prof_frame){ .line = frame->line, .column = frame->column });
	return 0;
}

static const struct prof_tf_traceback *
traceback_of(struct debug_info *info, const Prof__Tf__Stack *stack, struct prof_error *err)
{
	for (size_t i = 0; stack && i < stack->n_frame; i++)
		if (add_debug_frame(info, stack->frame[i], err) < 0)
			return NULL;
	for (size_t i = 0; stack && !stack->n_frame && i < stack->n_frame_id; i++) {
		uint64_t row = prof_map_get(&info->frame_rows, stack->frame_id[i]);
		if (add_debug_frame(info, row ? info->message->frame_by_id[row - 1]->frame : NULL,
				    err) < 0)
			return NULL;
	}
	return prof_tf_ops_end_traceback(info->ops, err);
}

/* The key is OP@FUNCTION, with no function at the top level. */
static int set_traceback(struct debug_info *info, ProtobufCBinaryData key,
			 const struct prof_tf_traceback *traceback)
{
	if (!traceback)
		return -1;
	struct prof_text function = prof_wire_text(key), op = prof_text_cut(&function, '@');
	prof_tf_ops_set_traceback(info->ops, op, traceback, function.len > 0);
	return 0;
}

static int add_debug_info(struct debug_info *info, struct prof_error *err)
{
	const Prof__Tf__GraphDebugInfo *message = info->message;
	for (size_t i = 0; i < message->n_frame_by_id; i++)
		prof_map_put(&info->frame_rows, message->frame_by_id[i]->id, i + 1);
	if (!(info->tracebacks = prof_alloc(message->n_stack_by_id, sizeof *info->tracebacks)))
		return prof_fail_memory(err);
	for (size_t i = 0; i < message->n_stack_by_id; i++) {
		prof_map_put(&info->stack_rows, message->stack_by_id[i]->id, i + 1);
		if (!(info->tracebacks[i] =
			      traceback_of(info, message->stack_by_id[i]->stack, err)))
			return -1;
	}
	for (size_t i = 0; i < message->n_stack_id; i++) {
		uint64_t row = prof_map_get(&info->stack_rows, message->stack_id[i]->id);
		if (!row)
			return prof_fail(err,
					 "corrupt: an op refers to a traceback that is not there");
		set_traceback(info, message->stack_id[i]->name, info->tracebacks[row - 1]);
	}
	for (size_t i = 0; i < message->n_stack; i++)
		if (set_traceback(info, message->stack[i]->name,
				  traceback_of(info, message->stack[i]->stack, err)) < 0)
			return -1;
	return 0;
}

int prof_tf_ops_read_debug_info(struct prof_tf_ops *ops, struct prof_text message,
				const char *origin, struct prof_error *err)
{
	struct debug_info info = {
		.ops = ops,
		.message = prof_wire_unpack(&prof__tf__graph_debug_info__descriptor, message,
					    origin, err),
	};
	int result = info.message ? add_debug_info(&info, err) : -1;
	prof_wire_free(info.message);
	prof_map_free(&info.frame_rows);
	prof_map_free(&info.stack_rows);
	free(info.tracebacks);
	return result < 0 ? prof_error_at(err, PROF_PLACE_BYTE, (uint64_t)(message.data - origin))
			  : 0;
}

struct op_log {
	Prof__Tf__OpLogProto *message;
	struct prof_map string_rows; /* from an id to a row + 1 */
};

static struct prof_text string_of(const struct op_log *log, ProtobufCBinaryData own, int64_t id)
{
	uint64_t row = own.len ? 0 : prof_map_get(&log->string_rows, (uint64_t)id);
	return prof_wire_text(row ? log->message->string[row - 1]->text : own);
}

static int add_log_entry(struct prof_tf_ops *ops, const struct op_log *log,
			 const Prof__Tf__OpLogEntry *entry, struct prof_error *err)
{
	if (!entry->code_def || !entry->code_def->n_trace)
		return 0;
	for (size_t i = 0; i < entry->code_def->n_trace; i++) {
		const Prof__Tf__Trace *trace = entry->code_def->trace[i];
		prof_tf_ops_add_frame(ops, string_of(log, trace->function, trace->function_id),
				      string_of(log, trace->file, trace->file_id),
				      (struct prof_frame){ .line = trace->line,
							   .start_line = trace->start_line });
	}
	const struct prof_tf_traceback *traceback = prof_tf_ops_end_traceback(ops, err);
	if (!traceback)
		return -1;
	prof_tf_ops_set_traceback(ops, prof_wire_text(entry->name), traceback, false);
	return 0;
}

int prof_tf_ops_read_log(struct prof_tf_ops *ops, struct prof_text message, const char *origin,
			 struct prof_error *err)
{
	struct op_log log = { .message = prof_wire_unpack(&prof__tf__op_log_proto__descriptor,
							  message, origin, err) };
	if (!log.message)
		return -1;
	for (size_t i = 0; i < log.message->n_string; i++)
		prof_map_put(&log.string_rows, (uint64_t)log.message->string[i]->number, i + 1);
	int result = 0;
	for (size_t i = 0; i < log.message->n_entry && result == 0; i++)
		result = add_log_entry(ops, &log, log.message->entry[i], err);
	prof_wire_free(log.message);
	prof_map_free(&log.string_rows);
	return result;
}
