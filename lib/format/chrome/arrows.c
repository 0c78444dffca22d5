#include "format/chrome/arrows.h"

#include "base/find.h"
#include "base/hash.h"
#include "base/quote.h"
#include "format/chrome/flow-events.h"

/* Never 0. */
static uint64_t hash_of(struct prof_text text)
{
	return prof_hash(text.data, text.len) | 1;
}

/* The record with another id: under `key`, and in place of any id2. As text, since a viewer's
 * numbers may be doubles. */
static const struct prof_record *with_id(struct prof_chrome_arrows *arrows,
					 const struct prof_record *rec, const char *key,
					 uint64_t id)
{
	struct prof_buf *attrs = &arrows->attrs;
	struct prof_text rest = rec->attrs;
	attrs->len = 0;
	for (struct prof_attr attr; prof_attrs_next(&rest, &attr);) {
		if (prof_text_is(attr.key, key) || (*key == 'i' && prof_text_is(attr.key, "id2"))) {
			prof_attrs_append(attrs, prof_text_of(key));
			prof_buf_puts(attrs, "=0x");
			prof_buf_put_hex(attrs, id);
		} else {
			prof_attrs_append(attrs, attr.whole);
		}
	}
	arrows->changed = *rec;
	arrows->changed.attrs = prof_buf_text(attrs);
	return &arrows->changed;
}

const struct prof_record *prof_chrome_arrows_screen(struct prof_chrome_arrows *arrows,
						    const struct prof_record *rec)
{
	uint64_t id = arrows->bound_id;
	if (rec->kind != PROF_MARK) {
		arrows->bound_id = 0;
		return id ? with_id(arrows, rec, "bind_id", id) : rec;
	}
	char phase = prof_chrome_phase_of(rec->attrs);
	bool is_bound = prof_text_starts(rec->attrs, PROF_CHROME_BOUND ";");
	struct prof_flow flow;
	if ((!phase && !is_bound) || !prof_flow_of(rec, &flow))
		return rec;
	uint64_t trace = hash_of(prof_flow_trace(flow.id));
	if (!arrows->first_trace)
		arrows->first_trace = trace;
	id = trace == arrows->first_trace ? 0 : hash_of(flow.id);
	if (!is_bound)
		return id ? with_id(arrows, rec,
				    prof_chrome_is_flow_phase(phase) ? "id" : "bind_id", id)
			  : rec;
	arrows->bound_id = id;
	return NULL;
}

void prof_chrome_arrows_anchor(struct prof_chrome_arrows *arrows, struct prof_chrome_writer *writer,
			       const struct prof_record *mark, const struct prof_thread *thread)
{
	struct prof_flow flow;
	if (!mark->has_time || !mark->depth || !prof_flow_of(mark, &flow) || flow.binds_next ||
	    prof_find_word(mark->attrs, PROF_FLOW_UNBOUND))
		return;
	arrows->text.len = 0;
	prof_buf_puts(&arrows->text, ",\"name\":");
	prof_quote_json(&arrows->text, mark->stack[mark->depth - 1]->name->text);
	prof_buf_puts(&arrows->text, ",\"ph\":\"i\",\"s\":\"t\"");
	prof_chrome_write_members(writer, &arrows->text, thread, &mark->time);
}

void prof_chrome_arrows_draw(struct prof_chrome_arrows *arrows, struct prof_chrome_writer *writer,
			     const struct prof_record *mark, const struct prof_thread *thread)
{
	/* Each binds to the instant that was written for its mark. */
	static const char *const phases[] = { "\"s\"", "\"t\"", "\"f\",\"bp\":\"e\"" };
	struct prof_flow flow;
	if (!prof_flow_of(mark, &flow))
		return;
	struct prof_buf *text = &arrows->text;
	text->len = 0;
	prof_buf_puts(text, prof_find_word(mark->attrs, ";peer=")
				    ? ",\"name\":\"message\",\"cat\":\"mpi\",\"ph\":"
				    : ",\"name\":\"flow\",\"cat\":\"flow\",\"ph\":");
	prof_buf_puts(text, phases[flow.role]);
	prof_buf_puts(text, ",\"id\":\"0x");
	prof_buf_put_hex(text, hash_of(flow.id));
	prof_buf_putc(text, '"');
	prof_chrome_write_members(writer, text, thread, &mark->time);
}

void prof_chrome_arrows_free(struct prof_chrome_arrows *arrows)
{
	prof_buf_free(&arrows->attrs);
	prof_buf_free(&arrows->text);
}
