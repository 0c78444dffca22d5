/* Two sinks with analysis/cost.h between them: one counts records, and one adds up cost. */
#include "report/stat.h"

#include "analysis/cost.h"
#include "analysis/default-metric.h"
#include "analysis/spans.h"
#include "format/one-clock.h"
#include "record/meta.h"
#include "trace/apart.h"
#include "trace/lanes.h"

enum role {
	FUNCTION = 1,
	UNRESOLVED = 2,
	PID = 4,
	METRIC = 8,
};

struct totals {
	struct prof_sink sink;
	struct prof_stat stat;
	enum prof_stat_format format;
	struct prof_output *out;
	struct prof_default_metric search;
	struct prof_sums declared; /* a column for each metric that a meta names */

	bool input_has_format;
	uint8_t *by_name; /* roles */
	bool *by_thread;
	size_t name_capacity, thread_capacity;
	struct prof_set warnings; /* as the notes have them */
	const struct prof_name **warning_kinds;
	size_t kind_capacity;
	struct prof_buf scratch, text;
};

struct counter {
	struct prof_sink sink;
	struct totals *totals;
};

static uint8_t *roles_of(struct totals *self, const struct prof_name *name)
{
	return PROF_GROW(self->by_name, self->name_capacity, (size_t)name->id + 1)
		       ? &self->by_name[name->id]
		       : NULL;
}

static int count_frames(struct totals *self, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_stat *stat = &self->stat;
	for (uint32_t i = 0; i < rec->depth; i++) {
		uint8_t *roles = roles_of(self, rec->stack[i]->name);
		if (!roles)
			return prof_fail_memory(err);
		if (!(*roles & FUNCTION)) {
			*roles |= FUNCTION |
				  (prof_frame_is_unresolved(rec->stack[i]) ? UNRESOLVED : 0);
			stat->functions++;
		}
		stat->unresolved_frames += (*roles & UNRESOLVED) != 0;
	}
	stat->frames += rec->depth;
	return 0;
}

static int count_thread(struct totals *self, const struct prof_thread *thread,
			struct prof_error *err)
{
	if (!PROF_GROW(self->by_thread, self->thread_capacity, (size_t)thread->id + 1))
		return prof_fail_memory(err);
	if (self->by_thread[thread->id])
		return 0;
	uint32_t identity = prof_thread_without_lane(thread)->identity->id;
	uint8_t *roles = roles_of(self, thread->pid);
	if (!roles || !PROF_GROW(self->by_thread, self->thread_capacity,
				 (size_t)PROF_MAX(identity, thread->identity->id) + 1))
		return prof_fail_memory(err);
	self->stat.threads += !self->by_thread[identity];
	self->stat.lanes +=
		thread->identity->id != identity && !self->by_thread[thread->identity->id];
	self->stat.processes += !(*roles & PID);
	self->by_thread[thread->id] = self->by_thread[thread->identity->id] =
		self->by_thread[identity] = true;
	*roles |= PID;
	return 0;
}

static void add_format(struct totals *self, struct prof_text name)
{
	prof_set_add(&self->stat.formats, name.len ? name.data : "", name.len);
	self->input_has_format = true;
}

static int add_warning(struct totals *self, const struct prof_record *rec, struct prof_error *err)
{
	self->text.len = 0;
	prof_buf_put_text(&self->text, prof_attrs_text(rec->attrs, "file", &self->scratch));
	prof_buf_puts(&self->text, self->text.len ? ": " : "");
	prof_buf_put_text(&self->text, prof_attrs_text(rec->attrs, "text", &self->scratch));
	struct prof_text text = prof_buf_text(&self->text);
	uint32_t index = prof_set_add(&self->warnings, text.data, text.len);
	if (index == PROF_SET_NONE ||
	    !PROF_GROW(self->warning_kinds, self->kind_capacity, (size_t)index + 1))
		return prof_fail_memory(err);
	self->warning_kinds[index] =
		prof_name_or_null(prof_attrs_text(rec->attrs, "kind", &self->scratch));
	return 0;
}

