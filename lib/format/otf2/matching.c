#include "format/otf2/matching.h"

#include <inttypes.h>

/* One thread's calls are numbered and forgotten whenever so many are held and none is pending. */
#define WINDOW 4096

enum part {
	NO_PART,
	BLOCKS,
	POSTS,
	COMPLETES,
	CANCELS
};

static const uint8_t parts[PROF_OTF2_EVENT_COUNT] = {
	[PROF_OTF2_MpiSend] = BLOCKS,
	[PROF_OTF2_MpiRecv] = BLOCKS,
	[PROF_OTF2_MpiCollectiveEnd] = BLOCKS,
	[PROF_OTF2_MpiIsend] = POSTS,
	[PROF_OTF2_MpiIrecvRequest] = POSTS,
	[PROF_OTF2_NonBlockingCollectiveRequest] = POSTS,
	[PROF_OTF2_MpiIsendComplete] = COMPLETES,
	[PROF_OTF2_MpiIrecv] = COMPLETES,
	[PROF_OTF2_NonBlockingCollectiveComplete] = COMPLETES,
	[PROF_OTF2_MpiRequestCancelled] = CANCELS,
};

struct call {
	uint64_t tick, request;
	uint64_t channel; /* that its own fields give, or 0 */
	struct prof_otf2_turn turn;
	struct call *other; /* a request's completion or cancellation, and the reverse */
	uint32_t thread;    /* the index of its location */
	uint8_t kind;
};

static void describe(const struct prof_otf2_event *event, struct call *call)
{
	enum prof_otf2_kind kind = event->kind;
	*call = (struct call){ .tick = event->tick,
			       .turn.number = PROF_OTF2_NO_TURN,
			       .kind = (uint8_t)kind };
	/* The request is always the last field. */
	call->request = event->fields[prof_otf2_kinds[kind].field_count - 1].number;
	if (prof_otf2_is_message(kind)) {
		uint64_t side = prof_map_pair((uint32_t)PROF_OTF2_FIELD(event, MpiSend, comm),
					      (uint32_t)PROF_OTF2_FIELD(event, MpiSend, receiver));
		call->channel = (prof_hash_int(side + 1) + PROF_OTF2_FIELD(event, MpiSend, tag))
					<< 2 |
				(prof_otf2_is_send(kind) ? 1 : 2);
	} else if (kind == PROF_OTF2_MpiCollectiveEnd ||
		   kind == PROF_OTF2_NonBlockingCollectiveComplete) {
		call->turn.comm = (uint32_t)PROF_OTF2_FIELD(event, MpiCollectiveEnd, comm);
		call->turn.root = (uint32_t)PROF_OTF2_FIELD(event, MpiCollectiveEnd, root);
		call->turn.operation = (uint8_t)PROF_OTF2_FIELD(event, MpiCollectiveEnd, operation);
		call->channel = (uint64_t)call->turn.comm << 2 | 3;
	}
}

/* The turn that an event has unless it is an exception: the one after the last on its channel. */
static uint32_t usual_turn(const struct prof_map *next, uint64_t channel)
{
	return channel ? (uint32_t)prof_map_get(next, channel) : PROF_OTF2_NO_TURN;
}

static void note_turn(struct prof_map *next, uint64_t channel, uint32_t number)
{
	if (channel && number != PROF_OTF2_NO_TURN)
		prof_map_put(next, channel, (uint64_t)number + 1);
}

/* The reading ahead of one rank. */
struct scout {
	struct prof_otf2_matching *matching;
	struct call *calls, **by_time; /* the first go by thread */
	size_t count, capacity, by_time_capacity;
	int64_t pending;
	bool has_threads;
	uint32_t thread;
	struct prof_map posted;	      /* by channel */
	struct prof_otf2_turns usual; /* of the thread whose exceptions are being found */
};

static int compare_times(const void *left, const void *right)
{
	const struct call *a = *(struct call *const *)left, *b = *(struct call *const *)right;
	if (a->tick != b->tick)
		return a->tick < b->tick ? -1 : 1;
	return (a > b) - (a < b);
}

/* Another thread may finish a request, but some recorders number each thread's apart. */
static void pair_requests(struct scout *scout)
{
	struct prof_map requests = { 0 };
	for (size_t i = 0; i < scout->count; i++) {
		struct call *call = scout->by_time[i];
		const uint64_t keys[] = { call->request + prof_hash_int(call->thread + 1ull),
					  call->request };
		for (int k = 0; k <= scout->has_threads && !call->other; k++) {
			if (parts[call->kind] == POSTS) {
				prof_map_put(&requests, keys[k], (uintptr_t)call);
			} else if (parts[call->kind] != BLOCKS) {
				struct call *request = prof_map_get_pointer(&requests, keys[k]);
				if (request && !request->other)
					(call->other = request)->other = call;
			}
		}
	}
	prof_map_free(&requests);
}

