/* No recorder says which kernel a synchronisation waited for, and some do not number NCCL's
 * operations or say what MPI_Wait completed. One pass in the order of time finds those. */
#include <inttypes.h>

#include "base/note.h"
#include "base/unit.h"
#include "filter/wait/model.h"

/* The members of one NCCL operation end together, to within this or the time that all ran. */
#define NCCL_SPREAD_NS 1000000
/* Calls whose cause is unknown are worth a warning if they take so much of the run. */
#define TELLING_SHARE 100

/* The latest of some kind. Zeroed is none. */
struct sighting {
	struct prof_strand *strand;
	struct prof_num time; /* corrected */
};

/* Kernels of one name on several ranks, which all ran at one moment. */
struct operation {
	struct prof_tie_group members;
	struct prof_num first_end, last_start; /* corrected */
};

struct sweeper {
	struct prof_wait_model *model;
	struct process {
		struct sighting work, launch, gradient, lull;
		const struct operation *operation; /* that it joined last, */
		struct prof_num joined;		   /* by its first_end */
	} * processes;
	/* Threads, as the targets of lost sends. */
	struct peer {
		struct sighting send;
		struct prof_tie
			call; /* which the next send may yet be nearer to; no strand if none */
	} * peers;
	struct prof_map by_peer; /* a place among those, plus one */
	struct operation **operations;
	struct prof_map by_name; /* likewise */
	struct prof_map by_tid;	 /* strands, once a wake-up needs one */
	size_t peer_capacity, operation_capacity;

	uint64_t kernels, matched_kernels, completions, matched_completions;
	struct prof_num completing; /* the time of those completions */
};

static void sight(struct sighting *last, const struct prof_tie *tie)
{
	*last = (struct sighting){ tie->strand, prof_corrected(tie->strand, tie->at) };
}

static int depend_on(struct sweeper *self, const struct prof_tie *tie, struct sighting cause,
		     struct prof_error *err)
{
	return cause.strand && cause.strand != tie->strand
		       ? prof_wait_depend(self->model, tie, cause.strand, cause.time, cause.time,
					  err)
		       : 0;
}

static int close_operation(struct sweeper *self, struct operation *operation,
			   struct prof_error *err)
{
	const struct prof_tie *members = operation->members.ties, *last = members;
	size_t count = operation->members.count;
	operation->members.count = 0;
	if (count < 2)
		return 0;
	self->matched_kernels += count;
	while (prof_num_less(prof_corrected(last->strand, last->from), operation->last_start))
		last++;
	for (size_t i = 0; i < count; i++)
		if (depend_on(self, &members[i],
			      (struct sighting){ last->strand, operation->last_start }, err) < 0)
			return -1;
	return 0;
}

static struct operation *operation_named(struct sweeper *self, uint64_t name)
{
	size_t place = prof_map_get(&self->by_name, name), count = self->by_name.count;
	if (place && self->operations)
		return self->operations[place - 1];
	if (!PROF_GROW(self->operations, self->operation_capacity, count + 1) ||
	    !prof_map_put(&self->by_name, name, count + 1))
		return NULL;
	return self->operations[count] = prof_alloc(1, sizeof **self->operations);
}

/* Counting a stream's kernels would pair the wrong ones if the ranks began to record at different
 * operations, or lost some. */
static int join_operation(struct sweeper *self, const struct prof_tie *kernel,
			  struct prof_error *err)
{
	struct operation *operation = operation_named(self, kernel->key);
	if (!operation)
		return prof_fail_memory(err);
	struct process *device = &self->processes[kernel->strand->process];
	struct prof_num start = prof_corrected(kernel->strand, kernel->from);
	struct prof_num end = prof_corrected(kernel->strand, kernel->at);
	struct prof_num last_start = prof_time_max(start, operation->last_start);
	bool fits = operation->members.count && prof_num_less(start, operation->first_end) &&
		    (device->operation != operation ||
		     prof_num_compare(device->joined, operation->first_end)) &&
		    !prof_num_less(prof_time_max(prof_time_minus(operation->first_end, last_start),
						 prof_num_of(NCCL_SPREAD_NS)),
				   prof_time_minus(end, operation->first_end));
	if (!fits && close_operation(self, operation, err) < 0)
		return -1;
	operation->last_start = fits ? last_start : start;
	operation->first_end = fits ? operation->first_end : end;
	device->operation = operation;
	device->joined = operation->first_end;
	self->kernels++;
	return prof_tie_group_add(&operation->members, kernel, err);
}

static uint64_t in_input_of(const struct prof_strand *strand, uint64_t hash)
{
	return hash ^ prof_hash_int(strand->owner.input->index + 1ull);
}

