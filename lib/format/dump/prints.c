#include "format/dump/prints.h"

#include "base/note.h"

/* With fewer entries, a map that is cleared may well repeat them all by chance. */
#define TELLING_ENTRIES 4

struct prof_printed_map {
	const struct prof_name *name;
	uint32_t prints, entry_count;
	uint32_t expected,
		kept; /* of the entries before this print, so many have not shrunk in it */
	struct prof_num latest;
	bool is_cleared;
};

struct prof_printed_entry {
	uint32_t map, print, depth;
	bool is_old; /* an earlier print had it */
	const struct prof_frame *const *frames;
	struct prof_text attrs;
	struct prof_num sum, before, now; /* of all prints, of the one before, and of its latest */
};

void prof_prints_end(struct prof_prints *prints)
{
	if (!prints->open_map)
		return;
	struct prof_printed_map *map = &prints->maps[prints->open_map - 1];
	map->is_cleared |= map->kept < map->expected;
	prints->open_map = 0;
}

/* A print is sorted by value, so a smaller one starts the next. */
static struct prof_printed_map *enter_map(struct prof_prints *prints, const struct prof_name *name,
					  struct prof_num amount)
{
	uint32_t number = (uint32_t)prof_map_get(&prints->map_numbers, name->id);
	if (!number) {
		number = (uint32_t)prints->map_numbers.count + 1;
		if (!PROF_GROW(prints->maps, prints->map_capacity, number) ||
		    !prof_map_put(&prints->map_numbers, name->id, number))
			return NULL;
	}
	struct prof_printed_map *map = &prints->maps[number - 1];
	if (prints->open_map != number || prof_num_less(amount, map->latest)) {
		prof_prints_end(prints);
		prints->open_map = number;
		map->name = name;
		map->prints++;
		map->expected = map->entry_count;
		map->kept = 0;
	}
	map->latest = amount;
	return map;
}

static struct prof_printed_entry *find_entry(struct prof_prints *prints, struct prof_dump *dump)
{
	struct prof_buf *key = &dump->scratch;
	const uint64_t head[] = { prints->open_map, dump->depth };
	size_t size = dump->depth * sizeof(void *);
	key->len = 0;
	prof_buf_put(key, head, sizeof head);
	prof_buf_put(key, dump->frames, size);
	prof_buf_put_text(key, prof_buf_text(&dump->attrs));
	if (key->len != sizeof head + size + dump->attrs.len ||
	    !PROF_GROW(prints->entries, prints->entry_capacity, (size_t)prints->keys.count + 1))
		return NULL;
	uint32_t number = prof_set_add(&prints->keys, key->data, key->len);
	if (number == PROF_SET_NONE)
		return NULL;
	struct prof_printed_entry *entry = &prints->entries[number];
	const char *kept = prints->keys.keys[number].data + sizeof head;
	entry->map = prints->open_map - 1;
	entry->depth = (uint32_t)dump->depth;
	entry->frames = (const void *)kept;
	entry->attrs = (struct prof_text){ kept + size, dump->attrs.len };
	return entry;
}

int prof_prints_add(struct prof_prints *prints, const struct prof_name *name,
		    struct prof_dump *dump, struct prof_num amount, struct prof_error *err)
{
	struct prof_printed_map *map = enter_map(prints, name, amount);
	struct prof_printed_entry *entry = map ? find_entry(prints, dump) : NULL;
	if (!entry)
		return prof_fail_memory(err);
	prof_dump_drop(dump);
	/* Stacks that differ in their offsets or processes come several times in one print. */
	bool had_grown = entry->print == map->prints && !prof_num_less(entry->now, entry->before);
	if (entry->print != map->prints) {
		map->entry_count += !entry->print;
		entry->is_old = entry->print;
		entry->print = map->prints;
		entry->before = entry->now;
		entry->now = prof_num_of(0);
	}
	if (!prof_num_add(&entry->now, amount) || !prof_num_add(&entry->sum, amount))
		return prof_fail_overflow(err);
	map->kept += entry->is_old && !had_grown && !prof_num_less(entry->now, entry->before);
	return 0;
}

static bool is_cumulative(const struct prof_printed_map *map)
{
	return map->prints > 1 && !map->is_cleared && map->expected >= TELLING_ENTRIES;
}

int prof_prints_put(struct prof_prints *prints, struct prof_dump *dump, struct prof_error *err)
{
	prof_prints_end(prints);
	for (size_t i = 0; i < prints->map_numbers.count; i++) {
		const struct prof_printed_map *map = &prints->maps[i];
		if (map->prints > 1)
			prof_note("%s: %.*s is printed several times, %s", dump->in->name,
				  PROF_QUOTE(map->name->text),
				  is_cumulative(map) ? "and only grows, so its last print counts"
						     : "and the prints are added");
	}
	const struct prof_metric *first = dump->value.metric;
	for (uint32_t i = 0; i < prints->keys.count; i++) {
		const struct prof_printed_entry *entry = &prints->entries[i];
		const struct prof_printed_map *map = &prints->maps[entry->map];
		for (dump->depth = 0; dump->depth < entry->depth; dump->depth++)
			dump->frames[dump->depth] =
				entry->frames[dump->depth]; /* it fitted before */
		prof_buf_put_text(&dump->attrs, entry->attrs);
		dump->value.metric =
			entry->map ? prof_metric(map->name->text, PROF_TEXT("count")) : first;
		if (prof_dump_put(dump, is_cumulative(map) ? entry->now : entry->sum, err) < 0)
			return -1;
	}
	return 0;
}

void prof_prints_free(struct prof_prints *prints)
{
	free(prints->maps);
	free(prints->entries);
	prof_map_free(&prints->map_numbers);
	prof_set_free(&prints->keys);
}
