#include "format/chrome/convert.h"

#include "base/digits.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/scan.h"
#include "format/chrome/dialect.h"
#include "format/chrome/producers.h"
#include "format/chrome/vocabulary.h"

#define BIT PROF_CHROME_BIT
#define ID_SIZE 16

/* An event on its way to an interval. */
struct conversion {
	struct prof_chrome_converter *converter;
	const struct prof_chrome_event *event;
	unsigned left; /* the known members that no column holds, and that so become attrs */
	const struct prof_thread *thread;
	struct prof_interval interval;
};

/* A string's text, or the digits of a number. Empty for null. */
static inline struct prof_text text_of(const struct prof_chrome_event *event,
				       enum prof_chrome_key key, struct prof_buf *scratch)
{
	struct prof_text json = prof_chrome_event_json(event, key);
	if (!json.len || *json.data != '"')
		return json.len && *json.data == 'n' ? PROF_TEXT("") : json;
	if (event->known[key].is_plain)
		return (struct prof_text){ json.data + 1, json.len - 2 };
	return prof_json_unquote(json, scratch);
}

/* The first ID_SIZE bytes of an id, with zeros after its end. */
static inline void load_id(uint64_t *words, const struct prof_chrome_event *event,
			   enum prof_chrome_key key, bool *is_long)
{
	static const char masks[2 * ID_SIZE] = "\xff\xff\xff\xff\xff\xff\xff\xff"
					       "\xff\xff\xff\xff\xff\xff\xff\xff";
	words[0] = words[1] = 0;
	if (!(event->present & 1u << key))
		return;
	struct prof_text json = event->known[key].json;
	uint64_t mask[2];
	*is_long |= json.len > ID_SIZE;
	memcpy(mask, masks + ID_SIZE - PROF_MIN(json.len, ID_SIZE), ID_SIZE);
	memcpy(words, json.data, ID_SIZE);
	words[0] &= mask[0];
	words[1] &= mask[1];
}

static inline const struct prof_thread *find_thread(struct prof_chrome_converter *converter,
						    const struct prof_chrome_event *event)
{
	uint64_t ids[4];
	bool is_long = false;
	load_id(ids, event, PROF_CHROME_PID, &is_long);
	load_id(ids + 2, event, PROF_CHROME_TID, &is_long);
	uint64_t hash = prof_hash_int(ids[0] * 31 + ids[1] + ids[2] + ids[3] * 7);
	struct prof_chrome_thread_slot *slot = &converter->threads[hash % PROF_CHROME_THREAD_SLOTS];
	if (slot->thread && !is_long && slot->ids[0] == ids[0] && slot->ids[1] == ids[1] &&
	    slot->ids[2] == ids[2] && slot->ids[3] == ids[3])
		return slot->thread;
	const struct prof_thread *thread = prof_thread(
		text_of(event, PROF_CHROME_PID, &converter->scratch),
		text_of(event, PROF_CHROME_TID, &converter->key_scratch), PROF_TEXT(""));
	if (!is_long)
		*slot = (struct prof_chrome_thread_slot){ { ids[0], ids[1], ids[2], ids[3] },
							  thread };
	return thread;
}

static int fail_range(enum prof_chrome_key key, struct prof_error *err)
{
	struct prof_text name = prof_chrome_key_name(key);
	return prof_fail(err, "the event's %.*s is beyond what 64 bits of nanoseconds hold",
			 PROF_QUOTE(name));
}

/* The value of up to eight digits. */
static inline uint64_t read_digits(const char *p, size_t count)
{
	return count ? prof_value_of_digits(prof_load_digits(p) << (64 - 8 * count)) : 0;
}

