#include "report/gate/rules.h"

#include "base/unit.h"
#include "base/yaml.h"
#include "function/label.h"

/* "5%" or "5 %", as 0.05. */
static bool parse_percent(struct prof_text text, double *share)
{
	struct prof_num number;
	if (!prof_text_ends(text, "%"))
		return false;
	text.len--;
	if (prof_num_parse(prof_text_trim(text), 0, &number) >= PROF_PARSE_RANGE ||
	    number.whole < 0)
		return false;
	*share = prof_num_to_double(number) / 100;
	return true;
}

/* Each of these does nothing for a NULL node. A bare 0.05 could mean 5% or 0.05%, so it fails. */
static int read_percent(const yaml_node_t *node, const char *key, double *share,
			struct prof_error *err)
{
	if (!node)
		return 0;
	if (prof_yaml_expect(node, YAML_SCALAR_NODE, key, err))
		return -1;
	if (!parse_percent(prof_yaml_text(node), share))
		return prof_yaml_fail(err, node, "%s must be a percentage such as 5%%", key);
	return 0;
}

static int read_name(const yaml_node_t *node, const char *key, const struct prof_name **name,
		     struct prof_error *err)
{
	if (!node)
		return 0;
	if (prof_yaml_expect(node, YAML_SCALAR_NODE, key, err))
		return -1;
	*name = prof_name_or_null(prof_yaml_text(node));
	return *name ? 0 : prof_yaml_fail(err, node, "%s is empty", key);
}

static int read_ceiling(const yaml_node_t *node, const char *key, struct prof_ceiling *ceiling,
			struct prof_error *err)
{
	ceiling->line = node ? node->start_mark.line + 1 : 0;
	return read_name(node, key, &ceiling->text, err);
}

static int read_flag(const yaml_node_t *node, const char *key, bool *flag, struct prof_error *err)
{
	const struct prof_name *word = NULL;
	if (read_name(node, key, &word, err))
		return -1;
	if (!word)
		return 0;
	const char *text = word->text.data;
	*flag = !strcasecmp(text, "true") || !strcasecmp(text, "yes");
	if (!*flag && strcasecmp(text, "false") != 0 && strcasecmp(text, "no") != 0)
		return prof_yaml_fail(err, node, "%s must be true or false", key);
	return 0;
}

static int read_rule(yaml_document_t *document, const yaml_node_t *node, struct prof_rule *rule,
		     struct prof_error *err)
{
	enum {
		NAME,
		MATCH,
		IGNORE,
		FAIL_OVER,
		MAX_SELF,
		MAX_TOTAL,
		KEY_COUNT
	};
	static const char *const keys[] = { "name",	"match",     "ignore", "fail-over",
					    "max-self", "max-total", NULL };
	yaml_node_t *values[KEY_COUNT];
	const struct prof_name *match = NULL;
	struct prof_ceiling *ceilings = rule->ceilings;
	*rule = (struct prof_rule){ .line = node->start_mark.line + 1, .fail_over = PROF_UNSET };
	if (prof_yaml_fields(document, node, keys, values, err) ||
	    read_name(values[NAME], keys[NAME], &rule->name, err) ||
	    read_name(values[MATCH], keys[MATCH], &match, err) ||
	    read_flag(values[IGNORE], keys[IGNORE], &rule->ignore, err) ||
	    read_percent(values[FAIL_OVER], keys[FAIL_OVER], &rule->fail_over, err) ||
	    read_ceiling(values[MAX_SELF], keys[MAX_SELF], &ceilings[PROF_SELF], err) ||
	    read_ceiling(values[MAX_TOTAL], keys[MAX_TOTAL], &ceilings[PROF_TOTAL], err))
		return -1;
	if (!rule->name == !match)
		return prof_yaml_fail(err, node, "a rule needs either name or match");
	if (rule->ignore && (values[FAIL_OVER] || values[MAX_SELF] || values[MAX_TOTAL]))
		return prof_yaml_fail(err, node, "a rule with ignore takes no limits");
	if (!match)
		return 0;
	rule->pattern = prof_pattern_new(match->text, 0, err);
	return rule->pattern ? 0 : prof_error_at(err, PROF_PLACE_LINE, rule->line);
}

