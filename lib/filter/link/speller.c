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

static inline bool append(struct prof_buf *buf, struct prof_text padded)
{
	char *to = prof_buf_reserve(buf, padded.len + 1);
	if (!to)
		return false;
	*(padded.len ? prof_padded_copy(to, padded) : to) = ';';
	buf->len += padded.len + 1;
	return true;
}

static bool spell(struct speller *self, const struct prof_record *rec)
{
	size_t known = 0, most = PROF_MIN(self->depth, rec->depth);
	while (known < most && self->levels[known].frame == rec->stack[known])
		known++;
	if (!PROF_GROW(self->levels, self->capacity, rec->depth))
		return false;
	self->names.len = known ? self->levels[known - 1].names_end : 0;
	self->sites.len = known ? self->levels[known - 1].sites_end : 0;
	for (self->depth = known; self->depth < rec->depth; self->depth++) {
		const struct prof_frame *frame = rec->stack[self->depth];
		if (!append(&self->names, frame->name->escaped) ||
		    !append(&self->sites,
			    prof_frame_has_site(frame) ? prof_site_text(frame) : PROF_TEXT("")))
			return false;
		self->levels[self->depth] =
			(struct level){ frame, self->names.len, self->sites.len };
	}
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
