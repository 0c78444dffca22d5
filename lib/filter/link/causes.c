#include "filter/link/causes.h"

#include "base/note.h"
#include "filter/edges.h"
#include "trace/binding.h"

struct prof_watched_track {
	struct prof_binding binding;
	uint64_t cause_count;
	struct level {
		struct prof_span_place place;
		uint64_t causes_before;
		uint64_t value; /* a hash of the key's, in this span or the nearest with one */
		bool is_effect;
	} * levels;
	size_t capacity;
};

int prof_link_options_check(struct prof_link_options *options, unsigned flags,
			    struct prof_error *err)
{
	if (options->key && options->flows.count)
		return prof_fail(err, "give --flow or --key, not both");
	if (options->key && !*options->key)
		return prof_fail(err, "--key: the key is empty");
	return prof_patterns_compile(&options->flows, flags, err);
}

static struct level *innermost(const struct prof_causes *self, const struct prof_track *track)
{
	return &self->by_track[track->index].levels[track->depth - 1];
}

/* For the track's innermost span. */
static int add_end(struct prof_causes *self, struct prof_track *track, struct prof_text id,
		   enum prof_end_role role, struct prof_num time, struct prof_error *err)
{
	struct prof_end end = {
		.place = innermost(self, track)->place,
		.track = track->index,
		.depth = track->depth,
		.is_past_start = prof_num_less(track->spans[track->depth - 1].start, time),
	};
	if (role != PROF_END_ENDS) {
		self->by_track[track->index].cause_count++;
		end.stack = prof_stack_tree_of_track(&self->stacks, track);
	}
	return end.stack == PROF_NO_CALL_NODE
		       ? prof_fail_memory(err)
		       : prof_ends_add(&self->ends, id, role, time, &end, err);
}

static int add_mark(void *context, struct prof_track *track, const struct prof_record *mark,
		    const struct prof_flow *flow, struct prof_error *err)
{
	static const enum prof_end_role roles[] = { [PROF_FLOW_START] = PROF_END_STARTS,
						    [PROF_FLOW_STEP] = PROF_END_STEPS,
						    [PROF_FLOW_END] = PROF_END_ENDS };
	innermost(context, track)->is_effect |= flow->role != PROF_FLOW_START;
	return add_end(context, track, flow->id, roles[flow->role],
		       mark->has_time ? mark->time : track->last_time, err);
}

PROF_OUT_OF_LINE static int see_mark(struct prof_causes *self, struct prof_track *track,
				     const struct prof_record *rec, struct prof_error *err)
{
	struct prof_record mark = *rec;
	struct prof_flow flow;
	prof_flow_copies_rename(&self->copies, &mark);
	if (!prof_flow_of(&mark, &flow))
		return 0;
	self->has_flows = true;
	struct prof_patterns *flows = &self->options->flows;
	int is_chosen = flows->count && mark.depth
				? prof_patterns_match_name(flows, mark.stack[0]->name, err)
				: 0;
	if (is_chosen < 0 ||
	    (is_chosen && prof_ends_add(&self->ends, flow.id, PROF_END_CHOOSES, prof_num_of(0),
					&(struct prof_end){ 0 }, err)))
		return -1;
	return prof_binding_mark(&self->by_track[track->index].binding, track, &mark, &flow,
				 add_mark, self, err);
}

/* Each input counts its values by itself. A span inside one of equal value goes with that one. */
PROF_OUT_OF_LINE static int see_key(struct prof_causes *self, struct prof_track *track,
				    const struct prof_record *enter, uint32_t input,
				    struct prof_error *err)
{
	struct level *level = innermost(self, track);
	uint64_t around = level->value = track->depth > 1 ? level[-1].value : 0;
	if (!prof_attr_search(&self->search, enter->attrs, prof_text_of(self->options->key)))
		return 0;
	self->id.len = 0;
	prof_buf_put(&self->id, &input, sizeof input);
	prof_buf_put_text(&self->id, self->search.value);
	struct prof_text id = prof_buf_text(&self->id);
	if ((level->value = prof_hash(id.data, id.len)) == around)
		return 0;
	/* It is a cause or an effect but not both, so only the spans inside can make it a relay. */
	level->is_effect = true;
	level->causes_before++;
	return add_end(self, track, id, PROF_END_STARTS, enter->time, err);
}

