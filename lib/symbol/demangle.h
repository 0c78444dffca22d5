/* Turns the linkage names of C++ and Rust back into what the source says. */
#ifndef PROF_SYMBOL_DEMANGLE_H
#define PROF_SYMBOL_DEMANGLE_H
#include "record/frame.h"

enum prof_demangle_style {
	PROF_DEMANGLE_NAME,	 /* "ns::f<int>", as perf shows it */
	PROF_DEMANGLE_SIGNATURE, /* "void ns::f<int>(int)", as c++filt does */
};

/* The name itself if it is not mangled. A suffix such as "@plt" is kept. Safe from any thread. */
const struct prof_name *prof_demangle(const struct prof_name *name, enum prof_demangle_style style);
#endif
