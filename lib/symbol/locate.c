#include "symbol/locate.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <zlib.h>

const char *prof_symfs;
_Atomic bool prof_module_was_sought;

#define DEBUG_ROOT "/usr/lib/debug"

struct search {
	struct prof_elf *file;
	const struct prof_build_id *id;
	const GElf_Word *checksum; /* what tells the right file where there is no id; or NULL */
	const char *why;
};

static bool is_wanted(const struct search *search)
{
	if (search->id->hex[0])
		return prof_build_id_matches(search->id, &search->file->build_id);
	if (!search->checksum)
		return true;
	size_t len;
	const char *bytes = elf_rawfile(search->file->elf, &len);
	return bytes && crc32_z(0, (const Bytef *)bytes, len) == *search->checksum;
}

static bool keep_if_wanted(struct search *search)
{
	if (is_wanted(search))
		return true;
	search->why = PROF_OTHER_BUILD;
	prof_elf_close(search->file);
	return false;
}

PROF_PRINTF(2, 3) static bool try_path(struct search *search, const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	va_start(arguments, format);
	int len = vsnprintf(path, sizeof path, format, arguments);
	va_end(arguments);
	if (len < 0 || len >= PATH_MAX)
		return false;
	if (prof_elf_open(search->file, path))
		return keep_if_wanted(search);
	if (access(path, F_OK) == 0)
		search->why = "not a readable ELF file";
	return false;
}

bool prof_locate_cache_entry(struct prof_buf *path, const struct prof_build_id *id)
{
	const char *cache = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
	if (strlen(id->hex) <= 2 || (!cache && !home))
		return false;
	prof_buf_printf(path, "%s%s/.build-id/%.2s/%s", cache ? cache : home,
			cache ? "" : "/.debug", id->hex, id->hex + 2);
	return true;
}

static bool try_cache(struct search *search, const char *member)
{
	struct prof_buf entry = { 0 };
	const char *why = search->why;
	bool found = prof_locate_cache_entry(&entry, search->id) &&
		     try_path(search, "%s%s", prof_buf_string(&entry), member);
	search->why = why;
	prof_buf_free(&entry);
	return found;
}

static bool try_debug_by_id(struct search *search)
{
	const char *symfs = prof_symfs, *hex = search->id->hex;
	if (strlen(hex) <= 2)
		return false;
	if (symfs &&
	    (try_path(search, "%s" DEBUG_ROOT "/.build-id/%.2s/%s.debug", symfs, hex, hex + 2) ||
	     try_path(search, "%s/.build-id/%.2s/%s.debug", symfs, hex, hex + 2)))
		return true;
	return try_path(search, DEBUG_ROOT "/.build-id/%.2s/%s.debug", hex, hex + 2) ||
	       try_cache(search, "/debug");
}

/* The vdso is in no file, but this process has the running kernel's. */
static bool try_own_vdso(struct search *search)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives an address as a number */
	const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	if (!image)
		return false;
	struct prof_text bytes = { (const char *)image,
				   image->e_shoff + (size_t)image->e_shnum * image->e_shentsize };
	return prof_elf_open_memory(search->file, "[vdso]", bytes) && keep_if_wanted(search);
}

bool prof_locate_stays_inside(const char *path)
{
	size_t depth = 0;
	for (struct prof_text rest = prof_text_of(path); rest.data;) {
		struct prof_text part = prof_text_cut(&rest, '/');
		if (!prof_text_is(part, ".."))
			depth += part.len && !prof_text_is(part, ".");
		else if (!depth--)
			return false;
	}
	return true;
}

static bool try_module(struct search *search, const char *module)
{
	const char *symfs = prof_symfs;
	if (symfs) {
		const char *base_name = prof_text_base_name(prof_text_of(module)).data;
		if ((prof_locate_stays_inside(module) &&
		     try_path(search, "%s/%s", symfs, module)) ||
		    try_path(search, "%s/%s", symfs, base_name))
			return true;
		if (!search->id->hex[0])
			return false;
	}
	if (strcmp(module, "[vdso]") == 0)
		return try_cache(search, "/vdso") || try_own_vdso(search);
	/* Before 2016, an entry of the cache was the file itself. */
	return (module[0] != '[' && try_path(search, "%s", module)) || try_cache(search, "/elf") ||
	       try_cache(search, "");
}

const char *prof_locate_module(struct prof_elf *file, const char *module,
			       const struct prof_build_id *id)
{
	prof_module_was_sought = true;
	struct search search = { .file = file, .id = id, .why = PROF_NOT_FOUND };
	return try_module(&search, module) || try_debug_by_id(&search) ? NULL : search.why;
}

/* The length of a path's directory, with its last slash. */
static int directory_length(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? (int)(slash + 1 - path) : 0;
}

bool prof_locate_debug(struct prof_elf *file, const char *module, const struct prof_elf *main)
{
	GElf_Word checksum;
	struct search search = { .file = file, .id = &main->build_id, .checksum = &checksum };
	if (try_debug_by_id(&search))
		return true;
	const char *link = dwelf_elf_gnu_debuglink(main->elf, &checksum);
	if (!link)
		return false;
	const char *symfs = prof_symfs ? prof_symfs : "";
	int beside = directory_length(main->path);
	return try_path(&search, "%.*s.debug/%s", beside, main->path, link) ||
	       try_path(&search, "%s" DEBUG_ROOT "%.*s%s", symfs, directory_length(module), module,
			link) ||
	       try_path(&search, "%.*s%s", beside, main->path, link);
}

bool prof_locate_shared_debug(struct prof_elf *file, const char *name,
			      const struct prof_build_id *id, const struct prof_elf *user)
{
	struct search search = { .file = file, .id = id };
	if (name[0] == '/')
		return try_module(&search, name) || try_debug_by_id(&search);
	return try_path(&search, "%.*s%s", directory_length(user->path), user->path, name) ||
	       try_debug_by_id(&search);
}
