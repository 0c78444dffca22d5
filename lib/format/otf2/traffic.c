#include "format/otf2/traffic.h"

#include "format/otf2/ranks.h"
#include "format/otf2/words.h"

/* No other event of a new archive is of this kind. Its fields are in enum stand_in_field. */
#define STAND_IN PROF_OTF2_MpiIsend
/* Contacts are numbered from 1, and a message's tag is the number of its receive. */
#define MAX_CONTACTS INT32_MAX

enum stand_in_field {
	PARAMETER,
	VALUE,
	CONTACT
};

/* A record that is in a flow or a collective. */
struct prof_otf2_contact {
	uint64_t id, tick, bytes;
	uint32_t rank; /* the index of its location */
	bool is_collective;
	uint8_t role, operation;
	uint8_t kind; /* of a collective's event */
	union {
		struct {
			uint32_t sender, first_receiver, next_receiver; /* contacts, or 0 */
		};
		struct {
			uint32_t comm, root, request;
		};
	};
};

typedef struct prof_otf2_contact contact;

int prof_otf2_traffic_note(struct prof_otf2_traffic *traffic, const struct prof_record *rec,
			   const struct prof_otf2_def *location, uint64_t tick,
			   struct prof_error *err)
{
	struct prof_flow flow;
	struct prof_collective collective;
	if (!rec->attrs.len || rec->kind == PROF_ENTER)
		return 0;
	bool is_flow = prof_flow_of(rec, &flow);
	if (!is_flow && !prof_collective_of(rec, &collective))
		return 0;
	if (traffic->count == MAX_CONTACTS)
		return prof_fail(err, "more than %d records are in flows", MAX_CONTACTS);
	if (!PROF_GROW(traffic->contacts, traffic->capacity, traffic->count + 2))
		return prof_fail_memory(err);
	struct prof_text id = is_flow ? flow.id : collective.id;
	contact *new = &traffic->contacts[++traffic->count];
	*new = (contact){
		.id = prof_hash(id.data, id.len) + is_flow,
		.tick = tick,
		.rank = location->index,
		.is_collective = !is_flow,
		.role = (uint8_t)(is_flow ? flow.role : collective.role),
	};
	struct prof_attr attr;
	uint64_t operation;
	if (is_flow && !prof_attrs_uint(rec->attrs, "bytes", &new->bytes))
		new->bytes = 0;
	if (!is_flow && prof_attrs_find(rec->attrs, "operation", &attr) &&
	    prof_otf2_parse_words(attr.value, PROF_OTF2_COLLECTIVE, &operation))
		new->operation = (uint8_t)operation;
	return 1;
}

struct prof_otf2_event prof_otf2_traffic_stand_in(const struct prof_otf2_traffic *traffic,
						  const struct prof_otf2_event *plain)
{
	struct prof_otf2_event event = plain ? *plain : (struct prof_otf2_event){ 0 };
	event.kind = STAND_IN;
	event.tick = traffic->contacts[traffic->count].tick;
	event.fields[CONTACT].number = traffic->count;
	return event;
}

/* A flow's by role, and a collective's by rank. */
static int compare(const void *left, const void *right)
{
	const contact *a = *(contact *const *)left, *b = *(contact *const *)right;
	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	if (a->is_collective ? a->rank != b->rank : a->role != b->role)
		return (a->is_collective ? a->rank < b->rank : a->role < b->role) ? -1 : 1;
	if (a->tick != b->tick)
		return a->tick < b->tick ? -1 : 1;
	return (a > b) - (a < b);
}

struct joiner {
	struct prof_otf2_traffic *traffic;
	struct prof_otf2_defs *defs;
	struct prof_set groups; /* a communicator's id is the number of its list of ranks */
	uint64_t *members;
	size_t member_count;
};

