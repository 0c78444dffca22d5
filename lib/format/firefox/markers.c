#include "format/firefox/markers.h"

#include "base/quote.h"
#include "format/json-frame.h"
#include "record/anonymous.h"
#include "record/attrs.h"

enum phase {
	INSTANT,
	INTERVAL,
	INTERVAL_START,
	INTERVAL_END
};

static const struct prof_name *type_of(struct prof_text data)
{
	const struct prof_name *type = NULL;
	struct prof_json json;
	if (!prof_json_find(data, "type", &data))
		return NULL;
	prof_json_open_text(&json, data, 0);
	prof_json_name(&json, &type, &(struct prof_error){ 0 });
	prof_json_close(&json);
	return type;
}

/* Indexes mean nothing outside the file: those of strings are looked up, and stacks left out. */
static int spell_data(struct prof_fx_markers *markers, const struct prof_fx_process *process,
		      const struct prof_fx_thread *thread, struct prof_error *err)
{
	struct prof_text data = prof_buf_text(&markers->data), text;
	const struct prof_name *type = type_of(data);
	struct prof_buf *args = &markers->args;
	struct prof_json json;
	prof_json_open_text(&json, data, 0);
	args->len = 0;
	int more = prof_json_object(&json, err);
	while (more >= 0 && (more = prof_json_member(&json, &text, err)) > 0) {
		const struct prof_name *key = prof_name(text);
		if ((more = prof_json_raw(&json, &text, err)) < 0 ||
		    prof_text_is(key->text, "stack") || prof_text_is(key->text, "cause"))
			continue;
		prof_buf_putc(args, args->len ? ',' : '{');
		prof_quote_json(args, key->text);
		prof_buf_putc(args, ':');
		int64_t index;
		if (type &&
		    prof_map_get(&markers->profile->string_fields,
				 prof_map_pair(type->id, key->id)) &&
		    prof_parse_int(text, &index))
			prof_quote_json(args, prof_fx_string(process, thread, index));
		else
			prof_json_compact(args, text);
	}
	prof_json_close(&json);
	if (args->len) {
		prof_buf_putc(args, '}');
		prof_attrs_add_json(&markers->attrs, PROF_TEXT("args"), prof_buf_text(args));
	}
	return more;
}

static enum prof_interval_kind kind_of(const int64_t cells[FX_KEYS])
{
	int64_t phase = prof_fx_whole(cells[FX_PHASE]);
	if (phase == INTERVAL_START)
		return PROF_INTERVAL_BEGIN;
	if (phase == INTERVAL_END)
		return PROF_INTERVAL_END;
	return phase == INTERVAL && cells[FX_END_TIME] >= cells[FX_TIME] ? PROF_INTERVAL_SPAN
									 : PROF_INTERVAL_POINT;
}

int prof_fx_markers_add(struct prof_fx_markers *markers, const struct prof_fx_process *process,
			struct prof_fx_thread *from, const struct prof_thread *thread,
			int64_t shift, struct prof_error *err)
{
	struct prof_fx_table *table = &from->tables[FX_MARKERS];
	markers->thread_count++;
	for (uint64_t row = 0; row < table->length; row++) {
		int64_t cells[FX_KEYS];
		markers->data.len = markers->attrs.len = 0;
		if (prof_fx_table_take(table, &markers->profile->store, FX_TIME, FX_NAME, cells,
				       &markers->data, err) < 0 ||
		    (markers->data.len && spell_data(markers, process, from, err) < 0))
			return prof_error_at(err, PROF_PLACE_BYTE, table->offset);
		struct prof_text name =
			prof_fx_string(process, from, prof_fx_whole(cells[FX_NAME]));
		struct prof_interval interval = {
			.kind = kind_of(cells),
			.thread = thread,
			.frame = &(name.len ? prof_name(name) : prof_name_anonymous(NULL, 0))->bare,
			.attrs = prof_buf_text(&markers->attrs),
		};
		int64_t start = cells[interval.kind == PROF_INTERVAL_END ? FX_END_TIME : FX_TIME];
		int64_t end = interval.kind == PROF_INTERVAL_SPAN ? cells[FX_END_TIME] : start;
		if (start == FX_NULL ||
		    __builtin_add_overflow(start, shift, &interval.times.start.whole) ||
		    __builtin_add_overflow(end, shift, &interval.times.end.whole))
			return prof_fail_byte(err, table->offset,
					      "a marker's time is missing or too large");
		/* A start and its end need not nest among other markers. */
		if (prof_is_edge(&interval))
			interval.group = prof_map_pair(markers->thread_count,
						       (uint32_t)prof_fx_whole(cells[FX_NAME]));
		if (prof_timeline_add(&markers->timeline, &interval, err) < 0)
			return -1;
	}
	return 0;
}

void prof_fx_markers_free(struct prof_fx_markers *markers)
{
	prof_timeline_free(&markers->timeline);
	prof_buf_free(&markers->data);
	prof_buf_free(&markers->args);
	prof_buf_free(&markers->attrs);
}
