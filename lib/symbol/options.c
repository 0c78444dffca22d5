#include "symbol/options.h"

#include <errno.h>
#include <sys/stat.h>

struct prof_symbol_settings prof_symbol_settings;

static PROF_OPTION_PARSER(parse_directory)
{
	struct stat status;
	if (stat(text, &status) < 0)
		return prof_fail(err, "%s: %s", text, strerror(errno));
	if (!S_ISDIR(status.st_mode))
		return prof_fail(err, "%s: %s", text, strerror(ENOTDIR));
	return prof_option_string(option, text, err);
}

const struct prof_option prof_symbol_options[] = {
	{ 0, "lines", NULL, prof_option_flag, &prof_symbol_settings.lines,
	  "find files, lines and inlined frames for addresses" },
	{ 0, "symfs", "DIR", parse_directory, &prof_symbol_settings.symfs,
	  "look for the profiled programs' files under DIR" },
	{ 0 },
};
