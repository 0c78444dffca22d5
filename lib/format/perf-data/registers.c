#include "format/perf-data/registers.h"

struct layout {
	struct prof_machine machine;
	/* By DWARF's number, perf's; NULL if they agree. */
	const uint8_t *numbers;
	size_t count;
};

static const uint8_t x86_64_numbers[] = {
	0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8
};
static const uint8_t i386_numbers[] = { 0, 2, 3, 1, 7, 6, 4, 5, 8 };

static const struct layout x86_64_layout = {
	{ .word_size = 8,
	  .program_counter = 16,
	  .stack_pointer = 7,
	  .frame_pointer = 6,
	  .address_mask = UINT64_MAX },
	x86_64_numbers,
	sizeof x86_64_numbers,
};
static const struct layout i386_layout = {
	{ .word_size = 4,
	  .program_counter = 8,
	  .stack_pointer = 4,
	  .frame_pointer = 5,
	  .address_mask = UINT32_MAX },
	i386_numbers,
	sizeof i386_numbers,
};
static const struct layout aarch64_layout = {
	{ .word_size = 8,
	  .program_counter = 32,
	  .stack_pointer = 31,
	  .frame_pointer = 29,
	  .link_register = 30,
	  .address_mask = UINT64_MAX >> 16 },
	NULL,
	PROF_REGISTER_COUNT,
};

static const struct layout *layout_of(struct prof_text machine, bool is_64_bit)
{
	if (prof_text_is(machine, "x86_64") || prof_text_ends(machine, "86"))
		return is_64_bit ? &x86_64_layout : &i386_layout;
	return prof_text_is(machine, "aarch64") && is_64_bit ? &aarch64_layout : NULL;
}

int prof_perf_start_unwind(struct prof_unwind *unwind, const struct prof_perf_sample *sample,
			   struct prof_text machine, struct prof_error *err)
{
	const struct layout *layout = layout_of(machine, sample->abi == PERF_SAMPLE_REGS_ABI_64);
	if (!layout)
		return prof_perf_refuse(err, "--call-graph dwarf, but for x86 and 64-bit ARM,");

	uint64_t recorded[64] = { 0 }, present = sample->attr->sample_regs_user;
	struct prof_perf_fields fields = prof_perf_fields_of(sample->registers);
	for (; present; present &= present - 1)
		recorded[__builtin_ctzll(present)] = prof_perf_u64(&fields);

	*unwind = (struct prof_unwind){ .machine = &layout->machine, .stack = sample->stack };
	for (size_t i = 0; i < layout->count; i++)
		unwind->registers[i] = recorded[layout->numbers ? layout->numbers[i] : i];
	unwind->stack_start = unwind->registers[layout->machine.stack_pointer];
	return 0;
}
