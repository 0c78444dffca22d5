#include "filter/choose-metric.h"

#include "analysis/metric-roles.h"
#include "record/meta.h"

struct chooser {
	struct prof_sink sink;
	struct prof_metric_choice choice;
	struct prof_metric_roles roles;
	const struct prof_metric *time;
	struct prof_value *values;
	size_t value_capacity;
};

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct chooser *chooser = (struct chooser *)self;
	if (prof_meta_is(rec, "metric"))
		prof_metric_roles_declare(&chooser->roles, prof_meta_metric(rec));
	if (prof_is_span(rec))
		prof_metric_roles_declare(&chooser->roles, chooser->time);
	uint32_t place = 0;
	while (place < rec->value_count &&
	       !prof_metric_role(&chooser->roles, rec->values[place].metric))
		place++;
	if (rec->kind != PROF_SAMPLE && rec->kind != PROF_ARC)
		return prof_sink_put(self->next, rec, err);
	struct prof_record chosen = *rec;
	chosen.no_default = place == rec->value_count;
	if (place && !chosen.no_default) {
		if (!PROF_GROW(chooser->values, chooser->value_capacity, rec->value_count))
			return prof_fail_memory(err);
		for (uint32_t i = 0; i < rec->value_count; i++)
			chooser->values[i == place ? 0 : i + (i < place)] = rec->values[i];
		chosen.values = chooser->values;
	}
	return prof_sink_put(self->next, &chosen, err);
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	return prof_metric_roles_finish(&((struct chooser *)self)->roles, err);
}

static void release(struct prof_sink *self)
{
	struct chooser *chooser = (struct chooser *)self;
	prof_metric_roles_free(&chooser->roles);
	free(chooser->values);
}

struct prof_sink *prof_choose_metric_new(const char *wanted, struct prof_sink *next)
{
	static const struct prof_sink methods = { .put = put,
						  .finish = finish,
						  .release = release };
	struct chooser *chooser = prof_filter_new(sizeof *chooser, &methods, next);
	if (!chooser)
		return NULL;
	chooser->choice.wanted = wanted;
	chooser->roles.choice = &chooser->choice;
	chooser->time = prof_metric_time();
	prof_filter_keep_verbatim(&chooser->sink);
	return &chooser->sink;
}
