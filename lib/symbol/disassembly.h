/* The instructions in parts of one ELF file, from objdump, which is run without a shell. Zeroed is
 * empty. Say what is wanted, run, then find. */
#ifndef PROF_SYMBOL_DISASSEMBLY_H
#define PROF_SYMBOL_DISASSEMBLY_H
#include "base/option.h"

#define PROF_OBJDUMP_OPTION(program)                                                               \
	{                                                                                          \
		0, "objdump", "PROGRAM", prof_option_string, program, "the disassembler (objdump)" \
	}

struct prof_instruction {
	uint64_t address;
	struct prof_text text; /* all that follows objdump's "ADDRESS:" */
};

struct prof_disassembly {
	const char *path; /* set it before running */
	struct prof_disassembly *next;
	struct prof_buf failure; /* why objdump failed, if it did; what it gave before stays */
	struct prof_instruction *instructions; /* by address */
	size_t count;

	struct prof_code_range {
		uint64_t start, end;
	} * ranges;
	size_t capacity, range_count, range_capacity;
	struct prof_arena texts;
};

/* Link-time addresses. Ranges may overlap and come in any order. */
int prof_disassembly_want(struct prof_disassembly *code, uint64_t start, uint64_t end,
			  struct prof_error *err);
/* Does this file and those that `next` leads to, side by side. A NULL program is "objdump". */
int prof_disassembly_run(struct prof_disassembly *first, const char *objdump,
			 struct prof_error *err);
/* The index of the first instruction at or after the address; the count if there is none. */
size_t prof_disassembly_find(const struct prof_disassembly *code, uint64_t address);
void prof_disassembly_free(struct prof_disassembly *code);
#endif