static void number_calls(struct scout *scout)
{
	for (size_t i = 0; i < scout->count; i++) {
		struct call *call = scout->by_time[i], *other = call->other;
		bool posts = parts[call->kind] == POSTS;
		if (other && (posts ? parts[other->kind] == CANCELS : !other->channel))
			continue;
		struct call *teller = call->channel || !posts || !other ? call : other;
		teller->turn.number = usual_turn(&scout->posted, teller->channel);
		note_turn(&scout->posted, teller->channel, teller->turn.number);
		if (call->kind == PROF_OTF2_NonBlockingCollectiveRequest &&
		    teller->kind == PROF_OTF2_NonBlockingCollectiveComplete)
			call->turn = teller->turn;
	}
}

static void keep_exceptions(struct scout *scout)
{
	struct prof_otf2_turns *usual = &scout->usual;
	for (const struct call *call = scout->calls; call < scout->calls + scout->count; call++) {
		struct prof_otf2_caller *caller = &scout->matching->callers[call->thread];
		if (call > scout->calls && call->thread != call[-1].thread) {
			prof_map_free(&usual->next);
			*usual = (struct prof_otf2_turns){ 0 };
		}
		if (call->turn.number != usual_turn(&usual->next, call->channel) &&
		    PROF_GROW(caller->exceptions, caller->exception_capacity,
			      caller->exception_count + 1))
			caller->exceptions[caller->exception_count++] =
				(struct prof_otf2_exception){ usual->place, call->turn };
		note_turn(&usual->next, call->channel, call->turn.number);
		usual->place++;
	}
}

static void settle(struct scout *scout)
{
	if (!scout->count || !PROF_GROW(scout->by_time, scout->by_time_capacity, scout->count))
		return;
	for (size_t i = 0; i < scout->count; i++)
		scout->by_time[i] = &scout->calls[i];
	if (scout->has_threads)
		qsort(scout->by_time, scout->count, sizeof(struct call *), compare_times);
	pair_requests(scout);
	number_calls(scout);
	keep_exceptions(scout);
	scout->count = 0;
}

static int note_call(void *context, const struct prof_otf2_event *event, struct prof_error *err)
{
	struct scout *scout = context;
	enum part part = parts[event->kind];
	if (!part)
		return 0;
	if (!PROF_GROW(scout->calls, scout->capacity, scout->count + 1))
		return prof_fail_memory(err);
	describe(event, &scout->calls[scout->count]);
	scout->calls[scout->count++].thread = scout->thread;
	scout->pending += part == POSTS ? 1 : -(part != BLOCKS && scout->pending);
	if (!scout->has_threads && !scout->pending && scout->count >= WINDOW)
		settle(scout);
	return 0;
}

/* A location that cannot be read fails in its own turn, after the events before the fault. */
static void read_ahead(struct prof_otf2_matching *matching, struct prof_otf2_caller *rank)
{
	struct prof_otf2_def *const *locations =
		matching->archive->defs.spaces[PROF_OTF2_LOCATION].defs;
	struct scout scout = { .matching = matching, .has_threads = rank->next != NULL };
	for (const struct prof_otf2_caller *thread = rank; thread; thread = thread->next) {
		scout.thread = (uint32_t)(thread - matching->callers);
		(void)prof_otf2_read_location(matching->archive,
					      prof_otf2_id(locations[scout.thread]),
					      &(struct prof_otf2_findings){ 0 }, note_call, &scout,
					      &(struct prof_error){ 0 });
	}
	settle(&scout);
	free(scout.calls);
	free(scout.by_time);
	prof_map_free(&scout.posted);
	prof_map_free(&scout.usual.next);
}

/* The kinds of a rank's events, which are cheap to learn, may put their order in doubt. */
static bool has_doubtful_kinds(const struct prof_otf2_matching *matching,
			       const struct prof_otf2_caller *rank)
{
	const struct prof_otf2_archive *archive = matching->archive;
	struct prof_otf2_def *const *locations = archive->defs.spaces[PROF_OTF2_LOCATION].defs;
	struct prof_buf path = { 0 };
	bool is_doubtful = false, has_caller = false;
	for (const struct prof_otf2_caller *thread = rank; thread && !is_doubtful;
	     thread = thread->next) {
		struct prof_otf2_file file =
			prof_otf2_archive_file(archive, PROF_OTF2_HOLDS_EVENTS);
		prof_otf2_path(archive->anchor_path, &path, "/%" PRIu64 ".evt",
			       prof_otf2_id(locations[thread - matching->callers]));
		(void)prof_otf2_file_check(&file, prof_buf_string(&path),
					   &(struct prof_error){ 0 });
		bool calls = false;
		for (unsigned kind = 0; kind < PROF_OTF2_EVENT_COUNT; kind++)
			calls |= parts[kind] && file.has_event[kind];
		is_doubtful = (calls && has_caller) ||
			      file.has_event[PROF_OTF2_MpiRequestCancelled] ||
			      file.has_event[PROF_OTF2_NonBlockingCollectiveRequest];
		has_caller |= calls;
	}
	prof_buf_free(&path);
	return is_doubtful;
}

