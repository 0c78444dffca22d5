/* An effect may come before its cause, so the records wait until all have been read:
 *
 *   link -> cost -> keep -> tape;  tape -> graft -> calls' attrs -> fan-out */
#include "filter/link/link.h"

#include "base/note.h"
#include "filter/calls.h"
#include "filter/link/call-tape.h"
#include "filter/link/fan-out.h"
#include "filter/link/refusal.h"

/* Tasks that post tasks make chains of any length, whose stacks would add up to its square. */
#define WHOLE_LINKS 16
#define MORE_LINKS "(more links)"

/* A relay's notes. */
enum {
	STACK, /* that it stands under */
	LINKS, /* how many lead to it, up to WHOLE_LINKS */
	HEAD,  /* from then on, what all further stacks start with */
};

/* The linked spans that are open on a track. */
struct grafts {
	struct graft {
		uint32_t depth, stack;
	} * items;
	size_t count, capacity;
};

struct link {
	struct prof_sink sink;
	struct prof_causes causes;
	struct prof_spans *spans; /* the cost filter's */
	struct prof_call_tape tape;
	struct prof_sink *graft, *fan_out; /* the start and the end of one chain */

	uint64_t call_count;
	bool has_long_chain;
	struct grafts *by_track;
	const struct prof_frame **frames;
	size_t track_capacity, frame_capacity;
};

struct stage {
	struct prof_sink sink;
	struct link *link;
};

/* The node with the frames of `stack` from the one at `depth` on. */
static uint32_t append(struct link *self, uint32_t node, uint32_t stack, uint32_t depth)
{
	struct prof_stack_tree *stacks = &self->causes.stacks;
	uint32_t count = prof_stack_tree_depth(stacks, stack) - depth + 1;
	if (!PROF_GROW(self->frames, self->frame_capacity, count))
		return PROF_NO_CALL_NODE;
	prof_stack_tree_spell(stacks, stack, count, self->frames);
	for (uint32_t i = 0; i < count; i++)
		node = prof_stack_tree_push(stacks, node, self->frames[i]);
	return node;
}

/* The stack that a linked span stands under. */
static uint32_t stack_of(struct link *self, const struct prof_link *link)
{
	const struct prof_relay *via = link->via;
	if (!via)
		return link->cause.stack;
	bool is_long = via->notes[LINKS] == WHOLE_LINKS;
	self->has_long_chain |= is_long;
	return append(self, via->notes[is_long ? HEAD : STACK], link->cause.stack, via->link.depth);
}

static int note_relay(void *context, struct prof_relay *relay, struct prof_error *err)
{
	struct link *self = context;
	uint32_t *notes = relay->notes;
	if (relay->link.via)
		memcpy(notes, relay->link.via->notes, sizeof relay->notes);
	notes[STACK] = stack_of(self, &relay->link);
	if (notes[LINKS] < WHOLE_LINKS && ++notes[LINKS] == WHOLE_LINKS)
		notes[HEAD] = prof_stack_tree_push(&self->causes.stacks, notes[STACK],
						   prof_frame_named(PROF_TEXT(MORE_LINKS)));
	return notes[STACK] == PROF_NO_CALL_NODE || notes[HEAD] == PROF_NO_CALL_NODE
		       ? prof_fail_memory(err)
		       : 0;
}

/* Takes the links of the spans that had opened when the next call ended. */
PROF_OUT_OF_LINE static int open_grafts(struct link *self, struct prof_error *err)
{
	struct prof_links *links = &self->causes.links;
	const struct prof_link *link = &links->next;
	while (links->has_next && link->place.closed == self->call_count) {
		const struct graft graft = { link->depth, stack_of(self, link) };
		if (graft.stack == PROF_NO_CALL_NODE ||
		    !PROF_GROW(self->by_track, self->track_capacity, (size_t)link->track + 1))
			return prof_fail_memory(err);
		struct grafts *grafts = &self->by_track[link->track];
		if (!PROF_GROW(grafts->items, grafts->capacity, grafts->count + 1))
			return prof_fail_memory(err);
		grafts->items[grafts->count++] = graft;
		if (prof_links_advance(links, err) < 0)
			return -1;
	}
	return 0;
}

