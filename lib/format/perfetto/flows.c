#include "format/perfetto/flows.h"

#include "trace/pairing.h"

/* An outcome is one byte: this bit, and above it which use of the id it is, from 0. */
#define IS_STEP 1
#define LARGE_USE 127 /* see large_uses */

struct note {
	char sign;
	uint8_t role;
	uint64_t id, number;
} __attribute__((packed));

static bool take_note(struct prof_text *attrs, struct note *note)
{
	if (!prof_perfetto_has_flows(*attrs) || attrs->len < sizeof *note)
		return false;
	memcpy(note, attrs->data, sizeof *note);
	*attrs = (struct prof_text){ attrs->data + sizeof *note, attrs->len - sizeof *note };
	return true;
}

void prof_perfetto_note_flow(struct prof_perfetto_flows *flows, struct prof_buf *attrs, uint64_t id,
			     unsigned role)
{
	const struct note note = { PROF_PERFETTO_FLOW_NOTE, (uint8_t)role, id, flows->count++ };
	prof_buf_put(attrs, &note, sizeof note);
}

int prof_perfetto_time_flows(struct prof_perfetto_flows *flows, struct prof_text attrs,
			     int64_t time, struct prof_error *err)
{
	flows->by_id.budget_shift = PROF_SECOND_SORTER_SHIFT;
	for (struct note note; take_note(&attrs, &note);) {
		flows->hash += prof_hash_int(prof_hash_int(note.id) + (uint64_t)time);
		const struct prof_sort_key key = { .major.whole = (int64_t)note.id,
						   .minor.whole = time };
		uint64_t entry = note.number * (FLOW_ROLE + 1) + (note.role & FLOW_ROLE);
		if (prof_sorter_add(&flows->by_id, NULL, &key,
				    (struct prof_text){ (const char *)&entry, sizeof entry },
				    err) < 0)
			return -1;
	}
	return 0;
}

static int find_outcomes(struct prof_perfetto_flows *flows, struct prof_error *err)
{
	struct prof_sort_reader reader;
	const struct prof_sort_entry *sorted;
	int64_t id = 0;
	uint64_t uses = 0, entry;
	bool is_open = false;
	int result = prof_sort_open(&reader, &flows->by_id, NULL, err);
	while (result >= 0 && (result = prof_sort_next(&reader, &sorted, err)) > 0) {
		if (sorted->key.major.whole != id)
			uses = is_open = false;
		id = sorted->key.major.whole;
		memcpy(&entry, sorted->bytes.data, sizeof entry);
		uint64_t role = entry % (FLOW_ROLE + 1), number = entry / (FLOW_ROLE + 1);
		bool is_start = role == PROF_FLOW_START || (role == FLOW_START_OR_STEP && !is_open);
		uses += is_start || !is_open;
		is_open = role != FLOW_ONLY_END;
		flows->outcomes[number] = (uint8_t)(PROF_MIN(uses - 1, LARGE_USE) << 1 | !is_start);
		if (uses > LARGE_USE)
			prof_map_put(&flows->large_uses, number, uses - 1);
	}
	prof_sort_close(&reader);
	return result;
}

/* Puts the record as a mark of the flow, with these other attrs. */
static int put_mark(struct prof_perfetto_flows *flows, const struct prof_record *rec,
		    struct prof_text attrs, const struct note *note, struct prof_error *err)
{
	uint8_t outcome = flows->outcomes[note->number];
	uint64_t use = outcome >> 1 < LARGE_USE ? outcome >> 1
						: prof_map_get(&flows->large_uses, note->number);
	flows->id.len = flows->trace_len;
	prof_buf_put_hex(&flows->id, note->id);
	if (use) {
		prof_buf_putc(&flows->id, '.');
		prof_buf_put_uint(&flows->id, use + 1);
	}
	struct prof_flow flow = { prof_buf_text(&flows->id), note->role & FLOW_ROLE,
				  note->role & FLOW_BINDS_NEXT };
	if ((note->role & FLOW_ROLE) == FLOW_START_OR_STEP)
		flow.role = outcome & IS_STEP ? PROF_FLOW_STEP : PROF_FLOW_START;
	if ((note->role & FLOW_ROLE) == FLOW_ONLY_END)
		flow.role = PROF_FLOW_END;
	flows->attrs.len = 0;
	prof_buf_put_text(&flows->attrs, attrs);
	prof_attrs_add_flow(&flows->attrs, &flow);
	if (!flow.binds_next && !flows->depths[rec->thread->identity->id])
		prof_buf_puts(&flows->attrs, PROF_FLOW_UNBOUND);
	struct prof_record *mark = prof_outlet_copy(&flows->rec, rec, prof_buf_text(&flows->attrs));
	mark->kind = PROF_MARK;
	mark->value_count = 0;
	return prof_sink_put(flows->sink.next, mark, err);
}

/* A mark becomes that of its first flow. Those of a span follow its enter. */
static PROF_OUT_OF_LINE int put_noted(struct prof_perfetto_flows *flows,
				      const struct prof_record *rec, struct prof_error *err)
{
	struct prof_text plain = rec->attrs;
	struct note note;
	while (take_note(&plain, &note))
		;
	prof_text_skip(&plain, ";");
	if (rec->kind != PROF_MARK &&
	    prof_sink_put(flows->sink.next, prof_outlet_copy(&flows->rec, rec, plain), err) < 0)
		return -1;
	struct prof_text notes = rec->attrs;
	struct prof_text attrs = rec->kind == PROF_MARK ? plain : PROF_TEXT("");
	for (; rec->kind != PROF_LEAVE && take_note(&notes, &note); attrs.len = 0)
		if (put_mark(flows, rec, attrs, &note, err) < 0)
			return -1;
	return 0;
}

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_perfetto_flows *flows = (struct prof_perfetto_flows *)self;
	if (!rec->thread)
		return prof_sink_put(self->next, rec, err);
	uint32_t thread = rec->thread->identity->id;
	if (!PROF_GROW(flows->depths, flows->depth_capacity, (size_t)thread + 1))
		return prof_fail_memory(err);
	uint32_t *depth = &flows->depths[thread];
	*depth += (rec->kind == PROF_ENTER) - (rec->kind == PROF_LEAVE && *depth);
	return prof_perfetto_has_flows(rec->attrs) ? put_noted(flows, rec, err)
						   : prof_sink_put(self->next, rec, err);
}

int prof_perfetto_settle_flows(struct prof_perfetto_flows *flows, struct prof_sink **sink,
			       struct prof_error *err)
{
	if (!flows->count)
		return 0;
	if (!(flows->outcomes = prof_alloc(flows->count, sizeof *flows->outcomes)))
		return prof_fail_memory(err);
	if (prof_sorter_flush(&flows->by_id, err) < 0 || find_outcomes(flows, err) < 0)
		return -1;
	prof_sorter_free(&flows->by_id);
	prof_flow_start_id(&flows->id, flows->hash);
	flows->trace_len = flows->id.len;
	flows->sink = (struct prof_sink){ .wants = (*sink)->wants, .next = *sink, .put = put };
	*sink = &flows->sink;
	return 0;
}

void prof_perfetto_flows_free(struct prof_perfetto_flows *flows)
{
	prof_sorter_free(&flows->by_id);
	free(flows->outcomes);
	prof_map_free(&flows->large_uses);
	free(flows->depths);
	prof_buf_free(&flows->id);
	prof_buf_free(&flows->attrs);
}
