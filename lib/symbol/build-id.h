/* Build ids, as lower-case hexadecimal. An empty one is unknown. */
#ifndef PROF_SYMBOL_BUILD_ID_H
#define PROF_SYMBOL_BUILD_ID_H
#include "base/text.h"

struct prof_build_id {
	char hex[129];
};

struct prof_build_id prof_build_id_of(const void *bytes, size_t len);
/* Text that is no build id gives one that matches no file. */
struct prof_build_id prof_build_id_parse(struct prof_text hex);
/* From a file of bare ELF notes, as sysfs has for the kernel and its modules. */
struct prof_build_id prof_build_id_from_notes(const char *path);
/* perf keeps only the first 20 bytes of a longer id. */
bool prof_build_id_matches(const struct prof_build_id *recorded,
			   const struct prof_build_id *actual);
#endif
