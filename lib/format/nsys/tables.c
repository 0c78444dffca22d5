#include "format/nsys/tables.h"

#include "base/json.h"

/* The places of the columns. Those of a kind of table follow the common ones. */
enum {
	START,
	END,
	GLOBAL_ID,
	NAME,
	CALL_DETAILS,
	DEVICE = CALL_DETAILS,
	STREAM,
	WORK_DETAILS,
	NVTX_TEXT = CALL_DETAILS,
	NVTX_TYPE,
	NVTX_DETAILS,
	NVTX_DOMAIN = NVTX_DETAILS + 2,
};

enum nvtx_type {
	NVTX_MARK = 34,
	NVTX_THREAD_NAME = 39,
	NVTX_PUSH_POP = 59,
	NVTX_START_END = 60,
	/* The same from an imported text file. */
	NVTXT_MARK = 65,
	NVTXT_PUSH_POP = 70,
	NVTXT_START_END = 71,
};

typedef struct prof_nsys_scan scanner;

static const char *const copy_names[] = {
	"Memcpy",
	"Memcpy HtoD",
	"Memcpy DtoH",
	"Memcpy HtoA",
	"Memcpy AtoH",
	"Memcpy AtoA",
	"Memcpy AtoD",
	"Memcpy DtoA",
	"Memcpy DtoD",
	"Memcpy HtoH",
	"Memcpy PtoP",
	"Memcpy HtoD (unified)",
	"Memcpy DtoH (unified)",
	"Memcpy DtoD (unified)",
};
static const char *const memory_kinds[] = {
	"pageable", "pinned", "device", "array", "managed", "device static", "managed static",
};

static const struct prof_frame *frame_of(struct prof_text name)
{
	return prof_frame_named(name.len ? name : PROF_TEXT("(unnamed)"));
}

/* A key's last character may say how its value is written. */
static prof_cell **add_detail(scanner *scan, struct prof_text key, prof_cell **cell)
{
	struct prof_buf *attrs = &scan->batch->attrs;
	char form = key.data[key.len - 1];
	if (prof_cell_is_null(*cell))
		return cell + (form == '*' ? 3 : 1);
	if (form == '$') {
		key.len--;
		struct prof_text text = prof_cell_text(*cell);
		(prof_json_is_valid(text) ? prof_attrs_add_json : prof_attrs_add_text)(attrs, key,
										       text);
		return cell + 1;
	}
	int64_t value = prof_cell_int(*cell);
	bool is_kind = form == '@' && (uint64_t)value < PROF_COUNT_OF(memory_kinds);
	prof_buf_putc(attrs, ';');
	prof_buf_put(attrs, key.data, key.len - (form == '*' || form == '@'));
	if (is_kind) {
		prof_buf_putc(attrs, '=');
		prof_buf_puts(attrs, memory_kinds[value]);
	} else if (form == '*') {
		prof_buf_puts(attrs, ":=[");
		for (int i = 0; i < 3; i++) {
			prof_buf_put_int(attrs, prof_cell_int(cell[i]));
			prof_buf_putc(attrs, i < 2 ? ',' : ']');
		}
		cell += 2;
	} else {
		prof_buf_puts(attrs, ":=");
		prof_buf_put_int(attrs, value);
	}
	return cell + 1;
}

static void add_attrs(scanner *scan, const char *category, prof_cell **details)
{
	if (!scan->wants_attrs)
		return;
	prof_buf_puts(&scan->batch->attrs, "cat=");
	prof_buf_puts(&scan->batch->attrs, category);
	const char *keys = scan->table->keys;
	for (struct prof_text rest = { keys, keys ? strlen(keys) : 0 }; rest.data;)
		details = add_detail(scan, prof_text_cut(&rest, ' '), details);
}

