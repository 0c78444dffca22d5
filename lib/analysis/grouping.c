#include "analysis/grouping.h"

PROF_OPTION_PARSER(prof_option_grouping)
{
	struct prof_grouping *grouping = option->target;
	struct prof_text key = prof_text_of(text);
	if (prof_text_skip(&key, "attr:") && key.len) {
		grouping->by = PROF_BY_ATTR;
		grouping->attr = key.data;
		return 0;
	}
	struct prof_option choice = { .argument = option->argument, .target = &grouping->by };
	return prof_option_choice(&choice, text, err);
}

unsigned prof_grouping_wants(const struct prof_grouping *grouping)
{
	if (grouping->by == PROF_BY_ATTR)
		return PROF_WANT_ATTRS | PROF_WANT_EVENT_ATTRS;
	if (!prof_grouping_is_by_frame(grouping))
		return PROF_WANT_INPUTS;
	return prof_grouping_is_by_name(grouping) ? 0 : PROF_WANT_SITES;
}

static const struct prof_name *name_and_free(struct prof_buf *label)
{
	const struct prof_name *name = prof_name(prof_buf_text(label));
	prof_buf_free(label);
	return name;
}

static const struct prof_name *label_of_line(const struct prof_frame *frame)
{
	struct prof_buf label = { 0 };
	prof_buf_put_text(&label, (frame->file ? frame->file : frame->name)->text);
	prof_buf_putc(&label, ':');
	if (frame->line)
		prof_buf_put_int(&label, frame->line);
	else
		prof_buf_putc(&label, '?');
	return name_and_free(&label);
}

const struct prof_name *prof_label_of_frame(const struct prof_grouping *grouping,
					    const struct prof_frame *frame)
{
	switch (grouping->by) {
	case PROF_BY_LINE:
		return label_of_line(frame);
	case PROF_BY_FILE:
		return frame->file ? frame->file : prof_name(PROF_TEXT("(no file)"));
	case PROF_BY_MODULE:
		return frame->module ? frame->module : prof_name(PROF_TEXT("(no module)"));
	default:
		return frame->name;
	}
}

const struct prof_name *prof_label_of_attrs(const struct prof_grouping *grouping,
					    struct prof_text attrs, struct prof_attr_search *search)
{
	bool has_value = prof_attr_search(search, attrs, prof_text_of(grouping->attr));
	return prof_name(has_value && search->value.len ? search->value : PROF_TEXT(PROF_NO_VALUE));
}
