/* Walks up a copy of a thread's stack. */
#ifndef PROF_SYMBOL_UNWIND_H
#define PROF_SYMBOL_UNWIND_H
#include "symbol/cfi.h"

/* Registers go by their DWARF numbers. */
struct prof_machine {
	unsigned word_size;
	unsigned program_counter, stack_pointer, frame_pointer;
	unsigned link_register; /* or 0, if a call pushes its return address */
	uint64_t address_mask;	/* what is left of a return address without its signature */
};

struct prof_unwind {
	const struct prof_machine *machine;
	uint64_t registers[PROF_REGISTER_COUNT];
	struct prof_text stack; /* the memory from stack_start up */
	uint64_t stack_start;
	bool is_caller; /* the program counter is a return address */
	bool ran_out;	/* a step needed memory above the copy */
};

static inline uint64_t prof_unwind_address(const struct prof_unwind *unwind)
{
	return unwind->registers[unwind->machine->program_counter];
}

/* Moves to the caller, by the row for the present address or, if that is NULL, by the frame
 * pointer. False if there is none to be found. */
bool prof_unwind_step(struct prof_unwind *unwind, const struct prof_cfi_row *row);
/* The same from a PLT stub, which has no frame. */
bool prof_unwind_leave_stub(struct prof_unwind *unwind);
#endif
