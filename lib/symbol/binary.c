#include "symbol/binary.h"

#include <elfutils/libdwelf.h>
#include <limits.h>

#include "base/map.h"
#include "symbol/elf-symbols.h"
#include "symbol/lines.h"
#include "symbol/locate.h"
#include "symbol/plt.h"

struct segment {
	uint64_t offset, size, address;
};

/* Everything but the segments is read when it is first needed. */
struct prof_binary {
	const struct prof_name *module;
	struct prof_elf main, debug, shared_debug, mini_debug;
	struct segment *segments;
	size_t segment_count, segment_capacity;
	uint64_t start;
	bool sought_debug, read_symbols, read_stubs, read_dwarf, read_frames;

	struct prof_symbols symbols, stubs;
	struct prof_elf_homes homes;
	Dwarf *dwarf, *shared_dwarf;
	const char *why_no_dwarf;
	bool sought_lines;
	struct prof_lines *lines;

	Dwarf_CFI *exception_frames;
	struct prof_map row_numbers; /* by address, from 1 */
	const struct prof_cfi_row **rows;
	size_t row_capacity;
	struct prof_arena row_memory;
};

static void add_segment(struct prof_binary *binary, struct segment segment)
{
	if (PROF_GROW(binary->segments, binary->segment_capacity, binary->segment_count + 1))
		binary->segments[binary->segment_count++] = segment;
}

static void read_segments(struct prof_binary *binary)
{
	if (binary->main.header.e_type == ET_REL)
		add_segment(binary, (struct segment){ 0, UINT64_MAX, 0 });
	uint64_t packed_end = 0;
	GElf_Phdr header;
	for (int i = 0; i < INT_MAX && gelf_getphdr(binary->main.elf, i, &header); i++) {
		if (header.p_type != PT_LOAD)
			continue;
		if (!packed_end)
			binary->start = header.p_vaddr;
		/* objcopy empties the segments of a debug file and moves them. Linkers put each
		 * at the first offset that agrees with its address, so that can be undone. */
		uint64_t gap = header.p_align ? (header.p_vaddr - packed_end) % header.p_align : 0;
		struct segment segment = { header.p_offset, header.p_filesz, header.p_vaddr };
		if (header.p_flags & PF_X && !(header.p_flags & PF_W) &&
		    header.p_filesz < header.p_memsz)
			segment = (struct segment){ packed_end + gap, header.p_memsz,
						    header.p_vaddr };
		if (header.p_flags & PF_X)
			add_segment(binary, segment);
		packed_end += gap + header.p_memsz;
	}
	/* What perf inject --jit writes may have sections alone. */
	GElf_Shdr text;
	if (!binary->segment_count && prof_elf_section(&binary->main, ".text", &text))
		add_segment(binary, (struct segment){ text.sh_offset, text.sh_size, text.sh_addr });
}

struct prof_binary *prof_binary_find(struct prof_text module, struct prof_text build_id,
				     const char **why)
{
	*why = "out of memory";
	struct prof_binary *binary = prof_alloc(1, sizeof *binary);
	if (!binary)
		return NULL;
	struct prof_build_id id = prof_build_id_parse(build_id);
	binary->module = prof_name(module);
	*why = prof_locate_module(&binary->main, binary->module->text.data, &id);
	if (*why) {
		free(binary);
		return NULL;
	}
	read_segments(binary);
	return binary;
}

void prof_binary_free(struct prof_binary *binary)
{
	if (!binary)
		return;
	prof_arena_free(&binary->row_memory);
	free(binary->rows);
	prof_map_free(&binary->row_numbers);
	dwarf_cfi_end(binary->exception_frames);
	prof_lines_free(binary->lines);
	dwarf_end(binary->dwarf);
	dwarf_end(binary->shared_dwarf);
	prof_symbols_free(&binary->stubs);
	prof_symbols_free(&binary->symbols);
	prof_elf_homes_free(&binary->homes);
	free(binary->segments);
	prof_elf_close(&binary->mini_debug);
	prof_elf_close(&binary->shared_debug);
	prof_elf_close(&binary->debug);
	prof_elf_close(&binary->main);
	free(binary);
}

const char *prof_binary_path(const struct prof_binary *binary)
{
	return binary->main.path;
}

const char *prof_binary_build_id(const struct prof_binary *binary)
{
	return binary->main.build_id.hex;
}

uint64_t prof_binary_start(const struct prof_binary *binary)
{
	return binary->start;
}

