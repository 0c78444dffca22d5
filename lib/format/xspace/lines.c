#include "format/xspace/lines.h"

/* XProf numbers the lines that it derives from others from here on. */
#define FIRST_DERIVED_ID 0xdeadbeefU
#define DERIVED_IDS 1024

enum core {
	TENSOR_CORE,
	SPARSE_CORE,
	CORE_COUNT
};

static const char *const core_names[] = { "core", "sparse core" };

static const struct core_line {
	const char *name;
	enum core core;
	enum prof_xline_role role;
	bool is_second_best; /* derived from XLA's ops, where there are any */
} core_lines[] = {
	{ "XLA Modules", TENSOR_CORE, PROF_XLINE_MODULES, false },
	{ "XLA Ops", TENSOR_CORE, PROF_XLINE_OPS, false },
	{ "XLA TraceMe", TENSOR_CORE, PROF_XLINE_SCOPES, false },
	{ "Framework Ops", TENSOR_CORE, PROF_XLINE_OPS, true },
	{ "TensorFlow Ops", TENSOR_CORE, PROF_XLINE_OPS, true },
	{ "Sparse Core Modules", SPARSE_CORE, PROF_XLINE_MODULES, false },
	{ "Sparse Core Ops", SPARSE_CORE, PROF_XLINE_OPS, false },
	{ "Sparse Core TraceMe", SPARSE_CORE, PROF_XLINE_SCOPES, false },
};

bool prof_xplane_is_device(const struct prof_xplane *plane)
{
	return prof_text_starts(prof_name_text(plane->name), "/device:");
}

static const struct core_line *as_core_line(const struct prof_xline *line)
{
	for (size_t i = 0; i < PROF_COUNT_OF(core_lines); i++)
		if (prof_text_is(prof_name_text(line->name), core_lines[i].name))
			return &core_lines[i];
	return NULL;
}

static bool is_stream(const struct prof_xline *line)
{
	return prof_text_starts(prof_name_text(line->name), "Stream #");
}

/* The id was once an int, and so may have come with its sign. */
static bool is_derived(const struct prof_xline *line)
{
	return (line->id == (int32_t)line->id || line->id == (uint32_t)line->id) &&
	       (uint32_t)line->id - FIRST_DERIVED_ID < DERIVED_IDS;
}

struct survey {
	bool is_device, has_streams, has_cores, has_ops;
};

static enum prof_xline_role role_of(const struct prof_xline *line, struct survey survey)
{
	struct prof_text name = prof_name_text(line->name);
	const struct core_line *core_line = as_core_line(line);
	if (prof_text_is(name, "_counters_"))
		return PROF_XLINE_COUNTERS;
	if (!survey.is_device)
		return is_derived(line) ? PROF_XLINE_VIEW : PROF_XLINE_THREAD;
	if (survey.has_streams)
		return is_stream(line) ? PROF_XLINE_STREAM : PROF_XLINE_VIEW;
	if (core_line && !(core_line->is_second_best && survey.has_ops))
		return core_line->role;
	return survey.has_cores || is_derived(line) || prof_text_is(name, "Steps")
		       ? PROF_XLINE_VIEW
		       : PROF_XLINE_THREAD;
}

/* Without the id that a host's thread has after its name, which differs from run to run. */
static const struct prof_thread *thread_of(const struct prof_xline *line, struct prof_text pid)
{
	char id[PROF_NUMBER_ROOM + 2] = "/";
	*prof_format_int(id + 1, line->id) = '\0';
	struct prof_text name = prof_name_text(line->display_name);
	if (!name.len)
		name = prof_name_text(line->name);
	if (prof_text_ends(name, id))
		name.len -= strlen(id);
	return prof_thread(pid, prof_text_of(id + 1), name);
}

void prof_xplane_assign_lines(struct prof_xplane *plane, struct prof_text pid)
{
	struct survey survey = { .is_device = prof_xplane_is_device(plane) };
	for (size_t i = 0; i < plane->line_count; i++) {
		const struct core_line *core_line = as_core_line(&plane->lines[i]);
		survey.has_streams |= is_stream(&plane->lines[i]);
		survey.has_cores |= core_line != NULL;
		survey.has_ops |= core_line && core_line->role == PROF_XLINE_OPS &&
				  !core_line->is_second_best;
	}
	for (size_t i = 0; i < plane->line_count; i++) {
		struct prof_xline *line = &plane->lines[i];
		const struct core_line *core_line = as_core_line(line);
		line->role = role_of(line, survey);
		if (core_line && line->role == core_line->role) {
			struct prof_text core = prof_text_of(core_names[core_line->core]);
			line->thread = prof_thread(pid, core, core);
		} else {
			line->thread = thread_of(line, pid);
		}
	}
}
