/* An export also holds the run's environment, command line and output. Those stay out of ours
 * because no query names their tables. */
#include "base/pipeline.h"
#include "format/nsys/nsys.h"
#include "format/nsys/samples.h"
#include "format/nsys/tables.h"
#include "record/inputs.h"
#include "trace/clock.h"

#define ROWS_PER_TASK PROF_BUFFER_SIZE(16384)

struct task {
	const struct prof_nsys_table *table;
	int64_t first, last; /* rowids */
	struct prof_ride_batch batch;
};

struct decoder {
	const char *name;
	struct prof_sink *sink;
	struct prof_whole_file file;
	struct prof_map thread_names, domains;
	struct prof_nsys_names *names; /* those of the first scan, for use when no other runs */
	int64_t start_date;
	bool only_devices;

	struct extent {
		const struct prof_nsys_table *table;
		int64_t first, last;
		uint64_t step;
	} * extents;
	size_t extent_count, extent_capacity, next_extent;
	struct task tasks[PROF_MAX_SLOTS];
	struct prof_nsys_scan scans[PROF_MAX_JOBS];

	struct prof_ride ride;
	struct prof_map known_pids;
	const struct prof_thread **processes; /* the first thread of each */
	size_t process_capacity;
	struct prof_buf attrs;
};

static bool probe(const struct prof_input *in)
{
	return prof_text_starts(prof_input_window(in), PROF_SQLITE_MAGIC) &&
	       !in->at[strlen(PROF_SQLITE_MAGIC)];
}

static int check_kind(struct prof_database *db, struct prof_error *err)
{
	if (prof_database_has(db, "StringIds", "value"))
		return 0;
	const char *what = prof_database_has(db, "StringTable", "_id_")
				   ? "a database of nvprof, which prof does not read"
				   : "an SQLite database, but no export of Nsight Systems";
	return prof_fail_byte(err, 0, "this is %s", what);
}

/* Visits the table's rows if it has the column. */
static int read_if(struct decoder *decoder, const char *table, const char *column,
		   const char *columns, const char *rest, prof_row_visitor *visit, void *context,
		   struct prof_error *err)
{
	struct prof_database *db = decoder->names->db;
	if (!prof_database_has(db, table, column))
		return 0;
	struct prof_query *query = prof_database_query(db, columns, table, rest, err);
	return query ? prof_query_run(query, 0, 0, visit, context, err) : -1;
}

struct tally {
	int64_t first;
	uint64_t count;
	bool differs;
};

static int add_to_tally(void *context, prof_cell **row, struct prof_error *err)
{
	(void)err;
	struct tally *tally = context;
	if (!tally->count++)
		tally->first = prof_cell_int(row[0]);
	tally->differs |= tally->first != prof_cell_int(row[0]);
	return 0;
}

static int tally_column(struct decoder *decoder, const char *table, const char *column,
			const char *rest, struct tally *tally, struct prof_error *err)
{
	*tally = (struct tally){ 0 };
	return read_if(decoder, table, column, column, rest, add_to_tally, tally, err);
}

