/* A fixed number of locations are open at a time, each in a lane, and the lanes take turns to read
 * a batch of events. So the order of the records does not depend on the number of threads. */
#include <pthread.h>

#include "base/pipeline.h"
#include "base/progress.h"
#include "format/otf2/location.h"
#include "format/otf2/otf2.h"
#include "format/otf2/translate.h"
#include "record/inputs.h"
#include "record/meta.h"

#define EVENTS_PER_BATCH 4096
/* A lane with its own sink holds nothing back, and a longer turn keeps its tables in the cache. */
#define BATCHES_PER_OWN_TURN 64
#define MAX_LANES 16
/* For the two chunks that the library keeps of each open location. */
#define CHUNK_BUDGET ((uint64_t)32 << 20)

struct lane {
	const struct prof_otf2_def *location; /* NULL when it has been read */
	struct prof_otf2_location reader;
	struct prof_otf2_translator translator;
	struct prof_sink *sink; /* its own, if the sink has branched */
	bool is_busy, has_failed;
};

struct decoder {
	struct prof_otf2_archive archive;
	struct prof_otf2_glossary glossary;
	struct prof_otf2_matching matching;
	struct prof_otf2_findings findings;
	struct prof_sink *sink;
	struct prof_shard shard;

	uint32_t next_location;
	uint64_t expected_batches;
	unsigned lane_count, turn;
	struct lane lanes[MAX_LANES];
	pthread_mutex_t lock; /* for is_busy */
	pthread_cond_t lane_is_free;
	struct batch {
		struct lane *lane;
		struct prof_sink *fork;
	} batches[PROF_MAX_SLOTS];
};

static const struct prof_otf2_def *next_location(struct decoder *decoder)
{
	const struct prof_otf2_space *locations = &decoder->archive.defs.spaces[PROF_OTF2_LOCATION];
	while (decoder->next_location < locations->count)
		if (prof_shard_takes(decoder->shard, decoder->next_location++))
			return locations->defs[decoder->next_location - 1];
	return NULL;
}

static void set_busy(struct decoder *decoder, struct lane *lane, bool is_busy)
{
	pthread_mutex_lock(&decoder->lock);
	lane->is_busy = is_busy;
	pthread_cond_signal(&decoder->lane_is_free);
	pthread_mutex_unlock(&decoder->lock);
}

/* A sink that sums then needs no replay, and takes no turns. The first lane keeps the sink itself,
 * which has its open spans. */
static void branch_out(struct decoder *decoder)
{
	struct prof_sink *sink = decoder->sink;
	if (decoder->glossary.has_namesakes && sink->wants & PROF_WANT_HOMES)
		return;
	for (unsigned i = 1; sink->branch && i < decoder->lane_count; i++)
		if (!(decoder->lanes[i].sink = sink->branch(sink)))
			return;
	decoder->lanes[0].sink = sink->branch ? sink : NULL;
}

static int take_batch(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct decoder *decoder = context;
	if (task->number == 1) /* no thread has started yet, and the first batch is in */
		branch_out(decoder);
	if (prof_memory_check(err) < 0)
		return -1;
	for (unsigned tried = 0; tried < decoder->lane_count; tried++) {
		struct lane *lane = &decoder->lanes[decoder->turn];
		decoder->turn = (decoder->turn + 1) % decoder->lane_count;
		pthread_mutex_lock(&decoder->lock);
		while (lane->is_busy)
			pthread_cond_wait(&decoder->lane_is_free, &decoder->lock);
		pthread_mutex_unlock(&decoder->lock);
		if (lane->has_failed)
			return 0;
		if (!lane->location)
			lane->location = next_location(decoder);
		if (lane->location) {
			set_busy(decoder, lane, true);
			decoder->batches[task->slot].lane = lane;
			return 1;
		}
	}
	return 0;
}

static uint64_t batches_per_turn(const struct decoder *decoder)
{
	return decoder->lanes[0].sink ? BATCHES_PER_OWN_TURN : 1;
}

static int read_lane(struct decoder *decoder, struct lane *lane, struct prof_error *err)
{
	struct prof_otf2_translator *translator = &lane->translator;
	if (!lane->reader.archive &&
	    (prof_otf2_translator_start(translator, &decoder->glossary, lane->location, err) < 0 ||
	     prof_otf2_location_open(&lane->reader, &decoder->archive, prof_otf2_id(lane->location),
				     &decoder->findings, err) < 0))
		return -1;
	uint64_t events = EVENTS_PER_BATCH * batches_per_turn(decoder);
	int more = prof_otf2_location_read(&lane->reader, events, prof_otf2_translate, translator,
					   err);
	if (more)
		return more < 0 ? -1 : 0;
	prof_otf2_location_close(&lane->reader);
	lane->location = NULL;
	return prof_otf2_translator_end(translator, err);
}

static int read_batch(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct decoder *decoder = context;
	struct batch *batch = &decoder->batches[task->slot];
	struct lane *lane = batch->lane;
	lane->translator.sink = lane->sink	      ? lane->sink
				: task->first_in_line ? decoder->sink
						      : batch->fork;
	int result = read_lane(decoder, lane, err);
	lane->has_failed = result < 0;
	set_busy(decoder, lane, false);
	return result;
}

static int commit_batch(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct decoder *decoder = context;
	uint64_t done = task->number * batches_per_turn(decoder);
	prof_progress_show(decoder->archive.anchor_path, done,
			   PROF_MAX(done, decoder->expected_batches));
	return prof_sink_join(decoder->batches[task->slot].fork, err);
}