/* One interval serves all rows, since to clear and copy one would cost as much as the rest. */
static struct prof_interval *span_of(scanner *scan, prof_cell **row,
				     const struct prof_thread *thread,
				     const struct prof_frame *frame)
{
	struct prof_interval *span = &scan->interval;
	span->kind = PROF_INTERVAL_SPAN;
	span->flags = 0;
	span->group = 0;
	span->times.start.whole = prof_cell_int(row[START]);
	span->times.end.whole = prof_cell_int(row[END]);
	span->thread = thread;
	span->frame = frame;
	return span;
}

static int add_as_mark(scanner *scan, struct prof_interval *span)
{
	prof_ride_add_as_mark(scan->batch, span, scan->wants_attrs);
	return 0;
}

static int add_point(scanner *scan, struct prof_interval *point)
{
	point->times.end = point->times.start;
	return add_as_mark(scan, point);
}

/* A call that has no end outlasted the recording. */
static int add_span(scanner *scan, prof_cell **row, struct prof_interval *span)
{
	if (!span->times.end.whole && prof_cell_is_null(row[END])) {
		span->kind = PROF_INTERVAL_BEGIN;
		span->times.end = span->times.start;
	} else if (span->times.end.whole < span->times.start.whole) {
		scan->backward_spans++;
		return add_as_mark(scan, span);
	}
	prof_ride_add(scan->batch, span);
	return 0;
}

/* A launch and its work share the number that is the first of their details. */
static void add_launch(scanner *scan, prof_cell **row, prof_cell **details,
		       enum prof_flow_role role)
{
	uint64_t id = scan->wants_attrs ? (uint64_t)prof_cell_int(*details) : 0;
	if (id)
		prof_ride_flow(scan->batch,
			       &(struct prof_flow_rider){
				       scan->launch, prof_nsys_pid(prof_cell_int(row[GLOBAL_ID])),
				       id, role, false });
}

static int add_work(scanner *scan, prof_cell **row, const struct prof_frame *frame)
{
	const struct prof_thread *stream =
		prof_nsys_stream(&scan->names, prof_cell_int(row[GLOBAL_ID]),
				 prof_cell_int(row[DEVICE]), prof_cell_int(row[STREAM]));
	struct prof_interval *span = span_of(scan, row, stream, frame);
	span->flags = PROF_INTERVAL_LEAF;
	add_attrs(scan, scan->table->category, row + WORK_DETAILS);
	add_launch(scan, row, row + WORK_DETAILS, PROF_FLOW_END);
	return add_span(scan, row, span);
}

static int convert_kernel(void *scan, prof_cell **row, struct prof_error *err)
{
	const struct prof_name *name =
		prof_nsys_string(&((scanner *)scan)->names, prof_cell_int(row[NAME]), err);
	return name ? add_work(scan, row, name->text.len ? &name->bare : frame_of(name->text)) : -1;
}

static int convert_copy(void *scan, prof_cell **row, struct prof_error *err)
{
	(void)err;
	uint64_t kind = (uint64_t)prof_cell_int(row[NAME]);
	const char *name = copy_names[kind < PROF_COUNT_OF(copy_names) ? kind : 0];
	return add_work(scan, row, frame_of(prof_text_of(name)));
}

static int convert_named_work(void *scan, prof_cell **row, struct prof_error *err)
{
	(void)err;
	return add_work(scan, row, frame_of(prof_cell_text(row[NAME])));
}

/* CUPTI appends the release that brought a call, as in cudaMalloc_v3020. A `_v2` is of the name. */
static struct prof_text without_release(struct prof_text name)
{
	struct prof_text stem = name;
	while (stem.len && stem.data[stem.len - 1] >= '0' && stem.data[stem.len - 1] <= '9')
		stem.len--;
	return name.len - stem.len >= 4 && prof_text_ends(stem, "_v")
		       ? (struct prof_text){ stem.data, stem.len - 2 }
		       : name;
}

