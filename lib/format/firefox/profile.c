/* The formats change often, so nothing here goes by their versions: only by which keys exist. */
#include "format/firefox/profile.h"

#include <stdlib.h>

#include "base/json-fields.h"
#include "format/json-frame.h"

#define MAX_NESTING 32
#define MILLISECONDS 6 /* as a shift to nanoseconds */

static const char *const table_names[FX_TABLES] = {
	[FX_STACKS] = "stackTable",
	[FX_FRAMES] = "frameTable",
	[FX_FUNCS] = "funcTable",
	[FX_RESOURCES] = "resourceTable",
	[FX_SOURCES] = "sources",
	[FX_SAMPLES] = "samples",
	[FX_JS_ALLOCATIONS] = "jsAllocations",
	[FX_NATIVE_ALLOCATIONS] = "nativeAllocations",
	[FX_MARKERS] = "markers",
};

struct reader {
	struct prof_json json;
	struct prof_fx_profile *profile;
	bool wants_data, has_threads;
	struct prof_fx_process *process, *last;
	unsigned depth;
	struct prof_fx_thread *thread;
	/* Of the marker schema that is being read. */
	const struct prof_name *type, *key, *format;
	const struct prof_name **string_keys;
	size_t key_count, key_capacity;
};

static int read_string(void *context, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_fx_thread *thread = r->thread;
	struct prof_text text = PROF_TEXT("");
	if ((prof_json_peek(&r->json, err) == PROF_JSON_STRING
		     ? prof_json_string(&r->json, &text, err)
		     : prof_json_skip(&r->json, err)) < 0)
		return -1;
	if (!PROF_GROW(thread->strings, thread->string_capacity, thread->string_count + 1))
		return prof_fail_memory(err);
	thread->strings[thread->string_count++] = prof_arena_copy(&r->profile->arena, text);
	return 0;
}

static int read_thread_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_fx_thread *thread = r->thread;
	for (size_t i = 0; i < FX_TABLES; i++)
		if (prof_text_is(key, table_names[i]))
			return prof_fx_table_read(&thread->tables[i], &r->json, &r->profile->store,
						  i == FX_MARKERS && r->wants_data, err);
	if (prof_text_is(key, "stringArray") || prof_text_is(key, "stringTable"))
		return prof_json_each_element(&r->json, read_string, r, err);
	const struct prof_name **name = prof_text_is(key, "pid")	   ? &thread->pid
					: prof_text_is(key, "tid")	   ? &thread->tid
					: prof_text_is(key, "name")	   ? &thread->name
					: prof_text_is(key, "processName") ? &thread->process_name
									   : NULL;
	return name ? prof_json_name(&r->json, name, err) : prof_json_skip(&r->json, err);
}

static int read_thread(void *context, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_fx_process *process = r->process;
	if (!PROF_GROW(process->threads, process->thread_capacity, process->thread_count + 1))
		return prof_fail_memory(err);
	r->thread = &process->threads[process->thread_count++];
	return prof_json_each_member(&r->json, read_thread_member, r, err);
}

static int read_lib_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_fx_lib *lib = &r->process->libs[r->process->lib_count - 1];
	const struct prof_name **name = prof_text_is(key, "path")	  ? &lib->path
					: prof_text_is(key, "name")	  ? &lib->name
					: prof_text_is(key, "debugName")  ? &lib->debug_name
					: prof_text_is(key, "breakpadId") ? &lib->debug_id
					: prof_text_is(key, "codeId")	  ? &lib->code_id
									  : NULL;
	uint64_t *number = prof_text_is(key, "start")	 ? &lib->start
			   : prof_text_is(key, "end")	 ? &lib->end
			   : prof_text_is(key, "offset") ? &lib->offset
							 : NULL;
	if (name)
		return prof_json_name(&r->json, name, err);
	struct prof_text text;
	if (prof_json_raw(&r->json, &text, err) < 0)
		return -1;
	if (number)
		prof_parse_uint(text, number);
	return 0;
}

static int read_lib(void *context, struct prof_error *err)
{
	struct reader *r = context;
	if (!PROF_GROW(r->process->libs, r->process->lib_capacity, r->process->lib_count + 1))
		return prof_fail_memory(err);
	r->process->lib_count++;
	return prof_json_each_member(&r->json, read_lib_member, r, err);
}

static int read_field_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	const struct prof_name **name = prof_text_is(key, "key")      ? &r->key
					: prof_text_is(key, "format") ? &r->format
								      : NULL;
	return name && prof_json_peek(&r->json, err) == PROF_JSON_STRING
		       ? prof_json_name(&r->json, name, err)
		       : prof_json_skip(&r->json, err);
}

