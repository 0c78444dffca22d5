#include "format/pprof/description.h"

#include "format/pprof/fields.h"

typedef int describer(struct prof_pprof_description *about, const struct prof_record *meta,
		      struct prof_error *err);

/* NULL if the attr is not there. */
static const struct prof_name *attr(struct prof_pprof_description *about,
				    const struct prof_record *meta, const char *key)
{
	struct prof_text text = prof_attrs_text(meta->attrs, key, &about->scratch);
	return text.data ? prof_name(text) : NULL;
}

static void keep_first(const struct prof_name **kept, const struct prof_name *name)
{
	if (!*kept)
		*kept = name;
}

/* Inputs that are merged repeat each other, and then once is enough. */
static bool told_by_earlier_input(struct prof_pprof_description *about, const void *key, size_t len)
{
	uint32_t known = about->told.count, id = prof_set_add(&about->told, key, len);
	if (id == PROF_SET_NONE || !PROF_GROW(about->told_by, about->told_by_capacity, id + 1))
		return true;
	if (id == known)
		about->told_by[id] = about->inputs;
	return about->told_by[id] != about->inputs;
}

int64_t prof_pprof_process(struct prof_pprof_description *about, const struct prof_thread *thread)
{
	const struct prof_name *pid = thread ? thread->pid : prof_name(PROF_TEXT(""));
	uint64_t found = prof_map_get(&about->process_by_pid, pid->id);
	if (found)
		return (int64_t)found - 1;
	if (!PROF_GROW(about->processes, about->process_capacity, about->process_count + 1) ||
	    !prof_map_put(&about->process_by_pid, pid->id, about->process_count + 1))
		return -1;
	about->processes[about->process_count].pid = pid;
	return about->process_count++;
}

static struct prof_pprof_type plain_type(const struct prof_metric *metric)
{
	return (struct prof_pprof_type){ metric, metric->name,
					 prof_name(prof_pprof_unit(metric->unit->text)),
					 INT64_MAX };
}

struct prof_pprof_type prof_pprof_type(const struct prof_pprof_description *about,
				       const struct prof_metric *metric)
{
	struct prof_pprof_type type = plain_type(metric);
	uint64_t found = prof_map_get(&about->type_by_name, metric->name->id);
	if (!found)
		return type;
	const struct prof_pprof_type *declared = &about->types[found - 1];
	type.order = declared->order;
	return declared->metric == metric ? *declared : type;
}

static struct prof_pprof_type type_of(struct prof_pprof_description *about,
				      const struct prof_record *meta)
{
	struct prof_pprof_type type = plain_type(prof_meta_metric(meta));
	const struct prof_name *spelled;
	if ((spelled = attr(about, meta, "pprof_type")))
		type.type = spelled;
	/* A filter may have converted the metric since. */
	if ((spelled = attr(about, meta, "pprof_unit")) &&
	    prof_text_equal(prof_pprof_unit(spelled->text), type.unit->text))
		type.unit = spelled;
	return type;
}

static int describe_format(struct prof_pprof_description *about, const struct prof_record *meta,
			   struct prof_error *err)
{
	(void)err;
	about->inputs++;
	about->other_inputs += !prof_text_is(prof_name_text(attr(about, meta, "name")), "pprof");
	return 0;
}

static int describe_metric(struct prof_pprof_description *about, const struct prof_record *meta,
			   struct prof_error *err)
{
	struct prof_pprof_type type = type_of(about, meta);
	if (prof_map_get(&about->type_by_name, type.metric->name->id))
		return 0;
	if (!prof_attrs_int(meta->attrs, "order", &type.order))
		type.order = (int64_t)about->type_count;
	if (!PROF_GROW(about->types, about->type_capacity, about->type_count + 1) ||
	    !prof_map_put(&about->type_by_name, type.metric->name->id, about->type_count + 1))
		return prof_fail_memory(err);
	about->types[about->type_count++] = type;
	return 0;
}

static int describe_period(struct prof_pprof_description *about, const struct prof_record *meta,
			   struct prof_error *err)
{
	(void)err;
	struct prof_text text = prof_attrs_text(meta->attrs, "value", &about->scratch);
	struct prof_num value;
	if (!text.data || prof_num_parse(text, 0, &value) >= PROF_PARSE_RANGE)
		return 0;
	struct prof_pprof_type type = type_of(about, meta);
	if (!about->period_type.metric ||
	    (type.metric == about->period_type.metric && prof_num_round(value) > about->period)) {
		about->period_type = type;
		about->period = prof_num_round(value);
	}
	return 0;
}

