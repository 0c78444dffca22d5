#include "format/stream/upgrade.h"

#include "base/find.h"
#include "trace/flow.h"

/* The nth send on a channel is taken for its nth receive, which is all that such a stream tells. */
static void pair_message(struct prof_upgrade *upgrade, struct prof_record *mark)
{
	struct prof_text name = mark->stack[0]->name->text;
	bool is_send = prof_text_is(name, "MpiSend") || prof_text_is(name, "MpiIsend");
	if ((!is_send && !prof_text_is(name, "MpiRecv") && !prof_text_is(name, "MpiIrecv")) ||
	    !mark->thread)
		return;
	struct prof_text rest = prof_attrs_text(mark->attrs, "peer", &upgrade->scratch);
	if (!rest.data)
		return;
	struct prof_text own = mark->thread->pid->text, peer = prof_text_cut(&rest, '/');
	uint64_t channel =
		prof_hash_mix(prof_hash_mix(0, is_send ? own : peer), is_send ? peer : own);
	channel = prof_hash_mix(channel, prof_attrs_text(mark->attrs, "comm", &upgrade->scratch));
	channel = prof_hash_mix(channel, prof_attrs_text(mark->attrs, "tag", &upgrade->scratch));
	uint64_t number = prof_map_get(&upgrade->counts, channel + is_send);
	prof_map_put(&upgrade->counts, channel + is_send, number + 1);

	upgrade->id.len = upgrade->attrs.len = 0;
	prof_buf_putc(&upgrade->id, ':');
	prof_buf_put_hex(&upgrade->id, channel + number);
	prof_buf_put_text(&upgrade->attrs, mark->attrs);
	prof_attrs_add_flow(
		&upgrade->attrs,
		&(struct prof_flow){ .id = prof_buf_text(&upgrade->id),
				     .role = is_send ? PROF_FLOW_START : PROF_FLOW_END });
	mark->attrs = prof_buf_text(&upgrade->attrs);
}

const struct prof_record *prof_upgrade_mark(struct prof_upgrade *upgrade,
					    const struct prof_record *mark)
{
	if (mark->value_count || !mark->depth || prof_find_word(mark->attrs, ";flow="))
		return mark;
	upgrade->mark = *mark;
	prof_chrome_read_counter(&upgrade->counter, &upgrade->mark);
	pair_message(upgrade, &upgrade->mark);
	return &upgrade->mark;
}

void prof_upgrade_free(struct prof_upgrade *upgrade)
{
	prof_map_free(&upgrade->counts);
	prof_chrome_counter_free(&upgrade->counter);
	prof_buf_free(&upgrade->id);
	prof_buf_free(&upgrade->attrs);
	prof_buf_free(&upgrade->scratch);
}
