#include "format/callgrind/names.h"

#include "base/words.h"
#include "record/escape.h"

/* A longer chain of callers stays as its numbers. */
#define MAX_CHAIN ((size_t)1 << 20)

struct prof_text prof_callgrind_recursion_mark(struct prof_text name)
{
	const char *end = name.data + name.len;
	prof_text_cut(&name, '\'');
	while (name.len) {
		uint64_t level;
		const char *after = prof_scan_uint(name.data, end, &level);
		if (after && level > 1 && (after == end || *after == '\''))
			return prof_text_between(name.data - 1, after);
		prof_text_cut(&name, '\'');
	}
	return PROF_TEXT("");
}

static const struct prof_name *intern(struct prof_callgrind_names *table, struct prof_text text,
				      bool escaped)
{
	if (prof_text_is(text, "???"))
		return NULL;
	struct prof_text mark =
		table->are_functions ? prof_callgrind_recursion_mark(text) : PROF_TEXT("");
	/* With callers after the mark, the function may be running under another name. */
	table->was_deeper = mark.len && mark.data + mark.len == text.data + text.len;
	if (mark.len) {
		table->stripped.len = 0;
		prof_buf_put_text(&table->stripped, prof_text_between(text.data, mark.data));
		prof_buf_put_text(&table->stripped,
				  prof_text_between(mark.data + mark.len, text.data + text.len));
		text = prof_buf_text(&table->stripped);
	}
	return prof_name_or_null(escaped ? prof_unescape(text, &table->unescaped) : text);
}

/* Takes "(NUMBER)" off the start. */
static bool cut_number(struct prof_text *text, uint64_t *number)
{
	const char *end = text->data + text->len;
	const char *close =
		prof_text_starts(*text, "(") ? prof_scan_uint(text->data + 1, end, number) : NULL;
	if (!close || close == end || *close != ')')
		return false;
	*text = prof_text_between(close + 1, end);
	return true;
}

/* Spells out "(7)'2'(3)", which --compress-mangled writes for "f'2'caller", in table->chain. False
 * if the text is no such chain. */
static bool expand_chain(struct prof_callgrind_names *table, struct prof_text text)
{
	if (!prof_text_starts(text, "("))
		return false;
	table->chain.len = 0;
	while (text.data && table->chain.len <= MAX_CHAIN) {
		struct prof_text part = prof_text_cut(&text, '\'');
		uint64_t number;
		if (!prof_is_digits(part)) {
			if (!cut_number(&part, &number) || part.len)
				return false;
			uint64_t place = prof_map_get(&table->numbers, number);
			if (!place || table->entries[place - 1].is_chain)
				return false;
			const struct prof_name *name = table->entries[place - 1].name;
			part = name ? name->text : PROF_TEXT("???");
		}
		prof_buf_put_text(&table->chain, part);
		if (text.data)
			prof_buf_putc(&table->chain, '\'');
	}
	return !text.data;
}

static int define(struct prof_callgrind_names *table, uint64_t number, struct prof_text text,
		  bool escaped, const struct prof_name **name, struct prof_error *err)
{
	bool is_chain = table->are_functions && !escaped && expand_chain(table, text);
	if (!PROF_GROW(table->entries, table->capacity, table->count + 1) ||
	    !prof_map_put(&table->numbers, number, table->count + 1))
		return prof_fail_memory(err);
	*name = intern(table, is_chain ? prof_buf_text(&table->chain) : text, escaped);
	table->entries[table->count++] =
		(struct prof_callgrind_entry){ *name, is_chain, table->was_deeper };
	return 0;
}

int prof_callgrind_name(struct prof_callgrind_names *table, struct prof_text text, bool escaped,
			const struct prof_name **name, struct prof_error *err)
{
	text = prof_text_trim(text);
	table->was_deeper = false;
	struct prof_text rest = text;
	uint64_t number;
	if (!cut_number(&rest, &number)) {
		*name = intern(table, text, escaped);
		return 0;
	}
	if (rest.len)
		return define(table, number, prof_text_trim(rest), escaped, name, err);
	uint64_t place = prof_map_get(&table->numbers, number);
	/* Old versions of callgrind left objects undefined. */
	if (!place && table->are_functions)
		return prof_fail(err, "function %.*s was never named", PROF_QUOTE(text));
	*name = place ? table->entries[place - 1].name : NULL;
	table->was_deeper = place && table->entries[place - 1].is_deeper;
	return 0;
}

void prof_callgrind_names_free(struct prof_callgrind_names *table)
{
	prof_map_free(&table->numbers);
	prof_buf_free(&table->chain);
	prof_buf_free(&table->stripped);
	prof_buf_free(&table->unescaped);
	free(table->entries);
}