static int put_rank_and_clock(struct decoder *decoder, struct prof_error *err)
{
	struct tally rank, date;
	if (tally_column(decoder, "MPI_RANKS", "rank", "", &rank, err) < 0 ||
	    tally_column(decoder, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs", "", &date, err) <
		    0)
		return -1;
	if (rank.count && !rank.differs && rank.first >= 0 &&
	    prof_put_input_rank(decoder->sink, (uint64_t)rank.first, err) < 0)
		return -1;
	decoder->start_date = date.first;
	return date.first > 0 ? prof_put_clock(decoder->sink, NULL,
					       prof_unix_clock(prof_num_of(date.first)), err)
			      : 0;
}

static int find_extents(struct decoder *decoder, struct prof_error *err)
{
	for (const struct prof_nsys_table *table = prof_nsys_tables; table->name; table++) {
		struct extent extent = { .table = table };
		int has_rows = prof_database_rowids(decoder->names->db, table->name, &extent.first,
						    &extent.last, err);
		if (has_rows < 0)
			return -1;
		if (!has_rows || (decoder->only_devices && !prof_nsys_is_device_work(table)))
			continue;
		/* Rowids may have gaps of any size, but the file bounds the number of rows. */
		uint64_t most_tasks = decoder->file.size / (4 * ROWS_PER_TASK) + 1;
		extent.step =
			PROF_MAX(((uint64_t)extent.last - (uint64_t)extent.first) / most_tasks,
				 ROWS_PER_TASK);
		if (!PROF_GROW(decoder->extents, decoder->extent_capacity,
			       decoder->extent_count + 1))
			return prof_fail_memory(err);
		decoder->extents[decoder->extent_count++] = extent;
	}
	return 0;
}

static int take(void *context, const struct prof_task *turn, struct prof_error *err)
{
	(void)err;
	struct decoder *decoder = context;
	if (decoder->next_extent == decoder->extent_count)
		return 0;
	struct extent *extent = &decoder->extents[decoder->next_extent];
	struct task *task = &decoder->tasks[turn->slot];
	task->table = extent->table;
	task->first = extent->first;
	task->last = extent->last;
	if ((uint64_t)extent->last - (uint64_t)extent->first < extent->step) {
		decoder->next_extent++;
	} else {
		extent->first = (int64_t)((uint64_t)extent->first + extent->step);
		task->last = extent->first - 1;
	}
	return 1;
}

static int work(void *context, const struct prof_task *turn, struct prof_error *err)
{
	struct decoder *decoder = context;
	struct task *task = &decoder->tasks[turn->slot];
	struct prof_nsys_scan *scan = &decoder->scans[turn->worker];
	scan->batch = &task->batch;
	if ((!scan->names.db &&
	     prof_nsys_names_open(&scan->names, &decoder->file, &decoder->thread_names, err) < 0) ||
	    prof_nsys_scan_rows(scan, task->table, task->first, task->last, err) < 0)
		return -1;
	prof_timeline_batch_sort(&task->batch.intervals);
	return 0;
}

static int commit(void *context, const struct prof_task *turn, struct prof_error *err)
{
	struct decoder *decoder = context;
	struct prof_ride_batch *batch = &decoder->tasks[turn->slot].batch;
	for (size_t i = 0; i < batch->intervals.arrival_capacity; i++) {
		const struct prof_thread *thread = batch->intervals.arrivals[i].thread;
		if (!thread || prof_map_get(&decoder->known_pids, thread->pid->id))
			continue;
		size_t count = decoder->known_pids.count;
		if (!PROF_GROW(decoder->processes, decoder->process_capacity, count + 1) ||
		    !prof_map_put(&decoder->known_pids, thread->pid->id, true))
			return prof_fail_memory(err);
		decoder->processes[count] = thread;
	}
	return prof_ride_take(&decoder->ride, batch, err);
}

/* A process is called after its main thread, since the table of processes has paths. */
static int put_process(struct decoder *decoder, const struct prof_thread *thread,
		       struct prof_error *err)
{
	struct prof_text device = thread->pid->text, host = prof_text_cut(&device, ':');
	struct prof_buf *attrs = &decoder->attrs;
	attrs->len = 0;
	uint64_t pid;
	if (prof_text_skip(&device, "gpu")) {
		prof_buf_printf(attrs, "name=GPU %.*s", PROF_QUOTE(device));
		prof_attrs_add_json(attrs, PROF_TEXT("for"), host);
	} else if (prof_parse_uint(host, &pid)) {
		const struct prof_thread *main_thread = prof_nsys_thread(
			decoder->names, (int64_t)prof_nsys_thread_key((uint32_t)pid, (uint32_t)pid),
			err);
		if (!main_thread)
			return -1;
		if (main_thread->name->text.len)
			prof_attrs_add_text(attrs, PROF_TEXT("name"), main_thread->name->text);
	}
	return attrs->len ? prof_put_meta(decoder->sink, "process", thread->identity,
					  prof_buf_text(attrs), err)
			  : 0;
}

/* SYNCHRONIZATION repeats the time of calls, and the others are read elsewhere. */
static bool is_read(const char *name)
{
	for (const struct prof_nsys_table *table = prof_nsys_tables; table->name; table++)
		if (!strcmp(name, table->name))
			return true;
	return !strcmp(name, "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION") ||
	       !strcmp(name, "COMPOSITE_EVENTS");
}

static int put_unread(void *context, prof_cell **row, struct prof_error *err)
{
	struct decoder *decoder = context;
	struct prof_database *db = decoder->names->db;
	const struct prof_name *table = prof_name(prof_cell_text(row[0]));
	const char *name = table->text.data;
	if (is_read(name) ||
	    (!prof_database_has(db, name, "start") && !prof_database_has(db, name, "rawTimestamp")))
		return 0;
	int64_t first, last;
	int has_rows = prof_database_rowids(db, name, &first, &last, err);
	return has_rows <= 0 ? has_rows
			     : prof_put_unread(decoder->sink, name,
					       (uint64_t)last - (uint64_t)first + 1, err);
}

/* The profiler's messages are not passed on, as they hold paths. */
static int put_warnings(struct decoder *decoder, struct prof_error *err)
{
	struct tally losses;
	uint64_t backward_spans = 0;
	for (size_t i = 0; i < PROF_MAX_JOBS; i++)
		backward_spans += decoder->scans[i].backward_spans;
	if (tally_column(
		    decoder, "DIAGNOSTIC_EVENT", "severity",
		    "WHERE severity IN (2, 3) AND (text LIKE '%dropped%' OR text LIKE '% lost%' "
		    "OR text LIKE '%overflow%' OR text LIKE '%not been collected%')",
		    &losses, err) < 0 ||
	    prof_put_warning(decoder->sink, decoder->name, "lost", losses.count, err,
			     "Nsight Systems says in DIAGNOSTIC_EVENT that it lost events") < 0)
		return -1;
	return prof_put_warning(decoder->sink, decoder->name, "repaired", backward_spans, err,
				"an event that ends before it starts became a mark");
}

static int read_export(struct decoder *decoder, struct prof_error *err)
{
	struct prof_nsys_names *names = decoder->names;
	if (prof_nsys_names_open(names, &decoder->file, &decoder->thread_names, err) < 0 ||
	    check_kind(names->db, err) < 0 ||
	    prof_nsys_read_thread_names(names->db, &decoder->thread_names, err) < 0 ||
	    (decoder->ride.wants_attrs &&
	     prof_nsys_read_domains(names, &decoder->domains, err) < 0) ||
	    find_extents(decoder, err) < 0 ||
	    prof_pipeline_run(&(struct prof_pipeline){ decoder, take, work, commit }, err) < 0 ||
	    put_rank_and_clock(decoder, err) < 0)
		return -1;
	for (size_t i = 0; i < decoder->known_pids.count; i++)
		if (put_process(decoder, decoder->processes[i], err) < 0)
			return -1;
	const uint64_t identity[] = { (uint64_t)decoder->start_date, decoder->file.size };
	decoder->ride.timeline.is_window = true;
	if (prof_ride_finish(&decoder->ride, prof_hash(identity, sizeof identity), err) < 0 ||
	    (!decoder->only_devices &&
	     prof_nsys_put_samples(names, &decoder->ride.timeline, decoder->sink, err) < 0) ||
	    read_if(decoder, "sqlite_master", "name", "name", "WHERE type = 'table'", put_unread,
		    decoder, err) < 0)
		return -1;
	return put_warnings(decoder, err);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	struct decoder *decoder = prof_alloc(1, sizeof *decoder);
	if (!decoder)
		return prof_fail_memory(err);
	decoder->name = in->name;
	decoder->sink = sink;
	decoder->only_devices = request->devices;
	decoder->names = &decoder->scans[0].names;
	prof_ride_init(&decoder->ride, sink);
	for (size_t i = 0; i < PROF_MAX_JOBS; i++)
		decoder->scans[i] =
			(struct prof_nsys_scan){ .wants_attrs = decoder->ride.wants_attrs,
						 .async = request->async,
						 .domains = &decoder->domains };
	int result = prof_whole_file_open(&decoder->file, in, err);
	if (result == 0)
		result = read_export(decoder, err);
	for (size_t i = 0; i < PROF_MAX_JOBS; i++)
		prof_nsys_scan_free(&decoder->scans[i]);
	for (size_t i = 0; i < PROF_MAX_SLOTS; i++)
		prof_ride_batch_free(&decoder->tasks[i].batch);
	prof_whole_file_close(&decoder->file);
	prof_ride_free(&decoder->ride);
	prof_map_free(&decoder->thread_names);
	prof_map_free(&decoder->domains);
	prof_map_free(&decoder->known_pids);
	prof_buf_free(&decoder->attrs);
	free(decoder->extents);
	free(decoder->processes);
	free(decoder);
	return result;
}

const struct prof_format prof_nsys_format = {
	.name = "nsys",
	.probe = probe,
	.decode = decode,
	.options = "async devices",
};
