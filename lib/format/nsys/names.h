/* What an export's numbers stand for. Its strings also hold the program's output and the names of
 * all that ran on the machine, so each is fetched only when an event refers to it. */
#ifndef PROF_FORMAT_NSYS_NAMES_H
#define PROF_FORMAT_NSYS_NAMES_H
#include "base/map.h"
#include "format/nsys/database.h"
#include "record/thread.h"

/* A connection with what it has looked up, for one thread. Zeroed is closed. */
struct prof_nsys_names {
	struct prof_database *db;
	const struct prof_map *thread_names; /* from a global thread id to its string's, plus 1 */
	struct prof_query *string_query, *metric_query;
	struct prof_map strings, metrics, threads, streams;
};

int prof_nsys_read_thread_names(struct prof_database *db, struct prof_map *thread_names,
				struct prof_error *err);
int prof_nsys_names_open(struct prof_nsys_names *names, const struct prof_whole_file *file,
			 const struct prof_map *thread_names, struct prof_error *err);
void prof_nsys_names_close(struct prof_nsys_names *names);

/* These give NULL on failure. A string that the file lacks is empty. */
const struct prof_name *prof_nsys_string(struct prof_nsys_names *names, int64_t id,
					 struct prof_error *err);
const struct prof_name *prof_nsys_metric(struct prof_nsys_names *names, int64_t source, int64_t id,
					 struct prof_error *err);
const struct prof_thread *prof_nsys_thread(struct prof_nsys_names *names, int64_t global_id,
					   struct prof_error *err);

/* A device has a PID for each process that it works for: `4242:gpu0`. */
const struct prof_thread *prof_nsys_stream(struct prof_nsys_names *names, int64_t global_id,
					   int64_t device, int64_t stream);
/* A row of the device that is no stream. */
const struct prof_thread *prof_nsys_device_row(int64_t global_id, int64_t device, const char *name);

#define PROF_NSYS_ID_BITS 24
#define PROF_NSYS_ID_MASK (((uint64_t)1 << PROF_NSYS_ID_BITS) - 1)

/* A global id is a machine, a process and a thread. */
static inline uint32_t prof_nsys_pid(int64_t global_id)
{
	return (uint32_t)((uint64_t)global_id >> PROF_NSYS_ID_BITS & PROF_NSYS_ID_MASK);
}

static inline uint32_t prof_nsys_tid(int64_t global_id)
{
	return (uint32_t)((uint64_t)global_id & PROF_NSYS_ID_MASK);
}

static inline uint64_t prof_nsys_thread_key(uint32_t pid, uint32_t tid)
{
	return (uint64_t)pid << PROF_NSYS_ID_BITS | tid;
}
#endif
