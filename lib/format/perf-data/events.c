#include "format/perf-data/events.h"

#include <inttypes.h>

static bool is_software(const struct perf_event_attr *attr, uint64_t config)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == config;
}

int prof_perf_events_add(struct prof_perf_events *events, struct prof_text attr,
			 struct prof_text ids, struct prof_error *err)
{
	if (attr.len < PERF_ATTR_SIZE_VER0)
		return prof_fail(err, "an event's attributes are too short");
	if (!PROF_GROW(events->list, events->capacity, events->count + 1))
		return prof_fail_memory(err);
	struct perf_event_attr *added = &events->list[events->count++].attr;
	memcpy(added, attr.data, PROF_MIN(attr.len, sizeof *added));
	events->sampled += !is_software(added, PERF_COUNT_SW_DUMMY);

	struct prof_perf_fields fields = prof_perf_fields_of(ids);
	for (size_t i = 0; i < ids.len / sizeof(uint64_t); i++)
		prof_map_put(&events->by_id, prof_perf_u64(&fields), events->count);
	if (added->sample_type & PERF_SAMPLE_BRANCH_STACK &&
	    added->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
		return prof_perf_refuse(err, "--call-graph lbr");
	return 0;
}

void prof_perf_events_free(struct prof_perf_events *events)
{
	free(events->list);
	prof_map_free(&events->by_id);
}

struct prof_perf_event *prof_perf_event_with_id(const struct prof_perf_events *events, uint64_t id)
{
	uint64_t number = prof_map_get(&events->by_id, id);
	return number ? &events->list[number - 1] : NULL;
}

/* The 64-bit field that follows those of `others` that are present. A sample's fields are counted
 * from its start; other records end in a few of them, which are counted from the end. */
static uint64_t field_past(const struct prof_perf_record *record, uint64_t others)
{
	struct prof_text body = prof_perf_body(record);
	uint64_t value = 0;
	size_t skipped = __builtin_popcountll(others) * sizeof value;
	if (skipped + sizeof value > body.len)
		return 0;
	bool is_sample = record->header.type == PERF_RECORD_SAMPLE;
	memcpy(&value, body.data + (is_sample ? skipped : body.len - skipped - sizeof value),
	       sizeof value);
	return value;
}

struct prof_perf_event *prof_perf_event_of(const struct prof_perf_events *events,
					   const struct prof_perf_record *record)
{
	if (events->count <= 1)
		return events->list;
	/* perf sees to it that all events have their id in the same place. */
	uint64_t type = events->list->attr.sample_type, others = 0;
	bool is_sample = record->header.type == PERF_RECORD_SAMPLE;
	if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return events->sampled == 1 ? events->list : NULL;
	if (!(type & PERF_SAMPLE_IDENTIFIER))
		others = is_sample ? PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
					     PERF_SAMPLE_ADDR
				   : PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	uint64_t id = field_past(record, type & others);
	/* The records that perf makes up have the id 0. */
	return id ? prof_perf_event_with_id(events, id) : events->list;
}

uint64_t prof_perf_time_of(const struct prof_perf_event *event,
			   const struct prof_perf_record *record)
{
	if (!event->attr.sample_id_all || !(event->attr.sample_type & PERF_SAMPLE_TIME))
		return 0;
	uint64_t others = record->header.type == PERF_RECORD_SAMPLE
				  ? PERF_SAMPLE_IP | PERF_SAMPLE_TID
				  : PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	uint64_t time =
		field_past(record, event->attr.sample_type & (others | PERF_SAMPLE_IDENTIFIER));
	return time == UINT64_MAX ? 0 : time;
}

static void put_base_name(struct prof_buf *name, const struct perf_event_attr *attr)
{
	static const char *const hardware[] = {
		"cycles",
		"instructions",
		"cache-references",
		"cache-misses",
		"branches",
		"branch-misses",
		"bus-cycles",
		"stalled-cycles-frontend",
		"stalled-cycles-backend",
		"ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy",
	};
	uint64_t config = attr->config;
	if (attr->type == PERF_TYPE_HARDWARE && config < PROF_COUNT_OF(hardware))
		prof_buf_puts(name, hardware[config]);
	else if (attr->type == PERF_TYPE_SOFTWARE && config < PROF_COUNT_OF(software))
		prof_buf_puts(name, software[config]);
	else
		prof_buf_printf(name, "type%" PRIu32 "/0x%" PRIx64 "/", (uint32_t)attr->type,
				config);
}

/* Spelled as perf does, where H and G appear only if they differ from what the rest implies. */
static void put_modifiers(struct prof_buf *name, const struct perf_event_attr *attr)
{
	bool by_level = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
	bool by_host = attr->exclude_host || attr->exclude_guest == (by_level || attr->precise_ip);
	size_t plain = name->len;
	prof_buf_printf(name, ":%s%s%s%.*s%s%s", by_level && !attr->exclude_kernel ? "k" : "",
			by_level && !attr->exclude_user ? "u" : "",
			by_level && !attr->exclude_hv ? "h" : "", (int)attr->precise_ip, "ppp",
			by_host && !attr->exclude_host ? "H" : "",
			by_host && !attr->exclude_guest ? "G" : "");
	if (name->len == plain + 1)
		name->len = plain;
}

static const struct prof_name *make_name(const struct perf_event_attr *attr)
{
	struct prof_buf made = { 0 };
	put_base_name(&made, attr);
	put_modifiers(&made, attr);
	const struct prof_name *name = prof_name(prof_buf_text(&made));
	prof_buf_free(&made);
	return name;
}

static const struct prof_name *name_on_any_core(const struct prof_perf_event *event)
{
	if (event->name)
		return prof_perf_event_on_any_core(event->name);
	/* The upper half of a generic event's config says which kind of core counts it. */
	struct perf_event_attr attr = event->attr;
	if (attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE)
		attr.config &= UINT32_MAX;
	return make_name(&attr);
}

static bool has_one_event(struct prof_perf_events *events)
{
	for (; events->compared < events->count; events->compared++) {
		const struct prof_perf_event *event = &events->list[events->compared];
		if (is_software(&event->attr, PERF_COUNT_SW_DUMMY))
			continue;
		const struct prof_name *name = name_on_any_core(event);
		if (!events->first_name)
			events->first_name = name;
		events->has_other_names |= name != events->first_name;
	}
	return !events->has_other_names;
}

void prof_perf_event_prepare(struct prof_perf_events *events, struct prof_perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	const struct prof_name *name = event->name ? event->name : make_name(attr);
	bool is_clock = is_software(attr, PERF_COUNT_SW_CPU_CLOCK) ||
			is_software(attr, PERF_COUNT_SW_TASK_CLOCK);
	bool is_only = has_one_event(events);
	event->is_off_cpu = is_software(attr, PERF_COUNT_SW_BPF_OUTPUT) &&
			    prof_text_starts(name->text, PROF_PERF_OFF_CPU);
	/* The kernel turns a clock's frequency into one period. Another event's keeps changing. */
	event->period = !attr->freq ? attr->sample_period
			: is_clock  ? prof_perf_clock_period(attr->sample_freq)
				    : 1;
	struct prof_perf_values *values = &event->values;
	*values = prof_perf_values_of(name, name_on_any_core(event), is_clock || event->is_off_cpu,
				      is_only);
	/* Where the names are our own making, one count is there that does not depend on them. */
	if (!event->name && !is_only)
		values->list[values->count++] =
			(struct prof_value){ prof_metric_samples(), prof_num_of(1) };
}
