#include "symbol/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

/* Back references let a short name stand for an exponentially long one. */
#define MAX_DEMANGLED ((size_t)1 << 20)

struct result {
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

static bool demangle(const char *mangled, int options, struct result *result)
{
	if (setjmp(result->too_long))
		return false;
	/* Rust goes first, since its older scheme is also valid as C++. */
	if (rust_demangle_callback(mangled, options, append, result))
		return true;
	result->text.len = 0;
	return cplus_demangle_v3_callback(mangled, options, append, result);
}

const struct prof_name *prof_demangle(const struct prof_name *name, enum prof_demangle_style style)
{
	if (!prof_text_starts(name->text, "_Z") && !prof_text_starts(name->text, "_R"))
		return name;
	size_t stem = strcspn(name->text.data, "@");
	struct prof_buf mangled = { 0 };
	prof_buf_put(&mangled, name->text.data, stem);

	struct result result = { 0 };
	int options = style == PROF_DEMANGLE_SIGNATURE ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;
	if (demangle(prof_buf_string(&mangled), options, &result) && result.text.len) {
		prof_buf_put(&result.text, name->text.data + stem, name->text.len - stem);
		name = prof_name(prof_buf_text(&result.text));
	}
	prof_buf_free(&result.text);
	prof_buf_free(&mangled);
	return name;
}