static int read_document(yaml_document_t *document, struct prof_rules *rules,
			 struct prof_error *err)
{
	enum {
		FAIL_OVER,
		MIN_SHARE,
		MAX_TOTAL,
		FUNCTIONS,
		KEY_COUNT
	};
	static const char *const keys[] = { "fail-over", "min-share", "max-total", "functions",
					    NULL };
	yaml_node_t *values[KEY_COUNT];
	const yaml_node_t *root = yaml_document_get_root_node(document);
	if (!root)
		return prof_fail_line(err, 1, "the file holds no rules");
	if (prof_yaml_fields(document, root, keys, values, err) ||
	    read_percent(values[FAIL_OVER], keys[FAIL_OVER], &rules->fail_over, err) ||
	    read_percent(values[MIN_SHARE], keys[MIN_SHARE], &rules->min_share, err) ||
	    read_ceiling(values[MAX_TOTAL], keys[MAX_TOTAL], &rules->whole, err))
		return -1;
	const yaml_node_t *list = values[FUNCTIONS];
	if (!list || (list->type == YAML_SCALAR_NODE && !prof_yaml_text(list).len))
		return 0;
	if (prof_yaml_expect(list, YAML_SEQUENCE_NODE, keys[FUNCTIONS], err))
		return -1;
	const yaml_node_item_t *item = list->data.sequence.items.start;
	const yaml_node_item_t *end = list->data.sequence.items.top;
	rules->list = prof_alloc((size_t)(end - item) + 1, sizeof *rules->list);
	if (!rules->list)
		return prof_fail_memory(err);
	for (; item < end; item++)
		if (read_rule(document, yaml_document_get_node(document, *item),
			      &rules->list[rules->count++], err))
			return -1;
	return 0;
}

int prof_rules_load(struct prof_rules *rules, const char *path, struct prof_error *err)
{
	struct prof_input in;
	yaml_document_t document;
	rules->path = path;
	int result = prof_input_open(&in, path, err) || prof_yaml_load(&in, &document, err);
	if (!result) {
		result = read_document(&document, rules, err);
		yaml_document_delete(&document);
	}
	prof_input_close(&in);
	return result ? prof_error_in(err, path) : 0;
}

static bool parse_ceiling(struct prof_ceiling *ceiling, const struct prof_unit *unit)
{
	struct prof_text text = ceiling->text->text;
	struct prof_num number;
	ceiling->is_share = parse_percent(text, &ceiling->value);
	if (ceiling->is_share)
		return true;
	if (unit ? !prof_parse_quantity(text, unit->dimension, &number)
		 : prof_num_parse(text, 0, &number) >= PROF_PARSE_RANGE)
		return false;
	ceiling->value = prof_num_to_double(number) / (double)(unit ? unit->factor : 1);
	return ceiling->value >= 0;
}

static int resolve(const struct prof_rules *rules, struct prof_ceiling *ceiling,
		   const struct prof_metric *metric, struct prof_error *err)
{
	const struct prof_unit *unit = prof_unit_find(metric->unit->text);
	if (!ceiling->text)
		return 0;
	if (parse_ceiling(ceiling, unit) && !(ceiling == &rules->whole && ceiling->is_share))
		return 0;
	const char *example = !unit ? "1500000" : unit->dimension == PROF_TIME ? "120ms" : "64MiB";
	prof_error_set(err, PROF_PLACE_LINE, ceiling->line,
		       "\"%.*s\" is no limit for the metric %.*s: write one like %s",
		       PROF_QUOTE(ceiling->text->text), PROF_QUOTE(metric->column), example);
	return prof_error_in(err, rules->path);
}

int prof_rules_resolve(struct prof_rules *rules, const struct prof_metric *metric,
		       struct prof_error *err)
{
	for (size_t i = 0; i < rules->count; i++)
		for (enum prof_measure measure = 0; measure < PROF_MEASURE_COUNT; measure++)
			if (resolve(rules, &rules->list[i].ceilings[measure], metric, err))
				return -1;
	return resolve(rules, &rules->whole, metric, err);
}

int prof_rule_fits(const struct prof_rule *rule, const struct prof_name *name,
		   struct prof_error *err)
{
	if (rule->pattern)
		return prof_function_matches(rule->pattern, name, err);
	return prof_text_equal(rule->name->text, name->text) || rule->name == name->label;
}

int prof_rules_find(struct prof_rules *rules, const struct prof_name *name, struct prof_rule **rule,
		    struct prof_error *err)
{
	*rule = NULL;
	for (size_t i = 0; !*rule && i < rules->count; i++) {
		struct prof_rule *candidate = &rules->list[i];
		int fits = prof_rule_fits(candidate, name, err);
		if (fits < 0)
			return -1;
		if (fits) {
			candidate->used = true;
			*rule = candidate;
		}
	}
	return 0;
}

void prof_rules_free(struct prof_rules *rules)
{
	for (size_t i = 0; i < rules->count; i++)
		prof_pattern_free(rules->list[i].pattern);
	free(rules->list);
}
