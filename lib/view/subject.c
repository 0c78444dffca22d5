#include "view/subject.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/note.h"
#include "base/temporary.h"
#include "format/index/walk.h"
#include "format/one-clock.h"
#include "format/stream/stream.h"
#include "trace/apart.h"

/* Stops the copying at the first cost, if that has no time. */
struct guard {
	struct prof_sink sink;
	bool has_seen_time, has_stopped;
};

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct guard *guard = (struct guard *)sink;
	guard->has_seen_time |= rec->has_time && rec->kind != PROF_META;
	guard->has_stopped = !guard->has_seen_time && rec->kind <= PROF_ARC;
	return guard->has_stopped ? prof_fail(err, "no times")
				  : prof_sink_put(sink->next, rec, err);
}

static bool can_be_read_again(const struct prof_subject *subject)
{
	struct stat status;
	for (size_t i = 0; i < subject->path_count; i++)
		if (strcmp(subject->paths[i], "-") == 0 || stat(subject->paths[i], &status) < 0 ||
		    !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
			return false;
	return subject->path_count;
}

/* 1 if its index can show one timeline, or 0. */
static int look_for_index(struct prof_subject *subject, struct prof_error *err)
{
	struct prof_input in;
	struct prof_index_walk walk = { 0 };
	int result = prof_input_open(&in, subject->paths[0], err);
	if (result == 0)
		result = prof_index_open(&walk, &in, &(struct prof_request){ 0 }, err);
	subject->is_merged = result > 0 && (walk.nodes->mixes_clocks || walk.nodes->mixes_threads);
	prof_index_close(&walk);
	prof_input_close(&in);
	return subject->is_merged ? 0 : result;
}

static int copy(struct prof_subject *subject, struct prof_run *run)
{
	subject->copy =
		(struct prof_output){ .name = "TMPDIR", .fd = prof_spill_open(&run->error) };
	if (subject->copy.fd < 0)
		return -1;
	snprintf(subject->copy_path, sizeof subject->copy_path, "/proc/self/fd/%d",
		 subject->copy.fd);
	struct guard *guard = prof_filter_new(
		sizeof *guard, &(struct prof_sink){ .put = put, .allows = PROF_ALLOW_ANY_FRAMES },
		prof_one_clock_new(prof_inputs_apart_new(PROF_APART_NAME_ALL,
							 prof_indexed_writer_new(&subject->copy))));
	if (!guard)
		return prof_fail_memory(&run->error);
	guard->has_seen_time = !can_be_read_again(subject);
	int result = prof_run_read_paths(run, subject->paths, subject->path_count, &guard->sink) < 0
			     ? -1
			     : prof_run_finish(run, &guard->sink);
	subject->indexed = result == 0 ? subject->copy_path : NULL;
	subject->is_merged = result == 0 && (subject->is_merged || subject->path_count > 1);
	result = guard->has_stopped ? 0 : result;
	prof_sink_destroy(&guard->sink);
	/* The copy has the decoders' warnings as metas. */
	prof_notes_clear();
	return result;
}

int prof_subject_prepare(struct prof_subject *subject, struct prof_run *run)
{
	int has_index = subject->path_count == 1 && can_be_read_again(subject)
				? look_for_index(subject, &run->error)
				: 0;
	subject->indexed = has_index > 0 ? subject->paths[0] : NULL;
	return has_index ? PROF_MIN(has_index, 0) : copy(subject, run);
}

struct prof_subject_files prof_subject_files(const struct prof_subject *subject,
					     const struct prof_request *given)
{
	if (subject->indexed)
		return (struct prof_subject_files){ .paths = &subject->indexed, .count = 1 };
	return (struct prof_subject_files){ subject->paths, subject->path_count, *given };
}

void prof_subject_free(struct prof_subject *subject)
{
	if (subject->copy_path[0])
		close(subject->copy.fd);
	prof_pipe_ring_free(&subject->copy.ring);
}
