#include "filter/rename/rename.h"

#include <pthread.h>

#include "base/scan.h"
#include "filter/spelled.h"
#include "record/meta.h"
#include "record/site.h"

/* What a new name does to a site. */
enum {
	GAINS_GROUP = 1,
	LOSES_LINKAGE_NAME = 2,
};

/* A fork has caches of its own, and asks the original, under its lock, about a new frame. */
struct rename {
	struct prof_sink sink;
	struct rename *original;
	const struct prof_frame **by_frame, **stack;
	uint8_t *edits; /* by frame */
	size_t frame_capacity, stack_capacity, edit_capacity;
	struct prof_buf attrs, unescaped, path, sites;
	struct prof_stack_reader reader;
	bool has_bare_call;

	const struct prof_prefix_map *paths;
	pthread_mutex_t lock; /* of what follows */
	struct prof_rename_steps *steps;
	struct prof_renamed *by_name;
	size_t name_capacity;
};

static int rename_function(struct rename *original, const struct prof_name *name,
			   struct prof_renamed *result, struct prof_error *err)
{
	if (!PROF_GROW(original->by_name, original->name_capacity, (size_t)name->id + 1))
		return prof_fail_memory(err);
	struct prof_renamed *known = &original->by_name[name->id];
	if (!known->name && prof_rename_steps_apply(original->steps, name, known, err))
		return -1;
	*result = *known;
	return 0;
}

static const struct prof_name *move_path(struct rename *self, const struct prof_name *path)
{
	if (!path || !self->paths->count)
		return path;
	return prof_name_or_null(prof_prefix_map_apply(self->paths, path->text, &self->path));
}

/* A nameless function is called after its file: see record/anonymous.h. */
static const struct prof_name *follow_file(struct rename *self, const struct prof_name *name,
					   const struct prof_name *old_file,
					   const struct prof_name *new_file)
{
	static const char opening[] = "(anonymous ";
	struct prof_text rest = name->text;
	if (old_file == new_file || !prof_text_skip(&rest, opening) ||
	    !prof_text_skip(&rest, old_file->text.data))
		return name;
	self->path.len = 0;
	prof_buf_puts(&self->path, opening);
	prof_buf_put_text(&self->path, prof_name_text(new_file));
	prof_buf_put_text(&self->path, rest);
	return prof_name(prof_buf_text(&self->path));
}

static int learn_frame(struct rename *self, const struct prof_frame *frame, struct prof_error *err)
{
	if (!PROF_GROW(self->by_frame, self->frame_capacity, (size_t)frame->id + 1) ||
	    !PROF_GROW(self->edits, self->edit_capacity, (size_t)frame->id + 1))
		return prof_fail_memory(err);
	struct prof_renamed renamed;
	pthread_mutex_lock(&self->original->lock);
	int result = rename_function(self->original, frame->name, &renamed, err);
	pthread_mutex_unlock(&self->original->lock);
	if (result)
		return -1;

	struct prof_frame copy = prof_frame_draft(frame);
	copy.file = move_path(self, frame->file);
	copy.name = follow_file(self, renamed.name, frame->file, copy.file);
	copy.module = move_path(self, frame->module);
	copy.home = move_path(self, frame->home);
	if (renamed.replaced)
		copy.linkage_name = NULL;
	if (renamed.is_group && (copy.file || copy.module))
		copy.flags |= PROF_FRAME_GROUPED;
	self->by_frame[frame->id] = prof_frame(&copy);
	self->edits[frame->id] =
		renamed.is_group * GAINS_GROUP | renamed.replaced * LOSES_LINKAGE_NAME;
	self->has_bare_call |= copy.name == self->steps->bare_call;
	return 0;
}

/* A mapping must go on naming the module that its frames name. */
static int put_mapping(struct rename *self, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_record moved = *rec;
	struct prof_attr attr;
	self->attrs.len = 0;
	while (prof_attrs_next(&moved.attrs, &attr)) {
		if (!prof_text_is(attr.key, "module")) {
			prof_attrs_append(&self->attrs, attr.whole);
			continue;
		}
		struct prof_text module = prof_unescape(attr.value, &self->unescaped);
		prof_attrs_add_text(&self->attrs, attr.key,
				    prof_name_text(move_path(self, prof_name_or_null(module))));
	}
	moved.attrs = prof_buf_text(&self->attrs);
	return prof_sink_put(self->sink.next, &moved, err);
}

