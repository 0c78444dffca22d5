/* A function's instructions with their cost. Text comes from the profile, or else from the module's
 * file, which also gives the instructions that cost nothing. Zero it and set `spots`, which must be
 * finished. Then say which functions are wanted, disassemble, and load them one at a time. */
#ifndef PROF_SYMBOL_ASSEMBLY_H
#define PROF_SYMBOL_ASSEMBLY_H
#include "analysis/spots.h"

struct prof_assembly_row {
	const struct prof_name *module; /* or NULL */
	uint64_t address;		/* at link time, if the module's file was found */
	struct prof_text text;		/* valid as long as the assembly; data is NULL if unknown */
	const struct prof_num *amounts; /* by column of the spots' sums */

	uint32_t place, spot;
};

struct prof_assembly {
	const struct prof_spots *spots;
	/* Of the function last loaded. */
	struct prof_assembly_row *rows;
	size_t row_count;
	const struct prof_num *rest; /* the amounts that are on no instruction, or NULL */

	struct prof_assembly_module *modules;
	struct prof_map module_by_name, listed_symbols;
	struct prof_num *amounts;
	size_t module_count, module_capacity, row_capacity, amount_capacity;
};

/* 1 if some of the function's instructions are going to have text, else 0; or -1. */
int prof_assembly_want(struct prof_assembly *assembly, uint32_t function, struct prof_error *err);
/* A module that is missing, or that objdump cannot read, is a note and leaves rows without text. */
int prof_assembly_disassemble(struct prof_assembly *assembly, const char *objdump,
			      struct prof_error *err);
int prof_assembly_load(struct prof_assembly *assembly, uint32_t function, struct prof_error *err);
void prof_assembly_free(struct prof_assembly *assembly);
#endif
