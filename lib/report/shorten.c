#include "report/shorten.h"

#include <ctype.h>

#include "base/words.h"

#define ELLIPSIS "…"
#define MOST_LEVELS_SHOWN 8 /* of brackets */
#define LONGEST_HINT 16

size_t prof_characters_in(struct prof_text text)
{
	size_t count = 0;
	for (size_t i = 0; i < text.len; i++)
		count += (text.data[i] & 0xc0) != 0x80;
	return count;
}

/* Appends the name without its parameters, and with the content of other brackets left out from
 * that depth on. Returns the depth that they reach, or 0 if they do not pair. */
static size_t put_shallow(struct prof_text name, size_t hidden, struct prof_buf *to)
{
	size_t depth = 0, deepest = 0, hiding = SIZE_MAX;
	for (size_t i = 0; i < name.len; i++) {
		char c = name.data[i];
		struct prof_text before = { name.data, i };
		bool is_operator =
			prof_text_ends(before, "operator") || prof_text_ends(before, "operator<") ||
			prof_text_ends(before, "operator>") || prof_text_ends(before, "-");
		if ((prof_is_one_of(c, ")]") || (c == '>' && !is_operator)) && !depth--)
			return 0;
		hiding = depth < hiding ? SIZE_MAX : hiding;
		if (depth < hiding)
			prof_buf_putc(to, c);
		if (!prof_is_one_of(c, "([") && (c != '<' || is_operator))
			continue;
		depth++;
		deepest = PROF_MAX(deepest, depth);
		/* As in "pkg.(*T).Method" and "get (db.js)", where they are a part of the name. */
		bool stands_alone =
			depth == 1 && c != '<' && (!i || prof_is_one_of(name.data[i - 1], ".:/ "));
		if (depth > hiding || stands_alone || (depth < hidden && (c != '(' || depth > 1)))
			continue;
		hiding = depth;
		if (i + 1 < name.len && !prof_is_one_of(name.data[i + 1], ")]>"))
			prof_buf_puts(to, ELLIPSIS);
	}
	return depth ? 0 : deepest;
}

/* How many bytes the first so many characters have. */
static size_t bytes_of(struct prof_text text, size_t characters)
{
	size_t len = 0;
	while (len < text.len && ((text.data[len] & 0xc0) == 0x80 || characters--))
		len++;
	return len;
}

void prof_shorten(struct prof_text name, size_t width, struct prof_buf *to)
{
	struct prof_buf shallow = { 0 };
	struct prof_text text = name;
	size_t depth = prof_characters_in(name) > width ? put_shallow(name, SIZE_MAX, &shallow) : 0;
	for (depth = depth ? PROF_MIN(depth, MOST_LEVELS_SHOWN) + 1 : 0;
	     depth && prof_characters_in(text) > width; depth--) {
		shallow.len = 0;
		put_shallow(name, depth, &shallow);
		text = prof_buf_text(&shallow);
	}
	size_t count = prof_characters_in(text), head = width / 3;
	if (count > width && width) {
		prof_buf_put(to, text.data, bytes_of(text, head));
		prof_buf_puts(to, ELLIPSIS);
		text = prof_text_between(text.data + bytes_of(text, count - (width - head - 1)),
					 text.data + text.len);
	}
	prof_buf_put_text(to, text);
	prof_buf_free(&shallow);
}

void prof_shortener_add(struct prof_shortener *self, struct prof_text name, size_t width)
{
	uint32_t count = self->names.count;
	if (!PROF_GROW(self->items, self->capacity, count + 1) ||
	    prof_set_add(&self->names, name.data, name.len) != count)
		return;
	struct prof_buf draft = { 0 };
	prof_shorten(name, width, &draft);
	self->items[count] = (struct prof_short_name){
		width, prof_set_add(&self->drafts, prof_buf_text(&draft).data, draft.len), name
	};
	prof_buf_free(&draft);
}

static int compare_places(const void *left, const void *right, void *context)
{
	const struct prof_shortener *self = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	int order = PROF_ORDER(self->items[a].draft, self->items[b].draft);
	return order ? order : prof_text_compare(self->names.keys[a], self->names.keys[b]);
}

static size_t shared_length(struct prof_text a, struct prof_text b)
{
	size_t len = 0;
	while (len < a.len && len < b.len && a.data[len] == b.data[len])
		len++;
	return len;
}

static bool is_in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static struct prof_text word_around(struct prof_text name, size_t at)
{
	while (at < name.len && !is_in_word(name.data[at]) &&
	       (!at || !is_in_word(name.data[at - 1])))
		at++;
	size_t start = at, end = at;
	while (start && is_in_word(name.data[start - 1]) && at - start < LONGEST_HINT - 4)
		start--;
	while (end < name.len && is_in_word(name.data[end]) && end - start < LONGEST_HINT)
		end++;
	return (struct prof_text){ name.data + start, end - start };
}

static void settle_name(struct prof_shortener *self, uint32_t place, struct prof_text hint,
			struct prof_set *taken)
{
	struct prof_short_name *item = &self->items[place];
	struct prof_buf text = { 0 }, tail = { 0 };
	for (uint32_t count = taken->count, turn = 1; taken->count == count; turn++) {
		text.len = tail.len = 0;
		if (hint.len)
			prof_buf_printf(&tail, " ‹%.*s›", PROF_QUOTE(hint));
		if (turn > 1)
			prof_buf_printf(&tail, " #%u", count + turn - 1);
		size_t tail_width = prof_characters_in(prof_buf_text(&tail));
		prof_shorten(self->names.keys[place],
			     item->width - PROF_MIN(tail_width, item->width / 2), &text);
		prof_buf_put_text(&text, prof_buf_text(&tail));
		if (prof_set_add(taken, prof_buf_text(&text).data, text.len) == PROF_SET_NONE)
			break;
	}
	uint32_t number = prof_set_add(self->results, prof_buf_text(&text).data, text.len);
	item->result = number == PROF_SET_NONE ? item->result : self->results->keys[number];
	prof_buf_free(&text);
	prof_buf_free(&tail);
}

static void settle(struct prof_shortener *self)
{
	uint32_t count = self->names.count, *places = prof_alloc(count + 1, sizeof *places);
	struct prof_set taken = { 0 };
	for (uint32_t i = 0; places && i < count; i++)
		places[i] = i;
	if (places)
		qsort_r(places, count, sizeof *places, compare_places, self);
	for (uint32_t i = 0; places && i < count; i++) {
		struct prof_text name = self->names.keys[places[i]], hint = { 0 };
		size_t shared = 0;
		for (uint32_t j = i - (i > 0); j <= i + 1 && j < count; j++) {
			if (j == i || self->items[places[j]].draft != self->items[places[i]].draft)
				continue;
			shared = PROF_MAX(shared, shared_length(name, self->names.keys[places[j]]));
			hint = word_around(name, shared);
		}
		settle_name(self, places[i], hint, &taken);
	}
	prof_set_free(&taken);
	free(places);
	self->is_settled = true;
}

struct prof_text prof_shortener_get(struct prof_shortener *self, struct prof_text name)
{
	if (!self->is_settled)
		settle(self);
	uint32_t place = prof_set_find(&self->names, name.data, name.len);
	return place == PROF_SET_NONE ? name : self->items[place].result;
}

void prof_shortener_free(struct prof_shortener *self)
{
	prof_set_free(&self->names);
	prof_set_free(&self->drafts);
	free(self->items);
}
