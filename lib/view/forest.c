/* The trees of both sides, joined by name as far as they have been looked at. */
#include "view/model.h"

static struct prof_twig *add_twig(struct prof_forest *forest, const struct prof_name *name,
				  uint32_t parent)
{
	if (!PROF_GROW(forest->twigs, forest->capacity, forest->count + 1))
		return NULL;
	forest->twigs[forest->count] = (struct prof_twig){
		.figures = { .name = name, .calls = -1 },
		.parent = parent,
		.depth = forest->count ? forest->twigs[parent].depth + 1 : 0,
	};
	return &forest->twigs[forest->count++];
}

static void graft(struct prof_twig *twig, const struct prof_tree *tree, size_t side,
		  uint32_t number)
{
	const struct prof_branch *branch = &tree->branches[number];
	twig->branches[side] = number + 1;
	twig->figures.self[side] = branch->self;
	twig->figures.total[side] = branch->total;
	twig->figures.calls = side == PROF_NEW ? branch->calls : -1;
	twig->figures.lacks_self = branch->lacks_self;
}

struct prof_forest *prof_model_forest(struct prof_model *model, bool bottom_up,
				      struct prof_error *err)
{
	struct prof_forest *forest = bottom_up ? &model->bottom_up : &model->top_down;
	if (forest->count)
		return forest;
	for (size_t side = 0; side < PROF_SIDE_COUNT; side++) {
		struct prof_tree *tree = &model->top_down.trees[side];
		if ((!tree->count && prof_tree_finish(tree, err) < 0) ||
		    (bottom_up && prof_tree_invert(tree, &forest->trees[side], err) < 0))
			return NULL;
	}
	struct prof_twig *root = add_twig(forest, prof_name(PROF_TEXT("all")), 0);
	for (size_t side = 0; root && side < PROF_SIDE_COUNT; side++)
		graft(root, &forest->trees[side], side, 0);
	return prof_memory_check(err) < 0 || prof_forest_grow(forest, 0, err) < 0 ? NULL : forest;
}

int prof_forest_grow(struct prof_forest *forest, uint32_t number, struct prof_error *err)
{
	if (forest->twigs[number].has_grown)
		return 0;
	size_t first = forest->count;
	struct prof_map places = { 0 };
	int result = 0;
	for (size_t side = 0; side < PROF_SIDE_COUNT && result == 0; side++) {
		struct prof_tree *tree = &forest->trees[side];
		uint32_t branch = forest->twigs[number].branches[side];
		if (!branch-- || (result = prof_tree_open(tree, branch, err)) < 0)
			continue;
		for (uint32_t i = 0; i < tree->branches[branch].child_count; i++) {
			uint32_t child = tree->branches[branch].first_child + i;
			const struct prof_name *name = tree->branches[child].name;
			uint64_t place = prof_map_get(&places, name->id);
			if (!place && add_twig(forest, name, number))
				place = forest->count - 1;
			if (place && prof_map_put(&places, name->id, place))
				graft(&forest->twigs[place], tree, side, child);
		}
	}
	prof_map_free(&places);
	qsort_r(forest->twigs + first, forest->count - first, sizeof *forest->twigs,
		prof_figures_compare, &(enum prof_rank){ PROF_RANK_TOTAL });
	struct prof_twig *twig = &forest->twigs[number];
	twig->has_grown = true;
	twig->first_child = (uint32_t)first;
	twig->child_count = (uint32_t)(forest->count - first);
	return result < 0 ? -1 : prof_memory_check(err);
}

uint32_t prof_forest_after(const struct prof_forest *forest, uint32_t at)
{
	for (; at; at = forest->twigs[at].parent) {
		const struct prof_twig *parent = &forest->twigs[forest->twigs[at].parent];
		if (at + 1 < parent->first_child + parent->child_count)
			return at + 1;
	}
	return 0;
}

struct search {
	struct prof_forest *forest;
	bool (*is_sought)(void *context, const struct prof_name *name);
	void *context;
};

/* 1 if it has grown and something below it is sought, or 0. */
static int leads_on(const struct search *search, uint32_t number, struct prof_error *err)
{
	for (size_t side = 0; side < PROF_SIDE_COUNT; side++) {
		uint32_t branch = search->forest->twigs[number].branches[side];
		if (branch && prof_tree_holds(&search->forest->trees[side], branch - 1,
					      search->is_sought, search->context))
			return prof_forest_grow(search->forest, number, err) < 0
				       ? -1
				       : search->forest->twigs[number].child_count > 0;
	}
	return 0;
}

/* The next twig of an outline in which only what leads on is unfolded. After the last comes 0. */
static int64_t step_forward(const struct search *search, uint32_t at, struct prof_error *err)
{
	int enters = leads_on(search, at, err);
	if (enters < 0)
		return -1;
	return enters ? search->forest->twigs[at].first_child
		      : prof_forest_after(search->forest, at);
}

static int64_t step_back(const struct search *search, uint32_t at, struct prof_error *err)
{
	uint32_t parent = search->forest->twigs[at].parent;
	if (at && at == search->forest->twigs[parent].first_child)
		return parent;
	int enters;
	for (at -= at > 0; (enters = leads_on(search, at, err)) > 0;)
		at = search->forest->twigs[at].first_child + search->forest->twigs[at].child_count -
		     1;
	return enters < 0 ? -1 : (int64_t)at;
}

int64_t prof_forest_find(struct prof_forest *forest, uint32_t from, bool forward,
			 bool (*is_sought)(void *context, const struct prof_name *name),
			 void *context, struct prof_error *err)
{
	const struct search search = { forest, is_sought, context };
	int64_t at = from;
	for (int laps = 0; laps < 2; laps += !at) {
		at = (forward ? step_forward : step_back)(&search, (uint32_t)at, err);
		if (at < 0 || (at && is_sought(context, forest->twigs[at].figures.name)))
			return at;
	}
	return 0;
}
