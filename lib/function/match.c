#include "function/match.h"

#include <limits.h>

/* How much of two paths must agree, in each round. With 0 it is the file's name up to its first dot
 * or dash, behind which bundlers and libraries put their versions. */
static const unsigned rounds[] = { UINT_MAX, 6, 4, 3, 2, 1, 0 };

static struct prof_text part_to_compare(const struct prof_home *home, unsigned parts)
{
	struct prof_text tail = prof_path_tail(prof_home_path(home), PROF_MAX(parts, 1));
	if (!parts && tail.len)
		tail.len = 1 + strcspn(tail.data + 1, ".-");
	return tail;
}

static int compare_groups(const struct prof_candidate *a, const struct prof_candidate *b,
			  unsigned parts)
{
	int order =
		prof_text_compare(part_to_compare(a->home, parts), part_to_compare(b->home, parts));
	/* A name that has only ever had one home has not been demangled. */
	if (order || !a->home->linkage_name || !b->home->linkage_name)
		return order ? order : PROF_ORDER(!a->home->linkage_name, !b->home->linkage_name);
	return prof_text_compare(prof_name_text(a->home->parameters),
				 prof_name_text(b->home->parameters));
}

static int compare(const void *left, const void *right, void *parts)
{
	const struct prof_candidate *a = left, *b = right;
	int order = compare_groups(a, b, *(unsigned *)parts);
	if (!order && !(order = PROF_ORDER(a->is_later, b->is_later)))
		order = prof_homes_compare_starts(a->home, b->home);
	return order ? order : prof_text_compare(prof_home_path(a->home), prof_home_path(b->home));
}

static void pair(struct prof_candidate *a, struct prof_candidate *b)
{
	*(a->is_later ? a : b)->function = *(a->is_later ? b : a)->function;
	a->home = b->home = NULL;
}

static int64_t distance(const struct prof_candidate *a, const struct prof_candidate *b)
{
	int64_t lines = llabs((int64_t)a->home->start_line - b->home->start_line);
	return lines << 24 | PROF_MIN(llabs((int64_t)a->home->serial - b->home->serial), 0xffffff);
}

/* Each of the few gets the nearest of the many that keeps the order and leaves enough for the rest.
 */
static void pair_in_order(struct prof_candidate *few, size_t few_count, struct prof_candidate *many,
			  size_t many_count)
{
	for (size_t spare = many_count - few_count; few_count--; pair(few++, many++))
		for (; spare && distance(few, many + 1) < distance(few, many); spare--)
			many++;
}

/* Returns how many are left, at the front. */
static size_t match_round(struct prof_candidate *all, size_t count, unsigned parts)
{
	qsort_r(all, count, sizeof *all, compare, &parts);
	for (size_t first = 0, end; first < count; first = end) {
		size_t earlier = 0;
		for (end = first; end < count && !compare_groups(all + first, all + end, parts);
		     end++)
			earlier += !all[end].is_later;
		size_t later = end - first - earlier;
		if (earlier <= later)
			pair_in_order(all + first, earlier, all + first + earlier, later);
		else
			pair_in_order(all + first + earlier, later, all + first, earlier);
	}
	size_t left = 0;
	for (size_t i = 0; i < count; i++)
		if (all[i].home)
			all[left++] = all[i];
	return left;
}

void prof_match_candidates(struct prof_candidate *candidates, size_t count, bool are_all)
{
	are_all &= count == 2;
	for (size_t i = 0; i < PROF_COUNT_OF(rounds) && count > 1; i++)
		count = match_round(candidates, count, rounds[i]);
	if (count != 2 || candidates[0].is_later == candidates[1].is_later)
		return;
	/* The only one of its name in each: only two source files can part them. */
	const struct prof_home *a = candidates[0].home, *b = candidates[1].home;
	if (are_all ? !a->file || !b->file ||
			      !prof_text_compare(part_to_compare(a, 0), part_to_compare(b, 0))
		    : !a->file != !b->file && !prof_homes_differ(a, b))
		pair(&candidates[0], &candidates[1]);
}
