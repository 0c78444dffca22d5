/* Finds the names of the kernel that was profiled, and of no other. */
#ifndef PROF_SYMBOL_KERNEL_H
#define PROF_SYMBOL_KERNEL_H
#include "symbol/module.h"

/* Gives it a vmlinux, a kallsyms listing, or the reason why there is neither. */
void prof_kernel_load(struct prof_module *kernel);
/* Points the driver at the kernel's kallsyms, if that has it where it was when profiled. */
bool prof_kernel_lists_driver(struct prof_module *kernel, struct prof_module *driver);
/* True for a function whose caller was interrupted, and made no call. */
bool prof_kernel_is_trap_entry(const char *function);
#endif