/* A device's group says which process it works for. */
static int put_process(struct decoder *decoder, const struct prof_otf2_def *location,
		       struct prof_error *err)
{
	const struct prof_otf2_defs *defs = &decoder->archive.defs;
	const struct prof_otf2_def *group = prof_otf2_find(
		defs, PROF_OTF2_LOCATION_GROUP, PROF_OTF2_FIELD(location, Location, group));
	if (!group || !group->name.len)
		return 0;
	struct prof_buf attrs = { 0 };
	prof_attrs_add_text(&attrs, PROF_TEXT("name"), group->name);
	uint64_t creator = PROF_OTF2_FIELD(group, LocationGroup, creator);
	if (PROF_OTF2_FIELD(group, LocationGroup, type) != OTF2_LOCATION_GROUP_TYPE_PROCESS &&
	    prof_otf2_find(defs, PROF_OTF2_LOCATION_GROUP, creator))
		prof_attrs_add_uint(&attrs, PROF_TEXT("for"), creator);
	int result = prof_put_meta(decoder->sink, "process", prof_otf2_thread(location),
				   prof_buf_text(&attrs), err);
	prof_buf_free(&attrs);
	return result;
}

static int put_shard(struct decoder *decoder, const char *path, struct prof_error *err)
{
	struct prof_shard shard = decoder->shard;
	if (shard.count < 2)
		return 0;
	char part[2 * PROF_NUMBER_ROOM];
	snprintf(part, sizeof part, "%ju/%ju",
		 (uintmax_t)(shard.number ? shard.number : shard.count), (uintmax_t)shard.count);
	return prof_put_input_part(decoder->sink, prof_text_of(path), prof_text_of(part), err);
}

/* Each location names its process, so that every shard has the names. */
static int announce_locations(struct decoder *decoder, struct prof_error *err)
{
	const struct prof_otf2_def *location;
	while ((location = next_location(decoder))) {
		decoder->expected_batches +=
			PROF_OTF2_FIELD(location, Location, events) / EVENTS_PER_BATCH + 1;
		if (put_process(decoder, location, err) < 0)
			return -1;
	}
	decoder->next_location = 0;
	return 0;
}

static int read_archive(struct decoder *decoder, const char *path, struct prof_error *err)
{
	struct prof_otf2_archive *archive = &decoder->archive;
	if (prof_otf2_archive_open(archive, path, err) < 0 || put_shard(decoder, path, err) < 0 ||
	    prof_otf2_glossary_init(&decoder->glossary, &archive->defs, err) < 0 ||
	    prof_otf2_matching_init(&decoder->matching, archive, &decoder->glossary.ranks, err) <
		    0 ||
	    announce_locations(decoder, err) < 0)
		return -1;
	decoder->lane_count = PROF_MIN(MAX_LANES, CHUNK_BUDGET / 2 / archive->event_chunk_size);
	for (unsigned i = 0; i < MAX_LANES; i++) {
		decoder->lanes[i].translator.wants = decoder->sink->wants;
		decoder->lanes[i].translator.input_name = path;
		decoder->lanes[i].translator.links.matching = &decoder->matching;
	}
	for (unsigned i = 0; i < prof_pipeline_slots(); i++)
		if (!(decoder->batches[i].fork = prof_sink_fork(decoder->sink)))
			return prof_fail_memory(err);
	const struct prof_pipeline pipeline = { decoder, take_batch, read_batch, commit_batch };
	if (prof_pipeline_run(&pipeline, err) < 0)
		return -1;
	for (unsigned i = 1; i < MAX_LANES; i++)
		if (prof_sink_join(decoder->lanes[i].sink, err) < 0)
			return -1;
	return prof_otf2_put_warnings(archive, &decoder->findings, decoder->sink, err);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	if (!in->path)
		return prof_fail(err,
				 "an OTF2 archive is many files: name its anchor or its directory");
	struct decoder *decoder = prof_alloc(1, sizeof *decoder);
	if (!decoder)
		return prof_fail_memory(err);
	decoder->sink = sink;
	decoder->shard = request->shard;
	pthread_mutex_init(&decoder->lock, NULL);
	pthread_cond_init(&decoder->lane_is_free, NULL);

	int result = read_archive(decoder, in->path, err);

	for (unsigned i = 0; i < PROF_MAX_SLOTS; i++)
		prof_sink_destroy(decoder->batches[i].fork);
	for (unsigned i = 0; i < MAX_LANES; i++) {
		prof_sink_destroy(i ? decoder->lanes[i].sink : NULL);
		prof_otf2_location_close(&decoder->lanes[i].reader);
		prof_otf2_translator_free(&decoder->lanes[i].translator);
	}
	pthread_cond_destroy(&decoder->lane_is_free);
	pthread_mutex_destroy(&decoder->lock);
	prof_otf2_matching_free(&decoder->matching);
	prof_otf2_glossary_free(&decoder->glossary);
	prof_otf2_archive_close(&decoder->archive);
	free(decoder);
	return result < 0 ? prof_error_at(err, PROF_PLACE_NONE, 0) : 0;
}

/* A file that is named as an anchor is ours to refuse, however damaged. */
static bool probe(const struct prof_input *in)
{
	struct prof_text start = prof_input_window(in);
	if (in->is_directory)
		return in->path && prof_otf2_count_anchors(in->path, NULL) > 0;
	return prof_otf2_is_anchor(start) ||
	       (in->path && prof_text_ends(prof_text_of(in->path), PROF_OTF2_ANCHOR_SUFFIX));
}

const struct prof_format prof_otf2_format = {
	.name = "otf2",
	.probe = probe,
	.decode = decode,
	.options = "shard",
	.reads_directories = true,
	.file_names = "*.otf2",
	.what = "an OTF2 archive",
};
