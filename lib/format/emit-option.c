#include "format/emit-option.h"

PROF_OPTION_PARSER(prof_option_emitted_format)
{
	const struct prof_format *format = prof_format_named(text);
	*(const struct prof_format **)option->target = format;
	if (format && format->emit)
		return 0;
	struct prof_buf names = { 0 };
	for (const struct prof_format *const *row = prof_formats; *row; row++)
		if ((*row)->emit)
			prof_buf_printf(&names, "%s%s", names.len ? ", " : "", (*row)->name);
	int result = prof_fail(err, "'%s' is not one of %s", text, prof_buf_string(&names));
	prof_buf_free(&names);
	return result;
}

const struct prof_file_type *prof_file_type_of(const struct prof_format *format)
{
	static const struct prof_file_type types[] = {
		{ "stream", "prof", false, false },
		{ "chrome", "json", false, false },
		{ "folded", "folded", false, false },
		{ "callgrind", "callgrind.out", false, false },
		{ "pprof", "pb.gz", true, true },
		{ "lnt", "lntprof", true, false },
		{ NULL, "out", true, false },
	};
	const struct prof_file_type *type = types;
	while (type->format && strcmp(type->format, format->name) != 0)
		type++;
	return type;
}
