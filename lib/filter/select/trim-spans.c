#include "filter/select/trim-spans.h"

#include "filter/select/orphans.h"

struct thread_state {
	struct prof_path *paths; /* for each open span, the stack that ends in it */
	uint32_t *kept;		 /* the levels of the kept spans */
	size_t path_capacity, kept_capacity;
	uint32_t shown; /* so many of the kept spans are open in the output */
	struct prof_num last_time;
	struct prof_edges edges;
	struct prof_orphans orphans;
};

static const struct prof_path *path_at(const struct prof_trim_spans *self,
				       const struct thread_state *state, uint32_t depth)
{
	return depth ? &state->paths[depth - 1] : &self->root;
}

/* Accounts for the time up to rec, during which `depth` spans were open. */
static int pass_time(struct prof_track *track, uint32_t depth, const struct prof_record *rec,
		     struct prof_error *err)
{
	struct thread_state *state = track->state;
	if (depth && !state->shown && prof_path_is_selected(&state->paths[depth - 1])) {
		struct prof_record from = prof_edges_make(&state->edges, PROF_ENTER, track,
							  depth - 1, state->last_time);
		if (prof_orphans_add(&state->orphans, &from, rec, err))
			return -1;
	}
	state->last_time = rec->time;
	return prof_edges_read(&state->edges, rec, err);
}

/* Opens or closes spans until the output has what remains of the path. */
static int show(struct prof_trim_spans *self, struct prof_track *track,
		const struct prof_path *path, const struct prof_record *rec, struct prof_error *err)
{
	struct thread_state *state = track->state;
	struct prof_sink *next = self->next;
	uint32_t wanted = prof_path_depth(path, self->matcher->rules);
	if (wanted && !state->shown &&
	    prof_orphans_flush(&state->orphans, track->thread, next, err))
		return -1;
	while (state->shown != wanted) {
		enum prof_kind kind = state->shown < wanted ? PROF_ENTER : PROF_LEAVE;
		uint32_t level = state->kept[kind == PROF_ENTER ? state->shown++ : --state->shown];
		bool is_real = kind == rec->kind && level == track->depth - 1;
		if (is_real ? prof_put_edge(next, track, level, rec, err)
			    : prof_edges_put(&state->edges, kind, track, level, rec->time, next,
					     err))
			return -1;
	}
	return 0;
}

static int open_span(void *context, struct prof_track *track, const struct prof_record *enter,
		     struct prof_error *err)
{
	struct prof_trim_spans *self = context;
	struct thread_state *state = track->state;
	uint32_t level = track->depth - 1;
	if (!PROF_GROW(state->paths, state->path_capacity, track->depth) ||
	    !PROF_GROW(state->kept, state->kept_capacity, track->depth))
		return prof_fail_memory(err);
	int matches = prof_matches_of(self->matcher, enter->stack[0], err);
	if (matches < 0 || pass_time(track, level, enter, err))
		return -1;
	struct prof_path *path = &state->paths[level];
	*path = *path_at(self, state, level);
	if (prof_path_extend(path, self->matcher->rules, enter->stack[0], matches) ==
	    PROF_STEP_KEPT)
		state->kept[path->kept - 1] = level;
	return show(self, track, path, enter, err);
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	(void)repaired;
	struct prof_trim_spans *self = context;
	if (pass_time(track, track->depth, leave, err))
		return -1;
	return show(self, track, path_at(self, track->state, track->depth - 1), leave, err);
}

static void release_thread(void *context, struct prof_track *track)
{
	(void)context;
	struct thread_state *state = track->state;
	free(state->paths);
	free(state->kept);
	prof_edges_free(&state->edges);
	prof_orphans_free(&state->orphans);
}

/* A mark is judged as a call that takes no time. */
static int put_mark(struct prof_trim_spans *self, const struct prof_track *track,
		    const struct prof_record *mark, struct prof_error *err)
{
	struct prof_path path = *path_at(self, track->state, track->depth);
	struct prof_sched event;
	if (prof_sched_of(mark, &event))
		return prof_switches_keep_mark(&self->switches, mark, &event,
					       prof_path_is_selected(&path))
			       ? prof_sink_put(self->next, mark, err)
			       : 0;
	for (uint32_t i = 0; i < mark->depth; i++) {
		int matches = prof_matches_of(self->matcher, mark->stack[i], err);
		if (matches < 0)
			return -1;
		if (prof_path_extend(&path, self->matcher->rules, mark->stack[i], matches) ==
		    PROF_STEP_SKIPPED)
			return 0;
	}
	return prof_path_is_selected(&path) ? prof_sink_put(self->next, mark, err) : 0;
}

int prof_trim_spans_put(struct prof_trim_spans *self, const struct prof_record *rec,
			struct prof_error *err)
{
	if (prof_spans_put(&self->spans, rec, err))
		return -1;
	if (prof_is_span(rec) || (rec->kind != PROF_MARK && !self->spans.track_count))
		return 0;
	const struct prof_track *track = prof_spans_track(&self->spans, rec->thread);
	if (!track)
		return prof_fail_memory(err);
	prof_orphans_follow(&((struct thread_state *)track->state)->orphans, rec);
	return rec->kind == PROF_MARK ? put_mark(self, track, rec, err) : 0;
}

int prof_trim_spans_end_input(struct prof_trim_spans *self, struct prof_error *err)
{
	if (prof_spans_end_input(&self->spans, err))
		return -1;
	prof_map_free(&self->switches);
	for (uint32_t i = 0; i < self->spans.track_count; i++) {
		const struct prof_track *track = self->spans.tracks[i];
		struct thread_state *state = track->state;
		if (prof_orphans_flush(&state->orphans, track->thread, self->next, err))
			return -1;
	}
	return 0;
}

void prof_trim_spans_init(struct prof_trim_spans *self, struct prof_matcher *matcher,
			  struct prof_sink *next)
{
	*self = (struct prof_trim_spans){
		.spans.handler = { .context = self,
				   .state_size = sizeof(struct thread_state),
				   .keep_attrs = true,
				   .open = open_span,
				   .close = close_span,
				   .release = release_thread },
		.matcher = matcher,
		.root = prof_path_empty(matcher->rules),
		.next = next,
	};
}
