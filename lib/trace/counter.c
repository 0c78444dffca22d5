#include "trace/counter.h"

#include "base/find.h"
#include "record/attrs.h"

const struct prof_metric *prof_counter_of(const struct prof_record *rec,
					  const struct prof_value *value, struct prof_buf *scratch)
{
	if (rec->kind != PROF_MARK || !prof_find_word(rec->attrs, "scope"))
		return value->metric;
	struct prof_text scope = prof_attrs_text(rec->attrs, "scope", scratch);
	if (!scope.len)
		return value->metric;
	struct prof_buf name = { 0 };
	prof_buf_put_text(&name, value->metric->name->text);
	prof_buf_puts(&name, " of ");
	prof_buf_put_text(&name, scope);
	const struct prof_metric *metric =
		prof_metric(prof_buf_text(&name), value->metric->unit->text);
	prof_buf_free(&name);
	return metric;
}
