#include "format/chrome/inputs.h"

#include "base/quote.h"
#include "record/attr-path.h"
#include "record/inputs.h"
#include "record/meta.h"

#define PART_KEY "profPart"

int prof_chrome_read_input_member(struct prof_sink *sink, struct prof_text key,
				  struct prof_text value, struct prof_error *err)
{
	bool is_part = prof_text_is(key, PART_KEY);
	if (!is_part && !prof_text_is(key, "distributedInfo"))
		return 0;
	struct prof_buf attrs = { 0 };
	struct prof_attr_search name = { 0 }, number = { 0 };
	prof_attrs_add_json(&attrs, PROF_TEXT("it"), value);
	struct prof_text it = prof_buf_text(&attrs);
	uint64_t rank;
	int result = 0;
	if (is_part && prof_attr_search(&name, it, PROF_TEXT("it.name")) &&
	    prof_attr_search(&number, it, PROF_TEXT("it.part")))
		result = prof_put_input_part(sink, name.value, number.value, err) < 0 ? -1 : 1;
	else if (!is_part && prof_attr_search(&number, it, PROF_TEXT("it.rank")) &&
		 prof_parse_uint(number.value, &rank))
		result = prof_put_input_rank(sink, rank, err);
	prof_attr_search_free(&name);
	prof_attr_search_free(&number);
	prof_buf_free(&attrs);
	return result;
}

void prof_chrome_note_input(struct prof_buf *member, const struct prof_record *meta, bool is_first)
{
	struct prof_attr part;
	if (!is_first)
		member->len = 0;
	if (!is_first || !prof_meta_is(meta, "input") ||
	    !prof_attrs_find(meta->attrs, "part", &part))
		return;
	struct prof_buf scratch = { 0 };
	member->len = 0;
	prof_buf_puts(member, ",\"" PART_KEY "\":{\"name\":");
	prof_quote_json(member, prof_attrs_text(meta->attrs, "name", &scratch));
	prof_buf_puts(member, ",\"part\":");
	prof_quote_json(member, prof_unescape(part.value, &scratch));
	prof_buf_putc(member, '}');
	prof_buf_free(&scratch);
}
