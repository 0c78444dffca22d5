/* The SQLite export of NVIDIA's Nsight Systems. */
#ifndef PROF_FORMAT_NSYS_NSYS_H
#define PROF_FORMAT_NSYS_NSYS_H
#include "format/format.h"

extern const struct prof_format prof_nsys_format;
#endif
