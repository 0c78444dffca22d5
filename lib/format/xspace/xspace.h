/* XSpace, the `*.xplane.pb` of JAX, TensorFlow and XProf. */
#ifndef PROF_FORMAT_XSPACE_XSPACE_H
#define PROF_FORMAT_XSPACE_XSPACE_H
#include "format/format.h"

extern const struct prof_format prof_xspace_format;
#endif
