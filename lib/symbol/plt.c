#include "symbol/plt.h"

#include <limits.h>

#include "base/buf.h"
#include "base/map.h"

/* What the dynamic linker writes to the slot that a stub jumps through. */
struct target {
	uint64_t slot;
	const char *name; /* or NULL */
};

struct plt {
	const struct prof_elf *file;
	const struct prof_symbols *functions;
	struct prof_symbols *stubs;
	struct target *targets;
	size_t count, capacity;
	struct prof_buf name;
};

static bool get_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;
	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

static void read_targets(struct plt *plt, const char *section_name, bool only_named)
{
	Elf *elf = plt->file->elf;
	GElf_Shdr header, table_header;
	Elf_Scn *section = prof_elf_section(plt->file, section_name, &header);
	Elf_Scn *table = section ? elf_getscn(elf, header.sh_link) : NULL;
	if (!table || !gelf_getshdr(table, &table_header))
		return;
	Elf_Data *data = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
	GElf_Rela relocation;
	for (int i = 0; data && i < INT_MAX && get_relocation(data, i, &relocation); i++) {
		uint32_t index = GELF_R_SYM(relocation.r_info);
		if (!index && only_named)
			continue;
		const char *name = NULL;
		GElf_Sym symbol;
		const struct prof_symbol *resolver;
		if (index && index < INT_MAX && gelf_getsym(symbols, (int)index, &symbol))
			name = elf_strptr(elf, table_header.sh_link, symbol.st_name);
		else if ((resolver = prof_symbols_find(plt->functions, relocation.r_addend)))
			name = resolver->name;
		if (PROF_GROW(plt->targets, plt->capacity, plt->count + 1))
			plt->targets[plt->count++] = (struct target){ relocation.r_offset, name };
	}
}

static void add_stub(struct plt *plt, uint64_t start, uint64_t size, const char *target)
{
	if (!target)
		return;
	plt->name.len = 0;
	prof_buf_put(&plt->name, target, strcspn(target, "@"));
	prof_buf_puts(&plt->name, "@plt");
	struct prof_text name = prof_arena_copy(&plt->stubs->names, prof_buf_text(&plt->name));
	prof_symbols_add(plt->stubs, start, size, name.data, 0);
}

/* Stubs that follow a header, in the order of their relocations. */
static void add_in_order(struct plt *plt, const char *section, size_t first, size_t stub_size)
{
	GElf_Shdr header;
	if (!prof_elf_section(plt->file, section, &header))
		return;
	/* Hardening options make stubs longer, and then their places are not known. */
	if (header.sh_size != first + plt->count * stub_size)
		return;
	for (size_t i = 0; i < plt->count; i++)
		add_stub(plt, header.sh_addr + first + i * stub_size, stub_size,
			 plt->targets[i].name);
}

/* On x86-64 the order varies, so the slot is read from the stub's `jmp *SLOT(%rip)`. */
static void add_by_jump(struct plt *plt, const char *section, const struct prof_map *by_slot)
{
	GElf_Shdr header = { 0 };
	struct prof_text code = prof_elf_bytes(prof_elf_section(plt->file, section, &header));
	size_t stub_size = header.sh_entsize == 8 ? 8 : 16;
	for (size_t at = 0; at + stub_size <= code.len; at += stub_size) {
		struct prof_text stub = { code.data + at, stub_size };
		int32_t distance;
		prof_text_skip(&stub, "\xf3\x0f\x1e\xfa"); /* endbr64 */
		prof_text_skip(&stub, "\xf2");		   /* bnd */
		if (!prof_text_skip(&stub, "\xff\x25") || stub.len < sizeof distance)
			continue;
		memcpy(&distance, stub.data, sizeof distance);
		uint64_t next = header.sh_addr + (stub.data + sizeof distance - code.data);
		uint64_t row = prof_map_get(by_slot, next + distance);
		if (row)
			add_stub(plt, header.sh_addr + at, stub_size, plt->targets[row - 1].name);
	}
}

static void add_x86_64(struct plt *plt)
{
	read_targets(plt, ".rela.dyn", true);
	if (!plt->count)
		return;
	struct prof_map by_slot = { 0 };
	for (size_t i = 0; i < plt->count; i++)
		prof_map_put(&by_slot, plt->targets[i].slot, i + 1);
	add_by_jump(plt, ".plt", &by_slot);
	add_by_jump(plt, ".plt.got", &by_slot);
	add_by_jump(plt, ".plt.sec", &by_slot);
	prof_map_free(&by_slot);
}

void prof_plt_read(struct prof_symbols *stubs, const struct prof_elf *file,
		   const struct prof_symbols *functions)
{
	struct plt plt = { .file = file, .functions = functions, .stubs = stubs };
	read_targets(&plt, ".rela.plt", false);
	read_targets(&plt, ".rel.plt", false);
	switch (file->header.e_machine) {
	case EM_X86_64:
		add_x86_64(&plt);
		break;
	case EM_386:
		add_in_order(&plt, ".plt", 16, 16);
		add_in_order(&plt, ".plt.sec", 0, 16);
		break;
	case EM_ARM:
		add_in_order(&plt, ".plt", 20, 12);
		break;
	case EM_AARCH64:
	case EM_RISCV:
		add_in_order(&plt, ".plt", 32, 16);
		break;
	default:
		break;
	}
	prof_symbols_index(stubs);
	free(plt.targets);
	prof_buf_free(&plt.name);
}
