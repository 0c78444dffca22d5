#include "base/prefix-map.h"

static bool is_separator(char c)
{
	return c == '/' || c == '\\';
}

/* A root keeps its slash. */
static struct prof_text without_last_separators(struct prof_text path)
{
	while (path.len > 1 && is_separator(path.data[path.len - 1]))
		path.len--;
	return path;
}

/* The texts must outlive the map. */
static int add_rule(struct prof_prefix_map *map, struct prof_text from, struct prof_text to,
		    struct prof_error *err)
{
	if (!PROF_GROW(map->rules, map->capacity, map->count + 1))
		return prof_fail_memory(err);
	map->rules[map->count++] = (struct prof_prefix_rule){ without_last_separators(from),
							      without_last_separators(to) };
	return 0;
}

static bool has_prefix(struct prof_text path, struct prof_text prefix)
{
	if (!prefix.len)
		return path.len && !is_separator(path.data[0]);
	if (path.len < prefix.len || memcmp(path.data, prefix.data, prefix.len) != 0)
		return false;
	return path.len == prefix.len || is_separator(path.data[prefix.len]) ||
	       is_separator(prefix.data[prefix.len - 1]);
}

struct prof_text prof_prefix_map_apply(const struct prof_prefix_map *map, struct prof_text path,
				       struct prof_buf *scratch)
{
	const struct prof_prefix_rule *best = NULL;
	for (size_t i = 0; i < map->count; i++) {
		const struct prof_prefix_rule *rule = &map->rules[i];
		if ((!best || rule->from.len >= best->from.len) && has_prefix(path, rule->from))
			best = rule;
	}
	if (!best)
		return path;

	size_t kept = best->from.len;
	while (kept < path.len && is_separator(path.data[kept]))
		kept++;
	scratch->len = 0;
	prof_buf_put_text(scratch, best->to);
	if (kept < path.len && best->to.len && !is_separator(best->to.data[best->to.len - 1]))
		prof_buf_putc(scratch, '/');
	prof_buf_put(scratch, path.data + kept, path.len - kept);
	return prof_buf_text(scratch);
}

PROF_OPTION_PARSER(prof_option_prefix_map)
{
	struct prof_text to = prof_text_of(text);
	struct prof_text from = prof_text_cut(&to, '=');
	if (!to.data)
		return prof_fail(err, "'%s' is not OLD=NEW", text);
	return add_rule(option->target, from, to, err);
}
