/* A whole profile as it was read. Zeroed is empty. */
#ifndef PROF_FORMAT_FIREFOX_PROFILE_H
#define PROF_FORMAT_FIREFOX_PROFILE_H
#include "base/map.h"
#include "format/firefox/table.h"
#include "record/frame.h"

enum prof_fx_table_kind {
	FX_STACKS,
	FX_FRAMES,
	FX_FUNCS,
	FX_RESOURCES,
	FX_SOURCES,
	FX_SAMPLES,
	FX_JS_ALLOCATIONS,
	FX_NATIVE_ALLOCATIONS,
	FX_MARKERS,
	FX_TABLES,
};

/* Also what a process's threads share. */
struct prof_fx_thread {
	const struct prof_name *pid, *tid, *name, *process_name;
	struct prof_fx_table tables[FX_TABLES];
	struct prof_text *strings;
	size_t string_count, string_capacity;
};

struct prof_fx_lib {
	const struct prof_name *path, *name, *debug_name, *debug_id, *code_id;
	uint64_t start, end, offset; /* only in Gecko */
};

/* A processed profile is one of these, whatever its threads' PIDs. */
struct prof_fx_process {
	struct prof_fx_process *next;
	struct prof_num start_time; /* in nanoseconds */
	const struct prof_name *cpu_unit;
	struct prof_fx_lib *libs;
	struct prof_fx_thread shared, *threads;
	size_t lib_count, lib_capacity, thread_count, thread_capacity;
};

struct prof_fx_profile {
	struct prof_fx_process root; /* its children follow */
	bool is_processed;
	uint64_t counter_count;
	/* The fields of markers that index the strings, by the ids of their type and key. */
	struct prof_map string_fields;
	struct prof_store store;
	struct prof_arena arena;
};

int prof_fx_profile_read(struct prof_fx_profile *profile, struct prof_input *in, bool wants_data,
			 struct prof_error *err);
void prof_fx_thread_free(struct prof_fx_thread *thread);
void prof_fx_profile_free(struct prof_fx_profile *profile);

/* Empty if there is none. */
static inline struct prof_text prof_fx_string(const struct prof_fx_process *process,
					      const struct prof_fx_thread *thread, int64_t index)
{
	const struct prof_fx_thread *owner = thread->string_count ? thread : &process->shared;
	return (uint64_t)index < owner->string_count ? owner->strings[index] : PROF_TEXT("");
}
#endif
