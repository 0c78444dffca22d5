#include "analysis/grouping.h"

#include "record/attrs.h"

PROF_OPTION_PARSER(prof_option_grouping)
{
	struct prof_grouping *grouping = option->target;
	struct prof_text key = prof_text_of(text);
	if (prof_text_skip(&key, "attr:") && key.len) {
		*grouping = (struct prof_grouping){ PROF_BY_ATTR, key.data };
		return 0;
	}
	struct prof_option choice = { .argument = option->argument, .target = &grouping->by };
	return prof_option_choice(&choice, text, err);
}

unsigned prof_grouping_wants(const struct prof_grouping *grouping)
{
	if (grouping->by == PROF_BY_ATTR)
		return PROF_WANT_ATTRS | PROF_WANT_EVENT_ATTRS;
	return prof_grouping_is_by_name(grouping) || grouping->by == PROF_BY_THREAD
		       ? 0
		       : PROF_WANT_SITES;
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

const struct prof_name *prof_label_of_thread(const struct prof_thread *thread)
{
	if (!thread)
		return prof_name(PROF_TEXT("(no thread)"));
	struct prof_buf scratch = { 0 };
	const struct prof_name *label = prof_name(prof_unescape(thread->column, &scratch));
	prof_buf_free(&scratch);
	return label;
}

const struct prof_name *prof_label_of_record(const struct prof_grouping *grouping,
					     const struct prof_record *rec)
{
	if (grouping->by == PROF_BY_THREAD)
		return prof_label_of_thread(rec->thread);
	struct prof_buf scratch = { 0 };
	struct prof_text value = prof_attrs_text(rec->attrs, grouping->attr, &scratch);
	const struct prof_name *label = prof_name(value.len ? value : PROF_TEXT("(none)"));
	prof_buf_free(&scratch);
	return label;
}
