#include "filter/rename/rules.h"

#include "base/note.h"
#include "base/yaml.h"

enum {
	RENAME,
	TO,
	HIDE,
	KEY_COUNT
};
static const char *const keys[] = { "rename", "to", "hide", NULL };

static int add_rule(struct prof_rename_steps *steps, const char *path, yaml_document_t *document,
		    const yaml_node_t *rule, struct prof_error *err)
{
	yaml_node_t *values[KEY_COUNT];
	if (prof_yaml_expect(rule, YAML_MAPPING_NODE, "a rule", err) ||
	    prof_yaml_fields(document, rule, keys, values, err))
		return -1;
	for (size_t i = 0; i < KEY_COUNT; i++)
		if (values[i] && prof_yaml_expect(values[i], YAML_SCALAR_NODE, keys[i], err))
			return -1;
	const yaml_node_t *source = values[HIDE] ? values[HIDE] : values[RENAME];
	if (values[HIDE] ? values[RENAME] || values[TO] : !values[RENAME] || !values[TO])
		return prof_yaml_fail(err, rule, "a rule has either 'rename' and 'to', or 'hide'");
	struct prof_text pattern = prof_yaml_text(source);
	if (!pattern.len)
		return prof_yaml_fail(err, source, "the pattern is empty");

	char label[sizeof err->file];
	size_t line = source->start_mark.line + 1;
	snprintf(label, sizeof label, "the rule at %s:%zu", path, line);
	if (values[HIDE] ? prof_rename_steps_hide(steps, pattern, label, err)
			 : prof_rename_steps_replace(steps, pattern, prof_yaml_text(values[TO]),
						     label, err))
		return prof_error_at(err, PROF_PLACE_LINE, line);
	return 0;
}

static int add_rules(struct prof_rename_steps *steps, const char *path, yaml_document_t *document,
		     struct prof_error *err)
{
	yaml_node_t *list = yaml_document_get_root_node(document);
	if (!list) {
		prof_warn(1, "%s has no rules", path);
		return 0;
	}
	if (prof_yaml_expect(list, YAML_SEQUENCE_NODE, "the rules", err))
		return -1;
	for (const yaml_node_item_t *item = list->data.sequence.items.start;
	     item < list->data.sequence.items.top; item++)
		if (add_rule(steps, path, document, yaml_document_get_node(document, *item), err))
			return -1;
	return 0;
}

int prof_rename_rules_load(struct prof_rename_steps *steps, const char *path,
			   struct prof_error *err)
{
	struct prof_input in;
	yaml_document_t document;
	bool failed = prof_input_open(&in, path, err) || prof_yaml_load(&in, &document, err);
	if (!failed) {
		failed = add_rules(steps, path, &document, err);
		yaml_document_delete(&document);
	}
	prof_input_close(&in);
	return failed ? prof_error_in(err, path) : 0;
}
