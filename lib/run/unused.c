#include "run/unused.h"

#include "base/note.h"
#include "symbol/locate.h"

static bool lists(const char *names, const char *name)
{
	for (struct prof_text rest = prof_text_of(names ? names : ""); rest.data;)
		if (prof_text_is(prof_text_cut(&rest, ' '), name))
			return true;
	return false;
}

void prof_run_use_options(struct prof_run *run, const char *names)
{
	struct prof_given_options *unused = &run->unused;
	size_t kept = 0;
	for (size_t i = 0; i < unused->count; i++)
		if (!lists(names, unused->items[i].name))
			unused->items[kept++] = unused->items[i];
	unused->count = kept;
}

void prof_run_note_unused(struct prof_run *run)
{
	if (prof_module_was_sought) /* as by a report that needs lines */
		prof_run_use_options(run, "symfs");
	for (size_t i = 0; i < run->unused.count; i++) {
		const char *name = run->unused.items[i].name;
		struct prof_buf formats = { 0 };
		for (const struct prof_format *const *row = prof_formats; *row; row++)
			if (lists((*row)->options, name))
				prof_buf_printf(&formats, "%s%s", formats.len ? ", " : "",
						(*row)->name);
		if (formats.len)
			prof_note("--%s had no effect: it is for the program that reads %s input",
				  name, prof_buf_string(&formats));
		prof_buf_free(&formats);
	}
}
