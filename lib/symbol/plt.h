/* Names the stubs through which a module calls others: "memcpy@plt". */
#ifndef PROF_SYMBOL_PLT_H
#define PROF_SYMBOL_PLT_H
#include "symbol/elf-file.h"
#include "symbol/symbols.h"

/* Fills and indexes `stubs`. The file's own `functions` name the stubs of its indirect ones. */
void prof_plt_read(struct prof_symbols *stubs, const struct prof_elf *file,
		   const struct prof_symbols *functions);
#endif