/* NULL on failure. */
static struct prof_interval *read_call(scanner *scan, prof_cell **row, struct prof_error *err)
{
	int64_t id = prof_cell_int(row[NAME]);
	const struct prof_frame *frame = prof_map_get_pointer(&scan->frames, (uint64_t)id);
	if (!frame) {
		const struct prof_name *name = prof_nsys_string(&scan->names, id, err);
		if (!name)
			return NULL;
		frame = frame_of(without_release(name->text));
		prof_map_put(&scan->frames, (uint64_t)id, (uintptr_t)frame);
	}
	const struct prof_thread *thread =
		prof_nsys_thread(&scan->names, prof_cell_int(row[GLOBAL_ID]), err);
	return thread ? span_of(scan, row, thread, frame) : NULL;
}

static int convert_cuda_call(void *context, prof_cell **row, struct prof_error *err)
{
	scanner *scan = context;
	struct prof_interval *span = read_call(scan, row, err);
	if (!span)
		return -1;
	bool is_runtime = prof_text_starts(span->frame->name->text, "cuda");
	add_attrs(scan, is_runtime ? "cuda_runtime" : "cuda_driver", row + CALL_DETAILS);
	add_launch(scan, row, row + CALL_DETAILS, PROF_FLOW_START);
	return add_span(scan, row, span);
}

static int convert_call(void *context, prof_cell **row, struct prof_error *err)
{
	scanner *scan = context;
	struct prof_interval *span = read_call(scan, row, err);
	if (!span)
		return -1;
	add_attrs(scan, scan->table->category, row + CALL_DETAILS);
	return add_span(scan, row, span);
}

static int convert_overhead(void *context, prof_cell **row, struct prof_error *err)
{
	scanner *scan = context;
	struct prof_interval *span = read_call(scan, row, err);
	if (!span)
		return -1;
	add_attrs(scan, scan->table->category, row + CALL_DETAILS);
	return add_as_mark(scan, span);
}

/* The profiler and the driver have threads that sleep in one call for the whole run. */
static bool is_service(const struct prof_thread *thread)
{
	struct prof_text name = thread->name->text;
	uint64_t number;
	return prof_text_starts(name, "[NSys") || prof_text_starts(name, "CUPTI worker") ||
	       (prof_text_skip(&name, "cuda") && (prof_text_is(name, "-EvtHandlr") ||
						  (name.len > 8 && prof_parse_hex(name, &number))));
}

static int convert_system_call(void *context, prof_cell **row, struct prof_error *err)
{
	scanner *scan = context;
	struct prof_interval *span = read_call(scan, row, err);
	if (!span)
		return -1;
	add_attrs(scan, scan->table->category, row + CALL_DETAILS);
	return is_service(span->thread) ? add_as_mark(scan, span) : add_span(scan, row, span);
}

static uint64_t domain_key(prof_cell **row)
{
	return prof_map_pair(prof_nsys_pid(prof_cell_int(row[GLOBAL_ID])),
			     (uint32_t)prof_cell_int(row[NVTX_DOMAIN]));
}

/* Its data is NULL on failure. */
static struct prof_text nvtx_text(struct prof_nsys_names *names, prof_cell **row,
				  struct prof_error *err)
{
	if (prof_cell_is_null(row[NAME]))
		return prof_cell_text(row[NVTX_TEXT]);
	const struct prof_name *name = prof_nsys_string(names, prof_cell_int(row[NAME]), err);
	return name ? name->text : (struct prof_text){ 0 };
}

/* PyTorch's emit_nvtx numbers each call of an operator, as in `aten::mm, seq = 7, op_id = 9`. */
static struct prof_text cut_numbering(struct prof_text *name)
{
	struct prof_text rest = *name, stem = prof_text_cut(&rest, ',');
	if (!prof_text_starts(rest, " seq = ") && !prof_text_starts(rest, " op_id = "))
		return PROF_TEXT("");
	*name = stem;
	return prof_text_trim(rest);
}

static int add_async(scanner *scan, prof_cell **row, struct prof_interval *range)
{
	if (!scan->async || prof_num_less(range->times.end, range->times.start))
		return add_as_mark(scan, range);
	prof_ride_add_async(scan->batch, range, (uint64_t)prof_cell_int(row[GLOBAL_ID]));
	return 0;
}

