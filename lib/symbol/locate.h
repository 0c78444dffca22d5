/* Where a module's files may be. All of it is on this machine: we use none of libdwfl, which is
 * the part of elfutils that would ask a debuginfod server. */
#ifndef PROF_SYMBOL_LOCATE_H
#define PROF_SYMBOL_LOCATE_H
#include "base/buf.h"
#include "symbol/elf-file.h"

#define PROF_NOT_FOUND "not found"
#define PROF_OTHER_BUILD "another build than the one profiled"
#define PROF_NO_BUILD_ID "no build id to check against; --symfs DIR says where to trust"

/* The directory that stands for the profiled machine's root, or NULL. */
extern const char *prof_symfs;
extern _Atomic bool prof_module_was_sought;

/* True if the path stays below a directory that it is appended to. */
bool prof_locate_stays_inside(const char *path);
/* Each leaves *file closed if it finds nothing. This one returns NULL, or else the reason. */
const char *prof_locate_module(struct prof_elf *file, const char *module,
			       const struct prof_build_id *id);
/* The separate debug file of a module whose own file is open. */
bool prof_locate_debug(struct prof_elf *file, const char *module, const struct prof_elf *main);
/* The file that dwz made of what several debug files share. */
bool prof_locate_shared_debug(struct prof_elf *file, const char *name,
			      const struct prof_build_id *id, const struct prof_elf *user);
/* Appends the path of an id's entry in perf's cache. False if there can be none. */
bool prof_locate_cache_entry(struct prof_buf *path, const struct prof_build_id *id);
#endif
