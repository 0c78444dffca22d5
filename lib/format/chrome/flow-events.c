#include "format/chrome/flow-events.h"

#include "base/find.h"
#include "base/hash.h"
#include "base/json.h"

typedef struct prof_chrome_flow_event event_type;

enum member {
	CAT,
	ID,
	ID2,
	SCOPE,
	BP,
	BIND_ID,
	FLOW_IN,
	FLOW_OUT,
	MEMBER_COUNT
};

static void find_members(struct prof_text attrs, struct prof_text *members)
{
	static const char *const keys[] = { "cat", "id",      "id2",	 "scope",
					    "bp",  "bind_id", "flow_in", "flow_out" };
	for (struct prof_attr attr; prof_attrs_next(&attrs, &attr);)
#pragma GCC unroll 8
		for (size_t i = 0; i < MEMBER_COUNT; i++)
			if (prof_text_is(attr.key, keys[i]))
				members[i] = attr.value;
}

/* 42, "42" and "0x2a" are one id. */
static uint64_t hash_id(struct prof_text id)
{
	uint64_t number;
	bool is_number =
		(prof_text_starts(id, "0x") ? prof_parse_hex : prof_parse_uint)(id, &number);
	return is_number ? number : prof_hash_mix(0, id);
}

/* The id within an id2, or the whole if it has another form. */
static uint64_t hash_inner_id(struct prof_text id2, bool *is_global)
{
	struct prof_text id;
	*is_global = prof_json_find(id2, "global", &id);
	if (!*is_global && !prof_json_find(id2, "local", &id))
		return prof_hash_mix(0, id2);
	return hash_id(prof_text_skip(&id, "\"") ? prof_text_cut(&id, '"')
						 : prof_text_cut(&id, '}'));
}

/* A plain id holds throughout the trace, and so does a global id2. A local one is its process's. */
static uint64_t hash_id2(struct prof_text id2, const struct prof_thread *thread)
{
	bool is_global;
	uint64_t hash = hash_inner_id(id2, &is_global);
	return is_global || !prof_json_find(id2, "local", NULL)
		       ? hash
		       : prof_hash_mix(hash, thread->pid->text);
}

bool prof_chrome_async_id(const struct prof_record *rec, uint64_t *id, bool *is_global)
{
	struct prof_text members[MEMBER_COUNT] = { 0 };
	find_members(rec->attrs, members);
	if (!members[ID].len && !members[ID2].len)
		return false;
	*is_global = false;
	*id = members[ID].len ? hash_id(members[ID]) : hash_inner_id(members[ID2], is_global);
	if (members[SCOPE].len)
		*id = prof_hash_mix(*id, members[SCOPE]);
	return true;
}

static bool is_set(struct prof_text flag)
{
	return prof_text_is(flag, "true") || prof_text_is(flag, "1");
}

bool prof_chrome_read_flow_event(const struct prof_record *rec, event_type *event)
{
	static const char phases[] = "stf"; /* by role */
	struct prof_text attrs = rec->attrs, members[MEMBER_COUNT] = { 0 };
	const char *phase = attrs.len > 4 && prof_text_starts(attrs, "ph=") && attrs.data[4] == ';'
				    ? memchr(phases, attrs.data[3], sizeof phases - 1)
				    : NULL;
	if (!rec->has_time || (!phase && !prof_find_word(attrs, ";bind_id")))
		return false;
	find_members(attrs, members);
	*event = (event_type){ .time = rec->time.whole };
	if (!phase) {
		bool in = is_set(members[FLOW_IN]), out = is_set(members[FLOW_OUT]);
		event->key = hash_id(members[BIND_ID]);
		event->role = !in ? PROF_FLOW_START : out ? PROF_FLOW_STEP : PROF_FLOW_END;
		event->binds_next = rec->kind == PROF_ENTER;
		return members[BIND_ID].len && (in || out);
	}
	uint64_t id = members[ID].len ? hash_id(members[ID]) : hash_id2(members[ID2], rec->thread);
	event->key = prof_hash_mix(prof_hash_mix(prof_hash_mix(id, members[CAT]), members[SCOPE]),
				   rec->stack[0]->name->text);
	event->role = (uint8_t)(phase - phases);
	event->binds_next = event->role == PROF_FLOW_END && !prof_text_is(members[BP], "e");
	return members[ID].len || members[ID2].len;
}