/* True if this may be a receive that overtakes one that was posted before it. */
static bool overtakes(struct prof_otf2_turns *turns, const struct call *call)
{
	if (call->kind == PROF_OTF2_MpiIrecvRequest) {
		turns->requests[turns->posted++ % PROF_OTF2_RING] = call->request;
		return turns->posted - turns->completed > PROF_OTF2_RING;
	}
	if (turns->posted == turns->completed)
		return false;
	if (call->kind == PROF_OTF2_MpiIrecv)
		return turns->requests[turns->completed++ % PROF_OTF2_RING] != call->request;
	return call->kind == PROF_OTF2_MpiRecv;
}

static void look_ahead(struct prof_otf2_matching *matching, struct prof_otf2_caller *rank,
		       struct prof_otf2_turns *turns, bool is_doubtful)
{
	pthread_mutex_lock(&rank->lock);
	if (!rank->is_read &&
	    (is_doubtful || (!rank->is_surveyed && has_doubtful_kinds(matching, rank)))) {
		read_ahead(matching, rank);
		rank->is_read = true;
	}
	turns->is_surveyed = rank->is_surveyed = true;
	turns->knows_exceptions = rank->is_read;
	pthread_mutex_unlock(&rank->lock);
}

struct prof_otf2_turn prof_otf2_take_turn(struct prof_otf2_matching *matching,
					  const struct prof_otf2_def *location,
					  struct prof_otf2_turns *turns,
					  const struct prof_otf2_event *event)
{
	if (!parts[event->kind])
		return (struct prof_otf2_turn){ .number = PROF_OTF2_NO_TURN };
	struct prof_otf2_caller *caller = &matching->callers[location->index], *rank = caller->rank;
	struct call call;
	describe(event, &call);
	bool is_doubtful = !turns->knows_exceptions && overtakes(turns, &call);
	if (is_doubtful || (!turns->is_surveyed && (rank->next || parts[event->kind] == POSTS)))
		look_ahead(matching, rank, turns, is_doubtful);
	const struct prof_otf2_exception *exceptions =
		turns->knows_exceptions ? caller->exceptions : NULL;
	/* Where a recorder has lost events, the turns that were given before the reading stand. */
	while (exceptions && turns->exception < caller->exception_count &&
	       exceptions[turns->exception].place < turns->place)
		turns->exception++;
	if (exceptions && turns->exception < caller->exception_count &&
	    exceptions[turns->exception].place == turns->place)
		call.turn = exceptions[turns->exception].turn;
	else
		call.turn.number = usual_turn(&turns->next, call.channel);
	note_turn(&turns->next, call.channel, call.turn.number);
	turns->place++;
	return call.turn;
}

/* A thread that MPI's group of locations does not list calls as the one of its process that is. */
int prof_otf2_matching_init(struct prof_otf2_matching *matching,
			    const struct prof_otf2_archive *archive,
			    const struct prof_otf2_ranks *ranks, struct prof_error *err)
{
	const struct prof_otf2_space *locations = &archive->defs.spaces[PROF_OTF2_LOCATION];
	struct prof_otf2_caller *callers = prof_alloc(locations->count + 1, sizeof *callers);
	if (!callers)
		return prof_fail_memory(err);
	*matching = (struct prof_otf2_matching){ archive, locations->count, callers };
	struct prof_map by_process = { 0 };
	const struct prof_otf2_def *listed = ranks->locations[OTF2_PARADIGM_MPI];
	for (uint64_t i = 0; listed && i < PROF_OTF2_FIELD(listed, Group, count); i++) {
		const struct prof_otf2_def *location = prof_otf2_location_at(ranks, listed, i);
		if (!location)
			continue;
		callers[location->index].rank = &callers[location->index];
		prof_map_put(&by_process, PROF_OTF2_FIELD(location, Location, group),
			     (uintptr_t)&callers[location->index]);
	}
	for (uint32_t i = 0; i < locations->count; i++) {
		const struct prof_otf2_def *location = locations->defs[i];
		struct prof_otf2_caller *rank = prof_map_get_pointer(
			&by_process, PROF_OTF2_FIELD(location, Location, group));
		pthread_mutex_init(&callers[i].lock, NULL);
		if (callers[i].rank || !rank ||
		    PROF_OTF2_FIELD(location, Location, type) != OTF2_LOCATION_TYPE_CPU_THREAD) {
			callers[i].rank = &callers[i];
		} else {
			callers[i].rank = rank;
			callers[i].next = rank->next;
			rank->next = &callers[i];
		}
	}
	prof_map_free(&by_process);
	return 0;
}

void prof_otf2_matching_free(struct prof_otf2_matching *matching)
{
	for (uint32_t i = 0; i < matching->count; i++) {
		free(matching->callers[i].exceptions);
		pthread_mutex_destroy(&matching->callers[i].lock);
	}
	free(matching->callers);
}