/* Nearly every time is a whole number of nanoseconds, whose digits the scan has counted. */
__attribute__((always_inline)) static inline bool
read_common_time(const struct prof_chrome_value *value, int64_t *nanoseconds)
{
	static const uint64_t last_place[] = { 0, 100, 10, 1 };
	const char *digits = value->json.data;
	size_t whole = value->whole_digits, high = whole > 8 ? whole - 8 : 0;
	size_t decimals = value->json.len - whole - (value->json.len > whole);
	if (!whole || high > 8 || decimals > PROF_CHROME_TIME_SHIFT)
		return false;
	uint64_t microseconds = read_digits(digits, high) * PROF_EIGHT_DIGITS +
				read_digits(digits + high, whole - high);
	uint64_t sum = microseconds * 1000 +
		       read_digits(digits + whole + 1, decimals) * last_place[decimals];
	*nanoseconds = (int64_t)sum;
	return sum <= INT64_MAX;
}

/* 1, or 0 if the member is absent or no number. Some writers put numbers in quotes. */
__attribute__((always_inline)) static inline int read_time(const struct conversion *job,
							   enum prof_chrome_key key,
							   struct prof_num *time,
							   struct prof_error *err)
{
	int64_t nanoseconds;
	if (!(job->event->present & 1u << key))
		return 0;
	if (read_common_time(&job->event->known[key], &nanoseconds)) {
		*time = prof_num_of(nanoseconds);
		return 1;
	}
	struct prof_num other;
	struct prof_text digits = text_of(job->event, key, &job->converter->scratch);
	enum prof_parse parsed = prof_num_parse(digits, PROF_CHROME_TIME_SHIFT, &other);
	if (parsed >= PROF_PARSE_RANGE)
		return parsed == PROF_PARSE_RANGE ? fail_range(key, err) : 0;
	*time = other;
	return 1;
}

static inline void note_rounding(struct prof_chrome_tally *tally, struct prof_num time)
{
	if (time.billionths)
		tally->rounding = 1;
	while (tally->rounding > 1 && time.whole % tally->rounding)
		tally->rounding /= 10;
}

/* NULL if the event has no name that a frame can hold. */
__attribute__((always_inline)) static inline const struct prof_frame *
take_name(struct conversion *job)
{
	struct prof_text name = text_of(job->event, PROF_CHROME_NAME, &job->converter->scratch);
	if (!name.len)
		return NULL;
	if (*job->event->known[PROF_CHROME_NAME].json.data == '"')
		job->left &= ~BIT(NAME);
	const struct prof_name **recent =
		&job->converter->names[prof_hash_int(prof_padded_fingerprint(name)) %
				       PROF_CHROME_NAME_SLOTS];
	if (!*recent || (*recent)->text.len != name.len ||
	    !prof_padded_equal((*recent)->text.data, name.data, name.len))
		*recent = prof_name(name);
	return &(*recent)->bare;
}

__attribute__((always_inline)) static inline void take_name_or_default(struct conversion *job)
{
	if (!(job->interval.frame = take_name(job)))
		job->interval.frame = prof_frame_named(PROF_TEXT("(unnamed)"));
}

/* `nulls` has a bit for each absent member that the emitter would otherwise write. */
static void make_attrs(struct conversion *job, unsigned nulls)
{
	struct prof_chrome_converter *converter = job->converter;
	const struct prof_chrome_event *event = job->event;
	struct prof_buf *attrs = &converter->attrs;
	attrs->len = 0;
	nulls &= ~event->present;
	for (unsigned rest = job->left | nulls; rest; rest &= rest - 1) {
		enum prof_chrome_key key = (enum prof_chrome_key)__builtin_ctz(rest);
		struct prof_chrome_value value = { .json = PROF_TEXT("null"), .is_plain = true };
		if (!(nulls & 1u << key))
			value = event->known[key];
		prof_chrome_add_member(attrs, prof_chrome_key_name(key), value.json, value.is_plain,
				       &converter->scratch);
	}
	for (unsigned i = 0; i < event->other_count; i++) {
		const struct prof_chrome_member *member = &event->others[i];
		prof_chrome_add_member(
			attrs, prof_json_unquote(member->quoted_key, &converter->key_scratch),
			member->value.json, member->value.is_plain, &converter->scratch);
	}
	/* Our emitter writes a member as an X only if it has no length. */
	if (job->left & BIT(ARGS) && job->interval.kind != PROF_INTERVAL_END &&
	    !prof_num_less(job->interval.times.start, job->interval.times.end))
		prof_attrs_restore_collective(attrs, event->known[PROF_CHROME_ARGS].json);
	job->interval.attrs = prof_buf_text(attrs);
}

