#include "format/chrome/overlays.h"

#include "base/quote.h"
#include "trace/counter.h"

void prof_chrome_put_counter(struct prof_chrome_overlays *overlays,
			     struct prof_chrome_writer *writer, const struct prof_record *rec,
			     const struct prof_value *value, const struct prof_thread *thread)
{
	struct prof_buf *text = &overlays->text;
	text->len = 0;
	prof_buf_puts(text, ",\"name\":");
	prof_quote_json(text, prof_counter_of(rec, value, &overlays->scratch)->name->text);
	/* Viewers keep a process's counters apart by name and id, not by thread. */
	prof_buf_puts(text, ",\"ph\":\"C\",\"id\":");
	prof_quote_json(text, thread->tid->text);
	prof_buf_puts(text, ",\"args\":{");
	struct prof_text unit = value->metric->unit->text;
	prof_quote_json(text, unit.len ? unit : PROF_TEXT("value"));
	prof_buf_putc(text, ':');
	prof_buf_put_num(text, value->amount);
	prof_buf_putc(text, '}');
	prof_chrome_write_members(writer, text, thread, &rec->time);
}

void prof_chrome_overlays_free(struct prof_chrome_overlays *overlays)
{
	prof_buf_free(&overlays->text);
	prof_buf_free(&overlays->scratch);
}
