#include "format/otf2/links.h"

#include "trace/flow.h"

typedef struct prof_otf2_links linker;

/* The anchor's own trace id is new in each copy that is written, and the clock is not. */
static uint64_t hash_archive(const struct prof_otf2_defs *defs)
{
	uint64_t hash = prof_hash_int(defs->spaces[PROF_OTF2_LOCATION].count);
	for (unsigned i = 0; i < prof_otf2_kinds[PROF_OTF2_ClockProperties].field_count; i++)
		hash = prof_hash_int(hash + 1) + defs->clock_properties->fields[i].number;
	return prof_hash_int(hash);
}

static void forget_location(linker *self)
{
	prof_map_free(&self->turns.next);
	prof_map_free(&self->sides);
	prof_map_free(&self->barriers);
	self->turns = (struct prof_otf2_turns){ 0 };
	self->sides = self->barriers = (struct prof_map){ 0 };
	self->team_depth = self->task_count = 0;
	self->has_forked = false;
}

void prof_otf2_links_start(linker *self, const struct prof_otf2_ranks *ranks,
			   const struct prof_otf2_def *location)
{
	forget_location(self);
	self->ranks = ranks;
	self->location = location;
	prof_flow_start_id(&self->id, hash_archive(ranks->defs));
	self->trace_len = self->id.len;
}

/* A letter for the kind of link, then the numbers with dots between them. */
#define SPELL(self, letter, ...)                               \
	spell(self, letter, (const uint64_t[]){ __VA_ARGS__ }, \
	      PROF_COUNT_OF(((const uint64_t[]){ __VA_ARGS__ })))

static struct prof_text spell(linker *self, char letter, const uint64_t *numbers, size_t count)
{
	self->id.len = self->trace_len;
	char *to = prof_buf_reserve(&self->id, count * (PROF_NUMBER_ROOM + 1));
	for (size_t i = 0; to && i < count; i++) {
		*to++ = (char)(i ? '.' : letter);
		to = prof_format_uint(to, numbers[i]);
		self->id.len = (size_t)(to - self->id.data);
	}
	return prof_buf_text(&self->id);
}

const struct prof_otf2_def *prof_otf2_links_peer(linker *self, const struct prof_otf2_event *event)
{
	if (!prof_otf2_is_message(event->kind))
		return NULL;
	return prof_otf2_peer(self->ranks, self->location, &self->sides,
			      PROF_OTF2_FIELD(event, MpiSend, comm),
			      PROF_OTF2_FIELD(event, MpiSend, receiver));
}

static void link_message(linker *self, const struct prof_otf2_event *event,
			 const struct prof_otf2_def *peer, uint32_t turn, struct prof_buf *attrs)
{
	bool is_send = prof_otf2_is_send(event->kind);
	struct prof_flow flow = {
		.id = SPELL(self, 'm',
			    prof_otf2_rank_index(self->matching, is_send ? self->location : peer),
			    prof_otf2_rank_index(self->matching, is_send ? peer : self->location),
			    PROF_OTF2_FIELD(event, MpiSend, comm),
			    PROF_OTF2_FIELD(event, MpiSend, tag), turn),
		.role = is_send ? PROF_FLOW_START : PROF_FLOW_END,
	};
	prof_attrs_add_flow(attrs, &flow);
}

static enum prof_collective_role role_in(linker *self, const struct prof_otf2_turn *turn)
{
	enum prof_collective_role of_root = prof_otf2_role_of_root(turn->operation);
	if (of_root == PROF_COLLECTIVE_BOTH || turn->root == OTF2_COLLECTIVE_ROOT_NONE)
		return PROF_COLLECTIVE_BOTH;
	if (turn->root == OTF2_COLLECTIVE_ROOT_THIS_GROUP)
		return PROF_COLLECTIVE_NONE;
	const struct prof_otf2_def *root =
		turn->root == OTF2_COLLECTIVE_ROOT_SELF
			? self->location
			: prof_otf2_peer(self->ranks, self->location, &self->sides, turn->comm,
					 turn->root);
	if (!root)
		return PROF_COLLECTIVE_BOTH;
	bool is_root = prof_otf2_rank_index(self->matching, root) ==
		       prof_otf2_rank_index(self->matching, self->location);
	return is_root ? of_root : PROF_COLLECTIVE_BOTH ^ of_root;
}

/* A member of a non-blocking collective gives where it asks, and takes where it completes. */
static void link_collective(linker *self, enum prof_otf2_kind kind,
			    const struct prof_otf2_turn *turn, struct prof_buf *attrs)
{
	if (!prof_otf2_has_members(self->ranks, turn->comm))
		return;
	struct prof_collective collective = { SPELL(self, 'c', turn->comm, turn->number),
					      role_in(self, turn) };
	if (kind != PROF_OTF2_MpiCollectiveEnd)
		collective.role &= kind == PROF_OTF2_NonBlockingCollectiveRequest
					   ? PROF_COLLECTIVE_GIVES
					   : PROF_COLLECTIVE_TAKES;
	prof_attrs_add_collective(attrs, &collective);
}

/* From a thread's creation to its beginning, and from its end to the wait for that. */
static void link_thread(linker *self, const struct prof_otf2_event *event, struct prof_buf *attrs)
{
	enum prof_otf2_kind kind = event->kind;
	uint64_t contingent = PROF_OTF2_FIELD(event, ThreadCreate, contingent);
	uint64_t sequence = PROF_OTF2_FIELD(event, ThreadCreate, sequence);
	if (contingent == OTF2_UNDEFINED_COMM || sequence == OTF2_UNDEFINED_UINT64)
		return;
	bool is_birth = kind == PROF_OTF2_ThreadCreate || kind == PROF_OTF2_ThreadBegin;
	bool is_cause = kind == PROF_OTF2_ThreadCreate || kind == PROF_OTF2_ThreadEnd;
	prof_attrs_add_flow(
		attrs, &(struct prof_flow){ SPELL(self, is_birth ? 'b' : 'w', contingent, sequence),
					    is_cause ? PROF_FLOW_START : PROF_FLOW_END,
					    kind == PROF_OTF2_ThreadBegin });
}