static int wake(struct sweeper *self, const struct prof_tie *woken, struct prof_error *err)
{
	for (size_t i = self->by_tid.count ? self->model->strand_count : 0;
	     i < self->model->strand_count; i++) {
		const struct prof_strand *strand = self->model->strands[i];
		struct prof_text tid =
			strand->owner.thread ? strand->owner.thread->tid->text : PROF_TEXT("");
		prof_map_put(&self->by_tid, in_input_of(strand, prof_hash(tid.data, tid.len)),
			     (uintptr_t)strand);
	}
	struct prof_strand *waker =
		prof_map_get_pointer(&self->by_tid, in_input_of(woken->strand, woken->key));
	return depend_on(self, woken,
			 (struct sighting){ waker, prof_corrected(woken->strand, woken->at) }, err);
}

/* By a hash of PID/TID, within the strand's input. NULL if memory ran out. */
static struct peer *find_peer(struct sweeper *self, const struct prof_strand *strand, uint64_t hash)
{
	uint64_t key = in_input_of(strand, hash);
	size_t place = prof_map_get(&self->by_peer, key), count = self->by_peer.count;
	if (place)
		return &self->peers[place - 1];
	return PROF_GROW(self->peers, self->peer_capacity, count + 1) &&
			       prof_map_put(&self->by_peer, key, count + 1)
		       ? &self->peers[count]
		       : NULL;
}

static int settle_call(struct sweeper *self, struct peer *peer, struct prof_error *err)
{
	const struct prof_tie call = peer->call;
	peer->call.strand = NULL;
	if (!call.strand)
		return 0;
	struct sighting send = peer->send;
	bool is_matched =
		send.strand && prof_num_less(prof_corrected(call.strand, call.from), send.time);
	peer->send.strand = NULL;
	if (!is_matched && call.flags & PROF_TIE_MESSAGE)
		return 0;
	self->completions++;
	self->matched_completions += is_matched;
	if (!prof_num_add(&self->completing, prof_time_minus(call.at, call.from)))
		return prof_fail_overflow(err);
	return is_matched ? depend_on(self, &call, send, err) : 0;
}

/* A call completed the send that is nearest to its end. */
static int note_lost_send(struct sweeper *self, const struct prof_tie *send, struct prof_error *err)
{
	struct peer *peer = find_peer(self, send->strand, send->key);
	if (!peer)
		return prof_fail_memory(err);
	const struct prof_tie *call = &peer->call;
	if (call->strand) {
		struct prof_num end = prof_corrected(call->strand, call->at);
		struct prof_num lateness =
			prof_time_minus(prof_corrected(send->strand, send->at), end);
		if (prof_is_near_enough(lateness, prof_time_minus(call->at, call->from)) &&
		    (!peer->send.strand ||
		     prof_num_less(lateness, prof_time_minus(end, peer->send.time)))) {
			sight(&peer->send, send);
			return settle_call(self, peer, err);
		}
	}
	int result = settle_call(self, peer, err);
	sight(&peer->send, send);
	return result;
}

static int note_completion(struct sweeper *self, const struct prof_tie *call,
			   struct prof_error *err)
{
	const struct prof_thread *thread = call->strand->owner.thread;
	struct prof_text ids = thread ? thread->identity->column : PROF_TEXT("");
	ids.len -= prof_text_ends(ids, "/");
	struct peer *peer = find_peer(self, call->strand, prof_hash(ids.data, ids.len));
	if (!peer)
		return prof_fail_memory(err);
	if (settle_call(self, peer, err) < 0)
		return -1;
	peer->call = *call;
	return 0;
}

static int take(struct sweeper *self, const struct prof_tie *tie, struct prof_error *err)
{
	struct process *host = &self->processes[tie->strand->host];
	switch (tie->kind) {
	case PROF_TIE_WORK_ENDS:
		sight(&host->work, tie);
		return tie->key ? join_operation(self, tie, err) : 0;
	case PROF_TIE_GRADIENT_ENDS:
		sight(&host->gradient, tie);
		return 0;
	case PROF_TIE_LULL_STARTS:
		sight(&host->lull, tie);
		return 0;
	case PROF_TIE_GRADIENT_STARTS:
		return depend_on(self, tie, host->lull, err);
	case PROF_TIE_LULL_ENDS:
		return depend_on(self, tie, host->gradient, err);
	case PROF_TIE_LAUNCH:
		sight(&host->launch, tie);
		return 0;
	case PROF_TIE_WORK_STARTS:
		/* A stream that stood still with work queued was waiting for another's event. */
		if (!(tie->flags & PROF_TIE_LAUNCHED) &&
		    depend_on(self, tie, host->launch, err) < 0)
			return -1;
		return depend_on(self, tie, host->work, err);
	case PROF_TIE_SYNC:
		return depend_on(self, tie, host->work, err);
	case PROF_TIE_WOKEN:
		return wake(self, tie, err);
	case PROF_TIE_LOST_SEND:
		return note_lost_send(self, tie, err);
	default:
		return note_completion(self, tie, err);
	}
}

