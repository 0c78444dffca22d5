#include "format/firefox/sidecar.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/json-fields.h"
#include "format/json-frame.h"

#define UUID_DIGITS 32

struct reader {
	struct prof_json json;
	struct prof_fx_sidecar *sidecar;
	struct prof_fx_sidecar_lib *lib;
	size_t symbol; /* the one whose members are being read */
	bool is_inline;
	int64_t address, number;
};

static int read_string(void *context, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_fx_sidecar *sidecar = r->sidecar;
	return PROF_GROW(sidecar->strings, sidecar->string_capacity, sidecar->string_count + 1)
		       ? prof_json_name(&r->json, &sidecar->strings[sidecar->string_count++], err)
		       : prof_fail_memory(err);
}

static int read_inline(void *context, struct prof_error *err);

static int read_symbol_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_fx_symbol *symbol = &r->sidecar->symbols[r->symbol];
	if (prof_text_is(key, "frames") && r->symbol + 1 == r->sidecar->symbol_count &&
	    !r->is_inline)
		return prof_json_each_element(&r->json, read_inline, r, err);
	int64_t *number = prof_text_is(key, "symbol") || prof_text_is(key, "function")
				  ? &symbol->name
			  : prof_text_is(key, "file") ? &symbol->file
			  : prof_text_is(key, "line") ? &symbol->line
						      : NULL;
	return number && prof_json_peek(&r->json, err) == PROF_JSON_NUMBER
		       ? prof_json_int(&r->json, number, err)
		       : prof_json_skip(&r->json, err);
}

static int add_symbol(struct reader *r, struct prof_error *err)
{
	struct prof_fx_sidecar *sidecar = r->sidecar;
	if (!PROF_GROW(sidecar->symbols, sidecar->symbol_capacity, sidecar->symbol_count + 1))
		return prof_fail_memory(err);
	sidecar->symbols[r->symbol = sidecar->symbol_count++] =
		(struct prof_fx_symbol){ -1, -1, -1, 0 };
	return prof_json_each_member(&r->json, read_symbol_member, r, err);
}

static int read_inline(void *context, struct prof_error *err)
{
	struct reader *r = context;
	size_t outer = r->symbol;
	r->sidecar->symbols[outer].inline_count++;
	r->is_inline = true;
	int result = add_symbol(r, err);
	r->is_inline = false;
	r->symbol = outer;
	return result;
}

static int read_symbol(void *context, struct prof_error *err)
{
	struct reader *r = context;
	prof_map_put(&r->lib->by_number, r->lib->by_number.count + 1, r->sidecar->symbol_count + 1);
	return add_symbol(r, err);
}

static int read_half(void *context, struct prof_error *err)
{
	struct reader *r = context;
	r->address = r->number;
	return prof_json_int(&r->json, &r->number, err);
}

static int read_known_address(void *context, struct prof_error *err)
{
	struct reader *r = context;
	int result = prof_json_each_element(&r->json, read_half, r, err);
	if (r->number >= 0)
		prof_map_put(&r->lib->by_address, (uint64_t)r->address, (uint64_t)r->number + 1);
	return result;
}

static int read_lib_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	if (prof_text_is(key, "debug_name"))
		return prof_json_name(&r->json, &r->lib->debug_name, err);
	if (prof_text_is(key, "debug_id"))
		return prof_json_name(&r->json, &r->lib->debug_id, err);
	if (prof_text_is(key, "symbol_table"))
		return prof_json_each_element(&r->json, read_symbol, r, err);
	if (prof_text_is(key, "known_addresses"))
		return prof_json_each_element(&r->json, read_known_address, r, err);
	return prof_json_skip(&r->json, err);
}

static int read_lib(void *context, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_fx_sidecar *sidecar = r->sidecar;
	if (!PROF_GROW(sidecar->libs, sidecar->lib_capacity, sidecar->lib_count + 1))
		return prof_fail_memory(err);
	r->lib = &sidecar->libs[sidecar->lib_count++];
	return prof_json_each_member(&r->json, read_lib_member, r, err);
}

static int read_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	if (prof_text_is(key, "string_table"))
		return prof_json_each_element(&r->json, read_string, r, err);
	return prof_text_is(key, "data") ? prof_json_each_element(&r->json, read_lib, r, err)
					 : prof_json_skip(&r->json, err);
}

static int read_file(struct prof_fx_sidecar *sidecar, const char *path, struct prof_error *err)
{
	struct prof_input in;
	struct reader r = { .sidecar = sidecar };
	int result = prof_input_open(&in, path, err);
	if (result == 0) {
		prof_json_open(&r.json, &in);
		result = prof_json_each_member(&r.json, read_member, &r, err);
		prof_json_close(&r.json);
	}
	prof_input_close(&in);
	return result < 0 ? prof_error_in(err, path) : 0;
}

/* samply replaces the last extension, so p.json.gz has p.json.syms.json; later versions, both. */
int prof_fx_sidecar_read(struct prof_fx_sidecar *sidecar, const char *profile_path,
			 struct prof_error *err)
{
	struct prof_text stem = prof_text_of(profile_path);
	struct prof_buf path = { 0 };
	for (bool is_found = false; !is_found;) {
		struct prof_text name = prof_text_base_name(stem);
		const char *dot = memrchr(name.data, '.', name.len);
		if (!dot && path.len)
			break;
		stem = dot ? prof_text_between(stem.data, dot) : stem;
		path.len = 0;
		prof_buf_put_text(&path, stem);
		prof_buf_puts(&path, ".syms.json");
		is_found = !path.len || access(prof_buf_string(&path), F_OK) == 0;
	}
	int result =
		access(prof_buf_string(&path), F_OK) == 0 ? read_file(sidecar, path.data, err) : 0;
	prof_buf_free(&path);
	return result;
}

/* One is spelled as a UUID, and the other in capitals without dashes. */
static bool is_same_id(struct prof_text uuid, struct prof_text digits)
{
	size_t count = 0;
	for (size_t i = 0; i < uuid.len && count < PROF_MIN(digits.len, UUID_DIGITS); i++)
		if (uuid.data[i] != '-' && tolower((unsigned char)uuid.data[i]) !=
						   tolower((unsigned char)digits.data[count++]))
			return false;
	return count == UUID_DIGITS;
}

const struct prof_fx_symbol *prof_fx_sidecar_find(const struct prof_fx_sidecar *sidecar,
						  const struct prof_fx_lib *lib, uint64_t address)
{
	for (size_t i = 0; i < sidecar->lib_count; i++) {
		const struct prof_fx_sidecar_lib *saved = &sidecar->libs[i];
		if (saved->debug_name != lib->debug_name ||
		    !is_same_id(prof_name_text(saved->debug_id), prof_name_text(lib->debug_id)))
			continue;
		uint64_t place =
			prof_map_get(&saved->by_number, prof_map_get(&saved->by_address, address));
		if (place)
			return &sidecar->symbols[place - 1];
	}
	return NULL;
}

void prof_fx_sidecar_free(struct prof_fx_sidecar *sidecar)
{
	for (size_t i = 0; i < sidecar->lib_count; i++) {
		prof_map_free(&sidecar->libs[i].by_address);
		prof_map_free(&sidecar->libs[i].by_number);
	}
	free(sidecar->libs);
	free(sidecar->symbols);
	free(sidecar->strings);
}
