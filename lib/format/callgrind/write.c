#include <ctype.h>

#include "format/callgrind/callgrind.h"
#include "format/callgrind/names.h"
#include "format/callgrind/profile.h"
#include "record/escape.h"

struct printer {
	const struct prof_callgrind_profile *profile;
	struct prof_buf *to;
	struct prof_map objects, files;
	bool *is_named;		      /* by function */
	const struct prof_name *file; /* that the lines are in at present */
	struct prof_set places;
	const struct prof_name *
		*holders; /* of each place: its function, or NULL if there are several */
};

/* Besides the usual escapes, what a reader would trim or take for a level of recursion. */
static void put_name(struct prof_buf *to, struct prof_text name)
{
	const char *start = name.data, *end = start + name.len;
	bool is_unknown = prof_text_is(name, "???");
	struct prof_text mark = prof_callgrind_recursion_mark(name);
	for (const char *at = start; at < end; at++) {
		bool is_edge = at == name.data || at == end - 1;
		if (at != mark.data && !(is_edge && (*at == ' ' || is_unknown)))
			continue;
		prof_escape(to, prof_text_between(start, at), 0);
		prof_escape_byte(to, *at);
		start = at + 1;
		if (at == mark.data)
			mark = prof_callgrind_recursion_mark(prof_text_between(start, end));
	}
	prof_escape(to, prof_text_between(start, end), 0);
}

/* Starts "KEY=(NUMBER)". */
static void put_number(struct prof_buf *to, const char *key, uint64_t number)
{
	prof_buf_puts(to, key);
	prof_buf_puts(to, "=(");
	prof_buf_put_uint(to, number);
	prof_buf_putc(to, ')');
}

static void put_path(struct prof_buf *to, const char *key, struct prof_map *numbers,
		     const struct prof_name *path)
{
	uint64_t number = prof_map_get(numbers, (uintptr_t)path);
	put_number(to, key, number ? number : numbers->count + 1);
	if (!number) {
		prof_map_put(numbers, (uintptr_t)path, numbers->count + 1);
		prof_buf_puts(to, path ? " " : " ???");
		put_name(to, prof_name_text(path));
	}
	prof_buf_putc(to, '\n');
}

/* What readers know a function by. */
static uint32_t place_of(struct printer *printer, const struct prof_callgrind_function *function)
{
	const void *key[] = { function->name->text.data, function->file, function->module };
	return prof_set_add(&printer->places, key, sizeof key);
}

static void find_holders(struct printer *printer)
{
	for (uint32_t i = 0; i < printer->profile->function_keys.count; i++) {
		const struct prof_callgrind_function *function = &printer->profile->functions[i];
		uint32_t count = printer->places.count,
			 place = function->name->label ? place_of(printer, function)
						       : PROF_SET_NONE;
		if (place != PROF_SET_NONE && printer->holders[place] != function->name)
			printer->holders[place] = place == count ? function->name : NULL;
	}
}

/* A namesake needs its label only where its file and module do not part it. */
static struct prof_text name_to_write(struct printer *printer,
				      const struct prof_callgrind_function *function)
{
	uint32_t place = function->name->label ? place_of(printer, function) : PROF_SET_NONE;
	return place != PROF_SET_NONE && !printer->holders[place] ? prof_name_label(function->name)
								  : function->name->text;
}

static void put_function(struct printer *printer, const char *key, uint32_t number)
{
	const struct prof_callgrind_function *function = &printer->profile->functions[number];
	put_number(printer->to, key, (uint64_t)number + 1);
	if (!printer->is_named[number]) {
		printer->is_named[number] = true;
		prof_buf_putc(printer->to, ' ');
		put_name(printer->to, name_to_write(printer, function));
		if (function->level > 1) {
			prof_buf_putc(printer->to, '\'');
			prof_buf_put_uint(printer->to, function->level);
		}
	}
	prof_buf_putc(printer->to, '\n');
}

/* Always absolute: callgrind_annotate misreads relative lines beside addresses. */
static void put_position(struct printer *printer, uint64_t address, int32_t line)
{
	if (printer->profile->has_addresses) {
		prof_buf_puts(printer->to, "0x");
		prof_buf_put_hex(printer->to, address);
		prof_buf_putc(printer->to, ' ');
	}
	prof_buf_put_int(printer->to, PROF_MAX(line, 0));
}

