/* A description is text, after its length in eight bytes:
 *
 *   name: sched_switch
 *   ID: 361
 *   format:
 *   	field:long prev_state;	offset:32;	size:8;	signed:1;
 *   print fmt: "...", __print_flags(..., "|", { 0x01, "S" }, { 0x02, "D" }) */
#include "format/perf-data/tracepoints.h"

#include "base/words.h"
#include "format/perf-data/fields.h"

#define IN_INTERRUPT 0x58 /* of common_flags: hard, soft and non-maskable */

/* Takes all up to the end of `word` off *text. False if it is not there. */
static bool pass(struct prof_text *text, const char *word)
{
	const char *at = text->len ? memmem(text->data, text->len, word, strlen(word)) : NULL;
	if (at)
		*text = prof_text_between(at + strlen(word), text->data + text->len);
	return at;
}

static bool take_number(struct prof_text *text, const char *key, char end, uint64_t *number)
{
	if (!pass(text, key))
		return false;
	struct prof_text digits = prof_text_trim(prof_text_cut(text, end));
	return prof_text_starts(digits, "0x") ? prof_parse_hex(digits, number)
					      : prof_parse_uint(digits, number);
}

/* `name` is the end of its declaration. */
static struct prof_perf_raw_field find_field(struct prof_text format, const char *name)
{
	uint64_t offset, size;
	if (!pass(&format, name) || !take_number(&format, "offset:", ';', &offset) ||
	    !take_number(&format, "size:", ';', &size) || (offset | size) > UINT16_MAX)
		return (struct prof_perf_raw_field){ 0 };
	return (struct prof_perf_raw_field){ (uint16_t)offset, (uint16_t)size };
}

static void read_states(struct prof_perf_tracepoints *self, struct prof_text format)
{
	uint64_t bit;
	self->state_count = 0;
	while (self->state_count < PROF_PERF_MOST_STATES && take_number(&format, "{", ',', &bit) &&
	       pass(&format, "\"") && format.len) {
		self->states[self->state_count].bit = bit;
		self->states[self->state_count++].letter = format.data[0];
	}
}

static struct prof_text find_format(struct prof_text data, const char *first_line)
{
	struct prof_text rest = data;
	uint64_t len;
	if (!pass(&rest, first_line) || data.len - rest.len < strlen(first_line) + sizeof len)
		return (struct prof_text){ 0 };
	const char *start = rest.data - strlen(first_line);
	memcpy(&len, start - sizeof len, sizeof len);
	return (struct prof_text){ start, PROF_MIN(len, rest.len + strlen(first_line)) };
}

void prof_perf_tracepoints_describe(struct prof_perf_tracepoints *self, struct prof_text data)
{
	static const char *const first_lines[PROF_COUNT_OF(self->list)] = {
		"name: sched_switch\n", "name: sched_waking\n", "name: sched_wakeup\n",
		"name: sched_wakeup_new\n"
	};
	for (size_t i = 0; i < PROF_COUNT_OF(self->list); i++) {
		struct prof_text format = find_format(data, first_lines[i]);
		bool is_switch = i == 0;
		struct prof_perf_tracepoint point = {
			.topic = is_switch ? PROF_PERF_SCHED_SWITCH : PROF_PERF_SCHED_WAKE,
			.flags = find_field(format, " common_flags;"),
			.tid = find_field(format, " common_pid;"),
			.prev_comm = find_field(format, " prev_comm["),
			.prev_tid = find_field(format, " prev_pid;"),
			.state = find_field(format, " prev_state;"),
			.next_comm = find_field(format, is_switch ? " next_comm[" : " comm["),
			.next_tid = find_field(format, is_switch ? " next_pid;" : " pid;"),
		};
		if (!take_number(&format, "\nID:", '\n', &point.id) || !point.next_tid.size)
			continue;
		if (is_switch) {
			read_states(self, format);
			if (!self->state_count || !point.state.size || !point.prev_tid.size)
				point.topic = PROF_PERF_CONTEXT_SWITCH;
		}
		self->list[i] = point;
	}
}

static struct prof_text take_field(struct prof_perf_fields *raw, struct prof_perf_raw_field field)
{
	struct prof_perf_fields rest = *raw;
	prof_perf_take(&rest, field.offset);
	struct prof_text bytes = prof_perf_take(&rest, field.size);
	raw->overrun |= rest.overrun;
	return bytes;
}

static inline uint64_t number_in(struct prof_perf_fields *raw, struct prof_perf_raw_field field)
{
	struct prof_text bytes = take_field(raw, field);
	uint64_t number = 0;
	if (bytes.len >= sizeof(uint64_t))
		memcpy(&number, bytes.data, sizeof(uint64_t));
	else if (bytes.len >= sizeof(uint32_t))
		memcpy(&number, bytes.data, sizeof(uint32_t));
	else if (bytes.len)
		number = (uint8_t)bytes.data[0];
	return number;
}

static struct prof_sched_task task_in(struct prof_perf_fields *raw, struct prof_perf_raw_field comm,
				      struct prof_perf_raw_field tid)
{
	struct prof_text name = prof_perf_string(take_field(raw, comm));
	return (struct prof_sched_task){ name, (uint32_t)number_in(raw, tid) };
}

/* As the kernel prints it. */
static struct prof_text spell_state(struct prof_perf_tracepoints *self, uint64_t bits)
{
	size_t len = 0;
	for (size_t i = 0; i < self->state_count; i++)
		if (bits & self->states[i].bit) {
			self->letters[len++] = self->states[i].letter;
			self->letters[len++] = '|';
		}
	return len ? (struct prof_text){ self->letters, len - 1 } : PROF_TEXT("R");
}

int prof_perf_tracepoints_read(struct prof_perf_tracepoints *self, uint64_t id,
			       struct prof_text raw, struct prof_perf_sched_fields *fields,
			       struct prof_error *err)
{
	const struct prof_perf_tracepoint *point = self->list;
	while (point->id != id || !point->topic)
		if (++point == self->list + PROF_COUNT_OF(self->list))
			return 0;
	if (!raw.len) {
		if (point == self->list)
			fields->topic = PROF_PERF_CONTEXT_SWITCH;
		return 0;
	}
	struct prof_perf_fields bytes = prof_perf_fields_of(raw);
	fields->topic = point->topic;
	fields->in_interrupt = number_in(&bytes, point->flags) & IN_INTERRUPT;
	fields->tasks = (struct prof_sched_switch){
		.prev = task_in(&bytes, point->prev_comm, point->prev_tid),
		.next = task_in(&bytes, point->next_comm, point->next_tid),
	};
	fields->tasks.state = spell_state(self, number_in(&bytes, point->state));
	/* In a container, the woken thread's number is the host's. */
	if (point->topic == PROF_PERF_SCHED_WAKE && point->tid.size && fields->tid >= 0 &&
	    number_in(&bytes, point->tid) != (uint64_t)fields->tid)
		fields->topic = PROF_PERF_OTHER;
	return prof_perf_check(&bytes, "a tracepoint's sample", err);
}
