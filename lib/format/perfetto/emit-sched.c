#include "format/perfetto/emit-sched.h"

#include "trace/sched.h"

#define CPU_STRIDE 100 /* a later input's CPU 3 is CPU 103 */
#define BUNDLE_SIZE PROF_BUFFER_SIZE(32 << 10)

enum happening {
	COMES = 1,
	GOES = 2,
	WAKES = 4,
};

/* The sorter has a track of these for each CPU, by time and tid. */
struct entry {
	const struct prof_name *name;
	uint32_t waker; /* the id of its tid's name, plus one */
	uint16_t state;
	uint8_t happening;
	bool is_sample;
};

/* The kernel's bits, as Perfetto reads them when it is not told a version. */
static uint16_t state_of(const struct prof_sched *event)
{
	static const char letters[] = "SDTtXZxKWPN";
	struct prof_text given = event->kind == PROF_SCHED_EXITED    ? PROF_TEXT("X")
				 : event->kind != PROF_SCHED_BLOCKED ? PROF_TEXT("")
				 : prof_text_is(event->state, "I")   ? PROF_TEXT("DN")
				 : event->state.len		     ? event->state
								     : PROF_TEXT("S");
	unsigned bits = 0;
	for (size_t i = 0; letters[i]; i++)
		bits |= memchr(given.data, letters[i], given.len) ? 1u << i : 0;
	return (uint16_t)bits;
}

/* False if the event is none that the kernel has. */
static bool read_event(const struct prof_sched *event, struct entry *entry)
{
	struct prof_text by = event->by;
	prof_text_cut(&by, '/');
	entry->waker = by.data ? prof_name(prof_text_cut(&by, '/'))->id + 1 : 0;
	entry->state = state_of(event);
	entry->happening = event->kind == PROF_SCHED_RUNNING ? COMES
			   : event->kind == PROF_SCHED_WOKEN ? WAKES
							     : GOES;
	return event->kind != PROF_SCHED_LEAVING && event->kind != PROF_SCHED_UNKNOWN;
}

static bool is_run(const struct prof_pftrace_sched *sched, const struct prof_record *rec)
{
	return rec->kind == PROF_SAMPLE && rec->depth == 1 && rec->value_count &&
	       !rec->no_default && rec->values[0].metric == sched->metric &&
	       rec->values[0].amount.whole >= 0;
}

/* The CPU's place among the users, or NULL if the record has none that Perfetto can show. */
static uint32_t *take_cpu(struct prof_pftrace_sched *sched, const struct prof_record *rec,
			  uint32_t input)
{
	uint64_t cpu;
	if (!prof_attrs_uint(rec->attrs, "cpu", &cpu))
		return NULL;
	while (cpu < PROF_PFTRACE_CPUS && sched->users[cpu] && sched->users[cpu] != input + 1)
		cpu += CPU_STRIDE;
	if (cpu >= PROF_PFTRACE_CPUS)
		return NULL;
	sched->users[cpu] = input + 1;
	return &sched->users[cpu];
}

static int add(struct prof_pftrace_sched *sched, const uint32_t *cpu, struct prof_num time,
	       uint32_t tid, const struct entry *entry, struct prof_error *err)
{
	const struct prof_sort_key key = { prof_num_of(prof_pftrace_time(sched->events, time)),
					   prof_num_of(tid) };
	return prof_sorter_add(&sched->sorter, cpu, &key,
			       (struct prof_text){ (const char *)entry, sizeof *entry }, err);
}