/* Some tools call every lambda that g++ inlined "operator()". Only its caller tells them apart. */
static void name_lambdas(struct rename *self, uint32_t depth)
{
	const struct prof_name *caller = NULL;
	for (const struct prof_frame **frame = self->stack; depth--; frame++) {
		const struct prof_name *name = (*frame)->name;
		if (name != self->steps->bare_call) {
			caller = name == self->steps->hidden ? caller : name;
		} else if (caller) {
			self->path.len = 0;
			prof_buf_put_text(&self->path, caller->text);
			prof_buf_puts(&self->path, "::{lambda}::operator()");
			struct prof_frame copy = prof_frame_draft(*frame);
			copy.name = prof_name(prof_buf_text(&self->path));
			*frame = prof_frame(&copy);
		}
	}
}

/* Returns the edits of all its frames, or -1. */
static int rename_stack(struct rename *self, const struct prof_record *rec, struct prof_error *err)
{
	if (!PROF_GROW(self->stack, self->stack_capacity, rec->depth))
		return prof_fail_memory(err);
	int edits = 0;
	for (uint32_t i = 0; i < rec->depth; i++) {
		uint32_t id = rec->stack[i]->id;
		if ((id >= self->frame_capacity || !self->by_frame[id]) &&
		    learn_frame(self, rec->stack[i], err))
			return -1;
		self->stack[i] = self->by_frame[id];
		edits |= self->edits[id];
	}
	return edits;
}

/* Edits the spelled sites of frames that have only names. False if they have to be read. */
static bool edit_sites(struct rename *self, struct prof_record *rec)
{
	const char *at = rec->spelled_sites.data, *copied = at, *end = at + rec->spelled_sites.len;
	char *to = prof_buf_reserve(&self->sites,
				    rec->spelled_sites.len + (size_t)rec->depth * PROF_SITE_GROWTH);
	for (uint32_t i = 0; i < rec->depth; i++) {
		unsigned edits = self->edits[rec->stack[i]->id];
		if (!to || at > end || edits == LOSES_LINKAGE_NAME)
			return false;
		const char *stop = prof_padded_find(at, end, ';');
		if (edits) {
			to = prof_padded_copy(to, prof_text_between(copied, at));
			to = prof_site_put_grouped(to, prof_text_between(at, stop),
						   edits & LOSES_LINKAGE_NAME);
			copied = stop;
		}
		at = stop + 1;
	}
	if (at <= end)
		return false;
	to = prof_padded_copy(to, prof_text_between(copied, end));
	rec->spelled_sites = prof_text_between(self->sites.data, to);
	return true;
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct rename *self = (struct rename *)sink;
	if (rec->kind == PROF_META)
		return self->paths->count && prof_meta_is(rec, "mapping")
			       ? put_mapping(self, rec, err)
			       : prof_sink_put(sink->next, rec, err);
	struct prof_record renamed = *rec;
	if (rec->spelled_stack.len &&
	    prof_stack_read(&self->reader, rec->spelled_stack, PROF_TEXT(""), &renamed, err))
		return -1;
	int edits = rename_stack(self, &renamed, err);
	if (edits < 0 || (edits && rec->spelled_sites.len && !edit_sites(self, &renamed) &&
			  (prof_spelled_read(&self->reader, &renamed, err) ||
			   rename_stack(self, &renamed, err) < 0)))
		return -1;
	renamed.spelled_stack.len = 0;
	if (self->has_bare_call && rec->kind == PROF_SAMPLE)
		name_lambdas(self, renamed.depth);
	renamed.stack = self->stack;
	return prof_sink_put(sink->next, &renamed, err);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	(void)err;
	prof_rename_steps_report(((struct rename *)sink)->steps);
	return 0;
}

static void release(struct prof_sink *sink)
{
	struct rename *self = (struct rename *)sink;
	free(self->by_frame);
	free(self->edits);
	free(self->stack);
	free(self->by_name);
	prof_stack_reader_free(&self->reader);
	prof_buf_free(&self->attrs);
	prof_buf_free(&self->unescaped);
	prof_buf_free(&self->path);
	prof_buf_free(&self->sites);
	pthread_mutex_destroy(&self->lock);
}

static struct prof_sink *fork_sink(struct prof_sink *sink)
{
	const struct rename *self = (struct rename *)sink;
	struct prof_sink *fork =
		prof_rename_new(self->steps, self->paths, prof_sink_fork(sink->next));
	if (!fork)
		return NULL;
	fork->finish = NULL;
	((struct rename *)fork)->original = self->original;
	return fork;
}

struct prof_sink *prof_rename_new(struct prof_rename_steps *steps,
				  const struct prof_prefix_map *paths, struct prof_sink *next)
{
	const struct prof_sink methods = { .allows = paths->count ? 0 : PROF_ALLOW_SPELLED_STACKS,
					   .put = put,
					   .finish = finish,
					   .release = release,
					   .fork = fork_sink };
	struct rename *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->original = self;
	self->steps = steps;
	self->paths = paths;
	pthread_mutex_init(&self->lock, NULL);
	return &self->sink;
}
