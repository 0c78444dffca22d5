#include "format/callgrind/names.h"

#include "record/escape.h"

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
	if (mark.len) {
		table->stripped.len = 0;
		prof_buf_put_text(&table->stripped, prof_text_between(text.data, mark.data));
		prof_buf_put_text(&table->stripped,
				  prof_text_between(mark.data + mark.len, text.data + text.len));
		text = prof_buf_text(&table->stripped);
	}
	return prof_name_or_null(escaped ? prof_unescape(text, &table->unescaped) : text);
}

int prof_callgrind_name(struct prof_callgrind_names *table, struct prof_text text, bool escaped,
			const struct prof_name **name, struct prof_error *err)
{
	text = prof_text_trim(text);
	const char *end = text.data + text.len;
	uint64_t number;
	const char *close =
		prof_text_starts(text, "(") ? prof_scan_uint(text.data + 1, end, &number) : NULL;
	if (!close || close == end || *close != ')') {
		*name = intern(table, text, escaped);
		return 0;
	}
	if (close + 1 == end) {
		uint64_t place = prof_map_get(&table->numbers, number);
		/* Old versions of callgrind left objects undefined. */
		if (!place && table->are_functions)
			return prof_fail(err, "function %.*s was never named", PROF_QUOTE(text));
		*name = place ? table->names[place - 1] : NULL;
		return 0;
	}
	if (!PROF_GROW(table->names, table->capacity, table->count + 1) ||
	    !prof_map_put(&table->numbers, number, table->count + 1))
		return prof_fail_memory(err);
	*name = intern(table, prof_text_trim(prof_text_between(close + 1, end)), escaped);
	table->names[table->count++] = *name;
	return 0;
}

void prof_callgrind_names_free(struct prof_callgrind_names *table)
{
	prof_map_free(&table->numbers);
	prof_buf_free(&table->stripped);
	prof_buf_free(&table->unescaped);
	free(table->names);
}
