/* A module's ELF file, together with its separate debug file. One thread only. */
#ifndef PROF_SYMBOL_BINARY_H
#define PROF_SYMBOL_BINARY_H
#include "record/frame.h"
#include "symbol/cfi.h"
#include "symbol/symbols.h"

#define PROF_NO_DEBUG_INFO "no debug information"

struct prof_binary;

/* Looks for the module at its path (under --symfs, if that is set), and by its build id, which is
 * hexadecimal and may be empty. A file with another build id is never taken. On NULL, *why is a
 * constant phrase such as "not found". */
struct prof_binary *prof_binary_find(struct prof_text module, struct prof_text build_id,
				     const char **why);
/* Accepts NULL. */
void prof_binary_free(struct prof_binary *binary);

/* The file that was found. It may be a debug file, without code, or "[vdso]", which is no file. */
const char *prof_binary_path(const struct prof_binary *binary);
/* Hexadecimal, or empty. */
const char *prof_binary_build_id(const struct prof_binary *binary);
/* The link-time address of the first segment. */
uint64_t prof_binary_start(const struct prof_binary *binary);
/* Turns an offset in the file into a link-time address. False if no segment loads it. */
bool prof_binary_address(const struct prof_binary *binary, uint64_t offset, uint64_t *address);
/* The function at a link-time address, valid as long as the binary; or NULL. */
const struct prof_symbol *prof_binary_symbol(struct prof_binary *binary, uint64_t address);
/* If that function has namesakes in the binary, gives its frame what parts them. */
void prof_binary_find_home(struct prof_binary *binary, uint64_t address,
			   const struct prof_name *module, struct prof_frame *frame);
/* True if that function is in the PLT. */
bool prof_binary_is_stub(struct prof_binary *binary, uint64_t address);
/* As prof_lines_find. */
size_t prof_binary_lines(struct prof_binary *binary, uint64_t address, struct prof_frame **frames);
/* A constant phrase, if lines were sought and its DWARF could not be opened; else NULL. */
const char *prof_binary_why_no_lines(const struct prof_binary *binary);
/* How to unwind from a link-time address, valid as long as the binary; or NULL. */
const struct prof_cfi_row *prof_binary_cfi_row(struct prof_binary *binary, uint64_t address);
/* The value of a symbol of any kind, by a slow search. */
bool prof_binary_symbol_value(struct prof_binary *binary, const char *name, uint64_t *value);
#endif
