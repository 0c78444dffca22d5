#include "format/memory-map.h"

#include <ctype.h>

#include "base/words.h"
#include "symbol/locate.h"

/* A line "NAME=PATH" gives the meaning of "$NAME" in the paths after it. */
static const struct prof_name *expand(const struct prof_name *module, struct prof_text definition)
{
	struct prof_text rest = prof_name_text(module), name = prof_text_cut(&definition, '=');
	if (!definition.len || !prof_text_skip(&rest, "$") || rest.len < name.len ||
	    !prof_text_equal((struct prof_text){ rest.data, name.len }, name))
		return module;
	rest = prof_text_between(rest.data + name.len, rest.data + rest.len);
	if (rest.len && (isalnum((unsigned char)rest.data[0]) || rest.data[0] == '_'))
		return module;
	struct prof_buf path = { 0 };
	prof_buf_put_text(&path, definition);
	prof_buf_put_text(&path, rest);
	module = prof_name(prof_buf_text(&path));
	prof_buf_free(&path);
	return module;
}

/* tcmalloc's "START-LIMIT: PATH", which lists only code. */
static bool parse_brief(struct prof_text line, struct prof_mapping *mapping)
{
	struct prof_text limit = prof_text_cut(&line, ':'), start = prof_text_cut(&limit, '-');
	*mapping = (struct prof_mapping){ 0 };
	if (!line.data || !limit.data || !prof_parse_hex(start, &mapping->start) ||
	    !prof_parse_hex(limit, &mapping->limit))
		return false;
	mapping->module = prof_name_or_null(prof_first_word(&line));
	struct prof_text offset = prof_first_word(&line);
	if (prof_text_skip(&offset, "(@"))
		prof_parse_hex(prof_text_cut(&offset, ')'), &mapping->offset);
	return true;
}

int prof_memory_map_read(struct prof_memory_map *map, struct prof_text lines,
			 struct prof_sink *sink, struct prof_error *err)
{
	struct prof_text definition = PROF_TEXT("");
	struct prof_buf attrs = { 0 };
	int result = 0;
	while (lines.data && result == 0) {
		struct prof_text line = prof_text_trim(prof_text_cut(&lines, '\n'));
		struct prof_mapping mapping;
		bool executable = true;
		if (prof_text_starts(line, "build=") || prof_text_starts(line, "source="))
			definition = line;
		if ((!prof_mapping_parse_line(line, &mapping, &executable) &&
		     !parse_brief(line, &mapping)) ||
		    !executable)
			continue;
		mapping.module = expand(mapping.module, definition);
		prof_ranges_add(&map->mapped, 0, mapping.start, mapping.limit, map->mappings.count);
		attrs.len = 0;
		prof_mapping_describe(&mapping, &attrs);
		result = prof_mappings_add(&map->mappings, mapping)
				 ? prof_put_meta(sink, "mapping", NULL, prof_buf_text(&attrs), err)
				 : prof_fail_memory(err);
	}
	prof_buf_free(&attrs);
	prof_mappings_sort(&map->mappings);
	prof_ranges_sort(&map->mapped);
	return result;
}

static const struct prof_frame *frame_at(struct prof_memory_map *map, uint64_t address)
{
	const struct prof_frame *known = prof_map_get_pointer(&map->by_address, address);
	if (known)
		return known;
	struct prof_frame frame = { 0 };
	prof_mappings_place(&map->mappings, prof_ranges_find(&map->mapped, 0, address), address,
			    &frame);
	frame.name = prof_name_unresolved(prof_name_text(frame.module));
	known = prof_frame(&frame);
	prof_map_put(&map->by_address, address, (uintptr_t)known);
	return known;
}

void prof_memory_map_add_caller(struct prof_memory_map *map, uint64_t address,
				struct prof_chain *chain)
{
	const struct prof_frame *frame = frame_at(map, address);
	const struct prof_module_key key = { .kind = PROF_MODULE_FILE, .path = frame->module };
	struct prof_module *module =
		prof_symfs && frame->flags & PROF_FRAME_OFFSET && key.path->text.data[0] != '['
			? prof_symbolizer_module(&map->symbolizer, &key)
			: NULL;
	if (module)
		prof_chain_add_found(
			chain, &map->symbolizer,
			prof_symbolizer_find(&map->symbolizer, module, frame->address, 0));
	else
		prof_chain_add_caller(chain, frame);
}

void prof_memory_map_free(struct prof_memory_map *map)
{
	prof_symbolizer_release(&map->symbolizer);
	prof_mappings_free(&map->mappings);
	prof_ranges_free(&map->mapped);
	prof_map_free(&map->by_address);
}
