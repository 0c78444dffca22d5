/* base/pipeline.h would have two threads swap roles with every slot, and so swap their caches. */
#include "format/producer.h"

#include <stdatomic.h>

#include "base/pipeline.h"
#include "base/signals.h"
#include "record/replay.h"

#define SLOTS 16

struct relay {
	const struct prof_producer *producer;
	struct slot {
		struct prof_sink *fork;
		int more;
	} slots[SLOTS];
	sem_t empty, full;
	atomic_bool is_stopped;
	struct prof_error failure;
};

static void *fill_slots(void *argument)
{
	struct relay *relay = argument;
	const struct prof_producer *producer = relay->producer;
	for (size_t i = 0;; i = (i + 1) % SLOTS) {
		prof_semaphore_wait(&relay->empty);
		if (relay->is_stopped)
			return NULL;
		int more =
			producer->produce(producer->context, relay->slots[i].fork, &relay->failure);
		relay->slots[i].more = more;
		sem_post(&relay->full);
		if (more <= 0)
			return NULL;
	}
}

static int drain_slots(struct relay *relay, struct prof_error *err)
{
	for (size_t i = 0;; i = (i + 1) % SLOTS) {
		prof_semaphore_wait(&relay->full);
		if (prof_sink_finish(relay->slots[i].fork, err) < 0)
			return -1;
		if (relay->slots[i].more < 0)
			*err = relay->failure;
		if (relay->slots[i].more <= 0)
			return relay->slots[i].more;
		sem_post(&relay->empty);
	}
}

/* 1 if no thread could be started, and nothing was done. */
static int run_beside(const struct prof_producer *producer, struct prof_sink *sink,
		      struct prof_error *err)
{
	struct relay relay = { .producer = producer };
	sem_init(&relay.empty, 0, SLOTS);
	sem_init(&relay.full, 0, 0);
	/* Not the sink's own fork, which would do the sink's work on the producer's thread. */
	for (size_t i = 0; i < SLOTS; i++)
		relay.slots[i].fork = prof_replay_new(sink);
	pthread_t thread;
	int result = prof_memory_check(err) < 0 ? -1 : 1;
	if (result > 0 && prof_thread_start(&thread, fill_slots, &relay)) {
		result = drain_slots(&relay, err);
		relay.is_stopped = true;
		sem_post(&relay.empty);
		pthread_join(thread, NULL);
	}
	for (size_t i = 0; i < SLOTS; i++)
		prof_sink_destroy(relay.slots[i].fork);
	sem_destroy(&relay.empty);
	sem_destroy(&relay.full);
	return result;
}

int prof_producer_run(const struct prof_producer *producer, struct prof_sink *sink,
		      struct prof_error *err)
{
	int more =
		producer->may_use_threads && prof_jobs() > 1 ? run_beside(producer, sink, err) : 1;
	while (more > 0)
		more = producer->produce(producer->context, sink, err);
	return more;
}
