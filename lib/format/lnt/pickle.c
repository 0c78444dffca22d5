#include "format/lnt/pickle.h"

/* Of each kind. The largest real profile has fewer, but a crafted one has one in every byte. */
#define MAX_VALUES ((1u << 27) - 1)
#define HIGHEST_PROTOCOL 5

/* What follows an opcode: so many bytes, or one of these. */
enum argument {
	LINE = 16,
	COUNTED_BY_1,
	COUNTED_BY_4,
};

static const uint8_t arguments[256] = {
	[PROF_PICKLE_BININT1] = 1,
	[PROF_PICKLE_BINGET] = 1,
	[PROF_PICKLE_BINPUT] = 1,
	[PROF_PICKLE_PROTO] = 1,
	[PROF_PICKLE_BININT2] = 2,
	[PROF_PICKLE_BININT] = 4,
	[PROF_PICKLE_LONG_BINGET] = 4,
	[PROF_PICKLE_LONG_BINPUT] = 4,
	[PROF_PICKLE_BINFLOAT] = 8,
	[PROF_PICKLE_FRAME] = 8,
	[PROF_PICKLE_FLOAT] = LINE,
	[PROF_PICKLE_INT] = LINE,
	[PROF_PICKLE_LONG] = LINE,
	[PROF_PICKLE_STRING] = LINE,
	[PROF_PICKLE_UNICODE] = LINE,
	[PROF_PICKLE_GET] = LINE,
	[PROF_PICKLE_PUT] = LINE,
	[PROF_PICKLE_LONG1] = COUNTED_BY_1,
	[PROF_PICKLE_SHORT_BINSTRING] = COUNTED_BY_1,
	[PROF_PICKLE_SHORT_BINUNICODE] = COUNTED_BY_1,
	[PROF_PICKLE_BINSTRING] = COUNTED_BY_4,
	[PROF_PICKLE_BINUNICODE] = COUNTED_BY_4,
};

static const char *const refused_names[256] = {
	['0'] = "POP",	       ['1'] = "POP_MARK",	 ['2'] = "DUP",
	['B'] = "BINBYTES",    ['C'] = "SHORT_BINBYTES", ['P'] = "PERSID",
	['Q'] = "BINPERSID",   ['R'] = "REDUCE",	 ['b'] = "BUILD",
	['c'] = "GLOBAL",      ['i'] = "INST",		 ['o'] = "OBJ",
	[0x81] = "NEWOBJ",     [0x82] = "EXT1",		 [0x83] = "EXT2",
	[0x84] = "EXT4",       [0x8b] = "LONG4",	 [0x8d] = "BINUNICODE8",
	[0x8e] = "BINBYTES8",  [0x8f] = "EMPTY_SET",	 [0x90] = "ADDITEMS",
	[0x91] = "FROZENSET",  [0x92] = "NEWOBJ_EX",	 [0x93] = "STACK_GLOBAL",
	[0x96] = "BYTEARRAY8", [0x97] = "NEXT_BUFFER",	 [0x98] = "READONLY_BUFFER",
};

struct machine {
	struct prof_pickle *pickle;
	struct prof_pickle_words stack, marks;
	struct prof_pickle_words memo; /* a value + 1, or 0 */
	size_t floor;		       /* the height of the stack at the last mark */
};

/* Finds the argument of the opcode at `at`. Returns the next opcode, or NULL if it is cut short. */
static inline const char *split(const char *at, const char *end, struct prof_text *argument)
{
	size_t len = arguments[(uint8_t)*at++];
	if (len == LINE) {
		const char *newline = memchr(at, '\n', (size_t)(end - at));
		*argument = prof_text_between(at, newline ? newline : at);
		return newline ? newline + 1 : NULL;
	}
	if (len == COUNTED_BY_1 && at < end) {
		len = (uint8_t)*at++;
	} else if (len == COUNTED_BY_4 && end - at >= 4) {
		len = prof_pickle_unsigned((struct prof_text){ at, 4 });
		at += 4;
	}
	*argument = (struct prof_text){ at, len };
	return len <= (size_t)(end - at) ? at + len : NULL;
}

uint8_t prof_pickle_scalar(const struct prof_pickle *pickle, prof_pickle_value value,
			   struct prof_text *argument)
{
	if (value & 1)
		return 0;
	const char *at = pickle->bytes.data + (value >> 1);
	split(at, pickle->bytes.data + pickle->bytes.len, argument);
	return (uint8_t)*at;
}

static int fail_too_many(struct prof_error *err)
{
	return prof_fail(err, "more than %u values", MAX_VALUES);
}

static inline int push(struct prof_pickle_words *words, uint32_t word, struct prof_error *err)
{
	if (words->count == MAX_VALUES)
		return fail_too_many(err);
	if (!PROF_GROW(words->items, words->capacity, words->count + 1))
		return prof_fail_memory(err);
	words->items[words->count++] = word;
	return 0;
}