static int describe_profile(struct prof_pprof_description *about, const struct prof_record *meta,
			    struct prof_error *err)
{
	int64_t time;
	if (prof_attrs_int(meta->attrs, "start", &time) && (!about->start || time < about->start))
		about->start = time;
	if (prof_attrs_int(meta->attrs, "duration", &time) &&
	    __builtin_add_overflow(about->duration, time, &about->duration))
		return prof_fail_overflow(err);
	about->profiles++;
	about->profiles_with_same_names += attr(about, meta, "system_names") != NULL;
	keep_first(&about->default_metric, attr(about, meta, "default_metric"));
	keep_first(&about->doc_url, attr(about, meta, "doc_url"));
	if (!about->drop_frames && (about->drop_frames = attr(about, meta, "drop_frames")))
		about->keep_frames = attr(about, meta, "keep_frames");
	return 0;
}

static int describe_comment(struct prof_pprof_description *about, const struct prof_record *meta,
			    struct prof_error *err)
{
	int64_t number = prof_pprof_process(about, meta->thread);
	if (number < 0 ||
	    !PROF_GROW(about->comments, about->comment_capacity, about->comment_count + 1))
		return prof_fail_memory(err);
	struct prof_pprof_process *process = &about->processes[number];
	const struct prof_name *key[] = { attr(about, meta, "text"), process->pid };
	if (!key[0] || told_by_earlier_input(about, key, sizeof key))
		return 0;
	about->comments[about->comment_count++].text = key[0];
	if (process->last_comment)
		about->comments[process->last_comment - 1].next = about->comment_count;
	else
		process->first_comment = about->comment_count;
	process->last_comment = about->comment_count;
	return 0;
}

static int describe_process(struct prof_pprof_description *about, const struct prof_record *meta,
			    struct prof_error *err)
{
	int64_t number = prof_pprof_process(about, meta->thread);
	if (number < 0)
		return prof_fail_memory(err);
	const struct prof_name *name = attr(about, meta, "name");
	if (name && name->text.len)
		about->processes[number].name = name;
	about->processes[number].is_pooled |= attr(about, meta, "pooled") != NULL;
	return 0;
}

static int flags_of(const struct prof_name *letters)
{
	if (!letters)
		return PROF_PPROF_HAS_UNKNOWN;
	int has = 0;
	for (int bit = 0; PROF_PPROF_HAS_LETTERS[bit]; bit++)
		if (strchr(letters->text.data, PROF_PPROF_HAS_LETTERS[bit]))
			has |= 1 << bit;
	return has;
}

static int describe_mapping(struct prof_pprof_description *about, const struct prof_record *meta,
			    struct prof_error *err)
{
	struct prof_mapping mapping = prof_mapping_of_meta(meta), key = mapping;
	/* A module is the same wherever it was loaded. */
	if (key.module) {
		key.limit -= key.start;
		key.start = 0;
	}
	if (told_by_earlier_input(about, &key, sizeof key))
		return 0;
	uint32_t row = about->mappings.count;
	if (!PROF_GROW(about->mapping_has, about->has_capacity, row + 1) ||
	    !prof_mappings_add(&about->mappings, mapping))
		return prof_fail_memory(err);
	about->mapping_has[row] = flags_of(attr(about, meta, "has"));
	if (attr(about, meta, "takes"))
		prof_mappings_give_rest(&about->mappings, row);
	return 0;
}

int prof_pprof_describe(struct prof_pprof_description *about, const struct prof_record *meta,
			struct prof_error *err)
{
	static const struct {
		const char *name;
		describer *describe;
	} known[] = {
		{ "format", describe_format },	 { "metric", describe_metric },
		{ "period", describe_period },	 { "profile", describe_profile },
		{ "comment", describe_comment }, { "process", describe_process },
		{ "mapping", describe_mapping },
	};
	for (size_t i = 0; i < PROF_COUNT_OF(known); i++)
		if (prof_meta_is(meta, known[i].name))
			return known[i].describe(about, meta, err);
	return 0;
}

void prof_pprof_description_free(struct prof_pprof_description *about)
{
	free(about->types);
	free(about->comments);
	free(about->processes);
	prof_mappings_free(&about->mappings);
	free(about->mapping_has);
	prof_map_free(&about->type_by_name);
	prof_map_free(&about->process_by_pid);
	prof_set_free(&about->told);
	free(about->told_by);
	prof_buf_free(&about->scratch);
}
