#include "trace/flow-copies.h"

/* Copies that are known by their times are numbered apart from those that are counted. */
#define FIRST_OVERLAP 1000000

static uint64_t hash_thread(uint64_t hash, const struct prof_thread *thread)
{
	return prof_hash_int(hash) +
	       (thread ? prof_map_pair(thread->pid->id + 1, thread->tid->id) : 0);
}

static uint32_t number_copy(struct prof_flow_copies *copies, struct prof_text id,
			    const struct prof_record *rec, const struct prof_flow_extent *extent)
{
	/* Without a trace, an id is common to the files of a run, whose threads may look alike. */
	bool is_shared = !prof_flow_trace(id).len;
	uint64_t key = hash_thread(prof_hash(rec->attrs.data, rec->attrs.len), rec->thread) +
		       (is_shared ? prof_hash_int((uint64_t)rec->time.whole) : 0);
	/* A span that a cut divides is in two pieces. */
	if (!is_shared && rec->kind != PROF_MARK && extent->last == rec->time.whole)
		return 0;
	uint64_t earlier = prof_map_get(&copies->firsts, key);
	prof_map_put(&copies->firsts, key, earlier + 1);
	if (!earlier && !is_shared && extent->first < rec->time.whole &&
	    rec->time.whole < extent->last)
		return FIRST_OVERLAP + copies->overlaps++;
	return (uint32_t)earlier;
}

/* 0 if the input is no copy, else a number that only the pieces of the same copy share. */
static uint32_t copy_of(struct prof_flow_copies *copies, struct prof_text id,
			const struct prof_record *rec)
{
	struct prof_text name = prof_flow_trace(id);
	uint64_t trace = prof_hash(name.data, name.len), track = hash_thread(trace, rec->thread);
	uint64_t place = prof_map_get(&copies->by_track, track);
	if (!place) {
		place = copies->by_track.count + 1;
		if (!PROF_GROW(copies->extents, copies->capacity, place) ||
		    !prof_map_put(&copies->by_track, track, place))
			return 0;
		copies->extents[place - 1] = (struct prof_flow_extent){ INT64_MAX, INT64_MIN };
	}
	struct prof_flow_extent *extent = &copies->extents[place - 1];
	uint64_t known = prof_map_get(&copies->current, trace);
	if (!known)
		prof_map_put(&copies->current, trace,
			     known = (uint64_t)number_copy(copies, id, rec, extent) + 1);
	if (known == 1 && rec->has_time) {
		extent->first = PROF_MIN(extent->first, rec->time.whole);
		extent->last = PROF_MAX(extent->last, rec->time.whole);
	}
	return (uint32_t)(known - 1);
}

static void put_suffix(struct prof_buf *to, uint64_t suffix)
{
	if (suffix == 1)
		return;
	prof_buf_putc(to, '~');
	prof_buf_put_uint(to, suffix);
}

/* 1 stands for none. An input may have been merged before, so any suffix may be taken. */
static uint64_t suffix_of(struct prof_flow_copies *copies, struct prof_text trace, uint32_t copy)
{
	uint64_t key = prof_hash(trace.data, trace.len) + copy, name;
	uint64_t suffix = prof_map_get(&copies->suffixes, key);
	if (suffix)
		return suffix;
	do {
		copies->attrs.len = 0;
		prof_buf_put_text(&copies->attrs, trace);
		put_suffix(&copies->attrs, ++suffix);
		name = prof_hash(prof_buf_text(&copies->attrs).data, copies->attrs.len);
	} while (prof_map_get(&copies->taken, name) && suffix <= copies->taken.count);
	prof_map_put(&copies->taken, name, 1);
	prof_map_put(&copies->suffixes, key, suffix);
	return suffix;
}

void prof_flow_copies_rename(struct prof_flow_copies *copies, struct prof_record *rec)
{
	struct prof_flow flow;
	struct prof_collective collective;
	/* A leave has an id only if its enter had. */
	if (!rec->attrs.len || (rec->kind == PROF_LEAVE && !copies->current.count))
		return;
	bool is_flow = prof_flow_of(rec, &flow);
	if (!is_flow && !prof_collective_of(rec, &collective))
		return;
	struct prof_text id = is_flow ? flow.id : collective.id;
	struct prof_text trace = prof_flow_trace(id);
	uint64_t suffix = suffix_of(copies, trace, copy_of(copies, id, rec));
	if (suffix == 1)
		return;
	const char *split = trace.data + trace.len;
	struct prof_buf *attrs = &copies->attrs;
	attrs->len = 0;
	prof_buf_put_text(attrs, prof_text_between(rec->attrs.data, split));
	put_suffix(attrs, suffix);
	prof_buf_put_text(attrs, prof_text_between(split, rec->attrs.data + rec->attrs.len));
	rec->attrs = prof_buf_text(attrs);
}

void prof_flow_copies_end_input(struct prof_flow_copies *copies)
{
	prof_map_free(&copies->current);
	copies->current = (struct prof_map){ 0 };
}

void prof_flow_copies_free(struct prof_flow_copies *copies)
{
	prof_map_free(&copies->firsts);
	prof_map_free(&copies->current);
	prof_map_free(&copies->by_track);
	prof_map_free(&copies->suffixes);
	prof_map_free(&copies->taken);
	free(copies->extents);
	prof_buf_free(&copies->attrs);
}
