/* Replaces a trace's times with a layout in which every leaf call is as wide as any other. */
#ifndef PROF_FILTER_FLATTEN_H
#define PROF_FILTER_FLATTEN_H
#include "record/sink.h"

struct prof_cell_size {
	struct prof_num width;
	struct prof_num padding; /* less than the width: a call ends so long before its cell */
};

struct prof_sink *prof_flatten_new(struct prof_cell_size cell, struct prof_sink *next);
#endif
