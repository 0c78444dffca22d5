#include "symbol/cfi.h"

#include <dwarf.h>

static struct prof_cfi_rule keep_rule(struct prof_arena *arena, const Dwarf_Op *ops, size_t count,
				      uint32_t target)
{
	if (count == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst)
		return (struct prof_cfi_rule){ .target = target,
					       .is_saved = true,
					       .offset = ops[1].number };
	Dwarf_Op *copy = count <= UINT16_MAX ? prof_arena_alloc(arena, count * sizeof *ops) : NULL;
	if (!copy)
		return (struct prof_cfi_rule){ .target = target };
	memcpy(copy, ops, count * sizeof *ops);
	return (struct prof_cfi_rule){ .ops = copy, .op_count = count, .target = target };
}

static const struct prof_cfi_row *keep_row(Dwarf_Frame *frame, struct prof_arena *arena)
{
	bool is_signal, is_outermost = false;
	int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal);
	Dwarf_Op room[3], *ops;
	size_t count;
	if (return_register < 0 || return_register >= PROF_REGISTER_COUNT ||
	    dwarf_frame_cfa(frame, &ops, &count) != 0 || !count)
		return NULL;
	struct prof_cfi_rule frame_address = keep_rule(arena, ops, count, 0);

	struct prof_cfi_rule rules[PROF_REGISTER_COUNT];
	uint32_t rule_count = 0;
	for (int i = 0; i < PROF_REGISTER_COUNT; i++) {
		if (dwarf_frame_register(frame, i, room, &ops, &count) != 0)
			return NULL;
		/* "Undefined" counts for the return address alone: libdw also says it of %rbx. */
		if (count)
			rules[rule_count++] = keep_rule(arena, ops, count, i);
		else if (ops && i == return_register)
			is_outermost = true;
	}

	struct prof_cfi_row *row =
		prof_arena_alloc(arena, sizeof *row + rule_count * sizeof *rules);
	if (!row)
		return NULL;
	*row = (struct prof_cfi_row){ frame_address, return_register, is_outermost, is_signal,
				      rule_count };
	memcpy(row->rules, rules, rule_count * sizeof *rules);
	return row;
}

const struct prof_cfi_row *prof_cfi_row(Dwarf_CFI *cfi, uint64_t address, struct prof_arena *arena)
{
	Dwarf_Frame *frame;
	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame) != 0)
		return NULL;
	const struct prof_cfi_row *row = keep_row(frame, arena);
	free(frame);
	return row;
}
