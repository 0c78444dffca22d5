/* The model as YAML. It is read event by event, since a document takes a kilobyte per row. */
#include <yaml.h>

#include "format/lnt/read.h"

struct reader {
	yaml_parser_t parser;
	yaml_event_t event; /* the current one */
	struct prof_lnt_model model;
	struct prof_lnt_code code; /* of all functions */
	size_t *code_ends, code_end_capacity;
	struct prof_map function_names;
};

bool prof_lnt_is_yaml(struct prof_text start)
{
	while (start.data) {
		struct prof_text value = prof_text_trim(prof_text_cut(&start, '\n'));
		if (!value.len || value.data[0] == '#' || value.data[0] == '%' ||
		    prof_text_starts(value, "---"))
			continue;
		struct prof_text key = prof_text_trim(prof_text_cut(&value, ':'));
		if (!value.data)
			return false;
		if (key.len > 2 && (key.data[0] == '"' || key.data[0] == '\''))
			key = (struct prof_text){ key.data + 1, key.len - 2 };
		value = prof_text_trim(value);
		if (prof_text_is(key, "counters") || prof_text_is(key, "functions"))
			return !value.len || value.data[0] == '{' || value.data[0] == '#';
		return prof_text_is(key, "disassembly-format");
	}
	return false;
}

static int advance(struct reader *r, struct prof_error *err)
{
	yaml_event_delete(&r->event);
	if (!yaml_parser_parse(&r->parser, &r->event)) {
		const char *problem = r->parser.problem ? r->parser.problem : "out of memory";
		if (r->parser.error == YAML_READER_ERROR)
			return prof_fail_byte(err, r->parser.problem_offset, "%s", problem);
		return prof_fail_line(err, r->parser.problem_mark.line + 1, "%s", problem);
	}
	return r->event.type == YAML_ALIAS_EVENT ? prof_fail(err, "aliases are not supported") : 0;
}

static struct prof_text scalar(const struct reader *r)
{
	return (struct prof_text){ (const char *)r->event.data.scalar.value,
				   r->event.data.scalar.length };
}

static int expect_scalar(struct reader *r, const char *what, struct prof_error *err)
{
	return r->event.type == YAML_SCALAR_EVENT
		       ? 0
		       : prof_fail(err, "%s must be a single value", what);
}

static int next_scalar(struct reader *r, const char *what, struct prof_error *err)
{
	return advance(r, err) < 0 ? -1 : expect_scalar(r, what, err);
}

/* Checks that the current event opens a container: 1, or 0 if it is left empty, or -1. */
static int open_container(struct reader *r, yaml_event_type_t start, const char *what,
			  struct prof_error *err)
{
	if (r->event.type == start)
		return 1;
	if (r->event.type == YAML_SCALAR_EVENT && !scalar(r).len)
		return 0;
	return prof_fail(err, "%s must be a %s", what,
			 start == YAML_MAPPING_START_EVENT ? "mapping" : "list");
}

/* Calls read_entry at each key of the mapping that the current event opens. */
static int read_mapping(struct reader *r, const char *what,
			int (*read_entry)(struct reader *, void *, struct prof_error *),
			void *context, struct prof_error *err)
{
	int opened = open_container(r, YAML_MAPPING_START_EVENT, what, err);
	while (opened > 0) {
		if (advance(r, err) < 0)
			return -1;
		if (r->event.type == YAML_MAPPING_END_EVENT)
			return 0;
		if (expect_scalar(r, "a name", err) < 0 || read_entry(r, context, err) < 0)
			return -1;
	}
	return opened;
}

/* Moves from a key, which must be one of those given and not yet seen, to its value. Returns the
 * key's place, or -1. */