static int name_thread(scanner *scan, const struct prof_thread *thread, struct prof_text name)
{
	prof_ride_add(scan->batch,
		      &(struct prof_interval){
			      .kind = PROF_INTERVAL_META,
			      .flags = PROF_INTERVAL_UNTIMED | PROF_INTERVAL_NAMES_THREAD,
			      .thread = prof_thread(thread->pid->text, thread->tid->text, name),
			      .frame = frame_of(PROF_TEXT("thread")),
		      });
	return 0;
}

static int convert_nvtx(void *context, prof_cell **row, struct prof_error *err)
{
	scanner *scan = context;
	int64_t type = prof_cell_int(row[NVTX_TYPE]);
	bool nests = type == NVTX_PUSH_POP || type == NVTXT_PUSH_POP;
	bool is_async = type == NVTX_START_END || type == NVTXT_START_END;
	if (!nests && !is_async && type != NVTX_MARK && type != NVTXT_MARK &&
	    type != NVTX_THREAD_NAME)
		return 0;
	const struct prof_thread *thread =
		prof_nsys_thread(&scan->names, prof_cell_int(row[GLOBAL_ID]), err);
	struct prof_text name = nvtx_text(&scan->names, row, err);
	if (!thread || !name.data)
		return -1;
	if (type == NVTX_THREAD_NAME)
		return name_thread(scan, thread, name);

	struct prof_text numbering = cut_numbering(&name);
	struct prof_interval *span = span_of(scan, row, thread, frame_of(name));
	add_attrs(scan, scan->table->category, row + NVTX_DETAILS);
	const struct prof_name *domain =
		scan->wants_attrs ? prof_map_get_pointer(scan->domains, domain_key(row)) : NULL;
	if (domain)
		prof_attrs_add_text(&scan->batch->attrs, PROF_TEXT("domain"), domain->text);
	if (scan->wants_attrs && numbering.len)
		prof_attrs_add_text(&scan->batch->attrs, PROF_TEXT("detail"), numbering);
	if (nests)
		return add_span(scan, row, span);
	return prof_cell_is_null(row[END]) || !is_async ? add_point(scan, span)
							: add_async(scan, row, span);
}

/* In place of an end it has its size, which is negative if it frees. */
static int convert_allocation(void *context, prof_cell **row, struct prof_error *err)
{
	(void)err;
	scanner *scan = context;
	const struct prof_thread *thread = prof_nsys_device_row(prof_cell_int(row[GLOBAL_ID]),
								prof_cell_int(row[NAME]), "memory");
	struct prof_interval *point = span_of(scan, row, thread, frame_of(PROF_TEXT("memory")));
	add_attrs(scan, scan->table->category, row + CALL_DETAILS);
	if (scan->wants_attrs)
		prof_ride_change(scan->batch,
				 (struct prof_value){ prof_metric(PROF_TEXT("memory: allocated"),
								  PROF_TEXT("bytes")),
						      point->times.end });
	return add_point(scan, point);
}

/* In place of an end it has its reading, and its device is the last byte of its source's id. */
static int convert_gpu_metric(void *context, prof_cell **row, struct prof_error *err)
{
	scanner *scan = context;
	int64_t source = prof_cell_int(row[GLOBAL_ID]);
	const struct prof_name *name =
		prof_nsys_metric(&scan->names, source, prof_cell_int(row[NAME]), err);
	if (!name)
		return -1;
	char pid[PROF_NUMBER_ROOM];
	char *end = prof_format_uint(stpcpy(pid, "gpu"), (uint8_t)source);
	const struct prof_thread *thread = prof_thread(prof_text_between(pid, end),
						       PROF_TEXT("metrics"), PROF_TEXT("metrics"));
	struct prof_interval *point = span_of(scan, row, thread, frame_of(name->text));
	if (scan->wants_attrs)
		prof_ride_reading(scan->batch,
				  (struct prof_value){
					  prof_metric(point->frame->name->text, PROF_TEXT("count")),
					  point->times.end });
	return add_point(scan, point);
}

