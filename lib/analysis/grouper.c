#include "analysis/grouper.h"

#include "analysis/owners.h"

struct grouper {
	struct prof_sink sink;
	struct prof_grouping grouping;
	struct prof_attr_search search;
	struct prof_owners owners;
	const struct prof_name **groups; /* by owner */
	size_t capacity;
};

/* Its text is no name of any profile's. */
static const struct prof_name *group_of(struct prof_owner owner, enum prof_by by)
{
	uint64_t key[] = { 0, prof_owner_key(owner, by) };
	return prof_name((struct prof_text){ (const char *)key, sizeof key });
}

static int put_by_owner(struct prof_sink *sink, const struct prof_record *rec,
			struct prof_error *err)
{
	struct grouper *self = (struct grouper *)sink;
	if (rec->kind == PROF_META) {
		prof_owners_describe(&self->owners, rec);
		return prof_sink_put(sink->next, rec, err);
	}
	uint32_t owner = prof_owners_find(&self->owners, rec);
	if (owner == PROF_NO_OWNER || !PROF_GROW(self->groups, self->capacity, (size_t)owner + 1))
		return prof_fail_memory(err);
	if (!self->groups[owner])
		self->groups[owner] = group_of(self->owners.items[owner], self->grouping.by);
	struct prof_record grouped = *rec;
	grouped.group = self->groups[owner];
	return prof_sink_put(sink->next, &grouped, err);
}

static int put_by_attr(struct prof_sink *sink, const struct prof_record *rec,
		       struct prof_error *err)
{
	struct grouper *self = (struct grouper *)sink;
	struct prof_record grouped = *rec;
	if (rec->kind != PROF_META)
		grouped.group = prof_label_of_attrs(&self->grouping, rec->attrs, &self->search);
	return prof_sink_put(sink->next, &grouped, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	(void)err;
	prof_inputs_end_input(&((struct grouper *)sink)->owners.inputs);
	return 0;
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	const struct grouper *self = (struct grouper *)sink;
	const struct prof_owners *owners = &self->owners;
	enum prof_by by = self->grouping.by;
	for (size_t i = 0; i < owners->count; i++)
		prof_name_set_label(group_of(owners->items[i], by),
				    self->grouping.across_runs
					    ? prof_owner_role(owners, owners->items[i], by)
					    : prof_owner_label(owners, owners->items[i], by));
	return prof_memory_check(err);
}

static void release(struct prof_sink *sink)
{
	struct grouper *self = (struct grouper *)sink;
	prof_attr_search_free(&self->search);
	prof_owners_free(&self->owners);
	free(self->groups);
}

struct prof_sink *prof_grouper_new(const struct prof_grouping *grouping, struct prof_sink *next)
{
	if (prof_grouping_is_by_frame(grouping))
		return next;
	const struct prof_sink methods = {
		.wants = prof_grouping_wants(grouping),
		.put = grouping->by == PROF_BY_ATTR ? put_by_attr : put_by_owner,
		.end_input = end_input,
		.finish = finish,
		.release = release,
	};
	struct grouper *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->grouping = *grouping;
	return &self->sink;
}
