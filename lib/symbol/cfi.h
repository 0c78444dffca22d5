/* Call frame information: how to find a caller's registers from those at an address. */
#ifndef PROF_SYMBOL_CFI_H
#define PROF_SYMBOL_CFI_H
#include <elfutils/libdw.h>

#include "base/memory.h"

/* Enough for the general registers and program counter of each machine that we unwind. */
#define PROF_REGISTER_COUNT 33

struct prof_cfi_rule {
	const Dwarf_Op *ops; /* a DWARF expression */
	uint32_t op_count;
	uint32_t target; /* the register that it recovers */
	/* Nearly always it says that the register was saved at this offset in the frame. */
	bool is_saved;
	uint64_t offset;
};

struct prof_cfi_row {
	struct prof_cfi_rule frame_address;
	uint32_t return_register;
	bool is_outermost, is_signal;
	uint32_t rule_count;
	struct prof_cfi_rule rules[]; /* the other registers keep their values */
};

/* The row for a link-time address, made in the arena; or NULL. cfi may be NULL. */
const struct prof_cfi_row *prof_cfi_row(Dwarf_CFI *cfi, uint64_t address, struct prof_arena *arena);
#endif
