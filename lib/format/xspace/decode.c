#include "base/pipeline.h"
#include "format/xspace/events.h"
#include "format/xspace/lines.h"
#include "format/xspace/xspace.h"
#include "trace/clock.h"

enum {
	SPACE_PLANE = 1,
	SPACE_ERROR,
	SPACE_WARNING,
	SPACE_HOST_NAME
};
enum {
	PLANE_ID = 1,
	PLANE_NAME
};

#define MOST_MESSAGES 20
#define HASHED_BYTES 1024

struct decoder {
	const char *name;
	struct prof_sink *sink;
	struct prof_whole_file file;
	struct prof_cursor cursors[PROF_MAX_JOBS]; /* the first also serves the first pass */
	struct prof_xevents tasks[PROF_MAX_SLOTS];
	struct prof_ride ride;

	struct prof_xplane plane;
	struct prof_xevents_request request;

	struct process {
		const struct prof_name *name;
		const struct prof_thread *thread;
		bool is_device;
	} * processes;
	size_t process_count, process_capacity;
	struct prof_map pid_uses;
	const struct prof_name *host;
	int64_t start_date;
	bool has_dates; /* some line starts at one */
	bool only_devices;
	unsigned messages;
	struct prof_buf text;
};

/* There is no signature, but a plane starts with its id or its name, and XLA has few names. */
static bool probe(const struct prof_input *in)
{
	static const char *const names[] = { "/host:",	     "/device:",	"/virtualdevice:",
					     "/custom:",     "#Chip",		"Host CPUs",
					     "Host Threads", "Task Environment" };
	struct prof_text rest = prof_input_window(in);
	struct prof_wire_field plane = { 0 }, field = { 0 };
	if (!prof_text_starts(rest, "\n") || prof_wire_take(&rest, &plane) == PROF_WIRE_MALFORMED ||
	    prof_wire_take(&plane.bytes, &field) != PROF_WIRE_FIELD ||
	    (field.number == PLANE_ID && field.type == PROF_WIRE_VARINT &&
	     prof_wire_take(&plane.bytes, &field) != PROF_WIRE_FIELD) ||
	    field.number != PLANE_NAME || field.type != PROF_WIRE_BYTES)
		return false;
	for (size_t i = 0; i < PROF_COUNT_OF(names); i++)
		if (prof_text_starts(field.bytes, names[i]))
			return true;
	return false;
}

static int take(void *context, const struct prof_task *task, struct prof_error *err)
{
	(void)err;
	return task->number < ((struct decoder *)context)->plane.run_count;
}

static int work(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct decoder *decoder = context;
	const struct prof_xrun *run = &decoder->plane.runs[task->number];
	struct prof_text bytes;
	if (prof_cursor_load(&decoder->cursors[task->worker], run->stretch, &bytes, err) < 0)
		return -1;
	return prof_xevents_read(&decoder->tasks[task->slot], &decoder->request, run, bytes, err);
}

static int commit(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct decoder *decoder = context;
	struct prof_xevents *events = &decoder->tasks[task->slot];
	for (size_t i = 0; i < events->sum_count; i++) {
		const struct prof_xevent_sum *sum = &events->sums[i];
		decoder->text.len = 0;
		prof_attrs_add_uint(&decoder->text, PROF_TEXT("occurrences"), sum->count);
		const struct prof_record sample = {
			.kind = PROF_SAMPLE,
			.depth = 1,
			.stack = &sum->frame,
			.value_count = 1,
			.values = &(struct prof_value){ prof_metric_time(), sum->duration },
			.thread = sum->thread,
			.attrs = prof_buf_text(&decoder->text),
		};
		if (prof_sink_put(decoder->sink, &sample, err) < 0)
			return -1;
	}
	events->sum_count = 0;
	return prof_ride_take(&decoder->ride, &events->batch, err);
}

/* `/device:GPU:0` gives `GPU:0`. A name that comes again is numbered. */
static const struct prof_name *make_pid(struct decoder *decoder)
{
	struct prof_text name = prof_name_text(decoder->plane.name);
	if (!prof_text_skip(&name, "/device:"))
		prof_text_skip(&name, "/host:");
	const struct prof_name *pid = prof_name(name);
	uint64_t uses = prof_map_get(&decoder->pid_uses, pid->id) + 1;
	prof_map_put(&decoder->pid_uses, pid->id, uses);
	if (uses == 1)
		return pid;
	decoder->text.len = 0;
	prof_buf_put_text(&decoder->text, name);
	prof_buf_putc(&decoder->text, '#');
	prof_buf_put_uint(&decoder->text, uses);
	return prof_name(prof_buf_text(&decoder->text));
}

static int fail_second_profile(uint64_t offset, struct prof_error *err)
{
	return prof_fail_byte(err, offset,
			      "this is of a second profile; give each file as an input of its own");
}

static int read_plane(struct decoder *decoder, struct prof_stretch stretch, struct prof_error *err)
{
	struct prof_xplane *plane = &decoder->plane;
	prof_xplane_free(plane);
	if (prof_xplane_read(plane, decoder->cursors, stretch, decoder->sink, err) < 0)
		return -1;
	if (plane->start_date && decoder->start_date)
		return fail_second_profile(stretch.start, err);
	decoder->start_date |= plane->start_date;
	if (!plane->line_count || (decoder->only_devices && !prof_xplane_is_device(plane)))
		return 0;
	const struct prof_name *pid = make_pid(decoder);
	prof_xplane_assign_lines(plane, pid->text);
	for (size_t i = 0; i < plane->line_count; i++)
		decoder->has_dates |= prof_is_unix_time(prof_num_of(plane->lines[i].start));
	if (!decoder->host && prof_text_starts(prof_name_text(plane->name), "/host:CPU"))
		decoder->host = pid;
	if (!PROF_GROW(decoder->processes, decoder->process_capacity, decoder->process_count + 1))
		return prof_fail_memory(err);
	decoder->processes[decoder->process_count++] =
		(struct process){ plane->name, plane->lines[0].thread->identity,
				  prof_xplane_is_device(plane) };
	return prof_pipeline_run(&(struct prof_pipeline){ decoder, take, work, commit }, err);
}