static int read_field(void *context, struct prof_error *err)
{
	struct reader *r = context;
	r->key = r->format = NULL;
	if (prof_json_each_member(&r->json, read_field_member, r, err) < 0)
		return -1;
	struct prof_text format = prof_name_text(r->format);
	if (r->key &&
	    (prof_text_is(format, "unique-string") || prof_text_ends(format, "flow-id")) &&
	    PROF_GROW(r->string_keys, r->key_capacity, r->key_count + 1))
		r->string_keys[r->key_count++] = r->key;
	return 0;
}

static int read_schema_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	if (prof_text_is(key, "fields") || prof_text_is(key, "data"))
		return prof_json_each_element(&r->json, read_field, r, err);
	return prof_text_is(key, "name") ? prof_json_name(&r->json, &r->type, err)
					 : prof_json_skip(&r->json, err);
}

static int read_schema(void *context, struct prof_error *err)
{
	struct reader *r = context;
	r->type = NULL;
	r->key_count = 0;
	int result = prof_json_each_member(&r->json, read_schema_member, r, err);
	for (size_t i = 0; r->type && i < r->key_count; i++)
		prof_map_put(&r->profile->string_fields,
			     prof_map_pair(r->type->id, r->string_keys[i]->id), 1);
	return result;
}

static int read_unit(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	return prof_text_is(key, "threadCPUDelta")
		       ? prof_json_name(&r->json, &r->process->cpu_unit, err)
		       : prof_json_skip(&r->json, err);
}

static int read_meta_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	r->profile->is_processed |= prof_text_is(key, "preprocessedProfileVersion");
	bool is_start = prof_text_is(key, "startTime"), is_units = prof_text_is(key, "sampleUnits");
	if (prof_text_is(key, "markerSchema"))
		return prof_json_each_element(&r->json, read_schema, r, err);
	int type = prof_json_peek(&r->json, err);
	if (is_start && type == PROF_JSON_NUMBER)
		return prof_json_num(&r->json, MILLISECONDS, &r->process->start_time, err);
	return is_units && type == PROF_JSON_OBJECT
		       ? prof_json_each_member(&r->json, read_unit, r, err)
		       : prof_json_skip(&r->json, err);
}

static int count_counter(void *context, struct prof_error *err)
{
	struct reader *r = context;
	r->profile->counter_count++;
	return prof_json_skip(&r->json, err);
}

static int read_child(void *context, struct prof_error *err);

static int read_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	r->thread = &r->process->shared;
	r->has_threads |= prof_text_is(key, "threads");
	if (prof_text_is(key, "meta"))
		return prof_json_each_member(&r->json, read_meta_member, r, err);
	if (prof_text_is(key, "shared"))
		return prof_json_each_member(&r->json, read_thread_member, r, err);
	int (*read_element)(void *, struct prof_error *) =
		prof_text_is(key, "libs")	 ? read_lib
		: prof_text_is(key, "threads")	 ? read_thread
		: prof_text_is(key, "processes") ? read_child
		: prof_text_is(key, "counters")	 ? count_counter
						 : NULL;
	return read_element ? prof_json_each_element(&r->json, read_element, r, err)
			    : prof_json_skip(&r->json, err);
}

static int read_child(void *context, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_fx_process *parent = r->process;
	if (++r->depth == MAX_NESTING)
		return prof_json_fail(&r->json, err, "processes nest more than %d deep",
				      MAX_NESTING);
	if (!(r->last->next = prof_arena_alloc(&r->profile->arena, sizeof *parent)))
		return prof_fail_memory(err);
	r->process = r->last = r->last->next;
	int result = prof_json_each_member(&r->json, read_member, r, err);
	r->process = parent;
	r->depth--;
	return result;
}

int prof_fx_profile_read(struct prof_fx_profile *profile, struct prof_input *in, bool wants_data,
			 struct prof_error *err)
{
	struct reader r = { .profile = profile, .wants_data = wants_data };
	r.process = r.last = &profile->root;
	prof_json_open(&r.json, in);
	int result = prof_json_each_member(&r.json, read_member, &r, err) < 0
			     ? -1
			     : prof_json_end(&r.json, err);
	prof_json_close(&r.json);
	free(r.string_keys);
	return result == 0 && !r.has_threads
		       ? prof_fail_byte(err, 0, "no threads: this is not from the Firefox Profiler")
		       : result;
}

void prof_fx_thread_free(struct prof_fx_thread *thread)
{
	for (size_t i = 0; i < FX_TABLES; i++)
		prof_fx_table_free(&thread->tables[i]);
	free(thread->strings);
	*thread = (struct prof_fx_thread){ 0 };
}

void prof_fx_profile_free(struct prof_fx_profile *profile)
{
	for (struct prof_fx_process *process = &profile->root; process; process = process->next) {
		for (size_t i = 0; i < process->thread_count; i++)
			prof_fx_thread_free(&process->threads[i]);
		prof_fx_thread_free(&process->shared);
		free(process->threads);
		free(process->libs);
	}
	prof_map_free(&profile->string_fields);
	prof_store_free(&profile->store);
	prof_arena_free(&profile->arena);
}
