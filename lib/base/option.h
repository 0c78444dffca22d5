/* Command-line options. One table drives parsing, --help and shell completion. */
#ifndef PROF_BASE_OPTION_H
#define PROF_BASE_OPTION_H
#include "base/buf.h"

struct prof_option {
	char letter; /* or 0 */
	const char *name;
	const char *argument; /* its name in --help, or NULL for a flag */
	/* A failure is a usage error; the cause is shown after the option's name. */
	int (*parse)(const struct prof_option *option, const char *text, struct prof_error *err);
	void *target;
	const char *help;
};

/* Parsers, by the type of their target. Programs add their own. */
#define PROF_OPTION_PARSER(name) \
	int name(const struct prof_option *option, const char *text, struct prof_error *err)
PROF_OPTION_PARSER(prof_option_flag);	  /* bool */
PROF_OPTION_PARSER(prof_option_string);	  /* const char * */
PROF_OPTION_PARSER(prof_option_count);	  /* uint64_t */
PROF_OPTION_PARSER(prof_option_number);	  /* struct prof_num */
PROF_OPTION_PARSER(prof_option_duration); /* struct prof_num: nanoseconds, from "1.5ms" */
PROF_OPTION_PARSER(prof_option_size);	  /* uint64_t: bytes, from "64MiB" */
PROF_OPTION_PARSER(prof_option_percent);  /* double: 0.05 from "5%" or "5" */
PROF_OPTION_PARSER(prof_option_choice);	  /* int or enum: the place in an argument "a|b|c" */

#define PROF_MAX_OPTIONS 96

/* Each once, with its first argument or NULL. */
struct prof_given_options {
	struct prof_given_option {
		const char *name, *argument;
	} items[PROF_MAX_OPTIONS];
	size_t count;
};

bool prof_option_was_given(const struct prof_given_options *given, const char *name);
/* Parses argv by a NULL-ended list of tables, each ended by a zeroed row. Where two rows share a
 * name the first counts. Operands go to `operand`, in their order among the options. */
int prof_options_parse(const struct prof_option *const *tables, const struct prof_option *operand,
		       int argc, char **argv, struct prof_given_options *given,
		       struct prof_error *err);
/* Appends the help for tables[from..to), less the rows that an earlier row hides. */
void prof_options_describe(const struct prof_option *const *tables, size_t from, size_t to,
			   struct prof_buf *help);
#endif