static int fail_underflow(struct prof_error *err)
{
	return prof_fail(err, "an opcode lacks its operands");
}

static inline int push_container(struct machine *m, bool is_dict, struct prof_error *err)
{
	struct prof_pickle *pickle = m->pickle;
	if (pickle->container_count == MAX_VALUES)
		return fail_too_many(err);
	if (!PROF_GROW(pickle->containers, pickle->container_capacity, pickle->container_count + 1))
		return prof_fail_memory(err);
	pickle->containers[pickle->container_count] =
		(struct prof_pickle_container){ .is_dict = is_dict };
	return push(&m->stack, (uint32_t)(pickle->container_count++ << 1 | 1), err);
}

static size_t power_of_two_from(size_t count)
{
	return count < 2 ? count : (size_t)2 << (63 - __builtin_clzll(count - 1));
}

/* Most containers are filled at once and get just their size; one that grows gets room to spare. */
static int extend(struct prof_pickle_words *pool, struct prof_pickle_container *container,
		  const prof_pickle_value *values, size_t more, struct prof_error *err)
{
	size_t count = container->count, needed = count + more;
	if (container->is_dict && more % 2)
		return prof_fail(err, "a dict has a key without a value");
	if (needed > (container->has_room ? power_of_two_from(count) : count)) {
		size_t room = count ? power_of_two_from(needed) : needed;
		if (pool->count + room > MAX_VALUES)
			return fail_too_many(err);
		if (!PROF_GROW(pool->items, pool->capacity, pool->count + room))
			return prof_fail_memory(err);
		if (count)
			memcpy(pool->items + pool->count, pool->items + container->first,
			       count * sizeof *values);
		container->first = (uint32_t)pool->count;
		container->has_room = count != 0;
		pool->count += room;
	}
	for (size_t i = 0; i < more; i++)
		pool->items[container->first + count + i] = values[i];
	container->count = needed & MAX_VALUES;
	return 0;
}

/* Moves the top `count` values into the container below them. */
static int fill(struct machine *m, size_t count, bool is_dict, struct prof_error *err)
{
	if (m->stack.count - m->floor <= count)
		return fail_underflow(err);
	m->stack.count -= count;
	const prof_pickle_value *values = m->stack.items + m->stack.count;
	struct prof_pickle_container *container =
		values[-1] & 1 ? &m->pickle->containers[values[-1] >> 1] : NULL;
	if (!container || container->is_dict != is_dict)
		return prof_fail(err, "items are added to what is no %s",
				 is_dict ? "dict" : "list");
	/* Only a cycle makes a pickler refer to a container before it is complete. */
	if (container->was_fetched)
		return prof_fail(err, "a %s refers to itself", is_dict ? "dict" : "list");
	return extend(&m->pickle->items, container, values, count, err);
}

/* Replaces the top `count` values with a container of them. */
static int build(struct machine *m, size_t count, bool is_dict, struct prof_error *err)
{
	if (m->stack.count - m->floor < count)
		return fail_underflow(err);
	if (push_container(m, is_dict, err) < 0)
		return -1;
	prof_pickle_value *values = m->stack.items + m->stack.count - 1 - count;
	if (extend(&m->pickle->items, &m->pickle->containers[values[count] >> 1], values, count,
		   err) < 0)
		return -1;
	values[0] = values[count];
	m->stack.count -= count;
	return 0;
}

/* For the opcodes that take everything back to the last mark. */
static int close_mark(struct machine *m, uint8_t opcode, struct prof_error *err)
{
	if (!m->marks.count)
		return fail_underflow(err);
	size_t count = m->stack.count - m->floor;
	m->floor = m->marks.items[--m->marks.count];
	if (opcode == PROF_PICKLE_APPENDS || opcode == PROF_PICKLE_SETITEMS)
		return fill(m, count, opcode == PROF_PICKLE_SETITEMS, err);
	return build(m, count, opcode == PROF_PICKLE_DICT, err);
}

static inline int store(struct machine *m, uint64_t index, struct prof_error *err)
{
	if (m->stack.count == m->floor)
		return fail_underflow(err);
	if (index > PROF_MIN(m->pickle->bytes.len + UINT8_MAX, MAX_VALUES))
		return prof_fail(err, "a memo index is out of range");
	if (!PROF_GROW(m->memo.items, m->memo.capacity, index + 1))
		return prof_fail_memory(err);
	m->memo.items[index] = m->stack.items[m->stack.count - 1] + 1;
	m->memo.count = PROF_MAX(m->memo.count, index + 1);
	return 0;
}

