#include "format/pstats/marshal.h"

#include <math.h>

#define REFERENCE_FLAG 0x80 /* the value gets the next number, by which 'r' refers to it */
#define MOST_NESTING 200
#define DIGIT_BITS 15
#define CODE_OBJECTS 8 /* in a code object, before its first line */

typedef struct prof_marshal_value value_type;

static int read_value(struct prof_marshal *m, value_type *value, unsigned depth,
		      struct prof_error *err);

static const unsigned char *take(struct prof_marshal *m, size_t len, struct prof_error *err)
{
	if (len > m->file.len - m->at) {
		(void)prof_fail_byte(err, m->file.len, "cut short or corrupt: a value has no end");
		return NULL;
	}
	m->at += len;
	return (const unsigned char *)m->file.data + m->at - len;
}

/* Little-endian, and signed if it has 4 or 8 bytes. */
static int take_int(struct prof_marshal *m, size_t len, int64_t *number, struct prof_error *err)
{
	const unsigned char *bytes = take(m, len, err);
	if (!bytes)
		return -1;
	uint64_t bits = 0;
	for (size_t i = len; i--;)
		bits = bits << 8 | bytes[i];
	*number = len == 4 ? (int32_t)bits : (int64_t)bits;
	return 0;
}

static int append(struct prof_marshal_list *list, value_type value, struct prof_error *err)
{
	if (!PROF_GROW(list->items, list->capacity, list->count + 1))
		return prof_fail_memory(err);
	list->items[list->count++] = value;
	return 0;
}

static int read_string(struct prof_marshal *m, size_t length_size, value_type *value,
		       struct prof_error *err)
{
	int64_t len;
	const unsigned char *bytes =
		take_int(m, length_size, &len, err) < 0 ? NULL : take(m, (size_t)len, err);
	if (!bytes)
		return -1;
	value->kind = PROF_MARSHAL_STRING;
	value->string = prof_name((struct prof_text){ (const char *)bytes, (size_t)len });
	return 0;
}

static int read_number(struct prof_marshal *m, char type, value_type *value, struct prof_error *err)
{
	int64_t bits, digit;
	if (take_int(m, type == 'i' || type == 'l' ? 4 : 8, &bits, err) < 0)
		return -1;
	value->kind = PROF_MARSHAL_NUMBER;
	value->number = type == 'l' ? 0 : (double)bits;
	if (type == 'g')
		memcpy(&value->number, &bits, sizeof bits);
	for (int64_t i = 0; type == 'l' && i < llabs(bits); i++) {
		if (take_int(m, 2, &digit, err) < 0)
			return -1;
		value->number += ldexp((double)(bits < 0 ? -digit : digit),
				       (int)PROF_MIN(i, 100) * DIGIT_BITS);
	}
	return 0;
}

/* A dict has no count, and ends at '0'. */
static int read_items(struct prof_marshal *m, int64_t count, value_type *value, unsigned depth,
		      struct prof_error *err)
{
	size_t first = m->open.count;
	bool is_dict = value->kind == PROF_MARSHAL_DICT;
	for (int64_t i = 0; is_dict || i < count; i++) {
		value_type item;
		if (is_dict && i % 2 == 0 && m->at < m->file.len && m->file.data[m->at] == '0') {
			m->at++;
			break;
		}
		if (read_value(m, &item, depth + 1, err) < 0 || append(&m->open, item, err) < 0)
			return -1;
	}
	size_t size = (m->open.count - first) * sizeof *value;
	value_type *items = prof_arena_alloc(&m->arena, size + 1);
	if (!items)
		return prof_fail_memory(err);
	value->items = size ? memcpy(items, m->open.items + first, size) : items;
	value->count = (uint32_t)(m->open.count - first);
	m->open.count = first;
	return 0;
}

/* The file does not say which Python wrote it. Four to six numbers precede the bytecode, and from
 * 3.11 the sixth object is no tuple, the name comes sooner, and one more table follows. */
