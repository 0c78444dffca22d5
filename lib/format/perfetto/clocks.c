#include "format/perfetto/clocks.h"

#include "base/wire.h"
#include "format/perfetto/fields.h"

/* Loose snapshots are tried again after each new link, and the time is to stay linear. */
#define MOST_RETRIED 4096
#define MOST_HOPS 8

typedef struct prof_perfetto_clock clock_type;

typedef struct prof_perfetto_clock_reading {
	clock_type *clock;
	uint64_t time;
	bool is_shared; /* by all sequences */
} reading_type;

static bool is_own(uint32_t id)
{
	return id >= FIRST_OWN_CLOCK && id <= LAST_OWN_CLOCK;
}

static clock_type *find_or_add(struct prof_perfetto_clocks *clocks, uint32_t sequence, uint32_t id)
{
	uint64_t key = prof_map_pair(is_own(id) ? sequence : 0, id);
	clock_type *clock = prof_map_get_pointer(&clocks->by_id, key);
	if (clock || !(clock = prof_alloc(1, sizeof *clock)))
		return clock;
	clock->unit = 1;
	if (prof_map_put(&clocks->by_id, key, (uintptr_t)clock))
		return clock;
	free(clock);
	return NULL;
}

static void settle_primary(struct prof_perfetto_clocks *clocks, uint32_t id)
{
	if (!clocks->primary && (clocks->primary = find_or_add(clocks, 0, id)))
		clocks->primary->is_linked = true;
}

clock_type *prof_perfetto_clock(struct prof_perfetto_clocks *clocks, uint32_t sequence, uint32_t id)
{
	if (id == BUILTIN_BOOTTIME)
		settle_primary(clocks, id);
	return find_or_add(clocks, sequence, id);
}

uint64_t prof_perfetto_clock_ahead(const clock_type *clock, int64_t time)
{
	size_t low = 0, high = clock->link_count;
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;
		*(clock->links[middle].from <= time ? &low : &high) = middle;
	}
	return clock->links[low].ahead;
}

/* Where a clock has been set back, the later snapshot holds. */
static void add_link(const reading_type *reading, const reading_type *anchor)
{
	clock_type *clock = reading->clock;
	if (!PROF_GROW(clock->links, clock->link_capacity, clock->link_count + 1))
		return;
	if (clock->toward != anchor->clock)
		clock->link_count = 0;
	struct prof_perfetto_link link = { (int64_t)reading->time, anchor->time - reading->time };
	while (clock->link_count && clock->links[clock->link_count - 1].from >= link.from)
		clock->link_count--;
	if (!clock->link_count || clock->links[clock->link_count - 1].ahead != link.ahead)
		clock->links[clock->link_count++] = link;
	clock->toward = anchor->clock;
	clock->hops = anchor->clock->hops + 1;
	clock->is_linked = true;
}

/* Links the snapshot's clocks to that of them which is nearest to the trace's, unless they have a
 * way as short. Returns how many had none, or -1 if no clock has one. */
static int link_snapshot(const reading_type *readings)
{
	const reading_type *anchor = NULL;
	for (const reading_type *reading = readings; reading->clock; reading++)
		if (reading->clock->is_linked &&
		    (!anchor || reading->clock->hops < anchor->clock->hops))
			anchor = reading;
	if (!anchor || anchor->clock->hops == MOST_HOPS)
		return -1;
	int newly_linked = 0;
	for (const reading_type *reading = readings; reading->clock; reading++) {
		const clock_type *clock = reading->clock;
		newly_linked += !clock->is_linked;
		if (!clock->is_linked || clock->toward == anchor->clock ||
		    clock->hops > anchor->clock->hops + 1)
			add_link(reading, anchor);
	}
	return newly_linked;
}

static size_t length_of(const reading_type *readings)
{
	size_t count = 0;
	while (readings[count++].clock)
		;
	return count;
}

static void retry_loose(struct prof_perfetto_clocks *clocks)
{
	for (size_t round = 0, before = 0; round < MOST_HOPS && before != clocks->loose_count;
	     round++) {
		before = clocks->loose_count;
		clocks->loose_count = 0;
		for (size_t at = 0, len; at < before; at += len) {
			len = length_of(clocks->loose + at);
			if (link_snapshot(clocks->loose + at) >= 0)
				continue;
			memmove(clocks->loose + clocks->loose_count, clocks->loose + at,
				len * sizeof *clocks->loose);
			clocks->loose_count += len;
		}
	}
}