static bool add_attr(struct totals *self, const struct prof_record *rec, const char *key,
		     struct prof_num *sum)
{
	struct prof_num value;
	return prof_num_parse(prof_attrs_text(rec->attrs, key, &self->scratch), 0, &value) >=
		       PROF_PARSE_RANGE ||
	       prof_num_add(sum, value);
}

static int add_unread(struct totals *self, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_stat *stat = &self->stat;
	struct prof_text kind = prof_attrs_text(rec->attrs, "kind", &self->scratch);
	uint32_t index = prof_set_add(&stat->unread, kind.len ? kind.data : "", kind.len);
	if (index == PROF_SET_NONE ||
	    !PROF_GROW(stat->unread_counts, stat->unread_capacity, (size_t)index + 1))
		return prof_fail_memory(err);
	return add_attr(self, rec, "count", &stat->unread_counts[index]) ? 0
									 : prof_fail_overflow(err);
}

static int count_meta(struct totals *self, const struct prof_record *rec, struct prof_error *err)
{
	if (prof_meta_is(rec, PROF_CLIPPED_META) &&
	    (!add_attr(self, rec, "spans", &self->stat.clipped_spans) ||
	     !add_attr(self, rec, "time", &self->stat.clipped_time)))
		return prof_fail_overflow(err);
	if (prof_meta_is(rec, "unread"))
		return add_unread(self, rec, err);
	if (prof_meta_is(rec, "format"))
		add_format(self, prof_attrs_text(rec->attrs, "name", &self->scratch));
	else if (prof_meta_is(rec, "metric"))
		prof_sums_column(&self->declared, prof_meta_metric(rec));
	return prof_meta_is(rec, "warning") ? add_warning(self, rec, err) : 0;
}

