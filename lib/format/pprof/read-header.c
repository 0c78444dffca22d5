/* What a pprof file says of itself, as metas. */
#include "base/set.h"
#include "base/unit.h"
#include "format/pprof/reader.h"

#define MAX_SAMPLE_TYPES 10000

struct metas {
	struct prof_pprof_reader *reader;
	struct prof_sink *sink;
	struct prof_buf attrs, name;
	struct prof_set metric_names;
};

static int put(struct metas *metas, const char *name, struct prof_error *err)
{
	int result = prof_put_meta(metas->sink, name, NULL, prof_buf_text(&metas->attrs), err);
	metas->attrs.len = 0;
	return result;
}

/* Adds nothing for the empty string. */
static int add_string(struct metas *metas, const char *key, int64_t index, struct prof_error *err)
{
	struct prof_text text;
	if (prof_pprof_string(metas->reader, index, &text, err) < 0)
		return -1;
	if (text.len)
		prof_attrs_add_text(&metas->attrs, prof_text_of(key), text);
	return 0;
}

/* Two metrics with one name would be summed, so a later one is numbered. */
static struct prof_text unique_name(struct metas *metas, struct prof_text type)
{
	struct prof_set *names = &metas->metric_names;
	metas->name.len = 0;
	prof_buf_put_text(&metas->name, type);
	while (prof_set_find(names, prof_buf_text(&metas->name).data, metas->name.len) !=
	       PROF_SET_NONE)
		prof_buf_printf(&metas->name, "#%u", names->count + 1);
	prof_set_add(names, prof_buf_text(&metas->name).data, metas->name.len);
	return prof_buf_text(&metas->name);
}

/* Appends the attrs that name a sample type, if `metric` is given, or else the period's type. */
static int add_type(struct metas *metas, const Prof__Pprof__ValueType *from,
		    const struct prof_metric **metric, struct prof_error *err)
{
	struct prof_text type, spelled;
	if (prof_pprof_string(metas->reader, from ? from->type : 0, &type, err) < 0 ||
	    prof_pprof_string(metas->reader, from ? from->unit : 0, &spelled, err) < 0)
		return -1;
	const struct prof_unit *known = prof_unit_find(spelled);
	struct prof_text unit = known ? prof_text_of(known->symbol) : spelled;
	struct prof_text name = metric ? unique_name(metas, type) : type;
	if (metric)
		*metric = prof_metric(name, unit);

	prof_attrs_add_text(&metas->attrs, PROF_TEXT("name"), name);
	prof_attrs_add_text(&metas->attrs, PROF_TEXT("unit"), unit);
	if (!prof_text_equal(name, type))
		prof_attrs_add_text(&metas->attrs, PROF_TEXT("pprof_type"), type);
	if (!prof_text_equal(prof_pprof_unit(unit), spelled))
		prof_attrs_add_text(&metas->attrs, PROF_TEXT("pprof_unit"), spelled);
	return 0;
}

static int put_metrics(struct metas *metas, struct prof_error *err)
{
	struct prof_pprof_reader *reader = metas->reader;
	const Prof__Pprof__Header *header = reader->header;
	struct prof_text wanted;
	if (prof_pprof_string(reader, header->default_sample_type, &wanted, err) < 0)
		return -1;
	if (header->n_sample_type > MAX_SAMPLE_TYPES)
		return prof_fail(err, "there are more than %d sample types", MAX_SAMPLE_TYPES);
	reader->metric_count = (uint32_t)header->n_sample_type;
	reader->metrics = prof_alloc(reader->metric_count + 1, sizeof *reader->metrics);
	if (!reader->metrics)
		return prof_fail_memory(err);

	bool found = false;
	for (uint32_t i = 0; i < reader->metric_count; i++) {
		if (add_type(metas, header->sample_type[i], &reader->metrics[i], err) < 0 ||
		    put(metas, "metric", err) < 0)
			return -1;
		if (!found)
			reader->default_metric = i;
		found |= wanted.len && prof_text_equal(wanted, reader->metrics[i]->name->text);
	}
	return 0;
}