static int fetch(struct machine *m, uint64_t index, struct prof_error *err)
{
	if (index >= m->memo.count || !m->memo.items[index])
		return prof_fail(err, "a memo entry is used before it is stored");
	prof_pickle_value value = m->memo.items[index] - 1;
	if (value & 1)
		m->pickle->containers[value >> 1].was_fetched = true;
	return push(&m->stack, value, err);
}

static uint64_t decimal_index(struct prof_text line)
{
	uint64_t index;
	return prof_parse_uint(line, &index) ? index : UINT64_MAX;
}

static int refuse(uint8_t opcode, struct prof_error *err)
{
	if (!refused_names[opcode])
		return prof_fail(err, "0x%02x is no opcode", opcode);
	return prof_fail(err, "opcode %s (0x%02x) is refused: a profile holds only plain data",
			 refused_names[opcode], opcode);
}

static inline int execute(struct machine *m, const char *at, struct prof_text argument,
			  struct prof_error *err)
{
	uint8_t opcode = (uint8_t)*at;
	switch (opcode) {
	case PROF_PICKLE_PROTO:
		if (prof_pickle_unsigned(argument) > HIGHEST_PROTOCOL)
			return prof_fail(err, "protocol %d is unknown", (uint8_t)argument.data[0]);
		return 0;
	case PROF_PICKLE_FRAME:
		if (prof_pickle_unsigned(argument) >
		    m->pickle->bytes.len - (size_t)(at - m->pickle->bytes.data))
			return prof_fail(err, "a frame runs past the end");
		return 0;
	case PROF_PICKLE_MARK: {
		size_t outer = m->floor;
		m->floor = m->stack.count;
		return push(&m->marks, (uint32_t)outer, err);
	}
	case PROF_PICKLE_EMPTY_DICT:
	case PROF_PICKLE_EMPTY_LIST:
	case PROF_PICKLE_EMPTY_TUPLE:
		return push_container(m, opcode == PROF_PICKLE_EMPTY_DICT, err);
	case PROF_PICKLE_TUPLE1:
	case PROF_PICKLE_TUPLE2:
	case PROF_PICKLE_TUPLE3:
		return build(m, opcode - PROF_PICKLE_TUPLE1 + 1u, false, err);
	case PROF_PICKLE_APPEND:
		return fill(m, 1, false, err);
	case PROF_PICKLE_SETITEM:
		return fill(m, 2, true, err);
	case PROF_PICKLE_APPENDS:
	case PROF_PICKLE_SETITEMS:
	case PROF_PICKLE_DICT:
	case PROF_PICKLE_LIST:
	case PROF_PICKLE_TUPLE:
		return close_mark(m, opcode, err);
	case PROF_PICKLE_MEMOIZE:
		return store(m, m->memo.count, err);
	case PROF_PICKLE_BINPUT:
	case PROF_PICKLE_LONG_BINPUT:
		return store(m, prof_pickle_unsigned(argument), err);
	case PROF_PICKLE_PUT:
		return store(m, decimal_index(argument), err);
	case PROF_PICKLE_BINGET:
	case PROF_PICKLE_LONG_BINGET:
		return fetch(m, prof_pickle_unsigned(argument), err);
	case PROF_PICKLE_GET:
		return fetch(m, decimal_index(argument), err);
	default: /* any other opcode with an argument is a scalar */
		if (!arguments[opcode] && opcode != PROF_PICKLE_NONE &&
		    opcode != PROF_PICKLE_NEWTRUE && opcode != PROF_PICKLE_NEWFALSE)
			return refuse(opcode, err);
		return push(&m->stack, (uint32_t)(at - m->pickle->bytes.data) << 1, err);
	}
}

static int run(struct machine *m, struct prof_error *err)
{
	const char *start = m->pickle->bytes.data, *end = start + m->pickle->bytes.len, *at = start;
	while (at < end && *at != PROF_PICKLE_STOP) {
		struct prof_text argument;
		const char *next = split(at, end, &argument);
		if (!next)
			return prof_fail_byte(err, at - start, "a value runs past the end");
		if (execute(m, at, argument, err) < 0)
			return prof_error_at(err, PROF_PLACE_BYTE, at - start);
		at = next;
	}
	if (at == end)
		return prof_fail_byte(err, at - start, "the STOP opcode is missing");
	if (m->stack.count != 1 || m->marks.count)
		return prof_fail_byte(err, at - start, "STOP does not find exactly one value");
	m->pickle->root = m->stack.items[0];
	return 0;
}

int prof_pickle_load(struct prof_pickle *pickle, struct prof_text bytes, struct prof_error *err)
{
	*pickle = (struct prof_pickle){ .bytes = bytes };
	struct machine m = { .pickle = pickle };
	int result = run(&m, err);
	free(m.stack.items);
	free(m.marks.items);
	free(m.memo.items);
	return result;
}

void prof_pickle_free(struct prof_pickle *pickle)
{
	free(pickle->containers);
	free(pickle->items.items);
}
