/* Small YAML files that people write, as libyaml documents, with errors that name the line. */
#ifndef PROF_BASE_YAML_H
#define PROF_BASE_YAML_H
#include <yaml.h>

#include "base/input.h"

/* Loads the rest of the input, which must be one document, nested no deeper than 100. On success,
 * free it with yaml_document_delete. An empty file has no root node. */
int prof_yaml_load(struct prof_input *in, yaml_document_t *document, struct prof_error *err);

#define prof_yaml_fail(err, node, ...) prof_fail_line(err, (node)->start_mark.line + 1, __VA_ARGS__)

/* Fails with "WHAT must be a mapping" (a list, a single value) unless it is. */
int prof_yaml_expect(const yaml_node_t *node, yaml_node_type_t type, const char *what,
		     struct prof_error *err);
/* The text of a scalar, followed by NUL. */
struct prof_text prof_yaml_text(const yaml_node_t *scalar);
/* Sets values[i] to the value of keys[i], or NULL; keys ends in NULL. A node that is no mapping,
 * an unknown key and a repeated key are errors. */
int prof_yaml_fields(yaml_document_t *document, const yaml_node_t *mapping, const char *const *keys,
		     yaml_node_t **values, struct prof_error *err);
#endif