static int take_key(struct reader *r, const char *const *keys, unsigned *seen,
		    struct prof_error *err)
{
	int place = 0;
	while (keys[place] && !prof_text_is(scalar(r), keys[place]))
		place++;
	if (!keys[place] || *seen & 1u << place)
		return prof_fail(err, "%s key '%.*s'", keys[place] ? "repeated" : "unknown",
				 PROF_QUOTE(scalar(r)));
	*seen |= 1u << place;
	return advance(r, err) < 0 ? -1 : place;
}

static int fail_number(const struct reader *r, struct prof_error *err)
{
	return prof_fail(err, "'%.*s' is not a number", PROF_QUOTE(scalar(r)));
}

static int read_total(struct reader *r, void *unused, struct prof_error *err)
{
	(void)unused;
	int index = prof_lnt_counter(&r->model, scalar(r), err);
	if (index < 0 || next_scalar(r, "a total", err) < 0)
		return -1;
	struct prof_lnt_counter *counter = &r->model.counters[index];
	if (counter->has_total)
		return prof_fail(err, "repeated counter '%.*s'", PROF_QUOTE(counter->name->text));
	counter->has_total = true;
	return prof_num_parse(scalar(r), 0, &counter->total) < PROF_PARSE_RANGE
		       ? 0
		       : fail_number(r, err);
}

static int read_share(struct reader *r, void *shares, struct prof_error *err)
{
	int counter = prof_lnt_counter(&r->model, scalar(r), err);
	if (counter < 0 || next_scalar(r, "a percentage", err) < 0)
		return -1;
	char *end;
	double percent = strtod(scalar(r).data, &end);
	if (end == scalar(r).data || (*end && strcmp(end, "%") != 0))
		return fail_number(r, err);
	return prof_lnt_add_share(shares, (uint32_t)counter, percent, err);
}

static int read_address(struct reader *r, uint64_t *address, struct prof_error *err)
{
	if (expect_scalar(r, "an address", err) < 0)
		return -1;
	bool is_hex = prof_text_starts(scalar(r), "0x");
	if (!(is_hex ? prof_parse_hex(scalar(r), address) : prof_parse_uint(scalar(r), address)))
		return prof_fail(err, "'%.*s' is not an address", PROF_QUOTE(scalar(r)));
	return 0;
}

static int read_row(struct reader *r, struct prof_error *err)
{
	static const char shape[] = "a row must be [counters, address, text]";
	uint64_t address = 0;
	int mappings = 0;
	if (r->event.type != YAML_SEQUENCE_START_EVENT)
		return prof_fail(err, shape);
	for (int field = 0; field < 2; field++) {
		if (advance(r, err) < 0)
			return -1;
		bool is_mapping = r->event.type == YAML_MAPPING_START_EVENT;
		mappings += is_mapping;
		if (r->event.type == YAML_SEQUENCE_END_EVENT || (field == 1 && mappings != 1))
			return prof_fail(err, shape);
		if ((is_mapping ? read_mapping(r, "counters", read_share, &r->code.shares, err)
				: read_address(r, &address, err)) < 0)
			return -1;
	}
	if (advance(r, err) < 0)
		return -1;
	if (r->event.type != YAML_SCALAR_EVENT)
		return prof_fail(err, shape);
	if (prof_lnt_add_row(&r->code, address, prof_arena_copy(&r->code.texts, scalar(r)), err) <
		    0 ||
	    advance(r, err) < 0)
		return -1;
	if (r->event.type != YAML_SEQUENCE_END_EVENT)
		return prof_fail(err, "%s; text with a comma needs quotes", shape);
	return 0;
}

static int read_rows(struct reader *r, struct prof_error *err)
{
	int opened = open_container(r, YAML_SEQUENCE_START_EVENT, "data", err);
	while (opened > 0) {
		if (advance(r, err) < 0)
			return -1;
		if (r->event.type == YAML_SEQUENCE_END_EVENT)
			return 0;
		if (read_row(r, err) < 0)
			return -1;
	}
	return opened;
}

