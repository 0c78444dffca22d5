#include "format/otf2/digest.h"

#include "base/pipeline.h"
#include "format/otf2/location.h"

static uint64_t mix(uint64_t digest, uint64_t number)
{
	return prof_hash_int(digest + number + 1) ^ digest >> 7;
}

uint64_t prof_otf2_digest(uint64_t digest, const struct prof_otf2_event *event)
{
	const struct prof_otf2_kind_info *kind = &prof_otf2_kinds[event->kind];
	uint64_t own = mix(event->kind, prof_hash_int(event->tick));
	for (unsigned i = 0; i < kind->field_count; i++) {
		if (prof_otf2_types[kind->fields[i].type].form != PROF_OTF2_IS_ARRAY) {
			own = mix(own, event->fields[i].number);
			continue;
		}
		size_t size = prof_otf2_array_size(event->kind, event->fields, i);
		own = mix(own, size ? prof_hash(event->fields[i].array, size) : 0);
	}
	if (event->attribute_count)
		own = mix(own, prof_hash(event->attributes,
					 event->attribute_count * sizeof *event->attributes));
	return mix(digest, own);
}

struct comparison {
	const struct prof_otf2_archive *archive;
	const struct prof_otf2_space *locations;
	const uint64_t *digests;
};

static int add_to_digest(void *digest, const struct prof_otf2_event *event, struct prof_error *err)
{
	(void)err;
	*(uint64_t *)digest = prof_otf2_digest(*(uint64_t *)digest, event);
	return 0;
}

static int take_location(void *context, const struct prof_task *task, struct prof_error *err)
{
	(void)err;
	return task->number < ((const struct comparison *)context)->locations->count;
}

static int compare_location(void *context, const struct prof_task *task, struct prof_error *err)
{
	const struct comparison *comparison = context;
	struct prof_otf2_findings findings = { 0 };
	uint64_t digest = 0, id = prof_otf2_id(comparison->locations->defs[task->number]);
	if (prof_otf2_read_location(comparison->archive, id, &findings, add_to_digest, &digest,
				    err) < 0)
		return -1;
	return digest == comparison->digests[task->number] && !findings.unknown_events ? 0 : -1;
}

static int go_on(void *context, const struct prof_task *task, struct prof_error *err)
{
	(void)context, (void)task, (void)err;
	return 0;
}

bool prof_otf2_has_digests(const struct prof_otf2_archive *archive, const uint64_t *digests)
{
	struct comparison comparison = { archive, &archive->defs.spaces[PROF_OTF2_LOCATION],
					 digests };
	const struct prof_pipeline pipeline = { &comparison, take_location, compare_location,
						go_on };
	return prof_pipeline_run(&pipeline, &(struct prof_error){ 0 }) == 0;
}
