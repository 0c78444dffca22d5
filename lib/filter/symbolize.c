#include "filter/symbolize.h"

#include "format/format.h"
#include "record/mappings.h"
#include "symbol/chain.h"
#include "symbol/kernel.h"
#include "symbol/space.h"

/* What the input has said so far about the modules of one path. */
struct path {
	struct prof_module *module; /* the latest */
	struct prof_space loaded;   /* for frames that have run-time addresses */
};

struct symbolize {
	struct prof_sink sink;
	struct prof_symbolizer symbolizer;
	struct prof_map path_numbers; /* by the id of a name, from 1 */
	struct path *paths;
	size_t path_capacity;
	bool only_lines, has_vague_addresses;
	struct prof_chain chain;
	struct prof_buf scratch;
};

/* NULL if memory ran out. */
static struct path *find_path(struct symbolize *self, const struct prof_name *name)
{
	size_t number = prof_map_get(&self->path_numbers, name->id);
	if (!number) {
		number = self->path_numbers.count + 1;
		if (!PROF_GROW(self->paths, self->path_capacity, number) ||
		    !prof_map_put(&self->path_numbers, name->id, number))
			return NULL;
	}
	return &self->paths[number - 1];
}

static void forget_paths(struct symbolize *self)
{
	for (size_t i = 0; i < self->path_numbers.count; i++) {
		prof_space_free(&self->paths[i].loaded);
		self->paths[i].module = NULL;
	}
}

/* Ours is an attr of the meta. pprof's converters append it to the kernel's name. */
static const struct prof_name *anchor_of(struct symbolize *self, const struct prof_record *meta,
					 struct prof_text path)
{
	struct prof_text anchor = prof_attrs_text(meta->attrs, "anchor", &self->scratch);
	prof_text_skip(&path, PROF_KERNEL);
	return prof_name(anchor.len ? anchor : path);
}

static int note_mapping(struct symbolize *self, const struct prof_record *rec,
			struct prof_error *err)
{
	struct prof_mapping mapping = prof_mapping_of_meta(rec);
	if (!mapping.module)
		return 0;
	struct prof_module_key key = { .kind = prof_module_kind_of(mapping.module->text),
				       .path = mapping.module,
				       .build_id = mapping.build_id };
	if (key.kind == PROF_MODULE_KERNEL || key.kind == PROF_MODULE_DRIVER) {
		key.start = mapping.start;
		key.limit = mapping.limit;
	}
	prof_attrs_uint(rec->attrs, "inode", &key.inode);
	prof_attrs_uint(rec->attrs, "generation", &key.generation);
	if (key.kind == PROF_MODULE_KERNEL)
		key.anchor = anchor_of(self, rec, mapping.module->text);
	struct path *path = find_path(self, mapping.module);
	if (!path || !(path->module = prof_symbolizer_module(&self->symbolizer, &key)))
		return prof_fail_memory(err);
	path->module->is_relative =
		prof_attrs_find(rec->attrs, "relative", &(struct prof_attr){ 0 });
	prof_space_map(&path->loaded, mapping.start, mapping.limit, mapping.offset, path->module);
	return 0;
}

/* A number that may be an offset or an address counts only if it can mean one thing. */
static union prof_found look_up_linked(struct symbolize *self, struct prof_module *module,
				       uint64_t address, unsigned lookup)
{
	struct prof_symbolizer *symbolizer = &self->symbolizer;
	union prof_found linked = prof_symbolizer_find_linked(symbolizer, module, address, lookup);
	uint64_t if_offset;
	if (!self->has_vague_addresses || !prof_module_address(module, address, &if_offset) ||
	    if_offset == address)
		return linked;
	return linked.resolved ? (union prof_found){ 0 }
			       : prof_symbolizer_find(symbolizer, module, address, lookup);
}

static union prof_found look_up(struct symbolize *self, const struct prof_frame *frame,
				unsigned lookup)
{
	struct path *path = find_path(self, frame->module);
	if (path && !path->module) {
		struct prof_module_key key = { .kind = prof_module_kind_of(frame->module->text),
					       .path = frame->module };
		path->module = prof_symbolizer_module(&self->symbolizer, &key);
	}
	if (!path || !path->module)
		return (union prof_found){ 0 };
	struct prof_module *module = path->module;
	bool is_offset = frame->flags & PROF_FRAME_OFFSET;
	const struct prof_region *region =
		is_offset ? NULL : prof_space_find(&path->loaded, frame->address);
	if (region)
		return prof_symbolizer_find(&self->symbolizer, region->module,
					    frame->address + region->shift, lookup);
	if (is_offset == prof_module_has_offsets(module))
		return prof_symbolizer_find(&self->symbolizer, module, frame->address, lookup);
	return is_offset ? (union prof_found){ 0 }
			 : look_up_linked(self, module, frame->address, lookup);
}

static bool is_in_kernel(const struct prof_frame *frame)
{
	return frame->module && (frame->address >> 63 ||
				 prof_module_kind_of(frame->module->text) == PROF_MODULE_DRIVER);
}

/* The frame below the kernel's was interrupted, wherever it was. */
static bool is_return_address(const struct prof_frame *frame, const struct prof_frame *callee)
{
	return callee && !(callee->flags & PROF_FRAME_INLINED) &&
	       !prof_kernel_is_trap_entry(callee->name->text.data) &&
	       (frame->module == callee->module || is_in_kernel(frame) || !is_in_kernel(callee));
}

