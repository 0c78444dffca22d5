#include "symbol/elf-symbols.h"

#include <limits.h>

#include "symbol/demangle.h"

/* The low bits of a symbol's tag. Among the names of one address, the highest merit wins. */
enum merit {
	MERIT_GLOBAL = 1,
	MERIT_NOT_WEAK = 2,
	MERIT_TYPED = 4,
	MERIT_SIZED = 8,
};

static uint32_t merit_of(const GElf_Sym *symbol)
{
	unsigned binding = GELF_ST_BIND(symbol->st_info);
	return (binding == STB_GLOBAL ? MERIT_GLOBAL : 0) |
	       (binding != STB_WEAK ? MERIT_NOT_WEAK : 0) |
	       (GELF_ST_TYPE(symbol->st_info) != STT_NOTYPE ? MERIT_TYPED : 0) |
	       (symbol->st_size ? MERIT_SIZED : 0);
}

static bool names_code(const GElf_Sym *symbol, const char *name)
{
	if (!name || !name[0])
		return false;
	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
	case STT_OBJECT:
		return true;
	case STT_NOTYPE: /* "$x" and its like mark the instruction set on ARM and RISC-V */
		return name[0] != '$' && strncmp(name, ".L", 2) != 0;
	default:
		return false;
	}
}

static bool is_in_code(const struct prof_elf *file, const GElf_Sym *symbol, GElf_Shdr *home)
{
	return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < SHN_LORESERVE &&
	       gelf_getshdr(elf_getscn(file->elf, symbol->st_shndx), home) &&
	       home->sh_flags & SHF_EXECINSTR;
}

/* Each section of a kernel module counts from 0, and only the first of code has a known place. */
static size_t first_code_section(const struct prof_elf *file)
{
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
			return elf_ndxscn(section);
	return SHN_UNDEF;
}

static Elf_Data *table_data(const struct prof_elf *file, const char *table, GElf_Shdr *header)
{
	Elf_Scn *section = prof_elf_section(file, table, header);
	return section ? elf_getdata(section, NULL) : NULL;
}

bool prof_elf_symbols_add(struct prof_symbols *symbols, struct prof_elf_homes *homes,
			  const struct prof_elf *file, const char *table)
{
	GElf_Shdr header, home;
	Elf_Data *data = table_data(file, table, &header);
	if (!data)
		return false;
	size_t only_section = file->header.e_type == ET_REL ? first_code_section(file) : SHN_UNDEF;
	GElf_Sym symbol;
	uint32_t source = 0; /* each file's symbol comes before its local ones */
	for (int i = 0; i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
		if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
			source = prof_elf_homes_add_file(
				homes, elf_strptr(file->elf, header.sh_link, symbol.st_name));
		if (!is_in_code(file, &symbol, &home) ||
		    (only_section && symbol.st_shndx != only_section))
			continue;
		const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
		uint64_t start = symbol.st_value;
		if (file->header.e_machine == EM_ARM)
			start &= ~(uint64_t)1; /* the Thumb bit */
		if (!names_code(&symbol, name) || start - home.sh_addr >= home.sh_size)
			continue;
		uint64_t size =
			symbol.st_size ? symbol.st_size : home.sh_addr + home.sh_size - start;
		prof_symbols_add(symbols, start, size, name,
				 merit_of(&symbol) |
					 (GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? source : 0));
	}
	return true;
}

static struct prof_text shown(const char *name)
{
	return prof_demangle(prof_name(prof_text_of(name)), PROF_DEMANGLE_NAME)->text;
}

/* The preferences are perf's, so that both tools call a function by the same alias. */
static bool is_better_name(const struct prof_symbol *a, const struct prof_symbol *b)
{
	int order = PROF_ORDER(a->tag % PROF_ELF_FILE_TAG, b->tag % PROF_ELF_FILE_TAG);
	if (order)
		return order > 0;
	struct prof_text ours = prof_text_of(a->name), theirs = prof_text_of(b->name);
	/* The many aliases of C++ constructors differ in one digit, and are shown alike. */
	if (prof_text_starts(ours, "_R") ||
	    (prof_text_starts(ours, "_Z") && ours.len != theirs.len)) {
		ours = shown(a->name);
		theirs = shown(b->name);
	}
	size_t our_marks = strspn(ours.data, "_"), their_marks = strspn(theirs.data, "_");
	return our_marks != their_marks ? our_marks < their_marks : ours.len > theirs.len;
}

void prof_elf_symbols_index(struct prof_symbols *symbols)
{
	prof_symbols_sort(symbols);
	struct prof_symbol *rows = symbols->rows;
	size_t kept = 0;
	uint64_t function_end = 0;
	for (size_t i = 0; i < symbols->count;) {
		struct prof_symbol best = rows[i];
		while (++i < symbols->count && rows[i].start == best.start)
			if (is_better_name(&rows[i], &best))
				best = rows[i];
		if (best.tag & MERIT_SIZED)
			function_end = PROF_MAX(function_end, best.start + best.size);
		else if (best.start < function_end)
			continue; /* a label inside a function */
		else if (i < symbols->count)
			best.size = PROF_MIN(best.size, rows[i].start - best.start);
		rows[kept++] = best;
	}
	symbols->count = kept;
	prof_symbols_index(symbols);
}

bool prof_elf_symbol_value(const struct prof_elf *file, const char *name, uint64_t *value)
{
	GElf_Shdr header;
	Elf_Data *data = table_data(file, ".symtab", &header);
	GElf_Sym symbol;
	for (int i = 0; data && i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
		const char *its_name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
		if (its_name && strcmp(its_name, name) == 0) {
			*value = symbol.st_value;
			return true;
		}
	}
	return false;
}
