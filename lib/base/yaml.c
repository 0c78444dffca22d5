#include "base/yaml.h"

#define DEEPEST 100

/* For what people commonly paste, of which libyaml says only that it cannot start a token. */
static const char *explain(const yaml_parser_t *parser)
{
	const char *next = (const char *)parser->buffer.pointer;
	if (parser->error == YAML_SCANNER_ERROR && parser->unread && *next == '\t')
		return "a tab; YAML is indented with spaces";
	if (parser->error == YAML_SCANNER_ERROR && parser->unread && *next == '`')
		return "a backquote, as of a Markdown fence";
	return parser->problem;
}

static int fail_to_parse(const yaml_parser_t *parser, struct prof_error *err)
{
	if (parser->error == YAML_MEMORY_ERROR)
		return prof_fail_memory(err);
	if (parser->error == YAML_READER_ERROR)
		return prof_fail_byte(err, parser->problem_offset, "not YAML: %s", parser->problem);
	return prof_fail_line(err, parser->problem_mark.line + 1, "not YAML: %s", explain(parser));
}

/* libyaml takes quadratic time over deep nesting, so this looks before the document is built. */
static int check_shape(yaml_parser_t *parser, struct prof_error *err)
{
	for (int depth = 0, documents = 0;;) {
		yaml_event_t event;
		if (!yaml_parser_parse(parser, &event))
			return fail_to_parse(parser, err);
		yaml_event_type_t type = event.type;
		size_t line = event.start_mark.line + 1;
		yaml_event_delete(&event);
		depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
		depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
		if (depth > DEEPEST)
			return prof_fail_line(err, line, "nested deeper than the limit of %d",
					      DEEPEST);
		if (type == YAML_DOCUMENT_START_EVENT && ++documents > 1)
			return prof_fail_line(err, line,
					      "a second YAML document; only one is allowed");
		if (type == YAML_STREAM_END_EVENT)
			return 0;
	}
}

/* Only checks, if there is no document to fill. */
static int parse(struct prof_text text, yaml_document_t *document, struct prof_error *err)
{
	yaml_parser_t parser;
	if (!yaml_parser_initialize(&parser))
		return prof_fail_memory(err);
	yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.len);
	int result = 0;
	if (!document)
		result = check_shape(&parser, err);
	else if (!yaml_parser_load(&parser, document))
		result = fail_to_parse(&parser, err);
	yaml_parser_delete(&parser);
	return result;
}

int prof_yaml_load(struct prof_input *in, yaml_document_t *document, struct prof_error *err)
{
	if (in->is_directory)
		return prof_fail_file(err, in->name, "is a directory");
	if (prof_input_fill_all(in, err) < 0 || parse(prof_input_window(in), NULL, err) < 0 ||
	    parse(prof_input_window(in), document, err) < 0)
		return prof_error_in(err, in->name);
	in->at = in->end;
	return 0;
}

int prof_yaml_expect(const yaml_node_t *node, yaml_node_type_t type, const char *what,
		     struct prof_error *err)
{
	static const char *const names[] = { [YAML_SCALAR_NODE] = "a single value",
					     [YAML_SEQUENCE_NODE] = "a list",
					     [YAML_MAPPING_NODE] = "a mapping" };
	return node->type == type ? 0
				  : prof_yaml_fail(err, node, "%s must be %s", what, names[type]);
}

struct prof_text prof_yaml_text(const yaml_node_t *scalar)
{
	return (struct prof_text){ (const char *)scalar->data.scalar.value,
				   scalar->data.scalar.length };
}

static int fail_unknown_key(const yaml_node_t *key, const char *const *keys, struct prof_error *err)
{
	struct prof_buf known = { 0 };
	for (size_t i = 0; keys[i]; i++)
		prof_buf_printf(&known, "%s%s", i ? ", " : "", keys[i]);
	int result = prof_yaml_fail(err, key, "unknown key '%.*s' (known: %s)",
				    PROF_QUOTE(prof_yaml_text(key)), prof_buf_string(&known));
	prof_buf_free(&known);
	return result;
}

int prof_yaml_fields(yaml_document_t *document, const yaml_node_t *mapping, const char *const *keys,
		     yaml_node_t **values, struct prof_error *err)
{
	for (size_t i = 0; keys[i]; i++)
		values[i] = NULL;
	if (mapping->type != YAML_MAPPING_NODE)
		return prof_yaml_fail(err, mapping, "expected a mapping with keys such as '%s'",
				      keys[0]);
	for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
	     pair < mapping->data.mapping.pairs.top; pair++) {
		const yaml_node_t *key = yaml_document_get_node(document, pair->key);
		if (prof_yaml_expect(key, YAML_SCALAR_NODE, "a key", err) < 0)
			return -1;
		size_t i = 0;
		while (keys[i] && !prof_text_is(prof_yaml_text(key), keys[i]))
			i++;
		if (!keys[i])
			return fail_unknown_key(key, keys, err);
		if (values[i])
			return prof_yaml_fail(err, key, "the key '%s' is given twice", keys[i]);
		values[i] = yaml_document_get_node(document, pair->value);
	}
	return 0;
}