static PROF_OUT_OF_LINE void note_flow(const struct conversion *job, enum prof_kind kind)
{
	const struct prof_interval *interval = &job->interval;
	prof_chrome_flow_events_note(job->converter->flow_events,
				     &(struct prof_record){
					     .kind = kind,
					     .has_time = !(interval->flags & PROF_INTERVAL_UNTIMED),
					     .time = interval->times.start,
					     .thread = job->thread,
					     .stack = &interval->frame,
					     .attrs = interval->attrs,
				     });
}

/* Every id is among the other members. */
static inline void note_any_flow(const struct conversion *job, enum prof_kind kind)
{
	if (job->event->other_count)
		note_flow(job, kind);
}

static inline int deliver(struct conversion *job, struct prof_error *err)
{
	if (!job->converter->batch)
		return prof_timeline_add(job->converter->timeline, &job->interval, err);
	prof_timeline_batch_add(job->converter->batch, &job->interval);
	return 0;
}

static int convert_meta(struct conversion *job, struct prof_error *err)
{
	if (prof_chrome_event_other(job->event, "traceEvents").len)
		return prof_fail(err, PROF_JSON_SECOND_DOCUMENT);
	job->interval = (struct prof_interval){
		.kind = PROF_INTERVAL_META,
		.flags = PROF_INTERVAL_UNTIMED,
		.thread = job->thread,
		.frame = prof_frame_named(PROF_TEXT(PROF_CHROME_EVENT_META)),
	};
	make_attrs(job, 0);
	struct prof_interval *meta = &job->interval;
	job->converter->tally.is_from_chromium |=
		prof_text_starts(meta->attrs, "ph=M;cat=__metadata;");
	const struct prof_name *name = prof_chrome_given_name(meta->attrs, "thread_name");
	if (name) {
		meta->flags |= PROF_INTERVAL_NAMES_THREAD;
		meta->thread =
			prof_thread(job->thread->pid->text, job->thread->tid->text, name->text);
	}
	if (deliver(job, err) < 0)
		return -1;
	if (!(name = prof_chrome_given_name(meta->attrs, "process_name")))
		return 0;
	struct prof_buf *attrs = &job->converter->attrs;
	attrs->len = 0;
	prof_attrs_add_text(attrs, PROF_TEXT("name"), name->text);
	meta->frame = prof_frame_named(PROF_TEXT("process"));
	meta->attrs = prof_buf_text(attrs);
	return deliver(job, err);
}

/* What the events of one asynchronous operation, or of one profile, share. Never 0. */
static uint64_t id_of(const struct conversion *job, bool with_name)
{
	const struct prof_chrome_event *event = job->event;
	struct prof_text id2 = prof_chrome_event_other(event, "id2");
	uint64_t hash = prof_hash_mix(prof_hash_mix(0, prof_chrome_event_other(event, "id")), id2);
	hash = prof_hash_mix(prof_hash_mix(hash, prof_chrome_event_json(event, PROF_CHROME_CAT)),
			     prof_chrome_event_other(event, "scope"));
	if (!prof_json_find(id2, "global", NULL))
		hash = prof_hash_mix(hash, job->thread->pid->text);
	return (with_name ? prof_hash_mix(hash, job->interval.frame->name->text) : hash) | 1;
}