static int read_function_entry(struct reader *r, void *seen, struct prof_error *err)
{
	static const char *const keys[] = { "counters", "data", NULL };
	switch (take_key(r, keys, seen, err)) {
	case 0:
		return read_mapping(r, "counters", read_share, &r->model.shares, err);
	case 1:
		return read_rows(r, err);
	default:
		return -1;
	}
}

static int read_function(struct reader *r, void *unused, struct prof_error *err)
{
	(void)unused;
	const struct prof_name *name = prof_name(scalar(r));
	unsigned seen = 0;
	if (prof_map_get(&r->function_names, name->id))
		return prof_fail(err, "repeated function '%.*s'", PROF_QUOTE(name->text));
	if (advance(r, err) < 0 ||
	    read_mapping(r, "a function", read_function_entry, &seen, err) < 0)
		return -1;
	if (!prof_map_put(&r->function_names, name->id, true) ||
	    !PROF_GROW(r->code_ends, r->code_end_capacity, r->model.function_count + 1))
		return prof_fail_memory(err);
	r->code_ends[r->model.function_count] = r->code.count;
	return prof_lnt_add_function(&r->model, name->text, err);
}

static int read_model_entry(struct reader *r, void *seen, struct prof_error *err)
{
	static const char *const keys[] = { "counters", "disassembly-format", "functions", NULL };
	switch (take_key(r, keys, seen, err)) {
	case 0:
		return read_mapping(r, "counters", read_total, NULL, err);
	case 1:
		if (expect_scalar(r, keys[1], err) < 0)
			return -1;
		r->model.disassembly_format = prof_name_or_null(scalar(r));
		return 0;
	case 2:
		return read_mapping(r, "functions", read_function, NULL, err);
	default:
		return -1;
	}
}

static int skip_events(struct reader *r, int count, struct prof_error *err)
{
	while (count--)
		if (advance(r, err) < 0)
			return -1;
	return 0;
}

static int read_document(struct reader *r, struct prof_error *err)
{
	unsigned seen = 0;
	/* The stream and the document start before the model, and end after it. */
	if (skip_events(r, 3, err) < 0 ||
	    read_mapping(r, "an LNT profile", read_model_entry, &seen, err) < 0 ||
	    skip_events(r, 2, err) < 0)
		return -1;
	return r->event.type == YAML_STREAM_END_EVENT ? 0
						      : prof_fail(err, "more than one document");
}

static int add_code(void *source, size_t function, struct prof_lnt_code *code,
		    struct prof_error *err)
{
	const struct reader *r = source;
	for (size_t i = function ? r->code_ends[function - 1] : 0; i < r->code_ends[function];
	     i++) {
		const struct prof_lnt_row *row = &r->code.rows[i];
		for (size_t s = row->shares.first; s < row->shares.end; s++) {
			struct prof_lnt_share share = r->code.shares.items[s];
			if (prof_lnt_add_share(&code->shares, share.counter, share.percent, err) <
			    0)
				return -1;
		}
		if (prof_lnt_add_row(code, row->address, row->text, err) < 0)
			return -1;
	}
	return 0;
}

int prof_lnt_read_yaml(struct prof_text file, const struct prof_lnt_target *target,
		       struct prof_error *err)
{
	struct reader r = { .model = { .add_code = add_code, .source = &r } };
	if (!yaml_parser_initialize(&r.parser))
		return prof_fail_memory(err);
	yaml_parser_set_input_string(&r.parser, (const unsigned char *)file.data, file.len);
	int result = read_document(&r, err) < 0
			     ? prof_error_at(err, PROF_PLACE_LINE, r.event.start_mark.line + 1)
			     : prof_lnt_put_records(&r.model, target, err);
	yaml_event_delete(&r.event);
	yaml_parser_delete(&r.parser);
	free(r.code_ends);
	prof_map_free(&r.function_names);
	prof_lnt_code_free(&r.code);
	prof_lnt_model_free(&r.model);
	return result;
}
