#include "symbol/module.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbol/kernel.h"
#include "symbol/locate.h"

enum prof_module_kind prof_module_kind_of(struct prof_text path)
{
	struct prof_text name = prof_text_base_name(path);
	if (prof_text_starts(path, PROF_KERNEL))
		return PROF_MODULE_KERNEL;
	if (prof_text_starts(name, "perf-") && prof_text_ends(name, ".map"))
		return PROF_MODULE_JIT;
	if (prof_text_ends(name, ".ko") || prof_text_holds(name, ".ko."))
		return PROF_MODULE_DRIVER;
	return path.len ? PROF_MODULE_FILE : PROF_MODULE_NONE;
}

/* A rebuilt program tends to get its old inode back, but with a new generation. */
static bool has_generation(const char *path, uint64_t wanted)
{
	long generation = 0;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	bool known = ioctl(fd, FS_IOC_GETVERSION, &generation) == 0;
	close(fd);
	return !known || (uint32_t)generation == (uint32_t)wanted;
}

/* Devices are not compared, nor an inode's high bits: overlayfs and btrfs show other ones. */
static const char *why_not_the_recorded_file(const struct prof_module_key *key)
{
	const char *path = key->path->text.data;
	struct stat status;
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return path[0] == '[' ? PROF_NO_BUILD_ID : PROF_NOT_FOUND;
	bool same = key->inode && (uint32_t)status.st_ino == (uint32_t)key->inode &&
		    (!key->generation || has_generation(path, key->generation));
	return same ? NULL : PROF_NO_BUILD_ID;
}

static void load_file(struct prof_module *module)
{
	if (!module->build_id && !module->trusted && !prof_symfs)
		module->why_missing = why_not_the_recorded_file(&module->key);
	if (module->why_missing)
		return;
	module->binary = prof_binary_find(module->key.path->text, prof_name_text(module->build_id),
					  &module->why_missing);
	if (module->binary && !module->build_id)
		module->build_id =
			prof_name_or_null(prof_text_of(prof_binary_build_id(module->binary)));
}

/* Anybody can leave a file in /tmp, or a link to one that only we may read. */
static bool may_believe(const char *path, bool of_anybody)
{
	struct stat status;
	return lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	       (of_anybody || !status.st_uid || status.st_uid == geteuid() || !geteuid());
}

static void load_jit_map(struct prof_module *module)
{
	const char *symfs = prof_symfs, *path = module->key.path->text.data;
	struct prof_buf named = { 0 };
	bool found;
	if (symfs) {
		prof_buf_printf(&named, "%s/%s", symfs, path);
		found = prof_locate_stays_inside(path) &&
			may_believe(prof_buf_string(&named), true) &&
			prof_listing_read_jit_map(&module->own_listing, prof_buf_string(&named));
	} else {
		found = module->trusted && may_believe(path, false) &&
			prof_listing_read_jit_map(&module->own_listing, path);
	}
	prof_buf_free(&named);
	if (found)
		module->listing = &module->own_listing;
	else
		module->why_missing = symfs || module->trusted ? PROF_NOT_FOUND : PROF_NO_BUILD_ID;
}

static void load_kernel(struct prof_module *kernel)
{
	if (!kernel->loaded)
		prof_kernel_load(kernel);
	kernel->loaded = true;
}

void prof_module_load(struct prof_module *module, struct prof_module *kernel)
{
	if (module->loaded)
		return;
	switch (module->key.kind) {
	case PROF_MODULE_FILE:
		load_file(module);
		break;
	case PROF_MODULE_DRIVER:
		if (kernel)
			load_kernel(kernel);
		if (!kernel || !prof_kernel_lists_driver(kernel, module))
			load_file(module);
		break;
	case PROF_MODULE_KERNEL:
		load_kernel(module);
		break;
	case PROF_MODULE_JIT:
		load_jit_map(module);
		break;
	default:
		break;
	}
	module->loaded = true;
}

void prof_module_release(struct prof_module *module)
{
	prof_map_free(&module->functions);
	prof_binary_free(module->binary);
	prof_listing_free(&module->own_listing);
	prof_listing_free(&module->system_listing);
	for (size_t i = 0; i < PROF_COUNT_OF(module->known); i++)
		prof_map_free(&module->known[i]);
}

bool prof_module_address(const struct prof_module *module, uint64_t recorded, uint64_t *address)
{
	if (module->binary && prof_module_has_offsets(module))
		return prof_binary_address(module->binary, recorded, address);
	*address = recorded + module->shift;
	return true;
}

const char *prof_module_function(struct prof_module *module, uint64_t address)
{
	if (module->listing)
		return prof_listing_function(module->listing, module->tag, address);
	if (module->key.kind == PROF_MODULE_FUNCTION)
		return module->key.path->text.data;
	const struct prof_symbol *symbol =
		module->binary ? prof_binary_symbol(module->binary, address) : NULL;
	return symbol ? symbol->name : NULL;
}