int prof_causes_see(struct prof_causes *causes, struct prof_spans *spans,
		    const struct prof_record *rec, struct prof_error *err)
{
	bool has_key = causes->options->key;
	const struct prof_known_input *input =
		has_key ? prof_inputs_see(&causes->inputs, rec) : NULL;
	if (rec->kind != PROF_ENTER && (rec->kind != PROF_MARK || has_key))
		return 0;
	struct prof_track *track = prof_spans_track(spans, rec->thread);
	if (!track ||
	    !PROF_GROW(causes->by_track, causes->track_capacity, (size_t)track->index + 1))
		return prof_fail_memory(err);
	if (rec->kind == PROF_MARK)
		return see_mark(causes, track, rec, err);
	struct prof_watched_track *watched = &causes->by_track[track->index];
	if (!PROF_GROW(watched->levels, watched->capacity, track->depth))
		return prof_fail_memory(err);
	watched->levels[track->depth - 1] =
		(struct level){ .place = causes->next, .causes_before = watched->cause_count };
	causes->next.opened++;
	return input ? see_key(causes, track, rec, input->index, err)
		     : prof_binding_open(&watched->binding, track, add_mark, causes, err);
}

int prof_causes_close(struct prof_causes *causes, const struct prof_track *track,
		      struct prof_error *err)
{
	const struct level *level = innermost(causes, track);
	causes->next.closed++;
	if (!level->is_effect || causes->by_track[track->index].cause_count <= level->causes_before)
		return 0;
	return prof_links_add_extent(&causes->links, level->place.opened, track->index,
				     track->spans[track->depth - 1].start, causes->next.opened - 1,
				     err);
}

void prof_causes_end_input(struct prof_causes *causes)
{
	prof_inputs_end_input(&causes->inputs);
	prof_flow_copies_end_input(&causes->copies);
	for (size_t i = 0; i < causes->track_capacity; i++)
		prof_binding_free(&causes->by_track[i].binding);
}

int prof_causes_pair(struct prof_causes *causes, struct prof_error *err)
{
	const struct prof_link_options *options = causes->options;
	struct prof_ends *ends = &causes->ends;
	if (prof_ends_pair(ends,
			   options->key		  ? PROF_PAIR_LATER_STARTS
			   : options->flows.count ? PROF_PAIR_ONLY_CHOSEN
						  : 0,
			   &causes->links, err) < 0)
		return -1;
	if (!ends->linking_ids)
		return 0;
	prof_patterns_report(&options->flows);
	if (!options->key && ends->linking_ids < ends->ids)
		prof_note("%ju of %ju flows link nothing, as they lack a span at one end",
			  (uintmax_t)(ends->ids - ends->linking_ids), (uintmax_t)ends->ids);
	return 1;
}

void prof_causes_free(struct prof_causes *causes)
{
	prof_stack_tree_free(&causes->stacks);
	prof_links_free(&causes->links);
	prof_sorter_free(&causes->ends.sorter);
	for (size_t i = 0; i < causes->track_capacity; i++) {
		prof_binding_free(&causes->by_track[i].binding);
		free(causes->by_track[i].levels);
	}
	free(causes->by_track);
	prof_flow_copies_free(&causes->copies);
	prof_inputs_free(&causes->inputs);
	prof_attr_search_free(&causes->search);
	prof_buf_free(&causes->id);
}

struct watcher {
	struct prof_sink sink;
	struct prof_causes *causes;
	struct prof_spans spans;
};

static int open_span(void *context, struct prof_track *track, const struct prof_record *enter,
		     struct prof_error *err)
{
	struct watcher *self = context;
	return prof_causes_see(self->causes, &self->spans, enter, err)
		       ? -1
		       : prof_put_edge(self->sink.next, track, track->depth - 1, enter, err);
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	(void)repaired;
	struct watcher *self = context;
	return prof_causes_close(self->causes, track, err)
		       ? -1
		       : prof_put_edge(self->sink.next, track, track->depth - 1, leave, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct watcher *self = (struct watcher *)sink;
	if (prof_spans_put(&self->spans, rec, err))
		return -1;
	if (prof_is_span(rec))
		return 0;
	return prof_causes_see(self->causes, &self->spans, rec, err)
		       ? -1
		       : prof_sink_put(sink->next, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct watcher *self = (struct watcher *)sink;
	prof_causes_end_input(self->causes);
	return prof_spans_end_input(&self->spans, err);
}

static void release(struct prof_sink *sink)
{
	prof_spans_free(&((struct watcher *)sink)->spans);
}

struct prof_sink *prof_causes_new(struct prof_causes *causes, struct prof_sink *next)
{
	const struct prof_sink methods = {
		.wants = PROF_CAUSES_WANTS, .put = put, .end_input = end_input, .release = release
	};
	struct watcher *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->causes = causes;
	self->spans.handler = (struct prof_span_handler){
		.context = self, .keep_attrs = true, .open = open_span, .close = close_span
	};
	return &self->sink;
}
