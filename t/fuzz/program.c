#include "format/perf-data/registers.h"
#include "fuzz.h"
#include "symbol/binary.h"
#include "symbol/demangle.h"
#include "symbol/locate.h"

#define PLACES 64

/* The input doubles as the thread's registers and stack. */
static void unwind_from(struct prof_binary *binary, uint64_t address, struct prof_text input)
{
	const struct perf_event_attr attr = { .sample_regs_user = 0xff0fff };
	const struct prof_perf_sample sample = {
		.attr = &attr, .abi = PERF_SAMPLE_REGS_ABI_64, .registers = input, .stack = input
	};
	struct prof_unwind unwind;
	struct prof_error err;
	if (prof_perf_start_unwind(&unwind, &sample, PROF_TEXT("x86_64"), &err) < 0)
		abort();
	const struct prof_cfi_row *row = prof_binary_cfi_row(binary, address);
	if (!row && prof_binary_is_stub(binary, address))
		prof_unwind_leave_stub(&unwind);
	else
		prof_unwind_step(&unwind, row);
}

void fuzz_program(struct prof_text input)
{
	const char *why;
	fuzz_write_file("program", input);
	prof_symfs = ".";
	struct prof_binary *binary = prof_binary_find(PROF_TEXT("/program"), PROF_TEXT(""), &why);
	uint64_t address;
	for (size_t offset = 0, places = 0; binary && offset < input.len && places < PLACES;
	     offset += 11) {
		if (!prof_binary_address(binary, offset, &address))
			continue;
		places++;
		const struct prof_symbol *symbol = prof_binary_symbol(binary, address);
		if (symbol)
			prof_demangle(prof_name(prof_text_of(symbol->name)), PROF_DEMANGLE_NAME);
		struct prof_frame *frames;
		prof_binary_lines(binary, address, &frames);
		unwind_from(binary, address, input);
	}
	if (binary)
		prof_binary_symbol_value(binary, "_text", &address);
	prof_binary_free(binary);
}
