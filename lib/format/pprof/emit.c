#include "format/pprof/emit.h"

#include "format/pprof/writer.h"

struct emitter {
	struct prof_pprof_summary summary;
	struct prof_output *out;
};

static int finish(struct prof_sink *self, struct prof_error *err)
{
	struct emitter *emitter = (struct emitter *)self;
	struct prof_pprof_writer writer;
	int result = prof_pprof_writer_init(&writer, &emitter->summary, err);
	if (result == 0)
		result = prof_pprof_write(&writer, writer.rows,
					  prof_stacks_count(&emitter->summary.stacks), NULL,
					  emitter->out, err);
	prof_pprof_writer_free(&writer);
	return result;
}

struct prof_sink *prof_pprof_emitter_new(struct prof_output *out)
{
	struct prof_pprof_summary *summary;
	struct prof_sink *sink =
		prof_pprof_summary_new(sizeof(struct emitter), false, finish, &summary);
	if (sink)
		((struct emitter *)summary)->out = out;
	return sink;
}