static int count(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct totals *self = ((struct counter *)sink)->totals;
	self->stat.records[rec->kind]++;
	prof_time_range_add(&self->stat.time, rec);
	if (rec->kind == PROF_META ? count_meta(self, rec, err)
				   : rec->thread && count_thread(self, rec->thread, err))
		return -1;
	if (rec->kind != PROF_META && rec->attrs.len)
		prof_attr_keys_add(&self->stat.keys, rec->attrs);
	if (rec->kind != PROF_META && !self->input_has_format)
		add_format(self, PROF_TEXT("stream"));
	self->stat.unmatched_ends += rec->kind == PROF_LEAVE &&
				     prof_text_is(rec->stack[0]->name->text, PROF_UNMATCHED_END);
	if (rec->kind == PROF_MARK && prof_messages_add(&self->stat.messages, rec, 0, err))
		return -1;
	bool is_cost = rec->kind == PROF_SAMPLE || rec->kind == PROF_ARC || rec->kind == PROF_ENTER;
	if (is_cost && count_frames(self, rec, err))
		return -1;
	if (!self->stat.default_metric && prof_default_metric_see(&self->search, rec))
		self->stat.default_metric = self->search.first;
	return prof_sink_put(sink->next, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	(void)err;
	struct totals *self = (struct totals *)sink;
	self->input_has_format = false;
	if (!self->stat.default_metric)
		self->stat.default_metric = prof_default_metric_settle(&self->search);
	return 0;
}

static int add_cost(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct totals *self = (struct totals *)sink;
	struct prof_stat *stat = &self->stat;
	if (rec->kind == PROF_META || rec->kind == PROF_ARC)
		return 0;
	if (!rec->graph) {
		stat->stacks++;
		stat->depths += rec->depth;
		stat->max_depth = PROF_MAX(stat->max_depth, rec->depth);
	}
	return prof_sums_add(&stat->totals, 0, rec->values, rec->value_count, err);
}

/* A metric that is declared but has no samples is listed too, with a total of zero. */
static int add_unused_metrics(struct totals *self, struct prof_error *err)
{
	struct prof_sums *totals = &self->stat.totals;
	for (uint32_t i = 0, used = totals->column_count; i < used + self->declared.column_count;
	     i++) {
		const struct prof_metric *metric =
			i < used ? totals->columns[i].metric
				 : self->declared.columns[i - used].metric;
		uint8_t *roles = roles_of(self, metric->name);
		if (!roles || (!(*roles & METRIC) && prof_sums_column(totals, metric) < 0))
			return prof_fail_memory(err);
		*roles |= METRIC;
	}
	return 0;
}

static int compare_repairs(const void *a, const void *b)
{
	return strcmp(((const struct prof_stat_repair *)a)->note.text,
		      ((const struct prof_stat_repair *)b)->note.text);
}

static int list_repairs(struct totals *self, struct prof_error *err)
{
	struct prof_stat *stat = &self->stat;
	size_t note_count;
	const struct prof_note *notes = prof_notes(&note_count);
	if (!(stat->repairs = prof_alloc(note_count + 1, sizeof *stat->repairs)))
		return prof_fail_memory(err);
	for (size_t i = 0; i < note_count; i++) {
		if (!notes[i].is_warning)
			continue;
		uint32_t index =
			prof_set_find(&self->warnings, notes[i].text, strlen(notes[i].text));
		const struct prof_name *kind =
			index == PROF_SET_NONE ? NULL : self->warning_kinds[index];
		stat->repairs[stat->repair_count++] =
			(struct prof_stat_repair){ kind ? kind->text : PROF_TEXT("repaired"),
						   notes[i] };
	}
	qsort(stat->repairs, stat->repair_count, sizeof *stat->repairs, compare_repairs);
	return 0;
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	struct totals *self = (struct totals *)sink;
	if (!self->stat.formats.count)
		add_format(self, PROF_TEXT("stream"));
	if (prof_messages_pair(&self->stat.messages, NULL, NULL, err) ||
	    add_unused_metrics(self, err) || list_repairs(self, err))
		return -1;
	prof_stat_write(&self->stat, self->format, &self->out->buf);
	return 0;
}

static void release(struct prof_sink *sink)
{
	struct totals *self = (struct totals *)sink;
	prof_set_free(&self->stat.formats);
	prof_attr_keys_free(&self->stat.keys);
	prof_sums_free(&self->stat.totals);
	free(self->stat.repairs);
	prof_set_free(&self->stat.unread);
	free(self->stat.unread_counts);
	prof_messages_free(&self->stat.messages);
	prof_sums_free(&self->declared);
	free(self->by_name);
	free(self->by_thread);
	prof_set_free(&self->warnings);
	free(self->warning_kinds);
	prof_buf_free(&self->scratch);
	prof_buf_free(&self->text);
}

struct prof_sink *prof_stat_new(enum prof_stat_format format, struct prof_output *out)
{
	/* Without sites a decoder may sum records, which would change their count. */
	const struct prof_sink methods = { .wants = PROF_WANT_SITES,
					   .put = add_cost,
					   .end_input = end_input,
					   .finish = finish,
					   .release = release };
	struct totals *totals = prof_sink_new(sizeof *totals, &methods);
	if (!totals)
		return NULL;
	totals->format = format;
	totals->out = out;
	struct counter *counter =
		prof_filter_new(sizeof *counter, &(struct prof_sink){ .put = count },
				prof_cost_of_all(&totals->sink));
	if (!counter)
		return NULL;
	counter->sink.wants &= ~(unsigned)PROF_WANT_NO_VERBATIM; /* they count too */
	counter->sink.wants |= PROF_WANT_ATTRS | PROF_WANT_EVENT_ATTRS;
	counter->totals = totals;
	return prof_one_clock_new(prof_inputs_apart_new(PROF_APART_UNNAMED, &counter->sink));
}
