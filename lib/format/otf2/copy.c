#include "format/otf2/rewrite.h"
#include "format/otf2/write.h"

struct copier {
	struct prof_sink sink;
	struct prof_otf2_archive *archive;
	struct prof_shard shard;
	const struct prof_otf2_destination *destination;
	struct prof_otf2_findings findings;
};

static int ignore(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	(void)self, (void)rec, (void)err;
	return 0;
}

static int supply(void *context, const struct prof_otf2_def *location, prof_otf2_visit *visit,
		  void *visitor, struct prof_error *err)
{
	struct copier *copier = context;
	if (!prof_shard_takes(copier->shard, location->index))
		return 0;
	return prof_otf2_read_location(copier->archive, prof_otf2_id(location), &copier->findings,
				       visit, visitor, err);
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	struct copier *copier = (struct copier *)self;
	const struct prof_otf2_supplier supplier = {
		.context = copier,
		.supply = supply,
		/* Of a newer archive, records may be skipped. */
		.is_archive = copier->shard.count <= 1 && !copier->archive->is_newer,
	};
	if (prof_otf2_write(copier->archive, &supplier, copier->destination, err) < 0)
		return -1;
	return prof_otf2_put_warnings(copier->archive, &copier->findings, self, err);
}

struct prof_sink *prof_otf2_copier_new(struct prof_otf2_archive *archive, struct prof_shard shard,
				       const struct prof_otf2_destination *destination)
{
	static const struct prof_sink methods = { .put = ignore, .finish = finish };
	struct copier *copier = prof_sink_new(sizeof *copier, &methods);
	if (!copier)
		return NULL;
	copier->archive = archive;
	copier->shard = shard;
	copier->destination = destination;
	return &copier->sink;
}