static int put_period(struct metas *metas, struct prof_error *err)
{
	const Prof__Pprof__Header *header = metas->reader->header;
	const Prof__Pprof__ValueType *type = header->period_type;
	if (!header->period && !(type && (type->type || type->unit)))
		return 0;
	prof_attrs_add_int(&metas->attrs, PROF_TEXT("value"), header->period);
	return add_type(metas, type, NULL, err) < 0 ? -1 : put(metas, "period", err);
}

static int put_profile(struct metas *metas, struct prof_error *err)
{
	const struct prof_pprof_reader *reader = metas->reader;
	const Prof__Pprof__Header *header = reader->header;
	if (header->time_nanos)
		prof_attrs_add_int(&metas->attrs, PROF_TEXT("start"), header->time_nanos);
	if (header->duration_nanos)
		prof_attrs_add_int(&metas->attrs, PROF_TEXT("duration"), header->duration_nanos);
	if (reader->same_system_names)
		prof_attrs_add_text(&metas->attrs, PROF_TEXT("system_names"), PROF_TEXT("same"));
	if (add_string(metas, "default_metric", header->default_sample_type, err) < 0 ||
	    add_string(metas, "doc_url", header->doc_url, err) < 0)
		return -1;
	/* They have yet to be applied to the frames that are named later. */
	if (reader->drop && reader->has_unresolved &&
	    (add_string(metas, "drop_frames", header->drop_frames, err) < 0 ||
	     add_string(metas, "keep_frames", header->keep_frames, err) < 0))
		return -1;
	return put(metas, "profile", err);
}

static int put_comments(struct metas *metas, struct prof_error *err)
{
	const Prof__Pprof__Header *header = metas->reader->header;
	for (size_t i = 0; i < header->n_comment; i++) {
		struct prof_text text;
		if (prof_pprof_string(metas->reader, header->comment[i], &text, err) < 0 ||
		    prof_put_meta_text(metas->sink, "comment", NULL, "text", text, err) < 0)
			return -1;
	}
	return 0;
}

static int put_mapping(struct metas *metas, const struct prof_mapping *mapping,
		       struct prof_pprof_mapping_flags flags, struct prof_error *err)
{
	prof_mapping_describe(mapping, &metas->attrs);
	char letters[sizeof PROF_PPROF_HAS_LETTERS];
	size_t count = 0;
	for (unsigned bit = 0; flags.has >> bit; bit++)
		if (flags.has >> bit & 1)
			letters[count++] = PROF_PPROF_HAS_LETTERS[bit];
	if (flags.has || flags.has_lines)
		prof_attrs_add_text(&metas->attrs, PROF_TEXT("has"),
				    (struct prof_text){ letters, count });
	if (flags.takes_rest)
		prof_attrs_add_text(&metas->attrs, PROF_TEXT("takes"), PROF_TEXT("rest"));
	return put(metas, "mapping", err);
}

static int put_mappings(struct metas *metas, struct prof_error *err)
{
	const struct prof_pprof_reader *reader = metas->reader;
	/* pprof gives a blank mapping to a profile that has none. */
	if (!reader->mappings.count)
		return put_mapping(metas, &(struct prof_mapping){ 0 },
				   (struct prof_pprof_mapping_flags){ .has_lines = true }, err);
	for (uint32_t i = 0; i < reader->mappings.count; i++)
		if (put_mapping(metas, &reader->mappings.rows[i], reader->mapping_flags[i], err) <
		    0)
			return -1;
	return 0;
}

int prof_pprof_put_metas(struct prof_pprof_reader *reader, struct prof_sink *sink,
			 struct prof_error *err)
{
	struct metas metas = { .reader = reader, .sink = sink };
	bool failed = put_metrics(&metas, err) < 0 || put_period(&metas, err) < 0 ||
		      put_profile(&metas, err) < 0 || put_comments(&metas, err) < 0 ||
		      put_mappings(&metas, err) < 0;
	prof_buf_free(&metas.attrs);
	prof_buf_free(&metas.name);
	prof_set_free(&metas.metric_names);
	if (failed)
		return -1;
	return prof_put_warning(sink, reader->name, "lost", reader->lost_lines, err,
				"a line or column number does not fit in 32 bits");
}
