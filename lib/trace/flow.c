#include "trace/flow.h"

#include "base/find.h"

#define TRACE_LETTERS 7

static const char *const flow_roles[] = { "start", "step", "end" };
static const char *const collective_roles[] = { "none", "gives", "takes", "both" };

/* Takes what follows `key`, which ends in its sign, off *attrs: the value, then the later attrs.
 * Most records lack the key, and one search tells so. */
__attribute__((always_inline)) static inline bool
take_value(struct prof_text *attrs, const char *key, struct prof_text *value)
{
	size_t len = strlen(key);
	for (size_t from = 0; from + len <= attrs->len;) {
		const char *at = prof_find_word(
			(struct prof_text){ attrs->data + from, attrs->len - from }, key);
		if (!at)
			break;
		if (at == attrs->data || at[-1] == ';') {
			*attrs = prof_text_between(at + len, attrs->data + attrs->len);
			*value = prof_text_cut(attrs, ';');
			return true;
		}
		from = (size_t)(at - attrs->data) + len;
	}
	return false;
}

/* The place of the value among the words, or their count. */
static size_t take_word(struct prof_text *attrs, const char *key, const char *const *words,
			size_t count)
{
	struct prof_text value;
	size_t place = take_value(attrs, key, &value) ? 0 : count;
	while (place < count && !prof_text_is(value, words[place]))
		place++;
	return place;
}

bool prof_flow_of(const struct prof_record *rec, struct prof_flow *flow)
{
	struct prof_text rest = rec->attrs, bind;
	if (rec->kind != PROF_MARK || !take_value(&rest, "flow=", &flow->id))
		return false;
	size_t role = take_word(&rest, "flow.role=", flow_roles, PROF_COUNT_OF(flow_roles));
	if (role == PROF_COUNT_OF(flow_roles))
		return false;
	flow->role = (enum prof_flow_role)role;
	flow->binds_next = take_value(&rest, "flow.bind=", &bind) && prof_text_is(bind, "next");
	return true;
}

bool prof_flow_is_unbound(const struct prof_record *mark)
{
	struct prof_text rest = mark->attrs, bind;
	return take_value(&rest, "flow.bind=", &bind) && prof_text_is(bind, "none");
}

bool prof_collective_of(const struct prof_record *rec, struct prof_collective *collective)
{
	struct prof_text rest = rec->attrs;
	if ((rec->kind != PROF_MARK && !prof_is_span(rec)) ||
	    !take_value(&rest, "collective=", &collective->id))
		return false;
	collective->role = (enum prof_collective_role)take_word(
		&rest, "collective.role=", collective_roles, PROF_COLLECTIVE_BOTH);
	return true;
}

void prof_attrs_add_flow(struct prof_buf *attrs, const struct prof_flow *flow)
{
	prof_attrs_append(attrs, PROF_TEXT("flow="));
	prof_buf_put_text(attrs, flow->id);
	prof_buf_puts(attrs, ";flow.role=");
	prof_buf_puts(attrs, flow_roles[flow->role]);
	if (flow->binds_next)
		prof_buf_puts(attrs, ";flow.bind=next");
}

void prof_attrs_add_collective(struct prof_buf *attrs, const struct prof_collective *collective)
{
	prof_attrs_append(attrs, PROF_TEXT("collective="));
	prof_buf_put_text(attrs, collective->id);
	if (collective->role != PROF_COLLECTIVE_BOTH) {
		prof_buf_puts(attrs, ";collective.role=");
		prof_buf_puts(attrs, collective_roles[collective->role]);
	}
}

/* Other programs use the key too, but not for something shaped like our ids. */
static struct prof_text collective_in(struct prof_text args)
{
	struct prof_text id = prof_find_after(args, "\"collective\":\"", '"'), local = id;
	struct prof_text trace = prof_text_cut(&local, ':');
	size_t letters = prof_text_cut(&trace, '~').len;
	return local.len && (!letters || letters == TRACE_LETTERS) ? id : PROF_TEXT("");
}

void prof_attrs_restore_collective(struct prof_buf *attrs, struct prof_text args)
{
	struct prof_text id = collective_in(args);
	if (!id.len)
		return;
	prof_attrs_add_text(attrs, PROF_TEXT("collective"), id);
	struct prof_text role = prof_find_after(args, "\"collective.role\":\"", '"');
	if (role.len)
		prof_attrs_add_text(attrs, PROF_TEXT("collective.role"), role);
	if (prof_find_word(args, "\"flow.bind\":\"next\""))
		prof_buf_puts(attrs, ";flow.bind=next");
}

bool prof_args_have_collective(struct prof_text attrs)
{
	return collective_in(attrs).len;
}

bool prof_is_flow_key(struct prof_text key)
{
	if (prof_text_skip(&key, "flow"))
		return !key.len || prof_text_is(key, ".role") || prof_text_is(key, ".bind");
	return prof_text_skip(&key, "collective") && (!key.len || prof_text_is(key, ".role"));
}

/* Seven letters hold 41 bits: enough for thousands of traces in one run. */
void prof_flow_start_id(struct prof_buf *id, uint64_t trace_hash)
{
	static const char letters[] =
		"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
	id->len = 0;
	for (int i = 0; i < TRACE_LETTERS; i++, trace_hash /= sizeof letters - 1)
		prof_buf_putc(id, letters[trace_hash % (sizeof letters - 1)]);
	prof_buf_putc(id, ':');
}