static void put_call(struct printer *printer, const struct prof_callgrind_line *line)
{
	const struct prof_callgrind_profile *profile = printer->profile;
	const struct prof_callgrind_function *caller = &profile->functions[line->function];
	const struct prof_callgrind_function *callee = &profile->functions[line->callee];
	if (line->is_made_up)
		prof_buf_puts(printer->to, PROF_CALLGRIND_NO_CALL "\n");
	else if (!line->calls && profile->has_calls)
		prof_buf_puts(printer->to, PROF_CALLGRIND_NO_COUNT "\n");
	if (line->is_recursive && callee->name != caller->name)
		prof_buf_puts(printer->to, PROF_CALLGRIND_RECURSIVE "\n");
	if (callee->module != caller->module)
		put_path(printer->to, "cob", &printer->objects, callee->module);
	if (callee->file != caller->file || callee->file != printer->file)
		put_path(printer->to, "cfi", &printer->files, callee->file);
	put_function(printer, "cfn", line->callee);
	/* With 0 calls, callgrind_annotate books the cost as the caller's own. */
	prof_buf_puts(printer->to, "calls=");
	prof_buf_put_int(printer->to, PROF_MAX(line->calls, 1));
	prof_buf_putc(printer->to, ' ');
	put_position(printer, callee->entry_address, callee->entry_line);
	prof_buf_putc(printer->to, '\n');
}

static void put_line(struct printer *printer, size_t index)
{
	const struct prof_callgrind_line *line = &printer->profile->lines[index];
	const struct prof_name *home = printer->profile->functions[line->function].file;
	const struct prof_name *file = home;
	if (line->file)
		memcpy(&file, printer->profile->files.keys[line->file - 1].data, sizeof(void *));
	if (file != printer->file)
		put_path(printer->to, file == home ? "fe" : "fi", &printer->files,
			 printer->file = file);
	if (line->callee != PROF_CALLGRIND_SELF)
		put_call(printer, line);
	put_position(printer, line->address, line->number);
	const int64_t *costs = prof_callgrind_costs(printer->profile, index);
	uint32_t count = printer->profile->width;
	while (count > 1 && !costs[count - 1])
		count--;
	for (uint32_t i = 0; i < count; i++) {
		prof_buf_putc(printer->to, ' ');
		prof_buf_put_int(printer->to, costs[i]);
	}
	prof_buf_putc(printer->to, '\n');
}

/* A word that no other event has. In an "event:" line KCachegrind takes only letters, digits and
 * underscores for the name. */
static void add_event_name(struct prof_set *names, struct prof_text metric)
{
	struct prof_buf name = { 0 };
	if (!metric.len || !isalpha((unsigned char)metric.data[0]))
		prof_buf_puts(&name, metric.len ? "e" : "cost");
	for (size_t i = 0; i < metric.len; i++) {
		char c = metric.data[i];
		prof_buf_putc(&name, isalnum((unsigned char)c) ? c : '_');
	}
	size_t len = name.len;
	for (uint32_t count = names->count, copy = 2;
	     prof_set_add(names, name.data, name.len) < count; copy++) {
		name.len = len;
		prof_buf_printf(&name, "_%u", copy);
	}
	prof_buf_free(&name);
}

static void put_events(const struct prof_callgrind_profile *profile, struct prof_buf *to)
{
	struct prof_set names = { 0 };
	for (uint32_t i = 0; i < profile->width; i++)
		add_event_name(&names, profile->columns[i].metric->name->text);
	for (uint32_t i = 0; i < names.count; i++) {
		const struct prof_callgrind_column *column = &profile->columns[i];
		if (column->thread) {
			prof_buf_printf(to, "desc: %s: ", names.keys[i].data);
			prof_buf_put_text(to, column->thread->column);
			prof_buf_putc(to, '\n');
		}
		prof_buf_printf(to, "event: %s : ", names.keys[i].data);
		put_name(to,
			 i < profile->metric_columns ? column->metric->name->text : names.keys[i]);
		prof_buf_puts(to, " (");
		put_name(to, column->metric->unit->text);
		prof_buf_puts(to, ")\n");
	}
	prof_buf_puts(to, "events:");
	for (uint32_t i = 0; i < names.count; i++)
		prof_buf_printf(to, " %s", names.keys[i].data);
	prof_buf_putc(to, '\n');
	prof_set_free(&names);
}