static bool add_reading(struct prof_perfetto_clocks *clocks, uint32_t sequence,
			struct prof_text message)
{
	struct prof_wire_field fields[SNAPSHOT_CLOCK_UNIT + 1];
	if (!prof_wire_index(message, fields, PROF_COUNT_OF(fields)))
		return false;
	uint32_t id = (uint32_t)fields[SNAPSHOT_CLOCK_ID].value;
	clock_type *clock = find_or_add(clocks, sequence, id);
	if (!clock || !PROF_GROW(clocks->loose, clocks->loose_capacity, clocks->loose_count + 2))
		return false;
	clock->unit = PROF_MAX(fields[SNAPSHOT_CLOCK_UNIT].value, 1);
	clock->is_described = true;
	clock->is_incremental = fields[SNAPSHOT_CLOCK_INCREMENTAL].value;
	clock->last = fields[SNAPSHOT_CLOCK_TIME].value * clock->unit;
	clocks->loose[clocks->loose_count++] = (reading_type){ clock, clock->last, !is_own(id) };
	return true;
}

bool prof_perfetto_read_snapshot(struct prof_perfetto_clocks *clocks, uint32_t sequence,
				 struct prof_text snapshot)
{
	size_t start = clocks->loose_count;
	uint32_t primary = BUILTIN_BOOTTIME;
	struct prof_wire_field field;
	while (prof_wire_take(&snapshot, &field) == PROF_WIRE_FIELD) {
		if (field.number == SNAPSHOT_PRIMARY_CLOCK && field.value)
			primary = (uint32_t)field.value;
		if (field.number == SNAPSHOT_CLOCKS &&
		    !add_reading(clocks, sequence, field.bytes)) {
			clocks->loose_count = start;
			return false;
		}
	}
	settle_primary(clocks, primary);
	if (clocks->loose_count == start)
		return !snapshot.len;
	clocks->loose[clocks->loose_count++].clock = NULL;
	int newly_linked = link_snapshot(clocks->loose + start);
	if (newly_linked >= 0)
		clocks->loose_count = start;
	if (newly_linked > 0 && start < MOST_RETRIED)
		retry_loose(clocks);
	return !snapshot.len;
}

/* A clock of all sequences that was read beside this one, or else itself. */
static clock_type *shared_beside(const struct prof_perfetto_clocks *clocks, clock_type *clock)
{
	clock_type *shared = NULL;
	bool is_here = false;
	for (size_t i = 0; i < PROF_MIN(clocks->loose_count, MOST_RETRIED); i++) {
		const reading_type *reading = &clocks->loose[i];
		is_here = reading->clock && (is_here || reading->clock == clock);
		if (!reading->clock || (!shared && reading->is_shared))
			shared = reading->clock;
		if (is_here && shared)
			return shared;
	}
	return clock;
}

void prof_perfetto_clocks_adopt(struct prof_perfetto_clocks *clocks, clock_type *clock)
{
	if (clocks->adopted_count++ < MOST_HOPS) {
		shared_beside(clocks, clock)->is_linked = true;
		retry_loose(clocks);
	}
	clock->is_linked = true;
}

bool prof_perfetto_clocks_offset(const struct prof_perfetto_clocks *clocks, uint32_t id,
				 int64_t *offset)
{
	const clock_type *clock = prof_map_get_pointer(&clocks->by_id, id);
	if (!clock || !clock->is_linked)
		return false;
	uint64_t time = clock->toward ? (uint64_t)clock->links->from : 0;
	*offset = (int64_t)((uint64_t)prof_perfetto_trace_time(clock, time) - time);
	return true;
}

void prof_perfetto_clocks_free(struct prof_perfetto_clocks *clocks)
{
	size_t at = 0;
	for (clock_type *clock; (clock = prof_map_next_pointer(&clocks->by_id, &at));) {
		free(clock->links);
		free(clock);
	}
	prof_map_free(&clocks->by_id);
	free(clocks->loose);
}