/* A name that we would not have given means that the address is not what we take it for. */
static bool is_same_function(const struct prof_frame *given, const struct prof_frame *found)
{
	return given->name == found->name ||
	       (found->linkage_name &&
		(found->linkage_name == given->name || found->linkage_name == given->linkage_name));
}

/* Adds what stands for the frame to the chain, which has the frames that it called. */
static void add_frame(struct symbolize *self, const struct prof_frame *frame, bool is_stack)
{
	struct prof_chain *chain = &self->chain;
	const struct prof_frame *callee = is_stack ? prof_chain_outermost(chain) : NULL;
	bool has_inlining = (frame->flags | (callee ? callee->flags : 0)) & PROF_FRAME_INLINED;
	bool needs_name = frame->module && frame->address && prof_frame_is_unresolved(frame);
	bool needs_lines = self->symbolizer.lines && is_stack && frame->module && frame->address &&
			   !frame->line;
	union prof_found found = { 0 };
	if ((needs_name ? !self->only_lines : needs_lines) && !has_inlining)
		found = look_up(self, frame,
				is_return_address(frame, callee) ? PROF_LOOKUP_CALLER : 0);
	if (!found.resolved || !found.depth) {
		prof_chain_add_caller(chain, frame);
		return;
	}
	const struct prof_frame *function = self->symbolizer.frames[found.first];
	if (!needs_name && (!function->file || !is_same_function(frame, function))) {
		prof_chain_add_caller(chain, frame);
		return;
	}
	if (!needs_name && function->name != frame->name) {
		struct prof_frame renamed = prof_frame_draft(function);
		renamed.name = frame->name;
		function = prof_frame(&renamed);
	}
	for (size_t i = found.depth; is_stack && --i;)
		prof_chain_add_caller(chain, self->symbolizer.frames[found.first + i]);
	prof_chain_add_caller(chain, function);
}

static bool is_unresolved_warning(struct symbolize *self, const struct prof_record *rec)
{
	return prof_meta_is(rec, "warning") &&
	       prof_text_is(prof_attrs_text(rec->attrs, "kind", &self->scratch), "unresolved");
}

static bool lacks_lines(const struct prof_record *rec)
{
	if (rec->kind != PROF_SAMPLE || rec->graph || rec->call)
		return false;
	for (uint32_t i = 0; i < rec->depth; i++)
		if (!rec->stack[i]->line && rec->stack[i]->module)
			return true;
	return false;
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct symbolize *self = (struct symbolize *)sink;
	if (!self->only_lines && is_unresolved_warning(self, rec)) /* ours takes its place */
		return 0;
	if (prof_meta_is(rec, "format")) {
		forget_paths(self);
		const struct prof_name *name =
			prof_name(prof_attrs_text(rec->attrs, "name", &self->scratch));
		const struct prof_format *format = prof_format_named(name->text.data);
		self->has_vague_addresses = format && format->has_vague_addresses;
	}
	if (prof_meta_is(rec, "mapping") && note_mapping(self, rec, err) < 0)
		return -1;
	for (uint32_t i = 0;
	     i < rec->depth && self->symbolizer.lines && !self->symbolizer.found_lines; i++)
		self->symbolizer.found_lines = rec->stack[i]->line;
	if (rec->kind == PROF_META || (self->only_lines && !lacks_lines(rec)))
		return prof_sink_put(sink->next, rec, err);

	/* Arcs and spans have a fixed number of frames, so they get none for inlined calls. */
	struct prof_record named = *rec;
	for (uint32_t i = rec->depth; i--;)
		add_frame(self, rec->stack[i], rec->kind == PROF_SAMPLE && !rec->graph);
	if (prof_chain_finish(&self->chain, &named, err) < 0)
		return -1;
	return named.depth < rec->depth ? prof_fail_memory(err)
					: prof_sink_put(sink->next, &named, err);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	const struct symbolize *self = (struct symbolize *)sink;
	return self->only_lines ? prof_symbolizer_report_lines(&self->symbolizer, sink->next, err)
				: prof_symbolizer_report(&self->symbolizer, "", sink->next, err);
}

static void release(struct prof_sink *sink)
{
	struct symbolize *self = (struct symbolize *)sink;
	forget_paths(self);
	free(self->paths);
	prof_map_free(&self->path_numbers);
	prof_symbolizer_release(&self->symbolizer);
	prof_chain_free(&self->chain);
	prof_buf_free(&self->scratch);
}

static struct prof_sink *symbolize_new(bool lines, bool only_lines, struct prof_sink *next)
{
	const struct prof_sink methods = {
		.wants = PROF_WANT_SITES | (only_lines ? 0 : PROF_WANT_UNRESOLVED),
		.allows = only_lines ? PROF_ALLOW_LENT_FRAMES : 0,
		.put = put,
		.finish = finish,
		.release = release,
	};
	struct symbolize *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	prof_filter_keep_verbatim(&self->sink);
	self->only_lines = only_lines;
	self->symbolizer = (struct prof_symbolizer){ .wants = PROF_WANT_SITES, .lines = lines };
	return &self->sink;
}

struct prof_sink *prof_symbolize_new(bool lines, struct prof_sink *next)
{
	return symbolize_new(lines, false, next);
}

struct prof_sink *prof_lines_filter_new(struct prof_sink *next)
{
	return symbolize_new(true, true, next);
}
