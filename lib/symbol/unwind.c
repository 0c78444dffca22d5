#include "symbol/unwind.h"

#include <dwarf.h>

#define MAX_OPERANDS 16

struct evaluation {
	struct prof_unwind *unwind;
	uint64_t frame_address;
	uint64_t operands[MAX_OPERANDS];
	size_t depth;
	bool is_value; /* the result is not the address of the value */
};

static bool read_word(const struct prof_unwind *unwind, uint64_t address, uint64_t *word)
{
	uint64_t offset = address - unwind->stack_start;
	size_t size = unwind->machine->word_size;
	if (offset > unwind->stack.len || unwind->stack.len - offset < size)
		return false;
	if (size == sizeof *word) {
		memcpy(word, unwind->stack.data + offset, sizeof *word);
	} else {
		uint32_t half;
		memcpy(&half, unwind->stack.data + offset, sizeof half);
		*word = half;
	}
	return true;
}

static bool push(struct evaluation *state, uint64_t value)
{
	if (state->depth == MAX_OPERANDS)
		return false;
	state->operands[state->depth++] = value;
	return true;
}

static bool push_register(struct evaluation *state, uint64_t number, uint64_t offset)
{
	return number < PROF_REGISTER_COUNT &&
	       push(state, state->unwind->registers[number] + offset);
}

static bool combine(struct evaluation *state, unsigned operation)
{
	if (state->depth < 2)
		return false;
	uint64_t b = state->operands[--state->depth], a = state->operands[--state->depth];
	switch (operation) {
	case DW_OP_plus:
		return push(state, a + b);
	case DW_OP_minus:
		return push(state, a - b);
	case DW_OP_mul:
		return push(state, a * b);
	case DW_OP_and:
		return push(state, a & b);
	case DW_OP_shl:
		return b < 64 && push(state, a << b);
	case DW_OP_ge:
		return push(state, (int64_t)a >= (int64_t)b);
	default:
		return false;
	}
}

/* These are the operations that compilers, linkers, glibc and OpenSSL put in frame information. */
static bool apply(struct evaluation *state, const Dwarf_Op *op)
{
	uint64_t *top = &state->operands[state->depth ? state->depth - 1 : 0];
	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		return push(state, state->frame_address);
	case DW_OP_plus_uconst:
		*top += op->number;
		return state->depth;
	case DW_OP_bregx:
		return push_register(state, op->number, op->number2);
	case DW_OP_regx:
		state->is_value = true;
		return push_register(state, op->number, 0);
	case DW_OP_stack_value:
		state->is_value = true;
		return true;
	case DW_OP_deref:
		return state->depth && read_word(state->unwind, *top, top);
	case DW_OP_drop:
		return state->depth && state->depth--;
	default:
		break;
	}
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		return push_register(state, op->atom - DW_OP_breg0, op->number);
	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		return push(state, op->atom - DW_OP_lit0);
	if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		return push(state, op->number);
	return combine(state, op->atom);
}

static inline bool evaluate(struct evaluation *state, const struct prof_cfi_rule *rule,
			    uint64_t *result)
{
	state->depth = 0;
	state->is_value = false;
	if (rule->is_saved) {
		*result = state->frame_address + rule->offset;
		return true;
	}
	for (uint32_t i = 0; i < rule->op_count; i++)
		if (!apply(state, &rule->ops[i]))
			return false;
	if (!state->depth)
		return false;
	*result = state->operands[state->depth - 1];
	return true;
}

static bool step_by_row(struct prof_unwind *unwind, const struct prof_cfi_row *row)
{
	struct evaluation state = { .unwind = unwind };
	if (row->is_outermost || !evaluate(&state, &row->frame_address, &state.frame_address))
		return false;
	uint64_t values[PROF_REGISTER_COUNT];
	for (uint32_t i = 0; i < row->rule_count; i++) {
		const struct prof_cfi_rule *rule = &row->rules[i];
		uint64_t place = 0;
		if (evaluate(&state, rule, &place)) {
			values[i] = place;
			if (state.is_value || read_word(unwind, place, &values[i]))
				continue;
		}
		if (rule->target == row->return_register) {
			unwind->ran_out = place > unwind->stack_start;
			return false;
		}
		/* In an epilogue, a slot below the stack pointer is one that has been popped. */
		values[i] = unwind->registers[rule->target];
	}
	uint64_t *registers = unwind->registers;
	registers[unwind->machine->stack_pointer] = state.frame_address;
	for (uint32_t i = 0; i < row->rule_count; i++)
		registers[row->rules[i].target] = values[i];
	registers[unwind->machine->program_counter] = registers[row->return_register];
	return true;
}

static bool step_by_frame_pointer(struct prof_unwind *unwind)
{
	const struct prof_machine *machine = unwind->machine;
	uint64_t *registers = unwind->registers, frame = registers[machine->frame_pointer];
	if (frame < registers[machine->stack_pointer])
		return false;
	registers[machine->stack_pointer] = frame + 2 * machine->word_size;
	return read_word(unwind, frame, &registers[machine->frame_pointer]) &&
	       read_word(unwind, frame + machine->word_size, &registers[machine->program_counter]);
}

bool prof_unwind_step(struct prof_unwind *unwind, const struct prof_cfi_row *row)
{
	uint64_t *address = &unwind->registers[unwind->machine->program_counter];
	const uint64_t *stack = &unwind->registers[unwind->machine->stack_pointer];
	uint64_t old_stack = *stack;
	bool was_caller = unwind->is_caller;
	if (!(row ? step_by_row(unwind, row) : step_by_frame_pointer(unwind)))
		return false;
	*address &= unwind->machine->address_mask;
	unwind->is_caller = !(row && row->is_signal);
	/* Only a function that has made no call can do without stack, so this always ends. */
	return *address &&
	       (*stack > old_stack || (*stack == old_stack && !was_caller && unwind->is_caller));
}

bool prof_unwind_leave_stub(struct prof_unwind *unwind)
{
	const struct prof_machine *machine = unwind->machine;
	uint64_t *registers = unwind->registers;
	unwind->is_caller = true;
	if (machine->link_register) {
		registers[machine->program_counter] = registers[machine->link_register];
		return true;
	}
	uint64_t top = registers[machine->stack_pointer];
	registers[machine->stack_pointer] += machine->word_size;
	return read_word(unwind, top, &registers[machine->program_counter]);
}