int prof_pftrace_sched_add(struct prof_pftrace_sched *sched, const struct prof_record *rec,
			   uint32_t input, struct prof_error *err)
{
	if (!sched->metric)
		sched->metric = prof_metric(PROF_TEXT("sched"), PROF_TEXT("ns"));
	struct entry entry = { .happening = COMES, .is_sample = is_run(sched, rec) };
	struct prof_sched event;
	if (!rec->thread ||
	    (!entry.is_sample && (!prof_sched_of(rec, &event) || !read_event(&event, &entry))))
		return 0;
	/* The kernel's events name a thread by its tid alone. */
	struct prof_pftrace_tracks *tracks = &sched->events->tracks;
	tracks->numbering.needs_unique_tids = true;
	const struct prof_pftrace_row *row = prof_pftrace_row(tracks, rec->thread);
	if (!row)
		return prof_fail_memory(err);
	const uint32_t *cpu = row->owner->shares_tid ? NULL : take_cpu(sched, rec, input);
	if (!cpu)
		return 0;
	uint32_t tid = row->owner->tid;
	prof_map_put(&sched->tids, prof_map_pair(*cpu, rec->thread->tid->id + 1), tid);
	entry.name = entry.is_sample ? rec->stack[0]->name : rec->thread->name;
	if (add(sched, cpu, rec->time, tid, &entry, err) < 0)
		return -1;
	if (!entry.is_sample)
		return rec->kind == PROF_MARK;
	struct prof_num end = rec->time;
	entry.happening = GOES;
	if (!prof_num_add(&end, rec->values[0].amount))
		return prof_fail_overflow(err);
	return add(sched, cpu, end, tid, &entry, err) < 0 ? -1 : 1;
}

/* What befalls a thread on a CPU at one time. Zeroed is the idle task. */
struct task {
	uint32_t tid;
	unsigned happenings, state;
	const struct prof_name *name;
};

struct cpu_writer {
	struct prof_pftrace_sched *sched;
	uint32_t cpu;
	struct prof_buf bundle;
	/* The last switch, which waits until it is known whether its thread is seen to leave. */
	bool has_switch;
	int64_t switch_time;
	struct task before, running;
	/* At the present time: the thread at hand, and those that leave, come and were not seen to.
	 */
	int64_t time;
	struct task task, leaving, coming, stray;
};

static void put_name(struct prof_buf *to, uint32_t field, const struct task *task)
{
	prof_wire_put_bytes(to, field, task->tid ? task->name->text : PROF_TEXT("swapper"));
}

static size_t open_event(struct prof_buf *to, int64_t time, uint32_t tid)
{
	size_t event = open_message(to, BUNDLE_EVENT);
	put_uint(to, KERNEL_TIME, (uint64_t)time);
	put_uint(to, KERNEL_TID, tid);
	return event;
}

static void put_switch(struct prof_buf *to, int64_t time, const struct task *from,
		       const struct task *next)
{
	if (!from->tid && !next->tid)
		return;
	size_t event = open_event(to, time, from->tid), body = open_message(to, KERNEL_SWITCH);
	put_name(to, SWITCH_PREV_NAME, from);
	put_uint(to, SWITCH_PREV_TID, from->tid);
	put_uint(to, SWITCH_PREV_STATE, from->state);
	put_name(to, SWITCH_NEXT_NAME, next);
	put_uint(to, SWITCH_NEXT_TID, next->tid);
	close_message(to, body);
	close_message(to, event);
}

static void put_waking(struct cpu_writer *writer, const struct entry *entry)
{
	struct prof_buf *to = &writer->bundle;
	uint64_t waker = prof_map_pair(writer->sched->users[writer->cpu], entry->waker);
	size_t event =
		open_event(to, writer->time, (uint32_t)prof_map_get(&writer->sched->tids, waker));
	size_t body = open_message(to, KERNEL_WAKING);
	prof_wire_put_bytes(to, WAKE_NAME, entry->name->text);
	put_uint(to, WAKE_TID, writer->task.tid);
	close_message(to, body);
	close_message(to, event);
}

/* A thread that comes and goes in one instant is of no account, unless it had been running. */
static void end_task(struct cpu_writer *writer)
{
	const struct task *task = &writer->task;
	bool was_running = task->tid == writer->running.tid;
	if (was_running && task->happenings & GOES)
		writer->leaving = *task;
	else if (task->happenings == GOES)
		writer->stray = *task;
	if (task->happenings == COMES ||
	    (was_running && task->happenings & COMES && !writer->coming.tid))
		writer->coming = *task;
	writer->task = (struct task){ 0 };
}

