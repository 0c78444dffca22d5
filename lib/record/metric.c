#include "record/metric.h"

#include "base/unit.h"
#include "record/escape.h"
#include "record/interned.h"

static const char lost_column[PROF_PADDING];
static const struct prof_metric lost_metric = {
	&prof_lost_name, &prof_lost_name, 0, { lost_column, 0 }
};

static bool complete_metric(void *item, struct prof_text key, uint32_t number)
{
	(void)key;
	struct prof_metric *metric = item;
	struct prof_buf column = { 0 };
	metric->id = number;
	prof_escape(&column, metric->name->text, PROF_ESCAPE_SEMICOLON);
	prof_buf_putc(&column, ':');
	prof_escape(&column, metric->unit->text, PROF_ESCAPE_SEMICOLON | PROF_ESCAPE_COLON);
	return prof_interned_keep(&column, &metric->column);
}

struct prof_pool prof_metric_pool = { .item_size = sizeof(struct prof_metric),
				      .complete = complete_metric };

static const struct prof_metric *intern(const struct prof_name *name, const struct prof_name *unit)
{
	const struct prof_name *key[] = { name, unit };
	const struct prof_metric *metric =
		prof_pool_intern(&prof_metric_pool, key, sizeof key, NULL);
	return metric ? metric : &lost_metric;
}

const struct prof_metric *prof_metric(struct prof_text name, struct prof_text unit)
{
	return intern(prof_name(name), prof_name(unit));
}

const struct prof_metric *prof_metric_parse(struct prof_text column)
{
	const char *colon = column.len ? memrchr(column.data, ':', column.len) : NULL;
	struct prof_text unit_text = PROF_TEXT("");
	if (colon) {
		unit_text = prof_text_between(colon + 1, column.data + column.len);
		column = prof_text_between(column.data, colon);
	}
	struct prof_buf scratch = { 0 };
	const struct prof_name *name = prof_name(prof_unescape(column, &scratch));
	const struct prof_name *unit = prof_name(prof_unescape(unit_text, &scratch));
	prof_buf_free(&scratch);
	return intern(name, unit);
}

const struct prof_metric *prof_metric_time(void)
{
	return prof_metric(PROF_TEXT("time"), PROF_TEXT("ns"));
}

const struct prof_metric *prof_metric_samples(void)
{
	return prof_metric(PROF_TEXT("samples"), PROF_TEXT("count"));
}

int64_t prof_metric_nanoseconds(const struct prof_metric *metric)
{
	const struct prof_unit *unit = prof_unit_find(metric->unit->text);
	return unit && unit->dimension == PROF_TIME ? unit->factor : 0;
}

bool prof_metric_is(const struct prof_metric *metric, const char *wanted)
{
	return prof_text_is(metric->name->text, wanted) || prof_text_is(metric->column, wanted);
}

static bool is_plain_count(const struct prof_name *unit)
{
	return !unit->text.len || prof_text_is(unit->text, "count");
}

int prof_value_convert(struct prof_value *value, const struct prof_metric *to,
		       struct prof_error *err)
{
	const struct prof_metric *from = value->metric;
	value->metric = to;
	if (from->unit == to->unit || (is_plain_count(from->unit) && is_plain_count(to->unit)))
		return 0;
	const struct prof_unit *old = prof_unit_find(from->unit->text);
	const struct prof_unit *new = prof_unit_find(to->unit->text);
	if (!old || !new || old->dimension != new->dimension)
		return prof_fail(err, "the metrics %.*s and %.*s have units that cannot be added",
				 PROF_QUOTE(to->column), PROF_QUOTE(from->column));
	return prof_num_scale(&value->amount, old->factor, new->factor) ? 0
									: prof_fail_overflow(err);
}