static void put_totals(const struct prof_callgrind_profile *profile, struct prof_buf *to,
		       const char *key)
{
	prof_buf_puts(to, key);
	for (uint32_t i = 0; i < profile->width; i++) {
		prof_buf_putc(to, ' ');
		prof_buf_put_int(to, profile->columns[i].total);
	}
	prof_buf_putc(to, '\n');
}

/* KCachegrind needs "events:" after the other header lines, but before "summary:". */
static void put_header(struct printer *printer)
{
	const struct prof_callgrind_profile *profile = printer->profile;
	struct prof_buf *to = printer->to;
	prof_buf_puts(to, "# callgrind format\nversion: 1\n"
			  "creator: " PROF_CALLGRIND_CREATOR PROF_VERSION "\n");
	if (profile->command) {
		prof_buf_puts(to, "cmd: ");
		prof_escape(to, profile->command->text, 0);
		prof_buf_putc(to, '\n');
	}
	if (!profile->has_calls)
		prof_buf_puts(to, "desc: " PROF_CALLGRIND_UNCOUNTED "\n");
	prof_buf_puts(to, profile->has_addresses ? "positions: instr line\n" : "positions: line\n");
	put_events(profile, to);
	put_totals(profile, to, "summary:");
}

/* The lines, function by function. NULL if memory ran out. */
static uint32_t *group_lines(const struct prof_callgrind_profile *profile)
{
	uint32_t *starts = prof_alloc((size_t)profile->function_keys.count + 1, sizeof *starts);
	uint32_t *order = starts ? prof_alloc(profile->line_count + 1, sizeof *order) : NULL;
	if (order) {
		for (size_t i = 0; i < profile->line_count; i++)
			starts[profile->lines[i].function + 1]++;
		for (uint32_t i = 1; i < profile->function_keys.count; i++)
			starts[i] += starts[i - 1];
		for (size_t i = 0; i < profile->line_count; i++)
			order[starts[profile->lines[i].function]++] = (uint32_t)i;
	}
	free(starts);
	return order;
}

static int put_body(struct printer *printer, const uint32_t *order, struct prof_output *out,
		    struct prof_error *err)
{
	const struct prof_callgrind_profile *profile = printer->profile;
	const struct prof_callgrind_function *current = NULL;
	for (size_t i = 0; i < profile->line_count; i++) {
		uint32_t number = profile->lines[order[i]].function;
		const struct prof_callgrind_function *function = &profile->functions[number];
		if (!current || function != current) {
			prof_buf_putc(printer->to, '\n');
			if (!current || function->module != current->module)
				put_path(printer->to, "ob", &printer->objects, function->module);
			if (!current || function->file != current->file ||
			    function->file != printer->file)
				put_path(printer->to, "fl", &printer->files,
					 printer->file = function->file);
			put_function(printer, "fn", number);
			current = function;
		}
		put_line(printer, order[i]);
		if (prof_output_drain(out, err) < 0)
			return -1;
	}
	put_totals(profile, printer->to, "\ntotals:");
	return 0;
}

int prof_callgrind_write(const struct prof_callgrind_profile *profile, struct prof_output *out,
			 struct prof_error *err)
{
	struct printer printer = { .profile = profile, .to = &out->buf };
	printer.is_named = prof_alloc(profile->function_keys.count, sizeof *printer.is_named);
	uint32_t *order = group_lines(profile);
	printer.holders = prof_alloc(profile->function_keys.count, sizeof *printer.holders);
	if (printer.holders)
		find_holders(&printer);
	put_header(&printer);
	int result = printer.is_named && printer.holders && order
			     ? put_body(&printer, order, out, err)
			     : prof_fail_memory(err);
	prof_map_free(&printer.objects);
	prof_map_free(&printer.files);
	free(printer.is_named);
	free(printer.holders);
	prof_set_free(&printer.places);
	free(order);
	return result;
}
