#include "format/chrome/overlays.h"

#include "base/quote.h"

static void put_key_part(struct prof_buf *key, struct prof_text part)
{
	prof_buf_put(key, &part.len, sizeof part.len);
	prof_buf_put_text(key, part);
}

/* Makes the key of the message's channel in overlays->text. False if the other side is unknown. */
static bool name_channel(struct prof_chrome_overlays *overlays, const struct prof_record *mark,
			 struct prof_text own, bool is_send)
{
	struct prof_text rest = prof_attrs_text(mark->attrs, "peer", &overlays->scratch);
	if (!rest.data)
		return false;
	struct prof_text peer = prof_text_cut(&rest, '/');
	overlays->text.len = 0;
	put_key_part(&overlays->text, is_send ? own : peer);
	put_key_part(&overlays->text, is_send ? peer : own);
	put_key_part(&overlays->text, prof_attrs_text(mark->attrs, "comm", &overlays->scratch));
	put_key_part(&overlays->text, prof_attrs_text(mark->attrs, "tag", &overlays->scratch));
	return true;
}

/* Messages on one channel do not overtake each other, so its nth send is its nth receive, in
 * whichever order the two reach us. */
int prof_chrome_put_flow(struct prof_chrome_overlays *overlays, struct prof_chrome_writer *writer,
			 const struct prof_record *mark, const struct prof_thread *thread,
			 struct prof_error *err)
{
	struct prof_text name = prof_name_text(mark->depth ? mark->stack[0]->name : NULL);
	bool is_send = prof_text_is(name, "MpiSend") || prof_text_is(name, "MpiIsend");
	if ((!is_send && !prof_text_is(name, "MpiRecv") && !prof_text_is(name, "MpiIrecv")) ||
	    !name_channel(overlays, mark, thread->pid->text, is_send))
		return 0;
	struct prof_buf *text = &overlays->text;
	uint32_t channel = prof_set_add(&overlays->channels, prof_buf_string(text), text->len);
	if (channel == PROF_SET_NONE ||
	    !PROF_GROW(overlays->traffic, overlays->capacity, channel + 1))
		return prof_fail_memory(err);
	struct prof_chrome_traffic *traffic = &overlays->traffic[channel];
	text->len = 0;
	prof_buf_puts(text, ",\"name\":\"message\",\"cat\":\"mpi\",\"ph\":");
	prof_buf_puts(text, is_send ? "\"s\"" : "\"f\",\"bp\":\"e\"");
	/* In quotes, since a viewer's numbers may be doubles. */
	prof_buf_puts(text, ",\"id\":\"0x");
	prof_buf_put_hex(text, (uint64_t)channel << 32 |
				       (is_send ? traffic->sent++ : traffic->received++));
	prof_buf_putc(text, '"');
	prof_chrome_write_members(writer, text, thread, &mark->time);
	return 0;
}

void prof_chrome_put_counter(struct prof_chrome_overlays *overlays,
			     struct prof_chrome_writer *writer, const struct prof_record *rec,
			     const struct prof_value *value, const struct prof_thread *thread)
{
	struct prof_buf *text = &overlays->text, *name = &overlays->name;
	text->len = name->len = 0;
	prof_buf_put_text(name, value->metric->name->text);
	struct prof_text scope = prof_attrs_text(rec->attrs, "scope", &overlays->scratch);
	if (rec->kind == PROF_MARK && scope.len) {
		prof_buf_puts(name, " of ");
		prof_buf_put_text(name, scope);
	}
	prof_buf_puts(text, ",\"name\":");
	prof_quote_json(text, prof_buf_text(name));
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
	prof_set_free(&overlays->channels);
	free(overlays->traffic);
	prof_buf_free(&overlays->text);
	prof_buf_free(&overlays->name);
	prof_buf_free(&overlays->scratch);
}
