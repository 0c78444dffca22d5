#include "format/perf-event.h"

static bool is_kind_of_core(struct prof_text pmu)
{
	static const char *const prefixes[] = { "cpu_", "armv7_", "armv8_", "armv9_", "apple_" };
	for (size_t i = 0; i < PROF_COUNT_OF(prefixes); i++)
		if (prof_text_starts(pmu, prefixes[i]))
			return true;
	return false;
}

/* Such terms may differ between kinds of core, and do not change what is counted. */
static bool says_how_to_sample(struct prof_text term)
{
	static const char *const keys[] = { "period",	 "freq",       "time",	    "call-graph",
					    "max-stack", "stack-size", "overwrite", "no-overwrite",
					    "inherit",	 "no-inherit" };
	struct prof_text key = prof_text_cut(&term, '=');
	for (size_t i = 0; i < PROF_COUNT_OF(keys); i++)
		if (prof_text_is(key, keys[i]))
			return true;
	return false;
}

/* PMU/NAME,TERMS/MODIFIERS becomes NAME:MODIFIERS or NAME/TERMS/MODIFIERS, which is how perf spells
 * it where all cores are alike. A raw event has no NAME, and gets "cpu". */
const struct prof_name *prof_perf_event_on_any_core(const struct prof_name *event)
{
	struct prof_text modifiers = event->text, pmu = prof_text_cut(&modifiers, '/');
	struct prof_text terms = prof_text_cut(&modifiers, '/'), base = { 0 };
	if (!modifiers.data || !is_kind_of_core(pmu))
		return event;
	struct prof_buf kept = { 0 }, name = { 0 };
	while (terms.data) {
		struct prof_text term = prof_text_cut(&terms, ',');
		if (!term.len || says_how_to_sample(term))
			continue;
		if (!base.len && !kept.len && !prof_text_holds(term, "=")) {
			base = term;
		} else {
			prof_buf_putc(&kept, kept.len ? ',' : '/');
			prof_buf_put_text(&kept, term);
		}
	}
	prof_text_skip(&modifiers, ":");
	prof_buf_put_text(&name, base.len ? base : PROF_TEXT("cpu"));
	prof_buf_put_text(&name, prof_buf_text(&kept));
	prof_buf_puts(&name, kept.len ? "/" : modifiers.len ? ":" : "");
	prof_buf_put_text(&name, modifiers);
	event = prof_name(prof_buf_text(&name));
	prof_buf_free(&kept);
	prof_buf_free(&name);
	return event;
}

bool prof_perf_event_is_time(struct prof_text event)
{
	prof_text_skip(&event, "software/");
	return (prof_text_skip(&event, "cpu-clock") || prof_text_skip(&event, "task-clock") ||
		prof_text_skip(&event, PROF_PERF_OFF_CPU)) &&
	       (!event.len || strchr(":/,", event.data[0]));
}

static const struct prof_metric *samples_of(const struct prof_name *event)
{
	struct prof_buf name = { 0 };
	prof_buf_puts(&name, "samples/");
	prof_buf_put_text(&name, event->text);
	const struct prof_metric *metric = prof_metric(prof_buf_text(&name), PROF_TEXT("count"));
	prof_buf_free(&name);
	return metric;
}

static void add(struct prof_perf_values *values, const struct prof_metric *metric)
{
	if (!values->count || values->list[0].metric != metric)
		values->list[values->count++] = (struct prof_value){ metric, prof_num_of(1) };
}

struct prof_perf_values prof_perf_values_of(const struct prof_name *event,
					    const struct prof_name *on_any_core, bool is_time,
					    bool is_main)
{
	struct prof_perf_values values = { 0 };
	struct prof_text unit = is_time ? PROF_TEXT("ns") : PROF_TEXT("count");
	add(&values, prof_metric(on_any_core->text, unit));
	add(&values, prof_metric(event->text, unit));
	values.period_count = values.count;
	add(&values, is_main ? prof_metric_samples() : samples_of(on_any_core));
	if (event != on_any_core)
		add(&values, samples_of(event));
	return values;
}

#define LOST "perf lost events while recording"
#define OF_SAMPLES "of=samples;remedy=record with a larger -m or a lower -F"

int prof_perf_put_lost(struct prof_sink *sink, const char *file, uint64_t count,
		       struct prof_error *err)
{
	return prof_put_warning_with(sink, file, "lost", count, LOST, OF_SAMPLES, err);
}

static const char *upgrade(const struct prof_record *meta, struct prof_buf *attrs)
{
	if (!prof_meta_is(meta, "warning") || !prof_text_holds(meta->attrs, "text=" LOST) ||
	    prof_text_holds(meta->attrs, OF_SAMPLES))
		return NULL;
	prof_buf_put_text(attrs, meta->attrs);
	prof_attrs_append(attrs, PROF_TEXT(OF_SAMPLES));
	return "warning";
}

const struct prof_dialect prof_perf_dialect = { .upgrade = upgrade };
