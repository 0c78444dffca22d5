#include "report/annotate/source-kinds.h"

#include <strings.h>

/* A shell script must also start with #!, since a file that only sets variables is often *.sh. */
static const char extensions[] =
	"c h i cc cp cpp cxx c++ hh hp hpp hxx h++ ii ipp tpp txx tcc inl inc def cppm ixx m mm "
	"cu cuh hip cl ispc metal glsl hlsl s asm ll mlir ptx y yy l lex rl "
	"f for ftn fpp f77 f90 f95 f03 f08 cuf adb ads pas cob chpl "
	"go rs zig d nim odin cr swift mojo vala hs lhs ml mli "
	"java kt kts scala groovy clj cljc cljs cs fs vb dart "
	"js mjs cjs jsx ts mts cts tsx coffee vue svelte html htm wat "
	"py pyx pxd pxi pyi pyw rb rake erb php phtml pl pm lua tcl r jl "
	"erl hrl ex exs lisp el scm rkt";

static bool is_listed(struct prof_text extension)
{
	for (struct prof_text rest = prof_text_of(extensions); rest.data;) {
		struct prof_text known = prof_text_cut(&rest, ' ');
		if (known.len == extension.len &&
		    strncasecmp(known.data, extension.data, known.len) == 0)
			return true;
	}
	return false;
}

bool prof_is_source_code(struct prof_text path, struct prof_text first_line)
{
	struct prof_text name = prof_text_base_name(path);
	if (prof_text_starts(name, "."))
		return false;
	const char *dot = memrchr(name.data, '.', name.len);
	if (dot && is_listed(prof_text_between(dot + 1, name.data + name.len)))
		return true;
	/* Scripts and the headers of C++ libraries may have no extension. */
	if (prof_text_starts(first_line, "#!"))
		return !dot || prof_text_ends(name, ".sh");
	return !dot && (prof_text_holds(path, "/include/c++/") ||
			prof_text_holds(first_line, "-*- C++ -*-"));
}
