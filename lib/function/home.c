#include "function/home.h"

#include "symbol/demangle.h"
#include "symbol/module.h"

/* Each process, and with perf inject each compilation, has a module of its own for such code. */
static bool is_made_at_run_time(const struct prof_name *module)
{
	return prof_module_kind_of(module->text) == PROF_MODULE_JIT ||
	       prof_text_starts(prof_text_base_name(module->text), "jitted-");
}

struct prof_home prof_home_of(const struct prof_name *name, const struct prof_site_home *site)
{
	struct prof_home home = { .name = name };
	if (site->flags & PROF_FRAME_GROUPED || prof_frame_is_unresolved(&name->bare))
		return home;
	/* Go's names are unique in a program, though a package's init has code in many files. */
	bool is_go = prof_text_ends(prof_name_text(site->file), ".go");
	home.file = is_go ? NULL : site->file;
	if (site->module && !is_made_at_run_time(site->module))
		home.known_module = site->module;
	home.module = home.file ? NULL : home.known_module;
	home.linkage_name = site->start_line ? NULL : site->linkage_name;
	if (is_go)
		return home;
	bool has_moved = site->flags & PROF_FRAME_MOVED;
	home.start_line = has_moved ? site->serial : site->start_line;
	home.serial = has_moved ? 0 : site->serial;
	return home;
}

void prof_home_find_parameters(struct prof_home *home)
{
	if (home->parameters || !home->linkage_name)
		return;
	struct prof_text full = prof_demangle(home->linkage_name, PROF_DEMANGLE_SIGNATURE)->text;
	struct prof_text name = home->name->text;
	const char *at = memmem(full.data, full.len, name.data, name.len);
	if (!at || at[name.len] != '(')
		return;
	at += name.len;
	const char *clone = strstr(at, " [clone");
	home->parameters = prof_name(prof_text_between(at, clone ? clone : full.data + full.len));
}

struct prof_text prof_path_tail(struct prof_text path, unsigned parts)
{
	size_t start = path.len;
	while (start && (path.data[start - 1] != '/' || --parts))
		start--;
	return (struct prof_text){ path.data + start, path.len - start };
}

/* A symbol table gives a file without its directory. */
static bool files_differ(struct prof_text a, struct prof_text b)
{
	struct prof_text a_base = prof_text_base_name(a), b_base = prof_text_base_name(b);
	return (a_base.len < a.len && b_base.len < b.len) || !prof_text_equal(a_base, b_base);
}

#define KNOWN_TO_DIFFER(a, b) ((a) && (b) && (a) != (b))

bool prof_homes_differ(const struct prof_home *a, const struct prof_home *b)
{
	bool in_other_places =
		a->file && b->file
			? a->file != b->file && files_differ(a->file->text, b->file->text)
			: KNOWN_TO_DIFFER(a->known_module, b->known_module);
	return in_other_places || KNOWN_TO_DIFFER(a->start_line, b->start_line) ||
	       KNOWN_TO_DIFFER(a->serial, b->serial) ||
	       KNOWN_TO_DIFFER(a->parameters, b->parameters);
}

int prof_homes_compare_starts(const struct prof_home *a, const struct prof_home *b)
{
	int order = prof_text_compare(prof_name_text(a->parameters), prof_name_text(b->parameters));
	if (!order)
		order = PROF_ORDER(a->start_line, b->start_line);
	return order ? order : PROF_ORDER(a->serial, b->serial);
}
