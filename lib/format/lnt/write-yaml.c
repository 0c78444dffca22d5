/* Loaded by any YAML library, the result is the very dict that a V1 file holds. */
#include <float.h>
#include <yaml.h>

#include "format/lnt/write.h"

struct writer {
	const struct prof_lnt_model *model;
	struct prof_output *out;
	yaml_emitter_t emitter;
	bool failed; /* then nothing more is emitted */
	struct prof_lnt_code code;
};

static int append(void *out, unsigned char *bytes, size_t len)
{
	prof_buf_put(&((struct prof_output *)out)->buf, bytes, len);
	return true;
}

/* `made` is what the event's initialiser returned. */
static void emit(struct writer *w, yaml_event_t *event, int made)
{
	if (made && w->failed)
		yaml_event_delete(event);
	else
		w->failed |= !made || !yaml_emitter_emit(&w->emitter, event);
}

static void put_scalar(struct writer *w, struct prof_text text, yaml_scalar_style_t style)
{
	yaml_event_t event;
	emit(w, &event,
	     yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text.data,
					  (int)text.len, true, true, style));
}

static void put_plain(struct writer *w, const char *word)
{
	put_scalar(w, prof_text_of(word), YAML_PLAIN_SCALAR_STYLE);
}

/* Always quoted, so that a function named "null" or "1" stays a string. */
static void put_string(struct writer *w, struct prof_text text)
{
	put_scalar(w, text, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

/* The fewest digits that give the value back. YAML 1.1 knows a float by its point. */
static void put_real(struct writer *w, double value)
{
	char digits[PROF_NUMBER_ROOM], spelled[PROF_NUMBER_ROOM + 2];
	for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
		snprintf(digits, sizeof digits, "%.*g", precision, value);
		if (strtod(digits, NULL) == value)
			break;
	}
	int mantissa = (int)strcspn(digits, "e");
	snprintf(spelled, sizeof spelled, "%.*s%s%s", mantissa, digits,
		 strchr(digits, '.') ? "" : ".0", digits + mantissa);
	put_plain(w, spelled);
}

static void open_mapping(struct writer *w, yaml_mapping_style_t style)
{
	yaml_event_t event;
	emit(w, &event, yaml_mapping_start_event_initialize(&event, NULL, NULL, true, style));
}

static void close_mapping(struct writer *w)
{
	yaml_event_t event;
	emit(w, &event, yaml_mapping_end_event_initialize(&event));
}

static void open_list(struct writer *w, yaml_sequence_style_t style)
{
	yaml_event_t event;
	emit(w, &event, yaml_sequence_start_event_initialize(&event, NULL, NULL, true, style));
}

static void close_list(struct writer *w)
{
	yaml_event_t event;
	emit(w, &event, yaml_sequence_end_event_initialize(&event));
}

static void put_shares(struct writer *w, const struct prof_lnt_shares *shares,
		       struct prof_lnt_range range)
{
	open_mapping(w, YAML_FLOW_MAPPING_STYLE);
	for (size_t i = range.first; i < range.end; i++) {
		put_string(w, w->model->counters[shares->items[i].counter].name->text);
		put_real(w, shares->items[i].percent);
	}
	close_mapping(w);
}

static void put_row(struct writer *w, const struct prof_lnt_row *row)
{
	char address[PROF_NUMBER_ROOM + 2] = "0x";
	*prof_format_hex(address + 2, row->address) = '\0';
	open_list(w, YAML_FLOW_SEQUENCE_STYLE);
	put_shares(w, &w->code.shares, row->shares);
	put_plain(w, address);
	put_string(w, row->text);
	close_list(w);
}

static int put_function(struct writer *w, size_t index, struct prof_error *err)
{
	if (prof_lnt_load_code(w->model, index, &w->code, err) < 0)
		return -1;
	put_string(w, w->model->functions[index].name->text);
	open_mapping(w, YAML_BLOCK_MAPPING_STYLE);
	put_plain(w, "counters");
	put_shares(w, &w->model->shares, w->model->functions[index].shares);
	put_plain(w, "data");
	open_list(w, YAML_BLOCK_SEQUENCE_STYLE);
	for (size_t i = 0; i < w->code.count; i++)
		put_row(w, &w->code.rows[i]);
	close_list(w);
	close_mapping(w);
	return prof_output_drain(w->out, err);
}

static void put_totals(struct writer *w)
{
	open_mapping(w, YAML_BLOCK_MAPPING_STYLE);
	for (size_t i = 0; i < w->model->counter_count; i++) {
		char total[PROF_NUMBER_ROOM + 1];
		*prof_format_num(total, w->model->counters[i].total) = '\0';
		put_string(w, w->model->counters[i].name->text);
		put_plain(w, total);
	}
	close_mapping(w);
}

static int put_document(struct writer *w, struct prof_error *err)
{
	yaml_event_t event;
	emit(w, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
	emit(w, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true));
	open_mapping(w, YAML_BLOCK_MAPPING_STYLE);
	put_plain(w, "counters");
	put_totals(w);
	put_plain(w, "disassembly-format");
	put_string(w, prof_lnt_disassembly_format(w->model));
	put_plain(w, "functions");
	open_mapping(w, YAML_BLOCK_MAPPING_STYLE);
	for (size_t i = 0; i < w->model->function_count; i++)
		if (put_function(w, i, err) < 0)
			return -1;
	close_mapping(w);
	close_mapping(w);
	emit(w, &event, yaml_document_end_event_initialize(&event, true));
	emit(w, &event, yaml_stream_end_event_initialize(&event));
	return w->failed ? prof_fail_memory(err) : 0;
}

int prof_lnt_write_yaml(const struct prof_lnt_model *model, struct prof_output *out,
			struct prof_error *err)
{
	struct writer w = { .model = model, .out = out };
	if (!yaml_emitter_initialize(&w.emitter))
		return prof_fail_memory(err);
	yaml_emitter_set_output(&w.emitter, append, out);
	yaml_emitter_set_unicode(&w.emitter, true);
	yaml_emitter_set_width(&w.emitter, -1);
	int result = put_document(&w, err);
	yaml_emitter_delete(&w.emitter);
	prof_lnt_code_free(&w.code);
	return result;
}
