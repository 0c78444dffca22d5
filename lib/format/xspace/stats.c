#include "format/xspace/stats.h"

#include <math.h>

#include "trace/flow.h"

enum {
	KIND_ID = 1,
	DOUBLE,
	UINT,
	INT,
	STRING,
	BYTES,
	REFERENCE
};

static const char *const role_names[PROF_XSTAT_ROLE_COUNT] = {
	[PROF_XSTAT_PRODUCER] = "_p",
	[PROF_XSTAT_PRODUCER_TYPE] = "_pt",
	[PROF_XSTAT_CONSUMER] = "_c",
	[PROF_XSTAT_CONSUMER_TYPE] = "_ct",
	[PROF_XSTAT_CONSUMER_PID] = "_pid",
	[PROF_XSTAT_FLOW] = "flow",
	[PROF_XSTAT_CORRELATION] = "correlation_id",
	[PROF_XSTAT_ASYNC] = "_a",
	[PROF_XSTAT_HLO_OP] = "hlo_op",
	[PROF_XSTAT_HLO_MODULE] = "hlo_module",
	[PROF_XSTAT_PROGRAM] = "program_id",
	[PROF_XSTAT_MEMCPY] = "memcpy_details",
	[PROF_XSTAT_MEMSET] = "Memset_details",
	[PROF_XSTAT_ALLOCATOR] = "allocator_name",
	[PROF_XSTAT_DEVICE_INDEX] = "index_on_host",
	[PROF_XSTAT_BYTES_ALLOCATED] = "bytes_allocated",
	[PROF_XSTAT_SELF_DURATION] = "self_duration_ps",
	[PROF_XSTAT_SOURCE_STACK] = "source_stack",
	[PROF_XSTAT_START_DATE] = "profile_start_time",
	[PROF_XSTAT_PID] = "process_id",
};

/* A program names its own stats, and so may hit on a key to which the stream gives a meaning. */
static bool is_reserved(struct prof_text name)
{
	static const char *const keys[] = { "",		 "cat",	     "ph",
					    "args",	 "stop",     "sched",
					    "graph",	 "duration", "clipped_from",
					    "clipped_to" };
	for (size_t i = 0; i < PROF_COUNT_OF(keys); i++)
		if (prof_text_is(name, keys[i]))
			return true;
	return prof_is_flow_key(name) || prof_text_starts(name, "end.");
}

void prof_xstat_kinds_add(struct prof_xstat_kinds *kinds, uint64_t id, struct prof_text name)
{
	struct prof_xstat_kind *kind = prof_arena_alloc(&kinds->arena, sizeof *kind);
	if (!kind)
		return;
	kind->name = prof_arena_copy(&kinds->arena, name);
	for (unsigned role = PROF_XSTAT_OTHER + 1; role < PROF_XSTAT_ROLE_COUNT; role++)
		if (prof_text_is(name, role_names[role]))
			kind->role = role;
	kinds->roles |= 1u << kind->role;

	char prefixed[64];
	if (is_reserved(name)) {
		snprintf(prefixed, sizeof prefixed, "stat.%s", kind->name.data);
		name = prof_text_of(prefixed);
	}
	kinds->scratch.len = 0;
	prof_attrs_add_text(&kinds->scratch, name, PROF_TEXT(""));
	struct prof_text attr = prof_buf_text(&kinds->scratch);
	kind->key = prof_arena_copy(&kinds->arena, prof_text_cut(&attr, '='));
	prof_map_put(&kinds->by_id, id, (uintptr_t)kind);
}

void prof_xstat_kinds_free(struct prof_xstat_kinds *kinds)
{
	prof_map_free(&kinds->by_id);
	prof_arena_free(&kinds->arena);
	prof_buf_free(&kinds->scratch);
}

bool prof_xstat_read(const struct prof_xstat_kinds *kinds, struct prof_text message,
		     struct prof_xstat *stat)
{
	*stat = (struct prof_xstat){ .text = PROF_TEXT("") };
	uint64_t id = 0;
	struct prof_wire_field field;
	enum prof_wire_status status;
	while ((status = prof_wire_take(&message, &field)) == PROF_WIRE_FIELD) {
		if (field.number == KIND_ID) {
			id = field.value;
		} else if (field.number <= INT) {
			stat->type = PROF_XSTAT_DOUBLE + (field.number - DOUBLE);
			stat->bits = field.value;
		} else if (field.number == STRING) {
			stat->type = PROF_XSTAT_TEXT;
			stat->text = field.bytes;
		} else if (field.number == REFERENCE) {
			const struct prof_xstat_kind *named =
				prof_map_get_pointer(&kinds->by_id, field.value);
			stat->type = PROF_XSTAT_TEXT;
			stat->text = named ? named->name : PROF_TEXT("");
		}
	}
	stat->kind = prof_map_get_pointer(&kinds->by_id, id);
	if (!stat->kind)
		stat->type = PROF_XSTAT_UNREAD;
	return status == PROF_WIRE_END;
}

bool prof_xstat_number(const struct prof_xstat *stat, struct prof_num *number)
{
	if (stat->type == PROF_XSTAT_DOUBLE)
		return prof_num_from_double(prof_wire_double(stat->bits), number);
	*number = prof_num_of((int64_t)stat->bits);
	return stat->type == PROF_XSTAT_INT ||
	       (stat->type == PROF_XSTAT_UINT && number->whole >= 0);
}

void prof_attrs_add_xstat(struct prof_buf *attrs, const struct prof_xstat *stat)
{
	if (stat->type == PROF_XSTAT_UNREAD ||
	    (stat->kind->role >= PROF_XSTAT_PRODUCER && stat->kind->role <= PROF_XSTAT_FLOW))
		return;
	prof_attrs_append(attrs, stat->kind->key);
	if (stat->type == PROF_XSTAT_TEXT) {
		prof_buf_putc(attrs, '=');
		prof_escape(attrs, stat->text, PROF_ESCAPE_SEMICOLON);
	} else if (stat->type == PROF_XSTAT_DOUBLE) {
		prof_buf_puts(attrs, isfinite(prof_wire_double(stat->bits)) ? ":=" : "=");
		prof_buf_put_double(attrs, prof_wire_double(stat->bits));
	} else {
		prof_buf_puts(attrs, ":=");
		if (stat->type == PROF_XSTAT_INT)
			prof_buf_put_int(attrs, (int64_t)stat->bits);
		else
			prof_buf_put_uint(attrs, stat->bits);
	}
}
