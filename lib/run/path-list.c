#include "run/path-list.h"

static int add_lines(struct prof_run *run, struct prof_input *in, struct prof_arena *arena)
{
	struct prof_text line;
	int more;
	while ((more = prof_input_line(in, &line, &run->error)) > 0) {
		if (!prof_text_trim(line).len)
			continue;
		if (memchr(line.data, '\0', line.len))
			return prof_fail_line(
				&run->error, in->line,
				"a NUL byte: the list must be text with a path on each line");
		if (!PROF_GROW(run->paths, run->path_capacity, run->path_count + 1))
			return prof_fail_memory(&run->error);
		run->paths[run->path_count++] = prof_arena_copy(arena, line).data;
	}
	if (!more && !run->path_count)
		return prof_fail_file(&run->error, in->name, "the list names no files");
	return more;
}

int prof_run_add_listed(struct prof_run *run, const char *list, struct prof_arena *arena)
{
	struct prof_input in;
	int result = prof_input_open(&in, list, &run->error);
	if (!result && (result = add_lines(run, &in, arena)))
		prof_error_in(&run->error, in.name);
	prof_input_close(&in);
	return result;
}