#define WORK(name) "start, t.end, {globalPid}, " name ", {deviceId}, {streamId}"
#define CALL(name) "start, t.end, {globalTid}, {" name "}"
#define NVTX CALL("textId") ", {text}, {eventType}"
#define CALLS(table, category, name)                                        \
	{                                                                   \
		table, category, convert_call, CALL(name), NULL, NULL, NULL \
	}
/* An MPI call has a row for each of its requests or directions. */
#define MPI_CALLS(table, details, keys)                                                      \
	{                                                                                    \
		table, "mpi", convert_call, CALL("textId"), details,                         \
			"NOT EXISTS (SELECT 1 FROM " table " p WHERE p.rowid = t.rowid - 1 " \
			"AND p.start = t.start AND p.end IS t.end AND p.globalTid IS "       \
			"t.globalTid)",                                                      \
			keys                                                                 \
	}

/* A key that ends in `*` takes three details, one in `@` a kind of memory, and one in `$` JSON or
 * text. The outer calls come before the inner, which decides between those with equal times. */
const struct prof_nsys_table prof_nsys_tables[] = {
	{ "NVTX_EVENTS", "nvtx", convert_nvtx, NVTX,
	  "{category}, coalesce({int64Value}, {uint64Value}, {int32Value}, {uint32Value}, "
	  "{doubleValue}, {floatValue}, {jsonText}), {domainId}",
	  NULL, "category payload$" },
	MPI_CALLS("MPI_P2P_EVENTS", "{remoteRank}, {tag}, {size}", "rank tag bytes"),
	MPI_CALLS("MPI_COLLECTIVES_EVENTS", "{rootRank}, {size}", "root bytes"),
	MPI_CALLS("MPI_START_WAIT_EVENTS", NULL, NULL),
	MPI_CALLS("MPI_OTHER_EVENTS", NULL, NULL),
	CALLS("CUPTI_ACTIVITY_KIND_OPENACC_OTHER", "openacc", "nameId"),
	CALLS("CUPTI_ACTIVITY_KIND_OPENACC_DATA", "openacc", "nameId"),
	CALLS("CUPTI_ACTIVITY_KIND_OPENACC_LAUNCH", "openacc", "nameId"),
	CALLS("CUDNN_EVENTS", "cudnn", "nameId"),
	CALLS("CUBLAS_EVENTS", "cublas", "nameId"),
	CALLS("OPENGL_API", "opengl", "nameId"),
	CALLS("VULKAN_API", "vulkan", "nameId"),
	CALLS("DX12_API", "dx12", "nameId"),
	/* A call that has a backtrace comes twice, the second time in class 67. */
	{ "CUPTI_ACTIVITY_KIND_RUNTIME", NULL, convert_cuda_call, CALL("nameId"),
	  "{correlationId}, nullif({returnValue}, 0)", "{eventClass} IS NOT 67",
	  "correlation error" },
	{ "OSRT_API", "osrt", convert_system_call, CALL("nameId"), NULL, NULL, NULL },
	{ "PROFILER_OVERHEAD", "overhead", convert_overhead, CALL("nameId"), NULL, NULL, NULL },
	{ "CUPTI_ACTIVITY_KIND_OVERHEAD", "overhead", convert_overhead, CALL("nameId"), NULL, NULL,
	  NULL },
	{ "CUPTI_ACTIVITY_KIND_KERNEL", "kernel", convert_kernel,
	  WORK("coalesce({demangledName}, {shortName})"),
	  "{correlationId}, {gridX}, {gridY}, {gridZ}, {blockX}, {blockY}, {blockZ}, "
	  "{registersPerThread}, {staticSharedMemory} + {dynamicSharedMemory}, {graphNodeId}",
	  NULL, "correlation grid* block* registers shared_bytes graph_node" },
	/* By default, a graph is traced as a whole and its kernels are not. */
	{ "CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "kernel", convert_named_work,
	  WORK("'Graph ' || {graphId}"), "{correlationId}", NULL, "correlation" },
	{ "CUPTI_ACTIVITY_KIND_MEMCPY", "gpu_memcpy", convert_copy, WORK("{copyKind}"),
	  "{correlationId}, {bytes}, {srcKind}, {dstKind}, {graphNodeId}", NULL,
	  "correlation bytes from@ to@ graph_node" },
	{ "CUPTI_ACTIVITY_KIND_MEMSET", "gpu_memset", convert_named_work, WORK("'Memset'"),
	  "{correlationId}, {bytes}, {memKind}, {graphNodeId}", NULL,
	  "correlation bytes to@ graph_node" },
	/* Kinds 0 and 1 are the host's memory. */
	{ "CUDA_GPU_MEMORY_USAGE_EVENTS", "memory", convert_allocation,
	  "start, iif({memoryOperationType}, -bytes, bytes), {globalPid}, {deviceId}",
	  "iif({memoryOperationType}, -bytes, bytes), {memKind}", "{memKind} > 1", "bytes kind@" },
	{ "GPU_METRICS", NULL, convert_gpu_metric, "{timestamp}, {value}, {typeId}, {metricId}",
	  NULL, NULL, NULL },
	{ 0 },
};