bool prof_binary_address(const struct prof_binary *binary, uint64_t offset, uint64_t *address)
{
	for (size_t i = 0; i < binary->segment_count; i++) {
		const struct segment *segment = &binary->segments[i];
		if (offset - segment->offset < segment->size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

/* It is closed if there is none. */
static struct prof_elf *debug_file(struct prof_binary *binary)
{
	if (!binary->sought_debug)
		prof_locate_debug(&binary->debug, binary->module->text.data, &binary->main);
	binary->sought_debug = true;
	return &binary->debug;
}

/* Fedora and Android keep the symbols of a stripped file inside it, packed. */
static const struct prof_elf *mini_debug_file(struct prof_binary *binary)
{
	GElf_Shdr header;
	Elf_Scn *section = prof_elf_section(&binary->main, ".gnu_debugdata", &header);
	prof_elf_open_memory(&binary->mini_debug, binary->main.path, prof_elf_bytes(section));
	return &binary->mini_debug;
}

const struct prof_symbol *prof_binary_symbol(struct prof_binary *binary, uint64_t address)
{
	struct prof_symbols *symbols = &binary->symbols;
	if (!binary->read_symbols) {
		struct prof_elf_homes *homes = &binary->homes;
		binary->read_symbols = true;
		if (!prof_elf_symbols_add(symbols, homes, &binary->main, ".symtab") &&
		    !prof_elf_symbols_add(symbols, homes, debug_file(binary), ".symtab"))
			prof_elf_symbols_add(symbols, homes, mini_debug_file(binary), ".symtab");
		prof_elf_symbols_add(symbols, homes, &binary->main, ".dynsym");
		prof_elf_symbols_index(symbols);
		prof_elf_homes_find(homes, symbols);
	}
	const struct prof_symbol *symbol = prof_symbols_find(symbols, address);
	if (symbol)
		return symbol;
	if (!binary->read_stubs)
		prof_plt_read(&binary->stubs, &binary->main, symbols);
	binary->read_stubs = true;
	return prof_symbols_find(&binary->stubs, address);
}

void prof_binary_find_home(struct prof_binary *binary, uint64_t address,
			   const struct prof_name *module, struct prof_frame *frame)
{
	const struct prof_symbol *symbol =
		binary->homes.serials.count ? prof_symbols_find(&binary->symbols, address) : NULL;
	if (!symbol || !(frame->serial = prof_elf_homes_serial(&binary->homes, symbol)))
		return;
	const char *file = prof_elf_homes_file(&binary->homes, symbol);
	frame->home = prof_name(prof_text_base_name(file ? prof_text_of(file) : module->text));
}

bool prof_binary_is_stub(struct prof_binary *binary, uint64_t address)
{
	return prof_binary_symbol(binary, address) && prof_symbols_find(&binary->stubs, address);
}

bool prof_binary_symbol_value(struct prof_binary *binary, const char *name, uint64_t *value)
{
	return prof_elf_symbol_value(&binary->main, name, value) ||
	       prof_elf_symbol_value(debug_file(binary), name, value);
}

static Dwarf *open_dwarf(struct prof_elf *file)
{
	return prof_elf_unpack_sections(file) ? dwarf_begin_elf(file->elf, DWARF_C_READ, NULL)
					      : NULL;
}

/* False if the DWARF needs a file that is missing. libdw would take any file of that name. */
static bool attach_shared_dwarf(struct prof_binary *binary, const struct prof_elf *user)
{
	const char *name;
	const void *bytes;
	ssize_t len = dwelf_dwarf_gnu_debugaltlink(binary->dwarf, &name, &bytes);
	if (len <= 0)
		return len == 0;
	struct prof_build_id id = prof_build_id_of(bytes, len);
	if (prof_locate_shared_debug(&binary->shared_debug, name, &id, user))
		binary->shared_dwarf = open_dwarf(&binary->shared_debug);
	if (binary->shared_dwarf)
		dwarf_setalt(binary->dwarf, binary->shared_dwarf);
	return binary->shared_dwarf;
}

static Dwarf *dwarf_of(struct prof_binary *binary)
{
	/* The DWARF of a kernel module is wrong until it has been relocated. */
	if (binary->read_dwarf || binary->main.header.e_type == ET_REL)
		return binary->dwarf;
	binary->read_dwarf = true;
	GElf_Shdr header;
	struct prof_elf *file = &binary->main;
	if (!prof_elf_section(file, ".debug_info", &header) && debug_file(binary)->elf)
		file = &binary->debug;
	binary->dwarf = open_dwarf(file);
	if (!prof_elf_section(file, ".debug_info", &header))
		binary->why_no_dwarf = PROF_NO_DEBUG_INFO;
	else if (!binary->dwarf)
		binary->why_no_dwarf = "its debug information cannot be read";
	if (binary->dwarf && !attach_shared_dwarf(binary, file)) {
		binary->why_no_dwarf = "the debug file that dwz made is missing";
		dwarf_end(binary->dwarf);
		binary->dwarf = NULL;
	}
	return binary->dwarf;
}

size_t prof_binary_lines(struct prof_binary *binary, uint64_t address, struct prof_frame **frames)
{
	binary->sought_lines = true;
	if (!binary->lines && dwarf_of(binary))
		binary->lines = prof_lines_new(binary->dwarf);
	return binary->lines ? prof_lines_find(binary->lines, address, frames) : 0;
}

const char *prof_binary_why_no_lines(const struct prof_binary *binary)
{
	return binary->sought_lines ? binary->why_no_dwarf : NULL;
}

static const struct prof_cfi_row *read_row(struct prof_binary *binary, uint64_t address)
{
	if (!binary->read_frames)
		binary->exception_frames = dwarf_getcfi_elf(binary->main.elf);
	binary->read_frames = true;
	const struct prof_cfi_row *row =
		prof_cfi_row(binary->exception_frames, address, &binary->row_memory);
	/* Opening DWARF unpacks all of it, so first see that there is something to find. */
	GElf_Shdr header;
	if (row || !(prof_elf_section(&binary->main, ".debug_frame", &header) ||
		     prof_elf_section(debug_file(binary), ".debug_frame", &header)))
		return row;
	return prof_cfi_row(dwarf_getcfi(dwarf_of(binary)), address, &binary->row_memory);
}

const struct prof_cfi_row *prof_binary_cfi_row(struct prof_binary *binary, uint64_t address)
{
	size_t number = prof_map_get(&binary->row_numbers, address);
	if (!number) {
		number = binary->row_numbers.count + 1;
		if (!PROF_GROW(binary->rows, binary->row_capacity, number))
			return NULL;
		binary->rows[number - 1] = read_row(binary, address);
		prof_map_put(&binary->row_numbers, address, number);
	}
	return binary->rows[number - 1];
}
