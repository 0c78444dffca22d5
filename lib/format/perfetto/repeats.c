#include "format/perfetto/repeats.h"

#include "trace/outlet.h"

#define MOST_BYTES ((size_t)8 << 20)
#define SIGN '\2' /* no attr starts with a control byte */

struct note {
	char sign;
	uint32_t number;
} __attribute__((packed));

bool prof_perfetto_recall_attrs(const struct prof_perfetto_repeats *repeats, uint64_t hash,
				struct prof_buf *attrs)
{
	const struct prof_perfetto_repeat *repeat =
		&repeats->recent[hash % PROF_COUNT_OF(repeats->recent)];
	char *to = repeat->hash == hash && repeat->number
			   ? prof_buf_reserve(attrs, sizeof(struct note))
			   : NULL;
	if (to) {
		memcpy(to, &(struct note){ SIGN, repeat->number - 1 }, sizeof(struct note));
		attrs->len += sizeof(struct note);
	}
	return to;
}

void prof_perfetto_offer_attrs(struct prof_perfetto_repeats *repeats, uint64_t hash,
			       struct prof_text attrs)
{
	struct prof_perfetto_repeat *repeat =
		&repeats->recent[hash % PROF_COUNT_OF(repeats->recent)];
	if (repeat->hash != hash || !attrs.len)
		*repeat = (struct prof_perfetto_repeat){ hash, 0 };
	else if (repeats->texts.arena.total < MOST_BYTES) /* PROF_SET_NONE wraps around */
		repeat->number = prof_set_add(&repeats->texts, attrs.data, attrs.len) + 1;
	else
		repeat->number = prof_set_find(&repeats->texts, attrs.data, attrs.len) + 1;
}

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_perfetto_repeats *repeats = (struct prof_perfetto_repeats *)self;
	struct note note;
	if (rec->attrs.len < sizeof note || *rec->attrs.data != SIGN)
		return prof_sink_put(self->next, rec, err);
	memcpy(&note, rec->attrs.data, sizeof note);
	struct prof_text attrs = repeats->texts.keys[note.number];
	if (rec->attrs.len > sizeof note) {
		repeats->attrs.len = 0;
		prof_buf_put_text(&repeats->attrs, attrs);
		prof_buf_put(&repeats->attrs, rec->attrs.data + sizeof note,
			     rec->attrs.len - sizeof note);
		attrs = prof_buf_text(&repeats->attrs);
	}
	return prof_sink_put(self->next, prof_outlet_copy(&repeats->rec, rec, attrs), err);
}

void prof_perfetto_restore_attrs(struct prof_perfetto_repeats *repeats, struct prof_sink **sink)
{
	if (!repeats->texts.count)
		return;
	repeats->sink = (struct prof_sink){ .wants = (*sink)->wants, .next = *sink, .put = put };
	*sink = &repeats->sink;
}

void prof_perfetto_repeats_free(struct prof_perfetto_repeats *repeats)
{
	prof_set_free(&repeats->texts);
	prof_buf_free(&repeats->attrs);
}