static int put_grafted(struct link *self, struct grafts *grafts, const struct prof_record *rec,
		       struct prof_sink *next, struct prof_error *err)
{
	const struct graft graft = grafts->items[grafts->count - 1];
	grafts->count -= graft.depth == rec->depth;
	uint32_t above = prof_stack_tree_depth(&self->causes.stacks, graft.stack);
	uint32_t own = rec->depth - graft.depth + 1;
	if (above + own > PROF_MAX_DEPTH)
		return prof_fail(err, "a linked stack is deeper than the limit of %d",
				 PROF_MAX_DEPTH);
	if (!PROF_GROW(self->frames, self->frame_capacity, above + own))
		return prof_fail_memory(err);
	prof_stack_tree_spell(&self->causes.stacks, graft.stack, above, self->frames);
	memcpy(self->frames + above, rec->stack + graft.depth - 1, own * sizeof *rec->stack);
	struct prof_record call = *rec;
	call.stack = self->frames;
	call.depth = above + own;
	return prof_sink_put(next, &call, err);
}

static int graft_put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct link *self = ((struct stage *)sink)->link;
	if (!rec->call)
		return prof_sink_put(sink->next, rec, err);
	if (self->causes.links.next.place.closed == self->call_count && open_grafts(self, err) < 0)
		return -1;
	self->call_count++;
	uint32_t track = self->tape.track;
	return track < self->track_capacity && self->by_track[track].count
		       ? put_grafted(self, &self->by_track[track], rec, sink->next, err)
		       : prof_sink_put(sink->next, rec, err);
}

static int pass_one(void *context, struct prof_error *err)
{
	struct link *self = context;
	return prof_call_tape_pass_one(&self->tape, self->graft, err);
}

static int refuse(struct link *self, struct prof_error *err)
{
	struct prof_sink *refusal = prof_link_refusal_new(&self->causes);
	int more = refusal ? 1 : prof_fail_memory(err);
	while (more > 0)
		more = prof_call_tape_pass_one(&self->tape, refusal, err);
	if (!more)
		prof_sink_finish(refusal, err);
	prof_sink_destroy(refusal);
	return -1;
}

static int keep_put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct link *self = ((struct stage *)sink)->link;
	if (rec->call && prof_causes_close(&self->causes, rec->call->track, err) < 0)
		return -1;
	return prof_call_tape_add(&self->tape, rec, err);
}

static int keep_end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct link *self = ((struct stage *)sink)->link;
	prof_causes_end_input(&self->causes);
	return prof_call_tape_end_input(&self->tape, err);
}

static int keep_finish(struct prof_sink *sink, struct prof_error *err)
{
	struct link *self = ((struct stage *)sink)->link;
	int has_links = prof_causes_pair(&self->causes, err);
	if (has_links <= 0)
		return has_links ? -1 : refuse(self, err);
	if (prof_links_settle(&self->causes.links, note_relay, self, err) < 0 ||
	    prof_fan_out_run(self->fan_out, pass_one, self, err) < 0)
		return -1;
	if (self->has_long_chain)
		prof_note("in long chains, " MORE_LINKS
			  " stands between the first %d links and the last",
			  WHOLE_LINKS);
	return prof_sink_finish(self->graft, err);
}

/* Passes on what prof_filter_new or prof_sink_new has made. */
static struct prof_sink *stage_of(struct link *link, struct stage *stage)
{
	if (!stage)
		return NULL;
	stage->link = link;
	return &stage->sink;
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct link *self = (struct link *)sink;
	return prof_sink_put(sink->next, rec, err) < 0
		       ? -1
		       : prof_causes_see(&self->causes, self->spans, rec, err);
}

static void release(struct prof_sink *sink)
{
	struct link *self = (struct link *)sink;
	prof_sink_destroy(self->graft);
	prof_causes_free(&self->causes);
	prof_call_tape_free(&self->tape);
	for (size_t i = 0; i < self->track_capacity; i++)
		free(self->by_track[i].items);
	free(self->by_track);
	free(self->frames);
}

struct prof_sink *prof_link_new(struct prof_link_options *options, struct prof_sink *next)
{
	const struct prof_sink methods = { .wants = PROF_CAUSES_WANTS,
					   .put = put,
					   .release = release };
	struct link *self = prof_filter_new(sizeof *self, &methods, prof_fan_out_new(next));
	if (!self)
		return NULL;
	self->causes.options = options;
	self->fan_out = self->sink.next;
	const struct prof_sink graft = { .put = graft_put };
	self->graft = stage_of(self, prof_filter_new(sizeof(struct stage), &graft,
						     prof_call_attrs_new(self->fan_out)));
	const struct prof_sink keep = { .wants = self->sink.wants,
					.put = keep_put,
					.end_input = keep_end_input,
					.finish = keep_finish };
	self->sink.next =
		prof_cost_of_all(stage_of(self, prof_sink_new(sizeof(struct stage), &keep)));
	if (!self->graft || !self->sink.next) {
		prof_sink_destroy(&self->sink);
		return NULL;
	}
	self->spans = prof_cost_spans(self->sink.next);
	return &self->sink;
}
