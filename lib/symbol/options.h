/* The input options of the formats that hold addresses in place of names. */
#ifndef PROF_SYMBOL_OPTIONS_H
#define PROF_SYMBOL_OPTIONS_H
#include "base/option.h"

struct prof_symbol_settings {
	bool lines;	   /* add files, lines and inlined frames */
	const char *symfs; /* the directory that stands for the profiled machine's root, or NULL */
};

/* What the options have set. */
extern struct prof_symbol_settings prof_symbol_settings;
extern const struct prof_option prof_symbol_options[];
#endif
