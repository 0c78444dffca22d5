#include "format/chrome/counter.h"

#include "base/json.h"
#include "record/attrs.h"

/* The search for a repeated series is quadratic. Later ones stay in `args`. */
#define MAX_SERIES 255

/* Some writers quote the number. */
static bool parse_amount(struct prof_text json, struct prof_num *amount)
{
	if (prof_text_skip(&json, "\""))
		json.len--;
	return prof_num_parse(json, 0, amount) < PROF_PARSE_RANGE;
}

static void add_value(struct prof_chrome_counter *counter, struct prof_record *mark,
		      struct prof_num amount)
{
	const struct prof_metric *metric =
		prof_metric(prof_buf_text(&counter->name), PROF_TEXT("count"));
	uint32_t place = 0;
	while (place < mark->value_count && counter->values[place].metric != metric)
		place++;
	if (place == MAX_SERIES || !PROF_GROW(counter->values, counter->capacity, place + 1))
		return;
	counter->values[place] = (struct prof_value){ metric, amount };
	mark->values = counter->values;
	mark->value_count += place == mark->value_count;
}

void prof_chrome_read_counter(struct prof_chrome_counter *counter, struct prof_record *mark)
{
	if (mark->value_count || !mark->depth || !prof_text_starts(mark->attrs, "ph=C;"))
		return;
	struct prof_buf *name = &counter->name;
	struct prof_text id = prof_attrs_text(mark->attrs, "id", &counter->scratch), key, value;
	name->len = 0;
	prof_buf_put_text(name, mark->stack[mark->depth - 1]->name->text);
	prof_buf_put(name, " ", id.len > 0);
	prof_buf_put_text(name, id);
	prof_buf_puts(name, ": ");
	size_t prefix_len = name->len;

	struct prof_text args = prof_attrs_text(mark->attrs, "args", &counter->scratch);
	struct prof_error ignored;
	struct prof_json json;
	if (!args.len)
		return;
	prof_json_open_text(&json, args, 0);
	for (bool is_sound = prof_json_object(&json, &ignored) == 0;
	     is_sound && prof_json_member(&json, &key, &ignored) > 0;) {
		struct prof_num amount;
		name->len = prefix_len;
		prof_buf_put_text(name, key);
		is_sound = prof_json_raw(&json, &value, &ignored) == 0;
		if (is_sound && parse_amount(value, &amount))
			add_value(counter, mark, amount);
	}
	prof_json_close(&json);
}

void prof_chrome_counter_free(struct prof_chrome_counter *counter)
{
	free(counter->values);
	prof_buf_free(&counter->name);
	prof_buf_free(&counter->scratch);
}
