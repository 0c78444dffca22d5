/* A fixed number of locations are open at a time, each in a seat, and the seats take turns to read
 * a ration of events. So the order of the records does not depend on the number of threads. */
#include <pthread.h>

#include "base/pipeline.h"
#include "base/progress.h"
#include "format/otf2/location.h"
#include "format/otf2/otf2.h"
#include "format/otf2/translate.h"
#include "record/inputs.h"
#include "record/meta.h"

#define EVENTS_PER_RATION 4096
/* A seat with its own sink holds nothing back, and a longer turn keeps its tables in the cache. */
#define RATIONS_PER_OWN_TURN 64
#define MAX_SEATS 16
/* For the two chunks that the library keeps of each open location. */
#define CHUNK_BUDGET ((uint64_t)32 << 20)

struct seat {
	const struct prof_otf2_def *location; /* NULL when it has been read */
	struct prof_otf2_location reader;
	struct prof_otf2_translator translator;
	struct prof_sink *sink; /* its own, if the threads are apart */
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
	uint64_t expected_rations;
	unsigned seat_count, next_seat;
	struct seat seats[MAX_SEATS];
	pthread_mutex_t lock; /* for is_busy */
	pthread_cond_t seat_is_free;
	struct turn {
		struct seat *seat;
		struct prof_sink *fork;
	} turns[PROF_MAX_SLOTS];
};

static const struct prof_otf2_def *next_location(struct decoder *decoder)
{
	const struct prof_otf2_space *locations = &decoder->archive.defs.spaces[PROF_OTF2_LOCATION];
	while (decoder->next_location < locations->count)
		if (prof_shard_takes(decoder->shard, decoder->next_location++))
			return locations->defs[decoder->next_location - 1];
	return NULL;
}

static void set_busy(struct decoder *decoder, struct seat *seat, bool is_busy)
{
	pthread_mutex_lock(&decoder->lock);
	seat->is_busy = is_busy;
	pthread_cond_signal(&decoder->seat_is_free);
	pthread_mutex_unlock(&decoder->lock);
}

/* A sink that sums then needs no replay, and takes no turns. The first seat keeps the sink itself,
 * which has its open spans. */
static void part_threads(struct decoder *decoder)
{
	struct prof_sink *sink = decoder->sink;
	if (!(sink->allows & PROF_ALLOW_THREADS_APART) ||
	    (decoder->glossary.has_namesakes && sink->wants & PROF_WANT_HOMES))
		return;
	for (unsigned i = 1; i < decoder->seat_count; i++)
		if (!(decoder->seats[i].sink = sink->fork(sink)))
			return;
	decoder->seats[0].sink = sink;
}

static int take_turn(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct decoder *decoder = context;
	if (task->number == 1) /* no thread has started yet, and the first turn is in */
		part_threads(decoder);
	if (prof_memory_check(err) < 0)
		return -1;
	for (unsigned tried = 0; tried < decoder->seat_count; tried++) {
		struct seat *seat = &decoder->seats[decoder->next_seat];
		decoder->next_seat = (decoder->next_seat + 1) % decoder->seat_count;
		pthread_mutex_lock(&decoder->lock);
		while (seat->is_busy)
			pthread_cond_wait(&decoder->seat_is_free, &decoder->lock);
		pthread_mutex_unlock(&decoder->lock);
		if (seat->has_failed)
			return 0;
		if (!seat->location)
			seat->location = next_location(decoder);
		if (seat->location) {
			set_busy(decoder, seat, true);
			decoder->turns[task->slot].seat = seat;
			return 1;
		}
	}
	return 0;
}

static uint64_t rations_per_turn(const struct decoder *decoder)
{
	return decoder->seats[0].sink ? RATIONS_PER_OWN_TURN : 1;
}

static int read_seat(struct decoder *decoder, struct seat *seat, struct prof_error *err)
{
	struct prof_otf2_translator *translator = &seat->translator;
	if (!seat->reader.archive &&
	    (prof_otf2_translator_start(translator, &decoder->glossary, seat->location, err) < 0 ||
	     prof_otf2_location_open(&seat->reader, &decoder->archive, prof_otf2_id(seat->location),
				     &decoder->findings, err) < 0))
		return -1;
	uint64_t events = EVENTS_PER_RATION * rations_per_turn(decoder);
	int more = prof_otf2_location_read(&seat->reader, events, prof_otf2_translate, translator,
					   err);
	if (more)
		return more < 0 ? -1 : 0;
	prof_otf2_location_close(&seat->reader);
	seat->location = NULL;
	return prof_otf2_translator_end(translator, err);
}

static int read_turn(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct decoder *decoder = context;
	struct turn *turn = &decoder->turns[task->slot];
	struct seat *seat = turn->seat;
	seat->translator.sink = seat->sink	      ? seat->sink
				: task->first_in_line ? decoder->sink
						      : turn->fork;
	int result = read_seat(decoder, seat, err);
	seat->has_failed = result < 0;
	set_busy(decoder, seat, false);
	return result;
}

static int commit_turn(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct decoder *decoder = context;
	uint64_t done = task->number * rations_per_turn(decoder);
	if (prof_progress_show(decoder->archive.anchor_path, done,
			       PROF_MAX(done, decoder->expected_rations), err) < 0)
		return -1;
	return prof_sink_finish(decoder->turns[task->slot].fork, err);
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
		decoder->expected_rations +=
			PROF_OTF2_FIELD(location, Location, events) / EVENTS_PER_RATION + 1;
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
	    prof_otf2_put_clock(&archive->defs, decoder->sink, err) < 0 ||
	    announce_locations(decoder, err) < 0)
		return -1;
	decoder->seat_count = PROF_MIN(MAX_SEATS, CHUNK_BUDGET / 2 / archive->event_chunk_size);
	for (unsigned i = 0; i < MAX_SEATS; i++) {
		decoder->seats[i].translator.wants = decoder->sink->wants;
		decoder->seats[i].translator.input_name = path;
		decoder->seats[i].translator.links.matching = &decoder->matching;
	}
	for (unsigned i = 0; i < prof_pipeline_slots(); i++)
		if (!(decoder->turns[i].fork = prof_sink_fork(decoder->sink)))
			return prof_fail_memory(err);
	const struct prof_pipeline pipeline = { decoder, take_turn, read_turn, commit_turn };
	if (prof_pipeline_run(&pipeline, err) < 0)
		return -1;
	for (unsigned i = 1; i < MAX_SEATS; i++)
		if (prof_sink_finish(decoder->seats[i].sink, err) < 0)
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
	pthread_cond_init(&decoder->seat_is_free, NULL);

	int result = read_archive(decoder, in->path, err);

	for (unsigned i = 0; i < PROF_MAX_SLOTS; i++)
		prof_sink_destroy(decoder->turns[i].fork);
	for (unsigned i = 0; i < MAX_SEATS; i++) {
		prof_sink_destroy(i ? decoder->seats[i].sink : NULL);
		prof_otf2_location_close(&decoder->seats[i].reader);
		prof_otf2_translator_free(&decoder->seats[i].translator);
	}
	pthread_cond_destroy(&decoder->seat_is_free);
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
