#include "filter/select/trim.h"

#include "filter/select/skim.h"
#include "filter/select/trim-spans.h"
#include "filter/spelled.h"

struct trim {
	struct prof_sink sink;
	struct prof_matcher matcher;
	struct prof_trim_spans spans;
	struct prof_skim skim;
	struct prof_stack_reader reader;
	const struct prof_frame **stack;
	const struct prof_frame **not_inlined; /* by frame id */
	size_t stack_capacity, not_inlined_capacity;
};

static const struct prof_frame *not_inlined(struct trim *self, const struct prof_frame *frame)
{
	if (!PROF_GROW(self->not_inlined, self->not_inlined_capacity, (size_t)frame->id + 1))
		return frame;
	if (!self->not_inlined[frame->id]) {
		struct prof_frame copy = prof_frame_draft(frame);
		copy.flags &= ~(uint32_t)PROF_FRAME_INLINED;
		self->not_inlined[frame->id] = prof_frame(&copy);
	}
	return self->not_inlined[frame->id];
}

/* This and the next give 1 if the sample stays, and 0 if not. */
static int put_sample(struct trim *self, const struct prof_record *rec, struct prof_error *err)
{
	if (!PROF_GROW(self->stack, self->stack_capacity, rec->depth))
		return prof_fail_memory(err);
	const struct prof_stack_rules *rules = self->matcher.rules;
	struct prof_path path = self->spans.root;
	uint32_t before_host = 0; /* frames kept before the last one that was not inlined */
	for (uint32_t i = 0; i < rec->depth; i++) {
		const struct prof_frame *frame = rec->stack[i];
		int matches = prof_matches_of(&self->matcher, frame, err);
		if (matches < 0)
			return -1;
		uint32_t before = path.kept;
		enum prof_step step = prof_path_extend(&path, rules, frame, matches);
		bool inlined = frame->flags & PROF_FRAME_INLINED;
		if (!inlined)
			before_host = before - (step == PROF_STEP_FOLDED);
		if (step == PROF_STEP_SKIPPED)
			continue;
		/* Where the function that a frame was inlined into is gone, it takes that place. */
		if (inlined && i && path.kept <= before_host + 1)
			frame = not_inlined(self, frame);
		self->stack[path.kept - 1] = frame;
	}
	if (!prof_path_is_selected(&path))
		return 0;
	struct prof_record trimmed = *rec;
	trimmed.stack = self->stack;
	trimmed.depth = prof_path_depth(&path, rules);
	return prof_sink_put(self->sink.next, &trimmed, err) < 0 ? -1 : 1;
}

static int put_spelled(struct trim *self, const struct prof_record *rec, struct prof_error *err)
{
	enum prof_skimmed skimmed = prof_skim(&self->skim, rec);
	if (skimmed == PROF_SKIM_DROP)
		return 0;
	if (skimmed == PROF_SKIM_KEEP && self->sink.next->allows & PROF_ALLOW_SPELLED_STACKS) {
		self->matcher.rules->patterns[PROF_RULE_FOCUS].items[0].matched = true;
		return prof_sink_put(self->sink.next, rec, err) < 0 ? -1 : 1;
	}
	struct prof_record read = *rec;
	return prof_spelled_read(&self->reader, &read, err) ? -1 : put_sample(self, &read, err);
}

/* The first option with a pattern, or NULL. */
static const char *pattern_option(const struct prof_stack_rules *rules)
{
	for (unsigned rule = 0; rule < PROF_RULE_COUNT; rule++)
		if (rules->patterns[rule].count)
			return rules->patterns[rule].option;
	return NULL;
}

#define NEEDS_STACKS                                                                             \
	" needs stacks, and a call graph has only arcs; prof-filter --estimate makes stacks of " \
	"them"

static int put_graph(struct trim *self, const struct prof_record *rec, struct prof_error *err)
{
	const struct prof_stack_rules *rules = self->matcher.rules;
	const char *option = rules->max_depth ? "max-depth" : pattern_option(rules);
	if (option)
		return prof_fail(err, "--%s" NEEDS_STACKS, option);
	for (uint32_t i = 0; i < rec->depth; i++)
		if (rec->stack[i]->name == rules->hidden)
			return prof_fail(err, "hiding a function" NEEDS_STACKS);
	if (rules->fold_recursion && rec->depth == 2 && rec->stack[0]->name == rec->stack[1]->name)
		return 0;
	return prof_sink_put(self->sink.next, rec, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct trim *self = (struct trim *)sink;
	if (prof_trim_spans_put(&self->spans, rec, err))
		return -1;
	if (rec->kind == PROF_ARC || rec->graph)
		return put_graph(self, rec, err);
	if (rec->kind != PROF_SAMPLE)
		return rec->kind == PROF_META ? prof_sink_put(sink->next, rec, err) : 0;
	int kept = (rec->spelled_stack.len ? put_spelled : put_sample)(self, rec, err);
	prof_switches_follow_sample(&self->spans.switches, rec, kept > 0);
	return kept < 0 ? -1 : 0;
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	return prof_trim_spans_end_input(&((struct trim *)sink)->spans, err);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	(void)err;
	for (unsigned rule = 0; rule < PROF_RULE_COUNT; rule++)
		prof_patterns_report(&((struct trim *)sink)->matcher.rules->patterns[rule]);
	return 0;
}

static void release(struct prof_sink *sink)
{
	struct trim *self = (struct trim *)sink;
	prof_spans_free(&self->spans.spans);
	prof_map_free(&self->spans.switches);
	prof_matcher_free(&self->matcher);
	prof_stack_reader_free(&self->reader);
	free(self->stack);
	free(self->not_inlined);
}

struct prof_sink *prof_trim_new(struct prof_stack_rules *rules, struct prof_sink *next)
{
	if (!pattern_option(rules) && !rules->fold_recursion && !rules->max_depth && !rules->hidden)
		return next;
	const struct prof_sink methods = { .wants = PROF_WANT_SITES,
					   .put = put,
					   .end_input = end_input,
					   .finish = finish,
					   .release = release };
	struct trim *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	if (prof_skim_init(&self->skim, rules)) /* it reads them if `next` cannot */
		self->sink.allows = PROF_ALLOW_SPELLED_STACKS;
	self->matcher.rules = rules;
	prof_trim_spans_init(&self->spans, &self->matcher, next);
	return &self->sink;
}