static uint64_t define_group(struct joiner *joiner, OTF2_GroupType type)
{
	const struct prof_otf2_def *group =
		prof_otf2_define(joiner->defs, PROF_OTF2_Group,
				 (union prof_otf2_cell[]){
					 [PROF_OTF2_Group_name].number = prof_otf2_define_string(
						 joiner->defs, PROF_TEXT("")),
					 [PROF_OTF2_Group_type].number = type,
					 [PROF_OTF2_Group_paradigm].number = OTF2_PARADIGM_MPI,
					 [PROF_OTF2_Group_count].number = joiner->member_count,
					 [PROF_OTF2_Group_members].array = joiner->members,
				 });
	return group ? prof_otf2_id(group) : OTF2_UNDEFINED_GROUP;
}

static uint32_t comm_of_members(struct joiner *joiner)
{
	uint32_t known = joiner->groups.count;
	uint32_t comm = prof_set_add(&joiner->groups, joiner->members,
				     joiner->member_count * sizeof *joiner->members);
	if (comm != known)
		return comm;
	uint64_t name = prof_otf2_define_string(joiner->defs, comm ? PROF_TEXT("some threads")
								   : PROF_TEXT("all threads"));
	prof_otf2_define(joiner->defs, PROF_OTF2_Comm,
			 (union prof_otf2_cell[]){
				 [PROF_OTF2_Comm_name].number = name,
				 [PROF_OTF2_Comm_group].number =
					 define_group(joiner, OTF2_GROUP_TYPE_COMM_GROUP),
				 [PROF_OTF2_Comm_parent].number = OTF2_UNDEFINED_COMM,
				 [PROF_OTF2_Comm_flags].number = OTF2_COMM_FLAG_NONE,
			 });
	return comm;
}

/* Each step and each end receives from the start or step before it. */
static void join_flow(contact *all, contact **first, contact **end)
{
	for (contact *sender = NULL; first < end; first++) {
		contact *next = *first;
		if (sender && next->role != PROF_FLOW_START) {
			next->sender = (uint32_t)(sender - all);
			next->next_receiver = sender->first_receiver;
			sender->first_receiver = (uint32_t)(next - all);
		}
		if (next->role != PROF_FLOW_END)
			sender = next;
	}
}

/* A thread that has two records in a collective asked for it at one and completed it at the other.
 */
static void join_collective(struct joiner *joiner, contact **first, contact **end)
{
	uint8_t operation = OTF2_COLLECTIVE_OP_BARRIER;
	for (contact **each = first; each < end; each++)
		operation = PROF_MAX(operation, (*each)->operation);
	enum prof_collective_role of_root = prof_otf2_role_of_root(operation);
	uint32_t root = OTF2_COLLECTIVE_ROOT_NONE;
	joiner->member_count = 0;
	for (contact **each = first; each < end; each++) {
		contact *member = *each;
		member->kind = PROF_OTF2_MpiCollectiveEnd;
		if (each == first || each[-1]->rank != member->rank) {
			joiner->members[joiner->member_count++] = member->rank;
		} else if (each[-1]->kind == PROF_OTF2_MpiCollectiveEnd) {
			each[-1]->kind = PROF_OTF2_NonBlockingCollectiveRequest;
			member->kind = PROF_OTF2_NonBlockingCollectiveComplete;
			each[-1]->request = member->request =
				(uint32_t)(member - joiner->traffic->contacts);
		}
		if (of_root != PROF_COLLECTIVE_BOTH && member->role == of_root)
			root = (uint32_t)joiner->member_count - 1;
	}
	for (uint32_t comm = comm_of_members(joiner); first < end; first++) {
		(*first)->comm = comm;
		(*first)->root = root;
		(*first)->operation = operation;
	}
}

