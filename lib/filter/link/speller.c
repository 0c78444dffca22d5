#include "filter/link/speller.h"

#include "base/scan.h"
#include "record/site.h"

struct speller {
	struct prof_sink sink;
	struct prof_buf names, sites; /* each entry with a semicolon after it */
	struct level {
		const struct prof_frame *frame;
		size_t names_end, sites_end;
	} * levels;
	size_t depth, capacity;
};

static bool append(struct speller *self, const struct prof_frame *frame,
		   const struct prof_frame *before)
{
	char *name = prof_buf_reserve(&self->names, frame->name->escaped.len + 1),
	     *site = prof_buf_reserve(&self->sites, prof_site_text(frame).len + 1);
	if (!name || !site)
		return false;
	name = prof_padded_copy(name, frame->name->escaped);
	site = prof_site_copy(site, frame, before);
	*name = *site = ';';
	self->names.len = (size_t)(name + 1 - self->names.data);
	self->sites.len = (size_t)(site + 1 - self->sites.data);
	return true;
}

static bool spell(struct speller *self, const struct prof_record *rec)
{
	/* A leaf's site has no dittos, so it is spelled anew. */
	size_t known = 0, most = PROF_MIN(self->depth, rec->depth);
	while (known + 1 < most && self->levels[known].frame == rec->stack[known])
		known++;
	if (!PROF_GROW(self->levels, self->capacity, rec->depth))
		return false;
	self->names.len = known ? self->levels[known - 1].names_end : 0;
	self->sites.len = known ? self->levels[known - 1].sites_end : 0;
	for (size_t i = known; i < rec->depth; i++) {
		if (!append(self, rec->stack[i],
			    i && i + 1 < rec->depth ? rec->stack[i - 1] : NULL))
			return false;
		self->levels[i] = (struct level){ rec->stack[i], self->names.len, self->sites.len };
	}
	self->depth = rec->depth;
	return true;
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct speller *self = (struct speller *)sink;
	if (rec->kind != PROF_SAMPLE || !rec->depth)
		return prof_sink_put(sink->next, rec, err);
	if (!spell(self, rec))
		return prof_fail_memory(err);
	struct prof_record spelled = *rec;
	spelled.depth = 0;
	spelled.spelled_stack = (struct prof_text){ self->names.data, self->names.len - 1 };
	if (self->sites.len > rec->depth)
		spelled.spelled_sites = (struct prof_text){ self->sites.data, self->sites.len - 1 };
	return prof_sink_put(sink->next, &spelled, err);
}

static void release(struct prof_sink *sink)
{
	struct speller *self = (struct speller *)sink;
	prof_buf_free(&self->names);
	prof_buf_free(&self->sites);
	free(self->levels);
}

struct prof_sink *prof_speller_new(struct prof_sink *next)
{
	const struct prof_sink methods = { .put = put, .release = release };
	return prof_filter_new(sizeof(struct speller), &methods, next);
}