int prof_wait_add_timed(struct prof_wait_model *model, const struct prof_tie *tie,
			struct prof_error *err)
{
	struct prof_num time = prof_corrected(tie->strand, tie->at);
	/* The work that a call waited for may have been moved past its end. */
	if (tie->kind == PROF_TIE_SYNC && !prof_num_add(&time, tie->strand->leeway))
		return prof_fail_overflow(err);
	const struct prof_sort_key key = {
		time,
		prof_num_of((int64_t)prof_map_pair(tie->kind, tie->strand->order)),
	};
	return prof_sorter_add(&model->timed, model, &key,
			       (struct prof_text){ (const char *)tie, sizeof *tie }, err);
}

/* Shows each tie of a track to `take`, or without a sweeper adds it to the timed ones. */
static int read_ties(struct prof_wait_model *model, struct prof_sorter *sorter, const void *track,
		     struct sweeper *sweeper, struct prof_error *err)
{
	struct prof_sort_reader reader;
	const struct prof_sort_entry *entry;
	if (prof_sorter_flush(sorter, err) < 0)
		return -1;
	int more = prof_sort_open(&reader, sorter, track, err);
	while (more >= 0 && (more = prof_sort_next(&reader, &entry, err)) > 0) {
		struct prof_tie tie;
		memcpy(&tie, entry->bytes.data, sizeof tie);
		more = sweeper ? take(sweeper, &tie, err) : prof_wait_add_timed(model, &tie, err);
	}
	prof_sort_close(&reader);
	prof_sorter_free(sorter);
	*sorter = (struct prof_sorter){ 0 };
	return more;
}

static void tell(const struct sweeper *self)
{
	const struct prof_wait_model *model = self->model;
	prof_warn(
		self->kernels > 0,
		"NCCL kernels have no sequence numbers, so they were matched across ranks by name "
		"and time: %" PRIu64 " of %" PRIu64 " found a partner",
		self->matched_kernels, self->kernels);
	struct prof_num longest = prof_num_of(0);
	uint64_t unexplained = 0;
	for (size_t i = 0; i < model->strand_count; i++) {
		const struct prof_strand *strand = model->strands[i];
		longest = prof_time_max(longest, prof_time_minus(strand->latest, strand->earliest));
		unexplained = PROF_MAX(unexplained, strand->unexplained);
	}
	prof_warn(unexplained > (uint64_t)longest.whole / TELLING_SHARE,
		  "receives or collectives of MPI have no record of their partners, and count as "
		  "work; record them with Score-P or EZTrace");
	struct prof_buf time = { 0 };
	prof_buf_put_quantity(&time, self->completing, PROF_TEXT("ns"));
	prof_warn(self->matched_completions ||
			  self->completing.whole > longest.whole / TELLING_SHARE,
		  "the recorder did not say what %" PRIu64 " calls of MPI_Wait and its like (%s) "
		  "completed: %" PRIu64 " found a send by its time, and the rest count as work",
		  self->completions, prof_buf_string(&time), self->matched_completions);
	prof_buf_free(&time);
}

int prof_wait_sweep(struct prof_wait_model *model, struct prof_error *err)
{
	struct sweeper self = { .model = model,
				.processes =
					prof_alloc(model->process_count, sizeof *self.processes) };
	int result = self.processes ? read_ties(model, &model->ties, &model->timed, NULL, err)
				    : prof_fail_memory(err);
	if (result == 0)
		result = read_ties(model, &model->timed, model, &self, err);
	for (size_t i = 0; i < self.by_peer.count && result == 0; i++)
		result = settle_call(&self, &self.peers[i], err);
	for (size_t i = 0; i < self.by_name.count && self.operations[i]; i++) {
		if (result == 0)
			result = close_operation(&self, self.operations[i], err);
		free(self.operations[i]->members.ties);
		free(self.operations[i]);
	}
	tell(&self);
	prof_map_free(&self.by_peer);
	prof_map_free(&self.by_name);
	prof_map_free(&self.by_tid);
	free(self.processes);
	free(self.peers);
	free(self.operations);
	return result;
}