/* Where events are missing the CPU is idle, so that no time is made up and every switch starts
 * from the thread that the one before left running. */
static void end_instant(struct cpu_writer *writer)
{
	if (!writer->leaving.tid && !writer->coming.tid && !writer->stray.tid)
		return;
	const struct task idle = { 0 };
	struct prof_buf *to = &writer->bundle;
	if (writer->has_switch)
		put_switch(to, writer->switch_time, &writer->before,
			   writer->leaving.tid ? &writer->running : &idle);
	writer->before = writer->leaving;
	if (!writer->leaving.tid && writer->stray.tid) {
		if (writer->has_switch)
			put_switch(to, writer->time, &idle, &writer->stray);
		writer->before = writer->stray;
	}
	writer->has_switch = true;
	writer->switch_time = writer->time;
	writer->running = writer->coming;
	writer->leaving = writer->coming = writer->stray = idle;
}

/* A sample has the thread's name at the time, and a mark its state. */
static void take_entry(struct cpu_writer *writer, const struct prof_sort_entry *sorted)
{
	struct entry entry;
	memcpy(&entry, sorted->bytes.data, sizeof entry);
	int64_t time = sorted->key.major.whole;
	uint32_t tid = (uint32_t)sorted->key.minor.whole;
	if (time != writer->time || tid != writer->task.tid)
		end_task(writer);
	if (time != writer->time)
		end_instant(writer);
	writer->time = time;
	struct task *task = &writer->task;
	task->tid = tid;
	if (entry.happening == WAKES) {
		put_waking(writer, &entry);
		return;
	}
	if (!task->name ||
	    (entry.is_sample && !(task->happenings & GOES && entry.happening == COMES)))
		task->name = entry.name;
	task->happenings |= entry.happening;
	task->state |= entry.state;
}

static int flush(struct cpu_writer *writer, struct prof_error *err)
{
	struct prof_pftrace_packets *packets = &writer->sched->events->packets;
	put_uint(&writer->bundle, BUNDLE_CPU, writer->cpu);
	prof_pftrace_put_alone(packets, PACKET_FTRACE_EVENTS, prof_buf_text(&writer->bundle));
	writer->bundle.len = 0;
	return prof_output_drain(packets->out, err);
}

static int write_cpu(struct prof_pftrace_sched *sched, uint32_t cpu, struct prof_error *err)
{
	struct cpu_writer writer = { .sched = sched, .cpu = cpu };
	struct prof_sort_reader reader;
	const struct prof_sort_entry *entry;
	int result = prof_sort_open(&reader, &sched->sorter, &sched->users[cpu], err);
	while (result >= 0 && (result = prof_sort_next(&reader, &entry, err)) > 0) {
		take_entry(&writer, entry);
		if (writer.bundle.len >= BUNDLE_SIZE)
			result = flush(&writer, err);
	}
	prof_sort_close(&reader);
	end_task(&writer);
	end_instant(&writer);
	put_switch(&writer.bundle, writer.switch_time, &writer.before, &writer.running);
	if (result == 0)
		result = flush(&writer, err);
	prof_buf_free(&writer.bundle);
	return result;
}

int prof_pftrace_sched_finish(struct prof_pftrace_sched *sched, struct prof_error *err)
{
	int result = prof_sorter_flush(&sched->sorter, err);
	for (uint32_t cpu = 0; result == 0 && cpu < PROF_PFTRACE_CPUS; cpu++)
		result = sched->users[cpu] ? write_cpu(sched, cpu, err) : 0;
	return result;
}

void prof_pftrace_sched_free(struct prof_pftrace_sched *sched)
{
	prof_map_free(&sched->tids);
	prof_sorter_free(&sched->sorter);
}
