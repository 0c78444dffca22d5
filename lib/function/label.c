#include "function/label.h"

#include "base/set.h"

/* How many bytes two paths share at their ends. */
static size_t shared_end(struct prof_text a, struct prof_text b)
{
	size_t len = 0;
	while (len < a.len && len < b.len && a.data[a.len - 1 - len] == b.data[b.len - 1 - len])
		len++;
	return len;
}

/* By their paths read backwards, so that the path most like each is beside it. */
static int compare(const void *left, const void *right)
{
	const struct prof_home *a = ((const struct prof_namesake *)left)->home;
	const struct prof_home *b = ((const struct prof_namesake *)right)->home;
	struct prof_text a_path = prof_home_path(a), b_path = prof_home_path(b);
	size_t shared = shared_end(a_path, b_path);
	if (shared < a_path.len && shared < b_path.len)
		return PROF_ORDER(a_path.data[a_path.len - 1 - shared],
				  b_path.data[b_path.len - 1 - shared]);
	return a_path.len != b_path.len ? PROF_ORDER(a_path.len, b_path.len)
					: prof_homes_compare_starts(a, b);
}

static unsigned parts_to_differ(struct prof_text path, const struct prof_namesake *other)
{
	struct prof_text its = prof_home_path(other->home);
	size_t shared = shared_end(path, its);
	unsigned parts = 1;
	for (size_t i = path.len - shared; i < path.len; i++)
		parts += path.data[i] == '/';
	return parts + (shared == its.len && shared && shared < path.len &&
			path.data[path.len - 1 - shared] == '/');
}

/* Namesakes with one path. */
struct group {
	const struct prof_namesake *first, *end;
	struct prof_text tail; /* of the path: as much as no other has */
	bool is_all;
};

static void spell(const struct group *group, const struct prof_namesake *namesake,
		  struct prof_buf *label)
{
	const struct prof_home *home = namesake->home;
	bool has_company = group->end - group->first > 1, shares_parameters = false,
	     shares_line = false;
	for (const struct prof_namesake *other = namesake - (namesake > group->first);
	     other < group->end && other <= namesake + 1; other++) {
		if (other == namesake || other->home->parameters != home->parameters)
			continue;
		shares_parameters = true;
		shares_line |= other->home->start_line == home->start_line;
	}
	prof_buf_put_text(label, home->name->text);
	bool has_overloads = group->first->home->parameters != group->end[-1].home->parameters;
	if (has_overloads)
		prof_buf_put_text(label, prof_name_text(home->parameters));
	if (group->is_all && home->parameters && !shares_parameters)
		return;
	size_t bare = label->len;
	prof_buf_puts(label, " (");
	prof_buf_put_text(label, group->tail);
	if (has_company && home->start_line)
		prof_buf_printf(label, ":%d", home->start_line);
	if (shares_line && home->serial)
		prof_buf_printf(label, "%c%d", home->start_line ? ':' : '#', home->serial);
	if (label->len == bare + strlen(" ("))
		label->len = bare;
	else
		prof_buf_putc(label, ')');
}

void prof_label_namesakes(struct prof_namesake *namesakes, size_t count)
{
	qsort(namesakes, count, sizeof *namesakes, compare);
	struct prof_set labels = { 0 };
	struct prof_buf label = { 0 };
	const struct prof_namesake *end = namesakes + count;
	for (struct group group = { .end = namesakes }; (group.first = group.end) < end;) {
		struct prof_text path = prof_home_path(group.first->home);
		while (group.end < end && prof_text_equal(prof_home_path(group.end->home), path))
			group.end++;
		unsigned before =
			group.first > namesakes ? parts_to_differ(path, group.first - 1) : 1;
		unsigned after = group.end < end ? parts_to_differ(path, group.end) : 1;
		group.tail = prof_path_tail(path, PROF_MAX(before, after));
		group.is_all = group.first == namesakes && group.end == end;
		for (const struct prof_namesake *each = group.first; each < group.end; each++) {
			label.len = 0;
			spell(&group, each, &label);
			/* Functions of two builds can end up in one place. */
			uint32_t known = labels.count;
			if (prof_set_add(&labels, label.data, label.len) < known)
				prof_buf_printf(&label, " #%td", each - group.first + 1);
			prof_name_set_label(each->function, prof_name(prof_buf_text(&label)));
		}
	}
	prof_set_free(&labels);
	prof_buf_free(&label);
}

int prof_function_matches(struct prof_pattern *pattern, const struct prof_name *function,
			  struct prof_error *err)
{
	int found = prof_pattern_match(pattern, function->text, err);
	return found || !function->label ? found
					 : prof_pattern_match(pattern, function->label->text, err);
}
