#include "symbol/demangle.h"

#include <libiberty/demangle.h>
#include <pthread.h>
#include <setjmp.h>

/* Back references let a short name stand for an exponentially long one. */
#define MAX_DEMANGLED ((size_t)1 << 20)

/* libiberty refuses a longer C++ name unless it is told that the stack can take it. */
#define LONGEST_PLAIN (DEMANGLE_RECURSION_LIMIT / 2)
#define LARGEST_PLAIN_TABLE (128 << 10)
/* Printing has a limit on its depth, but in parsing each byte may nest a call. */
#define STACK_FOR_PRINTING ((uint64_t)8 << 20)
#define STACK_PER_BYTE ((uint64_t)1024)
#define LARGEST_STACK ((uint64_t)1 << 30)

struct result {
	const char *mangled;
	int options;
	bool is_demangled;
	struct prof_buf text;
	jmp_buf too_long;
};

static void append(const char *piece, size_t len, void *context)
{
	struct result *result = context;
	/* The callback demanglers work on the stack, and offer no other way to stop. */
	if (result->text.len + len > MAX_DEMANGLED)
		longjmp(result->too_long, 1);
	prof_buf_put(&result->text, piece, len);
}

static void *demangle(void *context)
{
	struct result *result = context;
	if (setjmp(result->too_long))
		return NULL;
	/* Rust goes first, since its older scheme is also valid as C++. Its back references can
	 * recurse without end, so it keeps the limit. */
	result->is_demangled = rust_demangle_callback(
		result->mangled, result->options & ~DMGL_NO_RECURSE_LIMIT, append, result);
	if (result->is_demangled)
		return NULL;
	result->text.len = 0;
	result->is_demangled =
		cplus_demangle_v3_callback(result->mangled, result->options, append, result);
	return NULL;
}

/* libiberty keeps a table on the stack with a row for each pair of a template and a reference, and
 * may count each of them twice. */
static uint64_t most_table_bytes(struct prof_text name)
{
	uint64_t templates = 0, references = 0;
	for (size_t i = 0; i < name.len; i++) {
		templates += name.data[i] == 'I';
		references += name.data[i] == 'R' || name.data[i] == 'O';
	}
	return 64 * templates * references;
}

/* Only the pages that are used take memory. */
static void demangle_on_own_stack(struct result *result, uint64_t size)
{
	pthread_attr_t attributes;
	pthread_t thread;
	result->options |= DMGL_NO_RECURSE_LIMIT;
	pthread_attr_init(&attributes);
	if (size <= LARGEST_STACK && pthread_attr_setstacksize(&attributes, size) == 0 &&
	    pthread_create(&thread, &attributes, demangle, result) == 0)
		pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
}

const struct prof_name *prof_demangle(const struct prof_name *name, enum prof_demangle_style style)
{
	if (!prof_text_starts(name->text, "_Z") && !prof_text_starts(name->text, "_R"))
		return name;
	size_t stem = strcspn(name->text.data, "@");
	struct prof_buf mangled = { 0 };
	prof_buf_put(&mangled, name->text.data, stem);

	struct result result = {
		.mangled = prof_buf_string(&mangled),
		.options =
			style == PROF_DEMANGLE_SIGNATURE ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS,
	};
	uint64_t table = most_table_bytes(prof_buf_text(&mangled));
	if (stem <= LONGEST_PLAIN && table <= LARGEST_PLAIN_TABLE)
		demangle(&result);
	else
		demangle_on_own_stack(&result, STACK_FOR_PRINTING + STACK_PER_BYTE * stem + table);
	if (result.is_demangled && result.text.len) {
		prof_buf_put(&result.text, name->text.data + stem, name->text.len - stem);
		name = prof_name(prof_buf_text(&result.text));
	}
	prof_buf_free(&result.text);
	prof_buf_free(&mangled);
	return name;
}