/* From a task's creation to where it first runs. Generation 0 is a thread's implicit task. */
static void link_task(linker *self, const struct prof_otf2_event *event, struct prof_buf *attrs)
{
	uint64_t generation = PROF_OTF2_FIELD(event, ThreadTaskCreate, generation);
	if (!generation)
		return;
	struct prof_text id = SPELL(self, 't', PROF_OTF2_FIELD(event, ThreadTaskCreate, team),
				    PROF_OTF2_FIELD(event, ThreadTaskCreate, creator), generation);
	if (event->kind == PROF_OTF2_ThreadTaskCreate) {
		prof_attrs_add_flow(attrs, &(struct prof_flow){ id, PROF_FLOW_START, false });
		return;
	}
	uint64_t task = prof_hash(id.data, id.len);
	uint32_t place = 0;
	while (place < self->task_count && self->tasks[place] != task)
		place++;
	bool has_begun = place < self->task_count;
	if (event->kind == PROF_OTF2_ThreadTaskComplete && has_begun)
		self->tasks[place] = self->tasks[--self->task_count];
	if (event->kind == PROF_OTF2_ThreadTaskComplete || has_begun)
		return;
	if (place < PROF_OTF2_MAX_TASKS)
		self->tasks[self->task_count++] = task;
	prof_attrs_add_flow(attrs, &(struct prof_flow){ id, PROF_FLOW_END, true });
}

/* The thread that forked sets the others off. That is no flow, since they may begin before it. */
static void link_team(linker *self, uint32_t team, struct prof_buf *attrs)
{
	if (self->team_depth++ < PROF_OTF2_MAX_TEAMS)
		self->teams[self->team_depth - 1] = team;
	enum prof_collective_role role =
		self->has_forked ? PROF_COLLECTIVE_GIVES : PROF_COLLECTIVE_TAKES;
	self->has_forked = false;
	if (!prof_otf2_has_members(self->ranks, team))
		return;
	uint64_t number = prof_map_get(&self->barriers, prof_map_pair(1, team));
	prof_map_put(&self->barriers, prof_map_pair(1, team), number + 1);
	prof_attrs_add_collective(
		attrs, &(struct prof_collective){ SPELL(self, 'f', team, number), role });
	prof_buf_puts(attrs, ";flow.bind=next");
}

void prof_otf2_link_mark(linker *self, const struct prof_otf2_event *event,
			 const struct prof_otf2_def *peer, struct prof_buf *attrs)
{
	struct prof_otf2_turn turn =
		prof_otf2_take_turn(self->matching, self->location, &self->turns, event);
	switch (event->kind) {
	case PROF_OTF2_MpiCollectiveEnd:
	case PROF_OTF2_NonBlockingCollectiveRequest:
	case PROF_OTF2_NonBlockingCollectiveComplete:
		if (turn.number != PROF_OTF2_NO_TURN)
			link_collective(self, event->kind, &turn, attrs);
		break;
	case PROF_OTF2_ThreadCreate:
	case PROF_OTF2_ThreadBegin:
	case PROF_OTF2_ThreadEnd:
	case PROF_OTF2_ThreadWait:
		link_thread(self, event, attrs);
		break;
	case PROF_OTF2_ThreadTaskCreate:
	case PROF_OTF2_ThreadTaskSwitch:
	case PROF_OTF2_ThreadTaskComplete:
		link_task(self, event, attrs);
		break;
	case PROF_OTF2_ThreadFork:
		self->has_forked = true;
		break;
	case PROF_OTF2_ThreadTeamBegin:
		link_team(self, (uint32_t)PROF_OTF2_FIELD(event, ThreadTeamBegin, team), attrs);
		break;
	case PROF_OTF2_ThreadTeamEnd:
		self->team_depth -= self->team_depth > 0;
		break;
	default:
		if (peer && turn.number != PROF_OTF2_NO_TURN)
			link_message(self, event, peer, turn.number, attrs);
	}
}

/* The threads of an OpenMP team pass the same barriers in the same order. */
void prof_otf2_link_region(linker *self, const struct prof_otf2_def *region, struct prof_buf *attrs)
{
	uint64_t role = PROF_OTF2_FIELD(region, Region, role);
	if ((role != OTF2_REGION_ROLE_BARRIER && role != OTF2_REGION_ROLE_IMPLICIT_BARRIER) ||
	    PROF_OTF2_FIELD(region, Region, paradigm) != OTF2_PARADIGM_OPENMP ||
	    !self->team_depth || self->team_depth > PROF_OTF2_MAX_TEAMS)
		return;
	uint32_t team = self->teams[self->team_depth - 1];
	if (!prof_otf2_has_members(self->ranks, team))
		return;
	uint64_t number = prof_map_get(&self->barriers, team);
	prof_map_put(&self->barriers, team, number + 1);
	prof_attrs_add_collective(attrs, &(struct prof_collective){ SPELL(self, 'o', team, number),
								    PROF_COLLECTIVE_BOTH });
}

void prof_otf2_links_free(linker *self)
{
	forget_location(self);
	prof_buf_free(&self->id);
}