static int convert_mark(struct conversion *job, char phase, struct prof_error *err)
{
	struct prof_interval *interval = &job->interval;
	interval->kind = PROF_INTERVAL_POINT;
	take_name_or_default(job);
	if (job->converter->wants_attrs) {
		make_attrs(job, BIT(NAME));
		note_any_flow(job, PROF_MARK);
	}
	if (interval->flags & PROF_INTERVAL_UNTIMED)
		return deliver(job, err);
	if (phase == 's' || phase == 't' ||
	    (phase == 'f' && prof_text_is(prof_chrome_event_other(job->event, "bp"), "\"e\"")))
		interval->flags |= PROF_INTERVAL_IN_SPAN;
	bool is_begin = phase == 'b' || phase == 'S';
	if (is_begin || phase == 'e' || phase == 'F') {
		bool is_header =
			job->converter->pairs_headers && prof_chrome_is_clang_header(job->event);
		if (is_header || job->converter->pairs_async) {
			interval->kind = is_begin ? PROF_INTERVAL_BEGIN : PROF_INTERVAL_END;
			interval->group =
				is_header ? prof_hash_mix(id_of(job, false), job->thread->tid->text)
					  : id_of(job, phase == 'S' || phase == 'F');
			/* All headers have one id and one name, so equal times would mix them up.
			 */
			interval->flags =
				is_header ? PROF_INTERVAL_FIRM | PROF_INTERVAL_AS_ADDED : 0;
			return deliver(job, err);
		}
		job->converter->tally.async_begins += is_begin;
	}
	if (!strchr("PIi", phase) || !prof_chrome_is_profile_name(interval->frame->name->text))
		return deliver(job, err);
	struct prof_text args = prof_chrome_event_json(job->event, PROF_CHROME_ARGS);
	if ((job->converter->wants_verbatim ||
	     !prof_chrome_is_verbatim_event(phase == 'P', args)) &&
	    deliver(job, err) < 0)
		return -1;
	interval->kind = PROF_INTERVAL_ASIDE;
	interval->attrs = args;
	interval->group = id_of(job, false);
	return deliver(job, err);
}

/* A B or E event. */
static inline int convert_edge(struct conversion *job, bool is_begin, struct prof_error *err)
{
	struct prof_interval *interval = &job->interval;
	note_rounding(&job->converter->tally, interval->times.start);
	int has_reading = read_time(job, PROF_CHROME_TTS, &interval->readings.start, err);
	if (has_reading < 0)
		return -1;
	if (has_reading) {
		interval->flags |= PROF_INTERVAL_START_READING;
		job->left &= ~BIT(TTS);
	}
	interval->kind = is_begin ? PROF_INTERVAL_BEGIN : PROF_INTERVAL_END;
	if (is_begin)
		take_name_or_default(job);
	else
		interval->frame = take_name(job);
	if (job->converter->wants_attrs) {
		bool is_odd = job->event->other_count ||
			      (is_begin && !(job->event->present & BIT(NAME))) ||
			      job->left & ~(BIT(PH) | BIT(CAT) | BIT(ARGS));
		if (!is_odd)
			job->left &= ~BIT(PH);
		make_attrs(job, BIT(NAME));
		if (is_begin)
			note_any_flow(job, PROF_ENTER);
	}
	return deliver(job, err);
}

static inline int take_span_readings(struct conversion *job, struct prof_error *err)
{
	struct prof_times *readings = &job->interval.readings;
	int has_length = read_time(job, PROF_CHROME_TDUR, &readings->end, err);
	if (has_length <= 0)
		return has_length;
	int has_start = read_time(job, PROF_CHROME_TTS, &readings->start, err);
	if (has_start < 0)
		return -1;
	if (!has_start)
		readings->start = prof_num_of(0);
	if (!prof_num_add(&readings->end, readings->start))
		return fail_range(PROF_CHROME_TDUR, err);
	job->interval.flags |= PROF_INTERVAL_START_READING | PROF_INTERVAL_END_READING;
	job->left &= ~(BIT(TDUR) | (has_start ? BIT(TTS) : 0));
	return 0;
}