bool prof_nsys_is_device_work(const struct prof_nsys_table *table)
{
	return table->convert == convert_kernel || table->convert == convert_copy ||
	       table->convert == convert_named_work;
}

struct domain_reader {
	struct prof_nsys_names *names;
	struct prof_map *domains;
};

static int add_domain(void *context, prof_cell **row, struct prof_error *err)
{
	const struct domain_reader *reader = context;
	struct prof_text name = nvtx_text(reader->names, row, err);
	if (name.data)
		prof_map_put(reader->domains, domain_key(row), (uintptr_t)prof_name(name));
	return name.data ? 0 : -1;
}

int prof_nsys_read_domains(struct prof_nsys_names *names, struct prof_map *domains,
			   struct prof_error *err)
{
	if (!prof_database_has(names->db, "NVTX_EVENTS", NULL))
		return 0;
	struct prof_query *query =
		prof_database_query(names->db, NVTX ", NULL, NULL, {domainId}", "NVTX_EVENTS",
				    "WHERE {eventType} = 75", err);
	struct domain_reader reader = { names, domains };
	return query ? prof_query_run(query, 0, 0, add_domain, &reader, err) : -1;
}

static int prepare(scanner *scan, const struct prof_nsys_table *table, struct prof_error *err)
{
	struct prof_buf columns = { 0 }, rest = { 0 };
	prof_buf_puts(&columns, table->columns);
	if (scan->wants_attrs && table->details)
		prof_buf_printf(&columns, ", %s", table->details);
	prof_buf_puts(&rest, "NOT INDEXED WHERE t.rowid BETWEEN ?1 AND ?2");
	if (table->condition)
		prof_buf_printf(&rest, " AND %s", table->condition);
	scan->query = prof_database_query(scan->names.db, prof_buf_string(&columns), table->name,
					  prof_buf_string(&rest), err);
	scan->table = scan->query ? table : NULL;
	scan->launch = frame_of(PROF_TEXT("launch"));
	prof_buf_free(&columns);
	prof_buf_free(&rest);
	return scan->query ? 0 : -1;
}

int prof_nsys_scan_rows(scanner *scan, const struct prof_nsys_table *table, int64_t first,
			int64_t last, struct prof_error *err)
{
	if (scan->table != table && prepare(scan, table, err) < 0)
		return -1;
	return prof_query_run(scan->query, first, last, table->convert, scan, err);
}

void prof_nsys_scan_free(scanner *scan)
{
	prof_nsys_names_close(&scan->names);
	prof_map_free(&scan->frames);
}