static uint64_t hash_event(const event_type *event, const struct prof_thread *thread)
{
	uint64_t hash = prof_hash_int(event->key + event->role) + (uint64_t)event->time;
	return prof_hash_mix(prof_hash_mix(hash, thread->pid->text), thread->tid->text);
}

void prof_chrome_flow_events_note(struct prof_chrome_flow_events *events,
				  const struct prof_record *rec)
{
	event_type event;
	if (!prof_chrome_read_flow_event(rec, &event))
		return;
	events->on_spans |= rec->kind == PROF_ENTER;
	events->hash += hash_event(&event, rec->thread);
	if (!events->only_hashes && PROF_GROW(events->all, events->capacity, events->count + 1))
		events->all[events->count++] = event;
}

void prof_chrome_flow_events_clear(struct prof_chrome_flow_events *events)
{
	events->count = events->hash = 0;
	events->on_spans = false;
}

void prof_chrome_flow_events_add(struct prof_chrome_flow_events *events,
				 const struct prof_chrome_flow_events *more)
{
	events->hash += more->hash;
	events->on_spans |= more->on_spans;
	if (!more->count || !PROF_GROW(events->all, events->capacity, events->count + more->count))
		return;
	memcpy(events->all + events->count, more->all, more->count * sizeof *more->all);
	events->count += more->count;
}

static int compare(const void *left, const void *right)
{
	const event_type *a = left, *b = right;
	if (a->key != b->key)
		return a->key < b->key ? -1 : 1;
	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return a->role - b->role;
}

/* Each start begins a use of the key. What precedes the first start is the rest of an earlier flow,
 * unless the start has no other end: then two clocks disagree. Returns the number of uses. */
static uint32_t count_uses(event_type *first, event_type *end)
{
	size_t starts = 0, ends = 0;
	for (const event_type *event = first; event < end; event++) {
		starts += event->role == PROF_FLOW_START;
		ends += event->role == PROF_FLOW_END;
	}
	const event_type *start = NULL;
	uint32_t use = 1;
	bool is_open = false, was_open = false, has_ended = false;
	for (event_type *event = first; event < end; event++) {
		if (event > first && compare(event - 1, event) == 0) {
			event->use = event[-1].use;
			continue;
		}
		if (event->role == PROF_FLOW_START) {
			use += start || (has_ended && ends > starts);
			was_open = is_open;
			is_open = true;
			start = event;
		}
		event->use = use;
		if (event->role != PROF_FLOW_END)
			continue;
		has_ended = true;
		/* One flow may end in the tick in which the next one starts. */
		if (start && was_open && event->time == start->time)
			event->use--;
		else
			is_open = false;
	}
	return use;
}

void prof_chrome_flow_events_settle(struct prof_chrome_flow_events *events)
{
	if (!events->count)
		return;
	qsort(events->all, events->count, sizeof *events->all, compare);
	event_type *kept = events->all, *last = kept + events->count;
	for (event_type *first = kept, *end = kept; first < last; first = end) {
		while (end < last && end->key == first->key)
			end++;
		if (count_uses(first, end) > 1) {
			memmove(kept, first, (size_t)(end - first) * sizeof *first);
			kept += end - first;
		}
	}
	events->count = (size_t)(kept - events->all);
}

uint32_t prof_chrome_flow_events_use(const struct prof_chrome_flow_events *events,
				     const event_type *event)
{
	const event_type *found =
		events->count ? bsearch(event, events->all, events->count, sizeof *event, compare)
			      : NULL;
	return found ? found->use : 0;
}
