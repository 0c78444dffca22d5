#include "run/otf2.h"

#include "format/otf2/rewrite.h"
#include "run/unused.h"

int prof_run_check_otf2(struct prof_run *run, struct prof_error *err)
{
	if (!run->output_path || !*run->output_path || strcmp(run->output_path, "-") == 0)
		return prof_fail(err, "an archive is many files: name their directory with -o DIR");
	return 0;
}

static int write_archive(struct prof_run *run, bool has_anchor, struct prof_otf2_archive *archive,
			 struct prof_otf2_destination *destination)
{
	struct prof_error *err = &run->error;
	if (has_anchor && prof_otf2_archive_open(archive, run->paths[0], err) < 0)
		return -1;
	if (prof_otf2_destination_open(destination, err) < 0)
		return -1;

	bool copies = has_anchor && run->path_count == 1;
	prof_run_use_options(run, copies ? "shard" : NULL);
	struct prof_sink *sink =
		copies ? prof_otf2_copier_new(archive, run->request.shard, destination)
		       : prof_otf2_encoder_new(archive, destination);
	int result = copies ? (sink ? 0 : prof_fail_memory(err))
			    : prof_run_read_paths(run, has_anchor ? run->paths + 1 : run->paths,
						  run->path_count - has_anchor, sink);
	if (result == 0)
		result = prof_run_finish(run, sink);
	prof_sink_destroy(sink);
	return result < 0 ? -1 : prof_otf2_destination_commit(destination, err);
}

int prof_run_otf2(struct prof_run *run, bool has_anchor, bool force)
{
	struct prof_otf2_archive archive = { 0 };
	struct prof_otf2_destination destination = { .directory = run->output_path,
						     .force = force };
	int result = write_archive(run, has_anchor, &archive, &destination);
	prof_otf2_destination_close(&destination);
	prof_otf2_archive_close(&archive);
	return prof_run_end(run, result);
}
