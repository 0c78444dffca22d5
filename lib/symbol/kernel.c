#include "symbol/kernel.h"

#include "symbol/locate.h"

#define PAGE_BYTES 4096

static struct prof_build_id recorded_id(const struct prof_module *module)
{
	return prof_build_id_parse(prof_name_text(module->build_id));
}

/* Without a build id, a kernel is known by where its code starts and ends. */
static bool has_recorded_layout(const struct prof_module *kernel)
{
	const struct prof_listing *listing = &kernel->system_listing;
	uint64_t limit = kernel->key.limit;
	return limit &&
	       prof_listing_address_of(listing, kernel->key.anchor->text.data) ==
		       kernel->key.start &&
	       (prof_listing_address_of(listing, "_etext") == limit ||
		prof_listing_address_of(listing, "_edata") == limit);
}

/* Reads the kallsyms of the system at `root`. Returns NULL, or why it will not do. */
static const char *read_system(struct prof_module *kernel, const char *root)
{
	struct prof_buf path = { 0 };
	prof_buf_printf(&path, "%s/sys/kernel/notes", root);
	struct prof_build_id actual = prof_build_id_from_notes(prof_buf_string(&path));
	struct prof_build_id wanted = recorded_id(kernel);
	bool has_ids = wanted.hex[0] && actual.hex[0], is_named = root[0];
	path.len = 0;
	prof_buf_printf(&path, "%s/proc/kallsyms", root);

	/* With --symfs the user has said that it ran elsewhere, so a like layout proves nothing. */
	bool needs_layout = !has_ids && !is_named;
	if (needs_layout && prof_symfs) {
		prof_buf_free(&path);
		return PROF_NO_BUILD_ID;
	}
	const char *why = NULL;
	if (has_ids && !prof_build_id_matches(&wanted, &actual))
		why = PROF_OTHER_BUILD;
	else if (!prof_listing_read_kallsyms(&kernel->system_listing, prof_buf_string(&path)))
		why = "kallsyms is missing, or hidden by kernel.kptr_restrict";
	else if (needs_layout && !has_recorded_layout(kernel))
		why = PROF_NO_BUILD_ID;
	if (why)
		prof_listing_free(&kernel->system_listing);
	else if (!kernel->build_id)
		kernel->build_id = prof_name_or_null(prof_text_of(actual.hex));
	prof_buf_free(&path);
	return why;
}

/* The kallsyms under --symfs, or else of this machine. Returns NULL, or why there is none. */
static const char *read_some_system(struct prof_module *kernel)
{
	const char *symfs = prof_symfs;
	kernel->sought_system = true;
	return symfs && !read_system(kernel, symfs) ? NULL : read_system(kernel, "");
}

static bool read_cached(struct prof_module *kernel)
{
	struct prof_build_id id = recorded_id(kernel);
	struct prof_buf path = { 0 };
	bool found = prof_locate_cache_entry(&path, &id);
	prof_buf_puts(&path, "/kallsyms");
	found = found && prof_listing_read_kallsyms(&kernel->own_listing, prof_buf_string(&path));
	prof_buf_free(&path);
	return found;
}

static bool find_vmlinux(struct prof_module *kernel, uint64_t *anchor)
{
	const char *why;
	if (!kernel->build_id)
		return false;
	kernel->binary = prof_binary_find(PROF_TEXT("/boot/vmlinux"), kernel->build_id->text, &why);
	if (kernel->binary &&
	    prof_binary_symbol_value(kernel->binary, kernel->key.anchor->text.data, anchor))
		return true;
	prof_binary_free(kernel->binary);
	kernel->binary = NULL;
	return false;
}

void prof_kernel_load(struct prof_module *kernel)
{
	if (!kernel->key.start) {
		kernel->why_missing = "its address was not recorded";
		return;
	}
	uint64_t anchor = 0;
	if (!find_vmlinux(kernel, &anchor)) {
		/* perf's copy goes first: the kernel takes ten times as long to print its own. */
		bool is_cached = read_cached(kernel);
		kernel->why_missing = is_cached ? NULL : read_some_system(kernel);
		if (kernel->why_missing)
			return;
		const struct prof_listing *listing =
			is_cached ? &kernel->own_listing : &kernel->system_listing;
		anchor = prof_listing_address_of(listing, kernel->key.anchor->text.data);
		kernel->listing = anchor ? listing : NULL;
		kernel->why_missing = anchor ? NULL : PROF_OTHER_BUILD;
	}
	/* The kernel is put somewhere else at every boot. */
	kernel->shift = anchor - kernel->key.start;
}

/* "[snd_hda]" from itself, or from ".../snd-hda.ko.xz". */
static void put_driver_name(struct prof_buf *name, struct prof_text path)
{
	path = prof_text_base_name(path);
	prof_text_skip(&path, "[");
	prof_buf_putc(name, '[');
	for (size_t i = 0; i < path.len && path.data[i] != '.' && path.data[i] != ']'; i++)
		prof_buf_putc(name, path.data[i] == '-' ? '_' : path.data[i]);
	prof_buf_putc(name, ']');
}

static bool is_loaded_in_another_build(const struct prof_module *driver, struct prof_text name)
{
	struct prof_buf path = { 0 };
	prof_buf_printf(&path, "%s/sys/module/%.*s/notes/.note.gnu.build-id",
			prof_symfs ? prof_symfs : "", (int)name.len - 2, name.data + 1);
	struct prof_build_id actual = prof_build_id_from_notes(prof_buf_string(&path));
	struct prof_build_id wanted = recorded_id(driver);
	prof_buf_free(&path);
	return wanted.hex[0] && actual.hex[0] && !prof_build_id_matches(&wanted, &actual);
}

static bool adopt_listing(struct prof_module *driver, struct prof_text name,
			  const struct prof_listing *listing)
{
	uint32_t number = prof_set_find(&listing->modules, name.data, name.len);
	if (number == PROF_SET_NONE ||
	    prof_listing_lowest_address(listing, number + 1) - driver->key.start >= PAGE_BYTES)
		return false;
	driver->listing = listing;
	driver->tag = number + 1;
	driver->shift = driver->key.start;
	return true;
}

bool prof_kernel_lists_driver(struct prof_module *kernel, struct prof_module *driver)
{
	if (kernel->why_missing)
		return false;
	if (!kernel->sought_system)
		read_some_system(kernel);
	struct prof_buf made = { 0 };
	put_driver_name(&made, driver->key.path->text);
	struct prof_text name = prof_buf_text(&made);
	bool listed = !is_loaded_in_another_build(driver, name) &&
		      (adopt_listing(driver, name, &kernel->system_listing) ||
		       adopt_listing(driver, name, &kernel->own_listing));
	prof_buf_free(&made);
	return listed;
}

bool prof_kernel_is_trap_entry(const char *function)
{
	struct prof_text name = prof_text_of(function);
	return prof_text_starts(name, "asm_") || prof_text_starts(name, "el1h_64_");
}