static int read_code(struct prof_marshal *m, value_type *value, unsigned depth,
		     struct prof_error *err)
{
	const unsigned char *start = take(m, 4 * 4, err);
	if (!start)
		return -1;
	for (size_t more = 0; more < 2 && m->file.len - m->at > 8; more++, m->at += 4) {
		char type = (char)(m->file.data[m->at] & ~REFERENCE_FLAG);
		if ((type == 's' || type == 'r') && !m->file.data[m->at + 4])
			break;
	}
	value_type parts = { .kind = PROF_MARSHAL_TUPLE }, tables = parts;
	if (read_items(m, CODE_OBJECTS, &parts, depth, err) < 0 || !take(m, 4, err))
		return -1;
	bool is_recent = parts.items[5].kind == PROF_MARSHAL_STRING;
	*value = parts.items[is_recent ? 6 : 7];
	return read_items(m, 1 + is_recent, &tables, depth, err);
}

static int read_reference(struct prof_marshal *m, const struct prof_marshal_list *list,
			  value_type *value, struct prof_error *err)
{
	int64_t index;
	if (take_int(m, 4, &index, err) < 0)
		return -1;
	if ((uint64_t)index >= list->count)
		return prof_fail_byte(err, m->at - 5, "corrupt: a reference leads nowhere");
	*value = list->items[index];
	/* It would multiply the arcs. */
	return value->kind == PROF_MARSHAL_DICT && value->count
		       ? prof_fail_byte(err, m->at - 5,
					"corrupt: two functions share their callers")
		       : 0;
}

static int read_typed(struct prof_marshal *m, char type, value_type *value, unsigned depth,
		      struct prof_error *err)
{
	int64_t count;
	switch (type) {
	case 'N':
	case 'F':
	case 'T':
	case '.':
		return 0;
	case 'i':
	case 'I':
	case 'l':
	case 'g':
		return read_number(m, type, value, err);
	case 'y': /* complex */
		return take(m, 2 * sizeof(double), err) ? 0 : -1;
	case 'z':
	case 'Z':
		return read_string(m, 1, value, err);
	case 's':
	case 'u':
	case 'a':
	case 'A':
		return read_string(m, 4, value, err);
	case 't':
		return read_string(m, 4, value, err) < 0 ? -1 : append(&m->interned, *value, err);
	case 'r':
	case 'R':
		return read_reference(m, type == 'r' ? &m->references : &m->interned, value, err);
	case '(':
	case ')':
	case '[':
	case '<':
	case '>':
		value->kind = PROF_MARSHAL_TUPLE;
		return take_int(m, type == ')' ? 1 : 4, &count, err) < 0
			       ? -1
			       : read_items(m, count, value, depth, err);
	case ':': /* a slice */
		return read_items(m, 3, value, depth, err);
	case '{':
		value->kind = PROF_MARSHAL_DICT;
		return read_items(m, 0, value, depth, err);
	case 'c':
		return read_code(m, value, depth, err);
	default:
		return prof_fail_byte(err, m->at - 1, "corrupt: no value has the type 0x%02x",
				      type);
	}
}

static int read_value(struct prof_marshal *m, value_type *value, unsigned depth,
		      struct prof_error *err)
{
	*value = (value_type){ .kind = PROF_MARSHAL_OTHER };
	if (depth > MOST_NESTING)
		return prof_fail_byte(err, m->at, "values are nested over %d deep", MOST_NESTING);
	const unsigned char *type = take(m, 1, err);
	size_t number = m->references.count;
	if (!type || (*type & REFERENCE_FLAG && append(&m->references, *value, err) < 0) ||
	    read_typed(m, (char)(*type & ~REFERENCE_FLAG), value, depth, err) < 0)
		return -1;
	if (*type & REFERENCE_FLAG)
		m->references.items[number] = *value;
	return 0;
}

int prof_marshal_read(struct prof_marshal *marshal, value_type *value, struct prof_error *err)
{
	return read_value(marshal, value, 0, err);
}

void prof_marshal_free(struct prof_marshal *marshal)
{
	free(marshal->references.items);
	free(marshal->interned.items);
	free(marshal->open.items);
	prof_arena_free(&marshal->arena);
}
