#include "record/mappings.h"

#include "base/words.h"

static void add_hex(struct prof_buf *attrs, struct prof_text key, uint64_t value)
{
	char digits[2 + PROF_NUMBER_ROOM] = "0x";
	prof_attrs_add_text(attrs, key,
			    prof_text_between(digits, prof_format_hex(digits + 2, value)));
}

void prof_mapping_describe(const struct prof_mapping *mapping, struct prof_buf *attrs)
{
	prof_attrs_add_text(attrs, PROF_TEXT("module"), prof_name_text(mapping->module));
	if (mapping->build_id)
		prof_attrs_add_text(attrs, PROF_TEXT("build_id"), mapping->build_id->text);
	if (mapping->start || mapping->limit || mapping->offset) {
		add_hex(attrs, PROF_TEXT("start"), mapping->start);
		add_hex(attrs, PROF_TEXT("limit"), mapping->limit);
		add_hex(attrs, PROF_TEXT("offset"), mapping->offset);
	}
}

struct prof_mapping prof_mapping_of_meta(const struct prof_record *rec)
{
	struct prof_buf scratch = { 0 };
	struct prof_mapping mapping = { 0 };
	mapping.module = prof_name_or_null(prof_attrs_text(rec->attrs, "module", &scratch));
	mapping.build_id = prof_name_or_null(prof_attrs_text(rec->attrs, "build_id", &scratch));
	prof_buf_free(&scratch);
	prof_attrs_uint(rec->attrs, "start", &mapping.start);
	prof_attrs_uint(rec->attrs, "limit", &mapping.limit);
	prof_attrs_uint(rec->attrs, "offset", &mapping.offset);
	return mapping;
}

bool prof_mapping_parse_line(struct prof_text line, struct prof_mapping *mapping, bool *executable)
{
	struct prof_text limit = prof_first_word(&line), start = prof_text_cut(&limit, '-');
	struct prof_text rights = prof_first_word(&line), offset = prof_first_word(&line);
	prof_first_word(&line); /* the device */
	struct prof_text inode = prof_first_word(&line);
	*mapping = (struct prof_mapping){ 0 };
	if (!limit.data || rights.len < 3 || !inode.len ||
	    !prof_parse_hex(start, &mapping->start) || !prof_parse_hex(limit, &mapping->limit) ||
	    !prof_parse_hex(offset, &mapping->offset))
		return false;
	mapping->module = prof_name_or_null(prof_text_trim(line));
	*executable = rights.data[2] == 'x';
	return true;
}

static uint32_t group_of(const struct prof_name *module)
{
	return module ? module->id + 1 : 0;
}

/* "[vdso]" and its like are no files, and a mapping at 0 stands for link-time addresses. */
static bool maps_a_file(const struct prof_mapping *mapping)
{
	return mapping->module && mapping->module->text.data[0] != '[' &&
	       mapping->start < mapping->limit && (mapping->start || mapping->offset);
}

bool prof_mappings_add(struct prof_mappings *mappings, struct prof_mapping mapping)
{
	if (!PROF_GROW(mappings->rows, mappings->capacity, mappings->count + 1))
		return false;
	uint32_t row = mappings->count++, group = group_of(mapping.module);
	mappings->rows[row] = mapping;
	prof_ranges_add(&mappings->by_address, group, mapping.start, mapping.limit, row);
	if (maps_a_file(&mapping))
		prof_ranges_add(&mappings->by_offset, group, mapping.offset,
				mapping.offset + (mapping.limit - mapping.start), row);

	/* A module's first row takes the addresses that lie in none of its rows. Frames without a
	 * module go only to a row that has no bounds either. */
	bool takes_the_rest = mapping.module || mapping.start >= mapping.limit;
	if (!takes_the_rest || prof_map_get(&mappings->by_module, group))
		return true;
	return prof_map_put(&mappings->by_module, group, row + 1);
}

void prof_mappings_give_rest(struct prof_mappings *mappings, uint32_t row)
{
	if (mappings->rows[row].module)
		prof_map_put(&mappings->by_module, group_of(mappings->rows[row].module), row + 1);
}

void prof_mappings_sort(struct prof_mappings *mappings)
{
	prof_ranges_sort(&mappings->by_address);
	prof_ranges_sort(&mappings->by_offset);
}

void prof_mappings_free(struct prof_mappings *mappings)
{
	free(mappings->rows);
	prof_ranges_free(&mappings->by_address);
	prof_ranges_free(&mappings->by_offset);
	prof_map_free(&mappings->by_module);
	*mappings = (struct prof_mappings){ 0 };
}

void prof_mappings_place(const struct prof_mappings *mappings, uint32_t row, uint64_t address,
			 struct prof_frame *frame)
{
	frame->address = address;
	if (row == PROF_NO_MAPPING)
		return;
	const struct prof_mapping *mapping = &mappings->rows[row];
	frame->module = mapping->module;
	uint64_t offset = address - mapping->start + mapping->offset;
	if (prof_ranges_find(&mappings->by_offset, group_of(mapping->module), offset) == row) {
		frame->address = offset;
		frame->flags |= PROF_FRAME_OFFSET;
	}
}

uint32_t prof_mappings_locate(const struct prof_mappings *mappings, const struct prof_frame *frame,
			      uint64_t *address)
{
	uint32_t group = group_of(frame->module);
	*address = frame->address;
	if (frame->flags & PROF_FRAME_OFFSET) {
		uint32_t row = prof_ranges_find(&mappings->by_offset, group, frame->address);
		if (row != PROF_NO_MAPPING)
			*address += mappings->rows[row].start - mappings->rows[row].offset;
		return row;
	}
	uint32_t row = prof_ranges_find(&mappings->by_address, group, frame->address);
	if (row != PROF_NO_MAPPING)
		return row;
	uint64_t first = prof_map_get(&mappings->by_module, group);
	return first ? (uint32_t)(first - 1) : PROF_NO_MAPPING;
}

const struct prof_name *prof_mappings_build_id(const struct prof_mappings *mappings,
					       const struct prof_name *module)
{
	uint64_t first = prof_map_get(&mappings->by_module, group_of(module));
	return first ? mappings->rows[first - 1].build_id : NULL;
}
