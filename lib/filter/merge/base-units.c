#include "filter/merge/base-units.h"

#include "base/unit.h"
#include "record/meta.h"

struct base_units {
	struct prof_sink sink;
	const struct prof_metric **by_metric;
	struct prof_value *values;
	size_t metric_capacity, value_capacity;
};

const struct prof_metric *prof_metric_in_base_unit(const struct prof_metric *metric)
{
	const struct prof_unit *unit = prof_unit_find(metric->unit->text);
	if (!unit && metric->unit->text.len)
		return metric;
	const char *base = !unit ? "count" : unit->dimension == PROF_TIME ? "ns" : "bytes";
	return prof_metric(metric->name->text, prof_text_of(base));
}

static int convert(struct base_units *self, const struct prof_record *rec, struct prof_error *err)
{
	if (!PROF_GROW(self->values, self->value_capacity, rec->value_count))
		return prof_fail_memory(err);
	for (uint32_t i = 0; i < rec->value_count; i++) {
		const struct prof_metric *metric = rec->values[i].metric;
		if (!PROF_GROW(self->by_metric, self->metric_capacity, (size_t)metric->id + 1))
			return prof_fail_memory(err);
		if (!self->by_metric[metric->id])
			self->by_metric[metric->id] = prof_metric_in_base_unit(metric);
		self->values[i] = rec->values[i];
		if (prof_value_convert(&self->values[i], self->by_metric[metric->id], err))
			return -1;
	}
	struct prof_record converted = *rec;
	converted.values = self->values;
	return prof_sink_put(self->sink.next, &converted, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct base_units *self = (struct base_units *)sink;
	if (rec->kind == PROF_META && prof_meta_is(rec, "metric")) {
		const struct prof_metric *declared = prof_meta_metric(rec);
		const struct prof_metric *base = prof_metric_in_base_unit(declared);
		if (base != declared)
			return prof_put_meta_metric(sink->next, base, err);
	}
	for (uint32_t i = 0; i < rec->value_count; i++) {
		const struct prof_metric *metric = rec->values[i].metric;
		if (metric->id >= self->metric_capacity || self->by_metric[metric->id] != metric)
			return convert(self, rec, err);
	}
	return prof_sink_put(sink->next, rec, err);
}

static void release(struct prof_sink *sink)
{
	struct base_units *self = (struct base_units *)sink;
	free(self->by_metric);
	free(self->values);
}

struct prof_sink *prof_base_units_new(struct prof_sink *next)
{
	const struct prof_sink methods = { .put = put, .release = release };
	return prof_filter_new(sizeof(struct base_units), &methods, next);
}
