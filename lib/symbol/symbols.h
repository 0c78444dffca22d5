/* A table of named address ranges. Zeroed is empty. Add them all, sort, then find. */
#ifndef PROF_SYMBOL_SYMBOLS_H
#define PROF_SYMBOL_SYMBOLS_H
#include "base/memory.h"

struct prof_symbol {
	uint64_t start, size;
	const char *name; /* as stored, so perhaps mangled */
};
#endif
