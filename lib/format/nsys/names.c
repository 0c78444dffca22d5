#include "format/nsys/names.h"

#include <inttypes.h>

static uint64_t key_of(int64_t global_id)
{
	return prof_nsys_thread_key(prof_nsys_pid(global_id), prof_nsys_tid(global_id));
}

static int add_thread_name(void *context, prof_cell **row, struct prof_error *err)
{
	uint64_t value = (uint64_t)prof_cell_int(row[1]) + 1;
	return !value || prof_map_put(context, key_of(prof_cell_int(row[0])), value)
		       ? 0
		       : prof_fail_memory(err);
}

int prof_nsys_read_thread_names(struct prof_database *db, struct prof_map *thread_names,
				struct prof_error *err)
{
	if (!prof_database_has(db, "ThreadNames", "nameId"))
		return 0;
	struct prof_query *query =
		prof_database_query(db, "globalTid, nameId", "ThreadNames", "", err);
	return query ? prof_query_run(query, 0, 0, add_thread_name, thread_names, err) : -1;
}

int prof_nsys_names_open(struct prof_nsys_names *names, const struct prof_whole_file *file,
			 const struct prof_map *thread_names, struct prof_error *err)
{
	names->thread_names = thread_names;
	names->db = prof_database_open(file, err);
	return names->db ? 0 : -1;
}

void prof_nsys_names_close(struct prof_nsys_names *names)
{
	prof_database_close(names->db);
	prof_map_free(&names->strings);
	prof_map_free(&names->metrics);
	prof_map_free(&names->threads);
	prof_map_free(&names->streams);
}

static int intern(void *context, prof_cell **row, struct prof_error *err)
{
	(void)err;
	*(const struct prof_name **)context = prof_name(prof_cell_text(row[0]));
	return 0;
}

const struct prof_name *prof_nsys_string(struct prof_nsys_names *names, int64_t id,
					 struct prof_error *err)
{
	const struct prof_name *name = prof_map_get_pointer(&names->strings, (uint64_t)id);
	if (name)
		return name;
	if (!names->string_query)
		names->string_query =
			prof_database_query(names->db, "value", "StringIds", "WHERE id = ?1", err);
	name = prof_name(PROF_TEXT(""));
	if (!names->string_query ||
	    prof_query_run(names->string_query, id, 0, intern, &name, err) < 0)
		return NULL;
	prof_map_put(&names->strings, (uint64_t)id, (uintptr_t)name);
	return name;
}

const struct prof_name *prof_nsys_metric(struct prof_nsys_names *names, int64_t source, int64_t id,
					 struct prof_error *err)
{
	static const char table[] = "TARGET_INFO_GPU_METRICS";
	uint64_t key = prof_hash_int((uint64_t)source) + (uint64_t)id;
	const struct prof_name *name = prof_map_get_pointer(&names->metrics, key);
	if (name)
		return name;
	name = prof_name(PROF_TEXT(""));
	if (prof_database_has(names->db, table, "metricName")) {
		if (!names->metric_query)
			names->metric_query =
				prof_database_query(names->db, "metricName", table,
						    "WHERE typeId = ?1 AND metricId = ?2", err);
		if (!names->metric_query ||
		    prof_query_run(names->metric_query, source, id, intern, &name, err) < 0)
			return NULL;
	}
	prof_map_put(&names->metrics, key, (uintptr_t)name);
	return name;
}

const struct prof_thread *prof_nsys_thread(struct prof_nsys_names *names, int64_t global_id,
					   struct prof_error *err)
{
	uint64_t key = key_of(global_id);
	const struct prof_thread *thread = prof_map_get_pointer(&names->threads, key);
	if (thread)
		return thread;
	uint64_t id = prof_map_get(names->thread_names, key);
	const struct prof_name *name = id ? prof_nsys_string(names, (int64_t)(id - 1), err) : NULL;
	if (id && !name)
		return NULL;
	thread = prof_thread_numbered(prof_nsys_pid(global_id), prof_nsys_tid(global_id),
				      prof_name_text(name));
	prof_map_put(&names->threads, key, (uintptr_t)thread);
	return thread;
}

static const struct prof_thread *on_device(int64_t global_id, int64_t device, const char *tid,
					   const char *name)
{
	char pid[2 * PROF_NUMBER_ROOM];
	snprintf(pid, sizeof pid, "%" PRIu32 ":gpu%" PRId64, prof_nsys_pid(global_id), device);
	return prof_thread(prof_text_of(pid), prof_text_of(tid), prof_text_of(name));
}

const struct prof_thread *prof_nsys_stream(struct prof_nsys_names *names, int64_t global_id,
					   int64_t device, int64_t stream)
{
	bool fits_key = (uint64_t)device <= UINT8_MAX && (uint64_t)stream <= UINT32_MAX;
	uint64_t key =
		prof_map_pair(prof_nsys_pid(global_id) << 8 | (uint8_t)device, (uint32_t)stream);
	const struct prof_thread *thread =
		fits_key ? prof_map_get_pointer(&names->streams, key) : NULL;
	if (thread)
		return thread;
	char name[2 * PROF_NUMBER_ROOM];
	snprintf(name, sizeof name, "stream %" PRId64, stream);
	/* Pages of unified memory move on no stream. */
	thread = on_device(global_id, device, strchr(name, ' ') + 1,
			   stream ? name : "unified memory");
	if (fits_key)
		prof_map_put(&names->streams, key, (uintptr_t)thread);
	return thread;
}

const struct prof_thread *prof_nsys_device_row(int64_t global_id, int64_t device, const char *name)
{
	return on_device(global_id, device, name, name);
}
