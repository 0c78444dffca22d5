/* Workers never wait for their turn to commit: whoever finishes the oldest task commits it and all
 * the finished ones behind it, while the others go on to new tasks until the slots run out. */
#include "base/pipeline.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "base/memory.h"

#define DEFAULT_MOST_JOBS 8 /* committing in order leaves little to gain beyond */
#define WORKER_STACK ((size_t)1 << 20)

struct slot {
	struct prof_task task;
	bool finished, failed;
	struct prof_error error;
};

struct crew {
	const struct prof_pipeline *pipeline;
	unsigned jobs, slot_count, started;
	struct worker {
		struct crew *crew;
		unsigned index;
		pthread_t thread;
	} workers[PROF_MAX_JOBS];

	pthread_mutex_t taking; /* held during take, which may wait for input */
	pthread_mutex_t lock;	/* for the rest */
	pthread_cond_t room;
	uint64_t taken, committed;
	bool stopped, committing;
	const struct slot *failure;
	struct slot slots[PROF_MAX_SLOTS];
};

static unsigned chosen_jobs;
static _Atomic bool is_sharing;

void prof_jobs_share(void)
{
	is_sharing = true;
}

void prof_jobs_set(unsigned jobs)
{
	chosen_jobs = PROF_MIN(jobs, PROF_MAX_JOBS);
}

unsigned prof_jobs(void)
{
	cpu_set_t allowed;
	if (chosen_jobs)
		return chosen_jobs;
	if (sched_getaffinity(0, sizeof allowed, &allowed) < 0)
		return DEFAULT_MOST_JOBS; /* more processors than a cpu_set_t holds */
	int count = CPU_COUNT(&allowed);
	count = is_sharing ? (count + 1) / 2 : count;
	return (unsigned)PROF_MIN(count, DEFAULT_MOST_JOBS);
}

unsigned prof_pipeline_slots(void)
{
	unsigned jobs = prof_jobs();
	return jobs > 1 ? jobs + 2 : 1;
}

/* NULL when there is nothing more to do. */
static struct slot *take(struct crew *crew, unsigned worker)
{
	pthread_mutex_lock(&crew->taking);
	pthread_mutex_lock(&crew->lock);
	while (!crew->stopped && crew->taken - crew->committed == crew->slot_count)
		pthread_cond_wait(&crew->room, &crew->lock);
	unsigned index = (unsigned)(crew->taken % crew->slot_count);
	struct slot *slot = crew->stopped ? NULL : &crew->slots[index];
	if (slot) {
		slot->task = (struct prof_task){ crew->taken, index, worker, false };
		pthread_mutex_unlock(&crew->lock);
		int result =
			crew->pipeline->take(crew->pipeline->context, &slot->task, &slot->error);
		pthread_mutex_lock(&crew->lock);
		slot->failed = result < 0;
		slot->task.first_in_line = crew->committed == crew->taken;
		crew->stopped |= result <= 0;
		crew->taken += result != 0;
		slot = result ? slot : NULL;
	}
	pthread_mutex_unlock(&crew->lock);
	pthread_mutex_unlock(&crew->taking);
	return slot;
}

static void finish(struct crew *crew, struct slot *slot)
{
	const struct prof_pipeline *pipeline = crew->pipeline;
	pthread_mutex_lock(&crew->lock);
	slot->finished = true;
	while (!crew->committing && !crew->failure &&
	       (slot = &crew->slots[crew->committed % crew->slot_count])->finished) {
		crew->committing = true;
		pthread_mutex_unlock(&crew->lock);
		bool failed = slot->failed ||
			      pipeline->commit(pipeline->context, &slot->task, &slot->error) < 0;
		pthread_mutex_lock(&crew->lock);
		crew->committing = slot->finished = false;
		crew->committed += !failed;
		crew->stopped |= failed;
		crew->failure = failed ? slot : NULL;
		pthread_cond_signal(&crew->room);
	}
	pthread_mutex_unlock(&crew->lock);
}

static void *work(void *argument);

/* A thread that cannot start only leaves its share to the others. */
static void start_workers(struct crew *crew)
{
	/* Signals from outside are for the main thread, which can hold them off. */
	sigset_t blocked, before;
	sigfillset(&blocked);
	sigdelset(&blocked, SIGPIPE);
	pthread_sigmask(SIG_BLOCK, &blocked, &before);
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, WORKER_STACK);
	for (; crew->started < crew->jobs; crew->started++) {
		struct worker *worker = &crew->workers[crew->started];
		*worker = (struct worker){ .crew = crew, .index = crew->started };
		if (pthread_create(&worker->thread, &attributes, work, worker) != 0)
			break;
	}
	pthread_attr_destroy(&attributes);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void *work(void *argument)
{
	const struct worker *worker = argument;
	struct crew *crew = worker->crew;
	const struct prof_pipeline *pipeline = crew->pipeline;
	for (struct slot *slot; (slot = take(crew, worker->index));) {
		if (slot->task.number == 1)
			start_workers(crew);
		if (!slot->failed)
			slot->failed =
				pipeline->work(pipeline->context, &slot->task, &slot->error) < 0;
		finish(crew, slot);
		if (worker->index && is_sharing && worker->index >= prof_jobs())
			break;
	}
	return NULL;
}

int prof_pipeline_run(const struct prof_pipeline *pipeline, struct prof_error *err)
{
	struct crew crew = {
		.pipeline = pipeline,
		.jobs = prof_jobs(),
		.slot_count = prof_pipeline_slots(),
		.started = 1,
		.taking = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
		.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
		.room = PTHREAD_COND_INITIALIZER,
	};
	crew.workers[0].crew = &crew;
	work(&crew.workers[0]);
	for (unsigned i = 1; i < crew.started; i++)
		pthread_join(crew.workers[i].thread, NULL);
	if (!crew.failure)
		return 0;
	*err = crew.failure->error;
	return -1;
}
