/* What prof-filter's stack options say of a frame, and of a stack as it grows from its root.
 * Samples and spans both go through this, which is why they give the same numbers. */
#ifndef PROF_FILTER_SELECT_STACK_RULES_H
#define PROF_FILTER_SELECT_STACK_RULES_H
#include "filter/patterns.h"
#include "record/frame.h"

enum prof_rule {
	PROF_RULE_FOCUS,
	PROF_RULE_IGNORE,
	PROF_RULE_HIDE,
	PROF_RULE_SHOW,
	PROF_RULE_SHOW_FROM,
	PROF_RULE_PRUNE_FROM,
	PROF_RULE_COUNT,
};

struct prof_stack_rules {
	struct prof_patterns patterns[PROF_RULE_COUNT]; /* compiled */
	bool literal;
	bool fold_recursion;
	uint64_t max_depth;		/* 0 for none */
	const struct prof_name *hidden; /* a function to hide, or NULL */
};

/* A frame's matches have a bit for each rule. HIDE covers what SHOW leaves out. */
#define PROF_MATCH(rule) (1u << PROF_RULE_##rule)
#define PROF_MATCH_KNOWN 0x80u

/* Zero it and set the rules. */
struct prof_matcher {
	struct prof_stack_rules *rules;
	uint8_t *by_frame, *by_name, *by_path;
	size_t frame_capacity, name_capacity, path_capacity;
};

int prof_matcher_learn(struct prof_matcher *matcher, const struct prof_frame *frame,
		       struct prof_error *err);
void prof_matcher_free(struct prof_matcher *matcher);

/* The frame's matches, or -1. */
static inline int prof_matches_of(struct prof_matcher *matcher, const struct prof_frame *frame,
				  struct prof_error *err)
{
	if (frame->id < matcher->frame_capacity && matcher->by_frame[frame->id])
		return matcher->by_frame[frame->id];
	return prof_matcher_learn(matcher, frame, err);
}

/* A stack so far. What remains of it is always the first so many of its kept frames. */
struct prof_path {
	const struct prof_name *last; /* of the last kept frame */
	uint32_t kept;
	uint32_t pruned_at; /* or 0 */
	unsigned seen;	    /* matches */
};

enum prof_step {
	PROF_STEP_SKIPPED,
	PROF_STEP_FOLDED, /* into the last kept frame */
	PROF_STEP_KEPT,
};

struct prof_path prof_path_empty(const struct prof_stack_rules *rules);

static inline enum prof_step prof_path_extend(struct prof_path *path,
					      const struct prof_stack_rules *rules,
					      const struct prof_frame *frame, unsigned matches)
{
	path->seen |= matches & (PROF_MATCH(FOCUS) | PROF_MATCH(IGNORE));
	if (matches & PROF_MATCH(HIDE))
		return PROF_STEP_SKIPPED;
	path->seen |= matches & PROF_MATCH(SHOW_FROM);
	if (!(path->seen & PROF_MATCH(SHOW_FROM)))
		return PROF_STEP_SKIPPED;
	bool folded = rules->fold_recursion && path->last == frame->name;
	path->last = frame->name;
	path->kept += !folded;
	if (matches & PROF_MATCH(PRUNE_FROM))
		path->pruned_at = path->kept;
	return folded ? PROF_STEP_FOLDED : PROF_STEP_KEPT;
}

/* True if the cost of this stack stays. */
static inline bool prof_path_is_selected(const struct prof_path *path)
{
	return path->seen == (PROF_MATCH(FOCUS) | PROF_MATCH(SHOW_FROM));
}

/* How many of the kept frames remain. */
static inline uint32_t prof_path_depth(const struct prof_path *path,
				       const struct prof_stack_rules *rules)
{
	if (!prof_path_is_selected(path))
		return 0;
	uint32_t depth = path->pruned_at ? path->pruned_at : path->kept;
	return rules->max_depth && rules->max_depth < depth ? (uint32_t)rules->max_depth : depth;
}
#endif