/* An X event. */
static inline int convert_span(struct conversion *job, struct prof_error *err)
{
	struct prof_interval *interval = &job->interval;
	struct prof_chrome_tally *tally = &job->converter->tally;
	struct prof_num length;
	int has_length = read_time(job, PROF_CHROME_DUR, &length, err);
	if (has_length < 0)
		return -1;
	if (!has_length || length.whole < 0) {
		tally->negative_spans += !!(job->event->present & BIT(DUR));
		return convert_mark(job, 'X', err);
	}
	enum prof_chrome_sense sense = prof_chrome_sense_of(job->event);
	if (sense == PROF_CHROME_NO_WORK)
		return convert_mark(job, 'X', err);
	if (sense == PROF_CHROME_GPU_WORK)
		interval->flags |= PROF_INTERVAL_LEAF;
	if (!prof_num_add(&interval->times.end, length))
		return fail_range(PROF_CHROME_DUR, err);
	if (take_span_readings(job, err) < 0)
		return -1;
	note_rounding(tally, interval->times.start);
	note_rounding(tally, length);
	interval->kind = PROF_INTERVAL_SPAN;
	job->left &= ~BIT(DUR);
	take_name_or_default(job);
	if (job->converter->wants_attrs) {
		make_attrs(job, BIT(NAME) | (interval->flags & PROF_INTERVAL_END_READING ? BIT(TTS)
											 : 0));
		note_any_flow(job, PROF_ENTER);
		if (sense == PROF_CHROME_GPU_WORK &&
		    prof_text_holds(interval->attrs, PROF_CHROME_SEQUENCE_ARG))
			job->converter->flow_events->on_spans = true;
	}
	return deliver(job, err);
}

int prof_chrome_convert(struct prof_chrome_converter *converter,
			const struct prof_chrome_event *event, struct prof_error *err)
{
	struct conversion job;
	converter->tally.events++;
	job.converter = converter;
	job.event = event;
	job.thread = find_thread(converter, event);
	job.left = event->present & ~(job.thread->pid->text.len ? BIT(PID) : 0) &
		   ~(job.thread->tid->text.len ? BIT(TID) : 0);

	struct prof_text letters = text_of(event, PROF_CHROME_PH, &converter->scratch);
	char phase = (char)(letters.len == 1 && *letters.data ? *letters.data : '?');
	if (phase == 'M' || !(event->present & BIT(PH)))
		return convert_meta(&job, err);

	struct prof_interval *interval = &job.interval;
	interval->group = interval->end_attrs_len = interval->flags = 0;
	interval->thread = job.thread;
	interval->frame = NULL;
	interval->attrs = PROF_TEXT("");
	struct prof_num time;
	int is_timed = read_time(&job, PROF_CHROME_TS, &time, err);
	if (is_timed < 0)
		return -1;
	if (!is_timed) {
		converter->tally.untimed_spans += phase == 'B' || phase == 'E' || phase == 'X';
		interval->flags = PROF_INTERVAL_UNTIMED;
		interval->times = (struct prof_times){ 0 };
		return convert_mark(&job, phase, err);
	}
	interval->times = (struct prof_times){ time, time };
	job.left &= ~BIT(TS);
	if ((phase == 'B' || phase == 'E') && !prof_chrome_is_our_sample(event))
		return convert_edge(&job, phase == 'B', err);
	return phase == 'X' ? convert_span(&job, err) : convert_mark(&job, phase, err);
}

void prof_chrome_tally_add(struct prof_chrome_tally *tally, const struct prof_chrome_tally *later)
{
	if (!tally->malformed && later->malformed)
		tally->first_fault = later->first_fault;
	tally->rounding = PROF_MIN(tally->rounding, later->rounding);
	tally->is_from_chromium |= later->is_from_chromium;
	tally->events += later->events;
	tally->async_begins += later->async_begins;
	tally->untimed_spans += later->untimed_spans;
	tally->negative_spans += later->negative_spans;
	tally->malformed += later->malformed;
}

void prof_chrome_converter_free(struct prof_chrome_converter *converter)
{
	prof_buf_free(&converter->attrs);
	prof_buf_free(&converter->scratch);
	prof_buf_free(&converter->key_scratch);
}