/* What the profiler had to say, such as that it dropped events. */
static int put_message(struct decoder *decoder, struct prof_stretch stretch, struct prof_error *err)
{
	struct prof_text message;
	if (decoder->messages++ >= MOST_MESSAGES)
		return 0;
	if (prof_cursor_load(decoder->cursors, stretch, &message, err) < 0)
		return -1;
	return prof_put_warning(decoder->sink, decoder->name, "lost", 1, err,
				"the profiler says: %.*s", PROF_QUOTE(message));
}

/* A plane that is cut has lost the names of its events, so a cut is an error. */
static int read_fields(struct decoder *decoder, struct prof_error *err)
{
	struct prof_stretch rest = { 0, decoder->file.size };
	struct prof_placed_field field;
	bool is_past_planes = false;
	int got;
	while ((got = prof_cursor_next(decoder->cursors, &rest, &field, err)) > 0) {
		if (field.number <= SPACE_HOST_NAME && field.type != PROF_WIRE_BYTES)
			return prof_fail_byte(err, field.body.start,
					      "corrupt: this is no field of an XSpace");
		if (field.number == SPACE_PLANE)
			got = is_past_planes ? fail_second_profile(field.body.start, err)
					     : read_plane(decoder, field.body, err);
		else if (field.number == SPACE_ERROR || field.number == SPACE_WARNING)
			got = put_message(decoder, field.body, err);
		if (got < 0)
			return -1;
		is_past_planes |= field.number == SPACE_HOST_NAME;
	}
	return got;
}

static int put_metas(struct decoder *decoder, struct prof_error *err)
{
	if (decoder->start_date > 0 && !decoder->has_dates &&
	    prof_put_clock(decoder->sink, NULL, prof_unix_clock(prof_num_of(decoder->start_date)),
			   err) < 0)
		return -1;
	for (size_t i = 0; i < decoder->process_count; i++) {
		const struct process *process = &decoder->processes[i];
		decoder->text.len = 0;
		struct prof_text name = prof_name_text(process->name);
		prof_text_skip(&name, "/");
		prof_attrs_add_text(&decoder->text, PROF_TEXT("name"), name);
		if (process->is_device)
			prof_attrs_add_text(&decoder->text, PROF_TEXT("for"),
					    decoder->host ? decoder->host->text : PROF_TEXT("CPU"));
		if (prof_put_meta(decoder->sink, "process", process->thread,
				  prof_buf_text(&decoder->text), err) < 0)
			return -1;
	}
	return 0;
}

static int put_warnings(const struct decoder *decoder, struct prof_error *err)
{
	uint64_t backward = 0, nameless = 0;
	for (size_t i = 0; i < PROF_MAX_SLOTS; i++) {
		backward += decoder->tasks[i].backward;
		nameless += decoder->tasks[i].nameless;
	}
	if (prof_put_warning(decoder->sink, decoder->name, "repaired", backward, err,
			     "an event with a negative duration became a mark") < 0)
		return -1;
	return prof_put_warning(decoder->sink, decoder->name, "repaired", nameless, err,
				"an event that its plane does not describe became (unnamed)");
}

static int read_space(struct decoder *decoder, struct prof_error *err)
{
	struct prof_text start;
	struct prof_stretch hashed = { 0, PROF_MIN(decoder->file.size, HASHED_BYTES) };
	if (read_fields(decoder, err) < 0 || put_metas(decoder, err) < 0 ||
	    prof_cursor_load(decoder->cursors, hashed, &start, err) < 0)
		return -1;
	prof_xplane_free(&decoder->plane);
	const uint64_t identity[] = { (uint64_t)decoder->start_date, decoder->file.size,
				      prof_hash(start.data, start.len) };
	if (prof_ride_finish(&decoder->ride, prof_hash(identity, sizeof identity), err) < 0)
		return -1;
	return put_warnings(decoder, err);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	struct decoder *decoder = prof_alloc(1, sizeof *decoder);
	if (!decoder)
		return prof_fail_memory(err);
	decoder->name = in->name;
	decoder->sink = sink;
	decoder->only_devices = request->devices;
	decoder->request =
		(struct prof_xevents_request){ &decoder->plane, sink->wants, request->async };
	prof_ride_init(&decoder->ride, sink);
	for (size_t i = 0; i < PROF_MAX_JOBS; i++)
		decoder->cursors[i].file = &decoder->file;
	int result = prof_whole_file_open(&decoder->file, in, err);
	if (result == 0)
		result = read_space(decoder, err);
	for (size_t i = 0; i < PROF_MAX_JOBS; i++)
		prof_buf_free(&decoder->cursors[i].window);
	for (size_t i = 0; i < PROF_MAX_SLOTS; i++)
		prof_xevents_free(&decoder->tasks[i]);
	prof_whole_file_close(&decoder->file);
	prof_xplane_free(&decoder->plane);
	prof_ride_free(&decoder->ride);
	prof_map_free(&decoder->pid_uses);
	prof_buf_free(&decoder->text);
	free(decoder->processes);
	free(decoder);
	return result;
}

const struct prof_format prof_xspace_format = {
	.name = "xspace",
	.probe = probe,
	.decode = decode,
	.options = "async devices",
};
