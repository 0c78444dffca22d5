/* The step statistics in TensorFlow's RunMetadata. */
#ifndef PROF_FORMAT_TENSORFLOW_TENSORFLOW_H
#define PROF_FORMAT_TENSORFLOW_TENSORFLOW_H
#include "format/format.h"

extern const struct prof_format prof_tensorflow_format;
#endif
