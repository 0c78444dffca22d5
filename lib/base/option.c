#include "base/option.h"

#include <getopt.h>

#include "base/unit.h"

#define FIRST_LONG 256 /* getopt's code for the first row that has no letter */
#define HELP_COLUMN 30

PROF_OPTION_PARSER(prof_option_flag)
{
	(void)text, (void)err;
	*(bool *)option->target = true;
	return 0;
}

PROF_OPTION_PARSER(prof_option_string)
{
	(void)err;
	*(const char **)option->target = text;
	return 0;
}

PROF_OPTION_PARSER(prof_option_count)
{
	if (!prof_parse_uint(prof_text_of(text), option->target))
		return prof_fail(err, "'%s' is not a count", text);
	return 0;
}

PROF_OPTION_PARSER(prof_option_number)
{
	if (prof_num_parse(prof_text_of(text), 0, option->target) >= PROF_PARSE_RANGE)
		return prof_fail(err, "'%s' is not a number", text);
	return 0;
}

PROF_OPTION_PARSER(prof_option_duration)
{
	struct prof_num *duration = option->target;
	if (!prof_parse_quantity(prof_text_of(text), PROF_TIME, duration) || duration->whole < 0)
		return prof_fail(err, "'%s' is not a duration in ns, us, ms, s, min or h", text);
	return 0;
}

PROF_OPTION_PARSER(prof_option_size)
{
	struct prof_num size;
	if (!prof_parse_quantity(prof_text_of(text), PROF_SIZE, &size) || size.whole < 0)
		return prof_fail(err, "'%s' is not a size in bytes, KiB, MiB or GiB", text);
	*(uint64_t *)option->target = (uint64_t)size.whole;
	return 0;
}

PROF_OPTION_PARSER(prof_option_percent)
{
	struct prof_text digits = prof_text_of(text);
	struct prof_num percent;
	digits.len -= prof_text_ends(digits, "%");
	if (prof_num_parse(prof_text_trim(digits), 0, &percent) >= PROF_PARSE_RANGE ||
	    percent.whole < 0)
		return prof_fail(err, "'%s' is not a percentage", text);
	if (!prof_text_ends(prof_text_of(text), "%") && !percent.whole && percent.billionths)
		return prof_fail(err, "'%s' may be a fraction or a percentage; end it with %%",
				 text);
	*(double *)option->target = prof_num_to_double(percent) / 100;
	return 0;
}

PROF_OPTION_PARSER(prof_option_choice)
{
	struct prof_text rest = prof_text_of(option->argument);
	for (int place = 0; rest.data; place++) {
		if (prof_text_is(prof_text_cut(&rest, '|'), text)) {
			memcpy(option->target, &place, sizeof place);
			return 0;
		}
	}
	return prof_fail(err, "'%s' is not one of %s", text, option->argument);
}

struct rows {
	const struct prof_option *row[PROF_MAX_OPTIONS];
	size_t count;
};

/* The rows of the first `count` tables that no earlier row hides. */
static struct rows visible_rows(const struct prof_option *const *tables, size_t count)
{
	struct rows rows = { 0 };
	for (size_t t = 0; t < count && tables[t]; t++) {
		for (const struct prof_option *row = tables[t]; row->name; row++) {
			size_t i = 0;
			while (i < rows.count && strcmp(rows.row[i]->name, row->name) != 0)
				i++;
			if (i == rows.count && i < PROF_MAX_OPTIONS)
				rows.row[rows.count++] = row;
		}
	}
	return rows;
}

static const struct prof_option *row_for_code(const struct rows *rows, int code)
{
	for (size_t i = 0; code && i < rows->count; i++)
		if (code == FIRST_LONG + (int)i || code == rows->row[i]->letter)
			return rows->row[i];
	return NULL;
}

static int fail_to_parse(const struct rows *rows, int code, const char *word,
			 struct prof_error *err)
{
	const struct prof_option *row = row_for_code(rows, optopt);
	if (row)
		return prof_fail(err, code == ':' ? "--%s needs a value" : "--%s takes no value",
				 row->name);
	if (optopt)
		return prof_fail(err, "unknown option -%c", optopt);
	return prof_fail(err, "unknown or ambiguous option %s", word);
}

bool prof_option_was_given(const struct prof_given_options *given, const char *name)
{
	for (size_t i = 0; i < given->count; i++)
		if (strcmp(given->items[i].name, name) == 0)
			return true;
	return false;
}

int prof_options_parse(const struct prof_option *const *tables, const struct prof_option *operand,
		       int argc, char **argv, struct prof_given_options *given,
		       struct prof_error *err)
{
	struct rows rows = visible_rows(tables, SIZE_MAX);
	struct option longs[PROF_MAX_OPTIONS + 1] = { 0 };
	char letters[2 * PROF_MAX_OPTIONS + 3] = "-:", *letter = letters + 2;
	for (size_t i = 0; i < rows.count; i++) {
		const struct prof_option *row = rows.row[i];
		longs[i] = (struct option){ row->name, row->argument != NULL, NULL,
					    FIRST_LONG + (int)i };
		if (row->letter)
			*letter++ = row->letter;
		if (row->letter && row->argument)
			*letter++ = ':';
	}
	optind = 0;
	for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
		const struct prof_option *row = code == 1 ? operand : row_for_code(&rows, code);
		if (!row)
			return fail_to_parse(&rows, code, argv[optind - 1], err);
		if (row != operand && !prof_option_was_given(given, row->name))
			given->items[given->count++] =
				(struct prof_given_option){ row->name, optarg };
		if (row->parse(row, optarg, err) < 0)
			return row == operand || err->file[0]
				       ? -1
				       : prof_fail(err, "--%s: %s", row->name, err->cause);
	}
	for (; optind < argc; optind++)
		if (operand->parse(operand, argv[optind], err) < 0)
			return -1;
	return 0;
}

void prof_options_describe(const struct prof_option *const *tables, size_t from, size_t to,
			   struct prof_buf *help)
{
	struct rows rows = visible_rows(tables, to);
	for (size_t i = visible_rows(tables, from).count; i < rows.count; i++) {
		const struct prof_option *row = rows.row[i];
		size_t start = help->len;
		if (row->letter)
			prof_buf_printf(help, "  -%c, --%s", row->letter, row->name);
		else
			prof_buf_printf(help, "      --%s", row->name);
		if (row->argument)
			prof_buf_printf(help, " %s", row->argument);
		int gap = HELP_COLUMN - (int)(help->len - start);
		prof_buf_printf(help, "%s%*s%s\n", gap < 2 ? "\n" : "", gap < 2 ? HELP_COLUMN : gap,
				"", row->help);
	}
}