static void join_all(struct joiner *joiner, contact **sorted)
{
	struct prof_otf2_traffic *traffic = joiner->traffic;
	/* The locations of a new archive have their index as their id. */
	for (size_t i = 0; i < joiner->member_count; i++)
		joiner->members[i] = i;
	define_group(joiner, OTF2_GROUP_TYPE_COMM_LOCATIONS);
	traffic->world = comm_of_members(joiner);
	for (size_t i = 0; i < traffic->count; i++)
		sorted[i] = &traffic->contacts[i + 1];
	qsort(sorted, traffic->count, sizeof(contact *), compare);
	for (contact **first = sorted, **end = first; first < sorted + traffic->count;
	     first = end) {
		while (end < sorted + traffic->count && (*end)->id == (*first)->id)
			end++;
		if ((*first)->is_collective)
			join_collective(joiner, first, end);
		else
			join_flow(traffic->contacts, first, end);
	}
}

int prof_otf2_traffic_join(struct prof_otf2_traffic *traffic, struct prof_otf2_defs *defs,
			   struct prof_error *err)
{
	if (!traffic->count)
		return 0;
	size_t ranks = defs->spaces[PROF_OTF2_LOCATION].count;
	struct joiner joiner = { .traffic = traffic,
				 .defs = defs,
				 .members = prof_alloc(ranks, sizeof *joiner.members),
				 .member_count = ranks };
	contact **sorted = prof_alloc(traffic->count, sizeof(contact *));
	if (sorted && joiner.members)
		join_all(&joiner, sorted);
	free(sorted);
	free(joiner.members);
	prof_set_free(&joiner.groups);
	return prof_memory_check(err);
}

/* The first event takes the stand-in's attributes. */
static int pass(const struct prof_otf2_traffic_visit *to, struct prof_otf2_event *event,
		enum prof_otf2_kind kind, const uint64_t fields[PROF_OTF2_MAX_EVENT_FIELDS],
		struct prof_error *err)
{
	event->kind = kind;
	for (unsigned i = 0; i < PROF_OTF2_MAX_EVENT_FIELDS; i++)
		event->fields[i].number = fields[i];
	int result = to->visit(to->context, event, err);
	event->attribute_count = 0;
	return result;
}

#define FIELDS(...) ((const uint64_t[PROF_OTF2_MAX_EVENT_FIELDS]){ __VA_ARGS__ })

static int pass_collective(const struct prof_otf2_traffic_visit *to, struct prof_otf2_event *event,
			   const contact *own, struct prof_error *err)
{
	if (own->kind == PROF_OTF2_NonBlockingCollectiveRequest)
		return pass(to, event, own->kind, FIELDS(own->request), err);
	if (own->kind == PROF_OTF2_MpiCollectiveEnd &&
	    pass(to, &(struct prof_otf2_event){ .tick = event->tick }, PROF_OTF2_MpiCollectiveBegin,
		 FIELDS(0), err) < 0)
		return -1;
	return pass(to, event, own->kind,
		    FIELDS(own->operation, own->comm, own->root, 0, 0, own->request), err);
}

int prof_otf2_traffic_replace(void *context, const struct prof_otf2_event *given,
			      struct prof_error *err)
{
	const struct prof_otf2_traffic_visit *to = context;
	if (given->kind != STAND_IN)
		return to->visit(to->context, given, err);
	struct prof_otf2_event event = *given;
	uint64_t number = event.fields[CONTACT].number, world = to->traffic->world;
	const contact *all = to->traffic->contacts, *own = &all[number];
	if (own->is_collective)
		return pass_collective(to, &event, own, err);
	if (!own->sender && !own->first_receiver)
		return pass(to, &event, PROF_OTF2_ParameterString,
			    FIELDS(event.fields[PARAMETER].number, event.fields[VALUE].number),
			    err);
	if (own->sender && pass(to, &event, PROF_OTF2_MpiRecv,
				FIELDS(all[own->sender].rank, world, number, own->bytes), err) < 0)
		return -1;
	for (uint32_t next = own->first_receiver; next; next = all[next].next_receiver)
		if (pass(to, &event, PROF_OTF2_MpiSend,
			 FIELDS(all[next].rank, world, next, own->bytes), err) < 0)
			return -1;
	return 0;
}

void prof_otf2_traffic_free(struct prof_otf2_traffic *traffic)
{
	free(traffic->contacts);
}
